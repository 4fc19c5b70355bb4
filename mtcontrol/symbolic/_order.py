"""The order of symmetric matrices: A ⪰ 0, by a certificate or with a counterexample."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import sympy

from mtcontrol._plumbing import checks
from mtcontrol.symbolic._assumptions import Assumptions, assumptions, is_definite
from mtcontrol.symbolic._blocks import from_rows, product
from mtcontrol.symbolic._examples import SMALL_FIRST, examples
from mtcontrol.symbolic._expression import from_letter, from_terms
from mtcontrol.symbolic._printing import as_latex, as_text
from mtcontrol.symbolic._prove import IdentityError, as_declared, residual
from mtcontrol.symbolic._reals import is_nonzero, roots_and_functions, unspecified
from mtcontrol.symbolic._squares import find_squares, size_of, with_known_signs
from mtcontrol.symbolic._terms import (
    Grid,
    ShapeError,
    describe,
    inverted_sums,
    operand,
    partition_of,
    shape_of,
    square_shape,
    terms_of,
)
from mtcontrol.symbolic._words import ONE, Letter, Word, new_letter

Pairs = Sequence[tuple[Any, Any]]

_NOT_FOUND = (
    "no sum of terms XᵀMX was found for {}. Give one as certificate=[(X, M), ...], or declare "
    "which of its matrices and scalars are positive, with positive=True"
)


@dataclass(frozen=True, repr=False, eq=False)
class Certificate:
    """The reason why a matrix is positive semidefinite: it is a sum of terms XᵀMX with M ⪰ 0.

    Attributes
    ----------
    terms : tuple of pairs
        Each X with its M.
    definite : bool
        Whether the matrix was also shown to be positive definite. This is not tried for blocks.
    assumptions : Assumptions or None
        The denominators and inverses that the proof needs, if it needs any.
    """

    terms: tuple[tuple[Any, Any], ...]
    definite: bool
    assumptions: Assumptions | None

    def __repr__(self) -> str:
        total = " + ".join(_shown(*pair, as_text, "({})", "ᵀ", "") for pair in self.terms) or "0"
        return f"{total} {'≻' if self.definite else '⪰'} 0. {self.assumptions or 'Proved.'}"

    def _repr_latex_(self) -> str:
        terms = (
            _shown(*pair, as_latex, r"\left({}\right)", r"^{\top} ", " ") for pair in self.terms
        )
        relation = r"\succ" if self.definite else r"\succeq"
        return f"${' + '.join(terms) or 0} {relation} 0$. {self.assumptions or 'Proved.'}"


class OrderError(IdentityError):
    """A matrix is not positive semidefinite, or could not be proved to be."""

    def __init__(self, residual: Any, counterexample: dict[Any, Any] | None, reason: str) -> None:
        super().__init__(residual, counterexample)
        self.args, self.reason = (residual, counterexample, reason), reason

    def _reason(self) -> str:
        return self.reason


def prove_psd(expression: Any, *, certificate: Pairs | None = None) -> Certificate:
    """Prove that a matrix is symmetric and positive semidefinite, A ⪰ 0, in every dimension.

    For A ⪯ B, write ``prove_psd(B - A)``. The proof holds wherever A is defined and real.

    Parameters
    ----------
    expression : Expression, shape (d, d), Blocks or scalar
    certificate : list of pairs (X, M), optional
        Terms XᵀMX whose sum is the matrix. Each M is a matrix or a scalar that ``prove_psd`` can
        prove by itself, and ``(X, 1)`` stands for XᵀX. By default a certificate is searched for.

    Returns
    -------
    Certificate
        It prints as the sum, with what was assumed.

    Raises
    ------
    IdentityError
        It says "false" if it has a counterexample, and "not proved" otherwise.
    ShapeError
        If the matrix is not square.
    """
    matrix = operand("expression", expression, blocks=True)
    square_shape("prove_psd", matrix)
    given = None if certificate is None else _checked(certificate, matrix)
    # Many false statements fail in a small example, which is cheaper than the search.
    _refute(matrix, sizes=(1, 1, 1, 2, 2))
    pairs = _search(matrix) if given is None else given
    if pairs is not None and not (flaw := _flaw(matrix, pairs)):
        return _certificate(matrix, pairs)
    # A long expression is tried at fewer values, so that giving up stays quick.
    _refute(matrix, sizes=SMALL_FIRST[:: 1 + size_of(matrix) // 500])
    raise OrderError(matrix, None, _NOT_FOUND.format(as_text(matrix)) if pairs is None else flaw)


def _certificate(matrix: Any, pairs: Pairs) -> Certificate:
    """It assumes that the matrix is defined, and that each of its own parts is."""
    parts = [part for pair in pairs for part in pair]
    coefficients = [coefficient for part in parts for _, coefficient in terms_of(part)]
    definite = not isinstance(matrix, Grid) and is_definite(matrix)
    return Certificate(tuple(pairs), definite, assumptions(matrix, *parts, *coefficients))


def _checked(certificate: Any, matrix: Any) -> Pairs:
    expected = "a list of pairs (X, M), each of which stands for X.T @ M @ X"
    pairs = []
    for pair in checks.instance("certificate", certificate, list | tuple, expected):
        if not isinstance(pair, list | tuple) or len(pair) != 2:
            raise TypeError(f"certificate must be {expected}, but it holds {pair!r}")
        X, M = (operand("each part of certificate", part, blocks=True) for part in pair)
        rows, columns = shape_of(X)
        if columns != shape_of(matrix)[1] or shape_of(M) not in ((rows, rows), (ONE, ONE)):
            raise ShapeError(
                f"certificate must be {expected}, and that must be {describe(matrix)}, but X is "
                f"{describe(X)} and M is {describe(M)}"
            )
        pairs.append((X, M))
    return pairs


def _flaw(matrix: Any, pairs: Pairs) -> str:
    """Why the pairs are no certificate, or an empty string if they are one."""
    for X, M in pairs:
        if _search(M) is None:
            return f"the certificate needs {as_text(M)} ⪰ 0, which could not be proved"
        # Otherwise (√a)² would show that a ≥ 0.
        for root in sorted((_roots(X) | _roots(M)) - _roots(matrix), key=str):
            if not with_known_signs(root).is_real:
                return f"the certificate needs {as_text(root)} to be real, which it may not be"
    difference = residual(matrix, sum(itertools.starmap(_congruence, pairs)))
    if any(coefficient != 0 for _, coefficient in terms_of(difference)):
        return f"the matrix minus the certificate's sum is {as_text(difference)}"
    return ""


def _roots(value: Any) -> set[sympy.Expr]:
    """The roots and functions in a value's coefficients, at any depth."""
    terms = [*terms_of(value), *(term for each in inverted_sums(value) for term in each.of.terms)]
    return {root for _, coefficient in terms for root in roots_and_functions(coefficient)}


def _congruence(X: Any, M: Any) -> Any:
    """XᵀMX."""
    return product(X.T, M * X if isinstance(M, sympy.Expr) else product(M, X))


def _search(matrix: Any) -> Pairs | None:
    """A block matrix A is searched as ZᵀAZ, where Z is a column of new letters."""
    if not isinstance(matrix, Grid):
        squares = find_squares(matrix)
        return None if squares is None else [(_positive_first(X), c * M) for c, X, M in squares]
    # No declared name or dimension has a space in it, so these are new.
    letters = [
        new_letter(f"block {i}", size, "any size") for i, size in enumerate(partition_of(matrix)[0])
    ]
    pairs = _search(_congruence(from_rows([from_letter(each)] for each in letters), matrix))
    return None if pairs is None else [(_block_row(X, letters), M) for X, M in pairs]


def _positive_first(X: Any) -> Any:
    """X and −X give the same square, and I − KH reads better than −I + KH."""
    return -X if any(c.could_extract_minus_sign() for _, c in terms_of(X)[:1]) else X


def _block_row(X: Any, letters: list[Letter]) -> Any:
    """[X₀, X₁, …] in X = X₀Z₀ + X₁Z₁ + …, where the letters are the Zᵢ."""
    row = [
        from_terms((X.shape[0], Z.rows), [(w[:-1], c) for w, c in terms_of(X) if w[-1] == Z])
        for Z in letters
    ]
    return from_rows([row])


def _refute(matrix: Any, sizes: Sequence[int]) -> None:
    """Raise an error if values are found at which the matrix is not positive semidefinite."""
    if any(unspecified(coefficient) for _, coefficient in terms_of(matrix)):
        return
    for values, (A,) in examples(matrix, sizes=sizes):
        if any(map(is_nonzero, (A - A.T).flat)):
            raise OrderError(matrix, as_declared(values), f"{as_text(matrix)} is not symmetric")
        if any(is_nonzero(each) and each.evalf(30) < 0 for each in _sums_of_minors(A)):
            fault = (
                "can be negative"
                if shape_of(matrix) == (ONE, ONE)
                else "can have a negative eigenvalue"
            )
            raise OrderError(matrix, as_declared(values), f"{as_text(matrix)} {fault}")


def _sums_of_minors(A: Any) -> Iterator[sympy.Expr]:
    """The sums of the principal minors of each size, by Faddeev and LeVerrier's recursion.

    They are the coefficients of det(tI + A), so none is negative just if no eigenvalue is.
    """
    power = A
    for k in range(1, len(A) + 1):
        total = sympy.sympify(power.trace()) / k
        yield total
        power = A * total - A @ power


def _shown(
    X: Any, M: Any, show: Callable[[Any], str], brackets: str, transposed: str, gap: str
) -> str:
    """XᵀMX, with brackets around each factor that is more than a letter, and without a factor I."""
    if _letters(X) == ():
        return show(M)
    left, middle, right = brackets.format(show(X)) + transposed, show(M), brackets.format(show(X))
    if len(_letters(X) or ()) == 1:
        left, right = show(X.T) + gap, gap + show(X)
    if _letters(M) == ():
        return left + right
    return left + (middle if len(_letters(M) or ()) == 1 else brackets.format(middle)) + right


def _letters(value: Any) -> Word | None:
    """The word that a matrix is, if it is a single word."""
    match terms_of(value):
        case [(word, 1)] if not isinstance(value, Grid):
            return word
    return None
