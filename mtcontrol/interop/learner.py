"""The learner, behind its channel, as a python-control system."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, get_args

import control
import numpy as np

from mtcontrol import _checks
from mtcontrol._checks import Array
from mtcontrol._random import Seed, as_seed
from mtcontrol.channel import Disturbance
from mtcontrol.interop.vectors import Layout, signal_names
from mtcontrol.observers.protocol import Measure
from mtcontrol.problem import Problem
from mtcontrol.signals import Examples
from mtcontrol.simulation.plant import Plant, PlantState
from mtcontrol.spaces import PairedPool, Pool


def learner_system(
    problem: Problem, *, measures: Measure = "score", rng: Seed = None
) -> control.NonlinearIOSystem:
    """The problem's learner behind its channel, as a discrete system named ``learner``.

    - States: ``weights[j]``, then any memory, which starts at zero.
    - Inputs: ``x[j]`` and ``y``, with y = 0 for a probe. Where the problem has them, ``index`` (the
      row of a paired pool), ``feedback_noise``, ``angle_noise`` and ``process_noise[j]`` follow.
    - Outputs: ``weights[j]`` before the update, and ``feedback`` after it.

    Parameters
    ----------
    problem : Problem
    measures : {"score", "answer", "outputs", "weights", "nothing"}
        What ``feedback`` is; see :class:`~mtcontrol.observers.Observer`.
    rng : int or numpy.random.Generator, optional
        The seed of a noisy rotation's fixed angle.
    """
    _checks.instance("problem", problem, Problem, "a Problem")
    _checks.one_of("measures", measures, get_args(Measure))
    if measures == "outputs" and not isinstance(problem.examples, Pool):
        raise ValueError('measures="outputs" needs a pool of examples')
    if measures == "weights" and isinstance(problem.examples, PairedPool):
        raise ValueError('measures="weights" needs a map, which a paired pool lacks')
    plant = Plant(problem, problem.examples, measures)
    return plant_system(plant, plant.init(as_seed(rng), 1, np.zeros(problem.learner_dim)))


def noise_signals(problem: Problem) -> dict[str, tuple[int, ...]]:
    """The shape of each noise that the problem's channel has."""
    channel = problem.channel
    present = {
        "feedback_noise": (channel.noise_variance > 0, ()),
        "angle_noise": (channel.rotation is not None, ()),
        "process_noise": (np.any(channel.process_noise), (problem.learner_dim,)),
    }
    return {name: shape for name, (has, shape) in present.items() if has}


def plant_system(plant: Plant, start: PlantState) -> control.NonlinearIOSystem:
    """A plant as a system, with the map and the target of ``start``, a batch of one run."""
    problem, layout = plant.problem, Layout(start.learner)
    paired: dict[str, tuple[int, ...]] = (
        {"index": ()} if isinstance(plant.source, PairedPool) else {}
    )
    shapes = {"x": (problem.dim,), "y": (), **paired, **noise_signals(problem)}
    inputs = {name: signal_names(name, shape) for name, shape in shapes.items()}
    ends = np.cumsum([len(names) for names in inputs.values()])[:-1]

    def step(state: Array, signals: Array) -> tuple[PlantState, Any]:
        parts = zip(shapes.items(), np.split(signals, ends), strict=True)
        u = {name: part.reshape(1, *shape) for (name, shape), part in parts}
        zero = np.zeros(1)
        examples = Examples(
            u["x"], np.where(u["y"] == 0, np.nan, u["y"]), u.get("index", zero).astype(int)
        )
        noise = Disturbance(
            u.get("feedback_noise", zero),
            zero.astype(bool),
            u.get("angle_noise", zero),
            u.get("process_noise", zero[:, None]),
        )
        return plant.step(replace(start, learner=layout.unpack(state)), examples, noise)

    def update(time: float, state: Array, signals: Array, params: Any) -> Array:
        return layout.pack(step(state, signals)[0].learner)

    def output(time: float, state: Array, signals: Array, params: Any) -> Array:
        feedback = step(state, signals)[1]
        return np.append(state[: problem.learner_dim], [] if feedback is None else feedback)

    measured = plant.inspect(start)
    feedback = signal_names("feedback", () if measured is None else measured.shape[1:])
    return control.nlsys(
        update,
        output,
        states=layout.names,
        inputs=[name for names in inputs.values() for name in names],
        outputs=layout.names[: problem.learner_dim] + feedback * (plant.measures != "nothing"),
        dt=1,
        name="learner",
    )
