"""What the built-in controllers can do, a user's can; and a user's own space."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mtcontrol as mt
from mtcontrol.observers import FullState, Kalman
from tests.support import problems

BOX = mt.Box(-2, 2.5, 3, True, labels=mt.labels.Real(-50, 50))


def example_at(step):
    return np.array([1, np.cos(step), np.sin(2 * step)])


class PI:
    def init(self, belief, context):
        return {"sum": 0, "errors": []}

    def step(self, belief, memory, context):
        x = example_at(context.step)
        error = (context.target - belief.mean) @ x
        memory["sum"] += error
        return mt.Example(x, 3 * error + 0.5 * memory["sum"]), memory


class BatchedPI:
    batched = True

    def init(self, belief, context):
        return np.zeros(len(context.run))

    def step(self, belief, total, context):
        x = example_at(context.step)
        error = (context.target - belief.mean) @ x
        y = 3 * error + 0.5 * (total + error)
        return mt.Examples(np.tile(x, (len(y), 1)), y), total + error


@pytest.mark.parametrize("controller", [PI(), BatchedPI()])
def test_each_run_has_a_memory_of_its_own_also_when_others_stop(controller):
    problem, teacher = problems.problem(BOX), mt.Teacher(FullState(), controller)
    result = mt.simulate(problem, teacher, 12, runs=4, rng=0, tolerance=0.6)
    errors = ((problem.target - result.states[:, :-1]) * result.examples).sum(axis=-1)
    assert len(set(result.lengths)) > 1
    assert_allclose(result.labels, 3 * errors + 0.5 * errors.cumsum(axis=1))
    response = mt.interop.closed_loop(problem, teacher, rng=0).response(12)
    assert_allclose(response.outputs["y"][:-1], mt.simulate(problem, teacher, 12, rng=0).labels[0])


def test_a_controller_refuses_a_problem_before_any_teacher_runs():
    class Fussy:
        def init(self, belief, context):
            raise ValueError("Fussy wants a pool")

        def choose(self, belief, context):
            pytest.fail("it was asked")

    with pytest.raises(ValueError, match="wants a pool"):
        mt.Teacher(controller=Fussy()).start(problems.problem())


def test_a_controller_names_its_source_and_does_without_feedback():
    class Quiz:
        feedback_while_teaching = False

        def source(self, space):
            return problems.pool(labelled=True)

        def step(self, belief, memory, context):
            example = context.space.example(context.step)
            return mt.Example(example.x, probe=True) if context.step % 2 else example, None

    result = mt.simulate(problems.problem(), mt.Teacher(Kalman(), Quiz()), 4)
    assert_array_equal(result.indices, [range(4)])
    assert_array_equal(np.isnan(result.feedback), ~result.probes)


@pytest.mark.parametrize(
    ("batched", "outcome", "message"),
    [
        (
            True,
            (mt.Examples(np.ones((2, 3)) * 9, np.ones(2)), None),
            "Wrong.step, at step 0.*outside",
        ),
        (True, (mt.Examples(np.ones((2, 3)), np.full(2, 99)), None), "from -50 to 50"),
        (
            True,
            (mt.Examples(np.ones(3), np.ones(2)), None),
            r"x of Wrong.step must have shape \(2, 3\)",
        ),
        (True, (mt.Examples(np.ones((2, 3)), 1.0), None), "a label and a whole index for each run"),
        (True, (mt.Examples(np.ones((2, 3)), np.ones(2)), np.ones(3)), "leading axis of 2 runs"),
        (False, mt.Example([1, 0, 0], 1), "must return a pair"),
        (False, (mt.Example([1, 0, 0], 99), None), "from -50 to 50"),
        (False, (mt.Example([1, 0, 0], 1), object()), "memory of Wrong.step"),
    ],
)
def test_what_a_controller_returns_is_checked(batched, outcome, message):
    class Wrong:
        def step(self, belief, memory, context):
            return outcome

    Wrong.batched = batched
    with pytest.raises((TypeError, ValueError), match=message):
        mt.simulate(problems.problem(BOX), mt.Teacher(controller=Wrong()), 2, runs=2)


@dataclass(frozen=True)
class OwnBall(mt.spaces.Region):
    dim: int = 3
    max_squared_norm: float = 4.0

    def project(self, x):
        return x * 2 / np.maximum(np.linalg.norm(x, axis=-1, keepdims=True), 2)


class Corners(mt.spaces.Space):
    dim, max_squared_norm = 3, 3.0

    def admit(self, example):
        if (np.abs(example.x) != 1).any():
            raise ValueError("that is no corner")
        return example

    def sample(self, rng):
        return rng.choice([-1.0, 1.0], 3)


CORNERS = mt.Pool(np.array(list(np.ndindex(2, 2, 2))) * 2 - 1)


@pytest.mark.parametrize(
    "teacher", [mt.teachers.omniscient(), mt.teachers.smtl(), mt.teachers.lfo(0.2)]
)
@pytest.mark.parametrize(("own", "built_in"), [(OwnBall(), mt.Ball(2, 3)), (Corners(), CORNERS)])
def test_a_space_of_ones_own_is_searched_as_well_as_its_built_in_twin(own, built_in, teacher):
    a, b = (
        mt.simulate(
            problems.problem(space), teacher, 1 + 4 * (teacher.observer.measures != "score"), rng=0
        )
        for space in (own, built_in)
    )
    assert_allclose(a.expected_squared_error, b.expected_squared_error, rtol=1e-6)


def test_a_space_that_lacks_what_a_teacher_needs_says_so():
    problem = problems.problem(OwnBall())
    with pytest.raises(ValueError, match=r"OwnBall needs a method sample"):
        mt.simulate(problem, mt.teachers.random(), 1)
    with pytest.raises(ValueError, match="needs a Box, a Ball or a Pool"):
        mt.Teacher(Kalman(), mt.controllers.Planner(2)).start(problem)


def test_a_subclass_with_fewer_examples_is_not_searched_as_its_base():
    class Half(mt.Ball):
        def project(self, x):
            return super().project(np.maximum(x, 0))

    examples = mt.simulate(problems.problem(Half(2, 3)), mt.teachers.smtl(), 4).examples
    assert examples.min() >= 0 and examples.any()


def test_a_memory_keeps_its_class_also_in_a_saved_lesson(tmp_path):
    class Counting:
        def init(self, belief, context):
            return Counter()

        def step(self, belief, seen, context):
            seen["steps"] += 1
            return mt.Example([1, 0, 0], seen["steps"]), seen

    problem, teacher = problems.problem(BOX), mt.Teacher(controller=Counting())
    assert mt.simulate(problem, teacher, 3, runs=2).labels.tolist() == [[1, 2, 3]] * 2
    teacher.start(problem).save(tmp_path / "lesson")
    assert teacher.resume(problem, tmp_path / "lesson").ask().y == 1
