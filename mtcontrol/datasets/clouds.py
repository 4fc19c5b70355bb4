"""The synthetic data of the SMTL paper."""

from __future__ import annotations

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.streams import Seed, as_seed

# Each cloud's label, centre and number of points.
_CLOUDS = (
    (+1, (0, -1), 2000),
    (+1, (2, -2), 250),
    (+1, (2, 2), 250),
    (-1, (0, 1), 2000),
    (-1, (-2, -2), 250),
    (-1, (-2, 2), 250),
)
_STANDARD_DEVIATION = 1 / 3


def synth2(*, rng: Seed = None) -> tuple[Array, Array]:
    """Six Gaussian clouds in the plane, which no line separates.

    They follow Yang and Loog, *A benchmark and comparison of active learning for logistic
    regression*.

    Returns
    -------
    X : (5000, 3) array
        The points, after a column of ones.
    y : (5000,) array
        Their labels, ±1.
    """
    labels, centres, sizes = zip(*_CLOUDS, strict=True)
    points = np.random.default_rng(as_seed(rng)).normal(
        np.repeat(centres, sizes, axis=0), _STANDARD_DEVIATION
    )
    return np.column_stack([np.ones(len(points)), points]), np.repeat(labels, sizes).astype(float)
