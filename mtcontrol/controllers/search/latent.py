"""The greedy example among a decoder's outputs: a heuristic."""

from __future__ import annotations

import numpy as np

from mtcontrol._checks import Array
from mtcontrol.controllers.improvement import Improvement
from mtcontrol.controllers.search.pattern import pattern_search
from mtcontrol.spaces import LatentSpace


def best_decoded(T: Improvement, space: LatentSpace) -> Array:
    """The best example found for each problem, shape (B, 1, d)."""
    problems = (T.select(np.array([problem])) for problem in range(len(T)))
    return np.array([_best_for_one(problem, space) for problem in problems])[:, None]


def _best_for_one(T: Improvement, space: LatentSpace) -> Array:
    start = space.sampled_codes[T(space.sampled_examples[None]).argmax(axis=1)]
    code = pattern_search(lambda codes: T(space.decode(codes)[None])[0], space.codes, start)
    return space.decode(code)
