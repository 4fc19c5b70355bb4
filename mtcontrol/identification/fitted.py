"""Fitting a learner to a log, and what can then be asked of the fit."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.analysis.answers import Calibration, calibration_of
from mtcontrol.analysis.consistency import Consistency, nis
from mtcontrol.channel import Channel
from mtcontrol.drawing import fitting
from mtcontrol.example_space import Space
from mtcontrol.identification.comparison import RuleComparison, compare_rules
from mtcontrol.identification.estimation import Estimation
from mtcontrol.identification.likelihood import Likelihood, flip_probability
from mtcontrol.identification.parameters import checked_parameters
from mtcontrol.identification.smoother import smooth
from mtcontrol.identification.summary import Entry, entries, summary
from mtcontrol.learners import GradientLearner, QuadraticLearner, TrialLearner
from mtcontrol.learners.losses import Quadratic
from mtcontrol.learners.optimisers import SGD
from mtcontrol.log import Log
from mtcontrol.problem import Problem
from mtcontrol.rules import RULES
from mtcontrol.signals import Gaussian

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# With fewer subjects than this, rules are by default compared on later trials.
_MANY_SUBJECTS = 4


def fit(
    log: Log,
    estimate: Iterable[str] | None = None,
    *,
    rule: str = "gradient",
    progress: bool | None = None,
    **fixed: ArrayLike,
) -> Fit:
    """Estimate how the subjects of a log learn, by maximum likelihood. ::

        P(answer = +1) = lapse/2 + (1 − lapse)·σ(wᵀx)
        w₊ = (1 − forgetting)·w + rate·g·x + N(0, diag drift²)

    Here w holds the subject's weights, σ is the logistic function, and g depends on ``rule``. Each
    subject starts at w ~ N(0, prior_std²·I), and a new session adds N(0, diag session_drift²). All
    subjects share the parameters. With several classes the softmax takes the place of σ. With
    scores, g = y − wᵀx, and the score is w₊ᵀx + N(0, noise_variance).

    Knowledge that all subjects had beforehand can be mistaken for a rate above 0.
    :meth:`Fit.compare` tests for that.

    Parameters
    ----------
    log : Log
    estimate : list of str, optional
        The parameters to estimate: any of ``"rate"``, ``"forgetting"``, ``"drift"``,
        ``"session_drift"`` and ``"prior_std"``, with ``"lapse"`` for answers and
        ``"noise_variance"`` for scores. The default is the rate, the drift and any noise variance,
        without those that are given a value.
    rule : {"gradient", "reinforce", "mistakes"}
        The learning rule, which sets g for a log of answers; see
        :class:`~mtcontrol.learners.TrialLearner`.
    progress : bool, optional
        As for :func:`simulate`.
    **fixed
        The values of parameters that are not estimated. By default ``prior_std`` is 1 and the
        others are 0. A drift is one number, or one for each feature.

    Returns
    -------
    Fit

    Examples
    --------
    >>> channel = mt.Channel(temperature=1)
    >>> problem = mt.Problem(mt.LogisticLearner(0.2), [2, -1], mt.Ball(2, dim=2), channel=channel)
    >>> log = mt.simulate(problem, mt.teachers.random(), steps=50, runs=20, rng=0).log()
    >>> low, high = mt.fit(log, ["rate"]).intervals["rate"]
    >>> low < 0.2 < high
    True
    """
    checks.instance("log", log, Log, "a Log, such as result.log() or read_log(...) gives")
    checks.one_of(
        "rule" + " for scores" * (log.scores is not None),
        rule,
        RULES if log.scores is None else RULES[:1],
    )
    progress = None if progress is None else checks.flag("progress", progress)
    return Fit(
        Estimation(Likelihood(log, rule), *checked_parameters(log, estimate, fixed), progress)
    )


class Fit:
    """A learner that was fitted to a log. It comes from :func:`fit`, and prints as a summary.

    The intervals and the smoothed weights are computed when they are first asked for.

    Attributes
    ----------
    log : Log
    rule : str
    parameters : dict
        The value of each parameter, estimated or not. A drift is an array, shape (d,).
    log_likelihood : float
        The sum of log P(response | the subject's earlier trials), in nats.
    """

    def __init__(self, found: Estimation) -> None:
        self._found, self.log, self.rule = found, found.likelihood.log, found.likelihood.rule
        self.parameters, self.log_likelihood = dict(found.parameters), found.log_likelihood

    def __repr__(self) -> str:
        return summary(self._found, self.intervals)

    @cached_property
    def intervals(self) -> dict[str, tuple[Any, Any]]:
        """The 95% interval (low, high) of each estimated parameter, from the profile likelihood.

        For a drift both ends are arrays. Where the log sets no upper end, that is infinity.
        """
        return self._found.intervals()

    @property
    def weights(self) -> Array:
        """The weights that gave each trial's response, estimated from all of its subject's trials.

        The shape is (trials, d), or (trials, classes, d), in the order of the log.
        """
        return self._smoothed[0]

    @property
    def weights_std(self) -> Array:
        """The standard deviations of :attr:`weights`, if the parameters are taken as exact."""
        return self._smoothed[1]

    def log_loss(self, log: Log) -> float:
        """The mean of −log P(response | the subject's earlier trials in ``log``), in nats.

        The features of ``log`` must be in the same units as those of the fitted log. ``read_log``
        standardises each table by itself, so read one table and split its log.
        """
        return float(-self._likelihood_of(log).terms(self._found.parameters).mean())

    def calibration(self, log: Log | None = None) -> Calibration | Consistency:
        """Test the predicted responses against the given ones, by default on the fitted log.

        The test for answers is :func:`~mtcontrol.analysis.calibration`, and the test for scores is
        :func:`~mtcontrol.analysis.nis`.
        """
        likelihood = self._likelihood_of(self.log if log is None else log)
        predictions, trials = (
            likelihood.filter(self._found.parameters).predictions,
            likelihood.trials,
        )
        if self.log.scores is None:
            return calibration_of(predictions, trials.y, trials.responses, self.log.labels)
        mean, variance = likelihood.in_order_of_log(predictions).T
        return nis(*map(likelihood.log.by_subject, (likelihood.log.scores - mean, variance)))

    def compare(self, held_out: Literal["trials", "subjects"] | None = None) -> RuleComparison:
        """Compare the learning rules on trials that they were not fitted to.

        Each rule estimates the rate, the drift and whatever else this fit has estimated.

        Parameters
        ----------
        held_out : {"trials", "subjects"}, optional
            What is kept back for testing: the later half of each subject's trials, or every second
            subject. The default is ``"subjects"`` if there are four or more.
        """
        if checks.one_of("held_out", held_out, ("trials", "subjects", None)) is None:
            held_out = "subjects" if len(self.log.subjects) >= _MANY_SUBJECTS else "trials"
        return compare_rules(self._found, str(held_out))

    def problem(self, target: ArrayLike, examples: Space) -> Problem:
        """The problem of teaching a new subject like the fitted ones, in one session.

        Parameters
        ----------
        target : array_like
            The weights to be taught, shape (d,) or (classes, d).
        examples : Space
            What may be shown, with the features and the labels of the log.

        Warns
        -----
        UserWarning
            If the rate is 0, so that no choice of examples makes any difference.
        """
        checks.instance("examples", examples, Space, "a Box, a Ball, a Pool or another Space")
        p, d, labels = self._found.parameters, self.log.x.shape[1], self.log.labels
        if examples.dim != d or (self.log.scores is None and examples.labels != labels):
            raise ValueError(
                f"examples must have the log's {d} features and its labels {labels}; got "
                f"{examples.dim} and {examples.labels}"
            )
        channel = Channel(process_noise=np.diag(p["drift"] ** 2) if p["drift"].any() else 0.0)
        if self.log.scores is None:
            flip = flip_probability(p["lapse"], len(labels.options))
            channel = replace(channel, temperature=1.0, flip_probability=flip)
        else:
            channel = replace(channel, noise_variance=p["noise_variance"])
        prior = Gaussian(np.zeros(d), p["prior_std"] ** 2 * np.eye(d))
        return Problem(self._learner(), np.asarray(target), examples, prior, channel)

    def plot(
        self, subject: Any = None, *, label: int | None = None, ax: Axes | None = None
    ) -> Axes:
        """Draw one subject's weights over its trials, each in a band of two standard deviations.

        Parameters
        ----------
        subject : optional
            Its name in the log. The default is the first subject.
        label : int, optional
            With several classes, the one whose weights are drawn. The default is 0.
        """
        log, subjects = self.log, self.log.subjects
        subject = next(iter(subjects)) if subject is None else subject
        if subject not in subjects:
            raise ValueError(
                f"subject must be one of the log's, such as {[*subjects][:3]}; got {subject!r}"
            )
        at: tuple[Any, ...] = (rows := subjects[subject],)
        titles = [f"subject {subject}"] * (len(subjects) > 1)
        checks.one_of("label", label, [None, *range(sum(log.labels.shape))])
        if log.labels.shape:
            at, titles = (rows, label or 0), [*titles, f"class {log.classes[label or 0]}"]
        curves = self.weights[at], self.weights_std[at], log.after_break[rows]
        return fitting.weights(*curves, log.features, ", ".join(titles), ax)

    def entries(self) -> list[Entry]:
        """Each number with its interval and any remark on it, as the summary has them.

        :meta private:
        """
        return list(entries(self._found, self.intervals))

    @cached_property
    def _smoothed(self) -> tuple[Array, ...]:
        return tuple(map(checks.read_only, smooth(self._found.likelihood, self._found.parameters)))

    def _learner(self) -> Any:
        rate, forgetting = (self._found.parameters[name] for name in ("rate", "forgetting"))
        if not rate:
            fault = "the fitted rate is 0, so the learner learns nothing from any example"
            if self.log.scores is not None:
                raise ValueError(f"{fault}; estimate the rate, or give it a value")
            warnings.warn(fault, stacklevel=3)
        if self.log.scores is None:
            return TrialLearner(rate, forgetting=forgetting, rule=self.rule, labels=self.log.labels)
        if not forgetting:
            return QuadraticLearner(rate)
        return GradientLearner(Quadratic(), SGD(rate, weight_decay=forgetting / rate))

    def _likelihood_of(self, log: Log) -> Likelihood:
        """Another log under the fitted rule. It may lack the highest of the fitted classes."""
        checks.instance("log", log, Log, "a Log")
        own, kind = self.log, "answers" if self.log.scores is None else "scores"
        if log.x.shape[1] != own.x.shape[1] or (log.scores is None) != (own.scores is None):
            raise ValueError(
                f"log must have {kind} and {own.x.shape[1]} features, as the fitted log has"
            )
        for name in ("features", "classes"):
            ours, theirs = own.given_names(name), log.given_names(name)
            if ours and theirs and ours != theirs:
                raise ValueError(f"log must have the fitted {name} {ours}, got {theirs}")
        if log.scores is None and log.labels != own.labels:
            log = replace(log, labels=own.labels, classes=own.classes)
        return Likelihood(log, self.rule)
