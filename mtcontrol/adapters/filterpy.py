"""Which kind of filterpy filter a user has given, and whether it can be run as it is."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

_NEEDED = ("x", "P", "Q", "R", "predict", "update")


def filter_kind(kf: Any, *, own_predict: bool, own_update: bool) -> str:
    """``"linear"``, ``"extended"`` or ``"unscented"``. The flags say which steps the user gives."""
    from filterpy import kalman
    from filterpy.hinfinity import HInfinityFilter

    unwired = isinstance(kf, kalman.CubatureKalmanFilter) and not (own_predict and own_update)
    if unwired or isinstance(kf, kalman.EnsembleKalmanFilter | HInfinityFilter):
        raise TypeError(
            f"filter must be linear, extended or unscented, got a {type(kf).__name__}. Use an "
            "UnscentedKalmanFilter, which MerweScaledSigmaPoints(n, 1, 0, 0) makes a cubature "
            "filter, or write an observer of your own that keeps the filter's state in its belief"
        )
    if isinstance(kf, type) or not all(hasattr(kf, name) for name in _NEEDED):
        raise TypeError(f"filter must be a filterpy filter, with {', '.join(_NEEDED)}")
    if hasattr(kf, "points_fn"):
        if kf.fx and not own_predict:
            _require_example(kf.fx, "fx", ["z", "dt"])
        if kf.hx and not own_update:
            _require_example(kf.hx, "hx", ["z"])
        return "unscented"
    if not hasattr(kf, "predict_x"):
        return "linear"
    usual = getattr(kf.predict_x, "__func__", None) is kalman.ExtendedKalmanFilter.predict_x
    if not (usual or own_predict):
        raise TypeError(
            "the filter has a predict_x of its own, whose input u and Jacobian F only you know. "
            "Pass predict=function, where function(kf, example) sets kf.F and calls kf.predict(u)"
        )
    return "extended"


def _require_example(function: Callable[..., Any], name: str, arguments: list[str]) -> None:
    try:
        inspect.signature(function).bind(*arguments, example=None)
    except TypeError:
        raise TypeError(
            f"the filter's {name} must be {name}({', '.join(arguments)}, example), or None"
        ) from None
