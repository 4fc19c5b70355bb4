import warnings
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mtcontrol as mt
from tests.support import problems

EVERY_NOISE = {"loss_probability": 0.2, "process_noise": 1e-4, "rotation": mt.NoisyRotation(0.1)}


def test_the_learner_does_gradient_descent_and_is_scored_after_its_update():
    problem = problems.problem(noise_variance=0)
    result = mt.simulate(problem, mt.teachers.smtl_f(), 6, runs=2, rng=0)
    before, after, x = result.states[:, :-1], result.states[:, 1:], result.examples
    residual = (before * x).sum(axis=-1) - result.labels
    assert_allclose(after, before - 0.05 * residual[..., None] * x)
    assert_allclose(result.feedback, (after * x).sum(axis=-1))
    assert_allclose(result.error, np.linalg.norm(result.states - problem.target, axis=-1))


@pytest.mark.parametrize("space", [None, mt.Ball(2, 4, True), mt.Box(-1, 1, 4), problems.pool()])
@pytest.mark.parametrize("teacher", [mt.teachers.smtl_f(), mt.teachers.random()])
def test_a_run_depends_on_the_seed_and_its_index_alone(teacher, space):
    problem = problems.problem(space, **EVERY_NOISE)
    few, many = (
        mt.simulate(problem, teacher, steps, runs=runs, rng=7) for steps, runs in ((5, 2), (8, 5))
    )
    assert_allclose(few.states, many.states[:2, :6], atol=1e-12)
    assert not np.allclose(few.states, mt.simulate(problem, teacher, 5, runs=2, rng=8).states)


@pytest.mark.parametrize("rng", [None, np.random.default_rng(0), np.random.SeedSequence(1)])
def test_the_recorded_seed_repeats_the_simulation(rng):
    first = mt.simulate(problems.problem(), mt.teachers.random(), 4, rng=rng)
    again = mt.simulate(problems.problem(), mt.teachers.random(), 4, rng=first.seed)
    assert_array_equal(first.states, again.states)


def noise_on_scores(result):
    return result.feedback - (result.states[:, 1:] * result.examples).sum(axis=-1)


def test_a_comparison_shares_starts_and_noise_even_without_a_seed():
    problem = problems.problem()
    louder = replace(problem, channel=mt.Channel(4 * problem.channel.noise_variance))
    entries = {"a": mt.teachers.smtl_f(), "b": (louder, mt.teachers.smtl_f(1e-3))}
    both = mt.compare(problem, entries, steps=5, runs=3)
    assert_array_equal(both["a"].states[:, 0], both["b"].states[:, 0])
    assert_allclose(2 * noise_on_scores(both["a"]), noise_on_scores(both["b"]), atol=1e-12)


def test_the_channel_has_the_noise_that_it_states():
    covariance = 1e-2 * problems.covariance(3, seed=3)
    problem = problems.problem(loss_probability=0.3, process_noise=covariance)
    teacher = mt.Teacher(mt.observers.Kalman(method="rank-one"), mt.controllers.Random())
    result = mt.simulate(problem, teacher, 20, runs=300, rng=0)
    predicted = problem.learner.step(
        problem.learner.init(result.states[:, :-1]), result.examples, result.labels
    )
    drift = (result.states[:, 1:] - predicted.weights).reshape(-1, 3)
    assert_allclose(np.cov(drift.T), covariance, atol=0.06 * covariance.max())
    assert np.isnan(result.feedback).mean() == pytest.approx(0.3, abs=0.02)
    assert np.nanvar(noise_on_scores(result)) == pytest.approx(1e-2, rel=0.07)
    assert_allclose(np.cov(result.states[:, 0].T), problem.prior.covariance, atol=0.1)


@pytest.mark.parametrize("teacher", [mt.teachers.smtl_f(), mt.teachers.omniscient()])
def test_an_unknown_map_changes_nothing_that_the_teacher_can_see(teacher):
    G, pool = problems.orthonormal(3), problems.pool()
    plain, mapped = (
        mt.simulate(problems.problem(pool, map=m), teacher, 15, runs=2, rng=0) for m in (None, G)
    )
    assert_array_equal(mapped.indices, plain.indices)
    assert_allclose(mapped.states, plain.states @ G.T, atol=1e-12)
    assert_allclose(mapped.error, plain.error, atol=1e-12)
    assert_allclose(mapped.teacher_states, plain.states, atol=1e-12)


def test_a_noisy_rotation_turns_the_last_two_coordinates():
    problem = problems.problem(rotation=mt.NoisyRotation(0.04, angle=1.0))
    result = mt.simulate(problem, mt.teachers.random(), 200, runs=10, rng=0)
    moves = np.diff(result.states, axis=1)
    seen = moves / moves[..., :1]
    turn = (seen[..., 1] + 1j * seen[..., 2]) / (
        result.examples[..., 1] + 1j * result.examples[..., 2]
    )
    assert_allclose(np.abs(turn), 1, rtol=1e-6)
    assert np.angle(turn).mean() == pytest.approx(1.0, abs=0.02)
    assert np.angle(turn).var() == pytest.approx(0.04, rel=0.1)
    turned_target = (problem.target[1] + 1j * problem.target[2]) * np.exp(1j)
    assert_allclose(result.learner_target[0, 1:], [turned_target.real, turned_target.imag])


@pytest.mark.parametrize("learner_dim", [3, 5])
def test_the_learner_of_a_paired_pool_sees_the_translation(learner_dim):
    problem = problems.paired_problem(learner_dim)
    result = mt.simulate(problem, mt.teachers.smtl_f(), 5, initial=np.zeros(learner_dim), rng=0)
    first = problem.examples.translations[result.indices[0, 0]]
    assert_allclose(result.states[0, 1], 0.05 * result.labels[0, 0] * first)
    assert_array_equal(result.examples, problem.examples.X[result.indices])
    assert_allclose(result.error, np.linalg.norm(result.states - problem.learner_target, axis=-1))


def test_a_run_that_reaches_the_tolerance_holds_its_state_and_disturbs_no_other():
    problem, teacher = problems.problem(), mt.teachers.smtl_f()
    full = mt.simulate(problem, teacher, 40, runs=4, rng=0)
    stopped = mt.simulate(problem, teacher, 40, runs=4, rng=0, tolerance=1.0)
    assert_array_equal(stopped.lengths, full.examples_to(1.0))
    assert len(set(stopped.lengths)) > 1 and not stopped.probes.any()
    for run, length in enumerate(stopped.lengths):
        assert_array_equal(stopped.states[run, : length + 1], full.states[run, : length + 1])
        assert (stopped.states[run, length:] == stopped.states[run, length]).all()
        assert np.isnan(stopped.examples[run, length:]).all()
    assert "4 at the tolerance" in str(stopped)


def test_an_unstable_rate_warns_and_a_diverging_run_says_so():
    with pytest.warns(mt.StabilityWarning, match="above 2") as caught:
        problem = problems.problem(rate=2.0)
    assert caught[0].filename.endswith("problems.py")
    with pytest.warns(mt.StabilityWarning, match="2 of 2 runs .* diverged") as caught:
        result = mt.simulate(problem, mt.teachers.random(), 2000, runs=2, rng=0)
    assert caught[0].filename == __file__
    assert result.diverged.all() and np.isfinite(result.error).all()
    assert "2 diverged" in str(result)


def test_the_largest_stable_rate_does_not_warn():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert problems.problem(mt.Ball(3**0.5, 3), rate=2 / 3).dim == 3


def test_a_result_too_large_is_refused_with_its_size_and_the_remedy():
    with pytest.raises(MemoryError, match=r"GB of memory.*fewer runs"):
        mt.simulate(problems.problem(), mt.teachers.smtl(), 10**9, runs=10**6)
    wide = problems.problem(problems.pool(dim=400))
    with pytest.raises(MemoryError, match="keep_covariances=False"):
        mt.simulate(wide, mt.teachers.smtl(), 10**5, runs=2 * 4, keep_covariances=True)


def test_covariances_are_kept_only_when_small_or_asked_for():
    wide = problems.problem(problems.pool(dim=400))
    large = mt.simulate(wide, mt.teachers.smtl(), 80, rng=0)
    asked = mt.simulate(wide, mt.teachers.smtl(), 80, rng=0, keep_covariances=True)
    assert large.covariances is None
    assert_allclose(large.covariance_trace, np.trace(asked.covariances, axis1=2, axis2=3))
    with pytest.raises(ValueError, match="keep_covariances=True"):
        _ = large.covariance_norm


def test_the_progress_bar_shows_only_when_watched_or_asked_for(capsys):
    mt.simulate(problems.problem(), mt.teachers.random(), 3)
    assert capsys.readouterr().err == ""
    mt.simulate(problems.problem(), mt.teachers.random(), 3, progress=True)
    assert "0/3" in capsys.readouterr().err


class Fixed:
    def __init__(self, example):
        self.example, self.seen = example, []

    def choose(self, belief, context):
        self.seen.append((belief, context))
        return self.example


def test_a_students_controller_sees_one_run_and_only_the_teachers_assumptions():
    controller, assumed = Fixed(mt.Example([1, 0, 2], 1)), mt.QuadraticLearner(0.02)
    teacher = mt.Teacher(mt.observers.Kalman(), controller, learner=assumed, noise_variance=0.5)
    result = mt.simulate(problems.problem(), teacher, 3, runs=2, rng=0)
    belief, context = controller.seen[-1]
    assert_array_equal(belief.mean, result.means[1, 2])
    assert (context.step, context.run, context.learner, context.noise_variance) == (
        2,
        1,
        assumed,
        0.5,
    )
    assert len({context.rng.random() for _, context in controller.seen}) == 6


def test_a_controller_on_a_paired_pool_cannot_read_the_translations():
    problem = problems.paired_problem()
    controller = Fixed(mt.Example(problem.examples.X[7], 1))
    result = mt.simulate(problem, mt.Teacher(controller=controller), 1)
    assert result.indices[0, 0] == 7
    assert not hasattr(controller.seen[0][1].space, "translations")


def test_a_subclass_that_overrides_choose_is_obeyed():
    class Contrary(mt.controllers.Greedy):
        def choose(self, belief, context):
            best = super().choose(belief, context)
            return mt.Example(best.x, -best.y)

    teachers = {
        "greedy": mt.teachers.smtl(),
        "contrary": mt.Teacher(mt.observers.OpenLoop(), Contrary()),
    }
    both = mt.compare(problems.problem(), teachers, 1)
    assert both["contrary"].labels == -both["greedy"].labels


LABELLED = problems.pool(labelled=True, repeats=False)


@pytest.mark.parametrize(
    ("space", "choice", "message"),
    [
        (None, mt.Example([1, 0, 9], 1), "Fixed.choose, at step 0.*outside"),
        (None, mt.Example([0, 0, 1], 1), "outside"),
        (None, mt.Example([1, 0], 1), r"x must have shape \(3,\)"),
        (None, ([1, 0, 0], 1), "must be an Example"),
        (LABELLED, mt.Example([9, 9, 9], 1), "is not row"),
        (LABELLED, mt.Example(LABELLED.X[0], -LABELLED.y[0]), "the label of row 0"),
        (LABELLED, LABELLED.example(3), "repeats row 3"),
    ],
)
def test_an_inadmissible_choice_is_refused(space, choice, message):
    with pytest.raises((ValueError, TypeError), match=message):
        mt.simulate(problems.problem(space), mt.Teacher(controller=Fixed(choice)), 2)
