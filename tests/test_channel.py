import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mtcontrol as mt
from tests.support import problems
from tests.support.learners import CLASSES, REAL, problem_on


class Seen:
    """A sensor and its observer, which record the example as the learner saw it."""

    def __init__(self):
        self.measures = self

    def measure(self, before, after, x, noise):
        return x

    def init(self, measurement, context):
        return mt.Belief()

    def step(self, belief, examples, measurement, context):
        return belief


def watched(problem, observer):
    return mt.simulate(problem, mt.Teacher(observer, mt.controllers.Random()), 200, runs=50, rng=0)


@pytest.mark.parametrize(
    ("noise", "expected"),
    [(0.04, np.diag([0, 0.04, 0.04])), (problems.covariance(3) / 10, problems.covariance(3) / 10)],
)
def test_example_noise_has_its_covariance_before_the_map_and_spares_the_pinned_1(noise, expected):
    G = problems.orthonormal(3)
    result = watched(problems.problem(rate=0.01, example_noise=noise, map=G), Seen())
    added = (result.feedback @ G - result.examples).reshape(-1, 3)
    assert_allclose(added.T @ added / len(added), expected, atol=0.05 * expected.max())
    w, x, y = result.states[:, 0], result.feedback[:, 0], result.labels[:, 0]
    assert_allclose(result.states[:, 1], w - 0.01 * (np.vecdot(w, x) - y)[:, None] * x)


@pytest.mark.parametrize(
    ("loss", "labels"), [(mt.losses.Logistic(), mt.labels.Binary()), (mt.losses.Softmax(), CLASSES)]
)
def test_a_wrong_answer_is_any_other_label_and_leaves_the_learner_alone(loss, labels):
    observer, space = Seen(), mt.Ball(1, dim=3, labels=labels)
    observer.measures, learner = "answer", mt.GradientLearner(loss, mt.optimisers.SGD(0.1))
    wrong, right = (
        watched(problem_on(space, learner, flip_probability=p), observer) for p in (0.3, 0)
    )
    assert_array_equal(wrong.states, right.states)
    others = len(labels.options) - 1
    for given in labels.options:
        heard = wrong.feedback[right.feedback == given]
        shares = [np.mean(heard == label) for label in labels.options]
        assert_allclose(
            shares, [0.7 if k == given else 0.3 / others for k in labels.options], atol=0.03
        )


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: mt.Channel(delay=-1), "delay must be at least 0"),
        (lambda: mt.Channel(delay=1.5), "delay must be a whole number"),
        (lambda: mt.Channel(delay=10**9), "delay must be at most"),
        (lambda: mt.Channel(flip_probability=1.2), "flip_probability"),
        (lambda: mt.Channel(example_noise=-1), "example_noise"),
        (lambda: mt.Channel(example_noise=[0.1, 0.1]), "example_noise"),
        (lambda: problems.problem(example_noise=np.eye(2)), "example_noise"),
        (lambda: problems.problem(mt.Ball(1, dim=2, labels=REAL), flip_probability=0.1), "flip_"),
        (lambda: mt.minimum_time(problems.problem(example_noise=0.1), [0, 0, 0], 0.1), "example n"),
    ],
)
def test_bad_input_is_refused_by_name(make, words):
    with pytest.raises((TypeError, ValueError), match=words):
        make()


def test_nothing_is_certified_or_read_off_examples_that_the_learner_did_not_see():
    problem = problems.problem(rate=0.01, example_noise=0.1)
    certificate = mt.analysis.certify(problem)
    assert (certificate.stable, certificate.guaranteed, certificate.limited) == (None, False, False)
    assert "without their noise" in str(certificate)
    with pytest.raises(ValueError, match="example noise"):
        mt.analysis.transitions(mt.simulate(problem, mt.teachers.smtl_f(), 2, rng=0))
