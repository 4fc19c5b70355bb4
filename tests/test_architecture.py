"""The package keeps the shape of its block diagram."""

import ast
import doctest
import graphlib
import importlib
import inspect
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import mtcontrol as mt

PACKAGE = Path(mt.__file__).parent
# A module may import from its own layer, and from those before it.
LAYERS = [
    "_plumbing _version",
    "search states labels goals linear_systems descent rules model adapters signals protocols "
    "sensors channel example_space problem log drawing",
    "learners losses optimisers spaces observers controllers",
    "teachers simulation results",
    "measures analysis external identification plots interop sweeps symbolic testing",
    "datasets curriculum trials experiments explorer course cli __main__",
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names.split()}


def imports(path):
    """The package's modules that a file imports: on loading, in a function, or for its types."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "mtcontrol":
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner in MODULES else node.module


def name_of(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
        ".__init__"
    )


MODULES = {name_of(path): path for path in PACKAGE.rglob("*.py")}
IMPORTS = {name: set(imports(path)) - {name} for name, path in MODULES.items() if "." in name}


def test_imports_point_one_way():
    backwards = [
        f"{name} imports {other}"
        for name, others in IMPORTS.items()
        for other in others
        if LEVEL[other.split(".")[1]] > LEVEL[name.split(".")[1]]
    ]
    assert backwards == []


def test_no_modules_import_each_other_in_a_circle():
    assert len(list(graphlib.TopologicalSorter(IMPORTS).static_order())) == len(IMPORTS)


def test_no_block_and_no_part_of_the_driver_tests_for_a_blocks_class():
    blocks = {
        name
        for module in (
            mt.learners,
            mt.losses,
            mt.optimisers,
            mt.spaces,
            mt.observers,
            mt.controllers,
        )
        for name in module.__all__
    }
    core = {
        "learners",
        "spaces",
        "sensors",
        "observers",
        "controllers",
        "problem",
        "teachers",
        "simulation",
        "interop",
    }
    found = [
        f"{name}, line {node.lineno}"
        for name in IMPORTS
        if name.split(".")[1] in core
        for node in ast.walk(ast.parse(MODULES[name].read_text(encoding="utf-8")))
        if isinstance(node, ast.Call)
        and getattr(node.func, "id", "") in ("isinstance", "issubclass")
        and blocks & {getattr(part, "id", "") for part in ast.walk(node.args[1])}
    ]
    assert found == []


def test_only_the_adapters_probe_a_block_for_its_members():
    core = LAYERS[1].split() + LAYERS[2].split() + LAYERS[3].split()
    found = [
        f"{name}, line {node.lineno}"
        for name in IMPORTS
        # A state's fields are read by name, and an observer that is loaded late by its name.
        if name.split(".")[1] in set(core) - {"adapters", "states"}
        and name != "mtcontrol.observers"
        for node in ast.walk(ast.parse(MODULES[name].read_text(encoding="utf-8")))
        if isinstance(node, ast.Name) and node.id in ("getattr", "hasattr", "inspect")
    ]
    assert found == []


def entered(steps):
    """The package's files and functions that SMTL-F enters, with how often it calls each."""
    problem = mt.Problem(mt.QuadraticLearner(0.01), [0, 0.4, -0.5], mt.Box(-2.5, 2.5, 3, True))
    problem, calls = replace(problem, channel=mt.Channel(1e3)), Counter()

    def count(frame, event, _):
        if event == "call" and frame.f_code.co_filename.startswith(str(PACKAGE)):
            calls[frame.f_code.co_filename, frame.f_code.co_name] += 1

    sys.setprofile(count)
    try:
        mt.simulate(problem, mt.teachers.smtl_f(), steps, rng=0)
    finally:
        sys.setprofile(None)
    return calls


def test_a_step_of_smtl_f_enters_few_files_and_the_textbook_equations():
    entered(1)
    in_a_step = entered(3) - entered(2)
    assert {"predict", "correct", "maximise"} <= {function for _, function in in_a_step}
    assert len({file for file, _ in in_a_step}) <= 14


DOCTESTED = [name for name, path in MODULES.items() if ">>> " in path.read_text(encoding="utf-8")]


@pytest.mark.parametrize("name", sorted(DOCTESTED))
def test_the_examples_in_the_docstrings_hold(name):
    outcome = doctest.testmod(importlib.import_module(name), extraglobs={"mt": mt, "np": np})
    assert outcome.attempted and not outcome.failed


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, mtcontrol; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=PACKAGE.parent, text=True)
    heavy = {
        "control",
        "filterpy",
        "hypothesis",
        "joblib",
        "matplotlib",
        "numba",
        "pandas",
        "panel",
        "scipy",
        "sklearn",
        "sympy",
    }
    assert heavy.isdisjoint(loaded.split())


PUBLIC = ["", *(f".{name}" for name in mt.__all__ if f"mtcontrol.{name}" in MODULES)]


@pytest.mark.parametrize("suffix", PUBLIC)
def test_every_public_name_is_documented(suffix):
    module, bare = importlib.import_module("mtcontrol" + suffix), []
    for name in module.__all__:
        value = getattr(module, name)
        members = vars(value).items() if inspect.isclass(value) else ()
        for label, each in [(name, value), *members]:
            has_code = callable(each) or isinstance(each, property | staticmethod)
            if has_code and not label.startswith("_") and not inspect.getdoc(each):
                bare.append(f"{name}: {label}")
    assert bare == []
