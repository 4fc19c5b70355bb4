"""A Gaussian belief about any learner, from its answers."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.checks import ShapeError
from mtcontrol._plumbing.memory import check_fits
from mtcontrol._plumbing.statistics import normal_nodes
from mtcontrol.linear_systems import on_weights, state_vector, with_vector
from mtcontrol.model import Model
from mtcontrol.observers import mixtures
from mtcontrol.observers.gaussian_belief import state_prior
from mtcontrol.observers.trial_filter import TrialArrays, filter_trials
from mtcontrol.observers.trial_step import Assumed
from mtcontrol.rules import RULES
from mtcontrol.signals import Belief, Context, Examples, Gaussian
from mtcontrol.states import for_each_run, select

_NODES = 31
# The share of a variance's fall that is believed, along a direction that answers have narrowed.
_TRUST = 0.5
_TINY = 1e-200


@dataclass(frozen=True, eq=False, kw_only=True)
class Probit:
    """Estimates the learner's weights from its answers, by an assumed-density filter.

    Such a filter approximates its belief by a Gaussian at each step. An answer comes before the
    learner's update, so the filter first corrects, to the mean and covariance of the posterior, and
    then predicts the update.

    For a ``TrialLearner``, both steps use the code by which :func:`~mtcontrol.fit` computes its
    likelihood. For any other learner, the filter predicts by stepping copies of it, which are
    spread along the directions on which its gradient depends. The covariance then includes the
    memory of a linear optimiser, such as momentum. Of any other memory, only the mean is followed.

    Parameters
    ----------
    flip_probability : float, optional
        The chance that the channel changes an answer, from 0 to 1. The default is the channel's.
    softness : float
        The variance of normal noise on each output from which an answer is taken, for a learner who
        is unsure near its boundary.
    process_noise : float or (d, d) array_like, optional
        As for :class:`Kalman`. A little process noise keeps the filter responsive to answers when
        its model is rough, as a model of a person is. The default is the channel's if that has a
        temperature, as the channel of a fitted learner does, and otherwise 0.
    temperature : float, optional
        As for :class:`~mtcontrol.Channel`, whose value is the default.
    """

    flip_probability: float | None = None
    softness: float = 0.0
    process_noise: float | Array | None = None
    temperature: float | None = None

    measures: ClassVar[str] = "answer"

    def __post_init__(self) -> None:
        checks.set_fields(self, softness=checks.number("softness", self.softness, at_least=0))
        if self.process_noise is not None:
            noise = checks.variance_or_covariance("process_noise", self.process_noise)
            checks.set_fields(self, process_noise=noise)
        for name, most in (("flip_probability", 1), ("temperature", None)):
            if (level := vars(self)[name]) is not None:
                clean = checks.number(name, level, at_least=0, at_most=most)
                checks.set_fields(self, **{name: clean})

    def revised_context(self, context: Context) -> Context:
        """The context, with any noise levels that this observer was given in place of its own."""
        own: dict[str, Any] = {
            "flip_probability": self.flip_probability,
            "temperature": self.temperature,
            "drift": self.process_noise,
        }
        return replace(context, **{name: each for name, each in own.items() if each is not None})

    def init(self, measurement: None, context: Context) -> Belief:
        """The prior, for each run."""
        model, runs = context.model, len(context.run)
        if model.labels.kind == "real":
            raise ValueError(
                f"observer Probit needs yes-or-no answers, or classes, and not {model.labels}"
            )
        self._drift(context)
        model.require_linear_output("observer Probit")
        model.require_runs_apart()
        check_fits(24 * runs * math.prod(model.shape) ** 2, "use fewer runs", "the beliefs")
        mean = np.broadcast_to(context.prior.mean, model.shape)
        P = for_each_run(_prior_covariance(model, context.prior), runs)
        unknown = np.full((runs, len(model.labels.options)), np.nan)
        return _belief(model.init(for_each_run(mean, runs)), P, unknown, model)

    def step(
        self, belief: Belief, examples: Examples, measurement: Array, context: Context
    ) -> Belief:
        """Correct by the answers, shape (runs,), then predict the update that followed them."""
        model, state, Q = context.model, context.believed_state(belief), self._drift(context)
        P = belief.covariance if belief.state_covariance is None else belief.state_covariance
        z, n = state_vector(state), P.shape[-1]
        trials = _one_trial_each(examples, measurement, z, P, model)
        trust = None if context.temperature else _trust(belief, context.prior.covariance, trials.x)
        filtered = filter_trials(z[:, :n], P, trials, self._assumed(context), Q, trust=trust)
        z[:, :n], P = filtered.mean, filtered.covariance
        state = with_vector(state, z)
        if model.rule is None:
            state, P = predict(model, state, P, examples)
            if Q.any():
                rows = np.kron(np.eye(math.prod(model.labels.shape)), Q)
                P += on_weights(rows, len(rows), n) * ~examples.probe[:, None, None]
        return _belief(state, P, filtered.predictions, model)

    def _drift(self, context: Context) -> Array:
        """The process noise as a (d, d) matrix."""
        noise = context.drift if self.process_noise is None else self.process_noise
        d = context.model.dim
        return checks.square("process_noise", noise, d) if np.ndim(noise) else noise * np.eye(d)

    def _assumed(self, context: Context) -> Assumed:
        rule, outputs = context.model.rule, math.prod(context.model.labels.shape)
        learning = (RULES.index(rule.name), rule.rate, rule.forgetting) if rule else (0, 0.0, 0.0)
        return Assumed(
            outputs, *learning, context.temperature, context.flip_probability, self.softness
        )


def predict(model: Model, state: Any, P: Array, examples: Examples) -> tuple[Any, Array]:
    """The moments after any learner's step f. The state is split as z = z̄ + Gζ + z⊥.

    The outputs depend on ζ ~ N(0, I) alone, and the optimiser carries z⊥ along by its A. So::

        z̄⁻ = E f(z̄ + Gζ),    P⁻ = Cov f(z̄ + Gζ) + A(P − GGᵀ)Aᵀ
    """
    G = _output_directions(P, examples.x, math.prod(model.labels.shape))
    (nodes, weights), (runs, n, _) = _nodes(G.shape[-1]), G.shape
    each = np.arange(runs).repeat(len(nodes))
    z = state_vector(state)[each]
    z[:, :n] += (nodes @ G.mT).reshape(-1, n)
    stepped = model.learn(with_vector(select(state, each), z), examples.x[each], examples.y[each])
    z = state_vector(stepped).reshape(runs, len(nodes), -1)
    rest = P - G @ G.mT
    if _has_linear_optimiser(model):
        rest = _propagate_covariance(rest, model, state, examples.probe)
    P = rest + mixtures.mean_and_spread(weights, z[..., :n])[1]
    middle = select(stepped, len(nodes) * np.arange(runs) + len(nodes) // 2)
    return with_vector(middle, weights @ z), (P + P.mT) / 2


def _output_directions(P: Array, x: Array, outputs: int) -> Array:
    """G = PHᵀS^(−½), shape (runs, n, outputs), for the outputs Hz with the covariance S."""
    runs, d = x.shape
    U = np.vecdot(P[..., : outputs * d].reshape(runs, -1, outputs, d), x[:, None, None])
    S = np.vecdot(U[:, : outputs * d].mT.reshape(runs, outputs, outputs, d), x[:, None, None])
    variances, axes = np.linalg.eigh(S)
    floor = np.maximum(checks.ROUND_OFF * variances[:, -1:], _TINY)
    return U @ axes / np.sqrt(np.maximum(variances, floor))[:, None]


def _nodes(outputs: int) -> tuple[Array, Array]:
    """Points for N(0, I) with their weights: Gauss–Hermite's, or else two on each axis."""
    if outputs == 1:
        nodes, weights = normal_nodes(_NODES)
        return nodes[:, None], weights
    axes = np.sqrt(outputs) * np.eye(outputs)
    return np.vstack([-axes, axes]), np.full(2 * outputs, 1 / (2 * outputs))


def _propagate_covariance(P: Array, model: Model, state: Any, probe: Array) -> Array:
    """(A ⊗ I)P(A ⊗ I)ᵀ, where a probe has A = I."""
    assert model.descent is not None
    A = model.descent.next_recursion(state).A
    A = np.where(probe[:, None, None], np.eye(A.shape[-1]), A)
    for _ in range(2):
        P = (A @ P.reshape(len(P), A.shape[-1], -1)).reshape(P.shape).mT
    return P


def _trust(belief: Belief, prior: Array, x: Array) -> Array:
    """1 where the variance along x is still the prior's, and less as answers have narrowed it.

    An answer without noise cuts off one side, but the Gaussian that stands for the rest has a tail
    there again. A later answer on a like example cuts that too, and the moments would count one
    fact twice. Answers that are drawn at a temperature are independent, and need no such rule.
    """
    C = belief.covariance if belief.covariance.ndim == 3 else belief.covariance.mean(axis=1)
    now, first = np.vecdot(x, np.vecdot(C, x[:, None])), np.vecdot(x, x @ prior)
    return _TRUST + (1 - _TRUST) * np.clip(now / np.maximum(first, _TINY), 0, 1)


def _one_trial_each(
    examples: Examples, answers: Array, z: Array, P: Array, model: Model
) -> TrialArrays:
    """Each run's trial. The loop learns by a rule alone, so for any other learner it is a probe."""
    (runs, n), x, y = z.shape, examples.x, examples.y
    # A user's observer may hand this filter anything, and compiled code checks no index.
    fits = (x.shape, y.shape, np.shape(answers)) == ((runs, model.dim), (runs,), (runs,))
    if not (fits and P.shape in ((runs, size, size) for size in (n, math.prod(model.shape)))):
        raise ShapeError(
            f"observer Probit needs a belief, an example and an answer for {runs} runs"
        )
    if not (model.labels.contains(answers) | np.isnan(answers)).all():
        raise ValueError(f"observer Probit needs answers among {model.labels}, got {answers}")
    y = y if model.rule else np.full(runs, np.nan)
    return TrialArrays(np.arange(runs + 1), x, y, answers, np.zeros(runs))


def _has_linear_optimiser(model: Model) -> bool:
    return model.descent is not None and model.descent.recursion is not None


def _prior_covariance(model: Model, prior: Gaussian) -> Array:
    """That of all rows of the weights, and of a linear optimiser's memory."""
    if model.labels.shape:
        rows = np.eye(model.shape[0])
        prior = Gaussian(np.tile(prior.mean, len(rows)), np.kron(rows, prior.covariance))
    return state_prior(model, prior)[1] if _has_linear_optimiser(model) else prior.covariance


def _belief(state: Any, P: Array, probabilities: Array, model: Model) -> Belief:
    d, rows = model.dim, range(math.prod(model.labels.shape))
    blocks = [P[:, row * d : (row + 1) * d, row * d : (row + 1) * d] for row in rows]
    belief = Belief(
        state.weights,
        np.stack(blocks, axis=1) if model.labels.shape else blocks[0],
        state_covariance=P if P.shape[-1] > d else None,
        answer_probabilities=probabilities,
    )
    return belief.with_memory(state) if model.has_memory else belief
