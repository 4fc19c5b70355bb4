"""The learner as the rest of the package sees it: one record, whoever wrote the learner."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.descent import Descent
from mtcontrol.labels import Labels
from mtcontrol.linear_systems import LinearSystem, Recursion, state_vector, with_vector
from mtcontrol.rules import Rule
from mtcontrol.states import merge, select, with_parts

_DIFFERENCE = 1e-6


class MixedRunsError(ValueError):
    """A learner's step on one run depends on the other runs."""


class LMSSystem(NamedTuple):
    """The LMS learner's F and B on the examples x. It serves as a :class:`LinearSystem`."""

    F: Array
    B: Array
    x: Array

    def advance(self, z: Array, y: Array) -> Array:
        """Fz + By, as z + B(y − xᵀz). In that form round-off moves no z that fits its example."""
        return z + self.B * (y - np.vecdot(self.x, z))[..., None]

    def dense(self) -> LinearSystem:
        """F, B and c = 0."""
        return LinearSystem(self.F, self.B, np.zeros(self.B.shape))


@dataclass(frozen=True)
class LMS:
    """The least-mean-squares learner of the SMTL paper: the quadratic loss at a constant rate τ."""

    rate: float

    def step(self, state: Any, x: Array, y: Array) -> Any:
        """θ̂₊ = θ̂ − τ(θ̂ᵀx − y)x."""
        gradient = (np.vecdot(state.weights, x) - y)[..., None] * x
        return state.replaced(weights=state.weights - self.rate * gradient)

    def system(self, state: Any, x: Array) -> LMSSystem:
        """The same step as θ̂₊ = Fθ̂ + By, with F = I − τxxᵀ and B = τx."""
        B = self.rate * x
        F = _identity(x.shape[-1]) - B[..., :, None] * x[..., None, :]
        return LMSSystem(F, B, x)

    def recursion(self, state: Any) -> Recursion:
        """The same step as θ̂₊ = θ̂ − τg, for the gradient g."""
        return Recursion(np.ones((1, 1)), np.array([-self.rate]), True).of_runs(len(state.weights))


@dataclass(frozen=True)
class LeastSquares:
    """A linear optimiser, such as SGD with momentum or a schedule, on the quadratic loss."""

    recursion: Callable[[Any], Recursion]

    def system(self, state: Any, x: Array) -> LinearSystem:
        """F, B and c of the next step."""
        return self.recursion(state).on_example(x)


@dataclass(frozen=True)
class DenseDynamics:
    """Any other linear learner, which gives F, B and c as arrays."""

    system: Callable[[Any, Array], LinearSystem]


def linear_output(weights: Array, x: Array) -> Array:
    """wᵀx for each run, and for each row where the weights have several."""
    return np.vecdot(weights, x if weights.ndim == x.ndim else x[:, None])


def linear_outputs(weights: Array, X: Any) -> Array:
    """Each run's wᵀx on all rows of X, shape (runs, N) or (runs, N, classes)."""
    outputs = X @ weights.reshape(-1, weights.shape[-1]).T
    return outputs.reshape(-1, *weights.shape[:-1]).swapaxes(0, 1)


class LearnerTrials(Protocol):
    """Facts about a user's learner. Each is found by trying its step, when a block first asks."""

    @property
    def mixes_runs(self) -> bool:
        """Whether one run's step depends on the other runs."""

    @property
    def reads_output_alone(self) -> bool:
        """Whether a step depends on the weights through wᵀx alone, unlike weight decay."""

    @property
    def lms_rate(self) -> float | None:
        """τ, if the F and B that it declares are I − τxxᵀ and τx on each example tried."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Model:
    """A learner with every optional part filled in. All arrays have a leading axis of runs.

    Attributes
    ----------
    learner
        The block that this record describes.
    dim, labels
        The length of its examples, and their labels.
    shape
        The shape of one learner's weights.
    init, step, output
        Its state at some weights, its state after an example, and its output on one.
    outputs_on
        Each run's outputs on all rows of a matrix.
    loss, batch_size
        The ``value`` and the ``slope`` of the loss that it names, or None; and the number of
        examples from which it makes one update.
    template, has_memory, size
        A state that has all of its fields; whether those are more than the weights; and the length
        n of its state vector z.
    dynamics, objection
        Its step as z₊ = Fz + By + c, or None. Where it declares dynamics that cannot be used, the
        objection says why.
    descent, next_rate
        Its loss and its optimiser, where its step is one of theirs; and the rate of its next step,
        which is None where it names none.
    rule
        The learning rule of a ``TrialLearner``, and None for any other learner.
    members
        The models of a classroom's members.
    trials
        What only trying a user's learner can tell. It is None for a built-in one.
    """

    learner: Any
    dim: int
    labels: Labels
    shape: tuple[int, ...]
    init: Callable[[Array], Any]
    step: Callable[[Any, Array, Array], Any]
    output: Callable[[Array, Array], Array]
    outputs_on: Callable[[Array, Any], Array]
    loss: Any
    batch_size: int
    template: Any
    has_memory: bool
    size: int
    dynamics: Any
    objection: str | None
    descent: Descent | None
    next_rate: Callable[[Any], Any]
    rule: Rule | None
    members: tuple[Model, ...]
    trials: LearnerTrials | None

    @cached_property
    def rate(self) -> float | None:
        """τ for the LMS learner, and None for any other."""
        return self.dynamics.rate if isinstance(self.dynamics, LMS) else None

    @cached_property
    def is_least_squares(self) -> bool:
        """Whether it is a linear optimiser on the quadratic loss, as the LMS learner is."""
        return isinstance(self.dynamics, LMS | LeastSquares)

    @property
    def has_linear_output(self) -> bool:
        """Whether its output is wᵀx."""
        return self.output is linear_output

    @property
    def reads_output_alone(self) -> bool:
        """Whether a step depends on the weights through wᵀx alone, unlike weight decay."""
        if self.trials:
            return self.trials.reads_output_alone
        return not (self.rule.forgetting if self.rule else self.learner.optimiser._reads_weights)

    @cached_property
    def needs_answer(self) -> bool:
        """Whether what it learns depends on the answer that it gave."""
        return self.rule is not None and self.rule.needs_answer

    @property
    def why_not_linear(self) -> str | None:
        """Why it is no linear system, or None if it is one."""
        if self.dynamics is not None:
            return None
        return self.objection or f"{self.learner} declares no linear dynamics"

    @property
    def why_not_lms(self) -> str | None:
        """Why it is not the LMS learner, or None if it is."""
        if self.rate is not None:
            return None
        return self.why_not_linear or (
            f"{self.learner} is linear, but its step is not F = I − τxxᵀ with a constant τ; "
            "momentum, weight decay, a schedule and a counter each rule that out"
        )

    def learn(self, state: Any, x: Array, y: Array, answers: Array | None = None) -> Any:
        """The learners after these examples. A probe, whose label is NaN, changes nothing.

        A learner that needs its answers, and is given none, takes those without noise.
        """
        probe, step = np.isnan(y), self.step
        if answers is not None and self.rule and self.needs_answer:
            step = partial(self.rule.step, answers=answers)
        if not np.count_nonzero(probe):
            return step(state, x, y)
        if probe.all():
            return state
        taught = step(state, x, np.where(probe, y[~probe][0], y))
        return merge(f"{type(self.learner).__name__}'s state", probe, state, taught)

    def at_end_of_batch(self, memory: Any) -> Any:
        """A mini-batch learner's memory, changed so that its next example makes it update."""
        count = np.full_like(memory.optimiser.count, self.batch_size - 1)
        return with_parts(memory, {"optimiser": with_parts(memory.optimiser, {"count": count})})

    def share_kept(self, state: Any) -> Array:
        """The κ of each run in w₊ = κw + …, which forgetting or weight decay puts below 1."""
        if self.descent is not None and self.descent.recursion is not None:
            return self.descent.next_recursion(state).A[:, 0, 0]
        return np.full(len(state.weights), 1 - self.rule.forgetting if self.rule else 1.0)

    def step_vectors(self, state: Any, z: Array, x: Array, y: float) -> Array:
        """Where one example takes each state vector, (count, n), with one learner's counters."""
        copies = with_vector(select(state, np.zeros(len(z), dtype=int)), z)
        return state_vector(self.step(copies, np.tile(x, (len(z), 1)), np.full(len(z), y)))

    def step_jacobian(self, state: Any, z: Array, x: Array, y: float) -> Array:
        """∂z₊/∂z of one learner, shape (n, n). It is F where the learner is linear."""
        if self.dynamics is not None:
            return self.dynamics.system(state, x[None]).dense().F[0]
        return _central_differences(lambda points: self.step_vectors(state, points, x, y), z)

    def output_jacobian(self, weights: Array, x: Array) -> Array:
        """∂o/∂w of one learner with one output o. It is x where that output is wᵀx."""
        if self.has_linear_output:
            return x
        return _central_differences(lambda w: self.output(w, np.tile(x, (len(w), 1))), weights)

    def require_linear(self, who: str) -> None:
        """Refuse, with the reason, a learner that is no linear system."""
        if self.dynamics is None:
            raise ValueError(
                f"{who} needs a learner with linear dynamics, such as a QuadraticLearner, but "
                f"{self.why_not_linear}"
            )

    def as_lms(self, who: str) -> Model:
        """The model as that of the LMS learner. Any other learner is refused, with the reason.

        A user's F and B are taken for the LMS learner's only here, for a block that cannot do
        without that, as trials cannot prove it. All other blocks use the matrices themselves.
        """
        if self.rate is not None:
            return self
        if (
            self.dynamics is not None
            and not self.has_memory
            and self.trials
            and self.trials.lms_rate
        ):
            return replace(self, dynamics=LMS(self.trials.lms_rate))
        raise ValueError(
            f"{who} needs the linear dynamics of a QuadraticLearner, but {self.why_not_lms}"
        )

    def require_lms(self, who: str) -> float:
        """τ of :meth:`as_lms`."""
        return self.as_lms(who).dynamics.rate

    def require_linear_output(self, who: str) -> None:
        """Refuse a learner whose output is not wᵀx."""
        if not self.has_linear_output:
            raise ValueError(
                f"{who} needs a learner whose output is wᵀx, but {self.learner} computes its own"
            )

    def require_runs_apart(self) -> None:
        """Refuse a learner whose step on one run depends on the other runs."""
        for member in self.members:
            member.require_runs_apart()
        if self.trials and self.trials.mixes_runs:
            raise MixedRunsError(
                f"the step of {self.learner} mixes the rows of a batch, which are separate runs; "
                "take sums and norms with axis=-1, or say batched = False"
            )


@contextmanager
def naming_member(place: int | None) -> Iterator[None]:
    """Say which member of a classroom a refusal is about. A single learner has the place None."""
    try:
        yield
    except ValueError as error:
        if place is not None:
            error.args = (f"member {place} of the classroom: {error}",)
        raise


@lru_cache(maxsize=1)
def _identity(dim: int) -> Array:
    return np.eye(dim)


def _central_differences(function: Callable[[Array], Array], point: Array) -> Array:
    """The Jacobian at one point of a function that takes many, shape (count, n)."""
    steps = _DIFFERENCE * np.maximum(np.abs(point), 1)
    ahead, behind = (function(point + sign * np.diag(steps)) for sign in (1, -1))
    return (ahead - behind).T / (2 * steps)
