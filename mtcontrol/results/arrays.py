"""The arrays of a result, and what follows from them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array, dot
from mtcontrol.controllers.least_squares import Terms, terms
from mtcontrol.goals import Distance, require_euclidean
from mtcontrol.labels import BINARY, Classes
from mtcontrol.log import Log, log_of_runs
from mtcontrol.results.accuracy import accuracy, accuracy_by
from mtcontrol.results.dynamics import Dynamics, of_format_1
from mtcontrol.results.outputs import rebuilt_output
from mtcontrol.signals import ON_LAST_FEEDBACK


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ResultArrays:
    """All of a :class:`Result` that its tables, plots and files are made from."""

    states: Array
    error: Array
    labels: Array
    indices: Array
    feedback: Array
    innovations: Array
    innovation_variances: Array
    answers: Any = None
    answer_probabilities: Any = None
    means: Any = None
    covariances: Any = None
    covariance_trace: Any = None
    example_variances: Any = None
    estimates: dict[str, Array] = field(default_factory=dict)
    lengths: Array
    diverged: Array
    target: Any
    learner_target: Any
    metric: Any = None
    maps: Any = None
    prior_covariance: Any = None
    process_noise: Any = None
    shown: Array
    dynamics: dict[str, Array] = None  # type: ignore[assignment]
    outputs_on: Any = None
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
            frozen = {key: checks.read_only(a) for key, a in vars(self)[name].items()}
            checks.set_fields(self, **{name: frozen})

    @property
    def runs(self) -> int:
        """The number of runs."""
        return len(self.states)

    @property
    def steps(self) -> int:
        """The number of steps that were asked for. :attr:`lengths` has each run's own number."""
        return int(self.labels.shape[1])

    @property
    def members(self) -> int | None:
        """The size of the classroom, and None for a single learner."""
        return self.states.shape[2] if self.states.ndim > len(self.target_shape) + 2 else None

    @property
    def target_shape(self) -> tuple[int, ...]:
        """The shape of the target, and of one learner's weights in the teacher's space."""
        return self.states.shape[2:] if self.target is None else self.target.shape

    @property
    def classes(self) -> int | None:
        """The number of classes, and None for binary or real labels."""
        rows = self.target_shape[0] if len(self.target_shape) == 2 else None
        return self.settings.get("classes", rows)

    @property
    def goal_is_loss(self) -> bool:
        """Whether ``error`` is a loss on a data set, and not a distance from the target."""
        return (self.settings["problem"].get("goal") or {}).get("type") == "Loss"

    @property
    def member_errors(self) -> Array:
        """The error of each member of a classroom, (runs, steps + 1, members)."""
        self._require_classroom()
        e = self.states - self.learner_target[:, None, None]
        if self.metric is not None and self.maps is not None:
            e = e @ self.maps[:, None]
        return self._goal.error(e.reshape(-1, e.shape[-1])).reshape(e.shape[:-1])

    def member(self, index: int) -> Self:
        """One member of a classroom as the result of a single learner, to analyse or to draw."""
        if checks.integer("index", index, at_least=0) >= self._require_classroom():
            raise ValueError(f"index must be below the {self.members} members, got {index}")
        return replace(self, **_member_fields(self, index))

    @cached_property
    def examples(self) -> Array:
        """The examples in the teacher's space, (runs, steps, d); built on demand for a pool."""
        if self.shown.ndim == 3:
            return self.shown
        taken = self.indices >= 0
        examples = np.full((self.runs, self.steps, self.shown.shape[-1]), np.nan)
        examples[taken] = self.shown[np.unique(self.indices[taken], return_inverse=True)[1]]
        return checks.read_only(examples)

    @property
    def probes(self) -> Array:
        """Which steps were probes, a bool array of shape (runs, steps)."""
        return np.isnan(self.labels) & (np.arange(self.steps) < self.lengths[:, None])

    @cached_property
    def covariance_norm(self) -> Array:
        """‖C‖₂, the largest eigenvalue of the belief's covariance; shape (runs, steps + 1).

        The result must have kept its covariances.
        """
        self._require_belief()
        if not self.covariance_trace.any():
            return self.covariance_trace
        largest = np.linalg.eigvalsh(self._require_covariances())[..., -1]
        return checks.read_only(largest.reshape(*self.error.shape, -1).max(axis=-1))

    @property
    def squared_bias(self) -> Array:
        """‖μ − θ‖², the squared distance of the estimate from the target; (runs, steps + 1)."""
        self._require_belief()
        e = self.means - self.with_distance().target
        squares = e * (e if self.metric is None else e @ self.metric)
        return squares.reshape(*self.error.shape, -1).sum(axis=-1) / (self.members or 1)

    @property
    def expected_squared_error(self) -> Array:
        """M = ‖μ − θ‖² + tr C, the squared error that the teacher expects; (runs, steps + 1).

        If the goal has a metric, both terms are measured in that metric, and the result must have
        kept its covariances.
        """
        if self.metric is None or not np.any(self.covariance_trace):
            return self.squared_bias + self.covariance_trace
        spread = self._goal.spread(self._require_covariances()).reshape(*self.error.shape, -1)
        return self.squared_bias + spread.sum(axis=-1) / (self.members or 1)

    @property
    def terms(self) -> Terms:
        """The exploration, exploitation and regularisation terms of each example.

        Each is a (runs, steps) array, with NaN for a probe; see
        :class:`~mtcontrol.controllers.Terms`. They are computed from the teacher's belief and the
        rate τ that it assumed, so the teacher expected the squared error to fall by τ times their
        ``total``.
        """
        self.of_one_learner()._require_belief()
        require_euclidean("Lemma 3.1", self.with_distance()._goal)
        if (rate := self.dynamics.get("assumed/rate")) is None:
            raise ValueError(f"Lemma 3.1 is about the LMS learner, unlike {self.name}")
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
        """Gᵀθ̂, the true weights in the teacher's space, to compare with ``means``.

        The shape is (runs, steps + 1, d).
        """
        if self.with_states().translated:
            raise ValueError("a paired pool has no map from the learner's space to the teacher's")
        if self.maps is None:
            return self.states
        return self.states @ (self.maps if self.states.ndim == 3 else self.maps[:, None])

    def log(self) -> Log:
        """The trials as a :class:`Log`, in which each run, or classroom member, is a subject.

        It has the answers, if the teacher measured them or the channel has a temperature, and
        otherwise the scores that the teacher received.
        """
        kind, responses = self.settings["measures"], self.feedback
        if self.answers is not None:
            kind, responses = "answer", self.answers
        labels = Classes(self.classes) if self.classes else None
        return log_of_runs(self.examples, self.labels, kind, responses, self.lengths, labels)

    def examples_to(self, tolerance: float) -> Array:
        """The number of steps until each run's error is first at most ``tolerance``.

        The shape is (runs,). A run that never gets there has the value infinity.
        """
        error = self.with_states().error
        return first_step(error <= checks.number("tolerance", tolerance, at_least=0))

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
            The true classes, if the learner has several. Otherwise the labels are ±1, even if the
            learner was taught real labels, and a point on the boundary counts as classified +1.
        balanced : bool
            Whether to give the mean of the classes' accuracies.
        space : {"learner", "teacher"}
            The space that ``X`` is in. Points in the teacher's space are mapped by each run's G.
        """
        in_teachers = checks.one_of("space", space, ("learner", "teacher")) == "teacher"
        rotation = self.with_states().settings["problem"]["channel"]["rotation"]
        if not in_teachers and rotation and rotation["angle"] is None:
            raise ValueError('each run drew a space of its own: give X with space="teacher"')
        states = self.teacher_states if in_teachers else self.states
        if not self.has_linear_output:
            labels, X = (
                Classes(self.classes) if self.classes else BINARY,
                checks.rows("X", X, self.shown.shape[-1]),
            )
            return accuracy_by(
                self.compute_outputs, labels, states, X, y, checks.flag("balanced", balanced)
            )
        if self.members is None:
            return accuracy(states, X, y, checks.flag("balanced", balanced))
        flat = states.reshape(self.runs, -1, states.shape[-1])
        shares = accuracy(flat, X, y, checks.flag("balanced", balanced))
        return shares.reshape(states.shape[:-1]).mean(axis=-1)

    def of_one_learner(self) -> Self:
        """The result itself; a ValueError if it is a classroom's.

        :meta private:
        """
        if self.members is not None:
            raise ValueError(
                f"{self.name} taught a classroom, and this is about one learner; pass "
                "result.member(k)"
            )
        return self

    @property
    def has_states(self) -> bool:
        """Whether the true weights are known. They are unknown in the replay of a log."""
        return self.settings.get("initial") != "unknown"

    def with_states(self) -> Self:
        """The result itself; a ValueError if it is the replay of a log.

        :meta private:
        """
        if not self.has_states:
            raise ValueError(
                f"{self.name} has no true weights and no errors, as a log holds none; its means "
                "are the observer's estimates"
            )
        return self

    def with_distance(self) -> Self:
        """The result itself; a ValueError if its error is no distance from a target.

        :meta private:
        """
        if self.goal_is_loss:
            raise ValueError(
                f"the goal of {self.name} is a loss, but a distance from a target is needed here"
            )
        return self

    @property
    def has_linear_output(self) -> bool:
        """Whether the learner's output is wᵀx."""
        return self.settings.get("linear_output", True)

    def compute_outputs(self, weights: Array, X: Array) -> Array:
        """The outputs on the rows of X, for several weights of a learner with its own output.

        :meta private:
        """
        return (self.outputs_on or rebuilt_output(self.settings, self.name))(weights, X)

    def dynamics_of(self, whose: str) -> dict[str, Array]:
        """One learner's part of :attr:`dynamics`, which is empty unless it is linear.

        :meta private:
        """
        named = ((name.partition("/"), values) for name, values in self.dynamics.items())
        return {name: values for (owner, _, name), values in named if owner == whose}

    def with_dynamics(self, parts: Dynamics) -> Self:
        """The result with these parts as its :attr:`dynamics`.

        :meta private:
        """
        named = {f"{whose}/{name}": a for whose in parts for name, a in parts[whose].items()}
        return replace(self, dynamics=named)

    @cached_property
    def _goal(self) -> Distance:
        return Distance(self.metric)

    def _require_covariances(self) -> Array:
        if self.covariances is None:
            raise ValueError(
                f"{self.name} did not keep its covariances; pass keep_covariances=True, "
                "or use covariance_trace"
            )
        return self.covariances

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


_OF_EACH = ("states", "answers", "means", "covariances", *ON_LAST_FEEDBACK.values())


def _member_fields(result: ResultArrays, k: int) -> dict[str, Any]:
    """The fields in which member k's result differs from the classroom's."""
    fields: dict[str, Any] = {name: _part(vars(result)[name], k) for name in _OF_EACH}
    if result.feedback.ndim > 2:
        fields["feedback"] = _part(result.feedback, k)
    if result.covariance_trace is not None and result.covariance_trace.any():
        C = fields["covariances"]
        fields["covariance_trace"] = None if C is None else C.trace(axis1=-2, axis2=-1)
    settings = {whose: _alone(result.settings[whose], k) for whose in ("problem", "assumed")}
    return fields | {
        "name": f"{result.name}, member {k}",
        "error": result.member_errors[..., k],
        "estimates": {name: _part(values, k) for name, values in result.estimates.items()},
        "dynamics": {
            f"{whose}/{name}": values
            for whose in ("true", "assumed")
            for name, values in result.dynamics_of(f"{whose} {k}").items()
        },
        "settings": result.settings | settings,
    }


def _part(values: Array | None, k: int) -> Array | None:
    return None if values is None else values[:, :, k]


def _alone(settings: dict[str, Any], k: int) -> dict[str, Any]:
    """A large classroom's members are not described one by one."""
    members = settings["learner"].get("learners")
    return settings | {"learner": members[k] if isinstance(members, list) else {"type": "member"}}
