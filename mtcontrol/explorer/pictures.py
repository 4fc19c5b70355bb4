"""The five pictures of the page."""

from __future__ import annotations

from mtcontrol.explorer import curves, planes
from mtcontrol.explorer.picture import Picture, View

PANELS = {
    "Examples": planes.examples,
    "Weights": planes.weights,
    "Belief, close up": planes.belief,
    "Error": curves.error,
    "Innovations": curves.innovations,
}


def pictures(view: View) -> dict[str, Picture]:
    """Each panel's picture, or the sentence that says why it has none."""
    drawn = {}
    for name, draw in PANELS.items():
        try:
            if not view.outcome.results:
                raise ValueError("nothing was simulated")
            drawn[name] = draw(view)
        except ValueError as reason:
            drawn[name] = Picture(f"No picture: {reason}.")
    return drawn


def heading(panel: str, view: View) -> str:
    """A panel's name, with whose picture it is."""
    if not view.outcome.results:
        return panel
    whose = [] if panel in ("Weights", "Error") else [view.teacher]
    if panel != "Error" and view.outcome.results[view.teacher].members is not None:
        whose.append(f"member {view.row}")
    if panel == "Weights" and view.outcome.problem.target.ndim > 1:
        whose.append(f"class {view.row}")
    return f"{panel}: {', '.join(whose)}" if whose else panel
