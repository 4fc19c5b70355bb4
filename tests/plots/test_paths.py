import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import mtcontrol as mt
from tests.support.problems import orthonormal, pool, problem


@pytest.fixture(scope="module")
def results():
    teachers = {"$SMTL-F": mt.teachers.smtl_f(), "random": mt.teachers.random()}
    return mt.compare(problem(pool(), map=orthonormal(3)), teachers, 3, runs=2, rng=0)


def test_paths_are_drawn_in_the_teachers_space(results):
    ax = mt.plots.paths(results, run=1, coordinates=(2, 1), ax=Figure().subplots())
    for line, result in zip(ax.lines, results.values(), strict=True):
        expected = (result.states[1] @ orthonormal(3))[:, [2, 1]]
        np.testing.assert_allclose(line.get_xydata(), expected)
    assert ax.get_legend().get_texts()[0].get_text() == r"\$SMTL-F"


def test_the_animation_has_a_frame_a_step_and_ends_on_the_whole_path(results, tmp_path):
    figure = Figure(figsize=(9, 3))
    mt.plots.animate(results, figure=figure).save(tmp_path / "loop.gif", writer="pillow", dpi=30)
    with Image.open(tmp_path / "loop.gif") as film:
        assert film.n_frames == 4
    result, (path, ellipse) = results["$SMTL-F"], figure.axes[1].lines[:2]
    np.testing.assert_allclose(path.get_xydata(), result.teacher_states[0][:, [1, 2]])
    rim = ellipse.get_xydata() - result.means[0, -1, [1, 2]]
    precision = np.linalg.inv(result.covariances[0, -1][np.ix_([1, 2], [1, 2])])
    np.testing.assert_allclose(((rim @ precision) * rim).sum(axis=1), 5.9915, rtol=1e-4)


@pytest.mark.parametrize("draw", [mt.plots.paths, mt.plots.animate])
def test_bad_arguments_are_named(results, draw):
    with pytest.raises(ValueError, match="run must be below"):
        draw(results, run=2)
    with pytest.raises(ValueError, match="coordinates"):
        draw(results, coordinates=(0, 3))
    other = mt.simulate(problem(pool(dim=4)), mt.teachers.random(), 2, rng=0)
    with pytest.raises(ValueError, match="same dimension"):
        draw({**results, "other": other})
