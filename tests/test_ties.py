"""A tie is broken by a rule, so a choice is the same with vector instructions on and off."""

import json
import os
import platform
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mtcontrol as mt
from mtcontrol.datasets import HateSpeech
from mtcontrol.observers.graphs.neighbours import neighbour_graph
from mtcontrol.search.ties import principal_axes
from tests.support import problems

UNIT = problems.pool(30, dim=5).X / np.linalg.norm(problems.pool(30, dim=5).X, axis=1)[:, None]
SPACES = {
    "pinned box": mt.Box(-2.5, 2.5, 3, True),
    "square": mt.Box(-1, 1, 2),
    "pinned ball": mt.Ball(2, 3, True),
    "ball": mt.Ball(2, 4),
    "repeated rows": mt.Pool(np.tile(UNIT, (3, 1))[:-1]),
}


def isotropic(space):
    target = problems.problem(space).target
    return mt.Problem(mt.QuadraticLearner(0.05), target, space, channel=mt.Channel(1e-3))


def tweets():
    """Every tweet has the same 1,500 words, and the first 700 of them twice."""
    words = [f"w{k:04}" for k in np.random.default_rng(0).permutation(1500)]
    texts = np.array([" ".join(words + words[:700])] * 10, dtype=object)
    return words, HateSpeech(texts, np.resize([1.0, -1.0], 10))


def lattice_graph():
    rows = (1 + np.array(list(np.ndindex(6, 6)))) @ problems.orthonormal(2)
    return neighbour_graph(mt.Pool(rows), 2, None).similarities.toarray()


def choices():
    found = {"words": tweets()[1].split(rng=0).X.toarray()[0], "graph": lattice_graph()}
    for name, space in SPACES.items():
        for teacher in (mt.teachers.lfo(1e-3), mt.teachers.smtl_f()):
            result = mt.simulate(isotropic(space), teacher, 12, rng=1)
            found[f"{name}, {result.name}"] = np.column_stack(
                [result.examples[0], result.indices[0]]
            )
    return {name: values.tolist() for name, values in found.items()}


def test_the_choices_are_the_same_without_vector_instructions():
    optional = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    plain = {"NPY_DISABLE_CPU_FEATURES": " ".join(optional)}
    if platform.machine() in ("x86_64", "AMD64"):
        plain["OPENBLAS_CORETYPE"] = "Nehalem"
    code = "import json, tests.test_ties as ties; print(json.dumps(ties.choices()))"
    root = Path(__file__).parents[1]
    theirs = json.loads(
        subprocess.check_output([sys.executable, "-c", code], cwd=root, env=os.environ | plain)
    )
    for name, values in choices().items():
        assert_allclose(values, theirs[name], atol=1e-5, err_msg=name)


def test_of_equally_common_words_the_first_in_the_alphabet_count():
    words, data = tweets()
    kept = sorted(words[:700] + sorted(words[700:])[:300])
    row = data.split(rng=0).X.toarray()[0]
    assert_array_equal(row > row.mean(), np.isin(kept, words[:700]))


def test_of_equally_near_rows_the_earliest_are_neighbours():
    # Row 14 is inside the lattice. It picks 8 and 13, and is picked by the later 15 and 20.
    assert np.flatnonzero(lattice_graph()[14]).tolist() == [8, 13, 14, 15, 20]
    assert np.flatnonzero(lattice_graph()[35]).tolist() == [29, 34, 35]


@pytest.mark.parametrize("teacher", [mt.teachers.lfo(1e-3), mt.teachers.smtl_f()])
def test_of_equal_rows_the_first_is_shown(teacher):
    indices = mt.simulate(isotropic(SPACES["repeated rows"]), teacher, 30, rng=0).indices
    assert indices.max() < 30 and (
        indices[0, 0] == 0 or teacher.controller == mt.controllers.Greedy()
    )


def test_of_an_example_and_its_mirror_image_the_positive_one_is_shown():
    result = mt.simulate(isotropic(SPACES["square"]), mt.teachers.smtl_f(), 20, runs=3, rng=0)
    assert (result.labels == 1).all()


def test_the_axes_of_a_repeated_eigenvalue_do_not_follow_round_off():
    u, noise = np.array([1, 2, 2, 4]) / 5, 1e-16 * problems.covariance(4, seed=3)
    C = np.eye(4) - 0.9 * np.outer(u, u)
    values, axes = principal_axes(np.array([C + noise, C - noise]))
    assert_allclose(axes[0, :, 1:], axes[1, :, 1:], atol=1e-12)
    assert_allclose(axes[0] * values[0] @ axes[0].T, C, atol=1e-14)
