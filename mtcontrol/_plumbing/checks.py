"""Argument checks. Each returns the clean value, or raises an error that names the argument."""

from __future__ import annotations

import math
import numbers
import sys
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from mtcontrol._plumbing.arrays import Array, every

T = TypeVar("T")

# Asymmetry and negative eigenvalues below this share of a matrix's size count as round-off.
ROUND_OFF = 1e-10
_SINGLE_ROUND_OFF = 1e-5


class ShapeError(ValueError):
    """An array has another shape than the one that was expected."""


def number(
    name: str,
    value: Any,
    *,
    at_least: float | None = None,
    above: float | None = None,
    at_most: float | None = None,
    below: float | None = None,
) -> float:
    """A finite real number within the given limits."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, got {_brief(value)}")
    value = float(value)
    if not math.isfinite(value):
        raise ValueError(f"{name} must be finite, got {value}")
    if at_least is not None and value < at_least:
        raise ValueError(f"{name} must be at least {at_least:g}, got {value:g}")
    if above is not None and value <= above:
        raise ValueError(f"{name} must be greater than {above:g}, got {value:g}")
    if at_most is not None and value > at_most:
        raise ValueError(f"{name} must be at most {at_most:g}, got {value:g}")
    if below is not None and value >= below:
        raise ValueError(f"{name} must be less than {below:g}, got {value:g}")
    return value


def integer(name: str, value: Any, *, at_least: int = 1) -> int:
    """A whole number that is not below ``at_least``."""
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be a whole number, got {_brief(value)}")
    if int(value) < at_least:
        raise ValueError(f"{name} must be at least {at_least}, got {value}")
    return int(value)


def jobs(value: Any) -> int:
    """A number of processes, or −1 for one on each core."""
    if integer("jobs", value, at_least=-(2**63)) < 1 and value != -1:
        raise ValueError(f"jobs must be at least 1, or -1 for all cores; got {value}")
    return int(value)


def flag(name: str, value: Any) -> bool:
    """True or False, and nothing that merely converts to one."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, got {_brief(value)}")
    return bool(value)


def one_of(name: str, value: T, options: Sequence[T]) -> T:
    """One of a few named options."""
    if isinstance(value, np.ndarray) or value not in options:
        raise ValueError(f"{name} must be one of {list(options)}, got {_brief(value)}")
    return value


def instance(name: str, value: Any, kind: Any, expected: str) -> Any:
    """An instance of ``kind``; ``expected`` says in words what that is."""
    if isinstance(value, type):
        raise TypeError(f"{name} must be {expected}, got the class {value.__name__}: call it")
    if not isinstance(value, kind):
        raise TypeError(f"{name} must be {expected}, got {_brief(value)}")
    return value


def named(name: str, value: Any) -> Mapping[str, Any]:
    """A dictionary with at least one entry, and with text for its keys."""
    instance(name, value, Mapping, "a dictionary with names for its keys")
    if not value:
        raise ValueError(f"{name} is empty; expected at least one named entry")
    for key in value:
        instance(f"a name in {name}", key, str, "text")
    return value


def numeric(name: str, value: Any) -> Array:
    """A private float copy of any shape, which may still hold NaN."""
    if type(value) is np.ndarray and value.dtype == float:
        return value.copy()
    if np.ma.is_masked(value):
        raise ValueError(f"{name} must not have masked entries")
    try:
        raw = np.asarray(value)
        if value is None or raw.dtype.kind not in "biufO":
            raise TypeError
        if raw.dtype.kind == "O" and any(isinstance(cell, str | bytes) for cell in raw.flat):
            raise TypeError
        return np.array(raw, dtype=float, order="C")
    except (TypeError, ValueError):
        raise TypeError(
            f"{name} must be a rectangular array of real numbers, got {_brief(value)}"
        ) from None


def with_gaps(name: str, value: Any) -> Array:
    """As :func:`numeric`, for a measurement that may be lost: None and masked entries are NaN."""
    if type(value) is not np.ndarray and np.ma.is_masked(value):
        return np.where(np.ma.getmaskarray(value), np.nan, numeric(name, np.ma.getdata(value)))
    return numeric(name, np.nan if value is None else value)


def array(name: str, value: Any, shape: tuple[int | str, ...]) -> Array:
    """A finite, read-only float copy. A word in ``shape`` stands for any positive length."""
    return _finite(name, numeric(name, value), shape)


def vectors(name: str, value: Any, dim: int | str = "d") -> Array:
    """Finite vectors of shape (..., dim), with any leading axes."""
    clean = numeric(name, value)
    return _finite(name, clean, (*clean.shape[:-1], dim))


def rows(name: str, value: Any, columns: int | str = "d") -> Any:
    """A finite matrix with at least one row: a read-only array, or CSR where it came sparse."""
    if not is_sparse(value):
        return array(name, value, ("rows", columns))
    from scipy.sparse import csr_array

    _check_shape(name, value.shape, ("rows", columns))
    if value.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers, got {value.dtype}")
    clean = csr_array(value, dtype=float, copy=True)
    clean.sum_duplicates()
    if not np.isfinite(clean.data).all():
        raise ValueError(f"{name} must be finite, but holds NaN or infinity")
    return clean


def covariance(name: str, value: Any, dim: int | None = None) -> Array:
    """A symmetric positive semidefinite matrix, to round-off."""
    matrix = square(name, value, dim)
    if is_diagonal(matrix) and matrix.diagonal().min() >= 0:
        return matrix
    single = np.asarray(value).dtype == np.float32
    slack = (_SINGLE_ROUND_OFF if single else ROUND_OFF) * np.abs(matrix).max()
    if np.abs(matrix - matrix.T).max() > slack:
        raise ValueError(f"{name} must be symmetric")
    matrix = (matrix + matrix.T) / 2
    lowest = np.linalg.eigvalsh(matrix)[0]
    if lowest < -slack:
        raise ValueError(
            f"{name} must be positive semidefinite, but has the eigenvalue {lowest:.3g}"
        )
    # What was round-off in single precision would be a negative variance in double.
    return read_only(matrix - min(lowest, 0) * np.eye(len(matrix)) if single else matrix)


def square(name: str, value: Any, dim: int | None = None) -> Array:
    """A finite square matrix."""
    matrix = array(name, value, (dim or "d", dim or "d"))
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"{name} must be a square matrix, got shape {matrix.shape}")
    return matrix


def variance_or_covariance(name: str, value: Any) -> float | Array:
    """A variance, which stands for that multiple of the identity, or a covariance matrix."""
    if numeric(name, value).ndim == 0:
        return number(name, value, at_least=0)
    return covariance(name, value)


def is_diagonal(matrix: Array) -> bool:
    """Whether a square matrix is 0 off its diagonal, and so needs no eigendecomposition."""
    return np.count_nonzero(matrix) == np.count_nonzero(matrix.diagonal())


def is_sparse(value: Any) -> bool:
    """Whether this is a scipy.sparse matrix, without importing scipy to find out."""
    sparse = sys.modules.get("scipy.sparse")
    return sparse is not None and sparse.issparse(value)


def dense(matrix: Any) -> Array:
    """A matrix that may be sparse, as an array."""
    return matrix.toarray() if is_sparse(matrix) else matrix


def read_only(values: Array) -> Array:
    """A view that cannot be written to."""
    view = values.view()
    view.setflags(write=False)
    return view


def set_fields(block: Any, **fields: Any) -> None:
    """Store checked values on a frozen dataclass, from its ``__post_init__``."""
    for name, value in fields.items():
        object.__setattr__(block, name, value)


def _finite(name: str, clean: Array, shape: tuple[int | str, ...]) -> Array:
    _check_shape(name, clean.shape, shape)
    if not every(np.isfinite(clean)):
        where = np.argwhere(~np.isfinite(clean))[0]
        raise ValueError(f"{name} must be finite, got {clean[tuple(where)]} at {where.tolist()}")
    clean.setflags(write=False)
    return clean


def _check_shape(name: str, actual: tuple[int, ...], wanted: tuple[int | str, ...]) -> None:
    fits = actual == wanted or (
        len(actual) == len(wanted)
        and all(isinstance(w, str) or a == w for a, w in zip(actual, wanted, strict=True))
    )
    if fits and 0 not in actual:
        return
    text = "(" + ", ".join(map(str, wanted)) + ("," if len(wanted) == 1 else "") + ")"
    if 0 in actual:
        raise ShapeError(f"{name} is empty; expected shape {text}")
    raise ShapeError(f"{name} must have shape {text}, got {actual}")


def _brief(value: Any) -> str:
    text = " ".join(repr(value).split())
    return text if len(text) <= 60 else f"a {type(value).__name__}"
