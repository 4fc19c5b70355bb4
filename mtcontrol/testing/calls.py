"""What every method of a block owes its caller."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from mtcontrol.states import copied, leaves, select
from mtcontrol.testing.search import require

REPEATS = (
    "gave two results for the same inputs and seed; take random numbers from context.rng alone"
)
APART = "changes a run's result when other runs are beside it; take sums and norms with axis=-1"


def agree(first: Any, second: Any, tolerance: float = 1e-7) -> bool:
    """Whether two states have the same numbers in the same places."""
    ours, theirs = dict(leaves(first)), dict(leaves(second))
    return ours.keys() == theirs.keys() and all(
        np.shape(each) == np.shape(theirs[path])
        and np.allclose(each, theirs[path], tolerance, tolerance, equal_nan=True)
        for path, each in ours.items()
    )


def called(
    name: str, method: Callable[..., Any], *, may_change: Collection[str] = (), **arguments: Any
) -> Any:
    """A method's value, if it is finite and repeatable, and leaves its arguments as they were."""
    own = copied(arguments)
    value = method(*own.values())
    for key in arguments.keys() - may_change:
        require(
            agree(own[key], arguments[key], 0), "mutation", f"{name} changed its argument {key}"
        )
    again = method(*copied(arguments).values())
    require(agree(value, again, 0), "repeatability", f"{name} gave two results for the same inputs")
    finite = all(np.isfinite(each).all() for _, each in leaves(value))
    require(finite, "values", f"{name} returned a NaN or an infinity")
    return value


def require_shape(name: str, value: Any, shape: tuple[int, ...]) -> None:
    """An array of exactly this shape."""
    found = value.shape if isinstance(value, np.ndarray) else type(value).__name__
    require(found == shape, "shapes", f"{name} must be an array of shape {shape}, got {found}")


def require_runs_apart(name: str, method: Callable[..., Any], runs: int, *arguments: Any) -> None:
    """Each run gets in a batch what it gets in a batch of one."""
    together = method(*copied(arguments))
    for run in np.arange(runs)[:, None]:
        alone = method(*copied(select(arguments, run)))
        require(agree(select(together, run), alone), "independence", f"{name} {APART}")
