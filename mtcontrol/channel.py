"""The channel: how an example reaches the learner, and how a score or an answer comes back."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass
from functools import cache
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array, square_root
from mtcontrol._plumbing.streams import Stream, generator
from mtcontrol.model import Model
from mtcontrol.states import for_each_run

# Loose enough for a map that was computed in single precision.
_ORTHONORMAL_TO = 1e-6
_BLOCK = 1024
_LONGEST_DELAY = 10_000


@dataclass(frozen=True)
class NoisyRotation:
    """A noisy map, which rotates the last two coordinates of each example by the angle φ + z.

    The angle φ is fixed for a run, and defines that run's map G. The noise z is drawn anew for each
    example. This is the imperfect map of the SMTL paper's §4.2.1.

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
        checks.set_fields(self, variance=checks.number("variance", self.variance, at_least=0))
        if self.angle is not None:
            checks.set_fields(self, angle=checks.number("angle", self.angle))


class Disturbance(NamedTuple):
    """What chance adds to a step; the arrays may have an axis of steps after that of runs.

    ``answer_noise`` is added to the outputs from which an answer is taken. ``flip`` then moves the
    answer on by so many places among the labels, and is 0 for a right one.
    """

    feedback_noise: Array
    lost: Array
    angle_noise: Array
    process_noise: Array | None
    example_noise: Array | None = None
    flip: Array | None = None
    answer_noise: Array | None = None


@dataclass(frozen=True, eq=False)
class Channel:
    """What lies between the teacher and the learner. It can add noise, and delay or lose feedback.

    The learner sees Gx for the example x, and sends back the score s = θ̂₊ᵀGx + w. By default the
    channel is perfect: the map G is the identity, and there is no noise, delay or loss.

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
        An orthonormal matrix G from the teacher's space to the learner's. The teacher does not know
        it.
    rotation : NoisyRotation, optional
        A rotation with noise, applied after ``map``.
    example_noise : float or (d, d) array_like
        The covariance of noise that is added to each example, before any map or rotation. A number
        is the variance of each coordinate, except the bias of a box or a ball. On a paired pool the
        noise is added to the translation.
    flip_probability : float
        The chance that an answer comes back as a different label from the one that the learner
        gave.
    delay : int
        How many more examples are shown before a score or an answer arrives; at most 10,000.
    temperature : float
        How randomly the learner answers. Above 0, an answer is drawn from softmax(o/temperature),
        where o holds the learner's outputs. With two labels, it is +1 with the chance
        1/(1 + exp(−o/temperature)). At 0 the learner gives the label that it favours.
    """

    noise_variance: float = 0.0
    _: KW_ONLY
    loss_probability: float = 0.0
    process_noise: float | Array = 0.0
    map: Array | None = None
    rotation: NoisyRotation | None = None
    example_noise: float | Array = 0.0
    flip_probability: float = 0.0
    delay: int = 0
    temperature: float = 0.0

    def __post_init__(self) -> None:
        loss = checks.number("loss_probability", self.loss_probability, at_least=0, at_most=1)
        flip = checks.number("flip_probability", self.flip_probability, at_least=0, at_most=1)
        checks.set_fields(
            self,
            noise_variance=checks.number("noise_variance", self.noise_variance, at_least=0),
            loss_probability=loss,
            process_noise=checks.variance_or_covariance("process_noise", self.process_noise),
            map=None if self.map is None else _orthonormal("map", self.map),
            example_noise=checks.variance_or_covariance("example_noise", self.example_noise),
            flip_probability=flip,
            delay=checks.integer("delay", self.delay, at_least=0),
            temperature=checks.number("temperature", self.temperature, at_least=0),
        )
        if self.delay > _LONGEST_DELAY:
            raise ValueError(f"delay must be at most {_LONGEST_DELAY:,} steps, got {self.delay:,}")
        if self.rotation is not None:
            checks.instance("rotation", self.rotation, NoisyRotation, "a NoisyRotation")

    @property
    def angle_variance(self) -> float:
        """The variance of the rotation's angle, and 0 without a rotation."""
        return self.rotation.variance if self.rotation else 0.0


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
    """The disturbances of several runs, drawn in order of time.

    The learners' weights have the shape ``weights``, and they see examples from ``space``.
    """

    def __init__(
        self, channel: Channel, seed: int, runs: int, weights: tuple[int, ...], space: Any
    ) -> None:
        self._channel, self._runs, self._weights, self._space = channel, runs, weights, space
        self._generators = cache(lambda stream: [generator(seed, k, stream) for k in range(runs)])
        self._roots = {
            stream: square_root(spread)
            for stream, spread in (
                (Stream.PROCESS_NOISE, channel.process_noise),
                (Stream.EXAMPLE_NOISE, channel.example_noise),
            )
            if isinstance(spread, np.ndarray)
        }

    def each_step(self, steps: int) -> Iterator[Disturbance]:
        """One step at a time. They are drawn in blocks, so that a long run needs no more memory."""
        for first in range(0, steps, _BLOCK):
            block = self.draw(min(_BLOCK, steps - first))
            by_step = [repeat(None) if part is None else part.swapaxes(0, 1) for part in block]
            yield from map(Disturbance, *by_step)

    def draw(self, steps: int) -> Disturbance:
        """The next steps, on an axis after that of the runs."""
        channel, loss = self._channel, self._channel.loss_probability
        outputs = (*answers_shape(self._weights, self._space.labels), *self._space.labels.shape)
        lost = self._drawn(
            Stream.FEEDBACK_LOSS, loss, (steps,), lambda rng: rng.random(steps) < loss
        )
        return Disturbance(
            self._normal(Stream.FEEDBACK_NOISE, channel.noise_variance, steps, *outputs),
            lost.astype(bool),
            self._normal(Stream.ANGLE_NOISE, channel.angle_variance, steps),
            self._vectors(Stream.PROCESS_NOISE, channel.process_noise, steps, *self._weights),
            self._example_noise(steps),
            self._flips(steps),
            self._answer_noise((steps, *outputs)),
        )

    def _answer_noise(self, shape: tuple[int, ...]) -> Array | None:
        """With Gumbel noise, the greatest output follows the softmax. Two differ by a logistic."""
        if not (T := self._channel.temperature):
            return None
        draw = (
            np.random.Generator.gumbel if self._space.labels.shape else np.random.Generator.logistic
        )
        return self._drawn(Stream.ANSWER_NOISE, T, shape, lambda rng: draw(rng, 0, T, shape))

    def _example_noise(self, steps: int) -> Array | None:
        spread = self._channel.example_noise
        noise = self._vectors(Stream.EXAMPLE_NOISE, spread, steps, self._space.dim)
        return noise if noise is None or np.ndim(spread) else noise * _unpinned(self._space)

    def _flips(self, steps: int) -> Array | None:
        """One uniform draw says both whether an answer is wrong, and which other label it is."""
        if not (chance := self._channel.flip_probability):
            return None
        labels = self._space.labels
        shape = (steps, *answers_shape(self._weights, labels))
        draws = self._drawn(Stream.WRONG_ANSWER, chance, shape, lambda rng: rng.random(shape))
        return np.where(draws < chance, 1 + np.floor(draws / chance * (len(labels.options) - 1)), 0)

    def _vectors(self, stream: Stream, spread: float | Array, *shape: int) -> Array | None:
        if stream in self._roots:
            return self._normal(stream, 1.0, *shape) @ self._roots[stream]
        return self._normal(stream, float(spread), *shape) if spread else None

    def _normal(self, stream: Stream, variance: float, *shape: int) -> Array:
        return self._drawn(stream, variance, shape, lambda rng: rng.normal(0, variance**0.5, shape))

    def _drawn(
        self, stream: Stream, size: float, shape: tuple[int, ...], sample: Callable[[Any], Array]
    ) -> Array:
        if not size:
            return np.broadcast_to(0.0, (self._runs, *shape))
        return np.array([sample(rng) for rng in self._generators(stream)])


def _unpinned(space: Any) -> Array:
    """1 for each coordinate of a space's examples, but 0 for a pinned one."""
    return 1.0 * (np.arange(space.dim) >= space.dim - space.free_dim)


def example_covariance(noise: float | Array, space: Any) -> Array:
    """The ``example_noise`` of a channel as a matrix."""
    return np.asarray(noise) if np.ndim(noise) else np.diag(noise * _unpinned(space))


def answers_shape(weights: tuple[int, ...], labels: Any) -> tuple[int, ...]:
    """The shape of one run's answers: one, or one from each member of a classroom."""
    return weights[: -1 - len(labels.shape)]


def deliver(channel: Channel, x: Array, maps: Array | None, noise: Disturbance) -> Array:
    """The examples as the learners see them: with any noise added, then mapped, then turned."""
    x = mapped(maps, x if noise.example_noise is None else x + noise.example_noise)
    return rotate(x, noise.angle_noise) if channel.rotation else x


def score(model: Model, before: Array, after: Array, x: Array, noise: Array) -> Array:
    """s = θ̂₊ᵀx + w: the learner's noisy output on the example, after its update."""
    return model.output(after, x) + noise


def answer(model: Model, before: Array, x: Array, noise: Disturbance) -> Array:
    """The label that the learner gives before it sees the true one."""
    outputs = model.output(before, x)
    given = model.labels.predict(
        outputs if noise.answer_noise is None else outputs + noise.answer_noise
    )
    return given if noise.flip is None else _flip(given, noise.flip, model.labels)


def answer_probabilities(outputs: Array, labels: Any, temperature: float, flip: float) -> Array:
    """The chance that :func:`answer` gives each of ``labels.options``, on a last axis."""
    if not temperature:
        chances = 1.0 * (labels.predict(outputs)[..., None] == labels.options)
    else:
        logits = (outputs if labels.shape else np.stack([outputs, 0 * outputs], -1)) / temperature
        chances = np.exp(logits - np.logaddexp.reduce(logits, -1, keepdims=True))
    return (1 - flip) * chances + flip * (1 - chances) / (len(labels.options) - 1)


def send_back(
    feedback: Any, in_transit: Array | None, noise: Disturbance
) -> tuple[Array, Array | None]:
    """The feedback that reaches the teacher now, and what a delay still holds back after that."""
    if in_transit is not None:
        line = np.concatenate([in_transit, feedback[:, None]], axis=1)
        feedback, in_transit = line[:, 0].copy(), line[:, 1:]
    feedback[noise.lost] = np.nan
    return feedback, in_transit


def _flip(answers: Array, places: Array, labels: Any) -> Array:
    """The answers, each moved on by so many places among the labels."""
    options = np.array(labels.options)
    given = (answers[..., None] == options).argmax(axis=-1)
    return options[(given + np.rint(places).astype(int)) % len(options)]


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
    matrix = checks.square(name, value)
    deviation = np.abs(matrix.T @ matrix - np.eye(len(matrix))).max()
    if deviation > _ORTHONORMAL_TO:
        raise ValueError(f"{name} must be orthonormal, but GᵀG is off I by {deviation:.2g}")
    return matrix
