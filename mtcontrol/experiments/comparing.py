"""``compare`` for experiments: each teacher is a part that a worker can run."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

from numpy.typing import ArrayLike

import mtcontrol as mt
from mtcontrol._plumbing.processes import Call
from mtcontrol.simulation.driver import checked_loops
from mtcontrol.simulation.loop import Loop
from mtcontrol.simulation.options import Options


def lessons(
    problem: mt.Problem,
    teachers: Mapping[str, Any],
    steps: int,
    *,
    rng: int,
    initial: ArrayLike,
    tolerance: float | None = None,
    keep_covariances: bool | None = None,
) -> dict[str, Call]:
    """A call for each teacher, with the same starts and noise. All are checked here and now."""
    options = Options.checked(steps, None, rng, initial, tolerance, keep_covariances, False)
    return {
        name: partial(_taught, name, loop.problem, loop.teacher, options)
        for name, loop in checked_loops(problem, teachers, options).items()
    }


def _taught(name: str, problem: mt.Problem, teacher: mt.Teacher, options: Options) -> mt.Result:
    return Loop(problem, teacher, options).run(name)
