"""Innovations in units of their own spread, from a result or from a user's own filter."""

from __future__ import annotations

from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.analysis import reading, round_off
from mtcontrol.results import Result

# Round-off that a filter in single precision may leave in S, as a share of √(SᵢᵢSⱼⱼ).
_ASYMMETRY = 1e-5


def normalised(result: Any, innovations: Any, variances: Any) -> Array:
    """e = L⁻¹ν with LLᵀ = S, shape (runs, steps, p): independent N(0, 1) under a right model.

    An entry is NaN where there is nothing to test.
    """
    source = reading.result_or_own(result, "innovations", innovations)
    if isinstance(source, Result):
        reading.left_out("a Result", variances=variances is not None)
        return _of_result(source)[..., None]
    if variances is None:
        raise TypeError("variances must be given with innovations: the S that the filter predicted")
    nu, S = checks.with_gaps("innovations", source), checks.with_gaps("variances", variances)
    if np.isinf(nu).any() or np.isnan(nu).all():
        raise ValueError("innovations must be finite, or NaN where lost, and not all lost")
    return whitened(*_by_run_and_step(nu, S), "variances")


def whitened(nu: Array, S: Array, name: str) -> Array:
    """L⁻¹ν. Where some entries of a vector are lost, L is that of the others' covariance."""
    lost = np.isnan(nu)
    S = np.where(lost[..., :, None] | lost[..., None, :], np.eye(nu.shape[-1]), S)
    if not np.isfinite(S).all():
        raise ValueError(f"{name} must be finite wherever there is an innovation")
    try:
        L = np.linalg.cholesky(S)
    except np.linalg.LinAlgError:
        raise ValueError(f"{name} must be positive, or positive definite matrices") from None
    spread = np.sqrt(S.diagonal(axis1=-2, axis2=-1))
    if (abs(S - S.swapaxes(-1, -2)) > _ASYMMETRY * spread[..., None] * spread[..., None, :]).any():
        raise ValueError(f"{name} must be symmetric matrices")
    return np.where(lost, np.nan, np.linalg.solve(L, np.nan_to_num(nu)[..., None])[..., 0])


def _of_result(result: Result) -> Array:
    S = result.innovation_variances
    if np.isfinite(S).any() and round_off.takes_scores_as_exact(result):
        S = np.where(round_off.along_examples(result) < S, S, np.nan)
    e = result.innovations / np.sqrt(S)
    if np.isnan(e).all():
        raise ValueError(
            f"{result.name} corrected its belief by no score, so it has no NIS and no innovations"
        )
    return e


def _by_run_and_step(nu: Array, S: Array) -> tuple[Array, Array]:
    """ν as (runs, steps, p), and S in a shape that broadcasts to (runs, steps, p, p)."""
    given = f"innovations of shape {nu.shape} with variances of shape {S.shape}"
    if nu.ndim >= 3 and nu.shape[3:] in ((), (1,)) and S.shape == (*nu.shape[:3], nu.shape[2]):
        return nu.reshape(nu.shape[:3]), S
    nu, S = np.atleast_1d(_without_columns(nu)), _without_columns(S)
    p = nu.shape[-1]
    scalars = (nu.ndim <= 2 and S.shape == nu.shape) or (nu.ndim == 1 and S.ndim == 0)
    vectors = nu.ndim in (2, 3) and S.shape in ((p, p), (*nu.shape[-2:], p))
    if scalars and vectors:
        raise ValueError(
            f"{given} could be {p} runs of scalars, or one run of vectors with one covariance; "
            "give both in full, as (runs, steps, p) and (runs, steps, p, p)"
        )
    if scalars:
        return np.atleast_2d(nu)[..., None], S[..., None, None]
    if vectors:
        return nu.reshape(-1, *nu.shape[-2:]), S
    raise ValueError(
        f"{given} do not say what they are. Scalars, (steps,) or (runs, steps), need variances "
        "of the same shape. Vectors, (steps, p) or (runs, steps, p), need matrices: (p, p), "
        "(steps, p, p) or (runs, steps, p, p)"
    )


def _without_columns(values: Array) -> Array:
    """Without its last axes of length 1: filterpy keeps a vector as (p, 1), a number as (1, 1)."""
    while values.shape[-1:] == (1,):
        values = values[..., 0]
    return values
