"""The observer that estimates the learner's model along with its weights."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.learners import GradientLearner, QuadraticLearner
from mtcontrol.learners.losses import Quadratic
from mtcontrol.learners.optimisers import SGD
from mtcontrol.model import Model
from mtcontrol.observers import mixtures, round_off
from mtcontrol.observers.bank import Bank, Grid, Mixture, Range, grid, number_or_range, step_each
from mtcontrol.signals import Belief, Context, Examples
from mtcontrol.states import for_each_run

# A filter this much less likely than the bank as a whole is dropped.
_HOPELESS = 1e-40
_LARGEST_BANK = 2**30


class RangeWarning(UserWarning):
    """The scores contradict a range that an adaptive observer was given."""


@dataclass(frozen=True, eq=False, kw_only=True)
class AdaptiveBelief(Belief):
    """A belief with the bank of filters that it sums up.

    ``touched`` is 1 for each coordinate in which some example is not 0, and 0 for the others.
    """

    bank: Bank = field(repr=False)
    touched: Array = field(repr=False)

    _stored_as = "adaptive belief"


@dataclass(frozen=True, kw_only=True)
class Adaptive:
    """Estimates a learner's rate and noise levels, along with its weights, from its scores. ::

        θ̂₊ = θ̂ − τ((θ̂ᵀx − y)x + λθ̂)

    The learner must take that step, which comes from the quadratic loss with ``SGD`` at a constant
    rate and without momentum. The weight decay λ is the assumed learner's, and is 0 for the LMS
    learner.

    You give a range for each unknown value. The observer runs a bank of filters, one for each cell
    of a grid over the ranges, and weighs them by how well they predicted the scores. Each is an
    extended Kalman filter with τ in its state, so that the rate is found more finely than the grid.
    A step costs O(d²) for each filter. One range needs a few filters for each factor of ten that it
    spans. With several ranges, their numbers of filters multiply.

    For each range, the belief's ``estimates`` hold the estimated value under the parameter's name,
    such as ``"rate"``, and its standard deviation, such as ``"rate_std"``. The value is kept within
    the range. The entry ``"contradicted"`` is 1 once the scores have contradicted a range.

    Parameters
    ----------
    rate : (low, high) or float, optional
        The range of the rate τ, above 0, or its value if that is known. The default is the assumed
        learner's rate.
    noise_variance : (low, high) or float, optional
        The range or the value of σ². A range may start at 0, but no filter then lies between 0 and
        high × 10⁻⁷. A value in that gap is reported as one of the gap's two ends, with a standard
        deviation that covers the gap. To resolve such a value, lower ``high``.
    process_noise : (low, high) or float
        The range or the value of q in Σ_v = qI. It is treated like ``noise_variance``.

    Warns
    -----
    RangeWarning
        If the scores put a value outside its range.
    RoundOffWarning
        If a score is given less weight because of round-off. That happens only if the prior's
        variances differ vastly.

    See Also
    --------
    mtcontrol.plots.estimates : Draws an estimate with its uncertainty.
    """

    rate: float | Range | None = None
    noise_variance: float | Range | None = None
    process_noise: float | Range = 0.0

    measures: ClassVar[str] = "score"

    def __post_init__(self) -> None:
        for name in Grid._fields:
            if (value := vars(self)[name]) is not None or name == "process_noise":
                limit = {"above": 0.0} if name == "rate" else {"at_least": 0.0}
                checks.set_fields(self, **{name: number_or_range(name, value, **limit)})
        if not self._ranges:
            raise ValueError(
                "rate, noise_variance or process_noise must be a range (low, high); with all "
                "three known, use Kalman"
            )

    def revised_context(self, context: Context) -> Context:
        """The context with the middle of each range in place of the problem's value."""
        if not (decay := _weight_decay(context.model)):
            context = context.assuming_lms("observer Adaptive")
        if self.rate is not None:
            context = replace(context, learner=_learner(float(np.mean(self.rate)), decay))
        if self.noise_variance is not None:
            context = replace(context, noise_variance=float(np.mean(self.noise_variance)))
        return context

    def init(self, measurement: None, context: Context) -> Belief:
        """Start every filter at the prior, with its own slice of the rate's range."""
        cells, runs, d = self._grid(context), len(context.run), context.space.dim
        self._check_fit(count := len(cells.prior), context)
        z, P = np.empty((count, d + 1)), np.zeros((count, d + 1, d + 1))
        z[:, :d], z[:, d] = context.prior.mean, cells.rate.value
        P[:, :d, :d], P[:, d, d] = context.prior.covariance, cells.rate.variance
        bank, nothing = Bank(*(for_each_run(a, runs) for a in (z, P, cells.prior))), np.zeros(runs)
        touched = for_each_run(_touched(context.space), runs)
        return self._merged(bank, cells, touched, np.nan + nothing, np.nan + nothing, nothing)

    def step(
        self, belief: Belief, examples: Examples, measurement: Array | None, context: Context
    ) -> Belief:
        """Step every filter, and weigh it by the likelihood of the score, shape (runs,)."""
        assert isinstance(belief, AdaptiveBelief)
        cells, (z, P, before) = self._grid(context), vars(belief.bank).values()
        runs, d = len(z), z.shape[-1] - 1
        scores = np.full(runs, np.nan) if measurement is None else measurement
        if (examples.x.shape, examples.y.shape, np.shape(scores)) != ((runs, d), (runs,), (runs,)):
            raise ValueError(f"observer Adaptive needs an example and a score for {runs} runs")
        floor = round_off.least_noise(context)
        noises = np.maximum(cells.noise_variance.value, floor), cells.process_noise.value
        flat, decay = P.reshape(-1, d + 1, d + 1), _weight_decay(context.model)
        z, flat, innovations, S, discounted = step_each(
            z, flat, before, examples.x, examples.y, scores, *noises, decay
        )
        if discounted:
            round_off.warn_of_discounted_score()
        weights = mixtures.reweighted(before, innovations, S)
        bank = Bank(z, flat.reshape(P.shape), np.where(weights > _HOPELESS, weights, 0.0))
        innovation, variance = mixtures.moments(before, innovations, S) + 0 * scores
        contradicted = belief.estimates["contradicted"]
        return self._merged(bank, cells, belief.touched, innovation, variance, contradicted)

    def forecast(self, belief: Belief, examples: Examples, context: Context) -> Belief:
        """The belief after these examples, if no score came."""
        return self.step(belief, examples, None, context)

    @property
    def _ranges(self) -> dict[str, Range]:
        return {name: span for name in Grid._fields if isinstance(span := vars(self)[name], tuple)}

    def _grid(self, context: Context) -> Grid:
        rate, variance = self.rate or _known_rate(context.model), self.noise_variance
        return grid(
            rate, context.noise_variance if variance is None else variance, self.process_noise
        )

    def _check_fit(self, filters: int, context: Context) -> None:
        if "rate" in self._ranges:
            _require_stable(self._ranges["rate"][1], context)
        n = context.space.dim + 1
        if (size := 8 * len(context.run) * filters * n * n) > _LARGEST_BANK:
            raise ValueError(
                f"the ranges of {' and '.join(self._ranges)} need {filters:,} filters a run, which "
                f"would take {size / 1e9:.1f} GB; give fewer or narrower ranges, or fewer runs"
            )

    def _merged(
        self,
        bank: Bank,
        cells: Grid,
        touched: Array,
        innovation: Array,
        variance: Array,
        contradicted: Array,
    ) -> AdaptiveBelief:
        mixture, flags = Mixture(bank, cells), contradicted
        estimates: dict[str, Array] = {}
        for name, (low, high) in self._ranges.items():
            value, deviation, outside = mixture.estimate(name, low, high)
            estimates |= {name: np.minimum(np.maximum(value, low), high), f"{name}_std": deviation}
            if (newly := outside > contradicted).any():
                _warn(name, (low, high), value[newly][0])
            flags = np.maximum(flags, outside)
        q = estimates.get("process_noise", self.process_noise)
        return AdaptiveBelief(
            *mixture.weights(touched),
            innovation=innovation,
            innovation_variance=variance,
            rate=estimates.get("rate"),
            process_noise=np.full(len(flags), q),
            estimates=estimates | {"contradicted": flags},
            bank=bank,
            touched=touched,
        )


def _weight_decay(model: Model) -> float:
    """λ. It is 0 for a learner that has yet to pass as the LMS learner."""
    if model.rate is not None or not model.is_least_squares:
        return 0.0
    # Only SGD itself says how its step would change with the rate.
    if model.has_memory or type(model.learner.optimiser) is not SGD:
        raise ValueError(
            "observer Adaptive needs a QuadraticLearner, or the quadratic loss with "
            f"SGD(rate, weight_decay=λ), but got {model.learner}. Its filters hold the weights and "
            "one constant rate, which rules out momentum, a schedule and other optimisers. If the "
            "rate and the noises are known, use Kalman"
        )
    return model.learner.optimiser.weight_decay


def _known_rate(model: Model) -> float:
    return model.learner.optimiser.rate if _weight_decay(model) else model.require_lms("Adaptive")


def _learner(rate: float, decay: float) -> QuadraticLearner | GradientLearner:
    if not decay:
        return QuadraticLearner(rate)
    return GradientLearner(Quadratic(), SGD(rate, weight_decay=decay))


def _require_stable(rate: float, context: Context) -> None:
    """Refuse a rate at which the lowest pole, 1 − τ(‖x‖² + λ), can fall below −1."""
    decay = _weight_decay(context.model)
    if rate * (curvature := context.space.max_squared_norm + decay) > 2:
        raise ValueError(
            f"rate must be a range in which the learner is stable, up to {2 / curvature:.3g} for "
            f"these examples; at {rate:g}, rate × {'(‖x‖² + weight_decay)' if decay else '‖x‖²'} "
            f"reaches {rate * curvature:.3g}, above 2"
        )


def _touched(space: Any) -> Array:
    """1 for each coordinate in which some example is not 0, and 0 for the others."""
    if not space.has_rows:
        return np.ones(space.dim)
    return 1.0 * (np.ravel((space.X != 0).sum(axis=0)) > 0)


def _warn(name: str, span: Range, value: float) -> None:
    warnings.warn(
        f"the scores contradict the range ({span[0]:g}, {span[1]:g}) of {name}: it seems to be "
        f"{'above' if value > span[1] else 'below'} it. Widen the range, or check the rest of the "
        "teacher's model",
        RangeWarning,
        stacklevel=1,
    )
