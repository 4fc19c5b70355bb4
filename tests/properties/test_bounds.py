"""R1 to R4 on simulated runs."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mtcontrol as mt
from mtcontrol.analysis import certify
from tests.properties import random_problems
from tests.properties.random_problems import COUNT, SLACK, WITHOUT, random_problem, ratios

seeds = st.integers(0, 2**32)


@pytest.mark.parametrize("first", range(0, COUNT, 100))
@pytest.mark.thorough
def test_the_bounds_hold_on_a_thousand_seeded_problems(first):
    for seed in range(first, first + 100):
        found = ratios(seed, steps=2)
        assert max(found.values()) <= 1 + SLACK, (seed, found)


@pytest.mark.parametrize("seed", range(COUNT, COUNT + 3))
def test_the_bounds_hold_on_longer_runs(seed):
    assert max(ratios(seed, steps=15).values()) <= 1 + SLACK


@pytest.mark.parametrize(
    ("bound", "overclaim"),
    [
        ("R1 on M", lambda c: replace(c, contraction=1 - 1.2 * (1 - c.contraction))),
        ("R1's one-step fall, with ", lambda c: replace(c, contraction=1.2 * c.contraction - 0.2)),
        ("R3", lambda c: replace(c, gain=0.8 * c.gain)),
    ],
)
def test_a_bound_that_claims_a_fifth_more_is_caught(monkeypatch, bound, overclaim):
    monkeypatch.setattr(random_problems, "certify", lambda problem: overclaim(certify(problem)))
    found = (item for seed in range(COUNT) for item in ratios(seed, steps=1).items())
    assert any(name.startswith(bound) and ratio > 1 + SLACK for name, ratio in found)


def test_the_runs_without_feedback_are_those_of_smtl():
    problem, mixed = random_problems.simulated(seed=3, steps=4)
    smtl = mt.simulate(problem, mt.teachers.smtl(), 4, initial=mixed.states[WITHOUT, 0])
    np.testing.assert_allclose(mixed.states[WITHOUT], smtl.states)
    np.testing.assert_allclose(mixed.covariances[WITHOUT], smtl.covariances)
    assert not np.allclose(mixed.means[-1], smtl.means[0])


@settings(max_examples=20)
@given(seeds, st.integers(1, 8), st.floats(0.01, 0.99))
def test_r3_limits_a_teacher_that_is_not_greedy(seed, dim, gain):
    problem = random_problem(np.random.default_rng(seed), dim, gain)
    teacher = mt.Teacher(mt.observers.OpenLoop(), mt.controllers.Random())
    result = mt.simulate(problem, teacher, 10, rng=seed)
    assert (result.covariance_trace >= certify(problem).lower_bound(10) * (1 - SLACK)).all()


@settings(max_examples=8)
@given(seeds, st.integers(1, 4), st.floats(0.01, 1.99))
def test_r1_holds_on_every_path_of_the_omniscient_teacher(seed, dim, gain):
    problem = random_problem(np.random.default_rng(seed), dim, gain)
    squared = mt.simulate(problem, mt.teachers.omniscient(), 3, runs=3, rng=seed).error ** 2
    assert (squared[:, 1:] <= certify(problem).contraction * squared[:, :-1] + 1e-20).all()


@settings(max_examples=6)
@given(seeds, st.integers(2, 3), st.floats(0.05, 1.9))
def test_r2_keeps_a_pinned_learner_off_a_target_without_margins(seed, dim, gain):
    rng = np.random.default_rng(seed)
    box, target = mt.Box(-1, 1, dim, bias=True), rng.uniform(-0.9, 0.9, dim) / dim
    rate, gap = gain / box.max_squared_norm, 1 - np.abs(target).sum()
    problem = mt.Problem(mt.QuadraticLearner(rate), target, box)
    error = mt.simulate(problem, mt.teachers.omniscient(), 10, initial=target).error[0]
    floor = rate * gap / (2 + rate * box.max_squared_norm**0.5)
    assert (np.maximum(error[1:], error[:-1]) >= floor).all()
    assert not certify(problem).guaranteed
