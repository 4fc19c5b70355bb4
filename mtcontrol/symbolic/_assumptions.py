"""What a proof must take for granted, and which inverses exist without that."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import sympy

from mtcontrol.symbolic._determinant import expand_determinants
from mtcontrol.symbolic._examples import examples
from mtcontrol.symbolic._expression import Expression, determinant, from_letter
from mtcontrol.symbolic._printing import as_text
from mtcontrol.symbolic._scalars import cancel
from mtcontrol.symbolic._squares import find_squares, is_nonsingular, shows_definite, sign, size_of
from mtcontrol.symbolic._terms import divisors_of
from mtcontrol.symbolic._words import Letter

# The determinant of a larger expression is not worked out, since that can take minutes.
_LARGEST = 500


@dataclass(frozen=True, repr=False)
class Assumptions:
    """What a proof took for granted. What follows from the declarations is left out.

    Attributes
    ----------
    nonzero : tuple of sympy.Expr
        The denominators.
    invertible : tuple of Expression
        The matrices that are inverted.
    """

    nonzero: tuple[sympy.Expr, ...]
    invertible: tuple[Expression, ...]

    def __repr__(self) -> str:
        conditions = [f"{as_text(each)} ≠ 0" for each in self.nonzero]
        conditions += [f"{each} is invertible" for each in self.invertible]
        return f"Proved wherever {' and '.join(conditions)}."


def assumptions(*sides: Any) -> Assumptions | None:
    """What must hold for the sides to be defined. Sides that are defined nowhere are refused."""
    divisors = divisors_of(*sides)
    letters = {each for each in divisors if isinstance(each, Letter)}
    factors = {
        factor.as_base_exp()[0] if factor.is_Pow else factor
        for each in divisors - letters
        for factor in sympy.Mul.make_args(sympy.factor(cancel(each).as_numer_denom()[0]))
    }
    nonzero = sorted((each for each in factors if not sign(each).nonzero), key=str)
    invertible = [each for each in map(from_letter, sorted(letters)) if not _is_invertible(each)]
    if not nonzero and not invertible:
        return None
    if next(examples(*sides), None) is None:
        raise ValueError("the sides are undefined at every value tried: they divide by zero")
    return Assumptions(tuple(nonzero), tuple(invertible))


def is_definite(matrix: Any) -> bool:
    """Whether a matrix can be shown to be positive definite, wherever it is defined."""
    squares = find_squares(matrix)
    return squares is not None and (shows_definite(squares) or _is_invertible(matrix))


def _is_invertible(matrix: Any) -> bool:
    """A matrix is invertible if a formula for its determinant is defined, and is never 0."""
    if is_nonsingular(matrix):
        return True
    if size_of(matrix) > _LARGEST:
        return False
    formula = expand_determinants(determinant(matrix))
    return sign(formula).nonzero and all(map(is_nonsingular, divisors_of(formula)))
