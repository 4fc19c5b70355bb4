"""Showing a page in a notebook, where Panel carries each query to the kernel and back."""

from __future__ import annotations

import panel
import param
from IPython.display import display
from panel.custom import JSComponent

from mtcontrol.explorer.page import Page, read_static


class ExplorerOutput(JSComponent):
    """The output of a cell. It holds its first answer, so that a saved notebook has figures."""

    html = param.String()
    first = param.Dict()

    _esm = read_static("page.js") + read_static("notebook.js")

    def __init__(self, page: Page) -> None:
        look = {"stylesheets": [read_static("page.css")], "sizing_mode": "stretch_width"}
        super().__init__(html=page.html, first=page.answer(""), **look)
        self._page = page

    def _handle_msg(self, query: str) -> None:
        self._send_msg({"query": query, "answer": self._page.answer(query)})


def show(page: Page) -> None:
    """Display the page below the cell that is running."""
    # Inline, Panel's scripts travel in the notebook and need no network.
    panel.extension(inline=True)
    display(ExplorerOutput(page))
