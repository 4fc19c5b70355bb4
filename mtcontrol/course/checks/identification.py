"""Lab 15: system identification."""

from __future__ import annotations

from typing import Any

import numpy as np

from mtcontrol.course.marking import array, check, close, function, number, require, several
from mtcontrol.learners import LogisticLearner


@check
def predicts_each_answer(predict_answers: Any) -> None:
    """A logistic learner takes the trials."""
    answer, rng = function("predict_answers", predict_answers), np.random.default_rng(0)
    for d, rate in [(2, 0.5), (3, 0.2)]:
        X, y = rng.normal(size=(6, d)), np.array([1.0, -1, -1, 1, -1, 1])
        given = array("the probabilities", answer(rate, X, y), y.shape)
        require(close(given[0], 0.5), "the first answer comes before the subject has learned")
        learner = LogisticLearner(rate)
        state = learner.init(np.zeros((1, d)))
        for k, (x, label) in enumerate(zip(X, y, strict=True)):
            fits = close(given[k], 1 / (1 + np.exp(-state.weights[0] @ x)))
            require(fits, f"on trial {k + 1} the model answers +1 with another probability")
            state = learner.step(state, x, label)


@check
def is_the_log_likelihood(log_likelihood: Any) -> None:
    """Its exponential must be the probability of the whole sequence of answers."""
    answer, rng = function("log_likelihood", log_likelihood), np.random.default_rng(0)
    for answers in ([1.0], [-1.0], [1.0, -1.0, -1.0, 1.0, -1.0]):
        p = rng.uniform(0.05, 0.95, len(answers))
        given = number("the log-likelihood", answer(p, np.array(answers)))
        require(given <= 0, "the logarithm of a probability cannot be positive")
        fits = close(np.exp(given), np.prod(0.5 + np.multiply(answers, p - 0.5)))
        require(fits, f"this is not the natural logarithm of the probability of {answers}")


@check
def finds_the_peak_and_its_interval(estimate_rate: Any) -> None:
    """The curves are parabolas in the rate's logarithm. Two steps of the grid are forgiven."""
    answer, rates = function("estimate_rate", estimate_rate), np.geomspace(0.01, 5, 1000)
    names = ("the estimate", "the lower end", "the upper end")
    for peak, deviation, height in [(0.3, 0.5, -20.0), (2.0, 1.0, -7.0), (0.01, 0.8, -34.0)]:
        values = height - (np.log(rates / peak) / deviation) ** 2 / 2
        expected = np.clip(peak * np.exp(1.96 * deviation * np.array([0, -1, 1])), 0.01, 5)
        parts = several("estimate_rate", answer(rates, values), *names)
        for name, part, true in zip(names, parts, expected, strict=True):
            fits = close(number(name, part), true, 0.013)
            require(fits, f"{name} is wrong for a curve with its peak at the rate {peak:g}")
