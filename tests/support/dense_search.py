"""A slow search for the greedy example that shares no code and no idea with the package's."""

import itertools

import numpy as np
from scipy import optimize

import mtcontrol as mt


def improvement(problem, x, y):
    """T in its second form, in extended precision, for points of shape (..., d)."""
    x, target = np.asarray(x, dtype=np.longdouble), problem.target
    error = problem.prior.mean - target
    gain = problem.learner.rate * (x * x).sum(axis=-1)
    miss, bias = y - x @ target, x @ error
    second_moment = ((x @ problem.prior.covariance) * x).sum(axis=-1) + bias**2
    return (2 - gain) * second_moment - 2 * (1 - gain) * miss * bias - gain * miss**2


def greedy_value(problem):
    """T at the example that the package chooses for the problem's prior."""
    example = mt.teachers.smtl().start(problem).ask()
    assert problem.examples.contains(example.x)
    return float(improvement(problem, example.x, example.y))


def dense_maximum(problem):
    """The greatest T on a box or a ball with two free coordinates, by nested grids."""
    near_origin = 4 * np.linalg.norm(problem.prior.mean - problem.target) / problem.learner.rate
    windows = [np.inf] if problem.examples.bias else [np.inf, near_origin]
    return max(_plane_maximum(problem, y, window) for y in (1, -1) for window in windows)


def local_maximum(problem, starts=12):
    """The best T that SLSQP reaches, from this many random starts for each label."""
    space, rng, best = problem.examples, np.random.default_rng(0), -np.inf
    if isinstance(space, mt.Box):
        limits = {"bounds": np.transpose([space.free(corner) for corner in space.limits])}
    else:
        limits = {"constraints": {"type": "ineq", "fun": lambda u: space.free_radius**2 - u @ u}}
    for y, _ in itertools.product((1, -1), range(starts)):
        fit = optimize.minimize(
            lambda u, y=y: -float(improvement(problem, space.embed(u), y)),
            space.free(space.sample(rng)),
            method="SLSQP",
            options={"ftol": 1e-12},
            **limits,
        )
        best = max(best, improvement(problem, space.project(space.embed(fit.x)), y))
    return best


def _plane_maximum(problem, y, window):
    space = problem.examples

    def limits(axis, other):
        if isinstance(space, mt.Box):
            low, high = (space.free(corner)[axis] + 0 * other for corner in space.limits)
        else:
            high = np.sqrt(np.maximum(space.radius**2 - space.bias - other**2, 0))
            low = -high
        return np.clip(-window, low, high), np.clip(window, low, high)

    def best_over_second(first):
        def value(second):
            free = np.stack(np.broadcast_arrays(first[..., None], second), axis=-1)
            return improvement(problem, space.embed(free), y)

        return _line_maximum(value, *limits(1, first), samples=41, peaks=2)

    return float(_line_maximum(best_over_second, *limits(0, np.zeros(())), samples=201, peaks=3))


def _line_maximum(f, low, high, samples, peaks):
    """Sample densely, then shrink a grid fourfold, 26 times, around each of the best peaks."""
    t = low[..., None] + (high - low)[..., None] * np.linspace(0, 1, samples)
    values = f(t)
    padded = np.pad(values, [(0, 0)] * low.ndim + [(1, 1)], constant_values=-np.inf)
    tops = np.where((values >= padded[..., :-2]) & (values >= padded[..., 2:]), values, -np.inf)
    centres = np.take_along_axis(t, np.argsort(-tops)[..., :peaks], axis=-1)
    width = ((high - low) / (samples - 1))[..., None, None]
    for _ in range(26):
        t = centres[..., None] + width * np.linspace(-1, 1, 9)
        t = np.clip(t, low[..., None, None], high[..., None, None])
        values = f(t.reshape(*low.shape, -1)).reshape(t.shape)
        centres = np.take_along_axis(t, values.argmax(axis=-1)[..., None], axis=-1)[..., 0]
        width = width / 4
    return values.max(axis=(-1, -2))


def random_plane_problem(rng, kind, bias, error, gain):
    """A problem with two free coordinates, an error of this size, and τPₓ = gain."""
    dim, size = 2 + bias, 10 ** rng.uniform(0, 1)
    if kind == "box":
        low = -size * rng.uniform(-0.2, 1, 2)
        space = mt.Box(low, low + size * rng.uniform(0.5, 2, 2), dim, bias=bias)
    else:
        space = mt.Ball(size + 0.1, dim, bias=bias)
    target = rng.normal(size=dim) * 10 ** rng.uniform(-0.7, 0.2)
    factor = error * rng.normal(size=(dim, rng.integers(0, dim + 1))) * 10 ** rng.uniform(-1.5, 0)
    prior = mt.Gaussian(target + error * rng.normal(size=dim), factor @ factor.T)
    return mt.Problem(mt.QuadraticLearner(gain / space.max_squared_norm), target, space, prior)
