"""A teaching problem: the truth that a simulation runs on."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, field

import numpy as np

from mtcontrol import _checks
from mtcontrol._checks import Array
from mtcontrol.channel import Channel
from mtcontrol.learners import Learner, QuadraticLearner
from mtcontrol.signals import Gaussian
from mtcontrol.spaces import PairedPool, Space
from mtcontrol.spaces.space import Region


class StabilityWarning(UserWarning, RuntimeWarning):
    """The learner can diverge, or it has."""


@dataclass(frozen=True, eq=False)
class Problem:
    """Who is taught what, from which examples, and through which channel.

    To vary one part, use ``dataclasses.replace(problem, channel=...)``.

    Parameters
    ----------
    learner : Learner
        The true learner.
    target : (d,) array_like
        The classifier θ to be taught, in the teacher's space.
    examples : Box, Ball, Pool or LatentSpace
        What the teacher may show.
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
    """

    learner: Learner
    target: Array
    examples: Space
    prior: Gaussian = None  # type: ignore[assignment]
    channel: Channel = None  # type: ignore[assignment]
    learner_target: Array | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        _checks.instance("learner", self.learner, Learner, "a learner, such as QuadraticLearner")
        _checks.instance("examples", self.examples, Space, "a Box, Ball, Pool or LatentSpace")
        _checks.settle(self, target=_checks.array("target", self.target, (self.dim,)))
        if self.prior is None:
            _checks.settle(self, prior=Gaussian(np.zeros(self.dim), np.eye(self.dim)))
        if self.channel is None:
            _checks.settle(self, channel=Channel())
        check_prior(self.prior, self.dim)
        self._check_channel()
        self._check_learner_target()
        warn_if_unstable(self.learner, self._seen_by_learner)

    @property
    def dim(self) -> int:
        """The dimension d of the teacher's space."""
        return self.examples.dim

    @property
    def learner_dim(self) -> int:
        """The dimension of the learner's space, which only a paired pool can make differ."""
        return self._seen_by_learner.dim

    @property
    def _seen_by_learner(self) -> Space:
        return self.examples.translated if isinstance(self.examples, PairedPool) else self.examples

    def _check_channel(self) -> None:
        channel = _checks.instance("channel", self.channel, Channel, "a Channel")
        for name in ("map", "process_noise"):
            if np.ndim(getattr(channel, name)):
                _checks.square(f"the channel's {name}", getattr(channel, name), self.learner_dim)
        if isinstance(self.examples, PairedPool) and (channel.map is not None or channel.rotation):
            raise ValueError("channel must have no map or rotation: a paired pool translates")
        free = self.examples.free_dim if isinstance(self.examples, Region) else self.dim
        if channel.rotation and free < 2:
            raise ValueError(f"the channel's rotation needs two free coordinates, got {free}")

    def _check_learner_target(self) -> None:
        if self.learner_target is not None:
            clean = _checks.array("learner_target", self.learner_target, (self.learner_dim,))
            _checks.settle(self, learner_target=clean)
        elif isinstance(self.examples, PairedPool):
            raise ValueError("learner_target must be given with a paired pool, which has no map")


def check_prior(prior: Gaussian, dim: int) -> None:
    """Refuse a prior that is no Gaussian on the teacher's space."""
    _checks.instance("prior", prior, Gaussian, "a Gaussian")
    if prior.dim != dim:
        raise ValueError(f"prior must have the examples' dimension {dim}, got {prior.dim}")


def warn_if_unstable(learner: Learner, space: Space) -> None:
    """Warn where some example gives F = I − τxxᵀ a pole outside the unit circle."""
    if not isinstance(learner, QuadraticLearner):
        return
    gain = learner.rate * space.max_squared_norm
    if gain > 2 * (1 + _checks.ROUND_OFF):
        warnings.warn(
            f"rate × ‖x‖² reaches {gain:.3g}, above 2, so the learner can diverge; "
            f"a rate of at most {2 / space.max_squared_norm:.3g} is stable",
            StabilityWarning,
            stacklevel=4,
        )
