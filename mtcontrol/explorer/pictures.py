"""The five pictures of the page."""

from __future__ import annotations

from mtcontrol.explorer import curves, planes
from mtcontrol.explorer.picture import Picture, View

_PICTURES = {
    "Error": curves.draw_error,
    "Innovations": curves.draw_innovations,
    "Examples": planes.draw_examples,
    "Weights": planes.draw_weights,
    "Belief": planes.draw_belief,
}


def draw_pictures(view: View) -> dict[str, Picture]:
    """The pictures by name. There are none if nothing ran, and one weight alone has no plane."""
    names = list(_PICTURES) if view.outcome.problem.dim > 1 else ["Error", "Innovations"]
    pictures = {}
    for name in names if view.outcome.results else []:
        try:
            pictures[name] = _PICTURES[name](view)
        except ValueError as reason:  # One figure that a user's blocks cannot give spoils no other.
            pictures[name] = Picture(f"This figure cannot be drawn: {reason}.")
    return pictures


def write_heading(name: str, view: View) -> str:
    """A picture's name, with whose picture it is."""
    whose = [] if name in ("Weights", "Error") else [view.teacher]
    if name != "Error" and view.outcome.results[view.teacher].members is not None:
        whose.append(f"member {view.row}")
    if name == "Weights" and view.outcome.problem.target.ndim > 1:
        whose.append(f"class {view.row}")
    return f"{name}: {', '.join(whose)}" if whose else name
