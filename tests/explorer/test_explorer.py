"""What the explorer simulates, says and draws, without a browser."""

import sys
from dataclasses import replace

import numpy as np
import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose, assert_array_equal

import mtcontrol as mt
from mtcontrol import cli
from mtcontrol.cli.explore import synth2_explorer
from mtcontrol.explorer.picture import View
from mtcontrol.explorer.pictures import pictures

BOX = mt.Box(-2, 2, dim=3, bias=True)
PROBLEM = mt.Problem(mt.QuadraticLearner(0.05), [0.2, 1, -0.5], BOX, channel=mt.Channel(0.01))
MOVED = {"rate": 0.04, "assumed_rate": 0.03, "noise_variance": 0.1, "process_noise": 1e-4}
MOVED |= {"example_noise": 1e-3, "loss_probability": 0.25, "steps": 10, "seed": 3}


def drawn(explorer, step, teacher=None):
    places = {name: k for k, name in enumerate(explorer.bench.names)}
    teacher = teacher or next(iter(explorer.outcome.results), None)
    return pictures(View(explorer.outcome, teacher, step, 0, (-2, -1), places))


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
    explorer.run(explorer.bench.names, MOVED)
    assert list(explorer.results) == explorer.bench.names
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
    ellipse, C = shown["Belief, close up"].lines["ellipse"]["xy"], result.covariances[0, 6, 1:, 1:]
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
    for name, knob in explorer.bench.knobs.items():
        for stop in (knob.stops[0], knob.stops[-1]) if name != "steps" else ():
            results = explorer.run(chosen, start | {name: stop}).results
            assert len(results) == len(chosen) or explorer.messages
            for teacher in results:
                for picture in drawn(explorer, 3, teacher).values():
                    assert picture.caption
                    assert picture.frame is None or np.isfinite(picture.frame).all()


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
    assert diverged.startswith("With random the loop diverged")
    assert explorer.run([], explorer.settings).messages[0] == "Choose a teacher."
    assert {each.caption for each in drawn(explorer, 0).values()} == {
        "No picture: nothing was simulated."
    }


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


def test_without_the_extra_the_command_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "panel", None)
    assert cli.main(["explore", "--no-browser"]) == 1
    assert 'pip install "mtcontrol[explore]"' in capsys.readouterr().err
