"""The filter's loop: ``Probit`` runs it on one trial at a time, and ``fit`` on a whole log."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.compiling import (
    Indices,
    Matrix,
    Stack,
    Vector,
    compilable,
    compiled,
    copy_into,
)
from mtcontrol.observers.trial_step import Assumed, add_to_rows, correct, make_room, predict


class TrialArrays(NamedTuple):
    """Trials, one subject after another. Those of subject s are ``starts[s]:starts[s + 1]``."""

    starts: Array
    x: Array
    y: Array
    responses: Array
    after_break: Array


class Filtered(NamedTuple):
    """What the filter found.

    Attributes
    ----------
    mean, covariance
        Each subject's last belief.
    predictions
        For each trial, the probability of each answer from the lowest label to the highest; or the
        mean and the variance of the score.
    means, covariances, alphas, lambdas, slopes
        For each trial, the belief before its response, and its α, Λ and J. They are for the
        smoother, and are kept only on request.
    """

    mean: Array
    covariance: Array
    predictions: Array
    means: Array
    covariances: Array
    alphas: Array
    lambdas: Array
    slopes: Array


def filter_trials(
    mean: Array,
    covariance: Array,
    trials: TrialArrays,
    assumed: Assumed,
    drift: Array,
    *,
    session_drift: Array | None = None,
    trust: Array | None = None,
    keep: bool = False,
) -> Filtered:
    """Filter each subject's trials, from its belief with the shapes (subjects, n) and (…, n, n).

    ``drift`` is the Q of one row of the weights, (d, d). A break adds ``session_drift`` to it.
    Where an answer makes C fall, it does so by the share ``trust`` of that, (subjects,).
    """
    session_drift = 0 * drift if session_drift is None else session_drift
    trust = np.ones(len(mean)) if trust is None else trust
    numbers = np.array(assumed, dtype=float)
    return Filtered(*_filter(mean, covariance, *trials, numbers, drift, session_drift, trust, keep))


@compiled
def _filter(
    mean: Matrix,
    covariance: Stack,
    starts: Indices,
    x: Matrix,
    y: Vector,
    responses: Vector,
    after_break: Vector,
    numbers: Vector,
    drift: Matrix,
    session_drift: Matrix,
    trust: Vector,
    keep: bool,
) -> tuple[Matrix, Stack, Matrix, Matrix, Stack, Matrix, Stack, Stack]:
    """An answer comes before the subject learns, and a score after. A probe teaches nothing."""
    v, k, n, kept = numbers, int(numbers[0]), mean.shape[1], len(y) if keep else 0
    model, step = Assumed(v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7]), make_room(k, n)
    mean, covariance, predictions = mean.copy(), covariance.copy(), np.empty((len(y), max(k, 2)))
    means, covariances, alphas = np.empty((kept, n)), np.empty((kept, n, n)), np.empty((kept, k))
    lambdas, slopes = np.empty((kept, k, k)), np.empty((kept, k, k))
    for s in range(len(mean)):
        mu, C = mean[s], covariance[s]
        for t in range(starts[s], starts[s + 1]):
            learns, example = not math.isnan(y[t]), x[t]
            if after_break[t]:
                add_to_rows(C, session_drift, k)
            if learns and model.noise_variance:
                predict(mu, C, example, y[t], responses[t], model, drift, step)
            if keep:
                copy_into(means[t], mu)
                _copy_matrix(covariances[t], C)
            correct(mu, C, example, responses[t], model, trust[s], step)
            if learns and not model.noise_variance:
                predict(mu, C, example, y[t], responses[t], model, drift, step)
            for a in range(max(k, 2)):
                predictions[t, a] = step.prediction[a]
            if keep:
                copy_into(alphas[t], step.alpha)
                _copy_matrix(lambdas[t], step.Lambda)
                _copy_matrix(slopes[t], step.J)
    return mean, covariance, predictions, means, covariances, alphas, lambdas, slopes


@compilable
def _copy_matrix(destination: Matrix, source: Matrix) -> None:
    for i in range(len(source)):
        copy_into(destination[i], source[i])
