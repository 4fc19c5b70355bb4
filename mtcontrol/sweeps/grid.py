"""From a grid of settings to problems and teachers."""

from __future__ import annotations

import functools
import inspect
import itertools
from collections.abc import Iterable, Mapping
from typing import Any

from mtcontrol._plumbing import checks
from mtcontrol.teachers.teacher import Assumptions


def values_of(name: str, values: Any) -> list[Any]:
    """One axis of the sweep, which must not be empty."""
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a list of values, got {values!r}")
    if not (listed := list(values)):
        raise ValueError(f"{name} is empty; expected at least one value")
    return listed


def points(grid: Mapping[str, Iterable[Any]], makers: Iterable[Any]) -> list[dict[str, Any]]:
    """Every combination of the grid's values. Each name must be taken by one of the ``makers``."""
    checks.instance("grid", grid, Mapping, "a dictionary from names to lists of values")
    taken = {name for maker in makers for name in _taken(maker, grid)}
    for name in grid:
        if name in ("seed", "teacher"):
            raise ValueError(f"grid must not use the name {name!r}, which the sweep itself varies")
        if name not in taken:
            raise ValueError(
                f"grid has {name!r}, which no function for a problem or a teacher takes"
            )
    axes = [values_of(f"grid[{name!r}]", values) for name, values in grid.items()]
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*axes)]


def made(maker: Any, settings: Mapping[str, Any], seed: int) -> Any:
    """A ready block as it is, and a function's value at the settings, and seed, that it takes."""
    if isinstance(maker, tuple):
        return tuple(made(part, settings, seed) for part in maker)
    if not callable(maker):
        return maker
    taken = {name: settings[name] for name in _taken(maker, settings)}
    return maker(**taken, **({"seed": seed} if takes_seed(maker) else {}))


def takes_seed(maker: Any) -> bool:
    """Whether a function, or one of a pair, has a parameter ``seed`` that is not bound already."""
    if isinstance(maker, tuple):
        return any(map(takes_seed, maker))
    bound = isinstance(maker, functools.partial) and "seed" in maker.keywords
    return callable(maker) and not bound and "seed" in inspect.signature(maker).parameters


def _taken(maker: Any, names: Iterable[str]) -> list[str]:
    """The settings that a function names, or all of them if it has ``**keywords``."""
    if isinstance(maker, tuple):
        return [name for part in maker for name in _taken(part, names)]
    if not callable(maker):
        return []
    parameters = inspect.signature(maker).parameters
    if not any(p.kind is inspect.Parameter.VAR_KEYWORD for p in parameters.values()):
        return [name for name in names if name in parameters]
    if _is_ours(maker):
        return [name for name in names if name in (*parameters, *Assumptions.__annotations__)]
    return list(names)


def _is_ours(maker: Any) -> bool:
    """The keywords of our teacher factories are their assumptions, and no place for other names."""
    maker = maker.func if isinstance(maker, functools.partial) else maker
    return str(getattr(maker, "__module__", "")).startswith("mtcontrol.")
