"""Small exact examples: to show that an expression is defined somewhere, or an identity false."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterator, Sequence
from typing import Any

import sympy

from mtcontrol.symbolic._evaluate import Exact
from mtcontrol.symbolic._reals import draw, is_defined, is_nonzero, unspecified
from mtcontrol.symbolic._terms import blocks_of, divisors_of, letter_as_sum, shape_of, terms_of
from mtcontrol.symbolic._words import ONE, Letter, declarations, dimension

# The greatest dimension of each attempt. The smallest counterexample is the easiest to read.
SMALL_FIRST = (1,) * 8 + (2,) * 20 + (3,) * 12 + (4,) * 4
_PIVOTS = (1, 1, 2, 3, 10, sympy.Rational(1, 2), sympy.Rational(1, 10))


def counterexample(left: Any, right: Any, sizes: Sequence[int] = SMALL_FIRST) -> dict | None:
    """Values at which both sides are defined and differ, if some are found."""
    if any(unspecified(c) for side in (left, right) for _, c in terms_of(side)):
        return None
    for values, (ours, theirs) in examples(left, right, sizes=sizes):
        if any(map(is_nonzero, (ours - theirs).flat)):
            return values
    return None


def examples(*sides: Any, sizes: Sequence[int] = SMALL_FIRST) -> Iterator[tuple[dict, list]]:
    """Values at which the sides are defined as they were typed, with what the sides are there."""
    divisors = divisors_of(*sides)
    letters = {each for each in divisors if isinstance(each, Letter)}
    needed = [letter_as_sum(each._replace(inverted=True)) for each in letters]
    needed += [sympy.Pow(each, -1, evaluate=False) for each in divisors - letters]
    terms = [term for each in (*sides, *needed) for term in terms_of(each)]
    variables = sorted(declarations(terms), key=lambda each: (str(each), repr(each)))
    shapes = [
        *map(shape_of, blocks_of(*sides)),
        *(v[1:3] for v in variables if isinstance(v, Letter)),
    ]
    rng = random.Random(0)
    for attempt, largest in enumerate(sizes):
        lengths = _dimensions(shapes, largest, rng, equal=attempt % 2 == 0)
        values = _values(variables, lengths, rng, extreme=attempt % 4 == 3 and largest > 1)
        try:
            point = Exact(values)
            if all(_is_defined(coefficient, point) for _, coefficient in terms):
                yield values, [point.value(each) for each in (*sides, *needed)][: len(sides)]
        except ValueError:  # A matrix is singular there.
            continue


def _is_defined(value: sympy.Expr, point: Exact) -> bool:
    anything = {each: sympy.Integer(k) for k, each in enumerate(unspecified(value), start=2)}
    return is_defined(value, point.meanings(value) | anything)


def _dimensions(shapes: list, largest: int, rng: random.Random, *, equal: bool) -> dict[str, int]:
    names = sorted(set(itertools.chain(*shapes)) - {ONE})
    return {name: largest if equal else rng.randint(1, largest) for name in names}


def _values(variables: list, lengths: dict[str, int], rng: random.Random, *, extreme: bool) -> dict:
    values: dict[Any, Any] = {dimension(name): length for name, length in lengths.items()}
    for each in variables:
        if isinstance(each, Letter):
            values[each] = _entries(each, lengths, rng)
        elif each not in values:
            values[each] = draw(each, rng, extreme=extreme)
    return values


def _entries(letter: Letter, lengths: dict[str, int], rng: random.Random) -> list:
    rows, columns = lengths[letter.rows], lengths.get(letter.columns, 1)
    entries = sympy.Matrix(rows, columns, lambda *_: rng.choice((-2, -1, 1, 2, 3)))
    if letter.orthogonal:  # A product of reflections, of which one alone is symmetric.
        normals, entries = entries, sympy.eye(rows)
        for j in range(1 if letter.symmetric else rng.randint(max(rows - 1, 0), rows)):
            normal = normals[:, j]
            entries -= 2 * entries * normal * normal.T / normal.dot(normal)
    elif letter.positive:  # LDLᵀ, with ones on the diagonal of L and a positive diagonal D.
        L = entries.lower_triangular(-1) + sympy.eye(rows)
        entries = L * sympy.diag(*rng.choices(_PIVOTS, k=rows)) * L.T
    elif letter.symmetric:
        entries = entries.upper_triangular() + entries.upper_triangular(1).T
    return list(entries) if letter.columns == ONE else entries.tolist()
