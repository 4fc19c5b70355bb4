"""What a result keeps of its learner's output, so that it can classify a test set."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from mtcontrol._plumbing.arrays import Array
from mtcontrol.adapters import is_built_in
from mtcontrol.adapters.declarations import DeclaredLearner
from mtcontrol.learners.network import Layers
from mtcontrol.problem import Problem


def describe_output(problem: Problem) -> dict[str, Any]:
    """The entries of a result's settings from which a network's output can be rebuilt."""
    declared = DeclaredLearner(problem.learner)
    is_network = declared.layers is not None and is_built_in(type(problem.learner))
    return {
        "linear_output": not declared.has_output,
        "classes": next(iter(problem.examples.labels.shape), None),
        "hidden_layers": list(declared.layers.hidden) if is_network else None,
    }


def rebuilt_output(settings: Mapping[str, Any], name: str) -> Callable[[Array, Any], Array]:
    """The outputs of the learner of a loaded result; a ValueError if they were a user's code."""
    if settings["hidden_layers"] is None:
        raise ValueError(
            f"the learner of {name} computes its own output, and a file holds no code; apply its "
            "compute_output to the result's states"
        )
    return Layers(tuple(settings["hidden_layers"]), settings["classes"] is not None).outputs_on
