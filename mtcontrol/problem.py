"""A teaching problem: the truth that a simulation runs on."""

from __future__ import annotations

import warnings
from contextlib import nullcontext
from dataclasses import dataclass, field

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.channel import Channel
from mtcontrol.learners import Learner
from mtcontrol.learners.classroom import naming_member
from mtcontrol.learners.model import Model
from mtcontrol.learners.protocol import members_of, weights_shape
from mtcontrol.signals import Gaussian
from mtcontrol.signals.gaussian import standard_normal
from mtcontrol.signals.labels import checked_labels
from mtcontrol.spaces import Space


class StabilityWarning(UserWarning, RuntimeWarning):
    """The learner can diverge, or it has."""


@dataclass(frozen=True, eq=False)
class Problem:
    """Who is taught what, from which examples, and through which channel.

    To vary one part, use ``dataclasses.replace(problem, channel=...)``.

    Parameters
    ----------
    learner : Learner
        The true learner, or a :class:`Classroom` of them.
    target : (d,) array_like
        The classifier θ to be taught, in the teacher's space; (classes, d) with several classes.
    examples : Space
        What the teacher may show, and with which labels: a box, a ball, a pool or your own.
    prior : Gaussian, optional
        The distribution of the learner's start, in the teacher's space. The default is N(0, I).
    channel : Channel, optional
        The default is a perfect channel.
    learner_target : (d,) array_like, optional
        What the error is measured from, in the learner's space. The default is Gθ; a paired pool
        has no G, and needs it.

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
    target: Array
    examples: Space
    prior: Gaussian = None  # type: ignore[assignment]
    channel: Channel = None  # type: ignore[assignment]
    learner_target: Array | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        checks.instance("learner", self.learner, Learner, "a learner, such as QuadraticLearner")
        checks.instance("examples", self.examples, Space, "a Box, a Ball, a Pool or another Space")
        check_labels(self.learner, self.examples)
        checks.set_fields(
            self,
            target=checks.array("target", self.target, (*self.examples.labels.shape, self.dim)),
        )
        if self.prior is None:
            checks.set_fields(self, prior=standard_normal(self.dim))
        if self.channel is None:
            checks.set_fields(self, channel=Channel())
        check_prior(self.prior, self.dim)
        self._check_channel()
        self._check_learner_target()
        warn_if_unstable(self.learner, self.examples.translated)

    @property
    def dim(self) -> int:
        """The dimension d of the teacher's space."""
        return self.examples.dim

    @property
    def learner_dim(self) -> int:
        """The dimension of the learner's space, which only a paired pool can make differ."""
        return self.examples.translated.dim

    @property
    def learner_shape(self) -> tuple[int, ...]:
        """The shape of one run's weights: (d,), (classes, d) or (members, d)."""
        return weights_shape(self.learner, self.examples.labels, self.learner_dim)

    def _check_channel(self) -> None:
        channel = checks.instance("channel", self.channel, Channel, "a Channel")
        for name in ("map", "process_noise", "example_noise"):
            if np.ndim(getattr(channel, name)):
                checks.square(f"the channel's {name}", getattr(channel, name), self.learner_dim)
        if self.examples.translates and (channel.map is not None or channel.rotation):
            raise ValueError("channel must have no map or rotation: a paired pool translates")
        free = getattr(self.examples, "free_dim", self.dim)
        if channel.rotation and free < 2:
            raise ValueError(f"the channel's rotation needs two free coordinates, got {free}")
        if channel.flip_probability and self.examples.labels.kind == "real":
            raise ValueError("the channel's flip_probability needs binary labels or classes")

    def _check_learner_target(self) -> None:
        if self.learner_target is not None:
            shape = (*self.examples.labels.shape, self.learner_dim)
            clean = checks.array("learner_target", self.learner_target, shape)
            checks.set_fields(self, learner_target=clean)
        elif self.examples.translates:
            raise ValueError("learner_target must be given with a paired pool, which has no map")


def check_prior(prior: Gaussian, dim: int) -> None:
    """Refuse a prior that is no Gaussian on the teacher's space."""
    checks.instance("prior", prior, Gaussian, "a Gaussian")
    if prior.dim != dim:
        raise ValueError(f"prior must have the examples' dimension {dim}, got {prior.dim}")


def check_labels(learner: Learner, space: Space) -> None:
    """Refuse a learner that says which labels it takes, if the space has others."""
    for member in members_of(learner):
        check_labels(member, space)
    kinds = getattr(learner, "label_kinds", None)
    if kinds is not None and checked_labels(space.labels).kind not in kinds:
        raise ValueError(
            f"learner {learner} takes {' or '.join(kinds)} labels, but the examples have "
            f"{space.labels}; change the loss, or the space's labels="
        )


def warn_if_unstable(learner: Learner, space: Space) -> None:
    """Warn of a learner, or of the first member of a classroom, that can diverge."""
    members = members_of(learner)
    for place, each in enumerate(members or [learner]):
        with naming_member(place) if members else nullcontext():
            reason = _why_unstable(each, space)
        if reason:
            message = f"member {place} of the classroom: {reason}" if members else reason
            warnings.warn(message, StabilityWarning, stacklevel=4)
            return


def _why_unstable(learner: Learner, space: Space) -> str | None:
    """Whether the longest example puts a pole of a least-squares learner outside |z| ≤ 1."""
    model, longest = Model.on(learner, space), space.max_squared_norm
    if not model.least_squares or not (recursion := model.recursion(model.fresh)).constant:
        return None
    along_x = recursion.A[0] + longest * np.outer(recursion.b[0], np.eye(1, recursion.b.shape[1]))
    if (pole := np.abs(np.linalg.eigvals(along_x)).max()) <= 1 + 2 * checks.ROUND_OFF:
        return None
    if model.rate is None:
        return f"the longest example gives the learner a pole of size {pole:.3g}, so it can diverge"
    return (
        f"rate × ‖x‖² reaches {model.rate * longest:.3g}, above 2, so the learner can diverge; "
        f"a rate of at most {2 / longest:.3g} is stable in Lyapunov's sense"
    )
