"""The learner, behind its channel, as a python-control system."""

from __future__ import annotations

from typing import Any

import control
import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.streams import Seed, as_seed
from mtcontrol.adapters.learner import adapt_learner
from mtcontrol.adapters.sensor import adapt_sensor, check_measures
from mtcontrol.channel import Disturbance, answers_shape
from mtcontrol.interop.vectors import Layout, flags_probes, signal_names
from mtcontrol.labels import Labels
from mtcontrol.learners.losses import LABEL_SLACK
from mtcontrol.problem import Problem
from mtcontrol.signals import Examples
from mtcontrol.simulation.loop import Plant, PlantState


def learner_system(
    problem: Problem, *, measures: Any = "score", rng: Seed = None
) -> control.NonlinearIOSystem:
    """The problem's learner behind its channel, as a discrete system named ``learner``.

    - States: the fields of the learner's state, such as ``weights[j]`` and ``velocity[j]``, and
      behind a delay the feedback ``in_transit[j]``.
    - Inputs: ``x[j]`` and ``y``, with y = 0 for a probe. Where the problem has them, ``probe`` (1
      for a probe, if the labels are not binary), ``index`` (the row of a paired pool),
      ``feedback_noise``, ``angle_noise``, ``process_noise[j]``, ``example_noise[j]``, ``flip`` (1
      for a wrong answer; with classes, by how many places it is off) and ``answer_noise`` (added
      to the outputs behind an answer) follow.
    - Outputs: ``weights[j]`` before the update, and ``feedback`` after it.

    Parameters
    ----------
    problem : Problem
    measures : {"score", "answer", "outputs", "weights", "nothing"} or Sensor
        What ``feedback`` is; see :class:`~mtcontrol.observers.Observer`.
    rng : int or numpy.random.Generator, optional
        The seed of a noisy rotation's fixed angle.
    """
    checks.instance("problem", problem, Problem, "a Problem")
    check_measures("measures", measures)
    model = adapt_learner(problem.learner, problem.examples.translated)
    sensor = adapt_sensor(measures, model, problem.examples, f"measures={measures!r}")
    plant = Plant(problem, problem.examples, model, sensor)
    return plant_system(plant, plant.init(as_seed(rng), 1, np.zeros(problem.learner_shape)))


def noise_signals(problem: Problem) -> dict[str, tuple[int, ...]]:
    """The shape of each noise that the problem's channel has."""
    channel = problem.channel
    answers = answers_shape(problem.learner_shape, problem.examples.labels)
    outputs = (*answers, *problem.examples.labels.shape)
    present = {
        "feedback_noise": (channel.noise_variance > 0, outputs),
        "angle_noise": (channel.rotation is not None, ()),
        "process_noise": (np.any(channel.process_noise), problem.learner_shape),
        "example_noise": (np.any(channel.example_noise), (problem.learner_dim,)),
        "flip": (channel.flip_probability > 0, answers),
        "answer_noise": (channel.temperature > 0, outputs),
    }
    return {name: shape for name, (has, shape) in present.items() if has}


def plant_system(plant: Plant, start: PlantState) -> control.NonlinearIOSystem:
    """A plant as a system, with the map and the target of ``start``, which holds one run."""
    problem, layout, labels = plant.problem, Layout(changing(start)), plant.source.labels
    flags = ["probe"] * flags_probes(labels) + ["index"] * plant.source.translates
    shapes = {"x": (problem.dim,), "y": (), **dict.fromkeys(flags, ()), **noise_signals(problem)}
    inputs = {name: signal_names(name, shape) for name, shape in shapes.items()}
    ends = np.cumsum([len(names) for names in inputs.values()])[:-1]

    def step(state: PlantState, signals: Array) -> tuple[PlantState, Any]:
        parts = zip(shapes.items(), np.split(signals, ends), strict=True)
        u = {name: part.reshape(1, *shape) for (name, shape), part in parts}
        zero, silent = np.zeros(1), np.zeros((1, *labels.shape))
        examples = Examples(u["x"], _label(u, labels), np.rint(u.get("index", zero)).astype(int))
        noise = Disturbance(
            u.get("feedback_noise", silent),
            zero.astype(bool),
            u.get("angle_noise", zero),
            *map(u.get, ("process_noise", "example_noise", "flip", "answer_noise")),
        )
        return plant.step(state.replaced(G=start.G, target=start.target), examples, noise)

    def update(time: float, state: Array, signals: Array, params: Any) -> Array:
        return layout.pack(changing(step(layout.unpack(state), signals)[0]))

    def output(time: float, state: Array, signals: Array, params: Any) -> Array:
        before = layout.unpack(state)
        feedback = step(before, signals)[1]
        return np.append(before.learner.weights, [] if feedback is None else feedback)

    outputs = signal_names("weights", problem.learner_shape)
    if plant.sensor.name != "nothing":
        outputs += signal_names("feedback", plant.sensor.shape)
    return control.nlsys(
        update,
        output,
        states=[name.removeprefix("learner_") for name in layout.names],
        inputs=[name for names in inputs.values() for name in names],
        outputs=outputs,
        dt=1,
        name="learner",
    )


def changing(state: PlantState) -> PlantState:
    """The state without the constant map and target, and without the answers, which are outputs."""
    return state.replaced(G=None, target=None, answers=None)


def _label(u: dict[str, Array], labels: Labels) -> Array:
    """y, or NaN for a probe. ``control.linearize`` nudges every input, and that must do no harm."""
    if flags_probes(labels):
        y = np.rint(u["y"]) if labels.kind == "classes" else u["y"]
        return np.where(u["probe"] > 0.5, np.nan, y)
    return np.where(np.abs(u["y"]) <= LABEL_SLACK, np.nan, u["y"])
