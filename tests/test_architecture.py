"""The package keeps the shape of its block diagram."""

import ast
import importlib
import inspect
import subprocess
import sys
from pathlib import Path

import pytest

import mtcontrol as mt

PACKAGE = Path(mt.__file__).parent
# A module may import from its own layer, and from those before it.
LAYERS = [
    "search",
    "_checks _files _progress _random _version _archive _fingerprint _statistics",
    "signals labels drawing",
    "learners losses optimisers spaces channel sensors",
    "observers controllers",
    "problem",
    "teachers results",
    "simulation",
    "analysis symbolic interop sweeps datasets",
    "plots",
    "curriculum experiments",
    "cli __main__",
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names.split()}


def imported_on_loading(path):
    """A ``.plot()`` method imports the plots when it is called, which does not count."""
    for node in ast.parse(path.read_text(encoding="utf-8")).body:
        if isinstance(node, ast.ImportFrom) and node.module == "mtcontrol":
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("mtcontrol."):
            yield node.module.split(".")[1]


def test_imports_point_one_way():
    backwards = [
        f"{path.relative_to(PACKAGE)} imports {other}"
        for path in PACKAGE.rglob("*.py")
        if path != PACKAGE / "__init__.py"
        for other in imported_on_loading(path)
        if LEVEL[other] > LEVEL[path.relative_to(PACKAGE).parts[0].removesuffix(".py")]
    ]
    assert backwards == []


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, mtcontrol; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=PACKAGE.parent, text=True)
    heavy = {"control", "filterpy", "joblib", "matplotlib", "pandas", "scipy", "sklearn", "sympy"}
    assert heavy.isdisjoint(loaded.split())


PUBLIC = ["", *(f".{name}" for name in mt.__all__ if (PACKAGE / name).is_dir())]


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
