import functools
import os
import pickle
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pandas
import pytest
from numpy.testing import assert_array_equal

import mtcontrol as mt
from mtcontrol.sweeps import store
from tests.support import problems
from tests.support.studies import STUDY, assert_equal_sweeps, study


@pytest.fixture(scope="module")
def serial():
    return study()


def test_a_cell_is_a_plain_simulation(serial):
    problem = problems.problem(problems.pool(dim=12), noise_variance=0.5)
    alone = mt.simulate(problem, mt.teachers.smtl_f(), 8, runs=2, rng=1)
    assert_array_equal(serial.result("SMTL-F", 1, noise=0.5).states, alone.states)
    frame = serial.to_frame().query("noise == 0.5 and seed == 1 and teacher == 'SMTL-F'")
    assert_array_equal(frame.error, alone.error.ravel())
    assert len(serial.cells) == 8 and "2 of 2" in str(serial)
    with pytest.raises(KeyError, match="2 cells match"):
        serial.result("SMTL-F", 1)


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


def test_a_worker_that_dies_loses_only_its_cell(serial):
    with pytest.warns(UserWarning, match="1 of 8 cells failed"):
        crashed = study(STUDY.replace('os.environ.get("DIE_AT")', '"0.01 1"'), jobs=2)
    assert [(cell.teacher, cell.seed) for cell in crashed.failures] == [("own", 1)]
    assert_array_equal(crashed.cells[-1].result.states, serial.cells[-1].result.states)


def test_sys_exit_in_a_block_or_a_factory_ends_only_its_cell():
    source = STUDY.replace('os.environ.get("DIE_AT")', '"0.01 1"')
    with pytest.warns(UserWarning, match="1 of 8 cells failed.*SystemExit: 9"):
        study(source.replace("os._exit(9)", "raise SystemExit(9)"))
    teachers = {"good": mt.teachers.random(), "quits": lambda: sys.exit("no licence")}
    with pytest.warns(UserWarning, match="1 of 2 cells failed.*SystemExit: no licence"):
        mt.sweep(problems.problem(), teachers, 2)


@pytest.mark.parametrize(
    ("old", "new", "reused"),
    [
        ("", "", 8),
        ("[0.01, 0.5]", "[0.5, 0.7, 0.01]", 8),
        ('"own"', '"renamed"', 4),
        ("class Wandering:", "\n\nclass Wandering:  # a comment", 8),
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
    assert sum(cell.reused for cell in again.cells) == 7 and "its file is damaged" in str(again)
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


def test_a_factory_gets_the_seed_and_a_pair_has_its_own_problem():
    def drawn(seed, rate=0.05):
        return problems.problem(problems.pool(seed=seed), rate=rate)

    fixed, teacher = drawn(9), mt.teachers.smtl_f()
    teachers = {
        "plain": teacher,
        "pair": (fixed, teacher),
        "made pair": lambda seed: (drawn(seed + 1), teacher),
        "pair of makers": (functools.partial(drawn, seed=9), mt.teachers.smtl_f),
    }
    done = mt.sweep(drawn, teachers, 3, grid={"rate": [0.05]}, seeds=[4, 2])
    assert [(cell.teacher, cell.seed) for cell in done.cells[:3]] == [
        *(("plain", 4), ("plain", 2), ("pair", 4))
    ]
    for name, problem in zip(teachers, [drawn(2), fixed, drawn(3), fixed], strict=True):
        assert_array_equal(
            done.result(name, 2).states, mt.simulate(problem, teacher, 3, rng=2).states
        )


@pytest.mark.parametrize("saved", [False, True])
def test_results_beyond_the_first_stay_on_disk(serial, saved, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "MEMORY_CELLS", 3)
    done = study(folder=tmp_path if saved else None)
    assert [cell.result is cell.result for cell in done.cells] == [True] * 3 + [False] * 5
    assert_equal_sweeps(done, serial)
    assert str(done) == str(serial)
    copied = pickle.loads(pickle.dumps(done))
    del done
    assert_equal_sweeps(copied, serial)


def test_the_csv_file_is_the_frame_when_cells_have_different_columns(tmp_path):
    teachers = {"é": mt.teachers.random(), "adaptive": mt.teachers.adaptive(rate=(0.01, 0.06))}
    done = mt.sweep(problems.problem(), teachers, 3)
    done.to_csv(tmp_path / "t.csv", vectors=True)
    read = pandas.read_csv(tmp_path / "t.csv", encoding="utf-8-sig")
    pandas.testing.assert_frame_equal(read, done.to_frame(vectors=True), check_dtype=False)


def test_a_cell_of_format_1_with_a_users_block_is_run_again_with_the_reason(tmp_path):
    shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "saved")
    (old,) = (tmp_path / "saved").iterdir()
    assert "format 1" in study(folder=tmp_path / "saved").cells[-1].note
    assert mt.load(old).steps == 3


def test_a_folder_of_format_2_opens_and_knows_its_cells(tmp_path):
    """Never regenerate this folder. Another source wrote it, so its cell is run again."""
    shutil.copytree(Path(__file__).with_name("format-2"), tmp_path / "saved")
    (old,) = (tmp_path / "saved").iterdir()
    pool = mt.Pool([[1.0, 0.5], [-0.25, 1.0], [0.5, 0.75]])
    problem = mt.Problem(mt.QuadraticLearner(0.05), [0.5, -1.0], pool)
    (cell,) = mt.sweep(problem, {"SMTL": mt.teachers.smtl()}, 3, folder=tmp_path / "saved").cells
    assert not cell.reused and "have changed" in cell.note
    np.testing.assert_allclose(mt.load(old).states, cell.result.states, atol=1e-14)
