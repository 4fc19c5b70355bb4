import csv

import numpy as np
import pytest

import mtcontrol as mt
from mtcontrol.cli import main
from mtcontrol.experiments import EXPERIMENTS, rotation, synth2


def status(*argv):
    try:
        return main([str(word) for word in argv])
    except SystemExit as stop:
        return stop.code


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_each_experiment_is_listed_and_explains_its_flags(name, capsys):
    assert status("list") == 0 and name in capsys.readouterr().out
    assert status("run", name, "--help") == 0
    text = " ".join(capsys.readouterr().out.split())
    for flag in ("steps", "runs", "seed"):
        assert f"--{flag} {flag.upper()}" in text and f"{flag.upper()} Default" not in text


def test_synth2_prints_a_table_and_writes_the_curves_that_it_simulated(tmp_path, capsys):
    assert (
        status("run", "synth2", "--steps", 6, "--runs", 2, "--seed", 3, "--out", tmp_path / "new")
        == 0
    )
    assert "LfO" in capsys.readouterr().out
    assert {f"figure{n}.png" for n in (3, 4, 5, 6)} <= {
        path.name for path in tmp_path.glob("new/*")
    }
    with (tmp_path / "new" / "curves.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [
            r for r in csv.DictReader(file) if (r["quantity"], r["teacher"]) == ("error", "SMTL")
        ]
    problem, _, _, initial = synth2.setting(runs=2, seed=3)
    expected = mt.simulate(problem, mt.teachers.smtl(), 6, initial=initial).error.mean(axis=0)
    assert [float(row["mean"]) for row in rows] == expected.tolist()


@pytest.mark.thorough
def test_rotation_runs_with_and_without_process_noise(tmp_path, capsys):
    assert status("run", "rotation", "--steps", 4, "--runs", 1, "--out", tmp_path) == 0
    printed = capsys.readouterr().out
    assert "V = 90, process noise 1e-05" in printed and "V = 90, robust" in printed
    assert (tmp_path / "figure8.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("name", "flags", "figure", "row"),
    [
        ("adaptive", [], "rate", "adaptive, planned"),
        ("classroom", ["--members", 3], "classroom", "each in turn"),
    ],
)
def test_the_experiments_on_unknown_learners_run(name, flags, figure, row, tmp_path, capsys):
    assert status("run", name, "--steps", 4, "--runs", 2, *flags, "--out", tmp_path) == 0
    assert row in capsys.readouterr().out
    assert (tmp_path / f"{figure}.png").read_bytes().startswith(b"\x89PNG")


def test_the_dip_is_the_deepest_fall_within_its_window():
    curve = np.interp(np.arange(301), [0, 50, 90, 120, 160, 200, 300], [0, 99, 70, 85, 81, 90, 10])
    assert rotation.dip(curve) == pytest.approx(4)


@pytest.mark.parametrize(
    ("argv", "word"),
    [
        ([], "COMMAND"),
        (["run"], "EXPERIMENT"),
        (["run", "synth3"], "synth2"),
        (["run", "synth2", "--steps", "many"], "--steps"),
        (["run", "synth2", "--steps", "0"], "steps"),
        (["run", "synth2", "--runs", "-2"], "runs"),
        (["run", "synth2", "--seed", "-1"], "seed"),
        (["run", "synth2", "--steps", 10**12], "GB"),
        (["run", "synth2", "--jobs", "0"], "jobs"),
        (["run", "adaptive", "--low", "0.1"], "low < high"),
        (["run", "adaptive", "--high", "1"], "stable"),
        (["run", "classroom", "--members", "0"], "members"),
        (["run", "synth2", "--jobs", "-2"], "jobs"),
        (["run", "synth2", "--out", __file__], "is a file"),
    ],
)
def test_a_mistake_gives_one_line_and_writes_nothing(argv, word, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert status(*argv) != 0
    (line,) = capsys.readouterr().err.splitlines()
    assert word in line and not list(tmp_path.iterdir())
