"""Seeded random problems, and how near each comes to the bounds R1, R3 and R4.

``python -m tests.properties.random_problems STEPS`` prints the figures for 1,000 of them.
"""

import sys

import numpy as np

import mtcontrol as mt
from mtcontrol.analysis import certify
from tests.support.problems import orthonormal

COUNT = 1000
# Below this share of M₀ the error is the round-off of the weights, which obeys no bound.
ROUND_OFF = 1e-22
SLACK = 1e-8
WITHOUT, WITH = slice(0, 2), slice(2, 3)


def random_covariance(rng, dim, decades, rank=None):
    """A covariance with random axes, whose variances spread over so many decades."""
    variances = 10.0 ** -rng.uniform(0, decades, dim) * (np.arange(dim) < (rank or dim))
    axes = orthonormal(dim, rng)
    return (axes * variances) @ axes.T


def random_problem(rng, dim, gain, *, decades=4, rank=None):
    """A ball or a lopsided box, pinned or not, that both margins cross, with τPₓ = gain."""
    bias, size = dim > 1 and bool(rng.integers(2)), 10 ** rng.uniform(-0.5, 0.7)
    free = dim - bias
    direction = rng.normal(size=free)
    if rng.integers(2):
        space, reach = mt.Ball(np.hypot(size, bias), dim, bias), size * np.linalg.norm(direction)
    else:
        low, high = size * rng.uniform(0.4, 1, (2, free))
        space, reach = mt.Box(-low, high, dim, bias), np.minimum(low, high) @ np.abs(direction)
    offset = bias * rng.normal(0, 0.5)
    stretch = (1 + abs(offset)) / reach * (1 + 10 ** rng.uniform(-2, 0.5))
    target = space.embed(stretch * direction, pinned=offset)
    # A small doubt close to the target is where R1 is tightest.
    scale = 10 ** rng.uniform(-2, 0.5)
    mean = target + scale * rng.choice([0, 0.1, 1]) * rng.normal(size=dim)
    return mt.Problem(
        mt.QuadraticLearner(gain / space.max_squared_norm),
        target,
        space,
        mt.Gaussian(mean, scale**2 * random_covariance(rng, dim, decades, rank)),
        mt.Channel(
            scale**2 * rng.choice([0, 1e-3, 1]),
            loss_probability=rng.choice([0, 0.3]),
            map=orthonormal(dim, rng),
        ),
    )


def predicted_mean_squared_error(result, rate):
    """M after each example but before its score, from the definitions; (runs, steps)."""
    x, mean, C = result.examples, result.means[:, :-1], result.covariances[:, :-1]
    F = np.eye(x.shape[-1]) - rate * np.einsum("rsi,rsj->rsij", x, x)
    moved = np.einsum("rsij,rsj->rsi", F, mean) + rate * result.labels[..., None] * x
    return np.square(moved - result.target).sum(axis=-1) + np.einsum("rsii->rs", F @ C @ F)


class DeafToSome(mt.observers.Kalman):
    """SMTL in some runs and SMTL-F in the rest, so that one batched search serves both."""

    def step(self, belief, examples, measurement, context):
        measurement = measurement.copy()
        measurement[WITHOUT] = np.nan
        return super().step(belief, examples, measurement, context)


def simulated(seed, steps):
    """A problem, and a result whose runs are WITHOUT and WITH feedback."""
    rng = np.random.default_rng(seed)
    dim = int(rng.integers(1, 7))
    gain = rng.choice([10 ** rng.uniform(-2, 0), rng.uniform(0.01, 1.99)])
    problem = random_problem(rng, dim, gain)
    # One start ignores both the prior and the map.
    anywhere = 10 ** rng.uniform(-2, 1) * rng.normal(size=dim)
    starts = [anywhere, *(problem.channel.map @ problem.prior.sample(rng) for _ in range(2))]
    teacher = mt.Teacher(DeafToSome(), mt.controllers.Greedy())
    return problem, mt.simulate(problem, teacher, steps, initial=starts, rng=seed)


def ratios(seed, steps):
    """For each bound, the greatest ratio of its smaller side to its larger: at most 1 if it holds.

    The one-step forms compare the fall in M that R1 promises with the fall that came.
    """
    problem, result = simulated(seed, steps)
    certificate, prior = certify(problem), problem.prior
    every_M = result.expected_squared_error
    promised = (1 - certificate.contraction) * every_M[:, :-1]
    fall = every_M[:, :-1] - predicted_mean_squared_error(result, problem.learner.rate)
    M, squared = every_M[WITHOUT], result.error[WITHOUT] ** 2
    start = result.teacher_states[WITHOUT, 0]
    offset = start - prior.mean
    inflation = 1 + np.einsum("ri,ij,rj->r", offset, np.linalg.inv(prior.covariance), offset)
    floor = ROUND_OFF * max(M[0, 0], problem.target @ problem.target)

    def greatest(smaller, larger):
        return float(((smaller - floor) / np.maximum(larger, floor)).max())

    found = {
        "R1 on M, without feedback": greatest(M[:, 1:], certificate.upper_bound(steps)[1:]),
        "R1's one-step fall, without feedback": greatest(promised[WITHOUT], fall[WITHOUT]),
        "R1's one-step fall, with feedback": greatest(promised[WITH], fall[WITH]),
        "R4 on every path": greatest(squared, inflation[:, None] * M),
        "R4 with R1, path_bound": greatest(squared, certificate.path_bound(start, steps)),
    }
    if certificate.limited:
        found["R3 on M, without feedback"] = greatest(certificate.lower_bound(steps)[1:], M[:, 1:])
    return found


def main(steps):
    every = [ratios(seed, steps) for seed in range(COUNT)]
    for name in max(every, key=len):
        values = np.array([found[name] for found in every if name in found])
        print(
            f"{name:38}{len(values):5} problems, {(values > 1 + SLACK).sum()} violations; "
            f"ratio: median {np.median(values):.3f}, greatest {values.max():.9f}"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]))
