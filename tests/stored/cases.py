"""The problems and teachers behind the stored files. Never change a case: its files stand for
those that users have saved, and the oldest were written by commit fc6b9cc.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from filterpy.kalman import KalmanFilter

import mtcontrol as mt
from mtcontrol import teachers
from mtcontrol.controllers import LQR, Greedy, Planner
from mtcontrol.observers import FilterPy, Kalman, OpenLoop

STEPS, SAVED_AT, SEED = 6, 3, 5


def rows(count, dim):
    """Numbers that every machine computes to the same bit."""
    return (np.arange(1, count * dim + 1).reshape(count, dim) ** 3 % 101 - 50) / 32


LMS, LOGISTIC = mt.QuadraticLearner(0.0625), mt.LogisticLearner(0.25)
TARGET, BOX = [0.125, 0.5, -0.375], mt.Box(-2, 2.5, 3, bias=True)
PRIOR = mt.Gaussian([0.1, -0.2, 0.3], [[0.5, 0.1, 0], [0.1, 0.3, -0.1], [0, -0.1, 0.4]])
POOL = mt.Pool(rows(12, 3), np.where(rows(12, 3) @ TARGET >= 0, 1, -1), repeats=False)
REAL = mt.labels.Real(-50, 50)


def problem(learner=LMS, examples=BOX, **channel):
    return mt.Problem(learner, TARGET, examples, PRIOR, mt.Channel(0.01, **channel))


def least_squares(optimiser):
    return mt.GradientLearner(mt.losses.Quadratic(), optimiser)


class Tally(NamedTuple):
    weights: np.ndarray
    mistakes: np.ndarray


class Perceptron:
    def init(self, weights):
        return Tally(weights, np.zeros(len(weights), dtype=int))

    def step(self, state, x, y):
        wrong = y * (state.weights * x).sum(axis=-1) <= 0
        rate = 0.2 * wrong / (1 + state.mistakes)
        return Tally(state.weights + (rate * y)[:, None] * x, state.mistakes + wrong)


@dataclass
class Integral:
    total: np.ndarray


class PI:
    @cached_property
    def gain(self):
        return 2.0

    def init(self, belief, context):
        return Integral(np.zeros(3))

    def step(self, belief, memory, context):
        error, x = context.target - belief.mean, context.space.sample(context.rng)
        y = (belief.mean + self.gain * error + 0.05 * memory.total) @ x
        return mt.Example(x, y), Integral(memory.total + error)


class FixedGain:
    measures, batched = "score", False

    def init(self, measurement, context):
        return mt.Belief(context.prior.mean, np.zeros((3, 3)), estimates={"surprise": 0.0})

    def step(self, belief, example, score, context):
        x = example.x
        mean = context.learner.step(belief.learner_state, x, example.y).weights
        innovation = score - mean @ x
        estimates = {"surprise": belief.estimates["surprise"] + innovation**2}
        return replace(belief, mean=mean + 0.5 * innovation * x / (x @ x), estimates=estimates)


class Shell(mt.spaces.Region):
    dim, max_squared_norm = 3, 4.0

    def project(self, x):
        x = np.where(x.any(axis=-1, keepdims=True), x, 1.0)
        length = np.linalg.norm(x, axis=-1, keepdims=True)
        return x * np.clip(length, 1, 2) / length

    def sample(self, rng):
        return self.project(rng.normal(size=3))


SOFTMAX = mt.GradientLearner(mt.losses.Softmax(), mt.optimisers.Adam(0.125))
WIDE = mt.Problem(LMS, rows(1, 10)[0], mt.Pool(rows(15, 10)), channel=mt.Channel(0.01))
PAIRED = mt.PairedPool(rows(12, 3), rows(12, 3)[:, ::-1])
CASES = {
    "random": (problem(), teachers.random()),
    "omniscient": (problem(examples=mt.Ball(2, 3)), teachers.omniscient()),
    "amt": (problem(mt.AttentiveLearner(0.25, 0.5, 0.75), POOL), teachers.omniscient()),
    "classes": (
        mt.Problem(SOFTMAX, rows(3, 3), mt.Pool(rows(12, 3), labels=mt.labels.Classes(3))),
        teachers.omniscient(),
    ),
    "smtl": (problem(examples=mt.RescalablePool(rows(12, 3))), teachers.smtl()),
    "smtl_f": (problem(), teachers.smtl_f()),
    "wide-pool": (WIDE, teachers.smtl_f(0.001)),
    "momentum": (
        problem(least_squares(mt.optimisers.SGD(0.0625, momentum=0.5)), POOL),
        teachers.smtl_f(),
    ),
    "delay": (problem(examples=POOL, delay=2), teachers.smtl_f()),
    "classroom": (problem(mt.Classroom([LMS, mt.QuadraticLearner(0.125)])), teachers.smtl_f()),
    "lfo": (problem(examples=POOL), teachers.lfo(0.05)),
    "adaptive": (problem(), teachers.adaptive(rate=(0.02, 0.125))),
    "robust": (problem(rotation=mt.NoisyRotation(0.1)), teachers.robust()),
    "paired": (replace(problem(), examples=PAIRED, learner_target=TARGET), teachers.robust()),
    "bayesian": (problem(LOGISTIC, POOL, flip_probability=0.1), teachers.bayesian()),
    "surrogate": (problem(mt.MomentumLearner(0.25, 0.5), POOL), teachers.surrogate()),
    "imitation": (problem(LOGISTIC, POOL), teachers.imitation()),
    "black_box_jedi": (problem(LOGISTIC, POOL), teachers.black_box_jedi(neighbours=3)),
    "black_box_amt": (problem(LOGISTIC, POOL), teachers.black_box_amt(neighbours=3)),
    "planner": (problem(examples=POOL), mt.Teacher(OpenLoop(), Planner(STEPS))),
    "lqr": (
        problem(examples=mt.Ball(3, 3, labels=REAL)),
        mt.Teacher(Kalman(), LQR(rows(STEPS, 3))),
    ),
    "own-filter": (problem(examples=POOL), mt.Teacher(FilterPy(KalmanFilter(3, 1)), Greedy())),
    "own-learner": (problem(Perceptron(), POOL), teachers.omniscient()),
    "own-schedule": (
        problem(least_squares(mt.optimisers.SGD(lambda step: 0.1 / (1 + step))), POOL),
        teachers.smtl_f(),
    ),
    "own-controller": (problem(examples=replace(BOX, labels=REAL)), mt.Teacher(Kalman(), PI())),
    "own-observer": (problem(examples=POOL), mt.Teacher(FixedGain(), Greedy())),
    "own-space": (problem(examples=Shell()), mt.Teacher(Kalman(), mt.controllers.Random())),
}


def reading(name, result, step):
    """What a teacher who reads the learner without an example gets after so many steps."""
    problem, teacher = CASES[name]
    weights = result.states[0, step]
    if teacher.observer.measures == "outputs":
        return problem.examples.outputs(weights)
    return weights if teacher.observer.measures == "weights" else None


def feedback(name, result, step):
    """What a lesson is told at this step, if it follows the result's run."""
    if (read := reading(name, result, step + 1)) is not None:
        return read
    step -= CASES[name][0].channel.delay
    return None if step < 0 else result.feedback[0, step]
