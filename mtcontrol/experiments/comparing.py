"""``compare`` for experiments: each teacher is a part that a worker can run."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

import mtcontrol as mt
from mtcontrol.experiments.workers import Call


def lessons(
    problem: mt.Problem, teachers: Mapping[str, Any], steps: int, *, rng: int, **options: Any
) -> dict[str, Call]:
    """A call for each teacher. With one seed their starts and noise are the same, as in compare."""
    return {
        name: partial(_taught, problem, {name: teacher}, steps, rng=rng, **options)
        for name, teacher in teachers.items()
    }


def _taught(*arguments: Any, **options: Any) -> mt.Result:
    (result,) = mt.compare(*arguments, progress=False, **options).values()
    return result
