"""Hypothesis strategies. Their numbers are round, and they shrink towards one dimension."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from hypothesis import strategies as st

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.adapters.declarations import DeclaredLearner
from mtcontrol.channel import Channel
from mtcontrol.labels import BINARY, Classes, Labels, Real, checked_labels
from mtcontrol.learners import QuadraticLearner
from mtcontrol.problem import Problem
from mtcontrol.signals import Belief, Example, Gaussian
from mtcontrol.spaces import Ball, Box, Pool, Region, Space

SEEDS = st.integers(0, 99)
_KINDS = ("ball", "box", "pool")
_LABELS = {"binary": BINARY, "real": Real(-5, 5), "classes": Classes(3)}
_NUMBERS = st.sampled_from([1.0, -1.0, 0.0, 2.0, 0.5, -2.0, -0.5, 3.0])


def arrays(*shape: int) -> st.SearchStrategy[Array]:
    """Arrays of round numbers."""
    size = int(np.prod(shape))
    return st.lists(_NUMBERS, min_size=size, max_size=size).map(lambda v: np.reshape(v, shape))


def dimensions(dim: int | None) -> st.SearchStrategy[int]:
    """This dimension, or one of 1 to 4."""
    return st.integers(1, 4) if dim is None else st.just(checks.integer("dim", dim))


def label_sets(labels: Labels | None, kinds: Sequence[str] | None) -> st.SearchStrategy[Labels]:
    """These labels, or some of each kind that a block says it takes."""
    if labels is not None:
        return st.just(checked_labels(labels))
    return st.sampled_from([_LABELS[kind] for kind in kinds or ("binary", "real")])


def label_values(labels: Any) -> st.SearchStrategy[float]:
    """One label."""
    if labels.kind == "real":
        return _NUMBERS.map(lambda y: float(np.clip(y, labels.low, labels.high)))
    return st.sampled_from([float(each) for each in labels.options])


@st.composite
def spaces(
    draw: st.DrawFn,
    *,
    dim: int | None = None,
    labels: Labels | None = None,
    kinds: Sequence[str] = _KINDS,
) -> Space:
    """A strategy for balls, asymmetric boxes and pools, with or without a bias.

    Parameters
    ----------
    dim : int, optional
        By default, from 1 to 4.
    labels : Labels, optional
        By default, binary or real.
    kinds : sequence of {"ball", "box", "pool"}
    """
    kinds = [kinds] if isinstance(kinds, str) else kinds
    kind = draw(st.sampled_from([checks.one_of("kinds", each, _KINDS) for each in kinds]))
    d, labels = draw(dimensions(dim)), draw(label_sets(labels, None))
    if kind == "pool":
        rows = np.vstack([np.eye(d), -np.eye(d), draw(arrays(2, d)) + 0.25])
        return Pool(rows, np.array([draw(label_values(labels)) for _ in rows]), labels=labels)
    bias, size = d > 1 and draw(st.booleans()), draw(st.sampled_from([2.0, 3.0]))
    if kind == "ball":
        return Ball(size, d, bias, labels=labels)
    return Box(-draw(st.sampled_from([1.0, 2.0])), size, d, bias, labels=labels)


@st.composite
def beliefs(draw: st.DrawFn, *, dim: int | None = None) -> Belief:
    """A strategy for one run's belief, with a positive definite covariance.

    The covariance is usually not diagonal.

    Parameters
    ----------
    dim : int, optional
        By default, from 1 to 4.
    """
    d = draw(dimensions(dim))
    root = draw(arrays(d, d)) / 2
    return Belief(draw(arrays(d)), root @ root.T + np.eye(d) / 4)


@st.composite
def examples(draw: st.DrawFn, space: Any) -> Example:
    """A strategy for labelled examples that a space admits.

    Parameters
    ----------
    space : Space
    """
    checks.instance("space", space, Space, "a Box, a Ball, a Pool or another Space")
    y = draw(label_values(space.labels))
    if space.has_rows:
        row = draw(st.integers(0, len(space) - 1))
        return space.example(row) if space.y is not None else space.example(row, y)
    if isinstance(space, Region):
        return Example(space.project(draw(arrays(space.dim))), y)
    return Example(space.sample(np.random.default_rng(draw(SEEDS))), y)


@st.composite
def problems(
    draw: st.DrawFn,
    *,
    dim: int | None = None,
    labels: Labels | None = None,
    kinds: Sequence[str] = _KINDS,
    learner: Any = None,
) -> Problem:
    """A strategy for stable problems with noisy feedback. Half of them also lose some feedback.

    Parameters
    ----------
    dim, labels, kinds
        As for :func:`spaces`.
    learner : Learner, optional
        By default a quadratic one, with τ‖x‖² of at most 1.5.
    """
    labels = draw(label_sets(labels, DeclaredLearner(learner).label_kinds))
    space = draw(spaces(dim=dim, labels=labels, kinds=kinds))
    if learner is None:
        rate = draw(st.sampled_from([0.5, 1.0, 1.4])) / space.max_squared_norm
        learner = QuadraticLearner(float(f"{rate:.2g}"))
    shape = DeclaredLearner(learner).target_shape(space.dim, labels)
    belief, noise = draw(beliefs(dim=shape[-1])), draw(st.sampled_from([1.0, 0.01]))
    return Problem(
        learner,
        draw(arrays(*shape)),
        space,
        Gaussian(belief.mean, belief.covariance),
        Channel(noise, loss_probability=draw(st.sampled_from([0.0, 0.5]))),
    )
