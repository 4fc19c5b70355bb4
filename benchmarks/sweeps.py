"""A sweep's memory, time and coverage as it grows: python benchmarks/sweeps.py"""

import tempfile
import time
import tracemalloc

import numpy as np
from timing import report

import mtcontrol as mt

POOL = mt.Pool(np.random.default_rng(0).normal(size=(20, 3)))


def problem(rate=0.05):
    return mt.Problem(mt.QuadraticLearner(rate), [0.3, -0.5, 0.2], POOL)


def small_cells(count):
    grid = {"rate": np.linspace(0.01, 0.05, count // 10)}
    with tempfile.TemporaryDirectory() as folder:
        teachers = {"random": mt.teachers.random()}
        mt.sweep(problem, teachers, 10, grid=grid, seeds=range(10), folder=folder).summary()


def growth():
    small_cells(10)
    seconds, peaks = {}, {}
    for count in (1000, 10_000):
        start = time.process_time()
        small_cells(count)
        seconds[count] = (time.process_time() - start) / count
        tracemalloc.start()
        small_cells(count)
        peaks[count] = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"{count} cells: {1000 * seconds[count]:.1f} ms each, {peaks[count] / 1e6:.1f} MB")
    report("memory, 10,000 over 1,000", peaks[10_000] / peaks[1000], at_most=2)
    report("time for each cell", seconds[10_000] / seconds[1000], at_most=1.2)


def coverage(studies=400):
    """The truth is the mean of 200,000 runs."""
    teachers = {"random": mt.teachers.random(), "omniscient": mt.teachers.omniscient()}
    many = mt.compare(problem(), teachers, 10, runs=200_000, rng=10**6, keep_covariances=False)
    theirs, ours = (result.error[:, -1].mean() for result in many.values())
    for seeds, runs in ((5, 10), (5, 1), (1, 20)):
        covered = np.zeros(2)
        for first in range(0, studies * seeds, seeds):
            study = mt.sweep(problem(), teachers, 10, runs=runs, seeds=range(first, first + seeds))
            row = study.summary(baseline="random").to_frame().iloc[1]
            covered[0] += row.low <= ours <= row.high
            covered[1] += row.difference_low <= ours - theirs <= row.difference_high
        print(f"{seeds} seeds of {runs} runs: means and differences covered {covered / studies}")


if __name__ == "__main__":
    growth()
    coverage()
