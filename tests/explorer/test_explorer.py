"""What the explorer simulates, says and draws, without a browser."""

import re
import sys
from dataclasses import replace

import numpy as np
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose, assert_array_equal

import mtcontrol as mt
from mtcontrol.cli.explore import synth2_explorer
from mtcontrol.explorer import svg
from mtcontrol.explorer.picture import View
from mtcontrol.explorer.pictures import draw_pictures
from mtcontrol.explorer.tags import write
from mtcontrol.explorer.ticks import choose_ticks, format_number

BOX = mt.Box(-2, 2, dim=3, bias=True)
PROBLEM = mt.Problem(mt.QuadraticLearner(0.05), [0.2, 1, -0.5], BOX, channel=mt.Channel(0.01))
MOVED = {"rate": 0.04, "assumed_rate": 0.03, "noise_variance": 0.1, "process_noise": 1e-4}
MOVED |= {"example_noise": 1e-3, "loss_probability": 0.25, "steps": 10, "seed": 3}


def drawn(explorer, step, teacher=None):
    teacher = teacher or next(iter(explorer.outcome.results), None)
    return draw_pictures(View(explorer.outcome, teacher, step, 0, (-2, -1), explorer.setup.names))


def require_the_code_to_reproduce(explorer, **given):
    exec(explorer.code, given)
    pyplot.close("all")
    assert list(given["results"]) == list(explorer.results)
    for name, result in explorer.results.items():
        assert_array_equal(given["results"][name].states, result.states)


def test_each_slider_sets_what_it_names():
    explorer = mt.explore(PROBLEM, steps=5)
    explorer.run(["SMTL-F"], MOVED)
    channel = mt.Channel(0.1, process_noise=1e-4, example_noise=1e-3, loss_probability=0.25)
    problem = replace(PROBLEM, learner=mt.QuadraticLearner(0.04), channel=channel)
    by_hand = mt.simulate(problem, mt.teachers.smtl_f(learner=mt.QuadraticLearner(0.03)), 10, rng=3)
    assert_array_equal(explorer.results["SMTL-F"].states, by_hand.states)


def test_the_commands_code_gives_what_is_on_screen_for_every_teacher():
    explorer = synth2_explorer()
    explorer.run(explorer.setup.names, MOVED)
    assert list(explorer.results) == explorer.setup.names
    require_the_code_to_reproduce(explorer)


def test_the_code_gives_it_for_your_own_teachers():
    teachers = {"it's mine": mt.Teacher(mt.observers.Kalman(1e-4), mt.controllers.Random())}
    explorer = mt.explore(PROBLEM, teachers, steps=5)
    explorer.run(list(teachers), MOVED)
    require_the_code_to_reproduce(explorer, problem=PROBLEM, teachers=teachers)


def test_the_pictures_are_of_the_run():
    explorer = mt.explore(PROBLEM, steps=20)
    result, shown = explorer.results["SMTL-F"], drawn(explorer, 6)
    assert_allclose(shown["Error"].lines["SMTL-F"]["xy"][:, 1], result.error[0])
    weights, boundary = result.states[0, 6], shown["Examples"].lines["learner 0"]["xy"]
    assert_allclose(weights[0] + boundary @ weights[1:], 0, atol=1e-12)
    ellipse, C = shown["Belief"].lines["ellipse"]["xy"], result.covariances[0, 6, 1:, 1:]
    assert_allclose(np.vecdot(ellipse, np.linalg.solve(C, ellipse.T).T), 5.991, atol=1e-3)
    points = np.vstack([each["xy"] for each in shown["Innovations"].points.values()])
    scaled = result.innovations[0] / np.sqrt(result.innovation_variances[0])
    assert_allclose(points[points[:, 0].argsort(), 1], scaled)


@pytest.mark.parametrize(
    "problem",
    [
        PROBLEM,
        mt.Problem(mt.QuadraticLearner(0.1), [1], mt.Ball(1, dim=1)),
        replace(PROBLEM, learner=mt.LogisticLearner(0.3)),
        replace(PROBLEM, learner=mt.Classroom([mt.QuadraticLearner(r) for r in (0.02, 0.05)])),
        replace(PROBLEM, channel=mt.Channel(0.1, delay=2, process_noise=1e-4 * np.eye(3))),
        mt.Problem(
            mt.GradientLearner(mt.losses.Softmax(), mt.optimisers.SGD(0.1)),
            np.eye(3),
            mt.Pool(np.eye(3), [0, 1, 2], repeats=False, labels=mt.labels.Classes(3)),
        ),
    ],
    ids=["plain", "one weight", "logistic", "classroom", "late", "classes"],
)
def test_the_ends_of_every_slider_give_pictures_or_sentences(problem):
    explorer = mt.explore(problem, steps=3)
    assert explorer.messages == []
    chosen, start = explorer.chosen, explorer.settings
    for name, slider in explorer.setup.sliders.items():
        for stop in (slider.stops[0], slider.stops[-1]) if name != "steps" else ():
            results = explorer.run(chosen, start | {name: stop}).results
            assert len(results) == len(chosen) or explorer.messages
            for teacher in results:
                for picture in drawn(explorer, 3, teacher).values():
                    assert picture.caption and "cannot be drawn" not in picture.caption
                    if picture.frame is not None:
                        assert not re.search(r"\b(nan|inf)\b", write([svg.draw(picture, "")]))


def test_an_unstable_setting_and_a_broken_teacher_get_sentences():
    class Broken:
        def choose(self, belief, context):
            return 1 / 0

    teachers = {"broken": mt.Teacher(None, Broken()), "random": mt.teachers.random()}
    explorer = mt.explore(PROBLEM, teachers)
    explorer.run(list(teachers), explorer.settings | {"rate": 1.0})
    unstable, broken, diverged = explorer.messages
    assert unstable.startswith("This setting is unstable: rate × ‖x‖² reaches 9")
    assert broken == "broken cannot run: ZeroDivisionError: division by zero."
    assert diverged.startswith("The loop diverged, and was stopped, for random at step")
    assert explorer.run([], explorer.settings).messages[0].startswith("No teacher is ticked.")
    assert drawn(explorer, 0) == {}


@pytest.mark.parametrize(
    ("teacher", "moved", "words"),
    [
        ("LfO", {"loss_probability": 1.0}, "LfO spent every step on probes"),
        ("LfO", {"noise_variance": 10.0}, "LfO spent every step on probes"),
        ("adaptive", {"rate": 0.3}, "Nothing in the range that adaptive searches"),
        ("SMTL-F", {"noise_variance": 0.0, "assumed_rate": 0.03}, "Raise the feedback noise."),
    ],
)
def test_a_teachers_trouble_is_put_in_the_words_of_the_page(teacher, moved, words):
    explorer = synth2_explorer()
    assert explorer.run([teacher], explorer.setup.start).messages == []
    said = " ".join(explorer.run([teacher], explorer.setup.start | moved).messages)
    assert words in said
    assert "Widen" not in said and "_" not in said


def test_the_axes_fit_the_curves():
    explorer = synth2_explorer()
    shown, errors = drawn(explorer, 50), [each.error for each in explorer.results.values()]
    low, high = shown["Error"].frame[1]
    assert 0.8 * np.min(errors) < low < np.min(errors) < np.max(errors) < high
    assert high < 1.2 * np.max(errors)
    routes = np.vstack([shown["Weights"].lines[name]["xy"] for name in explorer.results])
    lows, highs = np.transpose(shown["Weights"].frame)
    assert ((lows < routes) & (routes < highs)).all()
    assert (np.ptp(routes, axis=0) / (highs - lows)).max() > 0.7


def test_an_axis_has_a_few_ticks_at_any_range():
    for low in np.geomspace(1e-12, 1e6, 41):
        for ratio in (1.04, 1.5, 6.9, 7.1, 30, 99, 101, 1e4, 1e18):
            ticks = choose_ticks(low, low * ratio, 6, is_logarithmic=True)
            assert 2 <= len({format_number(tick) for tick in ticks}) == len(ticks) <= 7


def test_numbers_are_written_as_in_a_book():
    numbers = [-0.0, -0.25, 1234.5, 1e6, -3e-7, 9.9999e-5]
    written = ["0", "−0.25", "1230", "10⁶", "−3×10⁻⁷", "10⁻⁴"]
    assert [format_number(each, digits=3) for each in numbers] == written


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"problem": 3}, "problem must be"),
        ({"teachers": {"a": 3}}, r"teachers\['a'\] must be"),
        ({"steps": 0}, "steps must be"),
        ({"seed": -1}, "seed must be"),
        ({"coordinates": (0, 7)}, "coordinates"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        mt.explore(**{"problem": PROBLEM} | options)


def test_without_the_extra_a_notebook_is_told_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "panel", None)
    with pytest.raises(ImportError, match=re.escape('pip install "mtcontrol[explore]"')):
        mt.explore(PROBLEM, steps=3)._ipython_display_()
