"""Transition matrices, poles, Gramians and excitation."""

from functools import reduce

import control
import numpy as np
import pytest

import mtcontrol as mt
from mtcontrol import analysis
from tests.analysis.runs import Shows, filtered, stopping_early
from tests.support import problems

X = (1.0, 0.7, -1.2)


def test_the_transitions_replay_the_run_in_the_teachers_space():
    result = filtered(runs=2, shows=Shows(probes=True), map=problems.orthonormal(3))
    F, states = analysis.transitions(result, run=1), result.teacher_states[1]
    inputs = 0.05 * np.nan_to_num(result.labels[1])[:, None] * result.examples[1]
    np.testing.assert_allclose(np.einsum("sij,sj->si", F, states[:-1]) + inputs, states[1:])
    Phi = analysis.state_transition(result, run=1, start=2, stop=9)
    np.testing.assert_allclose(Phi, reduce(np.matmul, F[2:9][::-1]))
    np.testing.assert_allclose(analysis.poles(result, run=1).values, np.linalg.eigvalsh(F))


def test_the_true_rate_is_the_default_and_the_assumed_one_a_choice():
    result = filtered(shows=Shows(X), assumes={"learner": mt.QuadraticLearner(0.1)})
    assert analysis.poles(result).moving == pytest.approx(1 - 0.05 * 2.93)
    assert analysis.poles(result, assumed=True).moving == pytest.approx(1 - 0.1 * 2.93)


@pytest.mark.filterwarnings("ignore::mtcontrol.StabilityWarning")
@pytest.mark.parametrize(("gain", "stable"), [(1.0, True), (2.0, True), (2.01, False)])
def test_the_poles_leave_the_circle_beyond_a_gain_of_two(gain, stable):
    assert analysis.poles(filtered(3, shows=Shows(X), rate=gain / 2.93)).stable is stable


def test_the_observability_gramian_gives_the_filters_covariance():
    result = filtered(30, shows=Shows(probes=True), loss_probability=0.3)
    assert np.isnan(result.feedback).any()
    for start, stop in ((0, 30), (4, 11)):
        W = analysis.observability(result, start=start, stop=stop).matrix
        Phi = analysis.state_transition(result, start=start, stop=stop)
        information = np.linalg.inv(result.covariances[0, start]) + W / 0.01
        C = Phi @ np.linalg.solve(information, Phi.T)
        np.testing.assert_allclose(C, result.covariances[0, stop], rtol=1e-7)


def test_the_controllability_gramian_is_that_of_the_responses_to_each_label():
    result, learner = filtered(6), mt.QuadraticLearner(0.05)

    def final(labels):
        state = learner.init(np.zeros(3))
        for x, y in zip(result.examples[0], labels, strict=True):
            state = learner.step(state, x, y)
        return state.weights

    responses = np.array([(final(np.ones(6)) - final(1 - 2 * flip)) / 2 for flip in np.eye(6)])
    gramian = analysis.controllability(result)
    np.testing.assert_allclose(gramian.matrix, responses.T @ responses)
    assert np.count_nonzero(gramian.eigenvalues, axis=1).tolist() == [0, 1, 2, 3, 3, 3, 3]


def test_a_frozen_learner_has_gramians_of_rank_one_which_python_control_refuses():
    result, frozen = (
        filtered(3, shows=Shows(X)),
        mt.interop.frozen_system(mt.QuadraticLearner(0.05), X),
    )
    seen, reached = control.obsv(frozen.A, frozen.C), control.ctrb(frozen.A, frozen.B)
    np.testing.assert_allclose(analysis.observability(result).matrix, seen.T @ seen)
    np.testing.assert_allclose(analysis.controllability(result).matrix, reached @ reached.T)
    long = filtered(200, shows=Shows(X))
    assert analysis.observability(long).rank == analysis.controllability(long).rank == 1
    with pytest.raises((ValueError, control.ControlSlycot)):
        control.gram(frozen, "o")


def test_a_deadbeat_example_erases_what_its_score_would_reveal():
    result = filtered(1, shows=Shows((2.0, 0.0)), examples=mt.Ball(2, 2), rate=0.25)
    assert analysis.observability(result).rank == 0
    assert analysis.controllability(result).rank == 1


def test_without_scores_observability_must_be_asked_for_hypothetically():
    result = mt.simulate(problems.problem(), mt.teachers.random(), 5, rng=0)
    with pytest.raises(ValueError, match="every_step=True"):
        analysis.observability(result)
    assert analysis.observability(result, every_step=True).rank == 3
    assert analysis.observability(filtered(loss_probability=1.0)).rank == 0


def test_excitation_is_the_spectrum_of_each_window_without_its_probes():
    result = filtered(shows=Shows(probes=True))
    found = analysis.excitation(result, 6)
    taught = result.examples[0, 2:8][~result.probes[0, 2:8]]
    singular = np.linalg.svd(taught, compute_uv=False)
    assert (found.strongest[2], found.weakest[2]) == pytest.approx(singular[[0, -1]] ** 2 / 6)
    assert len(found.weakest) == 7
    assert found.persistent
    assert not analysis.excitation(result, 3).persistent
    assert analysis.excitation(filtered(shows=Shows(X)), 12).level == 0


def test_only_the_steps_that_a_run_took_count():
    result = stopping_early()
    for run, length in enumerate(result.lengths):
        assert analysis.transitions(result, run=run).shape == (length, 3, 3)
        assert analysis.poles(result, run=run).stable
        for gramian in (analysis.observability, analysis.controllability):
            eigenvalues = gramian(result, run=run).eigenvalues
            assert eigenvalues.shape == (length + 1, 3)
            assert np.isfinite(eigenvalues).all()


def test_examples_that_the_learner_did_not_see_are_not_passed_off_as_its_dynamics():
    paired = mt.simulate(problems.paired_problem(), mt.teachers.smtl_f(), 4, rng=0)
    for result in (paired, filtered(4, rotation=mt.NoisyRotation(0.1))):
        with pytest.raises(ValueError, match="assumed=True"):
            analysis.transitions(result)
        assert analysis.transitions(result, assumed=True).shape == (4, 3, 3)


def test_a_logistic_learner_has_excitation_but_no_poles():
    problem = problems.problem(learner=mt.learners.LogisticLearner(0.1))
    result = mt.simulate(problem, mt.teachers.random(), 8, rng=0)
    assert analysis.excitation(result, 5).persistent
    with pytest.raises(ValueError, match="LogisticLearner"):
        analysis.poles(result)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda r: analysis.poles(mt.Comparison({"a": r})), "single Result"),
        (lambda r: analysis.poles(r, run=1), "run must be below"),
        (lambda r: analysis.poles(r, run=-1), "run must be at least"),
        (lambda r: analysis.poles(r, assumed="yes"), "assumed"),
        (lambda r: analysis.observability(r, stop=4), "stop must be at most the 3 steps"),
        (lambda r: analysis.controllability(r, start=4), "start must be at most"),
        (lambda r: analysis.state_transition(r, start=2, stop=1), "stop must be at least 2"),
        (lambda r: analysis.excitation(r, 4), "window must be at most"),
        (lambda r: analysis.excitation(r, 0), "window must be at least"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(filtered(3))
