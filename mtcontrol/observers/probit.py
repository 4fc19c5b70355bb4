"""A Gaussian belief about any learner, from its yes-or-no answers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.statistics import normal_nodes
from mtcontrol.linear_systems import on_weights, state_vector, with_vector
from mtcontrol.model import Model
from mtcontrol.observers import mixtures
from mtcontrol.observers.gaussian_belief import state_prior
from mtcontrol.signals import Belief, Context, Examples
from mtcontrol.states import for_each_run, select

_NODES = 31
# The share of a variance's fall that is believed, along a direction that answers have narrowed.
_TRUST = 0.5
# An answer is never taken to be surer than this, so that one slip cannot wreck the belief.
_LEAST_FLIP = 1e-6
_TINY = 1e-200


@dataclass(frozen=True, eq=False, kw_only=True)
class Probit:
    """An assumed-density filter on the answer a = sign(wᵀx), which comes before the update.

    It corrects by the moments of the posterior, and then predicts by stepping copies of the assumed
    learner, spread along the one direction on which its gradient depends. A linear optimiser's
    memory, such as momentum, is in the covariance; any other is followed at its mean.

    Parameters
    ----------
    flip_probability : float, optional
        The chance of a wrong answer, from 0 to 1. The default is the channel's.
    softness : float
        The variance of noise on the output wᵀx behind an answer, for a learner who is unsure near
        its boundary.
    process_noise : float or (d, d) array_like
        As for :class:`Kalman`. Some keeps the filter listening when the model is rough, as that of
        a person is.
    """

    flip_probability: float | None = None
    softness: float = 0.0
    process_noise: float | Array = 0.0

    measures: ClassVar[str] = "answer"

    def __post_init__(self) -> None:
        checks.set_fields(
            self,
            softness=checks.number("softness", self.softness, at_least=0),
            process_noise=checks.variance_or_covariance("process_noise", self.process_noise),
        )
        if self.flip_probability is not None:
            chance = checks.number("flip_probability", self.flip_probability, at_least=0, at_most=1)
            checks.set_fields(self, flip_probability=chance)

    def revised_context(self, context: Context) -> Context:
        """The context with this observer's chance of a wrong answer."""
        own = self.flip_probability
        return context if own is None else replace(context, flip_probability=own)

    def init(self, measurement: None, context: Context) -> Belief:
        """The prior, for each run."""
        model, prior, runs = context.model, context.prior, len(context.run)
        if model.labels.kind != "binary":
            raise ValueError(f"observer Probit needs yes-or-no answers, and not {model.labels}")
        if np.ndim(self.process_noise):
            checks.square("process_noise", self.process_noise, model.dim)
        model.require_linear_output("observer Probit")
        model.require_runs_apart()
        P = state_prior(model, prior)[1] if _has_linear_optimiser(model) else prior.covariance
        state = model.init(for_each_run(prior.mean, runs))
        return _belief(state, for_each_run(P, runs), model)

    def step(
        self, belief: Belief, examples: Examples, measurement: Array, context: Context
    ) -> Belief:
        """Correct by the answers, shape (runs,), then predict the update that followed them."""
        model = context.model
        P = belief.covariance if belief.state_covariance is None else belief.state_covariance
        state, n = context.believed_state(belief), P.shape[-1]
        z, h = state_vector(state), np.pad(examples.x, ((0, 0), (0, n - model.dim)))
        flip = float(np.clip(context.flip_probability, _LEAST_FLIP, 1 - _LEAST_FLIP))
        trust = _trust(belief.covariance, context.prior.covariance, examples.x)
        z[:, :n], P = correct(z[:, :n], P, h, measurement, self.softness, flip, trust)
        state, P = predict(model, with_vector(state, z), P, h, examples)
        if np.any(self.process_noise):
            P += on_weights(self.process_noise, model.dim, n) * ~examples.probe[:, None, None]
        return _belief(state, P, model)


def correct(
    mean: Array, P: Array, h: Array, answer: Array, softness: float, flip: float, trust: Array
) -> tuple[Array, Array]:
    """The posterior's moments after an answer a that is wrong with the chance ε. ::

        S = hᵀPh + softness,    u = a·hᵀμ/√S,    λ = (1 − 2ε)φ(u) / [ε + (1 − 2ε)Φ(u)]
        μ₊ = μ + aλ·Ph/√S,    P₊ = P − λ(λ + u)·PhhᵀP/S

    Where P falls, it does so by the share ``trust`` of that.
    """
    from scipy.special import ndtr

    Ph, a = np.vecdot(P, h[:, None]), np.nan_to_num(answer)
    root = np.sqrt(np.maximum(np.vecdot(h, Ph) + softness, _TINY))
    u, g = np.clip(a * np.vecdot(h, mean) / root, -40, 40), Ph / root[:, None]
    density = np.abs(a) * np.exp(-u * u / 2) / np.sqrt(2 * np.pi)
    ratio = (1 - 2 * flip) * density / (flip + (1 - 2 * flip) * ndtr(u))
    fall = np.minimum(ratio * (ratio + u), trust * ratio * (ratio + u))
    return mean + (a * ratio)[:, None] * g, P - fall[:, None, None] * (g[:, :, None] * g[:, None])


def _trust(C: Array, prior: Array, x: Array) -> Array:
    """1 where the variance along x is still the prior's, and less as answers have narrowed it.

    An answer cuts off one side, but the Gaussian that stands for the rest has a tail there again.
    A later answer on a like example cuts that too, and the moments would count one fact twice.
    """
    now, first = np.vecdot(x, np.vecdot(C, x[:, None])), np.vecdot(x, x @ prior)
    return _TRUST + (1 - _TRUST) * np.clip(now / np.maximum(first, _TINY), 0, 1)


def predict(model: Model, state: Any, P: Array, h: Array, examples: Examples) -> tuple[Any, Array]:
    """The moments after the learner's step f. The state is z = z̄ + gζ + z⊥, with g = Ph/√(hᵀPh).

    The output depends on ζ ~ N(0, 1) alone, and the optimiser carries z⊥ along by its A. So::

        z̄⁻ = E f(z̄ + gζ),    P⁻ = Cov f(z̄ + gζ) + A(P − ggᵀ)Aᵀ
    """
    (nodes, weights), (runs, n) = normal_nodes(_NODES), h.shape
    Ph = np.vecdot(P, h[:, None])
    g = Ph / np.sqrt(np.maximum(np.vecdot(h, Ph), _TINY))[:, None]
    each = np.arange(runs).repeat(_NODES)
    z = state_vector(state)[each]
    z[:, :n] += np.tile(nodes, runs)[:, None] * g[each]
    stepped = model.learn(with_vector(select(state, each), z), examples.x[each], examples.y[each])
    z = state_vector(stepped).reshape(runs, _NODES, -1)
    rest = P - g[:, :, None] * g[:, None]
    if _has_linear_optimiser(model):
        rest = _propagate_covariance(rest, model, state, examples.probe)
    P = rest + mixtures.mean_and_spread(weights, z[..., :n])[1]
    middle = select(stepped, _NODES * np.arange(runs) + _NODES // 2)
    return with_vector(middle, weights @ z), (P + P.mT) / 2


def _propagate_covariance(P: Array, model: Model, state: Any, probe: Array) -> Array:
    """(A ⊗ I)P(A ⊗ I)ᵀ, where a probe has A = I."""
    assert model.descent is not None
    A = model.descent.next_recursion(state).A
    A = np.where(probe[:, None, None], np.eye(A.shape[-1]), A)
    for _ in range(2):
        P = (A @ P.reshape(len(P), A.shape[-1], -1)).reshape(P.shape).mT
    return P


def _has_linear_optimiser(model: Model) -> bool:
    return model.descent is not None and model.descent.recursion is not None


def _belief(state: Any, P: Array, model: Model) -> Belief:
    d = model.dim
    belief = Belief(state.weights, P[:, :d, :d], state_covariance=P if P.shape[-1] > d else None)
    return belief.with_memory(state) if model.has_memory else belief
