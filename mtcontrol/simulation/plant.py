"""The learner's half of the loop: the true learner behind the true channel."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol import _checks
from mtcontrol._checks import Array
from mtcontrol._random import Stream, generator
from mtcontrol.channel import Disturbance, draw_maps, mapped, rotate
from mtcontrol.learners.protocol import learn
from mtcontrol.observers.protocol import Measure
from mtcontrol.problem import Problem
from mtcontrol.signals import Batch, Examples, LearnerState
from mtcontrol.signals.batch import for_each_run
from mtcontrol.signals.example import classify
from mtcontrol.spaces import PairedPool, Space


@dataclass(frozen=True, eq=False)
class PlantState(Batch):
    """Each run's learner, with its map G (None for the identity) and its target."""

    learner: LearnerState
    G: Array | None
    target: Array

    @property
    def error(self) -> Array:
        """‖θ̂ − θ‖ for each run."""
        return np.linalg.norm(self.learner.weights - self.target, axis=-1)


@dataclass(frozen=True)
class Plant:
    """A problem's learner, shown examples from ``source`` and measured in one way."""

    problem: Problem
    source: Space
    measures: Measure

    def init(self, seed: int, runs: int, initial: ArrayLike | None) -> PlantState:
        """The learners at ``initial``, or at draws from the prior that are mapped by G."""
        problem = self.problem
        maps = draw_maps(problem.channel, seed, runs, problem.dim)
        if initial is not None:
            weights = _starting_weights(initial, runs, problem.learner_dim)
        elif problem.learner_dim != problem.dim:
            raise ValueError("initial must be given: the prior is not of the learner's dimension")
        else:
            streams = (generator(seed, run, Stream.START) for run in range(runs))
            weights = mapped(maps, np.array([problem.prior.sample(rng) for rng in streams]))
        if problem.learner_target is None:
            target = mapped(maps, for_each_run(problem.target, runs))
        else:
            target = for_each_run(problem.learner_target, runs)
        return PlantState(problem.learner.init(weights), maps, target)

    def step(
        self, state: PlantState, examples: Examples, noise: Disturbance
    ) -> tuple[PlantState, Any]:
        """The learners after these examples, and the one thing that the teacher may measure."""
        seen = examples.replaced(x=self._as_seen(state, examples, noise))
        learner = learn(self.problem.learner, state.learner, seen)
        drift = noise.process_noise * ~examples.probe[:, None]
        after = state.replaced(learner=learner.replaced(weights=learner.weights + drift))
        if self.measures == "score":
            feedback = (after.learner.weights * seen.x).sum(axis=-1) + noise.feedback_noise
        elif self.measures == "answer":
            feedback = classify((state.learner.weights * seen.x).sum(axis=-1))
        else:
            return after, self.inspect(after)
        return after, np.where(noise.lost, np.nan, feedback)

    def inspect(self, state: PlantState) -> Array | None:
        """What can be measured without an example: the weights, or the outputs on the pool."""
        if self.measures not in ("weights", "outputs"):
            return None
        weights = mapped(None if state.G is None else state.G.mT, state.learner.weights)
        if self.measures == "weights":
            return weights
        pool: Any = self.source
        return (pool.translated if isinstance(pool, PairedPool) else pool).outputs(weights)

    def _as_seen(self, state: PlantState, examples: Examples, noise: Disturbance) -> Array:
        if isinstance(self.source, PairedPool):
            return self.source.translated.rows(examples.index)
        x = mapped(state.G, examples.x)
        return rotate(x, noise.angle_noise) if self.problem.channel.rotation else x


def _starting_weights(initial: ArrayLike, runs: int, dim: int) -> Array:
    weights = _checks.numeric("initial", initial)
    if weights.shape not in ((dim,), (runs, dim)):
        raise ValueError(
            f"initial must have shape ({dim},) or (runs, d) = ({runs}, {dim}), got {weights.shape}"
        )
    return np.broadcast_to(_checks.array("initial", weights, weights.shape), (runs, dim))
