"""What each scene tells its reader to watch does happen."""

from dataclasses import replace

import numpy as np
import pytest

import mtcontrol as mt
from mtcontrol.cli.explore import synth2_explorer
from mtcontrol.explorer.scenes import make_scenes

BALL = mt.Problem(mt.QuadraticLearner(0.05), [1, -1], mt.Ball(2, 2), channel=mt.Channel(0.01))
SEEDS = range(6)


@pytest.fixture(scope="module", params=["the command's problem", "the manual's problem"])
def setup(request):
    return (synth2_explorer() if "command" in request.param else mt.explore(BALL)).setup


def run_scene(setup, title, *others):
    state = make_scenes(setup)[title].state
    return [setup.run([*state.chosen, *others], state.settings | {"seed": k}) for k in SEEDS]


def share_in_band(result):
    return np.mean(np.abs(result.innovations) < 1.96 * np.sqrt(result.innovation_variances))


def test_with_feedback_the_belief_closes_in_and_the_error_falls_further(setup):
    for outcome in run_scene(setup, "Feedback against none"):
        heard, deaf = outcome.results.values()
        assert heard.covariance_trace[0, -1] < heard.covariance_trace[0, 0] / 100
        assert heard.error[0, -1] < deaf.error[0, -1]


def test_a_wrong_model_drives_the_innovations_out_and_adaptive_brings_them_back(setup):
    for outcome in run_scene(setup, "A wrong model", "adaptive"):
        wrong, adaptive = outcome.results.values()
        assert share_in_band(wrong) < 0.7
        assert share_in_band(adaptive) > 0.85


def test_at_an_unstable_rate_random_examples_raise_the_error_and_smtl_f_lowers_it(setup):
    for outcome in run_scene(setup, "Instability"):
        chosen, drawn = outcome.results.values()
        assert outcome.messages[0].startswith("This setting is unstable")
        assert drawn.error[0, -1] > 10 * drawn.error[0, 0]
        assert chosen.error[0, -1] < chosen.error[0, 0] / 10


def test_no_scene_is_offered_whose_teachers_are_missing_or_cannot_run():
    assert make_scenes(mt.explore(BALL, {"mine": mt.teachers.random()}).setup) == {}
    assert make_scenes(mt.explore(replace(BALL, learner=mt.LogisticLearner(0.3))).setup) == {}
