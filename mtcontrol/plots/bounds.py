"""Exponentials over the learning curves: a certificate's bounds, and a fitted rate."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mtcontrol.plots import style
from mtcontrol.plots.learning import Results, curves
from mtcontrol.results.comparison import named_results

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from mtcontrol.analysis import Certificate, FittedRate

_SQUARED_ERROR = r"mean squared error $\|\hat\theta - \theta\|^2$"
_STEPS_WITHOUT_RESULTS = 100


def bounds(
    certificate: Certificate, results: Results | None, steps: int | None, ax: Axes | None
) -> Axes:
    """The errors are squared, as R3 does not bound the mean of ‖θ̂ − θ‖ itself."""
    if not (certificate.guaranteed or certificate.limited):
        raise ValueError(f"the certificate has no bound to draw:\n{certificate}")
    named = {} if results is None else named_results(results)
    if steps is None:
        steps = max((result.steps for result in named.values()), default=_STEPS_WITHOUT_RESULTS)
    upper = certificate.upper_bound(steps) if certificate.guaranteed else None
    lower = certificate.lower_bound(steps) if certificate.limited else None
    squared = {name: result.error[:, : steps + 1] ** 2 for name, result in named.items()}
    ax = curves(squared, _SQUARED_ERROR, log=True, ax=ax)
    if upper is not None:
        ax.plot(upper, color="black", linewidth=1, label="R1: guaranteed to a greedy teacher")
    if lower is not None:
        label = "R3: limit without feedback"
        ax.plot(lower, color=style.GREY, linewidth=1, dashes=(6, 2), label=label)
    ax.set_yscale("log", nonpositive="mask")
    return style.finish(ax, style.STEPS, _SQUARED_ERROR)


def fitted_rate(fit: FittedRate, ax: Axes | None) -> Axes:
    """The fitted line covers only the steps that it was fitted to."""
    ax = curves({fit.result.name: fit.result.error**2}, _SQUARED_ERROR, log=True, ax=ax)
    label = f"fit: × {fit.contraction:.5g} an example"
    ax.plot(fit.steps, fit.fitted, color="black", linewidth=1, dashes=(6, 2), label=label)
    return style.finish(ax, style.STEPS, _SQUARED_ERROR)
