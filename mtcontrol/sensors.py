"""Sensors: what a teacher gets to know of the learner. An observer names one as ``measures``."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.signals.labels import BINARY, Labels

__all__ = ["Sensor"]


@runtime_checkable
class Sensor(Protocol):
    """Any object with ``measure``. The channel loses and delays its measurements like scores."""

    def measure(self, before: Array, after: Array, x: Array, noise: Array) -> Array:
        """What comes back from one example: a number or an array for each run.

        ``before`` and ``after`` are the learner's weights around its update, and ``x`` is the
        example as it saw it, all in its own space. ``noise`` is the channel's draw from N(0, σ²),
        one for each output, for the sensor to add where it belongs.
        """


@dataclass(frozen=True)
class Score:
    """s = θ̂₊ᵀx + w: the learner's noisy output on the example, after its update."""

    def measure(self, before: Array, after: Array, x: Array, noise: Array) -> Array:
        return outputs(after, x) + noise


@dataclass(frozen=True)
class Answer:
    """The label that the learner gave before it saw the true one."""

    labels: Labels = BINARY

    def measure(self, before: Array, after: Array, x: Array, noise: Array) -> Array:
        return self.labels.predict(outputs(before, x))

    def flipped(self, answers: Array, places: Array) -> Array:
        """The answers, each moved on by so many places among the labels."""
        options = np.array(self.labels.options)
        given = (answers[..., None] == options).argmax(axis=-1)
        return options[(given + np.rint(places).astype(int)) % len(options)]


@dataclass(frozen=True)
class OfEachMember:
    """A sensor of one learner on each member of a classroom, on an axis after that of the runs."""

    sensor: Sensor

    def measure(self, before: Array, after: Array, x: Array, noise: Array) -> Array:
        members = zip(*(each.swapaxes(0, 1) for each in (before, after, noise)), strict=True)
        return np.stack([measured(self.sensor, w, v, x, e) for w, v, e in members], axis=1)


@dataclass(frozen=True)
class Readout:
    """A sensor that needs no example, and so reads the start too. It is never lost or late."""

    name: str
    pool: Any = None

    def read(self, weights: Array) -> Array | None:
        """From the weights in the teacher's space: nothing, those, or the pool's outputs."""
        if self.name == "nothing":
            return None
        return weights if self.pool is None else self.pool.outputs(weights)

    def shape(self, weights: tuple[int, ...]) -> tuple[int, ...]:
        """The shape of one run's reading."""
        if self.name == "nothing":
            return ()
        return weights if self.pool is None else (*weights[:-1], len(self.pool))


NAMES = ("nothing", "score", "answer", "outputs", "weights")


def checked(name: str, measures: Any) -> Any:
    """One of the names of the built-in sensors, or a sensor."""
    if isinstance(measures, str):
        return checks.one_of(name, measures, NAMES)
    return checks.instance(name, measures, Sensor, f"one of {list(NAMES)}, or a sensor")


def sensor_for(measures: Any, space: Any, who: str, classroom: bool) -> Any:
    """The sensor that ``measures`` names, on these examples; a ValueError if it does not fit."""
    if measures == "weights" and space.translates:
        raise ValueError(
            f"{who} cannot work on a paired pool: no map brings the learner's weights into the "
            "teacher's space"
        )
    if measures == "outputs" and not space.has_rows:
        raise ValueError(f"{who} needs a pool of examples")
    if not isinstance(measures, str):
        return OfEachMember(measures) if classroom else measures
    if measures in ("score", "answer"):
        return Score() if measures == "score" else Answer(space.labels)
    return Readout(measures, space.translated if measures == "outputs" else None)


def name_of(measures: Any) -> str:
    """What to call a sensor in a message or a record."""
    return measures if isinstance(measures, str) else type(measures).__name__


def is_readout(sensor: Any) -> bool:
    """Whether a sensor works without an example."""
    return not hasattr(sensor, "measure")


def delay_of(sensor: Any, channel: Any) -> int:
    """The steps that a sensor's measurement takes to arrive. A readout is never late."""
    return 0 if is_readout(sensor) else int(channel.delay)


def measured(sensor: Any, before: Array, after: Array, x: Array, noise: Array) -> Array:
    """A sensor's measurement for each run, with NaN where it is masked."""
    name = f"the value of {type(sensor).__name__}.measure"
    arrays = map(checks.read_only, (before, after, x, noise))
    values = checks.with_gaps(name, sensor.measure(*arrays))
    if values.shape[:1] != (len(x),):
        raise ValueError(f"{name} must have a leading axis of runs, got shape {values.shape}")
    if np.count_nonzero(np.isinf(values)) and np.isfinite(after).all():
        raise ValueError(f"{name} must be finite, or NaN where it is lost")
    return values


def measurement_shape(sensor: Any, weights: tuple[int, ...]) -> tuple[int, ...]:
    """The shape of one run's measurement, for weights of this shape."""
    if is_readout(sensor):
        return sensor.shape(weights)
    ones = np.ones((2 + (weights[-1] == 2), *weights))
    x = np.ones((len(ones), weights[-1]))
    with np.errstate(all="ignore"):
        return measured(sensor, ones, ones / 2, x, np.zeros(ones.shape[:-1])).shape[1:]


def outputs(weights: Array, x: Array) -> Array:
    """wᵀx for each run, and for each row where the weights have several."""
    return np.vecdot(weights, x if weights.ndim == x.ndim else x[:, None])
