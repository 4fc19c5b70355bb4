"""The rows of a table that are trials, and the words in which messages speak of them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.curriculum.result import listed
from mtcontrol.curriculum.selection import headers_and_totals, remaining_rows
from mtcontrol.datasets.tables import Table
from mtcontrol.datasets.text import composed

IGNORE, KEEP = "--ignore (ignore=)", "--keep (keep=)"


@dataclass(frozen=True)
class TrialRows:
    """A table, the row of each of its trials, and what has been noted so far in reading them."""

    table: Table
    rows: Array
    notes: list[str]
    warnings: list[str]

    @classmethod
    def of(cls, table: Table, label: int) -> TrialRows:
        """Take every row as a trial, but for repeated headers and a last row of totals."""
        others = headers_and_totals(table, label)
        if broken := sorted(table.broken.keys() - others.keys()):
            raise ValueError(
                f"{table.source}, {table.place(broken[0])}: {table.broken[broken[0]]}; complete "
                "the row, with empty cells if need be, or remove it if it is no trial"
            )
        places = [f"{table.place(row)} ({reason})" for row, reason in others.items()]
        notes = [f"These rows are not trials: {listed(places)}."] if places else []
        return cls(table, remaining_rows(table, others), [*table.notes, *notes], [])

    def __len__(self) -> int:
        return len(self.rows)

    def texts(self, column: int) -> Array:
        """Each trial's cell as text, without the spaces around it."""
        cells = (self.table.text(row, column) for row in self.rows.tolist())
        return np.array([composed(cell.strip()) for cell in cells], dtype=object)

    def name(self, column: int) -> str:
        """A column's name, in quotes."""
        return repr(self.table.title(column))

    def column_error(self, column: int, problem: str) -> ValueError:
        """An error that names the file and the column."""
        return ValueError(f"{self.table.source}: column {self.name(column)} {problem}")

    def refuse_cells(self, column: int, wrong: Array, expected: str) -> None:
        """Raise an error that names the first trial whose cell is ``wrong``, if there is one."""
        if wrong.any():
            row = self.rows[wrong.argmax()]
            raise ValueError(
                f"{self.table.source}, {self.table.place(row)}, column {self.name(column)}: "
                f"the cell is {quoted(self.table.text(row, column).strip())}, but {expected}"
            )


def quoted(text: str) -> str:
    """A cell's text in quotes, or the word "empty"."""
    return repr(text[:40]) if text else "empty"


def census(texts: Iterable[str]) -> str:
    """The commonest texts, each with its count."""
    return listed([f"{quoted(text)} ({count:,})" for text, count in Counter(texts).most_common()])
