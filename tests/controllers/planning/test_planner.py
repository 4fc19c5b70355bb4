from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

import mtcontrol as mt
from mtcontrol.controllers import Greedy, Planner
from mtcontrol.observers import FullState, Kalman, OpenLoop
from mtcontrol.search.planning.adjoint import FinalError
from mtcontrol.search.planning.coordinates import examples, located, of_ball, of_box, pull_back
from mtcontrol.search.planning.plans import PlanningProblem, Sequence
from mtcontrol.search.planning.region import RegionSearch
from tests.support.problems import covariance, paired_problem, pool, problem

SPACES = {
    "pinned box": mt.Box(-2, 2.5, dim=3, bias=True),
    "uneven box": mt.Box([-1, 0.5], [2, 1.5], dim=2),
    "ball": mt.Ball(2, dim=3),
    "pinned ball": mt.Ball(2, dim=3, bias=True),
    "segment": mt.Ball(2, dim=1),
    "only the bias": mt.Box(-1, 1, dim=1, bias=True),
    "ball without room": mt.Ball(1, dim=2, bias=True),
    "pool": pool(),
    "labelled pool": pool(labelled=True),
    "sparse pool": mt.Pool(csr_array(pool(dim=10).X * (pool(dim=10, seed=1).X > 0))),
    "pool without repeats": pool(9, repeats=False),
    "rescalable pool": pool(kind=mt.RescalablePool),
}
OBSERVERS = [FullState(), OpenLoop(), Kalman()]


def planned(setting, observer, horizon, steps=None, rng=0, **options):
    teacher = mt.Teacher(observer, Planner(horizon))
    return mt.simulate(setting, teacher, steps or horizon, rng=rng, **options)


def greedy(setting, observer, steps, **options):
    return mt.simulate(setting, mt.Teacher(observer, Greedy()), steps, rng=0, **options)


def observer_name(observer):
    return type(observer).__name__


@pytest.mark.parametrize("space", SPACES)
@pytest.mark.parametrize("observer", OBSERVERS, ids=observer_name)
def test_examples_are_admissible(space, observer):
    space = SPACES[space]
    result = planned(problem(space, rate=0.1), observer, 3, 4)
    for x, y, index in zip(result.examples[0], result.labels[0], result.indices[0], strict=True):
        assert y in (-1, 1)
        space.admit(mt.Example(x, y, index=None if index < 0 else index))
    assert getattr(space, "repeats", True) or len(set(result.indices[0])) == 4


@settings(max_examples=15)
@given(
    space=st.sampled_from(list(SPACES.values())),
    observer=st.sampled_from([FullState(), OpenLoop(), OpenLoop(0.02)]),
    gain=st.floats(0.05, 2),
    horizon=st.integers(1, 8),
    seed=st.integers(0, 1000),
)
def test_without_feedback_it_is_never_worse_than_greedy(space, observer, gain, horizon, seed):
    target, mean = np.random.default_rng(seed).normal(size=(2, space.dim))
    learner = mt.QuadraticLearner(gain / space.max_squared_norm)
    setting = mt.Problem(learner, target, space, mt.Gaussian(mean, covariance(space.dim, seed)))
    ours = planned(setting, observer, horizon).expected_squared_error[0, -1]
    theirs = greedy(setting, observer, horizon).expected_squared_error[0, -1]
    assert ours <= theirs * (1 + 1e-9) + 1e-25


@pytest.mark.parametrize("space", ["pinned box", "ball", "pinned ball", "pool"])
@pytest.mark.parametrize("observer", OBSERVERS[:2], ids=observer_name)
def test_it_beats_greedy(space, observer):
    setting = problem(SPACES[space], rate=0.1)
    ours, theirs = planned(setting, observer, 12), greedy(setting, observer, 12)
    assert ours.expected_squared_error[0, -1] < 0.999 * theirs.expected_squared_error[0, -1]


def test_it_plans_for_the_process_noise_that_it_assumes():
    setting, noisy = problem(rate=0.1), OpenLoop(0.1 * covariance(3, seed=2))
    naive = planned(setting, OpenLoop(), 8)
    root = np.linalg.cholesky(setting.prior.covariance)
    cost = FinalError(0.1, setting.target, setting.prior.mean, root, noisy.process_noise)
    aware = planned(setting, noisy, 8).expected_squared_error[0, -1]
    assert aware < 0.999 * cost(naive.examples[0], naive.labels[0])


def test_two_steps_on_a_segment_match_a_dense_grid():
    setting = mt.Problem(
        mt.QuadraticLearner(0.3), [0.9], mt.Box(-1, 2, dim=1), mt.Gaussian([-0.4], [[0.05]])
    )
    x1, x2, y1, y2 = np.meshgrid(*2 * [np.linspace(-1, 2, 301)], [-1, 1], [-1, 1], sparse=True)
    F1, F2 = 1 - 0.3 * x1**2, 1 - 0.3 * x2**2
    M = (F2 * (F1 * -0.4 + 0.3 * x1 * y1) + 0.3 * x2 * y2 - 0.9) ** 2 + 0.05 * (F1 * F2) ** 2
    found = planned(setting, OpenLoop(), 2).expected_squared_error[0, -1]
    assert 0.99 * M.min() <= found <= M.min() * (1 + 1e-6)


@pytest.mark.parametrize("space", ["pinned box", "pinned ball", "pool without repeats"])
@pytest.mark.parametrize("observer", OBSERVERS, ids=observer_name)
def test_a_run_depends_on_the_seed_and_not_on_the_other_runs(space, observer):
    setting = problem(SPACES[space], noise_variance=1e-4)
    few, more = (planned(setting, observer, 6, runs=runs, rng=3) for runs in (2, 3))
    np.testing.assert_array_equal(few.examples, more.examples[:2])


def test_runs_with_one_belief_share_one_search(monkeypatch):
    calls, explore = [], RegionSearch.explore
    monkeypatch.setattr(RegionSearch, "explore", lambda *a: calls.append(a) or explore(*a))
    planned(problem(), OpenLoop(), 4, runs=20)
    assert len(calls) == 1
    result = planned(problem(), FullState(), 4, initial=np.eye(3)[[0, 1, 0]])
    assert len(calls) == 3
    np.testing.assert_array_equal(result.examples[0], result.examples[2])


def test_with_full_state_it_plans_once():
    calm = planned(problem(), FullState(), 6)
    shaken = planned(problem(process_noise=0.01), FullState(), 6)
    np.testing.assert_array_equal(calm.examples, shaken.examples)


def test_with_feedback_it_explores_then_follows_the_learner():
    setting = problem(rate=0.02, noise_variance=1e-4)
    ours, theirs = planned(setting, Kalman(), 20, runs=3), greedy(setting, Kalman(), 20, runs=3)
    np.testing.assert_array_equal(ours.examples[:, :3], theirs.examples[:, :3])
    assert ours.error[:, -1].mean() < theirs.error[:, -1].mean()


def test_feedback_revises_a_plan():
    lessons = [mt.Teacher(Kalman(1e-3), Planner(8)).start(problem(), rng=0) for _ in range(2)]
    for lesson, surprise in zip(lessons, (0, 1), strict=True):
        for step in range(6):
            lesson.tell(lesson.ask().x @ lesson.belief.mean + surprise * (step == 5))
    assert np.abs(lessons[0].ask().x - lessons[1].ask().x).max() > 0.1


def test_feedback_that_is_all_noise_is_not_waited_for():
    setting = problem(rate=0.1, noise_variance=1e6)
    ours, theirs = planned(setting, Kalman(), 12), greedy(setting, Kalman(), 12)
    assert not np.allclose(ours.examples[0, :3], theirs.examples[0, :3])
    assert ours.expected_squared_error[0, -1] < theirs.expected_squared_error[0, -1]


def test_past_the_horizon_it_is_greedy():
    result = planned(problem(), FullState(), 3, 6)
    rest = greedy(problem(), FullState(), 3, initial=result.states[0, 3])
    np.testing.assert_array_equal(result.examples[0, 3:], rest.examples[0])


def test_a_lesson_and_choose_agree_with_the_simulation():
    setting, planner = problem(), Planner(4)
    examples = planned(setting, OpenLoop(), 4, rng=5).examples[0]
    lesson = mt.Teacher(OpenLoop(), planner).start(setting, rng=5)
    np.testing.assert_array_equal(planner.choose(setting.prior, lesson.context).x, examples[0])
    for x in examples:
        np.testing.assert_array_equal(lesson.ask().x, x)
        lesson.tell()


def test_the_plan_survives_the_export_to_python_control():
    setting, teacher = problem(noise_variance=1e-4), mt.Teacher(Kalman(), Planner(4))
    response = mt.interop.closed_loop(setting, teacher, rng=0).response(steps=5)
    result = mt.simulate(setting, teacher, 5, rng=0)
    np.testing.assert_allclose(response.outputs["weights[1]"], result.states[0, :, 1])


def test_runs_may_stop_early_lose_feedback_and_be_translated():
    setting = problem(loss_probability=0.5)
    whole = planned(setting, Kalman(), 6, runs=3)
    cut = planned(setting, Kalman(), 6, runs=3, tolerance=whole.error[:, 4].min())
    going = cut.lengths == 6
    assert 0 < going.sum() < 3
    np.testing.assert_array_equal(cut.examples[going], whole.examples[going])
    assert np.isfinite(planned(paired_problem(), Kalman(), 5, runs=2).error).all()


def test_a_sequence_that_overflows_is_no_error():
    with pytest.warns(mt.StabilityWarning):
        setting = problem(mt.Box(-30, 30, dim=1), rate=1.0)
    task = PlanningProblem(
        1.0, setting.examples, setting.target, setting.prior.mean, None, None, None
    )
    overflowing = Sequence(np.full((150, 1), 30.0), np.ones(150), np.full(150, -1))
    plan = setting.examples.plan_search(task, 1e-12).explore(overflowing, np.random.default_rng(0))
    assert setting.examples.contains(plan.examples.x).all()
    assert not np.isnan(plan.cost)


@pytest.mark.parametrize("space", ["pinned box", "uneven box", "ball", "pinned ball"])
def test_coordinates_invert_and_carry_gradients(space):
    space, rng = SPACES[space], np.random.default_rng(0)
    coordinates = (of_box if isinstance(space, mt.Box) else of_ball)(space)
    x = np.array([space.project(np.zeros(space.dim)), *(space.sample(rng) for _ in range(4))])
    z, gradient = located(coordinates, x), rng.normal(size=x.shape)
    np.testing.assert_allclose(examples(coordinates, z), x)
    dz = 1e-6 * rng.normal(size=z.shape)
    dx = (examples(coordinates, z + dz) - examples(coordinates, z - dz)) / 2
    assert np.vdot(pull_back(coordinates, z, gradient), dz) == pytest.approx(np.vdot(gradient, dx))


@pytest.mark.parametrize(
    ("setting", "observer", "reason"),
    [
        (replace(problem(pool()), learner=mt.learners.LogisticLearner(0.1)), FullState(), "linear"),
        (problem(mt.LatentSpace(np.tanh, mt.Box(-1, 1, dim=2))), OpenLoop(), "LatentSpace"),
        (problem(), None, "estimates the learner's weights"),
        (problem(pool(4, repeats=False)), OpenLoop(), "horizon must be at most the 4 rows"),
    ],
)
def test_what_does_not_fit_is_refused_at_the_start(setting, observer, reason):
    with pytest.raises(ValueError, match=reason):
        planned(setting, observer, 5, 2)


@pytest.mark.parametrize("horizon", [0, -1, 2.5, True, None])
def test_a_bad_horizon_is_refused(horizon):
    with pytest.raises((TypeError, ValueError), match="horizon"):
        Planner(horizon)
