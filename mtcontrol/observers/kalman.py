"""The Kalman filter on a linear learner, with feedback and without.

The learner is z₊ = Fz + By + c + v with v ~ N(0, Q), and its score is s = hᵀz₊ + w with
w ~ N(0, R). For the paper's learner z is θ̂, h is x, Q is Σ_v and R is σ². Arrays have a leading
axis of runs.
"""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array, dot
from mtcontrol.learners.dynamics import LinearSystem, on_weights
from mtcontrol.learners.model import Model
from mtcontrol.learners.protocol import learn
from mtcontrol.observers import filterpy_form, pool_scores, rank_one_form, round_off
from mtcontrol.observers.gaussian_belief import (
    Correction,
    Estimate,
    GaussianBelief,
    estimate_in,
    first_belief,
    holding,
)
from mtcontrol.signals import Belief, Context, Examples
from mtcontrol.signals.state import merge

if TYPE_CHECKING:
    from filterpy.kalman import KalmanFilter

Method = Literal["auto", "textbook", "filterpy", "rank-one"]

# Up to this dimension it costs no more to score a pool afresh than to keep its scores up to date.
_SCORED_AFRESH_UP_TO = 8


def predict(estimate: Estimate, system: LinearSystem, y: Array, Q: Array) -> Estimate:
    """μ⁻ = Fμ + By + c,    C⁻ = FCFᵀ + Q."""
    mean, C, scale = estimate
    F = system.F
    C = F @ (F @ C).mT + Q
    return Estimate(system.advance(mean, y), C, np.maximum(scale, round_off.variances(C)))


def correct(estimate: Estimate, h: Array, score: Array, R: float) -> tuple[Estimate, Correction]:
    """S = hᵀC⁻h + R,    K = C⁻h/S,    μ₊ = μ⁻ + K(s − hᵀμ⁻),    C₊ = C⁻ − KSKᵀ.

    Where the score is lost, or S is mere round-off, K is 0.
    """
    mean, C, scale = estimate
    Ch = (C @ h[..., None])[..., 0]
    predicted, S = dot(h, mean), dot(h, Ch) + R
    innovation, used = score - predicted, round_off.usable(score, predicted, S, R, h, scale)
    K = Ch / np.where(used, S, np.inf)[:, None]
    mean = mean + K * np.where(used, innovation, 0.0)[:, None]
    C = C - K[:, :, None] * Ch[:, None, :]
    record = Correction(np.where(used, innovation, np.nan), np.where(used, S, np.nan), K)
    return Estimate(mean, (C + C.mT) / 2, scale), record


def textbook_step(
    estimate: Estimate, system: LinearSystem, examples: Examples, scores: Array, Q: Array, R: float
) -> tuple[Estimate, Correction]:
    """Predict, unless the example is a probe, and correct. ``examples.x`` is h."""
    predicted = predict(estimate, system, np.nan_to_num(examples.y), Q)
    if examples.probe.any():
        predicted = merge("the estimate", examples.probe, estimate, predicted)
    return correct(predicted, examples.x, scores, R)


def maintained(
    before: Estimate, after: Estimate, gain: Array, h: Array, R: float, step: int, prior: Array
) -> tuple[Estimate, Array]:
    """The estimate with its round-off kept in check, and the runs whose C was repaired for that."""
    mean, C, scale = after
    if R == 0:
        scale = round_off.magnified(scale, round_off.variances(before.covariance), gain, h)
    due = round_off.due_for_repair(round_off.variances(C), scale, step)
    if due.size:
        C, scale = np.array(C), np.array(scale)
    for run in due:
        C[run], scale[run] = round_off.repaired(C[run], scale[run], R == 0, prior.trace())
    return Estimate(mean, C, scale), due


@dataclass(frozen=True, eq=False)
class GaussianObserver:
    """The recursion that :class:`OpenLoop` and :class:`Kalman` share."""

    process_noise: float | Array = 0.0
    _: KW_ONLY
    method: Method = "auto"

    def __post_init__(self) -> None:
        checks.one_of("method", self.method, ("auto", "textbook", "filterpy", "rank-one"))
        noise = checks.variance_or_covariance("process_noise", self.process_noise)
        checks.set_fields(self, process_noise=noise)

    def init(self, measurement: None, context: Context) -> Belief:
        """The prior, for each run."""
        model = Model.of(context)
        model.require_linear(f"observer {type(self).__name__}")
        if np.ndim(self.process_noise):
            checks.square("process_noise", self.process_noise, model.dim)
        belief = first_belief(model, context.prior, len(context.run))
        worth_it = self.method == "rank-one" or model.dim > _SCORED_AFRESH_UP_TO
        if self._form(model) == "rank-one" and context.space.has_rows and worth_it:
            return pool_scores.with_pool(belief, self.process_noise, context)
        return belief

    def step(
        self, belief: Belief, examples: Examples, measurement: Array | None, context: Context
    ) -> Belief:
        """Predict the learner's update, then correct by the score, shape (runs,), if any came."""
        assert isinstance(belief, GaussianBelief)
        model, R = Model.of(context), context.noise_variance
        scores = np.full(len(examples.y), np.nan) if measurement is None else measurement
        before, on_z = estimate_in(belief, model), _on_state(examples, model)
        _check_shapes(before, on_z, scores, model.size)
        if (form := self._form(model)) == "rank-one":
            after, correction, directions, steps = rank_one_form.step(
                belief, examples, scores, self.process_noise, context
            )
            belief = pool_scores.updated(belief, directions, steps, context)
        else:
            equations = textbook_step if form == "textbook" else filterpy_form.step
            system = model.system(model.state(belief), examples.x)
            after, correction = equations(before, system, on_z, scores, self._Q(model), R)
        after, repaired = maintained(
            before, after, correction.gain, on_z.x, R, context.step, context.prior.covariance
        )
        counters = learn(model.learner, model.state(belief), examples) if model.has_memory else None
        belief = holding(belief, after, correction, counters, model.dim)
        return pool_scores.refreshed(belief, repaired, context)

    def forecast(self, belief: Belief, examples: Examples, context: Context) -> Belief:
        """Any belief with a mean and a covariance after these examples, if no score came."""
        if not isinstance(belief, GaussianBelief):
            scale = round_off.variances(belief.covariance)
            belief = GaussianBelief(belief.mean, belief.covariance, scale=scale)
        return self.step(belief, examples, None, context)

    def kalman_filter(self, belief: Belief, examples: Examples, context: Context) -> KalmanFilter:
        """The first run's belief as a filterpy filter, set up for that run's example."""
        model = Model.of(context)
        system, on_z = model.system(model.state(belief), examples.x), _on_state(examples, model)
        return filterpy_form.first_filter(
            estimate_in(belief, model), system, on_z, self._Q(model), context.noise_variance
        )

    def _form(self, model: Model) -> str:
        if self.method in ("auto", "rank-one"):
            return "textbook" if model.rate is None else "rank-one"
        return self.method

    def _Q(self, model: Model) -> Array:
        return on_weights(self.process_noise, model.dim, model.size)


def _check_shapes(estimate: Estimate, examples: Examples, scores: Array, n: int) -> None:
    """A user's observer may hand a filter anything, and compiled code checks no index."""
    runs = len(estimate.scale)
    found = [np.shape(each) for each in (*estimate, examples.x, examples.y, scores)]
    if found != [(runs, n), (runs, n, n), (runs, n), (runs, n), (runs,), (runs,)]:
        raise ValueError(
            f"a Kalman filter needs a mean, a covariance, an example and one score for each of its "
            f"{runs} runs; got shapes {found[0]}, {found[1]}, {found[3]} and {found[5]}"
        )


def _on_state(examples: Examples, model: Model) -> Examples:
    """The examples with h = (x, 0) in place of x."""
    if model.size == model.dim:
        return examples
    return examples.replaced(x=np.pad(examples.x, ((0, 0), (0, model.size - model.dim))))


@dataclass(frozen=True, eq=False)
class OpenLoop(GaussianObserver):
    """SMTL's observer: it predicts from the learner's dynamics, and measures nothing. ::

        μ₊ = Fμ + By,    C₊ = FCFᵀ + Σ_v

    Parameters
    ----------
    process_noise, method
        As for :class:`Kalman`.
    """

    measures: ClassVar[str] = "nothing"


@dataclass(frozen=True, eq=False)
class Kalman(GaussianObserver):
    """SMTL-F's observer: a Kalman filter on the score s = θ̂₊ᵀx + w. ::

        predict   μ⁻ = Fμ + By              C⁻ = FCFᵀ + Σ_v
        correct   S  = xᵀC⁻x + σ²           K  = C⁻x / S
                  μ₊ = μ⁻ + K(s − xᵀμ⁻)     C₊ = C⁻ − KSKᵀ

    It serves any learner that declares linear dynamics, and then estimates its memory too. Where
    the score is lost, or S is mere round-off, the correction is skipped. A probe skips the
    prediction. The prior and σ², which may be 0, are the teacher's assumptions.

    Parameters
    ----------
    process_noise : float or (d, d) array_like
        The assumed Σ_v. A number stands for that multiple of the identity.
    method : {"auto", "textbook", "filterpy", "rank-one"}
        ``"textbook"`` runs the equations as they stand, and ``"filterpy"`` filterpy's
        ``KalmanFilter``, at O(d³) a step; both score a pool afresh at O(Nd²). ``"rank-one"`` is
        compiled, costs O(d²), and keeps a pool's scores up to date at O(Nd). It is for the plain
        learner, and is ``"textbook"`` for any other. ``"auto"`` is the same, but scores a pool
        afresh up to d = 8.

    Warns
    -----
    RoundOffWarning
        If a score is skipped as round-off although it was not the predicted one.

    See Also
    --------
    FilterPy : Your own filterpy filter in its place.
    mtcontrol.analysis.nis : Whether its innovations fit its model.

    Examples
    --------
    >>> problem = mt.Problem(mt.QuadraticLearner(0.1), [1, 0], mt.Ball(1, dim=2))
    >>> lesson = mt.Teacher(mt.observers.Kalman(), mt.controllers.Greedy()).start(problem)
    >>> example = lesson.ask()
    >>> lesson.tell(0.25)
    >>> round(float(lesson.belief.mean @ example.x), 9)  # with σ² = 0 the score is believed
    0.25
    """

    measures: ClassVar[str] = "score"
