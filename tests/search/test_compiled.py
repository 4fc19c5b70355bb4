"""Compiled code is the same source as the Python that stands in for it, and is compiled once."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mtcontrol as mt
from mtcontrol.search.planning.adjoint import FinalError
from tests.support import problems

ROOT = Path(__file__).parents[2]
MOMENTUM = mt.GradientLearner(mt.losses.Quadratic(), mt.optimisers.SGD(0.05, momentum=0.5))
SPACES = {
    "pinned box": mt.Box(-2, 2.5, 3, True),
    "square": mt.Box(-1, 2, 2),
    "large box": mt.Box(-1, 1.5, 4, True),
    "pinned ball": mt.Ball(2, 3, True),
    "ball": mt.Ball(2, 4),
    "pool": problems.pool(dim=10),
    "rescalable pool": problems.pool(kind=mt.RescalablePool),
}


def outcomes():
    """Between them these call every compiled function."""
    ball, noise = problems.problem(SPACES["ball"]), 1e-3 * problems.covariance(3)
    planner = mt.Teacher(mt.observers.OpenLoop(noise), mt.controllers.Planner(2))
    cases = {
        name: (problems.problem(space), mt.teachers.smtl_f()) for name, space in SPACES.items()
    }
    cases |= {
        "momentum": (replace(ball, learner=MOMENTUM), mt.teachers.smtl_f()),
        "exact scores": (problems.problem(noise_variance=0), mt.teachers.smtl_f()),
        "lost scores": (problems.problem(loss_probability=0.5), mt.teachers.smtl_f(noise)),
        "probes": (problems.problem(problems.pool()), mt.teachers.lfo(0.1)),
        "plan on a box": (problems.problem(), planner),
        "plan on a ball": (problems.problem(SPACES["pinned ball"]), planner),
    }
    found = {name: mt.simulate(*case, 5, rng=0).means for name, case in cases.items()}
    x, y = problems.pool(9).X, np.linspace(-1, 1, 9)
    found["gradient"] = FinalError(0.3, x[0], x[1], x[2:5], noise).with_gradient(x, y)[1]
    found["large pool"] = problems.pool(5003, dim=100).outputs(problems.pool(3, dim=100).X)
    return {name: values.tolist() for name, values in found.items()}


def python(code, folder=ROOT, **environment):
    kept = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA")}
    command = [sys.executable, "-W", "error", "-c", code]
    done = subprocess.run(
        command, cwd=folder, env=kept | environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize(
    ("before", "environment"),
    [("sys.modules['numba'] = None", {}), ("pass", {"NUMBA_DISABLE_JIT": "1"})],
    ids=["absent", "switched off"],
)
@pytest.mark.thorough
def test_without_numba_the_same_source_gives_the_same_numbers(before, environment):
    code = f"import json, sys; {before}; import tests.search.test_compiled as t; "
    done = python(code + "print(json.dumps(t.outcomes()))", **environment)
    assert done.stderr == ""
    for name, values in outcomes().items():
        assert_allclose(values, json.loads(done.stdout)[name], rtol=0, atol=1e-6, err_msg=name)


# At x = 1 this T is 2 − y², and the label is chosen by code that calls `dot` in another file.
CHOOSE = (
    "import numpy as np; from mtcontrol.search.quartic import Quartic; "
    "U, V = np.array([[[[1.0, 0], [0, 0]]], [[[0, 0], [0, 1]]]]); "
    "print(Quartic(U, V, np.zeros(1), np.array([2.0, 1])).best_pairs(np.ones((2, 1)))[1])"
)


@pytest.fixture
def copy(tmp_path):
    """A copy of the package, in which a file stands where Python and numba would put a cache."""
    shutil.copytree(
        Path(mt.__file__).parent, tmp_path / "mtcontrol", ignore=shutil.ignore_patterns("__py*")
    )
    (tmp_path / "mtcontrol" / "search" / "__pycache__").touch()
    return tmp_path


@pytest.mark.thorough
def test_a_first_call_says_that_it_compiles_and_an_edit_to_a_callee_is_noticed(copy):
    def run():
        done = python(CHOOSE, copy, NUMBA_CACHE_DIR=str(copy / "cache"))
        return done.stdout, done.stderr.count("compiling")

    assert [run(), run()] == [("[1.]\n", 1), ("[1.]\n", 0)]
    vectors = copy / "mtcontrol" / "search" / "vectors.py"
    vectors.write_bytes(vectors.read_bytes().replace(b"total += a", b"total -= a"))
    assert run() == ("[2.]\n", 1)


@pytest.mark.skipif(sys.platform != "linux", reason="sets the user's cache folder in Linux's way")
@pytest.mark.thorough
def test_the_cache_is_the_users_and_a_user_without_one_can_still_work(copy):
    home = {"XDG_CACHE_HOME": str(copy / "cache")}
    assert ["compiling" in python(CHOOSE, copy, **home).stderr for _ in range(2)] == [True, False]
    assert list((copy / "cache" / "mtcontrol").rglob("*.nbi"))
    (copy / "file").touch()
    assert python(CHOOSE, copy, XDG_CACHE_HOME=str(copy / "file")).stdout == "[1.]\n"
