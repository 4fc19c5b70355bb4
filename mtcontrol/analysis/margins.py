"""R1's distribution π: examples with θᵀx = y, weighted so that they excite every direction."""

from __future__ import annotations

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.spaces import Space

# An eigenvalue of E[xxᵀ] below this share of the largest cannot be told from 0.
_SINGULAR = 1e-12
_HIGHEST_POWER = 100
# In hundreds of dimensions the rounds are cut to about this many multiplications in all.
_WORK = 3e9
_FEWEST_ROUNDS, _MOST_ROUNDS = 10, 120
_CLOSE_ENOUGH = 0.99


def margin_examples(space: Space, target: Array) -> tuple[Array, Array]:
    """Examples with θᵀx = y that the greedy search never does worse than: (count, d), (count,)."""
    positive, negative = (space.margin_points(target, y) for y in (1.0, -1.0))
    labels = np.repeat([1.0, -1.0], [len(positive), len(negative)])
    return np.concatenate([positive, negative]), labels


def most_exciting_weights(x: Array) -> tuple[Array, float]:
    """Probabilities for the rows of x that make λ = λ_min(W) large, and that λ; W = E[xxᵀ].

    This is an E-optimal experimental design. Each round moves weight to the examples with a
    large xᵀW⁻ᵖ⁻¹x, which lowers tr W⁻ᵖ; as p grows, the least eigenvalue alone counts. Any
    weights give a valid λ, so stopping short of the optimum costs only sharpness.
    """
    weights = np.ones(len(x)) / max(len(x), 1)
    best = weights, 0.0
    rounds = np.clip(_WORK / max(x.size * x.shape[1], 1), _FEWEST_ROUNDS, _MOST_ROUNDS)
    for power in np.geomspace(1, _HIGHEST_POWER, int(rounds)):
        values, axes = np.linalg.eigh((x.T * weights) @ x)
        if values[0] <= _SINGULAR * values[-1]:
            break
        if values[0] > best[1]:
            best = weights, float(values[0])
        emphasis = (values[0] / values) ** (power + 1)
        usefulness = np.square(x @ axes) @ (emphasis / emphasis.sum())
        # No weights have a λ above the greatest usefulness.
        if best[1] >= _CLOSE_ENOUGH * usefulness.max():
            break
        weights = weights * usefulness ** (1 / (power + 1))
        weights = weights / weights.sum()
    return best
