"""What a plan starts from: its problem, and the greedy sequence that it must beat."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mtcontrol._plumbing.streams import Stream
from mtcontrol.adapters.observer import assumed_process_noise, forecast_of
from mtcontrol.controllers.base import require_one_learner, require_weights
from mtcontrol.controllers.greedy import Greedy
from mtcontrol.goals import require_euclidean
from mtcontrol.linear_systems import on_weights
from mtcontrol.observers import OpenLoop
from mtcontrol.search.planning.plans import PlanningProblem, Sequence
from mtcontrol.signals import Belief, Context, Examples


def require_plannable(who: str, belief: Belief, context: Context) -> None:
    """Refuse, with the reason, a learner, a space or an observer that allows no plan."""
    require_one_learner(who, context)
    context.model.require_lms(who)
    require_euclidean(who, context.goal)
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
    rate, dim = context.model.require_lms("a plan"), context.space.dim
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
    """The greedy examples of several runs without feedback, each with the belief after it.

    The teacher's own observer forecasts where it can, so that these are the very examples of the
    greedy teacher.
    """
    forecast = forecast_of(context.observer) or OpenLoop().forecast
    context = context.at(context.step, context.run, context.available, Stream.FORECAST)
    while True:
        examples, _ = Greedy().step(belief, None, context)
        if belief.certain:
            state = context.believed_state(belief)
            belief = Belief.exactly(context.model.learn(state, examples.x, examples.y))
        else:
            belief = forecast(belief, examples, context)
        context = context.after(examples)
        yield examples, belief


def sequence_of(run: int, steps: list[Examples]) -> Sequence:
    """One run's examples from those of each step; the leading axis becomes time."""
    return Sequence(**vars(Examples.stack([examples.of_run(run) for examples in steps])))
