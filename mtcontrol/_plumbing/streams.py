"""Random streams. Every draw depends on the seed, the run's index and its purpose alone."""

from __future__ import annotations

import enum
from typing import TypeAlias

import numpy as np

from mtcontrol._plumbing import checks

# As text, so that numpy.random is not imported before it is used.
Seed: TypeAlias = "int | np.random.Generator | np.random.SeedSequence | None"


class Stream(enum.IntEnum):
    """A stream for each purpose, so that switching one noise on leaves the others as they were."""

    START = 0
    FEEDBACK_NOISE = 1
    FEEDBACK_LOSS = 2
    PROCESS_NOISE = 3
    FIXED_ANGLE = 4
    ANGLE_NOISE = 5
    CONTROLLER = 6
    OBSERVER_INIT = 7
    EXAMPLE_NOISE = 8
    WRONG_ANSWER = 9
    OBSERVER = 10
    CONTROLLER_INIT = 11
    FORECAST = 12
    ANSWER_NOISE = 13


def as_seed(rng: Seed) -> int:
    """The integer that stands for ``rng``, and that repeats the work when it is passed again."""
    if rng is None or isinstance(rng, np.random.Generator | np.random.SeedSequence):
        return int(np.random.default_rng(rng).integers(2**63))
    return checks.integer("rng", rng, at_least=0)


def generator(
    seed: int, run: int, stream: Stream, step: int = 0, member: int | None = None
) -> np.random.Generator:
    """A fresh generator, independent of that of any other run, stream, step or classroom member."""
    key = (run, stream, step) if member is None else (run, stream, step, member)
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))
