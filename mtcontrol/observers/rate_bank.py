"""A bank of filters on answers, one for each of several rates."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.observers import mixtures
from mtcontrol.observers.bank import Range, number_or_range, spaced
from mtcontrol.observers.probit import Probit
from mtcontrol.signals import Belief, Context, Examples, PerRun

# Neighbouring rates differ by this factor at most.
_RATIO = 2.0


@dataclass(frozen=True, eq=False)
class RateMixture(PerRun):
    """A belief for each rate. The rates and their probabilities have the shape (runs, rates)."""

    beliefs: tuple[Belief, ...]
    rates: Array
    probabilities: Array

    _stored_as = "mixture over rates"


@dataclass(frozen=True, eq=False)
class RateBank:
    """Estimates a learner's rate from its answers, along with its weights.

    It runs a filter for each rate of a grid, which is uniform in the logarithm, and weighs them by
    Bayes' rule: p₊ ∝ p·P(answer | rate). The mean and the covariance of its belief are those of
    the mixture, and its ``estimates`` are ``"rate"`` and ``"rate_std"``.

    Parameters
    ----------
    observer : Probit
        The filter that is run for each rate.
    rate : (low, high) or float
        The range of the rate, above 0, or its value if that is known. Neighbouring rates on the
        grid differ by a factor of 2 at most. A step costs one step of each filter.
    """

    observer: Probit
    rate: float | Range

    measures: ClassVar[str] = "answer"

    def __post_init__(self) -> None:
        checks.instance("observer", self.observer, Probit, "a Probit")
        checks.set_fields(self, rate=number_or_range("rate", self.rate, above=0))

    def revised_context(self, context: Context) -> Context:
        """The context with the middle of the grid in place of the learner's true rate."""
        return self.observer.revised_context(context).at_rate(self._rates[len(self._rates) // 2])

    def init(self, measurement: None, context: Context) -> Belief:
        """The first belief, in which every filter is at the prior and all are equally likely."""
        beliefs = tuple(self.observer.init(None, context.at_rate(rate)) for rate in self._rates)
        rates = np.tile(self._rates, (len(context.run), 1))
        mixture = RateMixture(beliefs, rates, np.full(rates.shape, 1 / len(beliefs)))
        return _merged(mixture, beliefs[0].answer_probabilities)

    def step(
        self, belief: Belief, examples: Examples, measurement: Array, context: Context
    ) -> Belief:
        """Step every filter, and weigh it by the chance that it gave the answer, shape (runs,)."""
        mixture, before = belief.mixture, belief.mixture.probabilities
        beliefs = tuple(
            self.observer.step(own, examples, measurement, context.at_rate(rate))
            for own, rate in zip(mixture.beliefs, mixture.rates[0].tolist(), strict=True)
        )
        chances = np.stack([own.answer_probabilities for own in beliefs], axis=1)
        # A lost answer could have been any of the labels, and so has the likelihood 1.
        possible = measurement[:, None] == sorted(context.model.labels.options)
        possible |= np.isnan(measurement)[:, None]
        after = before * np.vecdot(chances, possible[:, None])
        mixture = RateMixture(beliefs, mixture.rates, after / after.sum(axis=1, keepdims=True))
        return _merged(mixture, np.vecdot(before[:, None], chances.mT))

    @cached_property
    def _rates(self) -> list[float]:
        return spaced(*self.rate, _RATIO).tolist() if isinstance(self.rate, tuple) else [self.rate]


def _merged(mixture: RateMixture, answer_probabilities: Array) -> Belief:
    """The mixture's moments. Any memory of the learner is that of the middle rate's filter."""
    beliefs, p = mixture.beliefs, mixture.probabilities
    means = np.stack([own.mean for own in beliefs], axis=-2)
    p_by_row = p if means.ndim == 3 else p[:, None]
    mean, between = mixtures.mean_and_spread(p_by_row, means)
    within = sum((own.covariance.T * share).T for own, share in zip(beliefs, p.T, strict=True))
    rate, variance = mixtures.moments(p, mixture.rates, np.zeros(p.shape))
    return beliefs[len(beliefs) // 2].replaced(
        mean=mean,
        covariance=within + between,
        state_covariance=None,
        answer_probabilities=answer_probabilities,
        mixture=mixture,
        estimates={"rate": rate, "rate_std": np.sqrt(variance)},
    )
