import functools
import os
import shutil
import subprocess
import sys
import textwrap
import threading
import types
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import mtcontrol as mt
from mtcontrol._fingerprint import fingerprint
from tests.support import problems

STUDY = """
import os
import mtcontrol as mt
from tests.support import problems

class Wandering:
    def choose(self, belief, context):
        if os.environ.get("DIE_AT") == f"{context.noise_variance} {context.seed}":
            os._exit(9)
        return context.space.example(context.rng.integers(len(context.space)), 1)

def problem(noise):
    return problems.problem(problems.pool(dim=12), noise_variance=noise)

def study(**options):
    teachers = {"SMTL-F": mt.teachers.smtl_f(), "own": mt.Teacher(controller=Wandering())}
    grid = {"noise": [0.01, 0.5]}
    return mt.sweep(problem, teachers, 8, grid=grid, seeds=[0, 1], runs=2, **options)
"""


def study(source=STUDY, **options):
    names = {"__name__": "__main__"}
    exec(source, names)
    return names["study"](**options)


@pytest.fixture(scope="module")
def serial():
    return study()


def assert_equal_sweeps(one, other):
    frames = (each.to_frame(vectors=True) for each in (one, other))
    pandas.testing.assert_frame_equal(*frames, check_exact=True)


def test_a_cell_is_a_plain_simulation(serial):
    problem = problems.problem(problems.pool(dim=12), noise_variance=0.5)
    alone = mt.simulate(problem, mt.teachers.smtl_f(), 8, runs=2, rng=1)
    assert_array_equal(serial.result("SMTL-F", 1, noise=0.5).states, alone.states)
    frame = serial.to_frame().query("noise == 0.5 and seed == 1 and teacher == 'SMTL-F'")
    assert_array_equal(frame.error, alone.error.ravel())
    assert len(serial.cells) == 8 and "2 of 2" in str(serial)
    with pytest.raises(KeyError, match="2 cells match"):
        serial.result("SMTL-F", 1)


@pytest.mark.slow
def test_a_sweep_killed_halfway_resumes_to_the_same_results(serial, tmp_path):
    killed = subprocess.run(
        [sys.executable, "-c", STUDY + f"study(folder={str(tmp_path)!r})"],
        env=os.environ | {"DIE_AT": "0.01 1"},
        cwd=Path(__file__).parents[2],
    )
    assert killed.returncode == 9
    resumed = study(folder=tmp_path, jobs=2)
    assert [cell.reused for cell in resumed.cells] == [True] * 3 + [False] * 5
    assert_equal_sweeps(resumed, serial)


@pytest.mark.slow
def test_a_dask_cluster_gives_the_same_results(serial, tmp_path):
    distributed = pytest.importorskip("distributed")
    where = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": tmp_path}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **where) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
        distributed.get_task_stream(client) as stream,
    ):
        on_cluster = study(client=client, folder=tmp_path / "cells")
    assert len(stream.data) == len(list(tmp_path.glob("cells/*.npz"))) == 8
    assert_equal_sweeps(on_cluster, serial)


@pytest.mark.slow
def test_a_worker_that_dies_loses_only_its_cell(serial):
    with pytest.warns(UserWarning, match="1 of 8 cells failed"):
        crashed = study(STUDY.replace('os.environ.get("DIE_AT")', '"0.01 1"'), jobs=2)
    assert [(cell.teacher, cell.seed) for cell in crashed.failures] == [("own", 1)]
    assert_array_equal(crashed.cells[-1].result.states, serial.cells[-1].result.states)


@pytest.mark.parametrize(
    ("old", "new", "reused"),
    [
        ("", "", 8),
        ("[0.01, 0.5]", "[0.5, 0.7, 0.01]", 8),
        ('"own"', '"renamed"', 8),
        ("[0.01, 0.5]", "[0.01, 0.6]", 4),
        ("seeds=[0, 1]", "seeds=[1, 2]", 4),
        ("smtl_f()", "smtl_f(1e-4)", 4),
        ("space)), 1)", "space)), -1)", 4),
        ("teachers, 8", "teachers, 9", 0),
        ("runs=2", "runs=3", 0),
        ("dim=12", "dim=12, seed=1", 0),
    ],
)
def test_only_unchanged_cells_are_reused(old, new, reused, tmp_path):
    study(folder=tmp_path)
    again = study(STUDY.replace(old, new), folder=tmp_path)
    assert sum(cell.reused for cell in again.cells) == reused
    assert_equal_sweeps(again, study(STUDY.replace(old, new)))


def test_a_damaged_cell_is_run_again(serial, tmp_path):
    study(folder=tmp_path)
    next(tmp_path.iterdir()).write_bytes(b"PK")
    again = study(folder=tmp_path)
    assert sum(cell.reused for cell in again.cells) == 7
    assert_equal_sweeps(again, serial)


def test_failing_cells_are_reported_and_lose_no_other(tmp_path):
    teachers = {
        "good": mt.teachers.smtl_f,
        "misfit": mt.Teacher(controller=mt.controllers.Greedy()),
    }
    grid = {"rate": [-1, 0.05], "process_noise": [1e-3]}
    with pytest.warns(UserWarning, match="3 of 4 cells failed.*rate must be greater"):
        done = mt.sweep(
            lambda rate: problems.problem(rate=rate), teachers, 2, grid=grid, folder=tmp_path
        )
    assert done.result("good", 0, rate=0.05).process_noise == 1e-3
    assert "needs an observer" in done.failures[-1].error and "needs an observer" in str(done)
    assert len(list(tmp_path.iterdir())) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"grid": {"rat": [0.1]}}, "grid has 'rat'"),
        ({"grid": {"rate": 0.1}}, r"grid\['rate'\] must be a list"),
        ({"grid": {"rate": []}}, "is empty"),
        ({"seeds": 3}, "seeds must be a list"),
        ({"seeds": [1, 1]}, "seeds must all differ"),
        ({"jobs": 0}, "jobs"),
        ({"client": "localhost"}, "client"),
        ({"runs": 0}, "runs"),
    ],
)
def test_a_mistake_in_the_call_is_refused_at_once(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        mt.sweep(
            lambda rate=0.05: problems.problem(rate=rate), {"a": mt.teachers.smtl()}, 2, **options
        )


@pytest.mark.parametrize(
    "source",
    [
        "GAIN = {}\ndef thing(z): return GAIN * z",
        "thing = (lambda gain: lambda z: gain * z)({})",
        "def helper(z): return {} * z\ndef thing(z): return [helper(each) for each in z]",
        "class Own:\n  @classmethod\n  def gain(cls): return {}\nthing = Own()",
        "import typing\nclass Own(typing.NamedTuple):\n  gain: int\nthing = Own({})",
        "from sys import __stderr__ as log\ndef thing(): print({}, file=log)",
        "import functools\nthing = functools.partial(max, {})",
        "class A:\n  @property\n  def gain(self): return {}\nclass B(A): pass\nthing = B()",
        "import dataclasses\n@dataclasses.dataclass\nclass Own:\n  gain: int\nthing = Own({})",
        "import numpy\nthing = numpy.random.default_rng({}).normal",
        "from sklearn.decomposition import PCA\nthing = PCA({}).inverse_transform",
        "import functools\n@functools.cache\ndef thing(n): return thing(n - 1) if n else {}",
    ],
)
def test_the_fingerprint_follows_a_users_code(source):
    def digest(number):
        names = {"__name__": "__main__"}
        exec(textwrap.dedent(source).format(number), names)
        return fingerprint(names["thing"])

    assert digest(1) == digest(1) != digest(2)


@pytest.mark.parametrize(
    "source", ["import outer\ndef thing(): outer.gain()", "def thing(): from inner import GAIN"]
)
def test_the_fingerprint_follows_a_users_modules(source, monkeypatch):
    inner, outer, names = types.ModuleType("inner"), types.ModuleType("outer"), {"__name__": "own"}
    monkeypatch.setitem(sys.modules, "inner", inner)
    monkeypatch.setitem(sys.modules, "outer", outer)
    exec("GAIN = 1", vars(inner))
    exec("import inner\ndef gain(): return inner.GAIN", vars(outer))
    exec(source, names)
    before = fingerprint(names["thing"])
    assert fingerprint(names["thing"]) == before
    inner.GAIN = 2
    assert fingerprint(names["thing"]) != before


def test_what_cannot_be_inspected_runs_and_is_never_reused(tmp_path):
    lock = threading.Lock()

    class Locked:
        def choose(self, belief, context):
            with lock:
                return mt.Example([1, 0, 0], 1)

    for _ in range(2):
        with pytest.warns(UserWarning, match="never reused"):
            done = mt.sweep(
                problems.problem(), {"a": mt.Teacher(None, Locked())}, 2, folder=tmp_path
            )
        assert not done.failures and not done.cells[0].reused


def test_a_factory_gets_only_the_settings_that_it_knows():
    teachers = {"a": functools.partial(mt.teachers.smtl_f, 1e-3)}
    grid = {"rate": [0.02], "noise_variance": [7]}
    done = mt.sweep(lambda rate: problems.problem(rate=rate), teachers, 1, grid=grid)
    assert done.result("a", 0).settings["assumed"]["noise_variance"] == 7


@pytest.mark.parametrize("storage", [np.asarray, sparse.csr_array])
def test_the_fingerprint_sees_one_entry_of_a_large_pool_and_no_cache(storage):
    X = problems.pool(2000).X.copy()
    problem = problems.problem(mt.Pool(storage(X)))
    before = fingerprint(problem)
    mt.simulate(problem, mt.teachers.smtl(), 2)
    X[1000, 1] += 1e-12
    assert (
        fingerprint(problem)
        == before
        != fingerprint(replace(problem, examples=mt.Pool(storage(X))))
    )


def test_a_folder_of_format_1_is_still_resumed(tmp_path):
    """Never regenerate this folder: it stands for those that users have saved."""
    shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "saved")
    pool = mt.Pool([[1.0, 0.5], [-0.25, 1.0], [0.5, 0.75]])
    problem = mt.Problem(mt.QuadraticLearner(0.05), [0.5, -1.0], pool, channel=mt.Channel(0.01))
    teachers = {"SMTL-F": mt.teachers.smtl_f()}
    (cell,) = mt.sweep(problem, teachers, 3, seeds=[1], folder=tmp_path / "saved").cells
    assert cell.reused
    fresh = mt.simulate(problem, teachers["SMTL-F"], 3, rng=1)
    np.testing.assert_allclose(cell.result.means, fresh.means, atol=1e-14)
