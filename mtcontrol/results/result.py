"""The record of a simulation."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array, dot
from mtcontrol.results.accuracy import accuracy
from mtcontrol.results.dynamics import Dynamics, of_format_1
from mtcontrol.results.members import member_fields
from mtcontrol.results.record import Record
from mtcontrol.search.improvement import Terms, terms


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(Record):
    """What happened in each run. No axis is ever squeezed, and the arrays are read-only.

    Column i of a state is what stood before example i. A run that stopped early holds its last
    state; its later examples, labels and feedback are NaN, and its later indices −1. With several
    classes, whatever has the shape of the weights has an axis of classes before its d.

    For a classroom the weights, beliefs, feedback, innovations and estimates have an axis of
    members after that of steps. The error is their root mean square, and the accuracy, tr C and
    the squared bias are their means.

    Attributes
    ----------
    states : (runs, steps + 1, d) array
        The learner's weights θ̂, in the learner's space.
    error : (runs, steps + 1) array
        ‖θ̂ − θ‖, not squared.
    labels : (runs, steps) array
        NaN for a probe.
    indices : (runs, steps) int array
        The pool's rows, and −1 without a pool.
    feedback : (runs, steps) array
        The score or the answer that the teacher received, and NaN where it received none. A sensor
        that measures an array adds its axes. Late feedback stands, with its innovation, beside the
        example that it belongs to.
    innovations, innovation_variances : (runs, steps) arrays
        The score less its prediction, and the variance S predicted for that. NaN where the filter
        made no correction.
    means : (runs, steps + 1, d) array or None
        The belief's mean μ, in the teacher's space.
    covariances : (runs, steps + 1, d, d) array or None
        Its covariance C, where that is uncertain and was small or asked for.
    covariance_trace : (runs, steps + 1) array or None
        tr C, which is kept at any size.
    example_variances : (runs, steps) array or None
        xᵀCx before each example, for the plain learner and an uncertain belief; see :attr:`terms`.
    estimates : dict from str to (runs, steps + 1, ...) array
        Whatever else the observer estimated, by its name.
    lengths : (runs,) int array
        The steps taken.
    diverged : (runs,) bool array
        Which runs were stopped because they blew up.
    target : (d,) array
        θ in the teacher's space.
    learner_target : (runs, d) array
        What ``error`` is measured from.
    maps : (runs, d, d) array or None
        Each run's G, where the channel has a map or a rotation.
    prior_covariance, process_noise : arrays or None
        The C₀ and the Σ_v (a number or a matrix) that a Gaussian observer assumed.
    shown : array
        The examples as they are stored: for a pool, only its distinct rows that were shown, in the
        order of their indices. Use :attr:`examples`.
    dynamics : dict from str to array
        The true and the assumed learner's linear dynamics, which :mod:`mtcontrol.analysis` reads.
    name : str
        The teacher's name in tables and legends.
    seed : int
        Passing it as ``rng`` repeats the simulation.
    settings : dict
        The problem, the teacher and its assumptions, as plain data.
    version : str
        The version of mtcontrol that ran it.
    """

    states: Array
    error: Array
    labels: Array
    indices: Array
    feedback: Array
    innovations: Array
    innovation_variances: Array
    means: Any = None
    covariances: Any = None
    covariance_trace: Any = None
    example_variances: Any = None
    estimates: dict[str, Array] = field(default_factory=dict)
    lengths: Array
    diverged: Array
    target: Array
    learner_target: Array
    maps: Any = None
    prior_covariance: Any = None
    process_noise: Any = None
    shown: Array
    dynamics: dict[str, Array] = None  # type: ignore[assignment]
    name: str
    seed: int
    settings: dict[str, Any]
    version: str

    def __post_init__(self) -> None:
        arrays = {name: a for name, a in vars(self).items() if isinstance(a, np.ndarray)}
        checks.set_fields(self, **{name: checks.read_only(a) for name, a in arrays.items()})
        if self.dynamics is None:
            checks.set_fields(self, dynamics=of_format_1(self.settings))
        for name in ("estimates", "dynamics"):
            frozen = {key: checks.read_only(a) for key, a in getattr(self, name).items()}
            checks.set_fields(self, **{name: frozen})

    @property
    def runs(self) -> int:
        """The number of learners."""
        return len(self.states)

    @property
    def steps(self) -> int:
        """The number of steps asked for; :attr:`lengths` has those taken."""
        return int(self.labels.shape[1])

    @property
    def members(self) -> int | None:
        """The size of the classroom, and None for a single learner."""
        return self.states.shape[2] if self.states.ndim > self.target.ndim + 2 else None

    @property
    def member_errors(self) -> Array:
        """‖θ̂ − θ‖ of each member of a classroom, (runs, steps + 1, members)."""
        self._require_classroom()
        return np.linalg.norm(self.states - self.learner_target[:, None, None], axis=-1)

    def member(self, index: int) -> Result:
        """One member of a classroom as the result of a single learner, to analyse or to draw."""
        if checks.integer("index", index, at_least=0) >= self._require_classroom():
            raise ValueError(f"index must be below the {self.members} members, got {index}")
        return replace(self, **member_fields(self, index))

    @cached_property
    def examples(self) -> Array:
        """The examples in the teacher's space, (runs, steps, d); built on demand for a pool."""
        if self.shown.ndim == 3:
            return self.shown
        taken = self.indices >= 0
        examples = np.full((self.runs, self.steps, self.target.shape[-1]), np.nan)
        examples[taken] = self.shown[np.unique(self.indices[taken], return_inverse=True)[1]]
        return checks.read_only(examples)

    @property
    def probes(self) -> Array:
        """Which steps were probes, a bool array of shape (runs, steps)."""
        return np.isnan(self.labels) & (np.arange(self.steps) < self.lengths[:, None])

    @cached_property
    def covariance_norm(self) -> Array:
        """‖C‖₂, shape (runs, steps + 1). It needs the full covariances."""
        self._require_belief()
        if not self.covariance_trace.any():
            return self.covariance_trace
        if self.covariances is None:
            raise ValueError(
                f"{self.name} did not keep its covariances; pass keep_covariances=True, "
                "or use covariance_trace"
            )
        largest = np.linalg.eigvalsh(self.covariances)[..., -1]
        return checks.read_only(largest.reshape(*self.error.shape, -1).max(axis=-1))

    @property
    def squared_bias(self) -> Array:
        """‖μ − θ‖², the error that the teacher knows of; shape (runs, steps + 1)."""
        self._require_belief()
        squares = np.square(self.means - self.target).reshape(*self.error.shape, -1)
        return squares.sum(axis=-1) / (self.members or 1)

    @property
    def expected_squared_error(self) -> Array:
        """M = ‖μ − θ‖² + tr C, the squared error that the teacher expects; (runs, steps + 1)."""
        return self.squared_bias + self.covariance_trace

    @property
    def terms(self) -> Terms:
        """Lemma 3.1's three terms for each example, as (runs, steps) arrays; NaN for a probe.

        They are the teacher's own, at its belief and at the rate τ that it assumed: it expected
        the squared error to fall by τ times their ``total``.
        """
        self.of_one_learner()._require_belief()
        if (rate := self.dynamics.get("assumed/rate")) is None:
            raise ValueError(f"Lemma 3.1 is about the plain quadratic learner, unlike {self.name}")
        x, mean, variances = self.examples, self.means[:, :-1], self.example_variances
        if variances is None and self.covariances is not None:
            variances = dot(x, (self.covariances[:, :-1] @ x[..., None])[..., 0])
        if variances is None and self.covariance_trace.any():
            raise ValueError(f"{self.name} did not keep its covariances; simulate it again")
        numbers = dot(mean - self.target, x), dot(mean, x) - self.labels
        parts = terms(rate, dot(x, x), 0.0 if variances is None else variances, *numbers)
        return Terms(*(np.where(np.isnan(self.labels), np.nan, part) for part in parts))

    @property
    def translated(self) -> bool:
        """Whether the learner saw a paired pool's translations, and not the :attr:`examples`."""
        named = self.settings["problem"]["examples"]["type"] == "PairedPool"
        return bool(self.settings.get("translated", named))

    @property
    def teacher_states(self) -> Array:
        """Gᵀθ̂, the weights in the teacher's space, where ``means`` is; (runs, steps + 1, d)."""
        if self.translated:
            raise ValueError("a paired pool has no map from the learner's space to the teacher's")
        if self.maps is None:
            return self.states
        return self.states @ (self.maps if self.states.ndim == 3 else self.maps[:, None])

    def examples_to(self, tolerance: float) -> Array:
        """The steps until ‖θ̂ − θ‖ ≤ ``tolerance`` first holds, (runs,); infinity if never."""
        return first_step(self.error <= checks.number("tolerance", tolerance, at_least=0))

    def accuracy(
        self,
        X: Any,
        y: ArrayLike,
        *,
        balanced: bool = False,
        space: Literal["learner", "teacher"] = "learner",
    ) -> Array:
        """The share of a test set that each state classifies correctly, (runs, steps + 1).

        Parameters
        ----------
        X : (N, d) array_like or scipy.sparse matrix
        y : (N,) array_like
            The classes, where the learner has several. Otherwise ±1, also for a learner that was
            taught real labels; a point on the boundary counts as classified +1.
        balanced : bool
            Whether to give the mean of the classes' accuracies.
        space : {"learner", "teacher"}
            The space that ``X`` is in. Points in the teacher's are mapped by each run's G.
        """
        in_teachers = checks.one_of("space", space, ("learner", "teacher")) == "teacher"
        rotation = self.settings["problem"]["channel"]["rotation"]
        if not in_teachers and rotation and rotation["angle"] is None:
            raise ValueError('each run drew a space of its own: give X with space="teacher"')
        states = self.teacher_states if in_teachers else self.states
        if self.members is None:
            return accuracy(states, X, y, checks.flag("balanced", balanced))
        flat = states.reshape(self.runs, -1, states.shape[-1])
        shares = accuracy(flat, X, y, checks.flag("balanced", balanced))
        return shares.reshape(states.shape[:-1]).mean(axis=-1)

    def of_one_learner(self) -> Result:
        """The result itself; a ValueError if it is a classroom's.

        :meta private:
        """
        if self.members is not None:
            raise ValueError(
                f"{self.name} taught a classroom, and this is about one learner; pass "
                "result.member(k)"
            )
        return self

    def dynamics_of(self, whose: str) -> dict[str, Array]:
        """One learner's part of :attr:`dynamics`, which is empty unless it is linear.

        :meta private:
        """
        named = ((name.partition("/"), values) for name, values in self.dynamics.items())
        return {name: values for (owner, _, name), values in named if owner == whose}

    def with_dynamics(self, parts: Dynamics) -> Result:
        """The result with these parts as its :attr:`dynamics`.

        :meta private:
        """
        named = {f"{whose}/{name}": a for whose in parts for name, a in parts[whose].items()}
        return replace(self, dynamics=named)

    def _named(self) -> Mapping[str, Result]:
        return {self.name: self}

    def _require_classroom(self) -> int:
        if self.members is None:
            raise ValueError(f"{self.name} taught a single learner, and so has no members")
        return self.members

    def _require_belief(self) -> None:
        if self.means is None or self.covariance_trace is None:
            raise ValueError(f"{self.name} keeps no belief about the learner's weights")


def first_step(reached: Array) -> Array:
    """The first column at which each row is true, and infinity where none is."""
    return np.where(reached.any(axis=1), reached.argmax(axis=1), np.inf)
