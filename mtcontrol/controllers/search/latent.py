"""The greedy example among a decoder's outputs: a heuristic."""

from __future__ import annotations

from mtcontrol._checks import Array
from mtcontrol.controllers.improvement import Improvement
from mtcontrol.controllers.search.pattern import pattern_search
from mtcontrol.spaces import LatentSpace


def best_decoded(T: Improvement, space: LatentSpace) -> Array:
    """The best example found for each problem, shape (B, 1, d)."""
    starts = space.sampled_codes[T(space.sampled_examples[None]).argmax(axis=1)][:, None]
    return space.decode(pattern_search(lambda codes: T(space.decode(codes)), space.codes, starts))
