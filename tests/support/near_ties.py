"""Problems whose two best examples nearly tie, where a search that samples can miss one."""

from dataclasses import replace

import numpy as np

import mtcontrol as mt
from tests.support.dense_search import random_plane_problem

_BISECTIONS = 42


def choice(problem):
    return mt.teachers.smtl().start(problem).ask()


def either_side_of_a_jump(family, low, high):
    """The two problems of a family between which the choice moves fastest, found by bisection."""
    ends = [choice(family(low)).x, choice(family(high)).x]
    for _ in range(_BISECTIONS):
        x = choice(family(middle := (low + high) / 2)).x
        if np.linalg.norm(x - ends[0]) > np.linalg.norm(x - ends[1]):
            high, ends[1] = middle, x
        else:
            low, ends[0] = middle, x
    return family(low), family(high)


def distant_peaks(rng, kind, bias, error, gain):
    """Two problems that are all but equal, on the way from one random belief to another."""
    problem = random_plane_problem(rng, kind, bias, error, gain)
    other = problem.target + error * rng.normal(size=problem.dim)

    def family(share):
        mean = problem.prior.mean + share * (other - problem.prior.mean)
        return replace(problem, prior=mt.Gaussian(mean, problem.prior.covariance))

    return either_side_of_a_jump(family, 0.0, 1.0)


def twin_peaks(rng, kind, bias):
    """A problem that is almost its own mirror image, whose peak has only just split in two.

    With μ = θ, T is close to (2 − τn)·xᵀCx on the margin. The peak leaves the margin's middle once
    the variance c along the margin is large enough. A slight skew of C then favours one twin.
    """
    dim, size, angle = 2 + bias, rng.uniform(3, 5), rng.uniform(0.3, 1.2)
    space = mt.Ball(size, dim, bias) if kind == "ball" else mt.Box(-size, 1.1 * size, dim, bias)
    learner = mt.QuadraticLearner(rng.uniform(1.2, 1.9) / space.max_squared_norm)
    across, along = space.embed(
        np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]), pinned=0
    )
    target = rng.uniform(0.6, 1) * across + 0.2 * space.embed(np.zeros(2))
    spread = 10 ** rng.uniform(-4, -1.5)

    def with_variance(c):
        C = spread**2 * (np.eye(dim) + (c - 1) * np.outer(along, along))
        return mt.Problem(learner, target, space, mt.Gaussian(target, C))

    low, high = 1e-4, 1.0
    for _ in range(20):
        c = (low * high) ** 0.5
        low, high = (low, c) if abs(choice(with_variance(c)).x @ along) > 1e-3 else (c, high)
    gap = 10 ** rng.uniform(-3.5, -1)
    problem = with_variance(high * (1 + gap))
    skew = spread**2 * high * gap**1.5 * rng.uniform(-0.05, 0.05) * np.outer(across, along)
    return replace(problem, prior=mt.Gaussian(target, problem.prior.covariance + skew + skew.T))
