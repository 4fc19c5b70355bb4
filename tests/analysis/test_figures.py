"""Every diagnostic prints and plots, from a loaded result as from a fresh one."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure

import mtcontrol as mt
from mtcontrol import analysis
from tests.analysis.runs import Shows, filtered
from tests.support import problems

# Each diagnostic, with the numbers that one line of its figure must show.
DIAGNOSTICS = {
    "poles": (analysis.poles, lambda found: found.moving),
    "observability": (analysis.observability, lambda found: found.eigenvalues[:, 0]),
    "controllability": (analysis.controllability, lambda found: found.eigenvalues[:, -1]),
    "excitation": (lambda result: analysis.excitation(result, 4), lambda found: found.weakest),
    "fitted_rate": (analysis.fitted_rate, lambda found: found.fitted),
    "monotonicity": (analysis.monotonicity, lambda found: found.norms[0]),
    "nis": (analysis.nis, lambda found: found.step_means),
    "nees": (analysis.nees, lambda found: found.step_means),
    "smoothed_start": (analysis.smoothed_start, lambda found: found.means[0, :, 1]),
}


@pytest.fixture(scope="module", params=["noisy", "exact"])
def fresh_and_loaded(request, tmp_path_factory):
    if request.param == "noisy":
        result = filtered(
            runs=2,
            shows=Shows(probes=True),
            assumed_noise=problems.covariance(3) / 50,
            loss_probability=0.3,
            rotation=mt.NoisyRotation(0),
        )
    else:
        result = filtered(shows=Shows((1.0, 2.0, 0.5)), noise_variance=0.0)
    path = tmp_path_factory.mktemp("results") / "run.npz"
    result.save(path)
    return result, mt.load(path)


def shows(ax, values):
    drawn = (np.nan_to_num(np.asarray(line.get_ydata(), dtype=float)) for line in ax.lines)
    return any(np.array_equal(y, np.nan_to_num(values)) for y in drawn)


@pytest.mark.parametrize("name", DIAGNOSTICS)
def test_a_loaded_result_gives_the_same_summary_and_figure(fresh_and_loaded, name):
    diagnose, numbers = DIAGNOSTICS[name]
    fresh, loaded = map(diagnose, fresh_and_loaded)
    assert repr(fresh) == repr(loaded)
    assert "nan" not in repr(loaded)
    ax = Figure().subplots()
    assert loaded.plot(ax=ax) is ax
    assert shows(ax, numbers(fresh))
    assert ax.get_xlabel()
    assert ax.get_ylabel()
    assert ax.get_legend()


def test_the_bounds_that_hold_are_drawn_over_the_squared_error():
    problem = replace(problems.problem(), target=[0.2, 0.9, -0.7])
    result, certificate = filtered(runs=2), analysis.certify(problem)
    ax = certificate.plot({"cost in $": result}, ax=Figure().subplots())
    ax.figure.draw_without_rendering()
    assert shows(ax, certificate.upper_bound(12))
    assert shows(ax, certificate.lower_bound(12))
    assert shows(ax, np.square(result.error).mean(axis=0))
    on_pool = analysis.certify(replace(problem, examples=problems.pool()))
    assert len(on_pool.plot(steps=5, ax=Figure().subplots()).lines) == 1
    with pytest.raises(ValueError, match="no bound to draw"):
        analysis.certify(problems.paired_problem()).plot()


def test_importing_analysis_loads_no_plots_and_no_heavy_library():
    heavy = "{'mtcontrol.plots', 'matplotlib', 'scipy', 'control', 'filterpy'}"
    code = f"import sys, mtcontrol.analysis; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
