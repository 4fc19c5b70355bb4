import csv
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, log_loss

import mtcontrol as mt
from mtcontrol import experiments
from mtcontrol.datasets.gaussians import mixture
from mtcontrol.experiments import amt_trials, gaussians
from mtcontrol.experiments.amt_study import matched_rate
from mtcontrol.learners import AttentiveLearner, LogisticLearner, MomentumLearner
from mtcontrol.results.arrays import first_step
from tests.support.logistic import ATTENTIVE, pool_problem
from tests.support.tweets import WORDS, invented_tweets


@pytest.mark.thorough
def test_on_100_dimensions_each_teacher_needs_under_a_fifth_of_sgds_examples():
    trials = gaussians.trials(100, runs=7, seed=0)

    def examples_to_98_percent(learner, teacher, steps):
        results = [(trial, trial.teach(learner, teacher, steps)) for trial in trials]
        accuracy = np.concatenate([result.accuracy(trial.X, trial.y) for trial, result in results])
        return np.median(first_step(accuracy > 0.98))

    plain, omniscient = LogisticLearner(0.004), mt.teachers.omniscient()
    imt = examples_to_98_percent(plain, omniscient, 250)
    jedi = examples_to_98_percent(MomentumLearner(0.004, 0.9), omniscient, 50)
    amt = examples_to_98_percent(AttentiveLearner(0.004, 0.9, 0.9), omniscient, 50)
    slowest = max(imt, jedi, amt)
    assert amt <= 50 and np.isfinite(slowest)
    assert examples_to_98_percent(plain, mt.teachers.random(), 5 * int(slowest)) > 5 * slowest


def test_scores_are_scikit_learns_on_the_held_out_data():
    X, y = mixture(rng=0)
    trial = amt_trials.Trial.of(np.random.default_rng(0), X, y, X[100:], y[100:])
    result = trial.teach(LogisticLearner(0.004), mt.teachers.omniscient(), 30)
    scores, outputs = trial.scores(result), X[100:] @ result.states[0, -1]
    assert scores["cross_entropy"][-1] == pytest.approx(
        log_loss(y[100:], 1 / (1 + np.exp(-outputs)))
    )
    balanced = balanced_accuracy_score(y[100:], np.sign(outputs))
    assert scores["balanced_accuracy_percent"][-1] == pytest.approx(100 * balanced)


def test_the_matched_rate_is_the_rate_times_the_stretch():
    def rate(learner, steps):
        result = mt.simulate(pool_problem(learner), mt.teachers.omniscient(), steps, rng=0)
        return matched_rate(learner, result), result.examples[0, 0]

    assert rate(ATTENTIVE, 10)[0] == pytest.approx(0.3)
    matched, x = rate(replace(ATTENTIVE, normalisation="min"), 1)
    # The first step is the largest entry of the gradient, in every coordinate that has one.
    stretch = np.abs(x).max() * np.sqrt(np.count_nonzero(x)) / np.linalg.norm(x)
    assert matched == pytest.approx(0.3 * stretch)


@pytest.mark.parametrize(
    ("name", "figures", "row"),
    [
        ("mixture", {"figure2", "figure3"}, "JEDI, rate × "),
        ("gaussians", {"figure4", "figure5"}, "IMT's teacher"),
        ("hate-speech", {"figure6", "normalisations"}, "balanced accuracy"),
        ("memory", {"figure7", "same_step"}, "β = γ = 0.5, rate × 5"),
        ("black-box", {"figure8"}, "Bayesian, 10% wrong answers"),
    ],
)
@pytest.mark.thorough
def test_each_experiment_reports_and_quotes_no_tweet(tmp_path, name, figures, row):
    options = {}
    if name not in ("mixture", "gaussians"):
        options["data"] = tmp_path / "tweets.csv"
        options["data"].write_text(invented_tweets())
    report = experiments.run(name, steps=2, runs=2, **options)
    assert figures <= set(report.figures) and row in report.summary and "±" in report.summary
    assert f"one answer: {75 if options else 50}.00%" in report.summary
    paths = replace(report, figures={}).write(tmp_path / "out")
    text = "".join(path.read_text(encoding="utf-8") for path in paths)
    assert not any(word in text.lower() for words in WORDS for word in words)
    with paths[1].open(encoding="utf-8-sig") as file:
        curves = list(csv.DictReader(file))
    # Every method starts from the same weights.
    starts = {c["mean"] for c in curves if (c["quantity"], c["step"]) == ("cross_entropy", "0")}
    assert len(starts) == 1


@pytest.mark.parametrize("name", ["hate-speech", "memory", "black-box"])
@pytest.mark.parametrize("option", [{"steps": 0}, {"runs": 0}, {"seed": -1}, {"rate": 0.0}])
def test_bad_options_are_refused_before_the_data_is_read(tmp_path, name, option):
    with pytest.raises(ValueError, match=next(iter(option))):
        experiments.run(name, data=tmp_path / "missing.csv", **option)
