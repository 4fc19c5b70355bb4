"""What a teacher assumes: the problem's learner, prior and noise levels, unless it has others."""

from __future__ import annotations

from contextlib import nullcontext
from dataclasses import replace
from typing import Any

from mtcontrol.learners.classroom import Classroom, naming_member
from mtcontrol.learners.model import Model
from mtcontrol.learners.protocol import members_of
from mtcontrol.problem import Problem, check_labels, check_prior
from mtcontrol.signals import Context
from mtcontrol.spaces import Space


def assumed_context(problem: Problem, teacher: Any, space: Space, seed: int) -> Context:
    """The context of a lesson on this space, at no place in it yet."""
    learner, channel = _assumed_learner(problem, teacher), problem.channel
    prior, variance = teacher.prior or problem.prior, teacher.noise_variance
    check_labels(learner, space)
    check_prior(prior, problem.dim)
    hidden_plane = channel.map is not None and channel.angle_variance > 0
    context = Context(
        learner=learner,
        space=space,
        target=problem.target,
        prior=prior,
        noise_variance=channel.noise_variance if variance is None else variance,
        step=0,
        seed=seed,
        run=None,
        available=None,
        observer=teacher.observer,
        example_noise=channel.example_noise,
        angle_variance=None if hidden_plane else channel.angle_variance,
        flip_probability=channel.flip_probability,
    )
    members, own = members_of(learner), []
    for place, each in enumerate(members or [learner]):
        with naming_member(place) if members else nullcontext():
            own.append(_as_observer_has_it(_modelling(context, each)))
    if not members:
        return own[0]
    room = Classroom([each.learner for each in own])
    return replace(_modelling(own[0], room), of_members=tuple(own))


def _assumed_learner(problem: Problem, teacher: Any) -> Any:
    """A single assumed learner stands for every member of a classroom."""
    if teacher.learner is None:
        return problem.learner
    size, assumed = len(members_of(problem.learner)), len(members_of(teacher.learner))
    if assumed and assumed != size:
        raise ValueError(
            f"the teacher's learner is a classroom of {assumed}, but the problem has "
            f"{f'one of {size}' if size else 'a single learner'}"
        )
    return Classroom([teacher.learner] * size) if size and not assumed else teacher.learner


def _modelling(context: Context, learner: Any) -> Context:
    return replace(context, learner=learner, model=Model.on(learner, context.space))


def _as_observer_has_it(context: Context) -> Context:
    """An observer that is to estimate something takes it out here, so that no block can read it."""
    if not callable(revise := getattr(context.observer, "revised_context", None)):
        return context
    revised = revise(context)
    return revised if revised.learner is context.learner else _modelling(revised, revised.learner)
