"""A measure's values over seeds and runs, and what they say of its mean."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.results import Result
from mtcontrol.sweeps.cell import Cell
from mtcontrol.sweeps.grid import made


@dataclass(frozen=True)
class SampleMean:
    """A mean, and its standard error from ``count`` independent seeds or runs."""

    mean: float
    standard_error: float
    count: int
    unit: str

    def interval(self, confidence: float) -> tuple[float, float]:
        """Student's: mean ± t·s/√n, with n − 1 degrees of freedom. For n = 1 it is NaN."""
        from scipy.special import stdtrit

        half = stdtrit(self.count - 1, (1 + confidence) / 2) * self.standard_error
        return float(self.mean - half), float(self.mean + half)


@dataclass(frozen=True)
class Sample:
    """For each seed, a value for each run, and a mark that is the same for identical runs."""

    values: dict[int, Array]
    marks: dict[int, list[bytes]]

    @staticmethod
    def of(cells: Iterable[Cell], measure: Callable[..., Any]) -> Sample:
        """Measure the cells that did not fail, with one result in memory at a time."""
        sample = Sample({}, {})
        for cell in cells:
            if (result := cell.result) is not None:
                values = _checked(
                    made(partial(measure, result), cell.settings, cell.seed), result.runs, cell
                )
                sample.add(cell.seed, result, values)
        return sample

    def add(self, seed: int, result: Result, values: Array) -> None:
        """Take in the values that were measured on one seed's result."""
        paths = result.states.reshape(len(values), -1)
        self.values[seed], self.marks[seed] = values, list(map(_mark, paths, values))

    def minus(self, other: Sample) -> Sample:
        """The differences run by run, on the seeds that both have. From infinity there is none."""
        seeds = [seed for seed in self.values if seed in other.values]
        with np.errstate(invalid="ignore"):
            values = {seed: self.values[seed] - other.values[seed] for seed in seeds}
        marks = {s: list(map(bytes.__add__, self.marks[s], other.marks[s])) for s in seeds}
        return Sample({s: np.where(np.isinf(v), np.nan, v) for s, v in values.items()}, marks)

    def flat(self) -> Array:
        """The values of all runs."""
        return np.concatenate([np.empty(0), *self.values.values()])

    def estimate(self) -> SampleMean:
        """The runs of a seed may share their data, so seeds are the units if they differ at all.

        Identical results count once, as they may be copies and not draws that happen to agree.
        """
        count, unit = len({tuple(marks) for marks in self.marks.values()}), "seed"
        units = np.array([values.mean() for values in self.values.values()])
        if count == 1:
            seed = next(iter(self.values))
            units, count, unit = self.values[seed], len(set(self.marks[seed])), "run"
        if count < 2 or not np.isfinite(units).all():
            return SampleMean(float(units.mean()) if count else np.nan, np.nan, count, unit)
        return SampleMean(float(units.mean()), float(units.std() / np.sqrt(count - 1)), count, unit)


@dataclass(frozen=True)
class Row:
    """A point of the grid, a teacher, and the columns of :meth:`Summary.to_frame`."""

    settings: Mapping[str, Any]
    teacher: str
    figures: dict[str, Any]


def grouped(cells: Iterable[Cell]) -> list[dict[str, list[Cell]]]:
    """For each point of the grid, each teacher's cells. Points that look alike stay apart."""
    points: dict[int, dict[str, list[Cell]]] = {}
    for cell in cells:
        points.setdefault(id(cell.settings), {}).setdefault(cell.teacher, []).append(cell)
    return list(points.values())


def at_settings(cells: Iterable[Cell], settings: Mapping[str, Any]) -> list[Cell]:
    """The cells that have these settings."""
    return [
        cell
        for cell in cells
        if all(np.array_equal(cell.settings.get(k, np.nan), v) for k, v in settings.items())
    ]


def varied(cells: Sequence[Cell]) -> list[str]:
    """The names of the settings in which the cells differ."""
    return [
        name for name in cells[0].settings if len({as_text(c.settings[name]) for c in cells}) > 1
    ]


def as_text(value: Any) -> str:
    """A setting as it is written in a figure or a table."""
    return f"{value:.10g}" if isinstance(value, float) else str(plain(value))


def plain(value: Any) -> Any:
    """A setting as one cell of a table."""
    if isinstance(value, np.generic):
        return value.item()
    return value if isinstance(value, int | float | str) else " ".join(str(value).split())


def _checked(measured: Any, runs: int, cell: Cell) -> Array:
    values = np.atleast_1d(checks.numeric(f"the measure of {cell}", measured)).astype(float)
    if values.shape not in ((1,), (runs,)):
        raise ValueError(
            f"measure must return a number for each run, shape ({runs},), or one for all; "
            f"got shape {values.shape} for {cell}"
        )
    if np.isnan(values).any() or np.isneginf(values).any():
        raise ValueError(f"measure must return numbers, or infinity for never; not so for {cell}")
    return values


def _mark(path: Array, value: Array) -> bytes:
    return hashlib.blake2b(path.tobytes() + value.tobytes(), digest_size=8).digest()
