"""Sensors: what a teacher gets to know of the learner. An observer names one as ``measures``."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from mtcontrol._plumbing.arrays import Array

__all__ = ["Sensor"]


@runtime_checkable
class Sensor(Protocol):
    """The interface of a sensor, which says what feedback the teacher gets.

    Any object with a ``measure`` method will do. The channel loses and delays its measurements, as
    it does scores.
    """

    def measure(self, before: Array, after: Array, x: Array, noise: Array) -> Array:
        """What comes back from one example: a number or an array for each run.

        ``before`` and ``after`` are the learner's weights before and after its update, and ``x`` is
        the example as the learner saw it. All three are in the learner's space. ``noise`` is the
        channel's draw from N(0, σ²), one for each output, for the sensor to add where it belongs.
        """


def _read_nothing(weights: Array) -> None:
    return None


@dataclass(frozen=True, eq=False)
class Measurement:
    """What one teacher measures, in the form that the loop uses.

    Attributes
    ----------
    name, shape
        What messages and records call it, and its shape for one run.
    measure
        The sensor's method, as in :class:`Sensor`. It is None for the answer, which the channel
        draws, and for a *readout*, which needs no example. A readout sees the start too, and is
        never lost or late.
    read
        A readout's value, from the weights in the teacher's space. Any other sensor reads None.
    """

    name: str
    shape: tuple[int, ...]
    measure: Callable[[Array, Array, Array, Array], Array] | None = None
    read: Callable[[Array], Array | None] = _read_nothing
    is_answer: bool = False

    @property
    def is_readout(self) -> bool:
        """Whether it works without an example."""
        return self.measure is None and not self.is_answer
