"""Learners beyond the papers: the built-in pairs with a plain numpy twin, and some users' own."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

import mtcontrol as mt
from mtcontrol.learners import LearnerState
from mtcontrol.optimisers import SGD, Adam, Attention
from tests.support import problems

CLASSES, REAL = mt.labels.Classes(3), mt.labels.Real(-2, 3)
LOSSES = {
    "quadratic": (mt.losses.Quadratic(), mt.labels.Binary()),
    "logistic": (mt.losses.Logistic(), mt.labels.Binary()),
    "hinge": (mt.losses.Hinge(), mt.labels.Binary()),
    "softmax": (mt.losses.Softmax(), CLASSES),
}


def schedule(step):
    return 0.08 / (1 + 0.3 * step)


OPTIMISERS = {
    "sgd": SGD(0.05),
    "heavy": SGD(0.05, momentum=0.6, weight_decay=0.2),
    "decay": SGD(0.05, weight_decay=0.2),
    "scheduled": SGD(schedule, momentum=0.6),
    "adam": Adam(0.05),
    "scheduled adam": Adam(schedule),
    "attention": Attention(0.05, momentum=0.6, memory=0.8),
}


def gradient(loss, w, x, y):
    if loss == "softmax":
        p = np.exp(w @ x) / np.exp(w @ x).sum()
        return np.outer(p - np.eye(len(w))[int(y)], x)
    if loss == "hinge":
        return -y * x * (y * (w @ x) < 1)
    return (w @ x - y) * x if loss == "quadratic" else -y * x / (1 + np.exp(y * (w @ x)))


def by_hand(loss, optimiser, w, examples):
    """The weights after the examples, straight from the equations."""
    v = s = np.zeros_like(w)
    for t, (x, y) in enumerate(examples):
        g, rate = gradient(loss, w, x, y), schedule(t) if "scheduled" in optimiser else 0.05
        if "adam" in optimiser:
            v, s = 0.9 * v + 0.1 * g, 0.999 * s + 0.001 * g * g
            w = w - rate * v / (1 - 0.9 ** (t + 1)) / (np.sqrt(s / (1 - 0.999 ** (t + 1))) + 1e-8)
        elif optimiser == "attention":
            v, s = 0.6 * v + g, 0.8 * s + g * g
            if s.any():
                w = w - rate * v / np.sqrt(s) * np.linalg.norm(v) / np.linalg.norm(v / np.sqrt(s))
        else:
            decay = 0.2 if optimiser in ("heavy", "decay") else 0
            v = (0.6 if optimiser in ("heavy", "scheduled") else 0) * v + g + decay * w
            w = w - rate * v
    return w


def problem_on(space, learner, **channel):
    rng = np.random.default_rng(space.dim)
    target = 0.6 * rng.normal(size=(*space.labels.shape, space.dim))
    prior = mt.Gaussian(0.2 * rng.normal(size=space.dim), problems.covariance(space.dim))
    return mt.Problem(learner, target, space, prior, mt.Channel(1e-2, **channel))


def quadratic(optimiser):
    return mt.GradientLearner(mt.losses.Quadratic(), OPTIMISERS[optimiser])


class Traced(NamedTuple):
    trace: np.ndarray
    count: np.ndarray
    weights: np.ndarray


class Preconditioned:
    """Linear, with a memory, an offset and a clock, and with its weights last."""

    M = np.array([[0.05, 0.02, 0.0], [-0.01, 0.04, 0.01], [0.0, 0.02, 0.06]])
    PULL = np.array([0.01, -0.02, 0.005])

    def init(self, weights):
        return Traced(0.5 * weights, np.zeros(len(weights), dtype=int), weights)

    def step(self, state, x, y):
        move = ((state.weights * x).sum(axis=-1) - y)[:, None] * x @ self.M.T
        weights = 0.9 * state.weights + 0.1 * state.trace - move * self.share(state) + self.PULL
        return Traced(0.5 * (state.trace + state.weights), state.count + 1, weights)

    def dynamics(self, state, x):
        B = np.pad(x @ self.M.T * self.share(state), ((0, 0), (0, 3)))
        F = np.kron([[0.9, 0.1], [0.5, 0.5]], np.eye(3))
        h = np.pad(x, ((0, 0), (0, 3)))
        return F - B[:, :, None] * h[:, None], B, np.pad(self.PULL, (0, 3))

    def share(self, state):
        return 1 / (1 + 0.1 * state.count[:, None])


LINEAR = {name: quadratic(name) for name in ("heavy", "decay", "scheduled")}
LINEAR["own"] = Preconditioned()


@dataclass(frozen=True)
class Clipped(mt.QuadraticLearner):
    """It inherits the declarations of a linear learner, and is none."""

    def step(self, state, x, y):
        residual = np.clip((state.weights * x).sum(axis=-1) - y, -3, 3)
        return LearnerState(state.weights - self.rate * residual[..., None] * x)


class SometimesProbing:
    """Random examples, of which some are probes: in different runs at different steps."""

    def choose(self, belief, context):
        example = mt.controllers.Random().choose(belief, context)
        if (context.step + context.run) % 3 == 1:
            return mt.Example(example.x, index=example.index, probe=True)
        return example


def weights_after(learner, start, x, y):
    """The weights along one run, (steps + 1, d), by the learner's step alone."""
    state, path = learner.init(np.array([start])), [start]
    for example, label in zip(x, y, strict=True):
        if not np.isnan(label):
            state = learner.step(state, example[None], np.array([label]))
        path.append(state.weights[0])
    return np.array(path)


def response_to_start(learner, x, y):
    """The weights along a run as offset + loading @ start, for a learner that is affine."""
    offset = weights_after(learner, np.zeros(x.shape[1]), x, y)
    return offset, np.stack(
        [weights_after(learner, e, x, y) - offset for e in np.eye(x.shape[1])], -1
    )
