"""Figures. Each function but ``animate`` takes ``ax=`` and returns the axes. None calls ``show``.

Where a function takes ``results``, that is a Result, a Comparison or a dictionary of results.
"""

from mtcontrol.drawing.curves import curves
from mtcontrol.plots.estimated import estimates
from mtcontrol.plots.geometry import belief_ellipses
from mtcontrol.plots.learning import (
    accuracy,
    accuracy_against_error,
    covariance_norm,
    error,
    error_sources,
    members,
)
from mtcontrol.plots.paths import animate, paths
from mtcontrol.plots.shown import examples

__all__ = [
    "accuracy",
    "accuracy_against_error",
    "animate",
    "belief_ellipses",
    "covariance_norm",
    "curves",
    "error",
    "error_sources",
    "estimates",
    "examples",
    "members",
    "paths",
]
