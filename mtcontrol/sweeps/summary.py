"""One measure over a sweep, as a table for a paper."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol.results.table import TextTable
from mtcontrol.sweeps.cell import Cell
from mtcontrol.sweeps.figures import draw
from mtcontrol.sweeps.samples import Row, Sample, grouped, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """What :meth:`Sweep.summary` gives: a row for each setting and teacher. It prints as a table.

    Attributes
    ----------
    name : str
        The name of the measure.
    baseline : str or None
    confidence : float
    """

    name: str
    baseline: str | None
    confidence: float
    _rows: tuple[Row, ...]

    @staticmethod
    def of(
        cells: Sequence[Cell],
        measure: Callable[..., Any],
        baseline: str | None,
        confidence: float,
        name: str | None,
    ) -> Summary:
        """Measure the cells.

        :meta private:
        """
        checks.instance("measure", measure, Callable, "a function of a result")
        checks.one_of("baseline", baseline, [None, *dict.fromkeys(c.teacher for c in cells)])
        confidence = checks.number("confidence", confidence, above=0, below=1)
        rows = []
        for point in grouped(cells):
            samples = {teacher: Sample.of(own, measure) for teacher, own in point.items()}
            for teacher, own in point.items():
                figures = _figures(samples[teacher], confidence, len(own))
                if baseline is not None:
                    figures |= _differences(samples[teacher], samples[baseline], confidence)
                rows.append(Row(own[0].settings, teacher, figures))
        default = getattr(measure, "__name__", "measure").replace("<lambda>", "measure")
        return Summary(str(name or default), baseline, confidence, tuple(rows))

    def to_frame(self) -> DataFrame:
        """A pandas table with a column for each setting, ``teacher``, and the columns below.

        ``mean``, ``low``, ``high``
            The mean and its interval. If a run's measure is infinite, as when it never reached a
            tolerance, they are infinity and NaN.
        ``standard_error``, ``n``, ``unit``
            The mean's standard error, the number of independent units, and whether those are seeds
            or runs.
        ``median``, ``runs``, ``never``, ``failed``
            The median over all runs, and the numbers of runs, of runs with an infinite measure, and
            of failed seeds.
        ``difference``, ``difference_low``, ``difference_high``
            With a baseline: this teacher's mean less the baseline's, and its paired interval.

        A setting that has the name of one of them gets the prefix ``setting_``.
        """
        import pandas

        return pandas.DataFrame(
            {f"setting_{k}" if k in row.figures else k: plain(v) for k, v in row.settings.items()}
            | {"teacher": row.teacher}
            | row.figures
            for row in self._rows
        )

    def to_markdown(self, *, digits: int = 3) -> str:
        """The printed table in Markdown, with so many significant digits."""
        return self._table(digits).markdown()

    def to_latex(self, *, digits: int = 3) -> str:
        """The printed table as a LaTeX ``tabular``, which needs no package."""
        return self._table(digits).latex()

    def plot(
        self,
        *axes: str,
        teacher: str | None = None,
        difference: bool = False,
        log: bool | None = None,
        ax: Axes | None = None,
    ) -> Axes:
        """Draw the measure and its intervals against one axis of the grid, or a heat map for two.

        Parameters
        ----------
        *axes : str
            By default, those that have several values. Each teacher and each value of any other
            axis has its own line, or its own heat map; the first map's axes are returned.
        teacher : str, optional
            The only one to draw.
        difference : bool
            Whether to draw the differences from the baseline.
        log : bool, optional
            Whether the measure's scale is logarithmic. By default it is if it spans a factor of 50.
        """
        checks.one_of("teacher", teacher, [None, *dict.fromkeys(r.teacher for r in self._rows)])
        rows = [row for row in self._rows if teacher in (None, row.teacher)]
        if not checks.flag("difference", difference):
            return draw(rows, axes, ("mean", "low", "high"), self.name, self.confidence, log, ax)
        rows = [row for row in rows if row.teacher != self.baseline]
        if self.baseline is None or not rows:
            raise ValueError("difference needs a summary with a baseline, and another teacher")
        label = f"{self.name} − {self.baseline}'s"
        return draw(rows, axes, _DIFFERENCES, label, self.confidence, log, ax)

    def __repr__(self) -> str:
        return str(self._table(3))

    def _repr_html_(self) -> str:
        return self._table(3)._repr_html_()

    def _table(self, digits: int) -> TextTable:
        digits, level = checks.integer("digits", digits), f"[{100 * self.confidence:g}% interval]"
        header = [*self._rows[0].settings, "teacher", f"{self.name} {level}", "n"]
        header += [] if self.baseline is None else [f"difference from {self.baseline} {level}"]
        lines = []
        for row in self._rows:
            settings = [
                _number(v, 10) if isinstance(v, float) else v for v in row.settings.values()
            ]
            line = [*(str(plain(value)) for value in settings), row.teacher]
            line += [_mean(row.figures, digits), _count(row.figures)]
            if self.baseline is not None:
                own = row.teacher == self.baseline
                line.append("" if own else _interval(row.figures, _DIFFERENCES, digits))
            lines.append(line)
        return TextTable("", header, lines)


_DIFFERENCES = ("difference", "difference_low", "difference_high")


def _figures(sample: Sample, confidence: float, seeds: int) -> dict[str, Any]:
    estimate, values = sample.estimate(), sample.flat()
    low, high = estimate.interval(confidence)
    return {
        "mean": estimate.mean,
        "low": low,
        "high": high,
        "standard_error": estimate.standard_error,
        "n": estimate.count,
        "unit": estimate.unit,
        "median": float(np.median(values)) if len(values) else np.nan,
        "runs": len(values),
        "never": int(np.isinf(values).sum()),
        "failed": seeds - len(sample.values),
    }


def _differences(sample: Sample, baseline: Sample, confidence: float) -> dict[str, float]:
    estimate = sample.minus(baseline).estimate()
    return dict(zip(_DIFFERENCES, (estimate.mean, *estimate.interval(confidence)), strict=True))


def _mean(figures: dict[str, Any], digits: int) -> str:
    if not figures["never"]:
        return _interval(figures, ("mean", "low", "high"), digits)
    never = f"{figures['never']} of {figures['runs']} never"
    finite = np.isfinite(figures["median"])
    return f"median {_number(figures['median'], digits)}; {never}" if finite else never


def _interval(figures: dict[str, Any], names: Sequence[str], digits: int) -> str:
    mean, low, high = (figures[name] for name in names)
    if np.isnan(mean):
        return "undefined"
    ends = "" if np.isnan(low) else f" [{_number(low, digits)}, {_number(high, digits)}]"
    return _number(mean, digits) + ends


def _count(figures: dict[str, Any]) -> str:
    failed = f", {figures['failed']} failed" if figures["failed"] else ""
    return f"{figures['n']} {figures['unit']}{'' if figures['n'] == 1 else 's'}{failed}"


def _number(value: float, digits: int) -> str:
    whole = 10**digits <= abs(value) < 1e6
    return (f"{value:.0f}" if whole else f"{value:.{digits}g}").replace("-", "−")
