"""Reading a user's own system x₊ = Ax + Bu, y = Cx, whose matrices may change with the step."""

from __future__ import annotations

from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.analysis import reading


def sequences(
    A: Any, steps: int | None, start: int, stop: int | None, **other: Any
) -> tuple[Array, ...]:
    """A, and then ``B=`` or ``C=``, as one matrix for each step from ``start`` up to ``stop``."""
    if hasattr(A, "dt") and hasattr(A, "A"):
        A, other = _state_space(A, other)
    stacks = {"A": _state_matrices(A)}
    for name, value in other.items():
        stacks[name] = _beside(stacks["A"], name, value)
    lengths = {name: len(stack) for name, stack in stacks.items() if stack.ndim == 3}
    if steps is not None:
        lengths["steps"] = checks.integer("steps", steps, at_least=0)
    if not lengths:
        raise TypeError("matrices that do not change need a horizon: pass steps=")
    if len(set(lengths.values())) > 1:
        raise ValueError(f"the numbers of steps must agree, got {lengths}")
    length = max(lengths.values())
    span = reading.within(length, "the matrices", start, stop)
    return tuple(np.broadcast_to(M, (length, *M.shape[-2:]))[span] for M in stacks.values())


def without_overflow(matrix: Array) -> Array:
    """The matrix, unless an unstable system has made it infinite."""
    if not np.isfinite(matrix).all():
        raise ValueError(
            "the system grows beyond the range of floating point; take fewer steps, with stop="
        )
    return matrix


def _state_space(system: Any, other: dict[str, Any]) -> tuple[Array, dict[str, Array]]:
    """The matrices of a StateSpace of python-control or scipy."""
    if not system.dt:
        raise ValueError("the system must be in discrete time; sample it first, or give it a dt")
    for name, value in other.items():
        if value is not None:
            raise TypeError(f"a state-space system has its own {name}; pass only it and steps=")
    return system.A, {name: getattr(system, name) for name in other}


def _state_matrices(value: Any) -> Array:
    A = checks.numeric("A", value)
    A = A.reshape(1, 1) if A.ndim == 0 else A
    if A.ndim not in (2, 3) or A.shape[-1] != A.shape[-2]:
        raise ValueError(f"A must have shape (n, n) or (steps, n, n), got {A.shape}")
    return checks.array("A", A, A.shape)


def _beside(A: Array, name: str, value: Any) -> Array:
    """B or C, as one matrix or a stack. A vector is B's only column, or C's only row."""
    if value is None:
        raise TypeError(f"{name} must be given with A")
    M, n = np.atleast_1d(checks.numeric(name, value)), A.shape[-1]
    # The axis that counts the inputs or the outputs, and the one that counts the states.
    signals, states = (-1, -2) if name == "B" else (-2, -1)
    given, vector_each_step = M.shape, A.ndim == 3 and M.shape == (len(A), n)
    if vector_each_step and len(A) > 1 and M.shape[states] == n:
        stacked = "[:, :, None]" if name == "B" else "[:, None, :]"
        raise ValueError(
            f"{name} of shape {given} could be a vector for each of the {len(A)} steps, or one "
            f"matrix for all; pass np.array({name}){stacked} for the first, or "
            f"[{name}] * {len(A)} for the second"
        )
    if M.ndim == 1 or vector_each_step:
        M = np.expand_dims(M, signals)
    if M.ndim > 3 or M.shape[states] != n:
        shape = f"{n}, inputs" if name == "B" else f"outputs, {n}"
        raise ValueError(f"{name} must have shape ({shape}) or (steps, {shape}), got {given}")
    return checks.array(name, M, M.shape)
