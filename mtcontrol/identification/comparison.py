"""Which learning rule predicts best the trials that it was not fitted to?"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.drawing import fitting
from mtcontrol.identification.estimation import Estimation
from mtcontrol.identification.likelihood import Likelihood, Parameters, normal_log_density
from mtcontrol.identification.smoother import smooth
from mtcontrol.log import Log
from mtcontrol.observers.trial_step import LEAST_FLIP
from mtcontrol.results.table import TextTable
from mtcontrol.rules import RULES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DRIFT, FIXED, SHARED = "drift alone", "fixed regression", "drift from a shared start"
_START_ROUNDS = 5
_BLOCKS, _FEWEST_TRIALS = 20, 10


@dataclass(frozen=True, eq=False, repr=False)
class RuleComparison:
    """How well each learning rule predicts held-out trials, beside models that do not learn.

    *Drift alone* is the fitted model with the rate 0, whose weights only wander. The *fixed
    regression* has one set of weights for all trials and subjects: it is a logistic regression for
    answers, and least squares for scores. With several subjects there is also *drift from a shared
    start*, in which their starting weights are scattered about one shared, fitted mean. Printing
    the comparison gives a table and a verdict.

    Attributes
    ----------
    held_out : {"trials", "subjects"}
    losses : dict from str to (held-out responses,) array
        For each model, −log P of each held-out response in nats, one subject after another.
    """

    held_out: str
    losses: dict[str, Array]

    @property
    def log_loss(self) -> dict[str, float]:
        """Each model's mean loss, in nats per response. Lower is better."""
        return {name: float(losses.mean()) for name, losses in self.losses.items()}

    def advantage(self, name: str, over: str = DRIFT) -> tuple[float, float]:
        """How much lower one model's log loss is than another's, with a 95% margin of error.

        Neighbouring trials are alike, so the margin of error is computed from the spread among 20
        blocks of trials.
        """
        from scipy.stats import t

        saved = self.losses[checks.one_of("over", over, [*self.losses])]
        saved = saved - self.losses[checks.one_of("name", name, [*self.losses])]
        means = [block.mean() for block in np.array_split(saved, min(_BLOCKS, len(saved)))]
        error = np.std(means, ddof=1) / len(means) ** 0.5
        return float(saved.mean()), float(t.ppf(0.975, len(means) - 1) * error)

    @property
    def best(self) -> str | None:
        """The best rule, if it beats all models that do not learn; otherwise None."""
        rules = [n for n in self._rules if all(self._beats(n, other) for other in self._baselines)]
        return min(rules, key=self.log_loss.__getitem__, default=None)

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw each model's advantage over drift alone, with its margin of error."""
        return fitting.advantages({name: self.advantage(name) for name in self.losses}, ax)

    def __repr__(self) -> str:
        part = "the later half of each subject's trials"
        part = part if self.held_out == "trials" else "every second subject"
        title = (
            f"The models were compared on {part} ({len(self.losses[DRIFT]):,} responses), after a "
            "fit to the rest.\nThe log loss is in nats per response, and lower is better."
        )
        rows = [
            [
                name,
                f"{loss:.4f}",
                "" if name == DRIFT else "{:+.4f} ± {:.4f}".format(*self.advantage(name)),
            ]
            for name, loss in self.log_loss.items()
        ]
        header = ["model", "log loss", "advantage over drift alone (95% margin)"]
        return f"{TextTable(title, header, rows)}\n{self._verdict()}"

    @property
    def _rules(self) -> list[str]:
        return [name for name in self.losses if name in RULES]

    def _beats(self, name: str, other: str) -> bool:
        advantage, margin = self.advantage(name, other)
        # Two models that were fitted to the same point differ by the search's tolerance alone.
        return advantage > margin and advantage * len(self.losses[name]) > 1

    @property
    def _baselines(self) -> list[str]:
        return [name for name in self.losses if name not in RULES]

    def _verdict(self) -> str:
        if (best := self.best) is None:
            unbeaten = (
                b for b in self._baselines if not any(self._beats(n, b) for n in self._rules)
            )
            rival = next(unbeaten, "all the models that do not learn")
            return (
                f"No learning rule beats {'the ' * (rival == FIXED)}{rival}, so this log does not "
                "show how its subjects learn from the labels."
            )
        rivals = [repr(n) for n in self._rules if n != best and not self._beats(best, n)]
        return f"The rule {best!r} predicts best, and beats every model that does not learn." + (
            f" The log cannot tell it from {' or '.join(rivals)}." if rivals else ""
        )


def compare_rules(fitted: Estimation, held_out: str) -> RuleComparison:
    """Fit every model to a part of the log, and let it predict the rest, a trial at a time."""
    log, values, rows = fitted.likelihood.log, fitted.parameters, fitted.likelihood.answered_rows
    is_held_out, still = _split(log, held_out), {**values, "rate": 0.0}
    seen, others = log[~is_held_out], sorted({*fitted.estimate, "drift"} - {"rate"})

    def losses(rule: str, estimate: list[str], values: Parameters, start: Any = 0.0) -> Array:
        found = Estimation(Likelihood(seen, rule, start), estimate, values, fitted.progress)
        return -Likelihood(log, rule, start).terms(found.parameters)[is_held_out[rows]]

    rules = RULES if log.scores is None else RULES[:1]
    models = {rule: losses(rule, ["rate", *others], values) for rule in rules}
    models[DRIFT] = losses(RULES[0], others, still)
    if len(log.subjects) > 1:
        start = _shared_start(seen, still)
        models[SHARED] = losses(RULES[0], sorted({*others, "prior_std"}), still, start)
    models[FIXED] = _regression_losses(log[rows[~is_held_out[rows]]], log[rows[is_held_out[rows]]])
    return RuleComparison(held_out, models)


def _shared_start(log: Log, parameters: Parameters) -> Array:
    """The mean of the subjects' first weights, by expectation–maximisation."""
    start: Any = 0.0
    first_rows = [rows[0] for rows in log.subjects.values()]
    for _ in range(_START_ROUNDS):
        weights = smooth(Likelihood(log, RULES[0], start), parameters)[0]
        start = weights[first_rows].mean(axis=0).ravel()
    return start


def _split(log: Log, held_out: str) -> Array:
    """Which trials are held out."""
    is_held_out = np.zeros(len(log), dtype=bool)
    for place, rows in enumerate(log.subjects.values()):
        is_held_out[rows] = (
            place % 2 if held_out == "subjects" else np.arange(len(rows)) >= len(rows) / 2
        )
    counts = np.bincount(is_held_out[~np.isnan(log.responses)], minlength=2)
    if counts.min() < _FEWEST_TRIALS:
        raise TooFewTrials(
            f"comparing rules on held-out {held_out} needs {_FEWEST_TRIALS} responses to fit and "
            f"as many to test, but this log gives {counts[0]} and {counts[1]}"
        )
    return is_held_out


class TooFewTrials(ValueError):
    """A log is too short to be split in two."""


def _regression_losses(fitted: Log, tested: Log) -> Array:
    if fitted.scores is not None:
        w = np.linalg.lstsq(fitted.x, fitted.scores)[0]
        variance = max(np.mean((fitted.scores - fitted.x @ w) ** 2), np.finfo(float).tiny ** 0.5)
        return -normal_log_density(tested.scores - tested.x @ w, variance)
    from sklearn.linear_model import LogisticRegression

    # An example of zeros for each label moves no weight, and makes sure that all labels occur.
    labels = sorted(fitted.labels.options)
    x = np.vstack([fitted.x, np.zeros((len(labels), fitted.x.shape[1]))])
    sizes = np.sqrt(np.mean(x**2, axis=0)).clip(np.finfo(float).tiny ** 0.5)
    regression = LogisticRegression(fit_intercept=False, max_iter=1000)
    regression.fit(x / sizes, np.r_[fitted.answers, labels])
    chances = regression.predict_proba(tested.x / sizes)
    given = chances[np.arange(len(tested)), np.searchsorted(labels, tested.answers)]
    return -np.log(np.maximum(given, LEAST_FLIP))
