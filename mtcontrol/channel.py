"""The channel: what happens to examples and feedback between teacher and learner."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np

from mtcontrol import _checks
from mtcontrol._checks import Array
from mtcontrol._random import Stream, generator
from mtcontrol.search.arrays import square_root
from mtcontrol.signals import Batch
from mtcontrol.signals.state import for_each_run

# Loose enough for a map that was computed in single precision.
_ORTHONORMAL_TO = 1e-6
_BLOCK = 1024


@dataclass(frozen=True)
class NoisyRotation:
    """The imperfect map of the SMTL paper's §4.2.1: the last two coordinates turn by φ + z.

    The angle φ is fixed for a run, and defines its map G. The error z is new for each example.

    Parameters
    ----------
    variance : float
        The variance of z ~ N(0, variance), in rad².
    angle : float, optional
        φ in radians. By default each run draws its own, uniformly from [0, 2π).
    """

    variance: float
    _: KW_ONLY
    angle: float | None = None

    def __post_init__(self) -> None:
        _checks.set_fields(self, variance=_checks.number("variance", self.variance, at_least=0))
        if self.angle is not None:
            _checks.set_fields(self, angle=_checks.number("angle", self.angle))


@dataclass(frozen=True, eq=False)
class Disturbance(Batch):
    """What chance adds to a step; the arrays may have an axis of steps after that of runs."""

    feedback_noise: Array
    lost: Array
    angle_noise: Array
    process_noise: Array | None


@dataclass(frozen=True, eq=False)
class Channel:
    """The true link between teacher and learner. By default it is perfect.

    The learner sees Gx for the example x, and sends back the score s = θ̂₊ᵀGx + w.

    Parameters
    ----------
    noise_variance : float
        The variance σ² of the noise w on the score.
    loss_probability : float
        The chance that a score or an answer never arrives.
    process_noise : float or (d, d) array_like
        The covariance of noise that is added to the learner's weights with each example, in the
        learner's space. A number stands for that multiple of the identity.
    map : (d, d) array_like, optional
        An orthonormal G from the teacher's space to the learner's, unknown to the teacher.
    rotation : NoisyRotation, optional
        A rotation with noise, applied after ``map``.
    """

    noise_variance: float = 0.0
    _: KW_ONLY
    loss_probability: float = 0.0
    process_noise: float | Array = 0.0
    map: Array | None = None
    rotation: NoisyRotation | None = None

    def __post_init__(self) -> None:
        loss = _checks.number("loss_probability", self.loss_probability, at_least=0, at_most=1)
        _checks.set_fields(
            self,
            noise_variance=_checks.number("noise_variance", self.noise_variance, at_least=0),
            loss_probability=loss,
            process_noise=_checks.variance_or_covariance("process_noise", self.process_noise),
            map=None if self.map is None else _orthonormal("map", self.map),
        )
        if self.rotation is not None:
            _checks.instance("rotation", self.rotation, NoisyRotation, "a NoisyRotation")


def draw_maps(channel: Channel, seed: int, runs: int, dim: int) -> Array | None:
    """Each run's G, shape (runs, d, d); None where teacher and learner share their space."""
    if channel.rotation is None:
        return None if channel.map is None else for_each_run(channel.map, runs)
    angles = np.full(runs, channel.rotation.angle or 0.0)
    if channel.rotation.angle is None:
        streams = (generator(seed, run, Stream.FIXED_ANGLE) for run in range(runs))
        angles = np.array([rng.uniform(0, 2 * np.pi) for rng in streams])
    columns = np.eye(dim) if channel.map is None else channel.map.T
    return rotate(for_each_run(columns, runs), angles[:, None]).mT


class Noise:
    """The disturbances of a batch of runs with weights of this shape, drawn in order of time."""

    def __init__(self, channel: Channel, seed: int, runs: int, weights: tuple[int, ...]) -> None:
        self._channel, self._runs, self._weights = channel, runs, weights
        self._generators = cache(lambda stream: [generator(seed, k, stream) for k in range(runs)])
        spread = channel.process_noise
        self._root = square_root(spread) if isinstance(spread, np.ndarray) else None

    def each_step(self, steps: int) -> Iterator[Disturbance]:
        """One step at a time. They are drawn in blocks, so that a long run needs no more memory."""
        for first in range(0, steps, _BLOCK):
            block = vars(self.draw(min(_BLOCK, steps - first))).values()
            by_step = [repeat(None) if part is None else part.swapaxes(0, 1) for part in block]
            yield from map(Disturbance, *by_step)

    def draw(self, steps: int) -> Disturbance:
        """The next steps, on an axis after that of the runs."""
        channel, loss = self._channel, self._channel.loss_probability
        lost = self._drawn(
            Stream.FEEDBACK_LOSS, loss, (steps,), lambda rng: rng.random(steps) < loss
        )
        turning = channel.rotation.variance if channel.rotation else 0
        return Disturbance(
            self._normal(Stream.FEEDBACK_NOISE, channel.noise_variance, steps, *self._weights[:-1]),
            lost.astype(bool),
            self._normal(Stream.ANGLE_NOISE, turning, steps),
            self._process_noise(steps),
        )

    def _process_noise(self, steps: int) -> Array | None:
        if self._root is not None:
            return self._normal(Stream.PROCESS_NOISE, 1.0, steps, *self._weights) @ self._root
        variance = float(self._channel.process_noise)
        return (
            self._normal(Stream.PROCESS_NOISE, variance, steps, *self._weights)
            if variance
            else None
        )

    def _normal(self, stream: Stream, variance: float, *shape: int) -> Array:
        return self._drawn(stream, variance, shape, lambda rng: rng.normal(0, variance**0.5, shape))

    def _drawn(
        self, stream: Stream, size: float, shape: tuple[int, ...], sample: Callable[[Any], Array]
    ) -> Array:
        if not size:
            return np.broadcast_to(0.0, (self._runs, *shape))
        return np.array([sample(rng) for rng in self._generators(stream)])


def mapped(maps: Array | None, vectors: Array) -> Array:
    """Gx for each run, for vectors of shape (runs, ..., d)."""
    if maps is None:
        return vectors
    return (np.expand_dims(maps, tuple(range(1, vectors.ndim - 1))) @ vectors[..., None])[..., 0]


def rotate(x: Array, angle: Array) -> Array:
    """Turn the last two coordinates of vectors of shape (..., d) anticlockwise."""
    cos, sin = np.cos(angle), np.sin(angle)
    turned = np.array(x)
    turned[..., -2] = cos * x[..., -2] - sin * x[..., -1]
    turned[..., -1] = sin * x[..., -2] + cos * x[..., -1]
    return turned


def _orthonormal(name: str, value: Array) -> Array:
    matrix = _checks.square(name, value)
    deviation = np.abs(matrix.T @ matrix - np.eye(len(matrix))).max()
    if deviation > _ORTHONORMAL_TO:
        raise ValueError(f"{name} must be orthonormal, but GᵀG is off I by {deviation:.2g}")
    return matrix
