"""The closed loop, by ``control.interconnect``."""

from __future__ import annotations

from dataclasses import dataclass, field

import control
import numpy as np
from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.streams import Seed, as_seed
from mtcontrol.channel import Noise
from mtcontrol.interop.learner import changing, noise_signals, plant_system
from mtcontrol.interop.teacher import compensator_system
from mtcontrol.interop.vectors import Layout, signal_names
from mtcontrol.problem import Problem
from mtcontrol.simulation.loop import Plant
from mtcontrol.teachers import Teacher
from mtcontrol.teachers.compensator import Compensator


@dataclass(frozen=True, eq=False)
class ClosedLoop:
    """A learner and a teacher wired together, with what it takes to simulate them.

    Attributes
    ----------
    system : control.InterconnectedSystem
        Its inputs are the channel's noises and ``lost``. Its outputs are those of both blocks.
    initial_state : array
        The whole state at step 0.
    problem : Problem
    seed : int
    """

    system: control.InterconnectedSystem
    initial_state: Array = field(repr=False)
    problem: Problem = field(repr=False)
    seed: int

    def inputs(self, steps: int) -> Array:
        """The noise of run 0 of a simulation with this seed, shape (inputs, steps + 1)."""
        problem, times = self.problem, checks.integer("steps", steps) + 1
        space = problem.examples.translated
        noise = Noise(problem.channel, self.seed, 1, problem.learner_shape, space).draw(times)
        signals = [
            noise._asdict()[name][0].reshape(times, -1)
            for name in (*noise_signals(problem), "lost")
        ]
        return np.column_stack(signals).T[: self.system.ninputs].astype(float)

    def response(self, steps: int) -> control.TimeResponseData:
        """``control.input_output_response`` at the times 0 to ``steps``, driven by that noise."""
        inputs = self.inputs(steps)
        times = np.arange(steps + 1)
        return control.input_output_response(
            self.system, times, inputs if len(inputs) else 0, self.initial_state
        )


def closed_loop(
    problem: Problem, teacher: Teacher, *, initial: ArrayLike | None = None, rng: Seed = None
) -> ClosedLoop:
    """Connect the learner's and the teacher's systems by the names of their signals.

    The loop's response is the same as run 0 of ``simulate``.

    Parameters
    ----------
    problem : Problem
    teacher : Teacher
    initial : (d,) array_like, optional
        The learner's starting weights, in place of a draw from the prior.
    rng : int or numpy.random.Generator, optional
    """
    seed = as_seed(rng)
    compensator = Compensator(
        problem, checks.instance("teacher", teacher, Teacher, "a Teacher"), seed
    )
    plant = Plant.taught_by(compensator, problem)
    start = plant.init(seed, 1, initial)
    first = compensator.init(1, plant.read(start))
    blocks = [plant_system(plant, start), compensator_system(compensator, first)]
    inputs = [
        n for name, shape in noise_signals(problem).items() for n in signal_names(name, shape)
    ]
    inputs += ["lost"] * (not compensator.sensor.is_readout)
    outputs = [name for block in blocks for name in block.output_labels]
    system = control.interconnect(
        blocks,
        inplist=inputs,
        inputs=inputs,
        outlist=outputs,
        outputs=outputs,
        check_unused=False,
        name="lesson",
    )
    state = np.append(Layout(changing(start)).pack(changing(start)), np.zeros(blocks[1].nstates))
    return ClosedLoop(system, state, problem, seed)
