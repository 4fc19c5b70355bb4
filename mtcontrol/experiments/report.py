"""What an experiment gives back, and how that is written to a folder."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.files import PathLike, make_folder, replacing, write_csv
from mtcontrol._plumbing.statistics import mean_and_standard_error
from mtcontrol.experiments.workers import spread

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A header and its rows.
Table = tuple[Sequence[str], Sequence[Sequence[Any]]]


@dataclass(frozen=True, repr=False)
class Report:
    """The outcome of an experiment.

    Attributes
    ----------
    summary : str
        The text that the command line prints.
    figures : mapping from str to matplotlib.figure.Figure
    tables : mapping from str to (header, rows)
    """

    summary: str
    figures: Mapping[str, Figure]
    tables: Mapping[str, Table]

    def __repr__(self) -> str:
        return self.summary

    def write(self, folder: PathLike) -> list[Path]:
        """Write ``summary.txt``, figures as PNG and tables as CSV, and return the files' paths."""
        # The folder is not touched until every figure has been drawn, which Ctrl-C may prevent.
        with TemporaryDirectory(ignore_cleanup_errors=True) as drafts:
            calls = {
                name: partial(_png, each, Path(drafts, name)) for name, each in self.figures.items()
            }
            images = spread(calls)
        folder = make_folder(folder)
        written = [folder / "summary.txt"]
        with replacing(written[-1]) as scratch:
            scratch.write_text(self.summary + "\n", encoding="utf-8")
        for name, (header, rows) in self.tables.items():
            written.append(folder / f"{name}.csv")
            write_csv(written[-1], header, rows)
        for name, image in images.items():
            written.append(folder / f"{name}.png")
            with replacing(written[-1]) as scratch:
                scratch.write_bytes(image)
        return written


def _png(figure: Figure, draft: Path) -> bytes:
    figure.savefig(draft, format="png", dpi=130)
    return draft.read_bytes()


def new_figure(title: str, columns: int = 1, rows: int = 1) -> tuple[Figure, list[Any]]:
    """A figure that pyplot does not hold on to, and its axes in reading order."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(0.8 + 5.6 * columns, 0.4 + 4.4 * rows), layout="constrained")
    figure.suptitle(title)
    return figure, list(figure.subplots(rows, columns, squeeze=False).flat)


def share_y(axes: Sequence[Any]) -> None:
    """Give axes that are already drawn one vertical range, which holds all of theirs."""
    limits = [limit for ax in axes for limit in ax.get_ylim()]
    for ax in axes:
        ax.set_ylim(min(limits), max(limits))


def curves_table(quantities: Mapping[str, Mapping[str, Array]]) -> Table:
    """Tidy rows from ``{quantity: {teacher: values}}``, with values of shape (runs, steps + 1)."""
    rows = [
        (quantity, teacher, step, float(mean), float(error))
        for quantity, curves in quantities.items()
        for teacher, values in curves.items()
        for step, (mean, error) in enumerate(zip(*mean_and_standard_error(values), strict=True))
    ]
    return ("quantity", "teacher", "step", "mean", "standard_error"), rows
