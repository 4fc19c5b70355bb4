"""A fit in plain words."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from mtcontrol.identification.estimation import Estimation
from mtcontrol.identification.parameters import PER_FEATURE, SHARES
from mtcontrol.results.table import TextTable

_MEANINGS = {
    "rate": "how far one trial moves the weights",
    "forgetting": "the share of the weights that is lost on a trial",
    "drift": "the standard deviation of a weight's random step on a trial",
    "session_drift": "the standard deviation of its random step between two sessions",
    "prior_std": "the standard deviation of a subject's first weights",
    "lapse": "the share of answers that are given at random",
    "noise_variance": "the variance of the noise on a score",
}


class Entry(NamedTuple):
    """One number of a fit. Only a drift has a feature, and a fixed number has no interval."""

    name: str
    feature: str
    value: float
    low: float | None
    high: float | None
    remark: str


def entries(found: Estimation, intervals: Mapping[str, Any]) -> Iterator[Entry]:
    """Every parameter, with an entry for each feature where it has a value for each."""
    at_top = found.at_upper_bound()
    for name, values in found.parameters.items():
        features = found.likelihood.log.features if name in PER_FEATURE else [""]
        for k, feature in enumerate(features):
            value = float(np.ravel(values)[k])
            if name not in intervals:
                yield Entry(name, feature, value, None, None, "fixed")
                continue
            low, high, top = (np.ravel(each)[k].item() for each in (*intervals[name], at_top[name]))
            is_open = high == (1 if name in SHARES else np.inf)
            yield Entry(name, feature, value, low, high, _remark(value, low, is_open, top))


def _remark(value: float, low: float, is_open: bool, at_top: bool) -> str:
    if is_open and not low:
        return "the log cannot tell it"
    if at_top:
        return "at its upper bound: the model may not suit this log"
    if not value:
        return "at its bound, 0: the log shows no sign of it"
    if is_open:
        return "the log cannot tell how large it is"
    return "" if low else "the log cannot tell it from 0"


def summary(found: Estimation, intervals: Mapping[str, Any]) -> str:
    """What was fitted to what, the estimates with their intervals, and what each one means."""
    likelihood, all_entries = found.likelihood, list(entries(found, intervals))
    rows = [
        [
            f"{name} of {feature}" if feature else name,
            f"{value:.3g}",
            f"{low:.3g} to {high:.3g}",
            remark,
        ]
        for name, feature, value, low, high, remark in all_entries
        if low is not None
    ]
    fixed = [f"{k} = {_numbers(v)}" for k, v in found.parameters.items() if k not in found.estimate]
    lines = [
        f"The rule {likelihood.rule!r} was fitted to {likelihood.log.describe()}.",
        str(TextTable("", ["parameter", "estimate", "95% interval", "remark"], rows)) * bool(rows),
        *(f"{name} is {_MEANINGS[name]}." for name in found.estimate),
        f"These were not estimated: {', '.join(fixed)}." * bool(fixed),
        _log_loss(found),
    ]
    return "\n".join(filter(None, lines))


def _log_loss(found: Estimation) -> str:
    log, loss = found.likelihood.log, -found.log_likelihood / len(found.likelihood.answered_rows)
    sentence = f"The log loss on these trials is {loss:.4f} nats per response"
    if log.scores is not None:
        return sentence + "."
    guess = np.log(len(log.labels.options))
    advice = " The fit is worse than that: standardise the features, or estimate prior_std."
    return f"{sentence}, where guessing has {guess:.4f}." + advice * bool(loss > guess + 1e-4)


def _numbers(values: Any) -> str:
    texts = [f"{value:g}" for value in np.ravel(values)]
    return texts[0] if len(set(texts)) == 1 else f"({', '.join(texts)})"
