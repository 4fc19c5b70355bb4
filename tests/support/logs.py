"""Logs of simulated subjects, from a loop that shares no code with the package."""

import numpy as np
from scipy.special import expit, softmax

import mtcontrol as mt

SESSION = 25


def simulated(
    seed,
    subjects=40,
    trials=200,
    *,
    classes=None,
    rule="gradient",
    rate=0.15,
    forgetting=0.0,
    drift=0.0,
    session_drift=0.0,
    lapse=0.0,
    prior_std=1.0,
    noise_variance=None,
):
    """A log with three features and interleaved subjects, and the weights behind each response."""
    rng, k = np.random.default_rng(seed), classes or 1
    target, w = rng.normal(size=(k, 3)), prior_std * rng.normal(size=(subjects, k, 3))
    rows = []
    for trial in range(trials):
        if trial and trial % SESSION == 0:
            w = w + session_drift * rng.normal(size=w.shape)
        x = np.c_[np.ones(subjects), rng.normal(size=(subjects, 2)) @ [[1, 0.4], [0, 0.8]]]
        before, outputs = w, np.vecdot(w, x[:, None])
        y, response, g = (_of_classes if classes else _of_two)(
            rng, outputs, x @ target.T, lapse, rule
        )
        if noise_variance is not None:
            g = y[:, None] - outputs
        w = (1 - forgetting) * w + rate * g[..., None] * x[:, None]
        w = w + drift * rng.normal(size=w.shape)
        if noise_variance is not None:
            before = w
            response = np.vecdot(w[:, 0], x) + noise_variance**0.5 * rng.normal(size=subjects)
        rows.append((x, y, response, before if classes else before[:, 0]))
    x, y, responses, weights = map(np.concatenate, zip(*rows, strict=True))
    log = mt.Log(
        x,
        y,
        **{"answers" if noise_variance is None else "scores": responses},
        subject=np.tile(np.arange(subjects), trials),
        session=np.repeat(np.arange(trials) // SESSION, subjects),
        labels=classes and mt.labels.Classes(classes),
    )
    return log, weights


def _of_two(rng, outputs, truth, lapse, rule):
    o, y = outputs[:, 0], np.sign(truth[:, 0])
    a = np.where(rng.random(len(o)) < lapse / 2 + (1 - lapse) * expit(o), 1.0, -1.0)
    rules = {
        "gradient": y * expit(-y * o),
        "reinforce": np.where(a == y, a * expit(-a * o), 0),
        "mistakes": np.where(a != y, y, 0),
    }
    return y, a, rules[rule][:, None]


def _of_classes(rng, outputs, truth, lapse, rule):
    k, p, y = outputs.shape[1], softmax(outputs, axis=1), truth.argmax(axis=1)
    a = (rng.random((len(y), 1)) > np.cumsum(lapse / k + (1 - lapse) * p, axis=1)[:, :-1]).sum(1)
    e = np.eye(k)
    rules = {
        "gradient": e[y] - p,
        "reinforce": (e[a] - p) * (a == y)[:, None],
        "mistakes": e[y] - e[a],
    }
    return y, a, rules[rule]
