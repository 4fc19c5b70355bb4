"""The speed of the IMT, JEDI and AMT teachers, each against a baseline from the same run.

    python benchmarks/attentive.py [--data labeled_data.csv]

The hate-speech file is looked for in MTCONTROL_DATA next, and is otherwise downloaded.
"""

import argparse
import copy
import os

import numpy as np
from scipy.special import expit
from timing import best_times, report

import mtcontrol as mt
from mtcontrol.datasets.gaussians import two_gaussians
from mtcontrol.datasets.hate_speech import load_hate_speech
from mtcontrol.learners import AttentiveLearner, LogisticLearner, MomentumLearner

WARM_UP_STEPS = 30


def lesson_under_way(teacher, learner, X, y):
    """A lesson whose learner has gathered some memory, and that learner's state."""
    rng = np.random.default_rng(0)
    problem = mt.Problem(learner, X.T @ y / len(y), mt.Pool(X, y))
    state = learner.init(rng.standard_normal(problem.dim))
    omniscient = teacher.observer.measures == "weights"
    lesson = teacher.start(problem, initial=state.weights if omniscient else None, rng=0)
    for _ in range(WARM_UP_STEPS):
        example = lesson.ask()
        answer = 1 if state.weights @ example.x >= 0 else -1
        state = learner.step(state, example.x, example.y)
        lesson.tell(state.weights if omniscient else answer)
    return lesson, state


def choice(lesson):
    """The lesson's next choice, made afresh at every call."""
    return lambda: copy.copy(lesson).ask()


def step(lesson):
    """A whole step: the choice, and the refit after the answer."""

    def task():
        own = copy.copy(lesson)
        own.tell(-own.ask().y)

    return task


def milliseconds(times):
    return "[" + ", ".join(f"{name} {1e3 * time:.3g} ms" for name, time in times.items()) + "]"


def dense_pool():
    X, y = two_gaussians(100, per_class=10_000, rng=0)
    learners = {"IMT": LogisticLearner(0.004), "JEDI": MomentumLearner(0.004, 0.9)}
    for name, learner in learners.items():
        lesson, state = lesson_under_way(mt.teachers.omniscient(), learner, X, y)
        pool = lesson.context.space.X
        tasks = {"choice": choice(lesson), "product": lambda X=pool, w=state.weights: X @ w}
        times = best_times(tasks, repeats=100)
        what = f"{name} choice on 20,000 × 100, in matrix-vector products"
        report(what, times["choice"] / times["product"], at_most=5, detail=milliseconds(times))


def dense_formula(learner, state, target, X, y, block=16):
    """AMT's choice straight from its equations, on blocks of rows that fit the cache."""
    distances = []
    for start in range(0, len(y), block):
        x, label = X[start : start + block], y[start : start + block]
        g = (-label * expit(-label * (x @ state.weights)))[:, None] * x
        v = learner.momentum * state.velocity + g
        root = np.sqrt(learner.memory * state.information + g * g)
        direction = np.divide(v, root, out=np.zeros_like(v), where=root > 0)
        Z = np.linalg.norm(v, axis=1) / np.linalg.norm(direction, axis=1)
        error = state.weights - target - learner.rate * Z[:, None] * direction
        distances.append(np.einsum("ij,ij->i", error, error))
    return np.concatenate(distances).argmin()


def sparse_pool(data):
    X, y, _, _ = load_hate_speech(data).split(rng=0)
    learner = AttentiveLearner(0.1, 0.9, 0.9)
    lesson, state = lesson_under_way(mt.teachers.omniscient(), learner, X, y)
    arguments = learner, state, lesson.context.target, X.toarray(), y
    tasks = {"sparse": choice(lesson), "dense": lambda: dense_formula(*arguments)}
    if not np.array_equal(tasks["sparse"]().x, arguments[3][tasks["dense"]()]):
        raise SystemExit("the sparse and the dense formula chose different examples")
    times = best_times(tasks, repeats=7)
    what = "AMT choice on the sparse hate-speech pool, times faster than the dense formula"
    report(what, times["dense"] / times["sparse"], at_least=10, detail=milliseconds(times))


def black_box():
    learner, tasks = AttentiveLearner(0.004, 0.9, 0.9), {}
    for size in (2_000, 20_000):
        X, y = two_gaussians(100, per_class=size // 2, rng=0)
        teacher = mt.teachers.black_box_amt(exploration=0.0)
        tasks[f"{size:,}"] = step(lesson_under_way(teacher, learner, X, y)[0])
    times = best_times(tasks, repeats=9)
    what = "black-box AMT step on 20,000 examples, in steps on 2,000"
    report(what, times["20,000"] / times["2,000"], at_most=15, detail=milliseconds(times))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", default=os.environ.get("MTCONTROL_DATA") or None)
    data = parser.parse_args().data
    dense_pool()
    sparse_pool(data)
    black_box()
