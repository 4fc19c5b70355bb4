"""The learner's half of the loop: the true learner behind the true channel, and its sensor."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol import sensors
from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.streams import Stream, generator
from mtcontrol.channel import Disturbance, Noise, draw_maps, mapped, rotate
from mtcontrol.learners.protocol import first_state, learn
from mtcontrol.problem import Problem
from mtcontrol.signals import Batch, Examples
from mtcontrol.signals.state import for_each_run, with_parts


@dataclass(frozen=True, eq=False)
class PlantState(Batch):
    """Each run's learner, with its map G (None for the identity) and its target.

    ``in_transit`` is the feedback that a delay still holds back, the oldest first.
    """

    learner: Any
    G: Array | None
    target: Array
    in_transit: Array | None = None

    @property
    def error(self) -> Array:
        """‖θ̂ − θ‖ for each run, over all the weights; of a classroom, the root mean square."""
        weights, target = self.learner.weights, self.target
        if weights.ndim > target.ndim:
            return np.sqrt(np.square(weights - target[:, None]).sum(axis=-1).mean(axis=-1))
        miss = (weights - target).reshape(len(target), -1)
        return np.sqrt(np.vecdot(miss, miss))


@dataclass(frozen=True)
class Plant:
    """A problem's learner, shown examples from ``source`` and measured by one sensor."""

    problem: Problem
    source: Any
    sensor: Any

    def init(self, seed: int, runs: int, initial: ArrayLike | None) -> PlantState:
        """The learners at ``initial``, or at draws from the prior that are mapped by G."""
        problem = self.problem
        maps = draw_maps(problem.channel, seed, runs, problem.dim)
        if initial is not None:
            weights = _starting_weights(initial, runs, problem.learner_shape)
        elif problem.learner_dim != problem.dim:
            raise ValueError("initial must be given: the prior is not of the learner's dimension")
        else:
            weights = mapped(maps, np.array([self._drawn(seed, run) for run in range(runs)]))
        if problem.learner_target is None:
            target = mapped(maps, for_each_run(problem.target, runs))
        else:
            target = for_each_run(problem.learner_target, runs)
        in_transit = None
        if delay := sensors.delay_of(self.sensor, problem.channel):
            shape = sensors.measurement_shape(self.sensor, problem.learner_shape)
            in_transit = np.zeros((runs, delay, *shape))
        return PlantState(first_state(problem.learner, weights), maps, target, in_transit)

    def step(
        self, state: PlantState, examples: Examples, noise: Disturbance
    ) -> tuple[PlantState, Any]:
        """The learners after these examples, and the measurement that reaches the teacher now."""
        x = self._as_seen(state, examples, noise)
        seen = examples if x is examples.x else examples.replaced(x=x)
        learner = learn(self.problem.learner, state.learner, seen)
        if noise.process_noise is not None:
            drift = (noise.process_noise.T * ~examples.probe).T
            learner = with_parts(learner, {"weights": learner.weights + drift})
        after, weights = state.replaced(learner=learner), learner.weights
        if sensors.is_readout(self.sensor):
            return after, self.read(after)
        before = state.learner.weights
        feedback = sensors.measured(self.sensor, before, weights, seen.x, noise.feedback_noise)
        if noise.flip is not None and hasattr(self.sensor, "flipped"):
            feedback = self.sensor.flipped(feedback, noise.flip)
        if state.in_transit is not None:
            line = np.concatenate([state.in_transit, feedback[:, None]], axis=1)
            feedback, after = line[:, 0].copy(), after.replaced(in_transit=line[:, 1:])
        feedback[noise.lost] = np.nan
        return after, feedback

    def noise(self, seed: int, runs: int) -> Noise:
        """What the channel will add to these runs."""
        problem = self.problem
        return Noise(
            problem.channel, seed, runs, problem.learner_shape, problem.examples.translated
        )

    def read(self, state: PlantState) -> Array | None:
        """What can be measured without an example: the weights, or the outputs on the pool."""
        if not sensors.is_readout(self.sensor):
            return None
        return self.sensor.read(
            mapped(None if state.G is None else state.G.mT, state.learner.weights)
        )

    def _drawn(self, seed: int, run: int) -> Array:
        rng, shape = generator(seed, run, Stream.START), self.problem.learner_shape
        return np.reshape([self.problem.prior.sample(rng) for _ in np.ndindex(shape[:-1])], shape)

    def _as_seen(self, state: PlantState, examples: Examples, noise: Disturbance) -> Array:
        x = self.source.translated.rows(examples.index) if self.source.translates else examples.x
        x = mapped(state.G, x if noise.example_noise is None else x + noise.example_noise)
        return rotate(x, noise.angle_noise) if self.problem.channel.rotation else x


def _starting_weights(initial: ArrayLike, runs: int, shape: tuple[int, ...]) -> Array:
    weights = checks.numeric("initial", initial)
    if weights.shape not in (shape, (runs, *shape)):
        raise ValueError(
            f"initial must have shape {shape}, or {(runs, *shape)} with a row for each run; "
            f"got {weights.shape}"
        )
    return np.broadcast_to(checks.array("initial", weights, weights.shape), (runs, *shape))
