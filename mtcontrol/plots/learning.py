"""Learning curves: the mean over runs, with a band of one standard error."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol.analysis.reading import WHO_HAS_A_COVARIANCE, run_among
from mtcontrol.drawing import style
from mtcontrol.drawing.curves import against_error, curves, draw
from mtcontrol.results import Comparison, Result
from mtcontrol.results.comparison import named_results

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Results = Result | Mapping[str, Result]


def error(results: Results, *, ax: Axes | None = None) -> Axes:
    """Draw ‖θ̂ − θ‖ on a logarithmic axis, where exponential convergence is a straight line."""
    return Comparison(named_results(results)).plot(ax=ax)


def members(result: Result, *, run: int = 0, ax: Axes | None = None) -> Axes:
    """Draw the error of each member of one run's classroom, with their mean and the worst."""
    each = checks.instance("result", result, Result, "a single Result").member_errors
    each = each[run_among(result.runs, run), : result.lengths[run] + 1]
    ax = style.axes(ax)
    ax.plot(each, color=style.GREY, alpha=0.45, linewidth=0.7)[0].set_label("each member")
    for position, (name, curve) in enumerate({"mean": each.mean(1), "worst": each.max(1)}.items()):
        ax.plot(curve, linewidth=2, label=name, **style.line_style(position))
    if each.any():
        ax.set_yscale("log", nonpositive="mask")
    return style.finish(ax, style.STEPS, style.error_label([result]))


def accuracy(
    results: Results,
    X: Any,
    y: ArrayLike,
    *,
    space: Literal["learner", "teacher"] = "learner",
    ax: Axes | None = None,
) -> Axes:
    """Draw the accuracy on the examples ``X``, (N, d), with the labels ``y``, (N,).

    See :meth:`mtcontrol.Result.accuracy`.
    """
    percent = {n: 100 * r.accuracy(X, y, space=space) for n, r in named_results(results).items()}
    return curves(percent, "accuracy (%)", ax=ax)


def accuracy_against_error(
    results: Results,
    X: Any,
    y: ArrayLike,
    *,
    space: Literal["learner", "teacher"] = "learner",
    ax: Axes | None = None,
) -> Axes:
    """Draw the mean accuracy on ``X``, (N, d), with labels ``y``, (N,), against the mean error."""
    pairs = {
        name: (result.error, 100 * result.accuracy(X, y, space=space))
        for name, result in named_results(results).items()
    }
    label = style.error_label(named_results(results).values())
    return against_error(pairs, ax, label)


def covariance_norm(results: Results, *, ax: Axes | None = None) -> Axes:
    """Draw the teacher's uncertainty ‖C‖₂, for the teachers that have any."""
    norms = {
        name: result.covariance_norm
        for name, result in named_results(results).items()
        if result.covariance_trace is not None and result.covariance_trace.any()
    }
    if not norms:
        raise ValueError(
            f"results must include a teacher with a covariance. {WHO_HAS_A_COVARIANCE}"
        )
    return curves(norms, r"teacher's uncertainty $\|C\|_2$", log=True, ax=ax)


def error_sources(result: Result, *, ax: Axes | None = None) -> Axes:
    """Draw the two parts of the squared error that the teacher expects, beside the true one.

    With a right model, E‖θ̂ − θ‖² = ‖μ − θ‖² + tr C. Exploitation works on the first part, and
    exploration on the second.
    """
    checks.instance("result", result, Result, "a single Result").with_states().with_distance()
    parts = {
        r"true $\|\hat\theta - \theta\|^2$": result.error**2,
        r"known offset $\|\mu - \theta\|^2$": result.squared_bias,
        r"uncertainty $\mathrm{tr}\,C$": result.covariance_trace,
    }
    if result.metric is not None:
        spread = result.expected_squared_error - result.squared_bias
        parts = {
            "true": result.error**2,
            "known offset": result.squared_bias,
            "uncertainty": spread,
        }
    return draw(parts, "squared error", True, ax)
