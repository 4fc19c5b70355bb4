"""Each cell gets the result of its own blocks, as they were when they were made."""

import importlib
import os
import subprocess
import sys
import textwrap
import types
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

import mtcontrol as mt
from mtcontrol._plumbing.snapshot import Snapshot, digest, is_own
from mtcontrol.sweeps import task
from tests.support import problems

PROBLEM = problems.problem(problems.pool())
MODULE = """
import mtcontrol as mt

ROW = {}

class Fixed:
    def choose(self, belief, context):
        return context.space.example(ROW, 1)

def setting_a_global(row):
    global ROW
    ROW = row
    return mt.Teacher(controller=Fixed())
"""


class Showing:
    def __init__(self, row):
        self.row = row

    def choose(self, belief, context):
        return context.space.example(self.row(), 1)


def rows_shown(teacher, **options):
    done = mt.sweep(PROBLEM, {"own": teacher}, 1, **options)
    return [int(cell.result.indices[0, 0]) for cell in done.cells], done


@pytest.fixture
def edited(tmp_path, monkeypatch):
    """Writes the user's module with this row in it, and loads it again."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def edit(row):
        (tmp_path / "homework.py").write_text(MODULE.format(row))
        return importlib.reload(importlib.import_module("homework"))

    yield edit
    sys.modules.pop("homework")


def test_workers_run_the_module_as_it_is_now(edited, tmp_path):
    for row in (1, 2):
        teacher = mt.Teacher(controller=edited(row).Fixed())
        rows, done = rows_shown(teacher, jobs=2, folder=tmp_path / "cells")
        assert rows == [row]
    assert "code or libraries have changed" in str(done)
    rows, done = rows_shown(teacher, folder=tmp_path / "cells")
    assert rows == [2] and done.cells[0].reused


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_factory_may_set_a_global_or_change_a_shared_object(edited, jobs):
    module, shared = edited(0), Showing(None)

    def changing(row):
        shared.row = lambda: row
        return mt.Teacher(controller=shared)

    def through_the_module(row):
        module.ROW = row
        return mt.Teacher(controller=Showing(lambda: module.ROW))

    teachers = {"a": module.setting_a_global, "b": changing, "c": through_the_module}
    done = mt.sweep(PROBLEM, teachers, 1, grid={"row": [3, 1, 2]}, jobs=jobs)
    assert [cell.result.indices[0, 0] for cell in done.cells] == [3, 3, 3, 1, 1, 1, 2, 2, 2]
    assert module.Fixed.choose.__globals__ is vars(module)


def test_an_import_inside_a_function_is_a_doubt(edited, tmp_path):
    module = edited(0)

    def late():
        from homework import ROW

        return ROW

    def teacher(row):
        module.ROW = row
        return mt.Teacher(controller=Showing(late))

    for _ in range(2):
        with pytest.warns(UserWarning, match="never reused.*imports homework"):
            rows, done = rows_shown(
                teacher, grid={"row": [1, 2]}, jobs=2, folder=tmp_path / "cells"
            )
        assert rows == [1, 2] and not any(cell.reused for cell in done.cells)


def test_cells_that_look_the_same_are_not_merged(tmp_path, monkeypatch):
    def teacher(row):
        monkeypatch.setenv("ROW", str(row))
        return mt.Teacher(controller=Showing(lambda: int(os.environ["ROW"])))

    for _ in range(2):
        assert rows_shown(teacher, grid={"row": [1, 2]}, folder=tmp_path)[0] == [1, 2]


def test_a_result_of_other_libraries_is_not_reused(tmp_path, monkeypatch):
    with monkeypatch.context() as patch, pytest.warns(UserWarning, match="other libraries"):
        patch.setattr(task, "libraries", lambda modules: "a worker's")
        rows_shown(mt.teachers.random(), folder=tmp_path)
    assert not rows_shown(mt.teachers.random(), folder=tmp_path)[1].cells[0].reused
    monkeypatch.setattr(task, "_installed", lambda name: "as it was loaded")
    with pytest.warns(UserWarning, match="has changed on disk"):
        assert not rows_shown(mt.teachers.random(), folder=tmp_path)[1].cells[0].reused


SOURCES = [
    "GAIN = {}\ndef thing(z): return GAIN * z",
    "thing = (lambda gain: lambda z: gain * z)({})",
    "def helper(z): return {} * z\ndef thing(z): return [helper(each) for each in z]",
    "class Own:\n  @classmethod\n  def gain(cls): return {}\nthing = Own()",
    "import typing\nclass Own(typing.NamedTuple):\n  gain: int\nthing = Own({})",
    "import functools\nthing = functools.update_wrapper(functools.partial(max, {}), max)",
    "class Own(dict): pass\nthing = Own()\nthing.gain = {}",
    "def thing(): return thing.gain\nthing.gain = {}",
    "class A:\n  @property\n  def gain(self): return {}\nclass B(A): pass\nthing = B()",
    "import dataclasses\n@dataclasses.dataclass\nclass Own:\n  gain: int\nthing = Own({})",
    "class thing:\n  def __init__(self): self.a = self.b = self.c = self.d = {}",
    "import enum\nclass Own(enum.Enum):\n  GAIN = {}\nthing = Own.GAIN",
    "import dataclasses\n@dataclasses.dataclass\nclass Own:\n  f: object = lambda: {}\nthing = Own",
    "import typing\nT = typing.TypeVar('T')\nclass thing(typing.Generic[T]):\n  gain = {}",
    "import functools\nclass thing:\n  @functools.cached_property\n  def f(self): return {}",
    "import functools\n@functools.cache\ndef thing(n): return thing(n - 1) if n else {}",
    "import numba\n@numba.njit\ndef thing(z): return {} * z",
    "import numpy\nthing = numpy.random.default_rng({}).normal",
    "def thing(z): return z in {{'a', 'b', 'c', '{}'}}",
]


def digest_of(source, number):
    names = {"__name__": "__main__"}
    exec(textwrap.dedent(source).format(number), names)
    assert Snapshot.of(names["thing"]).content
    return digest(names["thing"])


@pytest.mark.parametrize("source", SOURCES)
def test_the_digest_follows_a_users_code(source):
    assert digest_of(source, 1) == digest_of(source, 1) != digest_of(source, 2)


def test_the_digest_is_the_same_in_another_process():
    code = (
        "from mtcontrol._plumbing.snapshot import digest\n"
        f"for source in {SOURCES!r}:\n"
        "    exec(source.format(1), names := {'__name__': '__main__'})\n"
        "    print(digest(names['thing']))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.split() == [digest_of(source, 1) for source in SOURCES]


def test_a_module_and_its_functions_share_their_globals(edited):
    module = edited(0)
    teacher = mt.Teacher(controller=Showing(lambda: module.setting_a_global(4) and module.ROW))
    assert rows_shown(teacher)[0] == [4] and module.ROW == 0


@pytest.mark.parametrize(
    "source",
    [
        "def row(): return globals().get('ROW', 0)",
        "def row(): return eval('ROW')",
        "import sys\ndef row(): return sys.modules[__name__].ROW",
        "def row():\n  from .math import ROW",
        "class Named:\n  def __reduce__(self): return 'row'\nrow = Named()",
    ],
)
def test_what_is_found_by_its_name_has_no_snapshot(edited, source):
    exec(source, vars(module := edited(0)))
    with pytest.raises(ValueError, match=r"by its name|imports math"):
        Snapshot.of(module.row)


@pytest.mark.parametrize(
    ("name", "file", "own"),
    [
        ("profile", "/home/a/profile.py", True),
        ("b", "/my-packages/b.py", True),
        ("c", "/x/site-packages/c.py", False),
    ],
)
def test_a_module_is_the_users_by_its_place(monkeypatch, name, file, own):
    monkeypatch.setitem(sys.modules, name, types.SimpleNamespace(__file__=file))
    assert is_own(name) == own


def test_a_pairs_factory_does_not_change_the_others_problem(edited):
    module = edited(0)

    class Scaled:
        def slope(self, outputs, y):
            return module.ROW * (outputs - y)

    def problem(scale):
        module.ROW = scale
        return replace(PROBLEM, learner=mt.GradientLearner(Scaled(), mt.optimisers.SGD(0.01)))

    random = mt.teachers.random()
    teachers = {"a": random, "fast": (lambda scale: problem(3 * scale), random), "b": random}
    a, fast, b = (
        c.result.error[0, -1] for c in mt.sweep(problem, teachers, 5, grid={"scale": [1]}).cells
    )
    assert a == b != fast


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
def test_the_digest_sees_one_entry_of_a_large_pool_and_no_cache(storage):
    X = problems.pool(2000).X.copy()
    problem = problems.problem(mt.Pool(storage(X)))
    before = digest(problem)
    mt.simulate(problem, mt.teachers.smtl(), 2)
    X[1000, 1] += 1e-12
    assert digest(problem) == before != digest(replace(problem, examples=mt.Pool(storage(X))))
