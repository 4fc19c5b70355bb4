"""A figure as plain data, so that what is drawn can be worked out and tested without a browser."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol.drawing import style
from mtcontrol.explorer.runs import Outcome
from mtcontrol.results import Result


@dataclass(frozen=True)
class View:
    """What is looked at: the teacher that is shown in detail, and after how many examples.

    ``row`` is the member of a classroom, or the class, whose weights are drawn. A teacher's place
    among all ``names`` gives its colour, whichever others are chosen.
    """

    outcome: Outcome
    teacher: str
    step: int
    row: int
    coordinates: tuple[int, ...]
    names: list[str]

    def of(self, name: str) -> Result:
        """A teacher's result for one learner."""
        result = self.outcome.results[name]
        return result if result.members is None else result.member(self.row)

    def reached(self, name: str) -> int:
        """The step, or the last of a run that was stopped before it."""
        return min(self.step, int(self.outcome.results[name].lengths[0]))

    def has_diverged(self, name: str) -> bool:
        """Whether a teacher's run has been stopped by this step."""
        result = self.outcome.results[name]
        return bool(result.diverged[0] and self.step >= result.lengths[0])

    def colour(self, name: str) -> str:
        """A teacher's colour."""
        return str(style.line_style(self.names.index(name))["color"])

    def look(self, name: str) -> dict[str, Any]:
        """A teacher's line: dotted once the colours have run out, and thicker in detail."""
        dash = "solid" if self.names.index(name) < len(style.COLOURS) else "dotted"
        return {
            "colour": self.colour(name),
            "dash": dash,
            "width": 3 if name == self.teacher else 2,
        }


@dataclass
class Picture:
    """Lines and points by name, in a frame. Without a frame there is only the caption.

    ``band`` is a range on the vertical axis to be shaded. Only that axis can be logarithmic.
    """

    caption: str = ""
    frame: tuple[ArrayLike, ArrayLike] | None = None
    labels: tuple[str, str] = ("", "")
    band: tuple[float, float] | None = None
    is_square: bool = False
    is_logarithmic: bool = False
    lines: dict[str, dict[str, Any]] = field(default_factory=dict)
    points: dict[str, dict[str, Any]] = field(default_factory=dict)

    def line(
        self,
        name: str,
        xy: ArrayLike,
        colour: str,
        *,
        width: float = 2,
        dash: str = "solid",
        alpha: float = 1,
    ) -> None:
        """Add a line through points of shape (count, 2)."""
        look = {"colour": colour, "width": width, "dash": dash, "alpha": alpha}
        self.lines[name] = {"xy": np.asarray(xy, dtype=float), **look}

    def mark(
        self,
        name: str,
        xy: ArrayLike,
        colour: str,
        *,
        marker: str = "circle",
        size: float = 8,
        alpha: float = 1,
        outline: str | None = None,
    ) -> None:
        """Add markers at points of shape (count, 2), or at one."""
        look = {"colour": colour, "marker": marker, "size": size, "alpha": alpha}
        self.points[name] = {"xy": np.reshape(xy, (-1, 2)), "outline": outline or colour, **look}
