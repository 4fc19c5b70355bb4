"""What travels along the wires of the block diagram: examples, states, beliefs and the context."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, Self, SupportsIndex, TypeVar

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array, square_root
from mtcontrol._plumbing.streams import Stream, generator
from mtcontrol.adapters.learner import adapt_learner, with_rate
from mtcontrol.goals import EUCLIDEAN
from mtcontrol.model import Model
from mtcontrol.states import CONSTANT, filled, given_parts, map_leaves, select, with_parts

T = TypeVar("T")

#: The index of an example that comes from no pool.
NO_ROW = -1
#: The fields of a belief that are about the last feedback, each with its name in a result.
ON_LAST_FEEDBACK = {
    "innovation": "innovations",
    "innovation_variance": "innovation_variances",
    "answer_probabilities": "answer_probabilities",
}


@dataclass(frozen=True, eq=False)
class PerRun:
    """A record in which row k of every array belongs to run k. Other fields are shared.

    A record that a saved lesson can hold has a name in that file, ``_stored_as``, which stays the
    same when the class is renamed or moved.
    """

    def select(self, runs: int | Array) -> Self:
        """Keep the runs at these positions. A single integer drops the axis of runs."""
        return select(self, runs)

    def as_batch(self) -> Self:
        """Give the record of one run a leading axis of runs, of length 1."""
        return self.map(lambda values: values[None])

    def map(self, function: Callable[[Array], Array]) -> Self:
        """Apply ``function`` to every array, in nested records too, in the order of the fields."""

        def on_arrays(leaf: Any) -> Any:
            return function(np.asarray(leaf)) if isinstance(leaf, np.ndarray | np.generic) else leaf

        return map_leaves(on_arrays, self)

    def replaced(self, **changes: object) -> Self:
        """A copy with these fields changed. It is ``dataclasses.replace``, only quicker."""
        record = object.__new__(type(self))
        object.__setattr__(record, "__dict__", self.__dict__ | changes)
        return record


@dataclass(frozen=True, eq=False)
class Example:
    """One example for the learner.

    Parameters
    ----------
    x : (d,) array_like
        The features, in the teacher's space.
    y : float or None
        The label, which must be among those of the space: by default −1 or +1. A probe has none.
    index : int, optional
        The row of the pool that ``x`` comes from.
    probe : bool
        Whether this is a probe. The teacher gets feedback on a probe, and the learner learns
        nothing from it. It counts as a step.
    """

    x: Array
    y: float | None = None
    _: KW_ONLY
    index: int | None = None
    probe: bool = False

    def __post_init__(self) -> None:
        checks.set_fields(
            self, x=checks.array("x", self.x, ("d",)), probe=checks.flag("probe", self.probe)
        )
        if self.index is not None:
            checks.set_fields(self, index=checks.integer("index", self.index, at_least=0))
        if self.probe:
            if self.y is not None:
                raise ValueError(f"y must be None for a probe, which has no label; got {self.y}")
        elif self.y is None:
            raise ValueError("y must be the label, got None; an example without one is probe=True")
        else:
            checks.set_fields(self, y=checks.number("y", self.y))


@dataclass(frozen=True, eq=False)
class Examples(PerRun):
    """One example for each run.

    Parameters
    ----------
    x : (runs, d) array
    y : (runs,) array
        The labels, and NaN for a probe.
    index : (runs,) int array, optional
        Each example's row in the pool, or −1 if there is no pool.
    """

    x: Array
    y: Array
    index: Array = None  # type: ignore[assignment]

    _stored_as = "examples"

    def __post_init__(self) -> None:
        if self.index is None:
            object.__setattr__(self, "index", _no_rows(np.asarray(self.x).shape[:1]))

    @staticmethod
    def stack(examples: Sequence[Example]) -> Examples:
        """Gather the examples of single runs."""
        return Examples(
            np.array([example.x for example in examples]),
            np.array([np.nan if example.probe else example.y for example in examples]),
            np.array([NO_ROW if example.index is None else example.index for example in examples]),
        )

    @property
    def probe(self) -> Array:
        """Which of the examples are probes, shape (runs,)."""
        return np.isnan(self.y)

    def of_run(self, run: int) -> Example:
        """The example at one position."""
        probe, index = bool(self.probe[run]), int(self.index[run])
        return Example(
            self.x[run],
            None if probe else self.y[run],
            index=None if index == NO_ROW else index,
            probe=probe,
        )

    def overwritten(self, runs: Array, others: Examples) -> Examples:
        """A copy in which these runs have the other examples."""
        merged = self.map(np.array)
        merged.x[runs], merged.y[runs], merged.index[runs] = others.x, others.y, others.index
        return merged


@lru_cache(maxsize=4)
def _no_rows(shape: tuple[int, ...]) -> Array:
    return checks.read_only(np.full(shape, NO_ROW))


@dataclass(frozen=True, eq=False)
class Gaussian:
    """A normal distribution N(μ, C).

    Parameters
    ----------
    mean : (d,) array_like
    covariance : (d, d) array_like
        Symmetric and positive semidefinite. It may be singular, or zero if the starting weights are
        known. With several classes, each row of the weights is drawn independently from this
        distribution.
    """

    mean: Array
    covariance: Array

    # The v of a distribution N(0, vI) that holds no matrix.
    _isotropic = 0.0

    def __post_init__(self) -> None:
        mean = checks.array("mean", self.mean, ("d",))
        covariance = checks.covariance("covariance", self.covariance, len(mean))
        checks.set_fields(self, mean=mean, covariance=covariance)

    @property
    def dim(self) -> int:
        """The dimension d."""
        return len(self.mean)

    def sample(self, rng: np.random.Generator) -> Array:
        """One draw, shape (d,)."""
        z = rng.standard_normal(self.dim)
        return self.mean + (self._root * z if self._root.ndim == 1 else self._root @ z)

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        """Copy or send N(0, vI) as two numbers, as its d × d entries may not fit in memory."""
        if self._isotropic:
            return isotropic_normal, (self.dim, self._isotropic)
        return super().__reduce_ex__(protocol)

    @cached_property
    def _root(self) -> Array:
        """The square root of C, or just its diagonal where that is all."""
        if checks.is_diagonal(self.covariance):
            return np.sqrt(np.maximum(self.covariance.diagonal(), 0))
        return square_root(self.covariance)


def isotropic_normal(dim: int, variance: float = 1.0) -> Gaussian:
    """N(0, vI) in O(d) time and memory: each row of vI is a window onto one vector with one v."""
    line = variance * np.eye(1, 2 * dim - 1, dim - 1)[0]
    identity = np.lib.stride_tricks.sliding_window_view(line, dim)
    normal, mean = object.__new__(Gaussian), checks.read_only(np.zeros(dim))
    checks.set_fields(normal, mean=mean, covariance=identity[::-1])
    checks.set_fields(normal, _root=np.full(dim, variance**0.5), _isotropic=variance)
    return normal


@dataclass(frozen=True, eq=False)
class LearnerState(PerRun):
    """The state of a quadratic, logistic, momentum or attentive learner.

    The state of any other learner may have other fields.

    Attributes
    ----------
    weights : (..., d) array
        The learner's weights: θ̂ in the SMTL paper, w in the AMT paper.
    velocity : (..., d) array or None
        The velocity v of a learner with momentum, also called the concept momentum.
    information : (..., d) array or None
        The information I of a learner with attention: its accumulated squared gradients.
    """

    weights: Array
    velocity: Array | None = None
    information: Array | None = None

    _stored_as = "learner state"


@dataclass(frozen=True, eq=False)
class Belief(PerRun):
    """What an observer knows of the learner, in the teacher's space.

    The shapes are those of one run, as a controller and a lesson see them. Inside an observer every
    array has a leading axis of runs. A field is None if the observer does not estimate it.

    Attributes
    ----------
    mean : (d,) array
        The estimate μ of the learner's weights; (classes, d) with several classes.
    covariance : (d, d) array
        Its covariance C; with several classes, one for each row.
    certain : bool
        Whether the teacher takes μ to be exact, so that C is zero.
    velocity : (d,) array
        The estimated velocity of a learner with momentum; see :class:`LearnerState`.
    information : (d,) array
        The estimated information of a learner with attention.
    memory
        Any other learner's estimated state, without its weights; see :attr:`learner_state`.
    state_covariance : (n, n) array
        The joint covariance of the weights and the memory, if the memory is uncertain too. If the
        weights of several classes depend on each other, it covers all their rows.
    outputs : (N,) array
        The estimate μᵀx of the learner's output on each row of a pool.
    output_variances : (N,) array
        The variance xᵀCx of each of those estimates.
    innovation : float
        The last feedback minus its prediction, or NaN if no feedback was used.
    innovation_variance : float
        The variance S that was predicted for the innovation, or NaN likewise.
    answer_probabilities : (labels,) array
        The chance that was predicted for each answer to the last example, from the lowest label to
        the highest. It is NaN before the first example.
    rate : float
        The estimated rate τ of a learner with the quadratic loss.
    process_noise : float
        The estimate of q in Σ_v = qI. ``Greedy`` and ``Planner`` use this and ``rate`` in place of
        the assumed values.
    members : tuple of Belief
        For a classroom, the belief about each member. The mean, the covariance, the innovation and
        the estimates then have an axis of members.
    mixture
        Where the rate is not known, a belief for each of several ``rates``, with their
        ``probabilities``. ``Greedy`` then averages over those ``beliefs``.
    estimates : dict from str to number or array
        Whatever else the observer estimates. Each is recorded in ``Result.estimates``.
    """

    mean: Any = None
    covariance: Any = None
    _: KW_ONLY
    certain: bool = field(default=False, metadata=CONSTANT)
    velocity: Any = field(default=None, repr=False)
    information: Any = field(default=None, repr=False)
    memory: Any = field(default=None, repr=False)
    state_covariance: Any = field(default=None, repr=False)
    outputs: Any = field(default=None, repr=False)
    output_variances: Any = field(default=None, repr=False)
    innovation: Any = field(default=None, repr=False)
    innovation_variance: Any = field(default=None, repr=False)
    answer_probabilities: Any = field(default=None, repr=False)
    rate: Any = field(default=None, repr=False)
    process_noise: Any = field(default=None, repr=False)
    members: Any = field(default=None, repr=False)
    mixture: Any = field(default=None, repr=False)
    estimates: Any = field(default=None, repr=False)

    _stored_as = "belief"

    @staticmethod
    def exactly(state: Any) -> Belief:
        """The belief that the learner is in this state, without any uncertainty."""
        shape = np.shape(state.weights)
        nothing = filled(0.0, (*shape, shape[-1]))
        return Belief(state.weights, nothing, certain=True).with_memory(state)

    @property
    def learner_state(self) -> Any:
        """The estimate, as a state that a learner can step from."""
        if self.memory is None:
            return LearnerState(self.mean, self.velocity, self.information)
        return with_parts(self.memory, {"weights": self.mean})

    def with_memory(self, state: Any) -> Self:
        """A copy of this belief with the memory of ``state``, which is all but its weights."""
        if type(state) is LearnerState:
            return self.replaced(velocity=state.velocity, information=state.information)
        return self.replaced(memory=with_parts(state, {"weights": None}))


@dataclass(frozen=True, eq=False, kw_only=True)
class Context:
    """What the loop tells a teacher's blocks: the teacher's assumptions, and the current step.

    It holds nothing of the true learner. A controller gets the context of one run. In a block that
    works on all runs at once, ``run`` and ``available`` have a leading axis of runs, and
    ``select(k).rng`` is run k's generator.

    Attributes
    ----------
    learner
        The learner that the teacher assumes.
    space
        Where the examples may come from.
    target : (d,) array or None
        The weights θ to be taught; (classes, d) with several classes.
    goal
        What is to be lowered; see :mod:`mtcontrol.goals`.
    prior : Gaussian
        The assumed distribution of the learner's starting weights.
    noise_variance : float
        The assumed variance σ² of the feedback's noise.
    example_noise : float or (d, d) array
        The assumed covariance of the noise on each example.
    angle_variance : float or None
        The assumed variance of a noisy rotation's angle. It is None if the channel also has a map,
        which hides from the teacher which plane is rotated.
    flip_probability : float
        The assumed chance that the channel changes an answer.
    temperature : float
        The assumed temperature of the answers.
    drift : float or (d, d) array
        The channel's process noise, if the channel has a temperature, as the channel of a fitted
        learner does. Otherwise the teacher is not told the process noise, and this is 0.
    step : int
        How many examples have been shown, probes included.
    seed : int
        The simulation's seed.
    run : int
        This run's index.
    available : (N,) bool array or None
        The rows that may still be shown, where the pool forbids repeats. For a learner with
        mini-batches they are those that are not yet in its batch.
    observer
        The teacher's own observer, for a controller that looks ahead: the observer says what will
        be measured, and how the belief will change.
    members : tuple of Context
        For a classroom, the context of each member alone. Otherwise it is empty.
    """

    learner: Any
    space: Any
    target: Array
    prior: Gaussian = field(repr=False)
    noise_variance: float
    step: int
    seed: int
    run: Any
    available: Array | None = field(repr=False)
    observer: Any = field(default=None, repr=False)
    goal: Any = field(default=EUCLIDEAN, repr=False)
    example_noise: float | Array = field(default=0.0, repr=False)
    angle_variance: float | None = field(default=0.0, repr=False)
    flip_probability: float = field(default=0.0, repr=False)
    temperature: float = field(default=0.0, repr=False)
    drift: float | Array = field(default=0.0, repr=False)
    # The loop's own fields: the learner in the form that the built-in blocks use, the contexts of
    # a classroom's members or the place of this one among them, and whose random numbers these are.
    model: Model = field(default=None, repr=False)  # type: ignore[assignment]
    of_members: tuple[Context, ...] = field(default=(), repr=False)
    member: int | None = field(default=None, repr=False)
    stream: Stream = field(default=Stream.CONTROLLER, repr=False)
    _generators: dict[int, Any] = field(default_factory=dict, init=False, repr=False)
    _computed: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        if self.model is None or self.model.learner is not self.learner:
            checks.set_fields(self, model=adapt_learner(self.learner, self.space))

    @property
    def members(self) -> tuple[Context, ...]:
        """The context of each member of a classroom, at the current step."""
        place = self.step, self.run, self.available, self.stream
        return tuple(each.at(*place) for each in self.of_members)

    @property
    def disturbed(self) -> bool:
        """Whether the learner is assumed to see a noisy version of each example."""
        return bool(self.angle_variance or np.any(self.example_noise))

    @property
    def rng(self) -> np.random.Generator:
        """A random generator for this run and this call of a block.

        Drawing from it changes no other random numbers in the simulation.
        """
        if np.ndim(self.run):
            raise ValueError("several runs have no single rng; use context.select(k).rng")
        if (run := int(self.run)) not in self._generators:
            # One controller serves all members of a classroom, while each has its own observer.
            member = None if self.stream is Stream.CONTROLLER else self.member
            self._generators[run] = generator(self.seed, run, self.stream, self.step, member)
        return self._generators[run]

    def select(self, runs: int | Array | None) -> Self:
        """The context of some of the runs. An integer drops the axis of runs, and None adds it."""
        available = None if self.available is None else self.available[runs]
        selected = self.at(self.step, np.asarray(self.run)[runs], available, self.stream)
        # Each selection by a controller starts its stream afresh, which seeded results rely on.
        if self.stream is not Stream.CONTROLLER:
            checks.set_fields(selected, _generators=self._generators)
        return selected

    def at(
        self, step: int, run: Any, available: Array | None, stream: Stream = Stream.CONTROLLER
    ) -> Self:
        """The same assumptions for another call, at another place in the lesson."""
        context = object.__new__(type(self))
        fields = context.__dict__
        fields.update(self.__dict__, step=step, run=run, available=available, stream=stream)
        fields["_generators"] = {}
        return context

    def after(self, examples: Examples) -> Self:
        """The context of the next step, once these examples have been shown."""
        return self.at(self.step + 1, self.run, self.left_after(examples), self.stream)

    def left_after(self, examples: Examples) -> Array | None:
        """What is ``available`` to the runs once they have been shown these examples."""
        if self.available is None:
            return None
        available, taught = self.available.copy(), np.flatnonzero(~examples.probe)
        available[taught, examples.index[taught]] = False
        return available

    def assuming_lms(self, who: str) -> Self:
        """This context for a block that needs the LMS learner; see :meth:`Model.as_lms`."""
        model = self.model.as_lms(who)
        return self if model is self.model else replace(self, model=model)

    def at_rate(self, rate: float) -> Self:
        """This context for the same learner with another rate."""
        if rate not in self._computed:
            self._computed[rate] = replace(self, learner=with_rate(self.learner, rate))
        return self._computed[rate].at(self.step, self.run, self.available, self.stream)

    def once(self, function: Callable[[Context], T]) -> T:
        """``function(self)``, computed once in a lesson. It may depend on the assumptions alone."""
        if function not in self._computed:
            self._computed[function] = function(self)
        return self._computed[function]

    def believed_state(self, belief: Belief, weights: Array | None = None) -> Any:
        """The assumed learners at a belief's mean, or at ``weights``, with the believed memory.

        Any part of the memory that the belief lacks is that of a learner who has seen nothing.
        """
        model, weights = self.model, belief.mean if weights is None else weights
        if not model.has_memory:
            return with_parts(model.template, {"weights": weights})
        if belief.memory is not None:
            return with_parts(belief.memory, {"weights": weights})
        needed = given_parts(model.template).keys()
        known = given_parts(belief.learner_state) | {"weights": weights}
        known = {name: part for name, part in known.items() if name in needed}
        return with_parts(model.template if known.keys() == needed else model.init(weights), known)
