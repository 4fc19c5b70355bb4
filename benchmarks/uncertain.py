"""The teachers for learners that are not known: python benchmarks/uncertain.py [PART ...]

The parts are adaptive, robust, delay, classroom, bayesian, tweets and cost. They need
MTCONTROL_DATA. A figure is the mean over three seeds, with the least and the greatest in brackets.
"""

import sys
from dataclasses import replace
from functools import partial

import numpy as np
from authors import data_folder, synth2
from timing import best_times, report

import mtcontrol as mt
from mtcontrol.experiments import amt_trials, gaussians
from mtcontrol.experiments.classroom import teachers as class_teachers
from mtcontrol.experiments.rotation import noisily_rotated
from mtcontrol.teachers import adaptive, bayesian, robust, smtl_f

SEEDS = (0, 1, 2)
RATES = (0.001, 0.07)
NOISES = {"noise_variance": (1e-4, 1), "process_noise": (0, 1e-2)}
PROBLEM, X, Y, INITIAL = synth2()


def taught(problem, teacher, steps, initial=INITIAL):
    return [mt.simulate(problem, teacher, steps, initial=initial, rng=seed) for seed in SEEDS]


def spread(values):
    return f"{np.mean(values):.3g} [{np.min(values):.3g}, {np.max(values):.3g}]"


def finals(results):
    return np.array([result.error[:, -1].mean() for result in results])


def coverage(results):
    return spread([100 * mt.analysis.nees(result).coverage for result in results]) + "% in region"


def against(what, ours, theirs, at_most):
    detail = f"{spread(finals(ours))} against {spread(finals(theirs))}, {coverage(ours)}"
    report(what, finals(ours).mean() / finals(theirs).mean(), at_most=at_most, detail=detail)


def estimate(results, name, truth):
    values, deviations = (
        np.concatenate([result.estimates[key][:, -1] for result in results])
        for key in (name, f"{name}_std")
    )
    inside = np.mean(np.abs(values - truth) <= 1.96 * deviations)
    print(f"  {name}: median {np.median(values):.4g}, {inside:.0%} within 1.96 deviations")


def adaptive_part():
    for rate in (0.003, 0.009, 0.03):
        problem = replace(PROBLEM, learner=mt.QuadraticLearner(rate))
        ours = taught(problem, adaptive(rate=RATES), 250)
        against(f"rate {rate}", ours, taught(problem, smtl_f(), 250), 1.5)
        estimate(ours, "rate", rate)
        print(
            "  assumes 0.01:", spread(finals(taught(problem, smtl_f(learner=PROBLEM.learner), 250)))
        )
    for variance, q in ((1e-3, 1e-4), (1e-3, 0), (0.1, 1e-4), (0.1, 1e-5), (0.1, 0)):
        problem = replace(PROBLEM, channel=mt.Channel(variance, process_noise=q))
        knows, ours = taught(problem, smtl_f(q), 250), taught(problem, adaptive(**NOISES), 250)
        against(f"σ² = {variance} and q = {q}, both unknown", ours, knows, 1.25)
        estimate(ours, "noise_variance", variance)
        estimate(ours, "process_noise", q)
        ours = taught(problem, adaptive(**NOISES | {"process_noise": q}), 250)
        against("  σ² alone unknown", ours, knows, 1.25)
    problem = replace(PROBLEM, learner=mt.QuadraticLearner(0.011))
    for horizon in (40, 60, 100):
        planner = replace(adaptive(rate=RATES), controller=mt.controllers.Planner(horizon))
        greedy = taught(problem, adaptive(rate=RATES), horizon)
        against(f"planned over greedy at {horizon}", taught(problem, planner, horizon), greedy, 1)


def robust_part():
    problems = {f"V = {level}": noisily_rotated(PROBLEM, level) for level in (20, 90)}
    problems["example noise 0.1"] = replace(PROBLEM, channel=mt.Channel(0.1, example_noise=0.1))
    for name, problem in problems.items():
        ours, theirs = taught(problem, robust(), 400), taught(problem, smtl_f(), 400)
        against(name, ours, theirs, 0.4 if "V" in name else 1)
        for who, results in (("robust", ours), ("SMTL-F", theirs)):
            percent = [100 * r.accuracy(X, Y, space="teacher")[:, 150].mean() for r in results]
            print(f"  {who}: {spread(percent)}% right after 150, {coverage(results)}")


def delay_part():
    for delay in (0, 5, 20):
        results = taught(replace(PROBLEM, channel=mt.Channel(1e-3, delay=delay)), smtl_f(), 100)
        print(f"delay {delay}: error after 100 {spread(finals(results))}, {coverage(results)}")


def drawn_class(seed, members=30):
    """Some of the authors' learners, with rates that are uniform in their logarithm."""
    rng = np.random.default_rng(seed)
    rates = np.exp(rng.uniform(np.log(0.005), np.log(0.03), members))
    initial = np.array([rng.permutation(INITIAL)[:members] for _ in range(20)])
    return replace(PROBLEM, learner=mt.Classroom([*map(mt.QuadraticLearner, rates)])), initial


def classroom_part():
    comparisons = [
        mt.compare(problem, class_teachers(X, Y), 250, initial=initial, rng=seed)
        for seed in SEEDS
        for problem, initial in [drawn_class(seed)]
    ]
    errors = {name: finals([each[name] for each in comparisons]) for name in comparisons[0]}
    for name, rms in errors.items():
        last = np.array([each[name].member_errors[:, -1] for each in comparisons])
        mean, worst = spread(last.mean(axis=(1, 2))), spread(last.max(axis=2).mean(axis=1))
        print(f"{name}: root mean square {spread(rms)}, mean {mean}, worst {worst}")
    ours = next(iter(errors.values())).mean()
    report("over random", ours / errors["random"].mean(), at_most=0.6)
    report("over each in turn", ours / errors["each in turn"].mean(), at_most=1)


def from_answers(title, trials, learner, steps, runs):
    """Each trial has its own data, and so many learners from the prior."""
    print(title, learner, f"after {steps}")
    for name, teacher, flip in (
        ("random", mt.teachers.random(), 0),
        ("black-box AMT", mt.teachers.black_box_amt(), 0),
        ("black-box AMT, 10% wrong", mt.teachers.black_box_amt(), 0.1),
        ("Bayesian", bayesian(), 0),
        ("Bayesian, 10% wrong", bayesian(), 0.1),
        ("omniscient", mt.teachers.omniscient(), 0),
    ):
        percent, results = [], []
        for trial in trials:
            problem = replace(trial.problem(learner), channel=mt.Channel(flip_probability=flip))
            keep = "Bayesian" in name and problem.dim <= 100
            result = mt.simulate(
                problem, teacher, steps, runs=runs, rng=trial.seed, keep_covariances=keep
            )
            percent.append(100 * result.accuracy(trial.X, trial.y)[:, -1].mean())
            results += [result] * keep
        print(f"  {name}: {spread(percent)}% right", coverage(results) if results else "")


def bayesian_part():
    for dim in (10, 100):
        trials = gaussians.trials(dim, len(SEEDS), 0)
        from_answers(f"{dim}-d", trials, mt.LogisticLearner(0.04), 50, 20)
        from_answers(f"{dim}-d", trials, mt.AttentiveLearner(0.004, 0.9, 0.9), 100, 20)


def tweets_part():
    trials = amt_trials.hate_speech_trials(data_folder() / "hate-speech", True, len(SEEDS), 0)
    from_answers("balanced tweets", trials, mt.AttentiveLearner(0.1, 0.9, 0.9), 100, 4)


def cost_part():
    """A step of one run, and of 50, as a multiple of the baseline's."""
    rotated, room = noisily_rotated(PROBLEM, 20), drawn_class(0)[0]
    noisy = replace(PROBLEM, channel=mt.Channel(1e-3, example_noise=0.1))
    late = replace(PROBLEM, channel=mt.Channel(1e-3, delay=5))
    for runs in (1, 50):
        cases = {
            "SMTL-F": (PROBLEM, smtl_f()),
            "adaptive, rate": (PROBLEM, adaptive(rate=RATES)),
            "adaptive, both noises": (PROBLEM, adaptive(**NOISES)),
            "adaptive, all three": (PROBLEM, adaptive(rate=RATES, **NOISES)),
            "robust, rotation": (rotated, robust()),
            "robust, example noise": (noisy, robust()),
            "SMTL-F, delay 5": (late, smtl_f()),
            "Bayesian": (PROBLEM, bayesian()),
            "class of 30, known": (room, mt.teachers.omniscient()),
            "class of 30, scores": (room, smtl_f()),
        }
        times = _times(cases, 250, runs)
        print(
            f"{runs} runs:",
            {name: round(time / times["SMTL-F"], 1) for name, time in times.items()},
        )
        report("adaptive over SMTL-F", times["adaptive, rate"] / times["SMTL-F"], at_most=3)
    for dim in (10, 100):
        problem = gaussians.trials(dim, 1, 0)[0].problem(mt.LogisticLearner(0.04))
        cases = {"AMT": (problem, mt.teachers.black_box_amt()), "Bayesian": (problem, bayesian())}
        times = _times(cases, 50, 1)
        print(f"Bayesian over black-box AMT in {dim}-d: {times['Bayesian'] / times['AMT']:.2f}")


def _times(cases, steps, runs):
    run = partial(mt.simulate, steps=steps, runs=runs, rng=0, progress=False)
    return best_times({name: partial(run, *case) for name, case in cases.items()}, repeats=4)


if __name__ == "__main__":
    parts = {name[:-5]: part for name, part in globals().items() if name.endswith("_part")}
    if not set(sys.argv[1:]) <= set(parts):
        raise SystemExit(__doc__)
    for name in sys.argv[1:] or parts:
        parts[name]()
