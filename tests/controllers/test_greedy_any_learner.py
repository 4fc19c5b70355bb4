import itertools
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array

import mtcontrol as mt
from tests.support import problems
from tests.support.learners import (
    CLASSES,
    LINEAR,
    LOSSES,
    OPTIMISERS,
    REAL,
    by_hand,
    problem_on,
    response_to_start,
)

OMNISCIENT = mt.teachers.omniscient()
GRID = np.stack(np.meshgrid(*[np.linspace(-2.5, 2.5, 120)] * 2), axis=-1).reshape(-1, 2)


@pytest.mark.parametrize("labelled", [False, True])
@pytest.mark.parametrize("optimiser", OPTIMISERS)
@pytest.mark.parametrize("loss", LOSSES)
def test_the_choice_on_a_pool_is_the_best_by_brute_force(loss, optimiser, labelled):
    labels, X = LOSSES[loss][1], 2 * problems.pool(8).X
    y = np.resize(labels.options, 8) if labelled else None
    pool = mt.Pool(csr_array(X) if labelled else X, y, labels=labels)
    problem = problem_on(pool, mt.GradientLearner(LOSSES[loss][0], OPTIMISERS[optimiser]))
    result = mt.simulate(problem, OMNISCIENT, 4, runs=2, rng=0)
    offered = list(zip(X, y, strict=True) if labelled else itertools.product(X, labels.options))
    for run, step in np.ndindex(2, 4):
        past = list(zip(result.examples[run, :step], result.labels[run], strict=False))
        ends = [by_hand(loss, optimiser, result.states[run, 0], [*past, each]) for each in offered]
        best = min(np.linalg.norm(end - problem.target) for end in ends)
        assert result.error[run, step + 1] == pytest.approx(best, abs=1e-10)


def peak_memory_of_a_choice(dim):
    rng, labels = np.random.default_rng(0), mt.labels.Classes(10)
    pool = mt.Pool(rng.normal(size=(4000, dim)), rng.integers(10, size=4000), labels=labels)
    problem = problem_on(pool, mt.GradientLearner(mt.losses.Softmax(), OPTIMISERS["adam"]))
    lesson = OMNISCIENT.start(problem, initial=np.zeros((10, dim)))
    lesson.ask()  # The first choice also checks the learner's declarations.
    lesson.tell(None)
    tracemalloc.start()
    lesson.ask()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_the_memory_of_a_choice_does_not_grow_as_rows_times_classes_times_dimension():
    narrow, wide = peak_memory_of_a_choice(100), peak_memory_of_a_choice(300)
    assert narrow < 8 * 4000 * 10 * 100 / 5
    assert wide < 1.2 * narrow


def offered_in(space):
    if space.has_rows:
        return np.concatenate([s * space.X for s in np.unique(np.linspace(*space.scales, 101))])
    return space.project(space.embed(GRID))


def labels_of(space):
    return np.linspace(*space.labels.options, 21) if space.labels == REAL else space.labels.options


SPACES = {
    "box": lambda labels: mt.Box(-2, 2.5, 3, True, labels=labels),
    "ball": lambda labels: mt.Ball(2, 2, labels=labels),
    "rescalable": lambda labels: problems.pool(6, kind=mt.RescalablePool, labels=labels),
}


@pytest.mark.parametrize("space", SPACES)
@pytest.mark.parametrize("optimiser", ["heavy", "adam"])
@pytest.mark.parametrize("loss", [*LOSSES, "real"])
def test_a_known_learner_gets_an_example_as_good_as_any_on_a_grid(loss, optimiser, space):
    loss, labels = LOSSES.get(loss, (mt.losses.Quadratic(), REAL))
    learner, space = mt.GradientLearner(loss, OPTIMISERS[optimiser]), SPACES[space](labels)
    problem, X = problem_on(space, learner), offered_in(space)
    result = mt.simulate(problem, OMNISCIENT, 3, rng=0)
    state = learner.init(result.states[0, 0])
    for step in range(3):
        copies = state.map(lambda values: np.broadcast_to(values, (len(X), *values.shape)))
        ends = np.concatenate([learner.step(copies, X, y).weights for y in labels_of(space)])
        best = np.linalg.norm((ends - problem.target).reshape(len(ends), -1), axis=1).min()
        assert result.error[0, step + 1] <= best + 1e-7
        state = learner.step(state, result.examples[0, step], result.labels[0, step])


def test_in_twenty_dimensions_the_ascent_reaches_the_closed_form():
    """From 0 the hinge step is ηyx, so the best example is the radius along the error."""
    problem = problem_on(mt.Ball(2, 20), mt.GradientLearner(mt.losses.Hinge(), OPTIMISERS["sgd"]))
    result = mt.simulate(problem, OMNISCIENT, 1, initial=np.zeros(20))
    assert result.error[0, 0] - result.error[0, 1] == pytest.approx(0.05 * 2, rel=1e-6)


def expected_errors(problem, result, step, X, y):
    """E‖θ̂₊ − θ‖² for each example, from the smoothed start and the learner's own step."""
    start = mt.analysis.smoothed_start(mt.simulate(problem, mt.teachers.smtl_f(), step, rng=0))
    points = start.mean[0] + np.vstack([np.zeros(3), np.linalg.cholesky(start.covariance[0]).T])
    ends = []
    for point in points:
        state = problem.learner.init(np.tile(point, (len(X), 1)))
        for x, label in zip(result.examples[0, :step], result.labels[0], strict=False):
            state = problem.learner.step(state, np.tile(x, (len(X), 1)), np.full(len(X), label))
        ends.append(problem.learner.step(state, X, np.full(len(X), y)).weights)
    spread = np.square(np.subtract(ends[1:], ends[0])).sum(axis=(0, 2))
    return np.square(ends[0] - problem.target).sum(axis=1) + spread


@pytest.mark.parametrize(
    "space",
    [
        mt.Box(-2, 2.5, 3, True),
        mt.Ball(2.4, 3, True),
        mt.Ball(2.4, 3, True, labels=REAL),
        problems.pool(),
        problems.pool(labels=REAL),
        problems.pool(8, kind=mt.RescalablePool, scales=(0.5, 4)),
    ],
    ids=repr,
)
@pytest.mark.parametrize("name", LINEAR)
@pytest.mark.thorough
def test_an_uncertain_linear_learner_gets_the_least_expected_error(name, space):
    problem = replace(problem_on(space, LINEAR[name]), channel=mt.Channel(1.0))
    result, X = mt.simulate(problem, mt.teachers.smtl_f(), 3, rng=0), offered_in(space)
    best = min(expected_errors(problem, result, 2, X, y).min() for y in labels_of(space))
    chosen = expected_errors(problem, result, 2, result.examples[0, 2:], result.labels[0, 2])
    assert chosen.item() <= best + 1e-9


def test_with_momentum_the_choice_in_a_larger_ball_beats_any_sample():
    problem = replace(problem_on(mt.Ball(2.4, 3), LINEAR["heavy"]), channel=mt.Channel(1.0))
    result = mt.simulate(problem, mt.teachers.smtl_f(), 4, rng=0)
    chosen = result.examples[0, 3:]
    noise = (
        np.random.default_rng(0).normal(size=(20_000, 3)) * np.geomspace(1e-4, 3, 20_000)[:, None]
    )
    X = problem.examples.project(np.vstack([chosen, chosen + noise]))
    errors = expected_errors(problem, result, 3, X, result.labels[0, 3])
    assert errors[0] <= errors.min() + 1e-10


@pytest.mark.parametrize("name", ["heavy", "scheduled", "own"])
def test_a_score_is_the_expected_fall_over_the_rate(name):
    problem = problem_on(problems.pool(6, labelled=True), LINEAR[name])
    lesson, shown, pool = mt.teachers.smtl().start(problem), [], problem.examples
    for _ in range(3):
        shown.append(lesson.ask().index)
        lesson.tell()

    def expected(rows):
        offset, loading = response_to_start(problem.learner, pool.X[rows], pool.y[rows])
        bias = offset[-1] + loading[-1] @ problem.prior.mean - problem.target
        return bias @ bias + np.trace(loading[-1] @ problem.prior.covariance @ loading[-1].T)

    rate = {"heavy": 0.05, "scheduled": 0.08 / 1.9, "own": 1}[name]
    falls = [expected(shown) - expected([*shown, row]) for row in range(6)]
    assert_allclose(rate * lesson.candidates().scores, falls)


def test_a_schedule_may_start_at_zero():
    learner = mt.GradientLearner(mt.losses.Quadratic(), mt.optimisers.SGD(lambda step: 0.02 * step))
    for space in (problems.pool(labels=REAL), mt.Box(-2, 2, 3), mt.Ball(2, 3), mt.Ball(2, 3, True)):
        error = mt.simulate(problem_on(space, learner), mt.teachers.smtl_f(), 3, rng=0).error[0]
        assert error[0] == error[1] > error[3]


@pytest.mark.parametrize("optimiser", ["scheduled", "adam", "heavy"])
@pytest.mark.parametrize("loss", ["logistic", "hinge"])
def test_the_surrogate_serves_any_classifier_that_its_outputs_determine(loss, optimiser):
    learner = mt.GradientLearner(LOSSES[loss][0], OPTIMISERS[optimiser])
    problem, surrogate = problem_on(problems.pool(), learner), mt.controllers.Surrogate()
    knowing = mt.simulate(problem, mt.Teacher(mt.observers.FullState(), surrogate), 8, rng=0)
    if optimiser == "heavy":
        with pytest.raises(ValueError, match="weight decay"):
            mt.simulate(problem, mt.teachers.surrogate(), 8, rng=0)
    else:
        assert_allclose(
            mt.simulate(problem, mt.teachers.surrogate(), 8, rng=0).states, knowing.states
        )


def test_observers_of_one_output_refuse_classes():
    problem = problem_on(
        problems.pool(labels=CLASSES), mt.GradientLearner(*LOSSES["softmax"][:1], OPTIMISERS["sgd"])
    )
    for name in ("smtl_f", "smtl", "surrogate", "imitation", "black_box_jedi", "black_box_amt"):
        with pytest.raises(ValueError, match="observer"):
            mt.simulate(problem, getattr(mt.teachers, name)(), 1)


def test_with_real_labels_the_authors_learners_need_a_sixth_of_the_examples(data_folder):
    theirs, needed = np.load(data_folder / "synth2-reference.npz"), []
    for labels in (mt.labels.Real(-5, 5), mt.labels.Binary()):
        problem = mt.Problem(
            mt.QuadraticLearner(0.01), theirs["target"], mt.Pool(theirs["X"], labels=labels)
        )
        result = mt.simulate(problem, OMNISCIENT, 120, initial=theirs["initial"], tolerance=0.01)
        needed.append(result.examples_to(0.01).mean())
    assert_allclose(needed, [11, 66], rtol=0.1)
