"""The hypotheses of R1 and R3. Each function yields, in words, those that fail."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.adapters.learner import adapt_learner
from mtcontrol.channel import draw_maps
from mtcontrol.controllers import Greedy
from mtcontrol.observers import FullState, Kalman, OpenLoop
from mtcontrol.problem import Problem
from mtcontrol.signals import Gaussian
from mtcontrol.teachers import Teacher

# A map need only be orthonormal in single precision.
_SAME_TARGET = 1e-6
_SINGULAR = 1e-14


def against_rate(problem: Problem, step_size: float | None) -> Iterator[str]:
    """What keeps R1 from this problem, whatever its margins."""
    channel = problem.channel
    if step_size is None:
        yield _not_lms(problem)
    elif step_size >= 2:
        yield f"τPₓ = {step_size:.3g} is not below 2, so a long example need not shrink the error"
    if problem.examples.labels.kind != "binary":
        yield f"R1 is proved for the labels −1 and +1, and not for {problem.examples.labels}"
    if problem.examples.margin_points is None:
        yield (
            "R1 needs examples with θᵀx = y exactly, which are known only on a Ball or a Box, "
            f"not in a {type(problem.examples).__name__}"
        )
    if np.any(channel.process_noise):
        yield "process noise adds to the error at every step, so the error cannot vanish"
    if np.any(channel.example_noise):
        yield "the examples are noisy, so the learner does not see the one that was chosen"
    if channel.angle_variance:
        yield "the rotation is noisy, so the learner does not see the example that was chosen"
    if _aims_elsewhere(problem):
        yield "learner_target is not Gθ, so the teacher steers to another point than the goal"


def against_margins(space: Any, labels: Array, excitation: float) -> Iterator[str]:
    """Why the examples with θᵀx = y, which have these labels, are not persistently exciting."""
    if excitation > 0:
        return
    if not len(labels):
        yield "no admissible example has θᵀx = ±1, so none is sure to leave a learner at θ in place"
    elif space.bias and len(set(labels)) == 1:
        yield (
            f"no admissible example has θᵀx = {-labels[0]:+g}, and with a pinned coordinate the "
            "examples of one margin cannot span the space"
        )
    else:
        yield "the examples with θᵀx = ±1 do not span the space, so some error is never excited"


def against_teacher(problem: Problem, teacher: Teacher) -> Iterator[str]:
    """How a teacher differs from the greedy one with a right model, of which R1 speaks."""
    observer: Any = teacher.observer
    if not _behaves_as(teacher.controller, Greedy, "choose"):
        yield f"R1 is about the controller Greedy, not {type(teacher.controller).__name__}"
    if teacher.learner is not None and teacher.learner != problem.learner:
        yield f"the teacher assumes {teacher.learner}, but the learner is {problem.learner}"
    if _behaves_as(observer, FullState, "measures"):
        return
    filters = _behaves_as(observer, Kalman, "measures")
    if not (filters or _behaves_as(observer, OpenLoop, "measures")):
        yield "R1 needs the observer FullState, OpenLoop or Kalman"
        return
    if np.any(observer.process_noise):
        yield "the teacher assumes process noise, so its covariance never vanishes"
    if teacher.prior is not None and not _same(teacher.prior, problem.prior):
        yield "the teacher's prior is not the law of the learner's start, so M is not its error"
    true_variance = problem.channel.noise_variance
    if filters and teacher.noise_variance not in (None, true_variance):
        yield f"the teacher assumes σ² = {teacher.noise_variance:g}, but it is {true_variance:g}"


def against_limit(problem: Problem, step_size: float | None) -> Iterator[str]:
    """What keeps R3 from this problem. Process noise does not: it only adds to the spread."""
    if step_size is None:
        yield _not_lms(problem)
    elif step_size >= 1:
        yield f"τPₓ = {step_size:.3g} is not below 1, and τ‖x‖² = 1 leaves no variance along x"
    if np.any(problem.channel.example_noise):
        yield "noise can make an example longer than any bound Pₓ"
    if problem.examples.norm_is_estimated:
        yield "the longest example of a latent space is only estimated"
    if problem.examples.translates:
        yield "no map carries the prior into the space of a paired pool's learner"
    if is_singular(problem.prior.covariance):
        yield "the prior's covariance is singular, so its volume is already 0"


def is_singular(covariance: Array) -> bool:
    """Whether the least variance is lost in the round-off of the greatest."""
    variances = np.linalg.eigvalsh(covariance)
    return bool(variances[0] <= _SINGULAR * variances[-1])


def _aims_elsewhere(problem: Problem) -> bool:
    if problem.learner_target is None or problem.examples.translates:
        return False
    # Two runs have different maps where the angle is drawn.
    maps = draw_maps(problem.channel, seed=0, runs=2, dim=problem.dim)
    aim = problem.target if maps is None else maps @ problem.target
    miss = np.abs(aim - problem.learner_target).max()
    return bool(miss > _SAME_TARGET * np.linalg.norm(problem.target))


def _same(first: Gaussian, second: Gaussian) -> bool:
    return np.array_equal(first.mean, second.mean) and np.array_equal(
        first.covariance, second.covariance
    )


def _behaves_as(block: Any, kind: type, other: str) -> bool:
    """Whether a block runs this class's own code, of which the theorem speaks."""
    names = ("init", "step", other)
    return all(getattr(type(block), name, None) == getattr(kind, name) for name in names)


def _not_lms(problem: Problem) -> str:
    reason = adapt_learner(problem.learner, problem.examples.translated).why_not_lms
    return f"the learner is no QuadraticLearner: {reason}"


def largest_step_size(problem: Problem) -> float | None:
    """τPₓ, over the examples as the learner sees them; None unless it is the LMS learner."""
    model = adapt_learner(problem.learner, problem.examples.translated)
    return None if model.rate is None else model.rate * problem.examples.translated.max_squared_norm
