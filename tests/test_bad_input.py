"""Each mistake is refused when the object is built, with the argument's name."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

import mtcontrol as mt
from tests.support import problems

PROBLEM, PAIRED, SMTL = problems.problem(), problems.paired_problem(), mt.teachers.smtl()
GREEDY, LOGISTIC, I3 = mt.controllers.Greedy(), mt.LogisticLearner(0.1), np.eye(3)


class Unbatched:
    """A student's observer, or learner, that forgets the axis of runs."""

    measures = "nothing"

    def init(self, first, context=None):
        return mt.Belief(np.zeros(3), I3) if context else mt.learners.LearnerState(first)

    def step(self, state, x, y):
        return mt.learners.LearnerState(state.weights[0])


MISTAKES = [
    ("rate", lambda: mt.QuadraticLearner(-0.1)),
    ("rate", lambda: mt.QuadraticLearner(np.nan)),
    ("rate", lambda: mt.QuadraticLearner("0.1")),
    ("x must be finite", lambda: mt.QuadraticLearner(0.1).transition([1, np.inf])),
    ("y must be the label", lambda: LOGISTIC.step(LOGISTIC.init([0, 0]), [1, 2], 0)),
    ("mean", lambda: mt.Gaussian([[0], [0]], np.eye(2))),
    ("mean", lambda: mt.Gaussian([0, np.inf], np.eye(2))),
    ("mean", lambda: mt.Gaussian([0, None], np.eye(2))),
    ("covariance must have shape", lambda: mt.Gaussian([0, 0], 1.0)),
    ("covariance must have shape", lambda: mt.Gaussian([0, 0], I3)),
    ("covariance must be symmetric", lambda: mt.Gaussian([0, 0], [[1, 0.5], [0, 1]])),
    ("covariance must be positive", lambda: mt.Gaussian([0, 0], [[1e-20, 2e-20], [2e-20, 1e-20]])),
    ("low must be less", lambda: mt.Box(1, -1, 2)),
    ("high must have shape", lambda: mt.Box(0, [1, 1, 1], 3, bias=True)),
    ("high", lambda: mt.Box(0, np.inf, 2)),
    ("dim", lambda: mt.Box(0, 1, 2.5)),
    ("bias", lambda: mt.Box(0, 1, 2, bias="no")),
    ("x must have shape", lambda: mt.Box(-1, 1, 3).project(5.0)),
    ("radius", lambda: mt.Ball(-1, 2)),
    ("radius must be at least 1", lambda: mt.Ball(0.5, 2, bias=True)),
    ("X is empty", lambda: mt.Pool(np.empty((0, 3)))),
    ("X is empty", lambda: mt.Pool([])),
    ("X must have shape", lambda: mt.Pool([1, 2, 3])),
    ("X must be a rectangular", lambda: mt.Pool([[1, 2], [3]])),
    ("X must be a rectangular", lambda: mt.Pool([["1", "2"]])),
    ("X must be finite", lambda: mt.Pool(sparse.csr_array([[np.nan, 1]]))),
    ("y must hold the labels", lambda: mt.Pool(I3, [0, 1, 1])),
    ("y must have shape", lambda: mt.Pool(I3, [[1], [1], [1]])),
    ("scales", lambda: mt.RescalablePool(I3, scales=(2, 1))),
    ("translations", lambda: mt.PairedPool(I3, np.eye(2))),
    ("decoder's output", lambda: mt.LatentSpace(lambda z: z[0], mt.Ball(1, 2))),
    ("y must be the label", lambda: mt.Ball(3, 2).admit(mt.Example([1, 2], 0))),
    ("y must be None for a probe", lambda: mt.Example([1, 2], 1, probe=True)),
    ("noise_variance", lambda: mt.Channel(-1)),
    ("loss_probability", lambda: mt.Channel(loss_probability=1.5)),
    ("process_noise", lambda: mt.Channel(process_noise=[1, 1, 1])),
    ("map must be orthonormal", lambda: mt.Channel(map=2 * I3)),
    ("variance", lambda: mt.NoisyRotation(-1)),
    ("target must have shape", lambda: replace(PROBLEM, target=[1, 2])),
    ("target must have shape", lambda: replace(PROBLEM, target=np.ones((3, 1)))),
    ("prior must have", lambda: replace(PROBLEM, prior=mt.Gaussian([0], [[1]]))),
    ("examples must be", lambda: replace(PROBLEM, examples=I3)),
    ("learner must be.*call it", lambda: replace(PROBLEM, learner=mt.QuadraticLearner)),
    ("channel's map", lambda: replace(PROBLEM, channel=mt.Channel(map=np.eye(2)))),
    ("two free", lambda: problems.problem(mt.Ball(2, 2, True), rotation=mt.NoisyRotation(0))),
    ("learner_target", lambda: replace(PAIRED, learner_target=None)),
    ("no map or rotation", lambda: replace(PAIRED, channel=mt.Channel(map=I3))),
    ("process_noise", lambda: mt.teachers.smtl_f(-1e-3)),
    ("process_noise", lambda: mt.teachers.smtl_f(np.eye(2)).start(PROBLEM)),
    ("noise_variance", lambda: mt.teachers.smtl_f(noise_variance=-1)),
    ("threshold", lambda: mt.teachers.lfo(0)),
    ("method", lambda: mt.observers.Kalman(method="fast")),
    ("data must", lambda: mt.teachers.random(I3)),
    ("data must have", lambda: mt.teachers.random((np.eye(2), [1, 1])).start(PROBLEM)),
    ("controller must", lambda: mt.Teacher(observer=mt.observers.Kalman())),
    ("observer must.*call it", lambda: mt.Teacher(mt.observers.Kalman, GREEDY)),
    ("Greedy needs an observer", lambda: mt.Teacher(controller=GREEDY).start(PROBLEM)),
    ("Kalman needs", lambda: mt.teachers.smtl_f(learner=mt.LogisticLearner(0.1)).start(PROBLEM)),
    (
        "ProbeFirst probes",
        lambda: mt.Teacher(mt.observers.OpenLoop(), mt.controllers.ProbeFirst(1)).start(PROBLEM),
    ),
    ("FullState cannot work on a paired", lambda: mt.simulate(PAIRED, mt.teachers.omniscient(), 1)),
    ("initial must be given", lambda: mt.teachers.omniscient().start(PROBLEM)),
    ("initial is of no use", lambda: SMTL.start(PROBLEM, initial=[0, 0, 0])),
    ("initial must be given", lambda: mt.simulate(problems.paired_problem(4), SMTL, 1)),
    ("initial must have shape", lambda: mt.simulate(PROBLEM, SMTL, 1, runs=5, initial=I3)),
    ("initial must be finite", lambda: mt.simulate(PROBLEM, SMTL, 1, initial=[0, 0, np.nan])),
    ("steps", lambda: mt.simulate(PROBLEM, SMTL, -1)),
    ("steps", lambda: mt.simulate(PROBLEM, SMTL, 2.5)),
    (
        "steps must be at most",
        lambda: mt.simulate(problems.problem(mt.Pool(I3, repeats=False)), SMTL, 4),
    ),
    ("runs", lambda: mt.simulate(PROBLEM, SMTL, 1, runs=0)),
    ("rng", lambda: mt.simulate(PROBLEM, SMTL, 1, rng=-1)),
    ("tolerance", lambda: mt.simulate(PROBLEM, SMTL, 1, tolerance=-1)),
    ("teacher must be", lambda: mt.simulate(PROBLEM, mt.teachers.smtl, 1)),
    (
        "mean of observer Unbatched",
        lambda: mt.simulate(PROBLEM, mt.Teacher(Unbatched(), GREEDY), 1, runs=3),
    ),
    (
        "Unbatched.step",
        lambda: mt.simulate(replace(PROBLEM, learner=Unbatched()), mt.teachers.random(), 1),
    ),
    (
        "belief's covariance",
        lambda: GREEDY.choose(mt.Belief([0, 0, 0], np.nan * I3), SMTL.start(PROBLEM).context),
    ),
    ("teachers is empty", lambda: mt.compare(PROBLEM, {}, 1)),
    (r"teachers\['a'\]", lambda: mt.compare(PROBLEM, {"a": (SMTL, PROBLEM)}, 1)),
]


@pytest.mark.parametrize(("message", "mistake"), MISTAKES, ids=[m for m, _ in MISTAKES])
def test_the_error_names_the_argument(message, mistake):
    with pytest.raises((ValueError, TypeError), match=message):
        mistake()


def test_lists_integers_and_round_off_are_fine():
    nearly = [[1, 1 + 1e-14], [1, 1 - 1e-14]]
    problem = mt.Problem(
        mt.QuadraticLearner(1),
        [1, -1],
        mt.Pool([[1, 0], [0, 1]], [1, -1]),
        mt.Gaussian([0, 0], nearly),
    )
    result = mt.simulate(problem, mt.teachers.omniscient(), np.int64(2), initial=[0, 0])
    assert result.error[0, -1] == 0


def test_round_off_in_single_precision_is_fine():
    for factor in np.random.default_rng(0).normal(size=(10, 3, 2)).astype(np.float32):
        covariance = mt.Gaussian(np.zeros(3), factor @ factor.T).covariance
        assert np.linalg.eigvalsh(covariance)[0] > -1e-14
        np.testing.assert_allclose(covariance, factor @ factor.T, atol=1e-6)


def test_a_block_keeps_its_own_copy_of_an_array():
    X = np.eye(3)
    pool = mt.Pool(X)
    X[0, 0] = np.nan
    assert pool.X[0, 0] == 1
    with pytest.raises(ValueError, match="read-only"):
        pool.X[0, 0] = 2
