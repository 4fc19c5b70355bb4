"""``mtcontrol run --jobs``: the same numbers for any count, and no worker left behind."""

import contextlib
import io
import os
import signal
import subprocess
import sys
import time
import warnings
from functools import partial
from pathlib import Path

import psutil
import pytest

import mtcontrol as mt
from mtcontrol._plumbing import progress
from mtcontrol.cli import main
from mtcontrol.experiments.workers import spread, working


def workers_of(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return [child for child in process.children() if "LokyProcess" in " ".join(child.cmdline())]
    return []


@pytest.mark.thorough
def test_every_file_is_the_same_for_any_count(tmp_path):
    before = workers_of(psutil.Process())
    for jobs in "12":
        argv = ["run", "synth2", "--steps", "8", "--runs", "2", "--jobs", jobs]
        assert main([*argv, "--out", str(tmp_path / jobs)]) == 0
    alone, shared = ({p.name: p.read_bytes() for p in tmp_path.glob(f"{n}/*")} for n in "12")
    assert len(alone) > 4 and alone == shared
    assert set(workers_of(psutil.Process())) <= set(before)


def test_calls_run_elsewhere_once_each_and_their_warnings_and_errors_come_back():
    twice = partial(os.urandom, 8)
    with working(2, "test"):
        values = spread({"pid": partial(os.getpid), "same": [twice, twice]})
        assert values["pid"] != os.getpid() and values["same"][0] == values["same"][1]
        with pytest.warns(mt.StabilityWarning, match="diverged"):
            spread([partial(warnings.warn, "diverged", mt.StabilityWarning)])
        with pytest.raises(ValueError, match="rate"):
            spread([partial(mt.QuadraticLearner, -1)])
        with pytest.raises(ChildProcessError, match="fewer jobs"):
            spread([partial(os._exit, 1)])


def test_there_is_one_progress_bar(monkeypatch):
    screen = io.StringIO()
    screen.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(progress, "_PATIENCE_SECONDS", 0)
    mt.experiments.run("rotation", steps=3, runs=1)
    drawn = [line for line in screen.getvalue().split("\r") if line.strip()]
    assert drawn and all(line.startswith("rotation") for line in drawn)


@pytest.mark.skipif(os.name != "posix", reason="sends a signal to a process group")
@pytest.mark.parametrize(
    ("stop", "after"), [(signal.SIGINT, 0.0), (signal.SIGINT, 3.0), (signal.SIGKILL, 3.0)]
)
@pytest.mark.thorough
def test_ctrl_c_or_a_kill_leaves_no_worker_and_no_file(stop, after, tmp_path):
    # Left alone, this would run for many minutes.
    argv = ["run", "rotation", "--steps", "300000", "--runs", "1", "--jobs", "2"]
    command = subprocess.Popen(
        [sys.executable, "-m", "mtcontrol", *argv, "--out", tmp_path / "out"],
        cwd=Path(mt.__file__).parents[1],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    try:
        while len(workers_of(psutil.Process(command.pid))) < 2:
            assert command.poll() is None
            time.sleep(0.01)
        time.sleep(after)
        (os.killpg if stop == signal.SIGINT else os.kill)(command.pid, stop)
        # The pipe stays open for as long as any worker holds it.
        said = command.communicate(timeout=30)[1].splitlines()
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(command.pid, signal.SIGKILL)
    assert not (tmp_path / "out").exists()
    if stop == signal.SIGINT:
        assert command.returncode == 130
        assert [line for line in said if "compiling" not in line] == [
            "mtcontrol: error: interrupted"
        ]


def test_results_that_fit_one_by_one_but_not_together_are_refused_at_the_start(monkeypatch):
    monkeypatch.setattr("mtcontrol._plumbing.memory.free_memory", lambda: 3 * 10**8)
    with pytest.raises(MemoryError, match="fewer steps"):
        mt.experiments.run("synth2", steps=10_000, runs=50)
