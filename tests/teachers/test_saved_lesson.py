import json
import subprocess
import sys
import threading
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest
from filterpy.kalman import KalmanFilter
from numpy.testing import assert_allclose

import mtcontrol as mt
from tests.support import problems
from tests.support.learners import CLASSES, LINEAR, OPTIMISERS, problem_on

POOL = problems.pool(labelled=True, repeats=False)
SOFTMAX = mt.GradientLearner(mt.losses.Softmax(), OPTIMISERS["scheduled adam"])


class Remembering:
    def step(self, belief, shown, context):
        shown = [*(shown or []), int(context.rng.integers(4))]
        return context.space.example(sum(shown) + context.step), shown


CASES = {
    "random": (problems.problem(), mt.teachers.random()),
    "rank-one": (problems.problem(problems.pool(dim=10, repeats=False)), mt.teachers.smtl_f(1e-3)),
    "lfo": (problems.problem(), mt.teachers.lfo(0.01)),
    "planner": (problems.problem(), mt.Teacher(mt.observers.OpenLoop(), mt.controllers.Planner(7))),
    "own learner": (problems.problem(POOL, learner=LINEAR["own"]), mt.teachers.smtl_f()),
    "own controller": (problems.problem(POOL), mt.Teacher(controller=Remembering())),
    "own filter": (
        problems.problem(POOL),
        mt.Teacher(mt.observers.FilterPy(KalmanFilter(3, 1)), mt.controllers.Greedy()),
    ),
    "answers": (
        problems.problem(POOL, learner=mt.AttentiveLearner(0.1, 0.5, 0.8)),
        mt.teachers.black_box_amt(),
    ),
    "classes": (
        problem_on(problems.pool(labels=CLASSES), SOFTMAX, rotation=mt.NoisyRotation(0)),
        mt.teachers.omniscient(),
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_lesson_that_is_resumed_at_every_turn_equals_the_simulation(name, tmp_path):
    (problem, teacher), path = CASES[name], tmp_path / "lesson"
    result, reads = mt.simulate(problem, teacher, 7, rng=3), teacher.observer.measures == "weights"
    teacher.start(problem, initial=result.states[0, 0] if reads else None, rng=3).save(path)
    for step in range(7):
        lesson = teacher.resume(problem, path)
        assert_allclose(lesson.ask().x, result.examples[0, step], atol=1e-12)
        lesson.save(path)
        lesson = teacher.resume(problem, path)
        lesson.tell(result.states[0, step + 1] if reads else result.feedback[0, step])
        lesson.save(path)
    assert teacher.resume(problem, path).step == 7


DAY = """
import sys
import mtcontrol as mt

class Cautious:
    def choose(self, belief, context):
        return mt.controllers.Greedy().choose(belief, context)

optimiser = mt.optimisers.SGD(lambda k: 0.1 / (1 + k), momentum=0.5)
learner = mt.GradientLearner(mt.losses.Quadratic(), optimiser)
problem = mt.Problem(learner, [1, -1], mt.Ball(2, 2, True), channel=mt.Channel(0.1))
teacher = mt.Teacher(mt.observers.Kalman(), Cautious())
controllers = sys.argv  # a global that only shares its name with an attribute that the class reads
lesson = teacher.start(problem) if sys.argv[1] == "start" else teacher.resume(problem, "lesson")
for score in sys.argv[2:]:
    lesson.ask()
    lesson.tell(float(score))
lesson.save("lesson")
print(lesson.step, lesson.belief.mean.round(10))
"""


def test_it_outlives_its_process(tmp_path):
    def day(*arguments):
        return subprocess.check_output([sys.executable, "-c", DAY, *arguments], cwd=tmp_path)

    day("start", "0.3", "-0.2")
    assert day("resume", "0.7") == day("start", "0.3", "-0.2", "0.7")


def kept_problem():
    learner = mt.GradientLearner(mt.losses.Quadratic(), mt.optimisers.SGD(0.125, momentum=0.5))
    return mt.Problem(learner, [0.5, -1], mt.Pool([[1, 0.5], [-0.25, 1]]), channel=mt.Channel(0.25))


def test_a_file_of_format_1_still_opens():
    """Never regenerate this file: it stands for those that users have saved."""
    problem, teacher = kept_problem(), mt.teachers.smtl_f()
    old, new = (
        teacher.resume(problem, Path(__file__).with_name("lesson-format-1.npz")),
        teacher.start(problem),
    )
    for lesson, scores in ((old, [0.1]), (new, [0.3, -0.2, 0.1])):
        for score in scores:
            lesson.ask()
            lesson.tell(score)
    assert_allclose(old.belief.state_covariance, new.belief.state_covariance)
    assert_allclose(old.belief.mean, new.belief.mean)


def scheduled(rate):
    return mt.GradientLearner(mt.losses.Quadratic(), mt.optimisers.SGD(lambda step: rate))


BIG = problems.problem(problems.pool(200), learner=scheduled(0.1))


@pytest.mark.parametrize(
    ("problem", "teacher", "part"),
    [
        (replace(BIG, target=BIG.target + 1e-9), mt.teachers.smtl_f(), "problem's target"),
        (
            replace(BIG, examples=problems.pool(200, seed=1)),
            mt.teachers.smtl_f(),
            "problem's examples",
        ),
        (
            replace(BIG, examples=problems.pool(200, labels=mt.labels.Real(-1, 1))),
            mt.teachers.smtl_f(),
            "problem's examples",
        ),
        (replace(BIG, learner=scheduled(0.2)), mt.teachers.smtl_f(), "problem's learner"),
        (BIG, mt.teachers.smtl_f(1e-3), "teacher's observer"),
        (BIG, mt.teachers.lfo(0.1), "teacher's controller"),
        (BIG, mt.teachers.smtl_f(noise_variance=1), "teacher's noise_variance"),
    ],
)
def test_another_problem_or_teacher_is_refused_by_name(problem, teacher, part, tmp_path):
    mt.teachers.smtl_f().start(BIG).save(tmp_path / "lesson")
    with pytest.raises(ValueError, match=f"something else for the {part}$"):
        teacher.resume(problem, tmp_path / "lesson")


def test_a_file_that_is_no_whole_lesson_is_named(tmp_path):
    problem, teacher, path = kept_problem(), mt.teachers.smtl_f(), tmp_path / "file.npz"
    mt.simulate(problem, teacher, 1).save(path)
    with pytest.raises(ValueError, match=r"file\.npz does not hold a lesson"):
        teacher.resume(problem, path)
    teacher.start(problem).save(path)
    entries = dict(np.load(path))
    header = json.loads(str(entries["header"]))
    for change, message in (
        ({"format": 2}, "upgrade"),
        ({"state": None}, "damaged"),
        ({"digests": {}}, "damaged"),
    ):
        np.savez(path, **entries | {"header": np.array(json.dumps(header | change))})
        with pytest.raises(ValueError, match=message):
            teacher.resume(problem, path)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(ValueError, match="truncated"):
        teacher.resume(problem, path)


def test_a_state_that_could_not_be_read_back_is_not_written(tmp_path):
    @dataclass
    class Late:
        count: int

    class Changing:
        def step(self, belief, memory, context):
            return context.space.example(0), Late(1)

    lesson = mt.Teacher(controller=Changing()).start(problems.problem(POOL))
    lesson.ask()
    with pytest.raises(TypeError, match=r"Late.*that init returns too"):
        lesson.save(tmp_path / "lesson")
    assert not list(tmp_path.iterdir())


def test_what_a_block_has_cached_does_not_make_it_another(tmp_path):
    class Words(mt.Pool):
        pass

    used, fresh = (problems.problem(problems.pool(kind=Words)) for _ in range(2))
    mt.teachers.smtl().start(used).save(tmp_path / "lesson")
    assert used.examples.squared_norms.size and vars(fresh.examples).pop("squared_norms").size
    assert mt.teachers.smtl().resume(fresh, tmp_path / "lesson").step == 0


def test_a_block_that_cannot_be_inspected_is_named(tmp_path):
    controller = Remembering()
    controller.lock = threading.Lock()
    with pytest.raises(TypeError, match="the teacher's controller cannot be inspected"):
        mt.Teacher(controller=controller).start(problems.problem(POOL)).save(tmp_path / "lesson")
