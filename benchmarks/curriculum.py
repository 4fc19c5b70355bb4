"""What `teach` gains, and how its cost grows: python benchmarks/curriculum.py [gain | growth]

A figure is in points, as the mean over five seeds, with the least and the greatest in brackets.
A seed sets the generated table, the held-out rows and the shuffles. The constants of the order were
chosen on seeds from 100.
"""

import sys
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from tasks import TASKS
from timing import best_times, report

import mtcontrol as mt

SEEDS = range(5)


def measures(c):
    """The gains at the start, the leads at the end, and the deepest dip over ten later rows."""
    random = c.random_balanced_accuracy
    ours, theirs = (
        sliding_window_view((curves - random.mean(axis=0))[..., 20:], 10, axis=-1).mean(-1).min(-1)
        for curves in (c.balanced_accuracy, random)
    )
    refitted = dict(
        zip(c.refitted_after, c.refitted - c.in_turn_refitted.mean(axis=0), strict=True)
    )
    return {
        "first 20": 100 * c.gain[0],
        "refitted": 100 * c.refitted_gain[0],
        "refitted to 20": 100 * refitted[20],
        "refitted to 50": 100 * refitted[50],
        "over after": c.gain_ends,
        "end, plain": 100 * (c.accuracy[-1] - c.random_accuracy[:, -1].mean()),
        "end, balanced": 100 * (c.balanced_accuracy[-1] - random[:, -1].mean()),
        "dip": 100 * ours,
        "a random order's dip": 100 * theirs.mean(),
        "warned": str(c).startswith("Do not use"),
    }


def gain():
    runs = pd.DataFrame(
        {"task": name, "seed": seed, **measures(mt.teach(*task(seed), rng=seed))}
        for name, task in TASKS.items()
        for seed in SEEDS
    ).set_index(["task", "seed"])
    print(f"Told not to use the rows: {runs.pop('warned').sum()} of {len(runs)} runs")
    tables = {name: runs.loc[name] for name in TASKS} | {"mean": runs.groupby("seed").mean()}
    print("| task |", " | ".join(runs.columns), "|")
    for name, table in tables.items():
        cells = (f"{v.mean():.1f} [{v.min():.1f}, {v.max():.1f}]" for _, v in table.items())
        print(f"| {name} |", " | ".join(cells), "|")
    report("gain in the first 20", runs["first 20"].mean(), at_least=5)
    for name in ("refitted", "refitted to 20"):
        report(f"gain, {name}", runs[name].mean(), at_least=4)
    worst = runs.groupby("task").mean().min()
    for name, bound in {"refitted": -2, "refitted to 20": -2, "refitted to 50": -4}.items():
        report(f"the worst task, {name}", worst[name], at_least=bound)
    report("the worst task's end", worst[["end, plain", "end, balanced"]].min(), at_least=-3)


def peak_memory(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def growth():
    for shapes in (
        [(200, 500), (200, 5000)],
        [(200, 2000), (200, 20_000)],
        [(700, 20), (7000, 20)],
        [(10_000, 20), (100_000, 20)],
    ):
        with tempfile.TemporaryDirectory() as folder:
            calls = {}
            for shape in shapes:
                X = np.random.default_rng(0).normal(size=shape).round(4)
                path = Path(folder, f"{shape}.csv")
                pd.DataFrame(X).assign(kind=X[:, :5].sum(axis=1) > 0).to_csv(path, index=False)
                calls[shape] = partial(mt.teach, path, "kind")
            small, large = best_times(calls, repeats=2).values()
            less, more = map(peak_memory, calls.values())
        print(
            f"{shapes}: {small:.1f} s to {large:.1f} s, {large / small:.1f} times; "
            f"{less / 1e6:.0f} MB to {more / 1e6:.0f} MB, {more / less:.1f} times"
        )


if __name__ == "__main__":
    parts = {"gain": gain, "growth": growth}
    if not set(sys.argv[1:]) <= set(parts):
        raise SystemExit(__doc__)
    for name in sys.argv[1:] or parts:
        parts[name]()
