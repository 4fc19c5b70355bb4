"""Each cell gets the result of its own blocks, as they were when they were made."""

import importlib
import os
import subprocess
import sys
import textwrap
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

import mtcontrol as mt
from mtcontrol._snapshot import Snapshot, digest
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


@pytest.mark.slow
def test_workers_run_the_module_as_it_is_now(edited, tmp_path):
    for row in (1, 2):
        teacher = mt.Teacher(controller=edited(row).Fixed())
        rows, done = rows_shown(teacher, jobs=2, folder=tmp_path / "cells")
        assert rows == [row]
    assert "code or libraries have changed" in str(done)
    rows, done = rows_shown(teacher, folder=tmp_path / "cells")
    assert rows == [2] and done.cells[0].reused


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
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
    monkeypatch.setattr(task, "_installed", lambda name: "upgraded")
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
    "import enum\nclass Own(enum.Enum):\n  GAIN = {}\nthing = Own.GAIN",
    "import numpy\nthing = numpy.random.default_rng({}).normal",
    "def thing(z): return z in {{'a', 'b', 'c', '{}'}}",
]


def digest_of(source, number):
    names = {"__name__": "__main__"}
    exec(textwrap.dedent(source).format(number), names)
    return digest(names["thing"])


@pytest.mark.parametrize("source", SOURCES)
def test_the_digest_follows_a_users_code(source):
    assert digest_of(source, 1) == digest_of(source, 1) != digest_of(source, 2)


def test_the_digest_is_the_same_in_another_process():
    code = (
        "from mtcontrol._snapshot import digest\n"
        f"for source in {SOURCES!r}:\n"
        "    exec(source.format(1), names := {'__name__': '__main__'})\n"
        "    print(digest(names['thing']))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.split() == [digest_of(source, 1) for source in SOURCES]


def test_what_goes_by_name_alone_has_no_snapshot(edited):
    module = edited(0)
    exec("import functools\n@functools.cache\ndef row(): return ROW", vars(module))
    with pytest.raises(ValueError, match=r"homework\.row can be sent by its name alone"):
        Snapshot.of(module.row)


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
def test_the_digest_sees_one_entry_of_a_large_pool_and_no_cache(storage):
    X = problems.pool(2000).X.copy()
    problem = problems.problem(mt.Pool(storage(X)))
    before = digest(problem)
    mt.simulate(problem, mt.teachers.smtl(), 2)
    X[1000, 1] += 1e-12
    assert digest(problem) == before != digest(replace(problem, examples=mt.Pool(storage(X))))
