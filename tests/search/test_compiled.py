"""Compiled code gives the same bits as its Python, and is compiled only when that is worth it."""

from __future__ import annotations

import ast
import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mtcontrol as mt
from mtcontrol._plumbing.compiling import Vector, compiled
from mtcontrol.search.planning.adjoint import FinalError
from tests.support import problems
from tests.support.learners import CLASSES, problem_on

ROOT = Path(__file__).parents[2]
DECAY = mt.GradientLearner(mt.losses.Quadratic(), mt.optimisers.SGD(0.05, weight_decay=0.2))
MOMENTUM = mt.GradientLearner(mt.losses.Quadratic(), mt.optimisers.SGD(0.05, momentum=0.5))
SPACES = {
    "pinned box": mt.Box(-2, 2.5, 3, True),
    "square": mt.Box(-1, 2, 2),
    "large box": mt.Box(-1, 1.5, 4, True),
    "pinned ball": mt.Ball(2, 3, True),
    "ball": mt.Ball(2, 4),
    "wide ball": mt.Ball(2, 9, True),
    "pool": problems.pool(dim=10),
    "rescalable pool": problems.pool(kind=mt.RescalablePool),
}


def lessons():
    """Between them these call every function that can run either way."""
    noise, smtl_f = 1e-3 * problems.covariance(3), mt.teachers.smtl_f()
    cases = {name: (problems.problem(space), smtl_f) for name, space in SPACES.items()}
    # With momentum no one frame makes the forms diagonal, and each sphere needs eigenvectors.
    for name in ("ball", "wide ball"):
        cases[f"momentum on a {name}"] = replace(cases[name][0], learner=MOMENTUM), smtl_f
    cases |= {
        "known start": (problems.problem(SPACES["pinned ball"]), mt.teachers.omniscient()),
        "no target": (replace(problems.problem(SPACES["square"]), target=np.zeros(2)), smtl_f),
        "exact scores": (problems.problem(noise_variance=0), smtl_f),
        "lost scores": (problems.problem(loss_probability=0.5), mt.teachers.smtl_f(noise)),
        "probes of a pool": (problems.problem(problems.pool()), mt.teachers.lfo(0.1)),
        "probes of a box": (problems.problem(), mt.teachers.lfo(0.1)),
        "adaptive": (problems.problem(), mt.teachers.adaptive((0.01, 0.1))),
        "adaptive, decay": (problems.problem(learner=DECAY), mt.teachers.adaptive((0.01, 0.1))),
    }
    for labels in (mt.labels.Binary(), CLASSES):
        answering = problem_on(
            problems.pool(labels=labels), mt.learners.TrialLearner(0.3, labels=labels)
        )
        cases[str(labels)] = (
            replace(answering, channel=mt.Channel(temperature=1)),
            mt.teachers.bayesian(),
        )
    found = {name: mt.simulate(*case, 8, runs=2, rng=0).means for name, case in cases.items()}
    x, y = problems.pool(9).X, np.linspace(-1, 1, 9)
    found["gradient"] = FinalError(0.3, x[0], x[1], x[2:5], noise).with_gradient(x, y)[1]
    return {name: values.tolist() for name, values in found.items()}


def heavy_work():
    """These are compiled at once wherever there is a compiler, so their round-off may differ."""
    observer = mt.observers.OpenLoop(1e-3 * problems.covariance(3))
    planner = mt.Teacher(observer, mt.controllers.Planner(2))
    found = {
        name: mt.simulate(problems.problem(SPACES[name]), planner, 5, rng=0).means
        for name in ("pinned box", "pinned ball")
    }
    found["large pool"] = problems.pool(5003, dim=100).outputs(problems.pool(3, dim=100).X)
    return {name: values.tolist() for name, values in found.items()}


def python(code, folder=ROOT, **environment):
    kept = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA")}
    command = [sys.executable, "-B", "-W", "error", "-c", code]
    done = subprocess.run(
        command,
        cwd=folder,
        env=kept | {"PYTHONPATH": str(ROOT)} | environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize(
    ("before", "environment"),
    [("sys.modules['numba'] = None", {}), ("pass", {"NUMBA_DISABLE_JIT": "1"})],
    ids=["absent", "switched off"],
)
@pytest.mark.thorough
def test_without_numba_the_same_source_gives_the_same_numbers(before, environment):
    code = f"import json, sys; {before}; import tests.search.test_compiled as t; "
    done = python(code + "print(json.dumps([t.lessons(), t.heavy_work()]))", **environment)
    assert done.stderr == ""
    exact, close = json.loads(done.stdout)
    for name, values in lessons().items():
        assert_array_equal(values, exact[name], err_msg=name)
    for name, values in heavy_work().items():
        assert_allclose(values, close[name], rtol=0, atol=1e-6, err_msg=name)


def functions_that_run_either_way():
    for path in sorted(Path(mt.__file__).parent.rglob("*.py")):
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            marks = {ast.unparse(mark) for mark in getattr(node, "decorator_list", [])}
            # The descent is compiled at once, and so may take logarithms.
            if marks & {"compiled", "compilable", "inlined"} and path.name != "descent.py":
                yield node


def test_no_operation_is_used_whose_last_bit_depends_on_the_compiler():
    """Some of these differ only on other processors, or once in a thousand calls."""
    exact = "argsort copysign empty float64 full isfinite isinf isnan ones sqrt zeros"
    allowed = {f"np.{name}" for name in exact.split()}

    def is_inexact(node):
        called = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
        inexact_call = called.startswith("np.") and called not in allowed
        return inexact_call or isinstance(node, ast.Pow | ast.MatMult)

    functions = list(functions_that_run_either_way())
    found = {each.name for each in functions if any(map(is_inexact, ast.walk(each)))}
    assert functions and not found


@compiled
def _scaled_last(values: Vector, divisor: float) -> float:
    if not len(values):
        raise IndexError("there are no values")
    return values[-1] / divisor


@pytest.mark.thorough
def test_arguments_of_other_types_are_converted_and_an_own_error_is_raised():
    assert _scaled_last(np.array([1.0, 6.0]), 2.0) == 3
    for values in ([1, 6], np.array([1, 6]), np.array([1.0, 0, 6, 0])[::2], np.float32([6])):
        assert _scaled_last(values, 2) == 3
    assert _scaled_last([1.0], 0) == np.inf
    with pytest.raises(IndexError, match="no values"):
        _scaled_last(np.empty(0), 1.0)


@pytest.mark.thorough
def test_a_first_lesson_neither_compiles_nor_imports_numba(tmp_path):
    code = (
        "import sys, mtcontrol as mt; from tests.support import problems; "
        "mt.simulate(problems.problem(), mt.teachers.smtl_f(), 3); print('numba' in sys.modules)"
    )
    done = python(code, NUMBA_CACHE_DIR=str(tmp_path))
    assert (done.stdout, done.stderr, list(tmp_path.iterdir())) == ("False\n", "", [])


@pytest.mark.thorough
def test_every_process_looks_for_a_function_in_the_same_folder():
    code = (
        "import gc, mtcontrol.search.planning.descent, mtcontrol.observers.bank; "
        "from mtcontrol._plumbing.compiling import _Runner; "
        "print(*sorted(str(r._folder()) for r in gc.get_objects() if type(r) is _Runner), sep='|')"
    )
    first = python(code, PYTHONHASHSEED="1").stdout
    assert first == python("import numba, scipy.linalg; " + code, PYTHONHASHSEED="2").stdout
    assert len(set(first.split("|"))) == len(first.split("|")) > 5


CALLEE = """
from typing import NamedTuple
from mtcontrol._plumbing.compiling import compilable

SCALE = 10.0

class Pair(NamedTuple):
    first: float
    second: float

@compilable
def combine(a, b):
    pair = Pair(a, b)
    return SCALE * pair.first + pair.second + 100
"""
TINY = """
from __future__ import annotations
import callee
from mtcontrol._plumbing import compiling

@compiling.compiled
def f(x: Vector) -> float:
    return callee.combine(x[0], x[1])

@compiling.compiled_at_once
def eager(x: Vector) -> float:
    return callee.combine(x[0], x[1])

@compiling.compiled
def divide(a: float, b: float) -> float:
    return a / b
"""
AT_ONCE = "compiling.stop_deferring()"


class Tiny:
    """Two small modules with a cache of their own, and fresh processes that call them."""

    def __init__(self, folder):
        self.folder, self.cache = folder, folder / "cache"
        (folder / "callee.py").write_text(CALLEE)
        (folder / "tiny.py").write_text(TINY)

    def run(self, before="pass", call="f([1, 2])", **environment):
        """The value, and whether the function ran as "python", was "compiled" or was "loaded"."""
        code = f"import sys; from tiny import *; {before}; print({call}, 'numba' in sys.modules)"
        done = python(code, self.folder, **(environment or {"NUMBA_CACHE_DIR": str(self.cache)}))
        value, imported = done.stdout.split()
        assert done.stderr.count("\n") == done.stderr.count("compiling") <= 1
        way = "compiled" if done.stderr else "loaded" if imported == "True" else "python"
        return float(value), way

    def files(self, pattern="*"):
        return [path for path in self.folder.rglob(pattern) if path.is_file()]


@pytest.fixture
def tiny(tmp_path):
    return Tiny(tmp_path)


def test_a_function_is_python_until_its_seconds_are_spent_and_is_loaded_ever_after(tiny):
    nearly_spent = "compiling._python_seconds_left = 1e-9"
    assert tiny.run(nearly_spent) == (112, "python")
    # Some systems count processor time in steps of many milliseconds.
    assert tiny.run(nearly_spent, "max(f([1, 2]) for _ in range(50_000))") == (112, "compiled")
    assert tiny.run() == (112, "loaded")


def test_python_too_gives_infinity_for_a_division_by_zero(tiny):
    assert tiny.run(call="divide(1.0, 0.0)") == (np.inf, "python")


@pytest.mark.parametrize("call", ["eager([1, 2])", "f([1, 2] * 20_000)"])
@pytest.mark.thorough
def test_a_call_that_could_be_long_is_compiled_at_once(tiny, call):
    assert tiny.run(call=call) == (112, "compiled")


DAMAGE = {
    "empty": lambda data: b"",
    "truncated": lambda data: data[: len(data) // 2],
    "garbage": lambda data: b"garbage",
    "one byte": lambda data: data[:40] + bytes([data[40] ^ 1]) + data[41:],
}


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc", "checksum"])
@pytest.mark.thorough
def test_a_damaged_file_is_replaced(tiny, pattern):
    tiny.run(AT_ONCE)
    for damage in DAMAGE.values():
        (path,) = tiny.files(pattern)
        path.write_bytes(damage(path.read_bytes()))
        assert tiny.run(AT_ONCE) == (112, "compiled")
    assert tiny.run() == (112, "loaded")
    tiny.files(pattern)[0].write_bytes(b"")
    assert tiny.run() == (112, "python")
    assert not list(tiny.cache.iterdir())


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
@pytest.mark.parametrize("size", [0, 4000], ids=["index", "machine code"])
@pytest.mark.thorough
def test_a_failed_write_leaves_nothing_behind(tiny, size):
    full = f"import numba, resource as r; r.setrlimit(r.RLIMIT_FSIZE, ({size}, {size}))"
    assert tiny.run(f"{full}; {AT_ONCE}") == (112, "compiled")
    assert not list(tiny.cache.iterdir())


@pytest.mark.parametrize(
    ("old", "new", "value"),
    [
        ("+ pair.second", "- pair.second", 108),
        ("+ 100", "+ 200", 212),
        ("10.0", "20.0", 122),
        ("first: float\n    second", "second: float\n    first", 121),
    ],
    ids=["operation", "literal", "global", "fields"],
)
@pytest.mark.thorough
def test_an_edit_to_a_callee_is_noticed_even_between_import_and_first_call(tiny, old, new, value):
    edit = f"import pathlib; pathlib.Path('callee.py').write_text({CALLEE.replace(old, new)!r})"
    assert tiny.run(f"{edit}; {AT_ONCE}") == (112, "compiled")
    assert tiny.run(AT_ONCE) == (value, "compiled")


@pytest.mark.thorough
def test_an_edit_that_makes_numba_compile_again_does_not_make_a_first_call_wait(tiny):
    tiny.run(AT_ONCE)
    (tiny.folder / "tiny.py").write_text(TINY + "# A remark.\n")
    assert tiny.run() == (112, "python")


@pytest.mark.thorough
def test_where_the_cache_cannot_be_written_no_other_folder_is_used(tiny):
    tiny.cache.touch()
    assert tiny.run(AT_ONCE) == (112, "compiled")
    (tiny.folder / "callee.py").write_text(CALLEE.replace("+ 100", "+ 200"))
    assert tiny.run(AT_ONCE) == (212, "compiled")
    assert not tiny.files("*.nb?")


@pytest.mark.skipif(sys.platform != "linux", reason="sets the user's cache folder in Linux's way")
@pytest.mark.thorough
def test_the_cache_is_the_users(tiny):
    ways = [tiny.run(AT_ONCE, XDG_CACHE_HOME=str(tiny.cache))[1] for _ in range(2)]
    assert ways == ["compiled", "loaded"]
    assert list((tiny.cache / "mtcontrol").rglob("*.nbi"))
