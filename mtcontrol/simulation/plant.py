"""The learner's half of the loop: the true learner behind the true channel, and its sensor."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol import _checks, sensors
from mtcontrol._checks import Array
from mtcontrol._random import Stream, generator
from mtcontrol.channel import Disturbance, draw_maps, mapped, rotate
from mtcontrol.learners.protocol import first_state, learn
from mtcontrol.problem import Problem
from mtcontrol.signals import Batch, Examples
from mtcontrol.signals.state import for_each_run, with_parts


@dataclass(frozen=True, eq=False)
class PlantState(Batch):
    """Each run's learner, with its map G (None for the identity) and its target."""

    learner: Any
    G: Array | None
    target: Array

    @property
    def error(self) -> Array:
        """‖θ̂ − θ‖ for each run, over all the weights."""
        miss = (self.learner.weights - self.target).reshape(len(self.target), -1)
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
        return PlantState(first_state(problem.learner, weights), maps, target)

    def step(
        self, state: PlantState, examples: Examples, noise: Disturbance
    ) -> tuple[PlantState, Any]:
        """The learners after these examples, and the one thing that the teacher may measure."""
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
        feedback[noise.lost] = np.nan
        return after, feedback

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
        if self.source.translates:
            return self.source.translated.rows(examples.index)
        x = mapped(state.G, examples.x)
        return rotate(x, noise.angle_noise) if self.problem.channel.rotation else x


def _starting_weights(initial: ArrayLike, runs: int, shape: tuple[int, ...]) -> Array:
    weights = _checks.numeric("initial", initial)
    if weights.shape not in (shape, (runs, *shape)):
        raise ValueError(
            f"initial must have shape {shape}, or {(runs, *shape)} with a row for each run; "
            f"got {weights.shape}"
        )
    return np.broadcast_to(_checks.array("initial", weights, weights.shape), (runs, *shape))
