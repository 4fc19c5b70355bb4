import itertools
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mtcontrol as mt
from mtcontrol.experiments import classroom, synth2
from tests.support import problems
from tests.support.learners import CLASSES, LINEAR, REAL, problem_on, weights_after
from tests.support.posterior import batch_posterior

PLAIN = [mt.QuadraticLearner(rate) for rate in (0.02, 0.05, 0.11, 0.07)]
LINEARS = [PLAIN[0], LINEAR["heavy"], LINEAR["own"], PLAIN[2]]
MIXED = [PLAIN[1], mt.AttentiveLearner(0.1, 0.5, 0.8), LINEAR["scheduled"], mt.LogisticLearner(0.3)]


def room(members=PLAIN, space=None, **channel):
    return problems.problem(space, learner=mt.Classroom(members), **channel)


def squared_error_after(problem, starts, x, y):
    members = zip(problem.learner.learners, starts, strict=True)
    return sum(np.sum((weights_after(m, w, x, y)[-1] - problem.target) ** 2) for m, w in members)


def test_each_member_learns_and_is_filtered_as_it_would_be_alone():
    problem = room(LINEARS, delay=1)
    result = mt.simulate(problem, mt.teachers.smtl_f(), 6, runs=2, rng=0)
    assert result.states.shape == result.means.shape == (2, 7, 4, 3)
    x, y = result.examples[1], result.labels[1]
    for k, member in enumerate(LINEARS):
        assert_allclose(result.states[1, :, k], weights_after(member, result.states[1, 0, k], x, y))
        mean, C = batch_posterior(problem, x, y, result.feedback[1, :, k], member)
        assert_allclose(result.means[1, -1, k], mean, atol=1e-10)
        assert_allclose(result.covariances[1, -1, k], C, atol=1e-10)
    each = np.linalg.norm(result.states - problem.target, axis=-1)
    assert_allclose(result.member_errors, each)
    assert_allclose(result.error, np.sqrt(np.mean(each**2, axis=-1)))


@pytest.mark.parametrize("members", [PLAIN, MIXED])
@pytest.mark.parametrize("labelled", [False, True])
def test_the_choice_on_a_pool_is_that_of_brute_force(members, labelled):
    pool = problems.pool(12, labelled=labelled)
    problem = room(members, pool)
    result = mt.simulate(problem, mt.teachers.omniscient(), 4, rng=0)
    options = list(enumerate(pool.y) if labelled else itertools.product(range(12), (1, -1)))
    for step in range(4):
        x, y = result.examples[0, :step], result.labels[0, :step]
        errors = [
            squared_error_after(problem, result.states[0, 0], [*x, pool.X[row]], [*y, label])
            for row, label in options
        ]
        assert options[np.argmin(errors)] == (result.indices[0, step], result.labels[0, step])


@pytest.mark.parametrize("members", [PLAIN, LINEARS])
def test_the_scores_are_the_fall_in_the_expected_sum_of_squares(members):
    pool = problems.pool(6, labelled=True)
    problem = room(members, pool)
    # These six points have the prior's moments, which is all that a squared error depends on.
    axes = np.sqrt(3) * np.linalg.cholesky(problem.prior.covariance).T
    starts = [[w] * 4 for w in problem.prior.mean + np.vstack([axes, -axes])]
    falls = [
        np.mean(
            [
                squared_error_after(problem, w, [], []) - squared_error_after(problem, w, [x], [y])
                for w in starts
            ]
        )
        for x, y in zip(pool.X, pool.y, strict=True)
    ]
    assert_allclose(mt.teachers.smtl_f().start(problem).candidates().scores, falls)


@pytest.mark.parametrize("members", [PLAIN, MIXED])
@pytest.mark.parametrize("space", [mt.Box(-1, 2, dim=3, bias=True), mt.Ball(1.5, dim=3)])
def test_no_sampled_example_beats_the_choice_in_a_region(members, space):
    problem, rng = room(members, space), np.random.default_rng(0)
    result = mt.simulate(problem, mt.teachers.omniscient(), 1, rng=0)
    samples = mt.Pool([space.sample(rng) for _ in range(2000)])
    sampled = mt.simulate(replace(problem, examples=samples), mt.teachers.omniscient(), 1, rng=0)
    assert result.error[0, 1] <= sampled.error[0, 1]


@pytest.mark.parametrize(
    "space",
    [
        mt.Box(-1, 2, dim=3, bias=True),
        mt.Ball(1.5, dim=3, labels=REAL),
        problems.pool(labels=REAL),
        problems.pool(kind=mt.RescalablePool),
    ],
)
@pytest.mark.parametrize("teacher", [mt.teachers.smtl_f(), mt.teachers.omniscient()])
def test_a_class_of_one_is_taught_as_that_learner(space, teacher):
    start = [0.3, -0.8, 0.5]
    alone = mt.simulate(problems.problem(space), teacher, 3, initial=start, rng=0)
    together = mt.simulate(room(PLAIN[1:2], space), teacher, 3, initial=[start], rng=0)
    assert_allclose(together.error, alone.error, rtol=1e-5)


def test_a_member_is_a_result_that_can_be_analysed(tmp_path):
    result = mt.simulate(room(), mt.teachers.smtl_f(), 30, runs=8, rng=0)
    result.save(tmp_path / "class")
    member = mt.load(tmp_path / "class").member(2)
    x = result.examples[0, 0]
    assert_allclose(mt.analysis.transitions(member)[0], np.eye(3) - 0.11 * np.outer(x, x))
    assert_array_equal(member.error, result.member_errors[..., 2])
    assert mt.analysis.nis(member, confidence=0.999).consistent
    traces = [result.member(k).expected_squared_error for k in range(4)]
    assert_allclose(result.expected_squared_error, np.mean(traces, axis=0))
    X = problems.pool().X
    shares = [result.member(k).accuracy(X, np.sign(X[:, 0])) for k in range(4)]
    assert_allclose(result.accuracy(X, np.sign(X[:, 0])), np.mean(shares, axis=0))


def test_the_table_the_frame_and_the_figure_show_each_member_the_mean_and_the_worst():
    result = mt.simulate(room(map=problems.orthonormal(3)), mt.teachers.smtl_f(), 4, rng=0)
    each, frame = result.member_errors[0], result.to_frame(vectors=True)
    assert_array_equal(frame[[f"error_{k}" for k in range(4)]], each)
    assert_array_equal(frame["worst_error"], each.max(axis=1))
    assert_array_equal(frame["innovation_3"][1:], result.innovations[0, :, 3])
    assert f"{each[-1].max():.3g}" in str(result).splitlines()[-1]
    drawn = [line.get_ydata() for line in mt.plots.members(result).lines]
    assert_allclose(drawn, [*each.T, each.mean(axis=1), each.max(axis=1)])


@pytest.mark.parametrize(
    "show", [mt.analysis.nees, mt.plots.paths, mt.plots.examples, lambda r: r.terms]
)
def test_what_is_about_one_learner_says_how_to_get_one(show):
    with pytest.raises(ValueError, match=r"result\.member\(k\)"):
        show(mt.simulate(room(), mt.teachers.smtl_f(), 2, rng=0))


def test_a_lesson_takes_a_score_for_each_member_and_any_may_be_missing():
    lesson = mt.teachers.smtl_f().start(room())
    lesson.ask()
    with pytest.raises(ValueError, match=r"feedback.*\(4,\)"):
        lesson.tell(0.5)
    lesson.tell([0.5, np.nan, 0.1, None])
    assert np.isnan(lesson.belief.innovation).tolist() == [False, True, False, True]
    assert_allclose(mt.controllers.Greedy().choose(lesson.belief, lesson.context).x, lesson.ask().x)


def test_one_assumed_learner_stands_for_every_member():
    teachers = [
        mt.teachers.smtl_f(learner=each) for each in (PLAIN[0], mt.Classroom(PLAIN[:1] * 4))
    ]
    one, many = (mt.simulate(room(), teacher, 4, rng=0) for teacher in teachers)
    assert_array_equal(one.means, many.means)


def test_the_adaptive_teacher_finds_each_members_rate():
    problem = room(noise_variance=1e-4)
    result = mt.simulate(problem, mt.teachers.adaptive(rate=(0.01, 0.14)), 40, rng=0)
    assert_allclose(result.estimates["rate"][0, -1], [m.rate for m in PLAIN], rtol=0.03)


def test_teaching_the_class_beats_random_and_each_in_turn():
    problem, X, y, initial = synth2.setting(runs=40, seed=0)
    members = [*map(mt.QuadraticLearner, np.geomspace(0.005, 0.03, 10))]
    teachers = classroom.teachers(X, y)
    teachers = {name: teachers[name] for name in (next(iter(teachers)), "random", "each in turn")}
    problem = replace(problem, learner=mt.Classroom(members))
    results = mt.compare(problem, teachers, 250, initial=initial.reshape(4, 10, 3), rng=0)
    ours, random, in_turn = (result.error[:, -1].mean() for result in results.values())
    assert ours < 0.6 * random and ours < in_turn


class Wider:
    def init(self, weights):
        return mt.learners.LearnerState(weights @ np.eye(4))

    def step(self, state, x, y):
        return state


def taught(problem, teacher=None, **options):
    return mt.simulate(problem, teacher or mt.teachers.omniscient(), 2, **options)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: mt.Classroom([]), "learners is empty"),
        (lambda: mt.Classroom(PLAIN[0]), "learners must be a list"),
        (lambda: mt.Classroom([PLAIN[0], 0.1]), r"learners\[1\]"),
        (lambda: mt.Classroom([mt.Classroom(PLAIN)]), r"learners\[0\].*not a classroom"),
        (lambda: taught(room([PLAIN[0], Wider()])), "member 1 of the classroom"),
        (lambda: taught(room(PLAIN[:2]), initial=[[0, 0, 0], [0, 0]]), "initial"),
        (lambda: taught(room(), initial=np.zeros(3)), r"initial must have shape \(4, 3\)"),
        (lambda: taught(room(), initial=np.zeros((2, 3, 3))), "initial"),
        (lambda: problem_on(mt.Ball(1, dim=3, labels=CLASSES), mt.Classroom(PLAIN)), "labels"),
        (lambda: taught(room(MIXED), mt.teachers.smtl_f()), "member 1 of the classroom.*linear"),
        (lambda: taught(room(), mt.teachers.smtl_f(learner=mt.Classroom(PLAIN[:2]))), "of 2"),
        (
            lambda: taught(problems.problem(), mt.teachers.smtl(learner=mt.Classroom(PLAIN))),
            "single",
        ),
        (
            lambda: taught(room(), mt.Teacher(mt.observers.Kalman(), mt.controllers.Planner(2))),
            "Planner does not serve a classroom",
        ),
        (lambda: taught(room()).member(4), "index must be below the 4 members"),
        (lambda: taught(problems.problem()).member(0), "single learner"),
    ],
)
def test_bad_input_is_refused_by_name(make, words):
    with pytest.raises((TypeError, ValueError), match=words):
        make()


def test_an_unstable_member_is_named():
    with pytest.warns(mt.StabilityWarning, match="member 1 of the classroom: rate"):
        room([PLAIN[0], mt.QuadraticLearner(1.0)])


@pytest.mark.parametrize(
    ("member", "teacher"),
    [
        (PLAIN[0], mt.teachers.lfo(0.1)),
        (PLAIN[0], mt.Teacher(mt.observers.Kalman(), mt.controllers.LQR([0, 1]))),
        (MIXED[3], mt.teachers.surrogate()),
        (MIXED[3], mt.teachers.black_box_jedi()),
        (MIXED[3], mt.teachers.black_box_amt()),
    ],
)
def test_a_controller_for_one_learner_says_so(member, teacher):
    with pytest.raises(ValueError, match="does not serve a classroom"):
        taught(room([member] * 2, problems.pool(labelled=True)), teacher)
