"""A figure as plain data, so that what is drawn can be worked out and tested without a browser."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol.drawing import style
from mtcontrol.explorer.bench import Outcome
from mtcontrol.results import Result


@dataclass(frozen=True)
class View:
    """What is looked at: the teacher that is shown in detail, and after how many examples.

    ``row`` is the member of a classroom, or the class, whose weights are drawn. ``places`` gives
    each teacher its colour, whichever others are chosen.
    """

    outcome: Outcome
    teacher: str
    step: int
    row: int
    coordinates: tuple[int, ...]
    places: dict[str, int]

    def of(self, name: str) -> Result:
        """A teacher's result for one learner."""
        result = self.outcome.results[name]
        return result if result.members is None else result.member(self.row)

    def reached(self, name: str) -> int:
        """The step, or the last of a run that was stopped before it."""
        return min(self.step, int(self.outcome.results[name].lengths[0]))

    def colour(self, name: str) -> str:
        """A teacher's colour."""
        return str(style.line_style(self.places[name])["color"])

    def look(self, name: str) -> dict[str, Any]:
        """A teacher's line: dashed once the colours have run out, and thicker in detail."""
        dash = "solid" if self.places[name] < len(style.COLOURS) else "dotted"
        return {
            "colour": self.colour(name),
            "dash": dash,
            "width": 3 if name == self.teacher else 2,
        }


@dataclass
class Picture:
    """Lines and points by name, in a frame. Without a frame there is only the caption.

    ``now`` is the place on the horizontal axis from which on the picture is veiled, as still to
    come. ``band`` is a range on the vertical axis to be shaded.
    """

    caption: str = ""
    frame: tuple[ArrayLike, ArrayLike] | None = None
    labels: tuple[str, str] = ("", "")
    now: float | None = None
    band: tuple[float, float] | None = None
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
