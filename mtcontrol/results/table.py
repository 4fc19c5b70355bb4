"""A small table as text, Markdown, LaTeX or HTML. In each, a cell's text stays text."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class TextTable:
    """A title, a header and rows, all text."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def __str__(self) -> str:
        from tabulate import tabulate

        table = tabulate(self.rows, self.header, disable_numparse=True)
        return f"{self.title}\n{table}" if self.title else table

    def markdown(self) -> str:
        """A pipe table, without the title."""
        return self._laid_out("pipe", escape_markdown)

    def latex(self) -> str:
        """A ``tabular``, without the title. It needs no package."""
        return self._laid_out("latex_raw", escape_latex)

    def _laid_out(self, style: str, escape: Callable[[str], str]) -> str:
        from tabulate import tabulate

        cells = [[escape(" ".join(c.split())) for c in row] for row in (self.header, *self.rows)]
        return tabulate(cells[1:], cells[0], style, disable_numparse=True)

    def _repr_html_(self) -> str:
        import html

        def row(cells: Sequence[str], tag: str) -> str:
            return "<tr>" + "".join(f"<{tag}>{html.escape(c)}</{tag}>" for c in cells) + "</tr>"

        body = "".join(row(cells, "td") for cells in self.rows)
        caption = f"<caption>{html.escape(self.title)}</caption>"
        return (
            f"<table>{caption}<thead>{row(self.header, 'th')}</thead><tbody>{body}</tbody></table>"
        )


def escape_markdown(text: str) -> str:
    return re.sub(r"([\\`*_|<>$~&]|\](?=[(\[]))", r"\\\1", text)


def escape_latex(text: str) -> str:
    from pylatexenc.latexencode import unicode_to_latex

    text = unicode_to_latex(text, unknown_char_warning=False).replace("|", r"\textbar{}")
    text = re.sub(r"(\\ensuremath\{\\\w+\}|\w)\u0302", r"\\ensuremath{\\hat{\1}}", text)
    # Two hyphens would become a dash, and a first [ or * an option of the last row's end.
    return re.sub(r"(?<=-)(?=-)|^(?=[\[*])", "{}", text)
