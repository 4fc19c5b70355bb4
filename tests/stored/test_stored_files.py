"""Files that an earlier release wrote still open, and its lessons go on as they would have."""

from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import mtcontrol as mt
from tests.stored.cases import CASES, SAVED_AT, SEED, STEPS, feedback

FOLDER = Path(__file__).parent


@pytest.fixture(scope="module")
def results():
    return mt.load(FOLDER / "results-format-2.npz")


LESSONS = [f"lessons-format-1/{name}.npz" for name in CASES]
LESSONS += [
    f"lessons-format-2/{name}.npz"
    for name in ("delay", "adaptive", "planner", "own-controller", "bayesian")
]


@pytest.mark.parametrize("file", LESSONS)
def test_a_stored_lesson_goes_on(file, results):
    name = Path(file).stem
    (problem, teacher), result = CASES[name], results[name]
    lesson = teacher.resume(problem, FOLDER / file)
    assert lesson.step == SAVED_AT
    for step in range(SAVED_AT, STEPS):
        assert_allclose(lesson.ask().x, result.examples[0, step], atol=1e-6)
        lesson.tell(feedback(name, result, step))
    if result.means is not None:
        assert_allclose(lesson.belief.mean, result.means[0, -1], atol=1e-6)


def test_a_lesson_of_format_2_has_its_trials_and_one_of_format_1_says_that_it_lacks_them(results):
    problem, teacher = CASES["bayesian"]
    old, new = (
        teacher.resume(problem, FOLDER / f"lessons-format-{n}/bayesian.npz") for n in (1, 2)
    )
    assert_allclose(new.log().answers, results["bayesian"].feedback[0, :SAVED_AT])
    old.ask()
    old.tell(True)
    with pytest.warns(UserWarning, match=f"has 1 of the lesson's {SAVED_AT + 1} trials"):
        assert len(old.log()) == 1


@pytest.mark.parametrize("name", CASES)
def test_a_seed_gives_the_stored_result(name, results):
    stored, now = results[name], mt.simulate(*CASES[name], STEPS, rng=SEED)
    for field in ("states", "error", "examples", "labels", "feedback", "means", "covariances"):
        if getattr(stored, field) is not None:
            assert_allclose(getattr(now, field), getattr(stored, field), atol=1e-6, err_msg=field)
    assert now.dynamics.keys() == stored.dynamics.keys()
