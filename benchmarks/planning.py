"""The planner against the greedy teacher: python benchmarks/planning.py [PART ...]

reference      the SMTL authors' synth2 problem and 50 learners, from MTCONTROL_DATA
random         seeded random problems with d from 2 to 20, on balls and boxes
cross-lingual  the pool of Spanish words, from MTCONTROL_DATA
"""

import argparse
import time
from itertools import product

import numpy as np
from authors import data_folder, synth2
from timing import report

import mtcontrol as mt
from mtcontrol.controllers import Greedy, Planner
from mtcontrol.datasets.cross_lingual import load_cross_lingual
from mtcontrol.datasets.targets import ridge_target
from mtcontrol.observers import Kalman, OpenLoop

TOLERANCE = 0.01


def timed(function, *arguments):
    wall, cpu = time.perf_counter(), time.process_time()
    value = function(*arguments)
    return value, f"{time.perf_counter() - wall:.2f} s, {time.process_time() - cpu:.1f} s of CPU"


def final_error(problem, observer, controller, steps, initial):
    teacher = mt.Teacher(observer, controller)
    return mt.simulate(problem, teacher, steps, initial=initial, rng=0).error[:, -1].mean()


def greedy_lengths(problem, initial, tolerance):
    teacher = mt.teachers.omniscient()
    return mt.simulate(problem, teacher, 1000, initial=initial, tolerance=tolerance, rng=0).lengths


def shortest_lengths(problem, initial, tolerance):
    return np.array([mt.minimum_time(problem, start, tolerance).steps for start in initial])


def reference(options):
    problem, _, _, initial = synth2()

    # The first plan loads the compiled code.
    final_error(problem, Kalman(), Planner(2), 2, initial[0])
    greedy = greedy_lengths(problem, initial, TOLERANCE).mean()
    lengths, cost = timed(shortest_lengths, problem, initial, TOLERANCE)
    detail = f"greedy {greedy:.3g}; {cost}"
    report(f"omniscient, examples to {TOLERANCE}", lengths.mean(), at_most=42, detail=detail)
    for name, observer, steps, goal in [
        ("no feedback", OpenLoop(), 150, 0.075),
        ("no feedback", OpenLoop(), 250, 0.002),
        ("feedback", Kalman(), 60, 0.030),
    ]:
        greedy = final_error(problem, observer, Greedy(), steps, initial)
        error, cost = timed(final_error, problem, observer, Planner(steps), steps, initial)
        detail = f"greedy {greedy:.3g}; {cost}"
        report(f"{name}, error after {steps}", error, at_most=goal, detail=detail)


def random_problem(kind, dim, seed):
    """τPₓ = 0.3, a target of length 1, and a prior with a trace near 1. Even seeds pin a bias."""
    rng, bias = np.random.default_rng([dim, seed]), seed % 2 == 0
    space = mt.Ball(2 * dim**0.5, dim, bias) if kind == "ball" else mt.Box(-2, 2, dim, bias)
    target, root = rng.normal(size=dim), rng.normal(size=(dim, 2 * dim))
    prior = mt.Gaussian(np.zeros(dim), root @ root.T / (2 * dim**2))
    learner = mt.QuadraticLearner(0.3 / space.max_squared_norm)
    problem = mt.Problem(learner, target / np.linalg.norm(target), space, prior, mt.Channel(1e-3))
    return problem, rng


def random(options):
    print(f"planned / greedy, over {options.runs} learners, or over the prior without feedback")
    print("space  d  pinned  examples to 0.01  no feedback, 10d  feedback, 20 + 2d")
    for kind, dim, seed in product(("ball", "box"), options.dims, range(options.problems)):
        problem, rng = random_problem(kind, dim, seed)
        initial = np.array([problem.prior.sample(rng) for _ in range(options.runs)])
        race = (problem, initial, TOLERANCE)
        ratios = [
            shortest_lengths(*race).mean() / greedy_lengths(*race).mean(),
            blind_ratio(problem, 10 * dim),
            feedback_ratio(problem, 20 + 2 * dim, initial),
        ]
        row = f"{kind:5} {dim:2}  {'yes' if problem.examples.bias else 'no':6}"
        print(row, *(f"{ratio:17.2f}" for ratio in ratios), flush=True)


def blind_ratio(problem, steps):
    """Without feedback the root-mean-square error over the prior is known exactly."""
    teachers = (mt.Teacher(OpenLoop(), controller) for controller in (Planner(steps), Greedy()))
    planned, greedy = (mt.simulate(problem, teacher, steps, rng=0) for teacher in teachers)
    return (planned.expected_squared_error[0, -1] / greedy.expected_squared_error[0, -1]) ** 0.5


def feedback_ratio(problem, steps, initial):
    planned = final_error(problem, Kalman(), Planner(steps), steps, initial)
    return planned / final_error(problem, Kalman(), Greedy(), steps, initial)


def cross_lingual(options):
    words = load_cross_lingual(data_folder())
    pool = mt.PairedPool(words.source.vectors, words.target.vectors)
    targets = [balanced_ridge_target(language) for language in (words.source, words.target)]
    prior = mt.Gaussian(np.zeros(pool.dim), np.eye(pool.dim) / pool.dim)
    learner = mt.QuadraticLearner(0.01)
    problem = mt.Problem(learner, targets[0], pool, prior, learner_target=targets[1])
    initial = unit(np.random.default_rng(0).normal(size=(25, pool.translated.dim)))
    for steps in (50, 200):
        for name, controller in (("greedy", Greedy()), ("planned", Planner(steps))):
            teacher = mt.Teacher(OpenLoop(), controller)
            result, cost = timed(last_step, problem, teacher, steps, initial, words.target)
            print(f"{name}, after {steps}: {result}; {cost}", flush=True)


def last_step(problem, teacher, steps, initial, language):
    result = mt.simulate(problem, teacher, steps, initial=initial, rng=0, keep_covariances=False)
    accuracy = result.accuracy(language.lexicon, language.sentiment, balanced=True)[:, -1].mean()
    return (
        f"expected squared error {result.expected_squared_error[0, -1]:.4f}, "
        f"true error {result.error[:, -1].mean():.4f}, balanced accuracy {accuracy:.1%}"
    )


def balanced_ridge_target(language):
    rng = np.random.default_rng(0)
    classes = [np.flatnonzero(language.sentiment == sign) for sign in (-1, 1)]
    rows = np.concatenate([rng.permutation(each)[: min(map(len, classes))] for each in classes])
    return unit(ridge_target(language.lexicon[rows], language.sentiment[rows], 0.01))


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


PARTS = {"reference": reference, "random": random, "cross-lingual": cross_lingual}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="default: all three")
    parser.add_argument("--dims", type=int, nargs="+", default=[2, 5, 10, 20])
    parser.add_argument("--problems", type=int, default=2, help="for each space and dimension")
    parser.add_argument("--runs", type=int, default=2, help="learners in a random problem")
    options = parser.parse_args()
    if not set(options.parts) <= set(PARTS):
        parser.error(f"PART must be one of {list(PARTS)}")
    for part in options.parts or PARTS:
        PARTS[part](options)
