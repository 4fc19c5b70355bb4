"""Timing shared by the benchmarks. Every figure is a ratio to a baseline from the same run."""

import time

from mtcontrol._plumbing.compiling import stop_deferring

# A short warm-up is then enough to reach the compiled code.
stop_deferring()


def best_times(tasks, repeats=3):
    """The least wall time, in seconds, of each of ``{name: function}``.

    The tasks take turns, so that a busy spell on the machine slows all of them alike.
    """
    best = dict.fromkeys(tasks, float("inf"))
    for _ in range(repeats):
        for name, task in tasks.items():
            start = time.perf_counter()
            task()
            best[name] = min(best[name], time.perf_counter() - start)
    return best


def report(what, ratio, *, at_least=None, at_most=None, detail=""):
    """Print a ratio beside its target."""
    goal, met = (
        (f"at least {at_least:g}", ratio >= at_least)
        if at_most is None
        else (f"at most {at_most:g}", ratio <= at_most)
    )
    print(f"{what}: {ratio:.3g} (target {goal}: {'met' if met else 'MISSED'}) {detail}".rstrip())
