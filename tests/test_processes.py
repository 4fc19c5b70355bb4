"""The worker processes that sweeps and experiments share."""

import os
import subprocess
import sys
import threading
import time
from contextlib import closing
from functools import partial
from pathlib import Path

import psutil
import pytest

from mtcontrol._plumbing.processes import Processes, WorkerDied
from tests.support.studies import STUDY


def ended(workers, calls):
    futures = {}
    for key, call in calls.items():
        futures.update(workers.submit(key, call))
    return futures | dict(workers.finish())


def test_a_death_or_an_error_is_told_of_its_own_call_alone():
    calls = {
        "slow": lambda: time.sleep(0.5) or "done",
        "dies": partial(os._exit, 7),
        "raises": partial(int, "x"),
        "cannot be sent back": threading.Lock,
        "large": partial(len, bytes(10**7)),
    }
    with closing(Processes(2)) as workers:
        futures = ended(workers, calls)
    assert futures["slow"].result() == "done" and futures["large"].result() == 10**7
    with pytest.raises(WorkerDied, match="exit code 7"):
        futures["dies"].result()
    with pytest.raises(ValueError, match="raised in a worker"):
        futures["raises"].result()
    assert isinstance(futures["cannot be sent back"].exception(), TypeError)


def test_workers_are_reused_and_closing_ends_busy_ones_at_once():
    with closing(Processes(2)) as workers:
        pids = {f.result() for f in ended(workers, dict.fromkeys(range(8), os.getpid)).values()}
        for key in range(3):
            assert not list(workers.submit(key, partial(time.sleep, 60)))
        start = time.monotonic()
    assert time.monotonic() - start < 20
    assert len(pids) <= 2 and not any(map(psutil.pid_exists, pids))


WITH_A_DEATH = """
import warnings
with warnings.catch_warnings():
    warnings.filterwarnings("ignore", "1 of 8 cells failed")
    assert len(study(jobs=2).failures) == 1
"""


@pytest.mark.thorough
@pytest.mark.parametrize("what", ["sweep", "experiment"])
def test_workers_end_silently_without_psutil_and_pgrep(what, tmp_path):
    (tmp_path / "psutil.py").write_text("raise ModuleNotFoundError('psutil')")
    run = ["run", "rotation", "--steps", "3", "--runs", "1", "--jobs", "2", "--out", tmp_path / "o"]
    arguments = ["-c", STUDY + WITH_A_DEATH] if what == "sweep" else ["-m", "mtcontrol", *run]
    done = subprocess.run(
        [sys.executable, *arguments],
        cwd=Path(__file__).parents[1],
        env=os.environ | {"PYTHONPATH": str(tmp_path), "PATH": str(tmp_path), "DIE_AT": "0.01 1"},
        capture_output=True,
        text=True,
        timeout=120,
    )
    said = [line for line in done.stderr.splitlines() if "compiling" not in line]
    assert (done.returncode, said) == (0, [])
