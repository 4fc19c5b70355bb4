"""A step of SMTL-F on a large pool: the rank-one form against direct scoring with filterpy."""

import tracemalloc
from dataclasses import replace
from functools import partial

import numpy as np
from filterpy.kalman import KalmanFilter
from timing import best_times, report

import mtcontrol as mt

DIM = 300
# The paper's lesson. Our time includes its set-up, and the baseline's is the same at every step.
STEPS, BASELINE_STEPS = 1000, 40


def pool_problem(size):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(size + 1, DIM))
    X /= np.linalg.norm(X, axis=1, keepdims=True)
    prior = mt.Gaussian(np.zeros(DIM), np.eye(DIM) / DIM)
    return mt.Problem(mt.QuadraticLearner(0.01), X[0], mt.Pool(X[1:]), prior, mt.Channel(0.02))


def direct_loop(problem):
    X, rate, noise = problem.examples.X, problem.learner.rate, problem.channel.noise_variance
    rng = np.random.default_rng(0)
    weights, labels = problem.prior.sample(rng), np.array([[1.0], [-1.0]])
    gain, target_outputs = rate * (X * X).sum(axis=1), X @ problem.target
    kf = KalmanFilter(dim_x=DIM, dim_z=1)
    kf.x, kf.P = problem.prior.mean.copy(), problem.prior.covariance.copy()
    kf.Q, kf.R = np.zeros((DIM, DIM)), np.array([[noise]])
    for _ in range(BASELINE_STEPS):
        outputs, variances = X @ kf.x, np.einsum("ij,ij->i", X @ kf.P, X)
        residuals = labels - outputs
        T = (
            (2 - gain) * variances
            + 2 * (target_outputs - outputs) * residuals
            - gain * residuals**2
        )
        label, row = np.unravel_index(T.argmax(), T.shape)
        x, y = X[row], labels[label, 0]
        weights = weights - rate * (weights @ x - y) * x
        kf.predict(u=y, B=rate * x, F=np.eye(DIM) - rate * np.outer(x, x))
        kf.update(weights @ x + rng.normal(0, noise**0.5), H=x[None])


def simulate(problem, runs=1, steps=STEPS):
    mt.simulate(problem, mt.teachers.smtl_f(), steps, runs=runs, rng=0, progress=False)


def speed():
    problem = pool_problem(10_000)
    once = replace(problem, examples=replace(problem.examples, repeats=False))
    # Each row's problem, its runs and its target. Without repeats every step reads the pool.
    rows = {
        "one run": (problem, 1, 20),
        "one run, no repeats": (once, 1, 20),
        "25 runs": (problem, 25, 40),
    }
    tasks = {name: partial(simulate, own, runs) for name, (own, runs, _) in rows.items()}
    seconds = best_times({"direct": partial(direct_loop, problem), **tasks})
    direct = seconds["direct"] / BASELINE_STEPS
    print(f"Direct scoring of a 10,000 × {DIM} pool takes {direct * 1e3:.1f} ms a step.")
    for name, (_, runs, goal) in rows.items():
        step = seconds[name] / (runs * STEPS)
        report(f"Speed-up, {name}", direct / step, at_least=goal, detail=f"{step * 1e3:.2f} ms")


def growth():
    print(
        "Growth with the pool, for one run of 200 steps; memory is the peak beyond the pool itself."
    )
    print("   rows  ms a step  µs a step and 1,000 rows  MB")
    for size in (12_500, 25_000, 50_000, 100_000):
        problem = pool_problem(size)
        step = best_times({size: lambda p=problem: simulate(p, steps=200)}, repeats=2)[size] / 200
        tracemalloc.start()
        simulate(problem, steps=200)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{size:7}  {step * 1e3:9.2f}  {step * 1e9 / size:24.0f}  {peak / 1e6:.0f}")


if __name__ == "__main__":
    speed()
    growth()
