"""The contracts of a loss, an optimiser and a learner."""

from __future__ import annotations

from typing import Any

import numpy as np
from hypothesis import strategies as st

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.adapters.declarations import DeclaredLearner
from mtcontrol.adapters.learner import adapt_learner
from mtcontrol.labels import Labels
from mtcontrol.learners import GradientLearner, Learner
from mtcontrol.learners.losses import Loss, Quadratic
from mtcontrol.learners.optimisers import Optimiser
from mtcontrol.linear_systems import state_vector
from mtcontrol.model import Model
from mtcontrol.spaces import Pool
from mtcontrol.testing.calls import agree, called, require_runs_apart, require_shape
from mtcontrol.testing.search import Case, require, search
from mtcontrol.testing.strategies import arrays, dimensions, label_sets, label_values

_STEPS = 3
_NUDGE = 1e-6


def check_loss(loss: Loss, *, cases: int = 30) -> None:
    """Test a loss. Its slope must be the derivative of its ``value``, and o − y if ``quadratic``.

    Parameters
    ----------
    loss : mtcontrol.losses.Loss
    cases : int
        How many random cases to try.
    """
    checks.instance("loss", loss, Loss, "an object with slope()")
    search(loss, _test_loss, _outputs(getattr(loss, "labels", None)), cases)


def check_optimiser(optimiser: Optimiser, *, dim: int | None = None, cases: int = 30) -> None:
    """Test an optimiser on the quadratic loss. A ``recursion`` must agree with its updates.

    Parameters
    ----------
    optimiser : Optimiser
    dim, cases
        As for :func:`check_learner`.
    """
    checks.instance("optimiser", optimiser, Optimiser, "an object with init() and update()")
    lessons = _lessons(GradientLearner(Quadratic(), optimiser), dim, None)
    search(optimiser, _test_optimiser, lessons, cases)


def check_learner(
    learner: Learner, *, dim: int | None = None, labels: Labels | None = None, cases: int = 30
) -> None:
    """Test a learner over a few steps. Its ``dynamics`` must agree with its ``step``.

    Parameters
    ----------
    learner : Learner
    dim : int, optional
        The dimension, if it serves only one. By default, from 1 to 4.
    labels : Labels, optional
        By default, each kind that it says it takes, or binary and real ones.
    cases : int
        How many random cases to try.
    """
    checks.instance("learner", learner, Learner, "an object with init() and step()")
    search(learner, _test_learner, _lessons(learner, dim, labels), cases)


@st.composite
def _outputs(draw: st.DrawFn, kinds: Any) -> Case:
    labels, runs = draw(label_sets(None, kinds)), draw(st.sampled_from([2, 4]))
    y = np.array([draw(label_values(labels)) for _ in range(runs)])
    # The shift keeps an output off the kinks of losses such as the hinge.
    outputs = draw(arrays(runs, *labels.shape)) * draw(st.sampled_from([1, 10])) + 0.13
    return {"outputs": outputs, "y": y}


@st.composite
def _lessons(draw: st.DrawFn, learner: Any, dim: int | None, labels: Labels | None) -> Case:
    declared = DeclaredLearner(learner)
    d, labels = draw(dimensions(dim)), draw(label_sets(labels, declared.label_kinds))
    runs = 3 if d == 2 else 2  # Never d, so that a missing axis is not broadcast away.
    return {
        "labels": labels,
        "weights": draw(arrays(runs, *declared.weights_shape(d, labels))),
        "x": draw(arrays(runs, d)),
        "y": np.array([draw(label_values(labels)) for _ in range(runs)]),
    }


def _test_loss(loss: Any, outputs: Array, y: Array) -> None:
    name = type(loss).__name__
    slope = called(f"{name}.slope", loss.slope, outputs=outputs, y=y)
    require_shape(f"the value of {name}.slope", slope, outputs.shape)
    require_runs_apart(f"{name}.slope", loss.slope, len(y), outputs, y)
    if getattr(loss, "quadratic", False):
        require(agree(slope, outputs - y), "dynamics", f"{name} says quadratic, but is not")
    if hasattr(loss, "value"):
        value = called(f"{name}.value", loss.value, outputs=outputs, y=y)
        require_shape(f"the value of {name}.value", value, y.shape)
        move = _NUDGE * np.cos(np.arange(outputs.size)).reshape(outputs.shape)
        rise = (loss.value(outputs + move, y) - loss.value(outputs - move, y)) / 2
        along = (slope * move).reshape(len(y), -1).sum(axis=1)
        fits = agree(rise / _NUDGE, along / _NUDGE, 1e-4)
        require(fits, "values", f"{name}.slope is not the derivative of {name}.value")


def _test_optimiser(optimiser: Any, labels: Labels, weights: Array, x: Array, y: Array) -> None:
    name = f"{type(optimiser).__name__}.update"
    w, g = (weights, x) if getattr(optimiser, "batched", True) else (weights[0], x[0])
    arguments = {"gradient": g, "state": optimiser.init(w.copy()), "weights": w}
    change, _ = called(name, optimiser.update, may_change=("gradient", "state"), **arguments)
    require_shape(f"the first value of {name}", change, w.shape)
    _test_learner(GradientLearner(Quadratic(), optimiser), labels, weights, x, y, name)


def _test_learner(
    learner: Any, labels: Labels, weights: Array, x: Array, y: Array, name: str = ""
) -> None:
    name, declared = name or f"{type(learner).__name__}.step", DeclaredLearner(learner)
    start, step = declared.init, declared.step
    state = called(f"{type(learner).__name__}.init", start, weights=weights)
    require(agree(state.weights, weights), "values", "init must keep the weights that it is given")
    require_runs_apart(f"{type(learner).__name__}.init", start, len(x), weights)
    model = adapt_learner(learner, Pool(x, labels=labels))
    for _ in range(_STEPS):
        after = called(name, step, state=state, x=x, y=y)
        require_runs_apart(name, step, len(x), state, x, y)
        _require_declared_dynamics(model, state, after, x, y)
        if not model.has_linear_output:
            output = f"{type(learner).__name__}.compute_output"
            called(output, model.output, weights=after.weights, x=x)
            require_runs_apart(output, model.output, len(x), after.weights, x)
        state = after


def _require_declared_dynamics(model: Model, state: Any, after: Any, x: Array, y: Array) -> None:
    if model.dynamics is None and model.objection is None:
        return
    model.require_runs_apart()
    require(model.objection is None, "dynamics", str(model.objection))
    declared = model.dynamics.system(state, x).advance(state_vector(state), y)
    found = state_vector(after)
    words = f"Fz + By + c is {declared.tolist()}, but the step gives {found.tolist()}"
    require(agree(declared, found), "dynamics", words)
