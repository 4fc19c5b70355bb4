"""The greedy search against independent ones, on more problems than the tests have time for.

Run it from the repository's root, as ``python -m benchmarks.accuracy [PROBLEMS]``.
"""

import sys

import numpy as np

import mtcontrol as mt
from tests.support import dense_search, near_ties

ERRORS = [1, 1, 0.3, 0.1, 1e-2, 1e-3, 1e-4, 1e-6, 1e-8, 1e-10]
GAINS = [0.01, 0.135, 0.5, 1, 1.5, 1.9]


def shortfall(problem, reference):
    best = reference(problem)
    return float((best - dense_search.greedy_value(problem)) / abs(best or 1))


def in_the_plane(seed):
    rng = np.random.default_rng(seed)
    kind, bias = ("box", "ball")[seed % 2], bool(seed // 2 % 2)
    problem = dense_search.random_plane_problem(
        rng, kind, bias, rng.choice(ERRORS), rng.choice(GAINS)
    )
    return shortfall(problem, dense_search.dense_maximum)


def near_tie(seed):
    """Twin peaks that have only just split, or one of two distant ones where the choice jumps."""
    rng = np.random.default_rng(seed)
    kind, bias = ("box", "ball")[seed % 2], bool(seed // 2 % 2)
    if seed // 4 % 2:
        problems = [near_ties.twin_peaks(rng, kind, bias)]
    else:
        problems = near_ties.distant_peaks(
            rng, kind, bias, rng.choice(ERRORS[:7]), rng.choice(GAINS)
        )
    return max(shortfall(problem, dense_search.dense_maximum) for problem in problems)


def beyond_the_plane(seed, kind):
    rng = np.random.default_rng(seed)
    bias, error = bool(seed % 2), rng.choice(ERRORS[:4])
    dim = bias + int(rng.integers(3, 11))
    space = mt.Box(-rng.uniform(0.5, 2), 2, dim, bias) if kind == "box" else mt.Ball(3, dim, bias)
    target, factor = rng.normal(size=dim) / dim**0.5, error * rng.normal(size=(dim, dim)) / dim
    prior = mt.Gaussian(target + error * rng.normal(size=dim) / dim**0.5, factor @ factor.T)
    learner = mt.QuadraticLearner(rng.choice(GAINS) / space.max_squared_norm)
    return shortfall(mt.Problem(learner, target, space, prior), dense_search.local_maximum)


def summarise(what, shortfalls):
    short = np.array(shortfalls)
    print(
        f"{what}: of {len(short)}, {(short > 1e-8).sum()} are short by over 1e-8, the worst by "
        f"{short.max():.2g}; {(short < -1e-6).sum()} are better by over 1e-6",
        flush=True,
    )


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    summarise("Plane, against nested grids", [in_the_plane(seed) for seed in range(count)])
    summarise("Plane, near ties", [near_tie(seed) for seed in range(count // 4)])
    for kind in ("ball", "box"):
        found = [beyond_the_plane(seed, kind) for seed in range(count // 4)]
        summarise(f"3 to 10 free coordinates, {kind}, against 24 local searches", found)
