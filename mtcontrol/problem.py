"""A teaching problem: the truth that a simulation runs on."""

from __future__ import annotations

import warnings
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.adapters.declarations import DeclaredLearner
from mtcontrol.adapters.learner import adapt_learner
from mtcontrol.channel import Channel
from mtcontrol.example_space import Space
from mtcontrol.goals import EUCLIDEAN, Distance, Loss
from mtcontrol.labels import checked_labels
from mtcontrol.model import Model
from mtcontrol.protocols import Learner
from mtcontrol.signals import Gaussian, isotropic_normal


class StabilityWarning(UserWarning, RuntimeWarning):
    """A warning that the learner's weights can diverge, or have diverged."""


@dataclass(frozen=True, eq=False)
class Problem:
    """A teaching problem: a learner, its target, the examples that may be shown, and a channel.

    The *teacher's space* and the *learner's space* are the coordinates in which each sees examples
    and weights. They are the same, unless the channel has a map G from the first to the second, or
    the examples are a :class:`~mtcontrol.spaces.PairedPool`.

    To vary one part, use ``dataclasses.replace(problem, channel=...)``.

    Parameters
    ----------
    learner : Learner
        The true learner, or a :class:`Classroom` of them.
    target : (d,) array_like or None
        The weights θ to be taught, in the teacher's space. With several classes their shape is
        (classes, d). The target may be None if the goal is a loss.
    examples : Space
        What the teacher may show, and with which labels: a box, a ball, a pool or your own.
    prior : Gaussian, optional
        The distribution of the learner's starting weights, in the teacher's space. The default is
        N(0, I), or a narrower normal distribution for a network.
    channel : Channel, optional
        The default is a perfect channel.
    learner_target : (d,) array_like, optional
        The weights from which the error is measured, in the learner's space. The default is Gθ. A
        paired pool has no map G, so with one you must give them.
    goal : Distance or mtcontrol.goals.Loss, optional
        How the error is measured; see :mod:`mtcontrol.goals`. The default is ‖θ̂ − θ‖.

    Warns
    -----
    StabilityWarning
        If τ‖x‖² > 2 for some example, which then amplifies a quadratic learner's error.

    See Also
    --------
    simulate, compare : Run teachers on a problem.

    Examples
    --------
    >>> box = mt.Box(-2.5, 2.5, dim=3, bias=True)
    >>> mt.Problem(mt.QuadraticLearner(0.01), target=[0, 0.43, -0.47], examples=box).dim
    3
    """

    learner: Learner
    target: Any
    examples: Space
    prior: Gaussian = None  # type: ignore[assignment]
    channel: Channel = None  # type: ignore[assignment]
    _: KW_ONLY
    learner_target: Array | None = None
    goal: Distance | Loss = EUCLIDEAN

    def __post_init__(self) -> None:
        checks.instance("learner", self.learner, Learner, "a learner, such as QuadraticLearner")
        checks.instance("examples", self.examples, Space, "a Box, a Ball, a Pool or another Space")
        check_labels(self.learner, self.examples)
        checks.instance("goal", self.goal, Distance | Loss, "one of mt.goals, such as Distance()")
        shape = self.target_shape
        if self.target is None and not self.goal.is_loss:
            raise TypeError("target must be the weights to teach, unless the goal is a goals.Loss")
        checks.set_fields(
            self,
            target=None if self.target is None else checks.array("target", self.target, shape),
            prior=self._default_prior() if self.prior is None else self.prior,
            channel=Channel() if self.channel is None else self.channel,
        )
        check_prior(self.prior, shape[-1])
        self._check_channel()
        self._check_learner_target()
        self._check_goal()
        warn_if_unstable(self.learner, self.examples.translated)

    @property
    def dim(self) -> int:
        """The dimension d of the teacher's space."""
        return self.examples.dim

    @property
    def learner_dim(self) -> int:
        """The dimension of the learner's space. Only with a paired pool can it differ from d."""
        return self.examples.translated.dim

    @property
    def learner_shape(self) -> tuple[int, ...]:
        """The shape of one run's weights, which is (d,), (classes, d) or (members, d)."""
        return DeclaredLearner(self.learner).weights_shape(self.learner_dim, self.examples.labels)

    @property
    def target_shape(self) -> tuple[int, ...]:
        """The shape of the target, and of one learner's weights in the teacher's space."""
        return DeclaredLearner(self.learner).target_shape(self.dim, self.examples.labels)

    def _default_prior(self) -> Gaussian:
        """Weights of size 1 would drive the tanh of a wide layer to ±1."""
        layers = DeclaredLearner(self.learner).layers
        variance = 1 / np.mean([self.dim, *layers.hidden]) if layers else 1.0
        return isotropic_normal(self.target_shape[-1], float(variance))

    def _check_channel(self) -> None:
        channel, space = (
            checks.instance("channel", self.channel, Channel, "a Channel"),
            self.examples,
        )
        for name, matrix, dim in (
            ("map", channel.map, self.learner_dim),
            ("process_noise", channel.process_noise, self.learner_shape[-1]),
            ("example_noise", channel.example_noise, self.learner_dim),
        ):
            if np.ndim(matrix):
                checks.square(f"the channel's {name}", matrix, dim)
        has_map = channel.map is not None or channel.rotation is not None
        if space.translates and has_map:
            raise ValueError("channel must have no map or rotation: a paired pool translates")
        if (space.translates or has_map) and DeclaredLearner(self.learner).has_output:
            raise ValueError(
                "a map, a rotation and a paired pool need a learner whose output is wᵀx, but "
                f"{self.learner} computes its own"
            )
        if channel.rotation and space.free_dim < 2:
            raise ValueError(
                f"the channel's rotation needs two free coordinates, got {space.free_dim}"
            )
        for name in ("flip_probability", "temperature"):
            if vars(channel)[name] and space.labels.kind == "real":
                raise ValueError(f"the channel's {name} needs binary labels or classes")
        if channel.delay and DeclaredLearner(self.learner).needs_answer:
            raise ValueError(
                f"the channel must have no delay, as what {self.learner} learns depends on the "
                "answers that a delay would hide"
            )

    def _check_learner_target(self) -> None:
        if self.learner_target is not None:
            shape = (*self.target_shape[:-1], self.learner_shape[-1])
            clean = checks.array("learner_target", self.learner_target, shape)
            checks.set_fields(self, learner_target=clean)
        elif self.examples.translates and self.target is not None:
            raise ValueError("learner_target must be given with a paired pool, which has no map")

    def _check_goal(self) -> None:
        goal: Any = self.goal
        if not goal.is_euclidean and self.examples.translates:
            raise ValueError(
                "goal must have no metric and be no loss on a paired pool, as no map brings the "
                "learner's weights into the teacher's space"
            )
        if goal.is_loss:
            if DeclaredLearner(self.learner).members:
                raise ValueError("goal must be a Distance for a classroom, and not a Loss")
            checks.rows("the goal's X", goal.X[:1], self.dim)
            self.examples.labels.checked("the goal's y", goal.y, len(goal.y))
            goal.for_learner(adapt_learner(self.learner, self.examples))
        elif goal.metric is not None:
            checks.square("the goal's metric", goal.metric, self.target_shape[-1])


def check_prior(prior: Gaussian, dim: int) -> None:
    """Refuse a prior that is no Gaussian over so many weights."""
    checks.instance("prior", prior, Gaussian, "a Gaussian")
    if prior.dim != dim:
        raise ValueError(f"prior must have the target's dimension {dim}, got {prior.dim}")


def check_labels(learner: Learner, space: Space) -> None:
    """Refuse a learner that says which labels it takes, if the space has others."""
    declared = DeclaredLearner(learner)
    for member in declared.members:
        check_labels(member, space)
    kinds = declared.label_kinds
    if kinds is not None and checked_labels(space.labels).kind not in kinds:
        raise ValueError(
            f"learner {learner} takes {' or '.join(kinds)} labels, but the examples have "
            f"{space.labels}; change the loss, or the space's labels="
        )


def warn_if_unstable(learner: Learner, space: Space) -> None:
    """Warn of a learner, or of the first member of a classroom, that can diverge."""
    declared = DeclaredLearner(learner)
    if not (declared.descent or declared.members):
        return
    whole = adapt_learner(learner, space)
    for place, model in enumerate(whole.members or [whole]):
        if reason := _why_unstable(model, space.max_squared_norm):
            message = f"member {place} of the classroom: {reason}" if whole.members else reason
            warnings.warn(message, StabilityWarning, stacklevel=4)
            return


def _why_unstable(model: Model, longest: float) -> str | None:
    """Whether the longest example puts a pole of a least-squares learner outside |z| ≤ 1."""
    if not model.is_least_squares:
        return None
    A, b, constant = model.dynamics.recursion(model.template)
    along_x = A[0] + longest * np.outer(b[0], np.eye(1, b.shape[1]))
    pole = np.abs(np.linalg.eigvals(along_x)).max()
    if not constant or pole <= 1 + 2 * checks.ROUND_OFF:
        return None
    if model.rate is None:
        return f"the longest example gives the learner a pole of size {pole:.3g}, so it can diverge"
    return (
        f"rate × ‖x‖² reaches {model.rate * longest:.3g}, above 2, so the learner can diverge; "
        f"a rate of at most {2 / longest:.3g} is stable in Lyapunov's sense"
    )
