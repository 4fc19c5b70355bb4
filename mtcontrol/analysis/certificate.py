"""What can be promised of a problem before any simulation."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.analysis import hypotheses
from mtcontrol.analysis.margins import margin_examples, most_exciting_weights
from mtcontrol.drawing.bounds import bounds
from mtcontrol.goals import require_euclidean
from mtcontrol.problem import Problem
from mtcontrol.results import Result
from mtcontrol.results.comparison import named_results
from mtcontrol.teachers import Teacher

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_WIDTH = 92
_INSIDE = "asymptotically and input-to-state stable only while the examples excite every direction"
_ON_THE_EDGE = (
    "but neither asymptotically nor input-to-state stable: the longest example has a pole at −1, "
    "and alternating labels on it drive the weights without bound"
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Certificate:
    """The guarantees that hold for a problem, and the reasons why the others do not.

    It comes from :func:`certify`, and prints as a summary. R1, R3 and R4 are theorems in the ledger
    of proofs. R1 guarantees exponential convergence, R3 limits the speed without feedback, and R4
    bounds the error of a single learner. Pₓ is the largest ‖x‖² in the example space. The prior is
    N(μ₀, C₀), and M₀ = ‖μ₀ − θ‖² + tr C₀.

    The bounds are on the mean squared error E‖θ̂ − θ‖² of learners that start from the prior. A
    method whose guarantee does not hold raises a ValueError with the reasons.

    Attributes
    ----------
    stable : bool or None
        Whether τPₓ ≤ 2, so that no example moves two learners apart. That is Lyapunov stability,
        which does not keep the weights bounded. None where that is not known: in a latent space,
        with noisy examples, or for any but the LMS learner (least mean squares: the quadratic loss
        at a constant rate).
    gain : float or None
        τPₓ, the largest value of τ‖x‖².
    contraction : float or None
        R1's ρ = 1 − τ(2 − τPₓ)λ: each greedy example multiplies the mean squared error by at
        most this. None without a guarantee.
    excitation : float or None
        λ, the least eigenvalue of E[xxᵀ] under the distribution π of examples that R1 uses. None
        except on a ball or a box.
    examples : (count, d) array
        The examples of that distribution. Each has θᵀx = y.
    labels : (count,) array
        Their labels y.
    probabilities : (count,) array
        Their probabilities.
    why_no_guarantee : tuple of str
        The hypotheses of R1 that fail.
    why_no_limit : tuple of str
        The hypotheses of R3 that fail.
    problem : Problem
    tolerance : float or None
        The error for which the printed summary counts examples.
    """

    stable: bool | None
    gain: float | None
    contraction: float | None
    excitation: float | None
    examples: Array
    labels: Array
    probabilities: Array
    why_no_guarantee: tuple[str, ...]
    why_no_limit: tuple[str, ...]
    problem: Problem
    tolerance: float | None

    @property
    def guaranteed(self) -> bool:
        """Whether R1 guarantees exponential convergence."""
        return not self.why_no_guarantee

    @property
    def limited(self) -> bool:
        """Whether R3 limits the speed of teachers without feedback."""
        return not self.why_no_limit

    def upper_bound(self, steps: int) -> Array:
        """The bound M₀ρⁱ, below which a greedy teacher keeps the mean squared error (R1).

        It is given for i = 0 … ``steps``, shape (steps + 1,).
        """
        return _geometric(*self._upper(), steps)

    def lower_bound(self, steps: int) -> Array:
        """The bound d·(det C₀)^(1/d)·(1 − τPₓ)^(2i/d) on the mean squared error (R3).

        No teacher without feedback gets below it, however far it plans. It is given for i = 0 …
        ``steps``, shape (steps + 1,).
        """
        return _geometric(*self._lower(), steps)

    def path_bound(self, start: ArrayLike, steps: int) -> Array:
        """A bound on the squared error of one learner with a given start (R4 with R1).

        Under the teacher ``smtl``, ‖θ̂ᵢ − θ‖² ≤ (1 + ΔᵀC₀⁻¹Δ)·M₀ρⁱ, with Δ = ``start`` − μ₀. This
        holds for every start, and so also where the prior is wrong or ignores the map.

        Parameters
        ----------
        start : (d,) or (runs, d) array_like
            Gᵀθ̂₀, the start in the teacher's space, such as ``result.teacher_states[:, 0]``.
        steps : int

        Returns
        -------
        (steps + 1,) or (runs, steps + 1) array
        """
        prior, bound = self.problem.prior, self.upper_bound(steps)
        offset = checks.vectors("start", start, prior.dim) - prior.mean
        if hypotheses.is_singular(prior.covariance):
            raise ValueError("R4 needs a prior whose covariance is not singular")
        whitened = np.linalg.solve(prior.covariance, offset[..., None])[..., 0]
        return (1 + (offset * whitened).sum(axis=-1, keepdims=True)) * bound

    def examples_to(self, tolerance: float) -> int:
        """How many greedy examples suffice for a root-mean-square error of ``tolerance`` (R1)."""
        return _steps_to(*self._upper(), tolerance)

    def fewest_examples_to(self, tolerance: float) -> int:
        """How many examples any teacher without feedback needs to reach that same error (R3)."""
        return _steps_to(*self._lower(), tolerance)

    def plot(
        self,
        results: Result | Mapping[str, Result] | None = None,
        *,
        steps: int | None = None,
        ax: Axes | None = None,
    ) -> Axes:
        """Draw the bounds that hold, over the mean squared error of ``results`` if given.

        ``steps`` defaults to the longest of the results, or to 100.
        """
        if not (self.guaranteed or self.limited):
            raise ValueError(f"the certificate has no bound to draw:\n{self}")
        named = {} if results is None else named_results(results)
        if steps is None:
            steps = max((result.steps for result in named.values()), default=100)
        upper = self.upper_bound(steps) if self.guaranteed else None
        lower = self.lower_bound(steps) if self.limited else None
        errors = {
            name: result.with_states().error[:, : steps + 1] for name, result in named.items()
        }
        return bounds(errors, upper, lower, ax)

    def __repr__(self) -> str:
        return _text(self)

    def _upper(self) -> tuple[float, float]:
        _require("convergence is not guaranteed", self.why_no_guarantee)
        assert self.contraction is not None
        prior = self.problem.prior
        M = np.square(prior.mean - self.problem.target).sum() + np.trace(prior.covariance)
        return float(M), self.contraction

    def _lower(self) -> tuple[float, float]:
        _require("there is no limit without feedback", self.why_no_limit)
        assert self.gain is not None
        d, log_volume = self.problem.dim, np.linalg.slogdet(self.problem.prior.covariance)[1]
        return d * math.exp(log_volume / d), (1 - self.gain) ** (2 / d)


def certify(
    problem: Problem, *, teacher: Teacher | None = None, tolerance: float | None = None
) -> Certificate:
    """Say what is guaranteed on a problem, or why nothing is.

    The guarantees come from the theorems R1 to R4 in the ledger of proofs; see
    :class:`Certificate`.

    Parameters
    ----------
    problem : Problem
    teacher : Teacher, optional
        A teacher whose blocks and assumptions must also meet the hypotheses of R1, the guarantee of
        exponential convergence. Without it the guarantee is for the teachers ``smtl``, ``smtl_f``
        and ``omniscient``, each with a right model.
    tolerance : float, optional
        A root-mean-square error for which the printed summary counts examples.

    Returns
    -------
    Certificate
    """
    checks.instance("problem", problem, Problem, "a Problem")
    if tolerance is not None:
        tolerance = checks.number("tolerance", tolerance, above=0)
    require_euclidean("the certificate", problem.goal)
    space, step_size = problem.examples, hypotheses.largest_step_size(problem)
    reasons = list(hypotheses.against_rate(problem, step_size))
    if teacher is not None:
        checks.instance("teacher", teacher, Teacher, "a Teacher, such as teachers.smtl_f()")
        reasons += hypotheses.against_teacher(problem, teacher)
    x, y, weights, excitation = np.empty((0, problem.dim)), np.empty(0), np.empty(0), None
    if space.margin_points is not None and space.labels.kind == "binary":
        x, y = margin_examples(space, problem.target)
        weights, excitation = most_exciting_weights(x)
        reasons += hypotheses.against_margins(space, y, excitation)
    return Certificate(
        stable=_stable(problem, step_size),
        gain=step_size,
        contraction=None
        if reasons
        else _contraction(step_size, excitation, space.max_squared_norm),
        excitation=excitation,
        examples=checks.read_only(x),
        labels=checks.read_only(y),
        probabilities=checks.read_only(weights),
        why_no_guarantee=tuple(reasons),
        why_no_limit=tuple(hypotheses.against_limit(problem, step_size)),
        problem=problem,
        tolerance=tolerance,
    )


def _stable(problem: Problem, gain: float | None) -> bool | None:
    if gain is not None and gain > 2 * (1 + checks.ROUND_OFF):
        return False
    unbounded = problem.examples.norm_is_estimated or np.any(problem.channel.example_noise)
    return None if gain is None or unbounded else True


def _contraction(gain: float | None, excitation: float | None, max_squared_norm: float) -> float:
    assert gain is not None and excitation is not None
    return max(1 - gain / max_squared_norm * (2 - gain) * excitation, 0.0)


def _geometric(start: float, factor: float, steps: int) -> Array:
    return start * factor ** np.arange(checks.integer("steps", steps, at_least=0) + 1)


def _steps_to(start: float, factor: float, tolerance: float) -> int:
    """The least i with start·factorⁱ ≤ tolerance²."""
    tolerance = checks.number("tolerance", tolerance, above=0)
    if math.sqrt(start) <= tolerance:
        return 0
    if factor == 0:
        return 1
    if factor == 1:
        raise ValueError("the rate is so small that the bound's fall is lost in round-off")
    return math.ceil((2 * math.log(tolerance) - math.log(start)) / math.log(factor))


def _require(verdict: str, reasons: Sequence[str]) -> None:
    """Raise a ValueError with the verdict, if there are reasons for it."""
    if reasons:
        raise ValueError(f"{verdict}: {'; '.join(reasons)}")


def _text(certificate: Certificate) -> str:
    """Three verdicts, each with its figures or its reasons below it."""
    lines = []
    for describe in (_stability_lines, _rate_lines, _limit_lines):
        verdict, *details = describe(certificate)
        lines.append(verdict)
        for detail in details:
            lines += textwrap.wrap(detail, _WIDTH, initial_indent="  - ", subsequent_indent="    ")
    return "\n".join(lines)


def _stability_lines(certificate: Certificate) -> Iterator[str]:
    gain = certificate.gain
    yield "Lyapunov stable: " + {True: "yes", False: "no", None: "not known"}[certificate.stable]
    if gain is None:
        yield (
            "the poles decide that only for the LMS learner (the quadratic loss at a constant "
            "rate), and this learner is another"
        )
    elif certificate.stable is None:
        sampled = certificate.problem.examples.norm_is_estimated
        which = "a sample of the examples" if sampled else "the examples without their noise"
        yield f"τPₓ = {gain:.3g} on {which}; others may be longer"
    elif not certificate.stable:
        yield f"τPₓ = {gain:.3g}, so the poles of F leave [−1, 1]"
    else:
        yield f"τPₓ = {gain:.3g}, so no example moves two learners apart"
        yield _ON_THE_EDGE if gain >= 2 * (1 - checks.ROUND_OFF) else _INSIDE


def _rate_lines(certificate: Certificate) -> Iterator[str]:
    if certificate.contraction is None:
        yield "Exponential convergence (R1): not guaranteed"
        yield from certificate.why_no_guarantee
        return
    yield "Exponential convergence (R1): guaranteed"
    yield (
        f"each greedy example takes at least {100 * (1 - certificate.contraction):.3g}% off the "
        f"mean squared error (λ = {certificate.excitation:.3g})"
    )
    if (tolerance := certificate.tolerance) is not None:
        count = certificate.examples_to(tolerance)
        yield f"{count:,} examples suffice for a root-mean-square error of {tolerance:g}"
    channel = certificate.problem.channel
    if channel.map is not None or channel.rotation is not None:
        yield (
            "the prior must be the law of Gᵀθ̂₀, as it is when simulate draws the starts; for "
            "starts that ignore the map, only path_bound (R4) holds, if the prior is not singular"
        )


def _limit_lines(certificate: Certificate) -> Iterator[str]:
    if not certificate.limited:
        yield "Limit without feedback (R3): none"
        yield from certificate.why_no_limit
        return
    yield "Limit without feedback (R3): holds"
    first, second = certificate.lower_bound(1)
    yield (
        f"the mean squared error stays above a curve that starts at {first:.3g} and falls by "
        f"{100 * (1 - second / first):.3g}% an example"
    )
    if (tolerance := certificate.tolerance) is not None:
        count = certificate.fewest_examples_to(tolerance)
        yield f"at least {count:,} examples are needed for an error of {tolerance:g}"
