"""The trials of a lesson, written down as it goes."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.log import Log, log_of_runs
from mtcontrol.signals import Examples
from mtcontrol.teachers.compensator import Compensator


class LessonLog:
    """Each trial's x and y, and the responses to it.

    ``kind`` says what those are: "answer", "score", or what else the teacher measures, in which
    case nothing is written down.
    """

    def __init__(self, teacher: Compensator) -> None:
        self._teacher, self.kind = teacher, teacher.sensor.name
        if self.kind == "nothing" and teacher.assumed.temperature and not teacher.assumed.members:
            self.kind = "answer"
        # Answers and scores are kept apart, as a lesson may be resumed with another teacher.
        self._columns: dict[str, list[Any]] = {"x": [], "y": [], "answer": [], "score": []}

    def add(self, examples: Examples, response: Array | None) -> None:
        """Note a trial and the response that came next, which a delay makes an older trial's."""
        if response is None or self.kind not in ("answer", "score"):
            return
        missing = np.nan * response[0]
        trial = {"x": examples.x[0].copy(), "y": examples.y[0], "answer": missing, "score": missing}
        for name, column in self._columns.items():
            column.append(trial[name])
        if (place := len(self._columns["y"]) - 1 - self._teacher.delay) >= 0:
            self._columns[self.kind][place] = response[0]

    def as_log(self, steps: int) -> Log:
        """The log of a lesson that has had so many steps."""
        columns, labels = self.arrays(), self._teacher.source.labels
        x, y, responses = (columns.get(name, columns["y"])[None] for name in ("x", "y", self.kind))
        log = log_of_runs(x, y, self.kind, responses, np.array([y.size]), labels)
        if y.size < steps:
            warnings.warn(
                f"the log has {y.size} of the lesson's {steps} trials; the others came before a "
                "save by an earlier release, or under a teacher who heard no answers or scores",
                stacklevel=3,
            )
        return log

    def arrays(self) -> dict[str, Array]:
        """What a lesson's file holds."""
        return {name: np.array(column, dtype=float) for name, column in self._columns.items()}

    def restore(self, arrays: dict[str, Array]) -> None:
        """Go on from what :meth:`arrays` gave."""
        self._columns = {name: list(arrays[name]) for name in self._columns}
