"""A fit with its intervals and smoothed weights: against PsyTrack on the rat, and as a log grows.

It needs MTCONTROL_DATA, and ``pip install psytrack``, which the package does not depend on.
"""

import os
import tracemalloc
from pathlib import Path

import numpy as np
import psytrack
from timing import best_times, report

import mtcontrol as mt

PRIOR_STD = 16.0


def ours(log):
    fit = mt.fit(log, ["drift"], prior_std=PRIOR_STD, progress=False)
    return fit.parameters["drift"], fit.intervals, fit.weights, fit.weights_std


def theirs(log):
    """PsyTrack sorts its weights by name, and also gives error bars for them and for the drifts."""
    inputs = {"tone_a": log.x[:, [1]], "tone_b": log.x[:, [2]]}
    data, weights = (
        {"y": 1 + (log.answers > 0), "inputs": inputs},
        dict.fromkeys(["bias", *inputs], 1),
    )
    start = {"sigInit": PRIOR_STD, "sigma": [2**-4] * 3, "sigDay": None}
    found, _, path, _ = psytrack.hyperOpt(data, start, weights, ["sigma"], hess_calc="All")
    return found["sigma"], path.T


def against_psytrack(log):
    found = {}
    tasks = {f: lambda f=f: found.update({f: f(log)}) for f in (ours, theirs)}
    ours(log[:100])
    seconds = best_times(tasks)
    detail = f"{seconds[ours]:.2f} s against {seconds[theirs]:.1f} s"
    report(
        "Times faster than PsyTrack", seconds[theirs] / seconds[ours], at_least=50, detail=detail
    )
    (drift, _, weights, _), (their_drift, their_weights) = found[ours], found[theirs]
    detail = f"{drift.round(4)} against {their_drift.round(4)}"
    report(
        "Greatest difference in a drift",
        abs(drift / their_drift - 1).max(),
        at_most=0.1,
        detail=detail,
    )
    report(
        "Difference in the weights, rms",
        np.sqrt(np.mean((weights - their_weights) ** 2)),
        at_most=0.02,
    )


def growth(log):
    """The rat's trials, repeated for one subject."""
    for trials in (10_000, 100_000, 1_000_000):
        long = log[np.arange(trials) % len(log)]
        seconds = best_times({"fit": lambda long=long: ours(long)}, repeats=1)["fit"]
        tracemalloc.start()
        _ = mt.fit(long, [], drift=0.01).weights
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        micro, size = 1e6 * seconds / trials, peak / trials
        print(f"{trials:,} trials: {micro:.0f} µs and {size:.0f} bytes a trial")


if __name__ == "__main__":
    path = Path(os.environ["MTCONTROL_DATA"], "rat", "trials.csv")
    rat = mt.read_log(path, "correct_side", "choice", session="day", standardise=False)
    against_psytrack(rat[:10_000])
    growth(rat)
