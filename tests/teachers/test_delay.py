from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mtcontrol as mt
from tests.support import problems
from tests.support.learners import LINEAR, SometimesProbing
from tests.support.posterior import batch_posterior

PROBING = mt.Teacher(mt.observers.Kalman(), SometimesProbing())


@pytest.mark.parametrize("delay", [1, 4, 20])
@pytest.mark.parametrize("learner", [None, LINEAR["scheduled"], LINEAR["own"]])
@pytest.mark.parametrize("teacher", [mt.teachers.smtl_f(), PROBING])
def test_the_belief_is_the_batch_posterior_on_the_scores_that_have_arrived(delay, learner, teacher):
    space = problems.pool(dim=3 if learner else 10, repeats=False)
    problem = problems.problem(space, learner=learner, delay=delay, loss_probability=0.2)
    result = mt.simulate(problem, teacher, 12, runs=2, rng=1)
    for step in (1, 5, 12):
        scores = np.where(np.arange(step) < step - delay, result.feedback[1, :step], np.nan)
        x, y = result.examples[1, :step], result.labels[1, :step]
        mean, C = batch_posterior(problem, x, y, scores)
        assert_allclose(result.means[1, step], mean, atol=1e-10)
        assert_allclose(result.covariances[1, step], C, atol=1e-10)


def test_a_score_and_its_innovation_stand_beside_their_example():
    def run(delay):
        teacher = mt.Teacher(mt.observers.Kalman(), mt.controllers.Random())
        return mt.simulate(problems.problem(delay=delay), teacher, 9, runs=2, rng=0)

    late, prompt = run(3), run(0)
    for name in ("feedback", "innovations", "innovation_variances"):
        assert_allclose(getattr(late, name)[:, :6], getattr(prompt, name)[:, :6])
        assert np.isnan(getattr(late, name)[:, 6:]).all()


def test_a_teacher_that_reads_the_weights_is_not_delayed():
    late, prompt = (
        mt.simulate(problems.problem(delay=k), mt.teachers.omniscient(), 5, rng=0) for k in (3, 0)
    )
    assert_array_equal(late.states, prompt.states)


def test_an_observer_that_changes_its_belief_in_place_gets_each_score_once():
    class Summing:
        measures = "score"

        def init(self, measurement, context):
            return mt.Belief(estimates={"sum": np.zeros(len(context.run))})

        def step(self, belief, examples, measurement, context):
            belief.estimates["sum"] += np.nan_to_num(measurement, nan=100)
            return belief

    teacher = mt.Teacher(Summing(), mt.controllers.Random())
    result = mt.simulate(problems.problem(delay=2), teacher, 7, rng=0)
    assert result.estimates["sum"][0, -1] == pytest.approx(np.nansum(result.feedback) + 200)


@pytest.mark.parametrize("teacher", [mt.teachers.smtl_f(), mt.teachers.lfo(0.05)])
def test_a_lesson_is_told_what_arrives_now_and_survives_being_saved(teacher, tmp_path):
    problem = problems.problem(delay=2)
    result = mt.simulate(problem, teacher, 10, rng=0)
    lesson = teacher.start(problem, rng=0)
    for step, score in enumerate([np.nan, np.nan, *result.feedback[0, :8]]):
        assert lesson.expects == ("nothing" if np.isnan(score) else "score")
        assert_allclose(lesson.ask().x, result.examples[0, step])
        lesson.save(tmp_path / "lesson")
        lesson = teacher.resume(problem, tmp_path / "lesson")
        lesson.tell(score)
    assert_allclose(lesson.belief.mean, result.means[0, -1])


def test_a_score_that_cannot_have_arrived_is_refused():
    lesson = mt.teachers.smtl_f().start(problems.problem(delay=2))
    lesson.ask()
    with pytest.raises(ValueError, match=r"feedback must be None at step 0.*delay of 2"):
        lesson.tell(0.3)
    with pytest.raises(ValueError, match="late"):
        lesson.kalman_filter()
    assert lesson.step == 0


def test_a_replay_takes_the_delay_of_its_problem():
    prompt = problems.problem()
    late = replace(prompt, channel=mt.Channel(1e-2, delay=3))
    result = mt.simulate(late, mt.teachers.smtl_f(), 10, runs=2, rng=0)
    assert_allclose(mt.replay(result, late, mt.observers.Kalman()).means, result.means)
    at_once = mt.replay(result, prompt, mt.observers.Kalman())
    assert_allclose(at_once.means[:, -1], result.means[:, -1])
    assert at_once.covariance_trace[0, 2] < result.covariance_trace[0, 2]


@pytest.mark.parametrize("steps", [0, 2, 7])
@pytest.mark.parametrize("teacher", [mt.teachers.smtl_f(), mt.teachers.lfo(0.3)])
def test_the_final_belief_is_the_posterior_on_all_the_scores(teacher, steps):
    problem = problems.problem(problems.pool(repeats=False), delay=3)
    lesson, x, y = teacher.start(problem), np.empty((steps, 3)), np.empty(steps)
    scores = np.linspace(-1, 1, steps)
    for step in range(steps):
        example = lesson.ask()
        x[step], y[step] = example.x, np.nan if example.probe else example.y
        lesson.tell(scores[step - 3] if step >= 3 else None)
    before, final = lesson.belief.mean.copy(), lesson.final_belief(scores[-3:])
    heard = np.isnan(y) | isinstance(teacher.controller, mt.controllers.Greedy)
    mean, C = batch_posterior(problem, x, y, np.where(heard, scores, np.nan))
    assert_allclose(final.mean, mean, atol=1e-10)
    assert_allclose(final.covariance, C, atol=1e-10)
    assert_array_equal(lesson.belief.mean, before)
    assert_allclose(lesson.final_belief([None] * min(steps, 3)).mean, before)
    with pytest.raises(ValueError, match=f"each of the {min(steps, 3)} examples"):
        lesson.final_belief([0.0] * 4)
