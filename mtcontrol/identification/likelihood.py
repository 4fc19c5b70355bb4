"""The likelihood of a log: the filter predicts each response from the trials before it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.log import Log
from mtcontrol.observers.trial_filter import Filtered, TrialArrays, filter_trials
from mtcontrol.observers.trial_step import Assumed
from mtcontrol.rules import RULES

#: A value for each of a fit's parameters, by its name.
Parameters = Mapping[str, Any]

# Scores are taken to have at least this share of their mean square as noise, which is round-off.
_LEAST_NOISE = 1e-14


class Likelihood:
    """A log and a learning rule, ready to be filtered under any parameters.

    The filter takes one subject after another. ``rows`` has the log's row of each of its trials.
    ``start`` is the mean of the subjects' first weights.
    """

    def __init__(self, log: Log, rule: str, start: Array | float = 0.0) -> None:
        if np.isnan(log.responses).all():
            raise ValueError(f"log must have a response, but all {len(log)} trials were missed")
        self.start = start
        self.log, self.rule, self.outputs = log, rule, math.prod(log.labels.shape)
        self.rows = rows = np.concatenate([*log.subjects.values()])
        starts = np.cumsum([0, *map(len, log.subjects.values())])
        responses, breaks = log.responses[rows], 1.0 * log.after_break[rows]
        self.trials = TrialArrays(starts, log.x[rows], log.y[rows], responses, breaks)
        self._answered = np.flatnonzero(~np.isnan(responses))
        self._given = responses[self._answered]
        if log.scores is None:
            self._given = np.searchsorted(sorted(log.labels.options), self._given)
        #: The size of an output: 1 for answers, and the root mean square of scores.
        self.unit = 1.0 if log.scores is None else float(np.sqrt(np.mean(self._given**2))) or 1.0

    def filter(self, parameters: Parameters, *, keep: bool = False) -> Filtered:
        """Run the filter over all subjects, each from the prior N(start, prior_std²·I)."""
        subjects, n = len(self.log.subjects), self.outputs * self.log.x.shape[1]
        mean = np.zeros((subjects, n)) + self.start
        C = np.tile(parameters["prior_std"] ** 2 * np.eye(n), (subjects, 1, 1))
        drift, session_drift = (np.diag(parameters[k] ** 2) for k in ("drift", "session_drift"))
        assumed = self._assumed(parameters)
        return filter_trials(
            mean, C, self.trials, assumed, drift, session_drift=session_drift, keep=keep
        )

    def terms(self, parameters: Parameters) -> Array:
        """log P(response | the subject's earlier trials), for each trial that has a response."""
        predictions = self.filter(parameters).predictions
        if self.log.scores is None:
            return np.log(predictions[self._answered, self._given])
        mean, variance = predictions[self._answered].T
        return normal_log_density(self._given - mean, variance)

    @property
    def answered_rows(self) -> Array:
        """The log's row of each of the :meth:`terms`."""
        return self.rows[self._answered]

    def in_order_of_log(self, values: Array) -> Array:
        """Values for the filter's trials, moved to the rows of the log."""
        return values[np.argsort(self.rows)]

    def _assumed(self, parameters: Parameters) -> Assumed:
        learning = (
            self.outputs,
            RULES.index(self.rule),
            parameters["rate"],
            parameters["forgetting"],
        )
        if self.log.scores is not None:
            noise = max(parameters["noise_variance"], _LEAST_NOISE * self.unit**2)
            return Assumed(*learning, noise_variance=noise)
        flip = flip_probability(parameters["lapse"], len(self.log.labels.options))
        return Assumed(*learning, temperature=1.0, flip_probability=flip)


def flip_probability(lapse: float, labels: int) -> float:
    """A lapse is an answer at random, so it gives another label in all but one of so many cases."""
    return lapse * (labels - 1) / labels


def normal_log_density(error: Array, variance: Array | float) -> Array:
    """log N(error; 0, variance)."""
    return -(np.log(2 * np.pi * variance) + error * error / variance) / 2
