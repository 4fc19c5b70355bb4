import enum
import json
import logging
import pickle
import re
import subprocess
import sys
import threading
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas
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


BIG = problems.problem(problems.pool(400), learner=scheduled(0.1))
SMTL_F = mt.teachers.smtl_f()


def with_row_changed(pool, row):
    X = pool.X.copy()
    X[row, 1] += 1e-6
    return replace(pool, X=X)


@pytest.mark.parametrize(
    ("problem", "teacher", "words"),
    [
        (
            replace(BIG, target=BIG.target + np.eye(3)[2] / 1e9),
            SMTL_F,
            r"problem.target\[2\] was -?\d",
        ),
        (
            replace(BIG, examples=with_row_changed(BIG.examples, 17)),
            SMTL_F,
            r"examples.X\[17\] was",
        ),
        (
            replace(BIG, examples=problems.pool(401)),
            SMTL_F,
            r"X was an array of shape \(400, 3\), and is now an array of shape \(401, 3\)",
        ),
        (
            replace(BIG, examples=problems.pool(400, labels=mt.labels.Real(-1, 1))),
            SMTL_F,
            "problem.examples.labels was a Binary, and is now a Real",
        ),
        (
            replace(BIG, learner=replace(BIG.learner, optimiser=mt.optimisers.SGD(0.125))),
            SMTL_F,
            "problem.learner.optimiser.rate was a function, and is now 0.125",
        ),
        (BIG, mt.teachers.smtl_f(1e-3), "teacher.observer.process_noise was 0, and is now 0.001"),
        (BIG, mt.teachers.lfo(0.1), "teacher.controller was a Greedy, and is now a ProbeFirst"),
        (
            BIG,
            mt.teachers.smtl_f(noise_variance=1),
            "teacher.noise_variance was None, and is now 1",
        ),
    ],
)
def test_another_setting_is_refused_with_both_values(problem, teacher, words, tmp_path):
    SMTL_F.start(BIG).save(tmp_path / "lesson")
    with pytest.raises(ValueError, match=f"{words}.*check=False"):
        teacher.resume(problem, tmp_path / "lesson")


def test_round_off_and_code_do_not_make_it_another_lesson(tmp_path):
    def controller(source):
        exec(source, names := {"mt": mt, "cached_property": cached_property})
        return names["Own"]()

    source = """
class Own:
    def __init__(self):
        self.gain = 0.5
    @cached_property
    def greedy(self):
        return mt.controllers.Greedy()
    def choose(self, belief, context):
        example = self.greedy.choose(belief, context)
        return example
"""
    used, edited = controller(source), controller(source.replace("example", "chosen"))
    lesson = mt.Teacher(mt.observers.Kalman(), used).start(BIG)
    asked = lesson.ask()
    lesson.save(tmp_path / "lesson")
    pool = replace(BIG.examples, X=np.nextafter(BIG.examples.X, 9))
    nearly = replace(BIG, target=np.nextafter(BIG.target, 9), examples=pool)
    teacher = mt.Teacher(mt.observers.Kalman(), edited)
    assert teacher.resume(nearly, tmp_path / "lesson").ask().index == asked.index
    edited.gain = 0.25
    with pytest.raises(ValueError, match=r"teacher.controller.gain was 0.5, and is now 0.25"):
        teacher.resume(BIG, tmp_path / "lesson")


@pytest.mark.parametrize("dim", [3, 10])
def test_without_the_check_the_new_settings_apply_to_the_saved_belief(dim, tmp_path):
    old = problems.problem(problems.pool(dim=dim))
    lesson = SMTL_F.start(old)
    for score in (0.3, -0.4):
        lesson.ask()
        lesson.tell(score)
    lesson.save(tmp_path / "lesson")
    new = replace(old, target=-old.target, examples=problems.pool(25, dim=dim, seed=1))
    resumed = SMTL_F.resume(new, tmp_path / "lesson", check=False)
    afresh = SMTL_F.start(
        replace(new, prior=mt.Gaussian(lesson.belief.mean, lesson.belief.covariance))
    )
    for _ in range(3):
        assert_allclose(resumed.candidates().scores, afresh.candidates().scores, atol=1e-12)
        for each in (resumed, afresh):
            each.ask()
            each.tell(0.1)


@pytest.mark.parametrize(
    ("problem", "teacher", "words"),
    [
        (
            problems.problem(problems.pool(dim=4, repeats=False)),
            SMTL_F,
            r"mean was \(3,\), and is now \(4,\)",
        ),
        (problems.problem(problems.pool(9, repeats=False)), SMTL_F, "rows that are left"),
        (problems.problem(POOL, delay=2), SMTL_F, "still to come"),
        (problems.problem(POOL), mt.teachers.adaptive((0.01, 0.1)), "Kalman filter's belief"),
        (problems.problem(POOL), mt.teachers.lfo(0.1), "memory"),
    ],
)
def test_a_state_that_does_not_fit_is_refused_even_without_the_check(
    problem, teacher, words, tmp_path
):
    SMTL_F.start(problems.problem(POOL)).save(tmp_path / "lesson")
    with pytest.raises(ValueError, match=f"cannot go on.*{words}"):
        teacher.resume(problem, tmp_path / "lesson", check=False)


def test_a_file_of_format_1_is_checked_by_its_digests_or_opened_without():
    other, path = (
        replace(kept_problem(), target=[0.5, 1]),
        Path(__file__).with_name("lesson-format-1.npz"),
    )
    with pytest.raises(ValueError, match=r"problem.target.*check=False"):
        SMTL_F.resume(other, path)
    assert SMTL_F.resume(other, path, check=False).step == 2


def test_a_file_names_no_module_and_no_private_class(tmp_path):
    teacher = mt.Teacher(mt.observers.Kalman(), mt.controllers.Planner(3))
    teacher.start(problems.problem(delay=1)).save(tmp_path / "lesson")
    header = str(np.load(tmp_path / "lesson")["header"])
    assert "delay buffer" in header and not re.search(
        r"mtcontrol\.|\"_|[a-z][A-Z]\w*(State|Belief|Buffer)", header
    )


def test_a_file_that_is_no_whole_lesson_is_named(tmp_path):
    problem, teacher, path = kept_problem(), mt.teachers.smtl_f(), tmp_path / "file.npz"
    mt.simulate(problem, teacher, 1).save(path)
    with pytest.raises(ValueError, match=r"file\.npz does not hold a lesson"):
        teacher.resume(problem, path)
    teacher.start(problem).save(path)
    entries = dict(np.load(path))
    header = json.loads(str(entries["header"]))
    for change, message in (
        ({"format": 3}, "upgrade"),
        ({"state": None}, "damaged"),
        ({"settings": None}, "damaged"),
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


def test_a_block_may_hold_what_cannot_be_copied(tmp_path):
    controller = Remembering()
    controller.lock, controller.itself = threading.Lock(), controller
    teacher = mt.Teacher(controller=controller)
    teacher.start(problems.problem(POOL)).save(tmp_path / "lesson")
    assert teacher.resume(problems.problem(POOL), tmp_path / "lesson").step == 0


def holding(style, value):
    """A controller that has the setting `gain` in one of the ways that Python offers."""

    class Own:
        __slots__ = ("_gain", "gain") if style == "slot" else ("_gain",)
        log = logging.getLogger("lesson")
        step = Remembering.step

    own = Own()
    own._gain = value
    if style == "slot":
        own.gain = value
    else:
        Own.gain = value if style == "class" else property(lambda self: self._gain)
    return mt.Teacher(controller=own)


MODES = enum.Enum("Mode", "EASY HARD")


@pytest.mark.parametrize(
    ("style", "old", "new"),
    [
        ("slot", 0.5, 0.25),
        ("property", 0.5, 0.25),
        ("class", np.diag([1e10, 1, 1]), np.diag([1e10, 1, 0.5])),
        ("slot", MODES.EASY, MODES.HARD),
        ("slot", {1, 2}, {1, 3}),
        ("slot", {"a": 1}, {"b": 1}),
        ("slot", partial(max, 1), partial(max, 2)),
        ("slot", pandas.DataFrame({"a": [1.0]}), pandas.DataFrame({"a": [2.0]})),
    ],
)
def test_a_setting_is_compared_however_it_is_held(style, old, new, tmp_path):
    problem, path = problems.problem(POOL), tmp_path / "lesson"
    holding(style, old).start(problem).save(path)
    logging.getLogger(f"lesson.{tmp_path.name}")
    assert holding(style, old).resume(problem, path).step == 0
    with pytest.raises(ValueError, match=r"teacher\.controller\.gain"):
        holding(style, new).resume(problem, path)


@pytest.mark.parametrize("name", ["rank-one", "own learner", "answers", "planner"])
def test_a_lesson_can_be_sent_to_another_process(name):
    lesson = CASES[name][1].start(CASES[name][0], rng=0)
    assert_allclose(pickle.loads(pickle.dumps(lesson)).ask().x, lesson.ask().x)
