"""What a teacher knows besides its belief."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.streams import Stream, generator
from mtcontrol.signals.example import Examples
from mtcontrol.signals.gaussian import Gaussian


@dataclass(frozen=True, eq=False, kw_only=True)
class Context:
    """The teacher's assumptions and its place in the lesson. It holds nothing of the true learner.

    A controller gets the context of one run. In a block that works on all runs at once, ``run``
    and ``available`` have a leading axis of runs, and ``select(k).rng`` is run k's generator.

    Attributes
    ----------
    learner
        The learner that the teacher assumes.
    space
        Where the examples may come from.
    target : (d,) array
        The classifier θ to be taught; (classes, d) with several classes.
    prior : Gaussian
        The assumed distribution of the learner's start.
    noise_variance : float
        The assumed variance σ² of the feedback's noise.
    example_noise, angle_variance, flip_probability
        The assumed levels of the channel's other noises. The variance of a rotation's angle is
        None behind a map, which hides the plane that it turns.
    step : int
        How many examples have been shown, probes included.
    seed, run : int
        The simulation's seed and this run's index.
    available : (N,) bool array or None
        The rows that may still be shown, where the pool forbids repeats.
    observer
        The teacher's own observer, for a controller that looks ahead: it says what will be
        measured, and how a belief moves.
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
    model: Any = field(default=None, repr=False)
    example_noise: float | Array = field(default=0.0, repr=False)
    angle_variance: float | None = field(default=0.0, repr=False)
    flip_probability: float = field(default=0.0, repr=False)
    of_members: tuple[Context, ...] = field(default=(), repr=False)

    @property
    def members(self) -> tuple[Context, ...]:
        """Each member's assumptions, at this place in the lesson."""
        return tuple(each.at(self.step, self.run, self.available) for each in self.of_members)

    @property
    def disturbed(self) -> bool:
        """Whether the learner is assumed to see a noisy version of each example."""
        return bool(self.angle_variance or np.any(self.example_noise))

    @cached_property
    def rng(self) -> np.random.Generator:
        """A generator for this run and this step, whose draws disturb no other."""
        if np.ndim(self.run):
            raise ValueError("a batch of runs has no single rng; use context.select(k).rng")
        return generator(self.seed, int(self.run), Stream.CONTROLLER, self.step)

    def select(self, runs: int | Array | None) -> Self:
        """Index the axis of runs: an integer drops it, and None adds it."""
        available = None if self.available is None else self.available[runs]
        return self.at(self.step, np.asarray(self.run)[runs], available)

    def at(self, step: int, run: Any, available: Array | None) -> Self:
        """The same assumptions at another place in the lesson."""
        fields = self.__dict__ | {"step": step, "run": run, "available": available}
        fields.pop("rng", None)
        context = object.__new__(type(self))
        object.__setattr__(context, "__dict__", fields)
        return context

    def left_after(self, examples: Examples) -> Array | None:
        """What is ``available`` to a batch of runs once they have been shown these examples."""
        if self.available is None:
            return None
        available, taught = self.available.copy(), np.flatnonzero(~examples.probe)
        available[taught, examples.index[taught]] = False
        return available
