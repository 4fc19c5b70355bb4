"""Sweeps over five seeds, and their summaries side by side."""

import numpy as np
from scipy import stats

import mtcontrol as mt

SEEDS = range(5)
WHERE = {}


def sweep(problem, teachers, steps, **options):
    study = mt.sweep(problem, teachers, steps, **{"seeds": SEEDS} | WHERE | options)
    if study.failures:
        raise SystemExit(study.failures[0].error)
    return study


def table(study, columns):
    """A column is a measure, or a pair (measure, baseline) for the paired differences."""
    cells = {}
    for title, column in columns.items():
        measure, baseline = column if isinstance(column, tuple) else (column, None)
        frame = study.summary(measure, baseline=baseline).to_frame()
        cells[title] = [_cell(row, baseline) for _, row in frame.iterrows()]
    labels = frame.loc[:, :"teacher"].astype(str)
    show(
        [*labels, *cells], [[*a, *b] for a, *b in zip(labels.values, *cells.values(), strict=True)]
    )


def show(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    print("", *("| " + " | ".join(map(str, line)) + " |" for line in lines), sep="\n", flush=True)


def spread(values):
    """One value for each seed, in the same form as a sweep's."""
    return _plus_minus(np.mean(values), stats.t.ppf(0.975, len(values) - 1) * stats.sem(values))


def ratio(study, teacher, step=-1):
    """The measure of a result's mean error at a step over that of a teacher on the same seed."""

    def measure(result, seed, **own):
        baseline = study.result(teacher, seed, **own)
        return result.error[:, step].mean() / baseline.error[:, step].mean()

    return measure


def percent(test_set, step=None, **options):
    """Accuracy on ``test_set(seed)``, which gives X and y."""
    return lambda result, seed: (
        100 * mt.measures.accuracy(*test_set(seed), step=step, **options)(result)
    )


def _cell(row, baseline):
    if baseline is not None:
        difference = _plus_minus(row.difference, row.difference_high - row.difference)
        return "" if row.teacher == baseline or np.isnan(row.difference) else difference
    if row.never:
        never = f"{row.never} of {row.runs} never"
        return f"median {row['median']:g}; {never}" if np.isfinite(row["median"]) else never
    return _plus_minus(row["mean"], row.high - row["mean"])


def _plus_minus(mean, half):
    """To the digit that the interval's second is in, and to three at the most."""
    if not half > 1e-9 * abs(mean):
        return f"{mean:.3g}"
    if abs(mean) < 1e-9:
        return "round-off"
    decimals = int(max(0, min(1 - np.floor(np.log10(half)), 2 - np.floor(np.log10(abs(mean))))))
    return f"{mean:.{decimals}f} ± {half:.{decimals}f}".replace("-", "−")
