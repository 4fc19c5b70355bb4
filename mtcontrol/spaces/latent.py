"""Examples that a decoder makes from a few latent coordinates."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.example_space import Region, Space
from mtcontrol.labels import BINARY, Labels, checked_labels
from mtcontrol.search.ascent import pattern_search
from mtcontrol.search.objective import Objective
from mtcontrol.search.ties import first_best
from mtcontrol.signals import Example, Examples


@dataclass(frozen=True, eq=False)
class LatentSpace(Space):
    """The examples that a decoder makes from *codes*, which are the points of a box or a ball.

    A decoder keeps the examples meaningful. It may be any deterministic function, such as the
    decoder of a variational autoencoder; no gradient is needed. The greedy teacher evaluates a
    fixed set of codes and improves the best by a pattern search, which is a heuristic.

    Parameters
    ----------
    decoder : callable
        Maps codes of shape (count, k) to examples of shape (count, d).
    codes : Box or Ball
        Where the codes may lie, of dimension k.
    samples : int
        How many codes the search starts from.
    labels : Labels
        The labels that an example may have; by default −1 and +1.
    """

    decoder: Callable[[Array], Array]
    codes: Region
    _: KW_ONLY
    samples: int = 1000
    labels: Labels = BINARY

    norm_is_estimated = True

    def __post_init__(self) -> None:
        checked_labels(self.labels)
        if not callable(self.decoder):
            raise TypeError(f"decoder must be a function of the codes, got {self.decoder!r}")
        checks.instance("codes", self.codes, Region, "a Box or a Ball")
        checks.set_fields(self, samples=checks.integer("samples", self.samples))
        checks.set_fields(self, dim=self._decoded(self.sampled_codes[:2], "d").shape[1])

    @cached_property
    def sampled_codes(self) -> Array:
        """The codes that every search starts from, shape (samples, k)."""
        rng = np.random.default_rng(0)
        return checks.read_only(np.array([self.codes.sample(rng) for _ in range(self.samples)]))

    @cached_property
    def sampled_examples(self) -> Array:
        """Those codes decoded, shape (samples, d)."""
        return self.decode(self.sampled_codes)

    @cached_property
    def max_squared_norm(self) -> float:
        """The largest ‖x‖² among the sampled examples, which estimates Pₓ from below."""
        return float(np.square(self.sampled_examples).sum(axis=1).max())

    def decode(self, codes: Array) -> Array:
        """The examples, shape (..., d), for codes of shape (..., k)."""
        codes = checks.vectors("codes", codes, self.codes.dim)
        examples = self._decoded(codes.reshape(-1, self.codes.dim), self.dim)
        return examples.reshape(*codes.shape[:-1], self.dim)

    def sample(self, rng: np.random.Generator) -> Array:
        """The example of a uniformly drawn code, shape (d,)."""
        return self.decode(self.codes.sample(rng))

    def admit(self, example: Example) -> Example:
        """Return the example. Only the shape of x is checked, as a decoder cannot be inverted."""
        checks.array("x", example.x, (self.dim,))
        return self._labelled(example)

    def holds(self, examples: Examples) -> bool:
        """Always true, for the same reason."""
        return True

    def _search(self, objective: Objective) -> Array:
        """The end of a pattern search from the best of the sampled codes."""
        starts = self.sampled_codes[first_best(objective(self.sampled_examples))][:, None]
        codes = pattern_search(lambda codes: objective(self.decode(codes)), self.codes, starts)
        return self.decode(codes)[:, 0]

    def _decoded(self, codes: Array, dim: int | str) -> Array:
        return checks.array("the decoder's output", self.decoder(codes.copy()), (len(codes), dim))
