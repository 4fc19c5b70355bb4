"""The experiments of the SMTL paper."""

import functools
from dataclasses import replace

import numpy as np
from scipy.optimize import nnls

import mtcontrol as mt
from benchmarks import authors as theirs
from benchmarks.claims.tables import SEEDS, percent, ratio, show, spread, sweep, table
from mtcontrol.experiments import cross_lingual as languages
from mtcontrol.experiments.rotation import dip, noisily_rotated
from mtcontrol.experiments.synth2 import setting
from mtcontrol.measures import error, examples_to
from mtcontrol.results.arrays import first_step
from mtcontrol.teachers import lfo, omniscient, random, robust, smtl, smtl_f


def drawn(seed):
    return setting(1, seed)[0]


def points(seed):
    return setting(1, seed)[1:3]


def synth2():
    def noisy(variance):
        return lambda seed: (replace(drawn(seed), channel=mt.Channel(variance)), smtl_f())

    teachers = {"Random": lambda seed: random(points(seed)), "Omniscient": omniscient()}
    teachers |= {"SMTL": smtl()} | {f"SMTL-F, σ² = {v:g}": noisy(v) for v in (1, 0.1, 1e-3)}
    teachers |= {f"LfO, δ = {delta:g}": lfo(delta) for delta in (1e-3, 1e-4, 1e-5)}
    columns = {
        "Error after 50": error(50),
        "Its deviation over learners": lambda result: result.error[:, 50].std(),
        "Error after 250": error(),
        "Median examples to 0.05": lambda result: np.median(examples_to(0.05)(result)),
    }
    table(sweep(drawn, teachers, 250, runs=50), columns)


def authors():
    problem, X, y, initial = theirs.synth2()
    saved = np.load(theirs.data_folder() / "synth2-reference.npz")
    teachers = {"omniscient": omniscient(), "smtl": smtl(), "smtl_f": smtl_f(), "lfo": lfo(1e-3)}
    study = sweep(problem, teachers, 250, initial=initial)
    curves = {n: np.array([study.result(n, s).error.mean(axis=0) for s in SEEDS]) for n in teachers}
    rows = []
    for name, ours in curves.items():
        gaps = (100 * (ours / saved[f"error_{name}"] - 1))[:, [10, 30, 50, 250]]
        rows.append(
            [name, *(f"{low:.1f} to {high:.1f}" for low, high in np.sort(gaps.T)[:, [0, -1]])]
        )
    show(["Our error above theirs (%), least and greatest seed", 10, 30, 50, 250], rows)
    _longer_probing(curves["lfo"], saved["error_lfo"])

    study = sweep(
        lambda V: noisily_rotated(problem, V),
        {"SMTL-F": smtl_f()},
        300,
        grid={"V": [40, 90]},
        initial=initial,
    )
    columns = {f"After {n}": percent(lambda _: (X, y), n, space="teacher") for n in (100, 150, 300)}
    table(study, columns | {"Dip": _dip(lambda _: (X, y))})
    for level in (40, 90):
        curve = 100 * saved[f"accuracy_rotation_{level}"]
        print(f"Theirs at V = {level}: {curve[[100, 150, 300]].round(1)}, dip {dip(curve):.1f}")


def _longer_probing(curves, saved):
    """Fit their LfO, over 80 steps, by shares of learners who start 0, 1, … steps after ours."""
    waits, misfits = [], []
    for ours in curves:
        delayed = np.array([np.pad(ours, (k, 0), "edge")[:81] / saved[:81] for k in range(12)]).T
        shares = nnls(np.vstack([delayed, 100 * np.ones(12)]), np.r_[np.ones(81), 100])[0]
        waits.append(shares @ np.arange(12))
        misfits.append(100 * np.abs(delayed @ shares - 1)[:51].max())
    print(f"\nTheir LfO is ours {spread(waits)} steps later, within {spread(misfits)}% to step 50.")


def _dip(test_set):
    return lambda result, seed: dip(100 * result.accuracy(*test_set(seed), space="teacher").mean(0))


def rotation():
    teachers = {"SMTL-F": smtl_f(), "Process noise": smtl_f(1e-5), "Robust": robust()}
    grid = {"V": [5, 20, 40, 90]}
    study = sweep(
        lambda V, seed: noisily_rotated(drawn(seed), V), teachers, 400, grid=grid, runs=50
    )
    columns = {
        "Dip (points)": _dip(points),
        "Accuracy after 150 (%)": percent(points, 150, space="teacher"),
        "Error after 400": error(),
        "Times SMTL-F's": ratio(study, "SMTL-F"),
    }
    table(study, columns)


@functools.cache
def words():
    return mt.datasets.load_cross_lingual(theirs.data_folder())


def lexicons(seed):
    rng = np.random.default_rng(seed)
    return [languages.balanced_lexicon(side, rng) for side in (words().source, words().target)]


def across_languages(seed, ridge=0.01):
    pool = mt.PairedPool(words().source.vectors, words().target.vectors)
    return languages.problem_of(mt.QuadraticLearner(0.01), pool, lexicons(seed), ridge)


def cross_lingual():
    known = {
        "noise_variance": mt.datasets.estimate_noise_variance(
            words().source.vectors, words().target.vectors, rng=0
        )
    }
    teachers = {"Random": random(), "SMTL": smtl(), "SMTL-F": smtl_f(**known)}
    teachers |= {"SMTL-F, process noise": smtl_f(1e-4, **known), "Robust": robust(**known)}
    options = {"grid": {"ridge": [0, 0.01]}, "runs": 5, "keep_covariances": False}
    study = sweep(across_languages, teachers, 1000, **options)

    def test_set(seed):
        return lexicons(seed)[1]

    def to_match_random(result, seed, ridge):
        goal = percent(test_set)(study.result("Random", seed, ridge=ridge), seed).mean()
        return first_step(100 * result.accuracy(*test_set(seed)).mean(axis=0)[None] >= goal)

    columns = {f"After {n:,}": percent(test_set, n) for n in (50, 200, 1000)}
    columns |= {"Less SMTL-F's": (percent(test_set), "SMTL-F"), "Error after 1,000": error()}
    table(study, columns | {"To match random": to_match_random})
    for ridge in options["grid"]["ridge"]:
        problems = [across_languages(seed, ridge) for seed in SEEDS]
        cosines = [languages.agreement(problem, problem.examples) for problem in problems]
        print(f"The targets' cosine with ridge = {ridge}: {spread(cosines)}")


PARTS = [synth2, authors, rotation, cross_lingual]
