"""What a plan starts from: its problem, and the greedy sequence that it must beat."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count

import numpy as np

from mtcontrol.controllers.greedy import Greedy
from mtcontrol.controllers.protocol import require_one_learner, require_weights
from mtcontrol.learners.dynamics import on_weights
from mtcontrol.learners.model import Model
from mtcontrol.learners.protocol import learn
from mtcontrol.observers import OpenLoop
from mtcontrol.observers.protocol import assumed_process_noise
from mtcontrol.search.planning.plans import PlanningProblem, Sequence
from mtcontrol.signals import Belief, Context, Examples


def require_plannable(who: str, belief: Belief, context: Context) -> None:
    """Refuse, with the reason, a learner, a space or an observer that allows no plan."""
    require_one_learner(who, context)
    Model.of(context).require_plain(who)
    if context.space.plan_search is None:
        raise ValueError(
            f"{who} needs a Box, a Ball or a Pool: a {type(context.space).__name__} has neither "
            "gradients to follow nor rows to score"
        )
    if context.space.labels.kind != "binary":
        raise ValueError(f"{who} plans with the labels -1 and +1, and not {context.space.labels}")
    require_weights(who, belief)


def planning_problem(belief: Belief, context: Context) -> PlanningProblem:
    """The open-loop problem of one run with this belief, and with what that has estimated."""
    rate, dim = Model.of(context).require_plain("a plan"), context.space.dim
    noise = belief.process_noise
    noise = assumed_process_noise(context.observer) if noise is None else noise
    noise = on_weights(noise, dim, dim) if noise is not None and np.any(noise) else None
    known = belief.certain or (noise is None and not belief.covariance.any())
    return PlanningProblem(
        rate if belief.rate is None else float(belief.rate),
        context.space,
        context.target,
        np.array(belief.mean),
        None if known else np.array(belief.covariance),
        noise,
        context.available,
    )


def greedy_steps(belief: Belief, context: Context) -> Iterator[tuple[Examples, Belief]]:
    """The greedy examples of a batch of runs without feedback, each with the belief after it.

    The teacher's own observer forecasts where it can, so that these are the very examples of the
    greedy teacher.
    """
    greedy, model = Greedy(), Model.of(context)
    forecast = getattr(context.observer, "forecast", OpenLoop().forecast)
    memory = greedy.init(belief, context)
    for step in count(context.step + 1):
        examples, memory = greedy.step(belief, memory, context)
        if belief.certain:
            belief = Belief.exactly(learn(model.learner, model.state(belief), examples))
        else:
            belief = forecast(belief, examples, context)
        context = context.at(step, context.run, context.left_after(examples))
        yield examples, belief


def sequence_of(run: int, steps: list[Examples]) -> Sequence:
    """One run's examples from each step's batch; the leading axis becomes time."""
    return Sequence(**vars(Examples.stack([examples.of_run(run) for examples in steps])))
