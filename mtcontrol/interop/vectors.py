"""python-control knows flat vectors with a name for each entry; the blocks know records."""

from __future__ import annotations

from typing import Any

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.labels import Labels
from mtcontrol.states import leaves, map_leaves

# python-control differentiates by steps of 1e-6.
_NUDGE = 2e-6


class Layout:
    """How states like ``template``, which holds one run, are laid out as a vector."""

    def __init__(self, template: Any) -> None:
        self.template, self._sizes = template, _sizes(template)
        self.names = [
            entry
            for path, leaf in leaves(template)
            for entry in signal_names("_".join(path).removeprefix("belief_"), np.shape(leaf)[1:])
        ]

    def pack(self, state: Any) -> Array:
        """The state as a vector."""
        if changed := _sizes(state).items() ^ self._sizes.items():
            raise ValueError(
                "python-control needs a state of fixed size, but "
                f"{'.'.join(min(changed)[0])} is not as init made it"
            )
        found = dict(leaves(state))
        return np.concatenate([np.empty(0), *(np.ravel(found[path]) for path in self._sizes)])

    def unpack(self, vector: Array) -> Any:
        """The vector as a state."""
        taken = 0

        def take(like: Any) -> Any:
            nonlocal taken
            taken += np.size(like)
            values = _typed(vector[taken - np.size(like) : taken], np.asarray(like).dtype)
            return values.reshape(like.shape) if np.ndim(like) else values.item()

        return map_leaves(take, self.template)


def signal_names(name: str, shape: tuple[int, ...]) -> list[str]:
    """``name`` for a number, and ``name[0]``, ``name[1]``, … for the entries of an array."""
    return [f"{name}[{k}]" for k in range(int(np.prod(shape)))] if shape else [name]


def flags_probes(labels: Labels) -> bool:
    """Whether a probe needs a signal of its own, as y = 0 is a label."""
    return labels.kind != "binary"


def _sizes(state: Any) -> dict[tuple[str, ...], int]:
    return {path: int(np.size(leaf)) for path, leaf in leaves(state)}


def _typed(values: Array, dtype: np.dtype[Any]) -> Array:
    """A counter stays whole under ``control.linearize``; a sum that began as 0 is not rounded."""
    whole = np.rint(values)
    if dtype.kind == "b" or (dtype.kind in "iu" and np.allclose(values, whole, 0, _NUDGE)):
        return whole.astype(dtype)
    return np.array(values, dtype=float)
