"""The linear-quadratic regulator, for which the examples are given and the labels are the input."""

from __future__ import annotations

import warnings
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.controllers.base import BuiltInController, require_one_learner
from mtcontrol.linear_systems import LinearSystem, on_weights, state_vector
from mtcontrol.model import Model
from mtcontrol.signals import Belief, Context, Example, Examples


class SaturationWarning(UserWarning):
    """``LQR`` wanted a label outside the allowed range, and used the nearest one within it."""


@dataclass(frozen=True, eq=False)
class LQR(BuiltInController):
    """A linear-quadratic regulator (LQR), which chooses real labels for given examples. ::

        minimise  Σₖ₌₁ᴺ (θ̂ₖ − θ)ᵀQ(θ̂ₖ − θ) + r·yₖ₋₁²,    with Q_N in place of Q at the last step

    This is tracking over a finite horizon. The examples fix the learner's F and B, so the best
    label is yₖ = jₖ − Kₖzₖ, where z is the learner's state; see :meth:`gains`. The controller puts
    the belief's mean in place of z. With the observer ``Kalman``, that is linear-quadratic-Gaussian
    (LQG) control, which is optimal by the separation principle.

    Parameters
    ----------
    examples : (N, d) array_like, or (N,) rows of the pool
        The examples to show, in order. The example space must have :class:`~mtcontrol.labels.Real`
        labels.
    error_weight : float or (d, d) array_like
        The weight Q on the error. A number stands for that multiple of the identity.
    label_weight : float
        The weight r ≥ 0 on the squared label.
    final_weight : float or (d, d) array_like, optional
        The weight Q_N on the last error. The default is Q.

    Warns
    -----
    SaturationWarning
        If a label is clipped to its range. The labels are then no longer optimal.

    See Also
    --------
    Planner : Chooses the examples too, for which no such formula exists.

    Examples
    --------
    >>> line = mt.Box(-1, 1, dim=1, labels=mt.labels.Real(-10, 10))
    >>> problem = mt.Problem(mt.QuadraticLearner(0.5), [2], line)
    >>> deadbeat = mt.controllers.LQR([[1], [1]], label_weight=0)
    >>> mt.simulate(problem, mt.Teacher(mt.observers.FullState(), deadbeat), 2, initial=[0]).labels
    array([[4., 2.]])
    """

    examples: Any
    _: KW_ONLY
    error_weight: float | Array = 1.0
    label_weight: float = 0.01
    final_weight: float | Array | None = None

    def __post_init__(self) -> None:
        rows = checks.numeric("examples", self.examples).ndim == 1
        checks.set_fields(
            self,
            examples=checks.array("examples", self.examples, ("N",) if rows else ("N", "d")),
            error_weight=checks.variance_or_covariance("error_weight", self.error_weight),
            label_weight=checks.number("label_weight", self.label_weight, at_least=0),
        )
        if self.final_weight is not None:
            final = checks.variance_or_covariance("final_weight", self.final_weight)
            checks.set_fields(self, final_weight=final)

    @property
    def max_steps(self) -> int:
        """The horizon N."""
        return len(self.examples)

    def gains(self, context: Context) -> tuple[Array, Array]:
        """The feedback K, shape (N, n), and the feedforward j, (N,), for a lesson's ``context``.

        The cost to go is zᵀPz − 2pᵀz + constant. Backwards from P = Q_N and p = Q_N·θ::

            K = BᵀPF / (r + BᵀPB)        P ← Q + FᵀP(F − BK)
            j = Bᵀ(p − Pc) / (r + BᵀPB)  p ← Qθ + (F − BK)ᵀ(p − Pc)
        """
        require_one_learner("controller LQR", context)
        model = context.model
        model.require_linear("controller LQR")
        if context.target is None:
            raise ValueError("controller LQR steers towards a target, and the problem has none")
        systems = _along(model, self._sequence(context.space).x)
        Q = _on_state("error_weight", self.error_weight, model)
        P = Q if self.final_weight is None else _on_state("final_weight", self.final_weight, model)
        goal = np.pad(context.target, (0, model.size - model.dim))
        p, K, j = P @ goal, np.empty((len(systems), model.size)), np.empty(len(systems))
        for k, system in reversed(list(enumerate(systems))):
            F, B, c = (part[0] for part in system.dense())
            curvature = self.label_weight + B @ P @ B or np.inf
            K[k], j[k] = B @ P @ F / curvature, B @ (p - P @ c) / curvature
            closed = F - np.outer(B, K[k])
            p = Q @ goal + closed.T @ (p - P @ c)
            # This form of the same update stays symmetric and positive in floating point.
            P = Q + closed.T @ P @ closed + self.label_weight * np.outer(K[k], K[k])
        return K, j

    def init(self, belief: Belief, context: Context) -> None:
        """Compute the gains, or refuse an unsuitable problem. This controller has no memory."""
        require_one_learner("controller LQR", context)
        if belief.mean is None:
            raise ValueError(
                "controller LQR needs an observer that estimates the learner's weights"
            )
        context.once(self._solve)

    def step(self, belief: Belief, memory: Any, context: Context) -> tuple[Examples, Any]:
        """The next example, with the label j − Kz."""
        if context.step >= self.max_steps:
            raise ValueError(f"controller LQR has shown all of its {self.max_steps} examples")
        x, index, K, j = (part[context.step] for part in context.once(self._solve))
        wanted = j - (K * state_vector(context.believed_state(belief))).sum(axis=-1)
        y = context.space.labels.predict(wanted)
        if (y != wanted).any():
            message = "LQR's labels were clipped; widen their range, or raise label_weight"
            warnings.warn(message, SaturationWarning, stacklevel=1)
        return Examples(np.tile(x, (len(y), 1)), y, np.full(len(y), index)), memory

    def _solve(self, context: Context) -> tuple[Array, ...]:
        """The examples, their rows, K and j."""
        gains, sequence = self.gains(context), self._sequence(context.space)
        return sequence.x, sequence.index, *gains

    def _sequence(self, space: Any) -> Examples:
        if space.labels.kind != "real" or (space.has_rows and space.y is not None):
            raise ValueError(
                f"controller LQR chooses real labels, but {space} does not leave them open; give "
                "it labels=labels.Real(low, high), and no y"
            )
        try:
            sequence = Examples.stack([_admitted(each, space) for each in self.examples])
        except ValueError as error:
            raise ValueError(
                f"the examples of controller LQR must be in the space: {error}"
            ) from None
        if not space.repeats and len(set(sequence.index)) < len(sequence.index):
            raise ValueError("the examples of controller LQR repeat a row, which the pool forbids")
        return sequence


def _admitted(entry: Array, space: Any) -> Example:
    label = space.labels.options[0]
    if entry.ndim:
        return space.admit(Example(entry, label))
    if not space.has_rows or entry != int(entry):
        raise ValueError(f"expected shape (N, {space.dim}), or the whole row numbers of a pool")
    return space.example(int(entry), label)


def _along(model: Model, examples: Array) -> list[LinearSystem]:
    """Each step's system. The learner is stepped along for the sake of its counters alone."""
    state, systems = model.init(np.zeros((1, model.dim))), []
    for x in examples[:, None]:
        systems.append(model.dynamics.system(state, x))
        state = model.step(state, x, np.zeros(1))
    return systems


def _on_state(name: str, weight: float | Array, model: Model) -> Array:
    if np.ndim(weight):
        checks.square(name, weight, model.dim)
    return on_weights(weight, model.dim, model.size)
