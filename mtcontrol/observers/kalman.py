"""The Kalman filter on a linear learner, with feedback and without.

The learner is z₊ = Fz + By + c + v with v ~ N(0, Q), and its score is s = hᵀz₊ + w with
w ~ N(0, R). For the paper's learner z is θ̂, h is x, Q is Σ_v and R is σ². Arrays have a leading
axis of runs.
"""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.checks import ShapeError
from mtcontrol.linear_systems import LinearSystem, on_weights, state_vector, with_vector
from mtcontrol.model import Model
from mtcontrol.observers import filterpy_form, pool_scores, rank_one_form, round_off
from mtcontrol.observers.gaussian_belief import Correction, Estimate, GaussianBelief, state_prior
from mtcontrol.signals import Belief, Context, Examples
from mtcontrol.states import for_each_run, merge

if TYPE_CHECKING:
    from filterpy.kalman import KalmanFilter

Method = Literal["auto", "textbook", "filterpy", "rank-one"]

# Up to this dimension the rank-one form saves nothing, not even on a pool.
_TEXTBOOK_UP_TO = 8


def predict(estimate: Estimate, system: LinearSystem, y: Array, Q: Array | None) -> Estimate:
    """The estimate after the learner's step. A Q that is 0 may be None. ::

    μ⁻ = Fμ + By + c,    C⁻ = FCFᵀ + Q
    """
    (mean, C, scale), F = estimate, system.F
    mean, C = system.advance(mean, y), F @ (F @ C).mT
    return Estimate(mean, C if Q is None else C + Q, scale)


def correct(estimate: Estimate, h: Array, score: Array, R: float) -> tuple[Estimate, Correction]:
    """The estimate after the score s. Where that is lost, or S is mere round-off, K is 0. ::

    S = hᵀC⁻h + R,    K = C⁻h/S,    μ₊ = μ⁻ + K(s − hᵀμ⁻),    C₊ = C⁻ − KSKᵀ
    """
    mean, C, scale = estimate
    Ch = np.vecdot(C, h[:, None])
    S, innovation = np.vecdot(h, Ch) + R, score - np.vecdot(h, mean)
    skipped, scale = round_off.screen(score, innovation, S, R, h, C, scale)
    if skipped.size:
        S[skipped], innovation[skipped] = np.inf, 0
    K = Ch / S[:, None]
    mean, C = mean + K * innovation[:, None], C - K[:, :, None] * Ch[:, None]
    if skipped.size:
        S[skipped] = innovation[skipped] = np.nan
    return Estimate(mean, (C + C.mT) / 2, scale), Correction(innovation, S, K)


def textbook_step(
    estimate: Estimate, system: LinearSystem, h: Array, y: Array, scores: Array, Q: Any, R: float
) -> tuple[Estimate, Correction]:
    """Predict, and then correct. A probe, whose label is NaN, skips the prediction."""
    predicted = predict(estimate, system, y, Q)
    if np.count_nonzero(probe := np.isnan(y)):
        predicted = merge("the estimate", probe, estimate, predicted)
    return correct(predicted, h, scores, R)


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
        model, runs = context.model, len(context.run)
        model.require_linear(f"observer {type(self).__name__}")
        if np.ndim(self.process_noise):
            checks.square("process_noise", self.process_noise, model.dim)
        mean, C = (for_each_run(part, runs) for part in state_prior(model, context.prior))
        prior, nothing = Estimate(mean, C, round_off.variances(C).copy()), np.full(runs, np.nan)
        belief = _to_belief(GaussianBelief(scale=None), prior, nothing, nothing, model.dim)
        if model.has_memory:
            belief = belief.with_memory(with_vector(model.init(belief.mean), mean))
        if self._is_rank_one(model) and context.space.has_rows:
            return pool_scores.with_pool(belief, self.process_noise, context)
        return belief

    def step(
        self, belief: Belief, examples: Examples, measurement: Array | None, context: Context
    ) -> Belief:
        """Predict the learner's update, then correct by the score, shape (runs,), if any came."""
        assert isinstance(belief, GaussianBelief)
        model, R, x, y = context.model, context.noise_variance, examples.x, examples.y
        scores = np.full(len(y), np.nan) if measurement is None else np.asarray(measurement)
        state, before, h = _over_state(belief, x, context)
        _check_shapes(before, h, y, scores)
        if self._is_rank_one(model):
            after, correction, belief = self._rank_one_step(belief, examples, scores, context)
        else:
            equations = filterpy_form.step if self.method == "filterpy" else textbook_step
            system, Q = model.dynamics.system(state, x), self._Q(model)
            after, correction = equations(before, system, h, y, scores, Q, R)
        innovation, S, K = correction
        after, repaired = round_off.repair_covariance(
            before.covariance, after, K, h, R, context.step, context.prior.covariance
        )
        belief = _to_belief(belief, after, innovation, S, model.dim)
        if model.has_memory:
            belief = belief.with_memory(with_vector(model.learn(state, x, y), after.mean))
        return pool_scores.refreshed(belief, repaired, context) if repaired.size else belief

    def forecast(self, belief: Belief, examples: Examples, context: Context) -> Belief:
        """Any belief with a mean and a covariance after these examples, if no score came."""
        if not isinstance(belief, GaussianBelief):
            scale = round_off.variances(belief.covariance)
            belief = GaussianBelief(belief.mean, belief.covariance, scale=scale)
        return self.step(belief, examples, None, context)

    def kalman_filter(self, belief: Belief, examples: Examples, context: Context) -> KalmanFilter:
        """The first run's belief as a filterpy filter, set up for that run's example."""
        assert isinstance(belief, GaussianBelief)
        state, estimate, h = _over_state(belief, examples.x, context)
        system, Q = context.model.dynamics.system(state, examples.x), self._Q(context.model)
        return filterpy_form.first_filter(
            estimate, system, h, examples.y, Q, context.noise_variance
        )

    def _is_rank_one(self, model: Model) -> bool:
        large = self.method == "auto" and model.dim > _TEXTBOOK_UP_TO
        return (large or self.method == "rank-one") and model.rate is not None

    def _rank_one_step(
        self, belief: GaussianBelief, examples: Examples, scores: Array, context: Context
    ) -> tuple[Estimate, Correction, GaussianBelief]:
        """The same step in O(d²), and the belief with any pool's scores brought up to date."""
        after, correction, directions, scalars = rank_one_form.step(
            belief, examples, scores, self.process_noise, context
        )
        return after, correction, pool_scores.updated(belief, directions, scalars, context)

    def _Q(self, model: Model) -> Array | None:
        """Σ_v as a matrix over z, or None if it is 0."""
        noise = self.process_noise
        if isinstance(noise, np.ndarray) or noise:
            return on_weights(noise, model.dim, model.size)
        return None


def _over_state(belief: GaussianBelief, x: Array, context: Context) -> tuple[Any, Estimate, Array]:
    """The believed state, the estimate of its vector z, and h = (x, 0), for which s = hᵀz + w."""
    model = context.model
    # The LMS learner's matrices depend on the example alone.
    state = context.believed_state(belief) if model.rate is None or model.has_memory else None
    if model.size == model.dim:
        return state, Estimate(belief.mean, belief.covariance, belief.scale), x
    estimate = Estimate(state_vector(state), belief.state_covariance, belief.scale)
    return state, estimate, np.pad(x, ((0, 0), (0, model.size - model.dim)))


def _to_belief(
    belief: GaussianBelief, estimate: Estimate, innovation: Array, S: Array, dim: int
) -> GaussianBelief:
    """The belief with this estimate of z, whose first entries are the weights."""
    (mean, C, scale), whole = estimate, None
    if mean.shape[1] > dim:
        mean, C, whole = mean[:, :dim], C[:, :dim, :dim], C
    return belief.replaced(
        mean=mean,
        covariance=C,
        state_covariance=whole,
        scale=scale,
        innovation=innovation,
        innovation_variance=S,
    )


def _check_shapes(estimate: Estimate, h: Array, y: Array, scores: Array) -> None:
    """A user's observer may hand this filter anything, and compiled code checks no index."""
    mean, C, scale = estimate
    runs, n = scale.shape
    found = mean.shape, C.shape, h.shape, y.shape, scores.shape
    if found != ((runs, n), (runs, n, n), (runs, n), (runs,), (runs,)):
        raise ShapeError(
            f"a Kalman filter needs a mean, a covariance, an example and one score for each of its "
            f"{runs} runs; got shapes {found[0]}, {found[1]}, {found[2]} and {found[4]}"
        )


@dataclass(frozen=True, eq=False)
class OpenLoop(GaussianObserver):
    """Predicts the learner's weights from its dynamics, and measures nothing. ::

        μ₊ = Fμ + By,    C₊ = FCFᵀ + Σ_v

    This is the observer of :func:`~mtcontrol.teachers.smtl`.

    Parameters
    ----------
    process_noise, method
        As for :class:`Kalman`.
    """

    measures: ClassVar[str] = "nothing"


@dataclass(frozen=True, eq=False)
class Kalman(GaussianObserver):
    """A Kalman filter, which estimates the learner's weights from the score s = θ̂₊ᵀx + w. ::

        predict   μ⁻ = Fμ + By              C⁻ = FCFᵀ + Σ_v
        correct   S  = xᵀC⁻x + σ²           K  = C⁻x / S
                  μ₊ = μ⁻ + K(s − xᵀμ⁻)     C₊ = C⁻ − KSKᵀ

    This is the observer of :func:`~mtcontrol.teachers.smtl_f`. It works for any learner that
    declares linear dynamics, and estimates that learner's memory too. The correction is skipped if
    the score is lost, or if S is so small that it is only round-off. A probe skips the prediction.
    The prior and σ², which may be 0, are the teacher's assumptions.

    Parameters
    ----------
    process_noise : float or (d, d) array_like
        The assumed covariance Σ_v of the process noise. A number stands for that multiple of the
        identity.
    method : {"auto", "textbook", "filterpy", "rank-one"}
        How the equations are computed. ``"textbook"`` runs them as written above, and
        ``"filterpy"`` uses filterpy's ``KalmanFilter``. Both cost O(d³) a step, and O(Nd²) to
        evaluate the rows of a pool. ``"rank-one"`` is compiled, and costs O(d²) a step, and O(Nd)
        to keep the rows' values up to date. It needs the LMS learner, and falls back on
        ``"textbook"`` for any other. ``"auto"`` is ``"textbook"`` up to d = 8, and ``"rank-one"``
        above that.

    Warns
    -----
    RoundOffWarning
        If a score is skipped as round-off although it differed from its prediction.

    See Also
    --------
    FilterPy : Your own filterpy filter in its place.
    mtcontrol.analysis.nis : Tests whether its innovations fit its model.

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
