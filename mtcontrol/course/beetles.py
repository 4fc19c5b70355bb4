"""The experiment of lab 15, in which a subject finds out which of some invented beetles sting.

It is here and not in the notebook, where the student would read the rule before learning it.
"""

from __future__ import annotations

import itertools
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

import mtcontrol as mt
from mtcontrol._plumbing import files
from mtcontrol._plumbing.arrays import Array

TRIALS = 50
_FEATURES = ("horn", "spots")
_HEADER = [*_FEATURES, "label", "answer"]
_SIZES = range(1, 10)
_REPLIES = {"y": 1, "yes": 1, "n": -1, "no": -1}
_NOT_YET = 0
_SAVED_TRIAL = r"[1-9],[1-9],-?1,(-?1|0)"
# Both measurements count, and yet the one that counts more is enough for 85% of the beetles.
_RULE = np.array([3.0, -2.0])
# Beetles nearer to the boundary than this are left out, as a person could only guess at them.
_MARGIN = 1.5


def _features(sizes: Array) -> Array:
    return (sizes - 5) / 2


def _clear_cases(rule: Array) -> tuple[Array, Array]:
    """The horn and the spots of each beetle that may be shown, and its label."""
    sizes = np.array(list(itertools.product(_SIZES, repeat=2)))
    outputs = _features(sizes) @ rule
    clear = np.abs(outputs) >= _MARGIN
    return sizes[clear], np.sign(outputs[clear])


def simulate(rate: float, *, subjects: int = 1, lapse: float = 0.0, rng: int) -> mt.Log:
    """The log of simulated logistic learners, which start from the weights 0.

    They give the share ``lapse`` of their answers at random.
    """
    sizes, labels = _clear_cases(_RULE)
    problem = mt.Problem(
        mt.LogisticLearner(rate),
        _RULE,
        mt.Pool(_features(sizes), labels, repeats=False),
        mt.Gaussian(np.zeros(2), np.zeros((2, 2))),
        mt.Channel(temperature=1, flip_probability=lapse / 2),
    )
    log = mt.simulate(problem, mt.teachers.random(), TRIALS, runs=subjects, rng=rng).log()
    return replace(log, features=_FEATURES, notes=[f"Simulated, with the rate {rate:g}."])


def take_trials(path: files.PathLike) -> mt.Log:
    """Ask the person at the keyboard about fifty beetles, and return the log of the answers.

    Each answer is saved at once in the CSV file ``path``. If that exists, only the trials that it
    has no answer for are asked. A new file gets a new rule, which is drawn at random.
    """
    path = Path(path)
    table = _read(path) if path.exists() else _new_table(np.random.default_rng())
    for trial in np.flatnonzero(table[:, -1] == _NOT_YET):
        horn, spots, label, _ = table[trial]
        print(f"\nBeetle {trial + 1} of {len(table)}")
        print(f"  horn  {horn} {'=' * horn}\n  spots {spots} {'o' * spots}")
        if (answer := _ask()) is None:
            print("\nStopped. Run this again to go on from here.")
            break
        table[trial, -1] = answer
        _write(path, table)
        verdict = "Right." if answer == label else "Wrong."
        print(verdict, "It stings." if label > 0 else "It is harmless.")
    done = table[table[:, -1] != _NOT_YET]
    if not len(done):
        raise ValueError("there is no log yet, as no beetle has been answered")
    notes = [f"Answered at the keyboard, and saved in {path}."]
    return mt.Log(_features(done[:, :2]), done[:, 2], done[:, 3], features=_FEATURES, notes=notes)


def _new_table(rng: np.random.Generator) -> Array:
    """A row for each trial, with the columns of the header."""
    sizes, labels = _clear_cases(rng.permutation(_RULE) * rng.choice([-1, 1], size=2))
    table = np.column_stack([sizes, labels, np.full(len(labels), _NOT_YET)]).astype(int)
    return rng.permutation(table)[:TRIALS]


def _ask() -> int | None:
    """+1 for yes, −1 for no, and None to stop."""
    try:
        while (reply := input("Does it sting? (y/n, or q to stop) ").strip().lower()) != "q":
            if reply in _REPLIES:
                return _REPLIES[reply]
            print("Please type y, n or q.")
    except (EOFError, KeyboardInterrupt):
        pass
    return None


def _write(path: Path, table: Array) -> None:
    with files.replacing(path) as scratch:
        np.savetxt(scratch, table, fmt="%d", delimiter=",", header=",".join(_HEADER), comments="")


def _read(path: Path) -> Array:
    """The saved table. Only blank lines, quotes and line ends may differ from what was saved."""
    lines = path.read_text(encoding="utf-8-sig", errors="replace").replace('"', "").splitlines()
    filled = [(number, line) for number, line in enumerate(lines, start=1) if line.strip()]
    expected = [(",".join(_HEADER), f"the header {','.join(_HEADER)}")]
    expected += TRIALS * [(_SAVED_TRIAL, "a trial, such as 3,7,-1,1")]
    advice = "Restore the file as it was saved, or give another name to start afresh"
    for (number, line), (pattern, words) in zip(filled, expected, strict=False):
        if not re.fullmatch(pattern, line):
            raise ValueError(f"{path}, line {number}: expected {words}, got {line!r:.40}. {advice}")
    if len(filled) != len(expected):
        raise ValueError(f"{path} has {len(filled)} lines; expected {len(expected)}. {advice}")
    return np.array([line.split(",") for _, line in filled[1:]], dtype=int)
