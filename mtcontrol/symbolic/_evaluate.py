"""The value of an expression at given vectors and matrices, in floats or exactly."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import sympy

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.symbolic._reals import broken_assumption, is_nonzero, is_real_number
from mtcontrol.symbolic._scalars import cancel, defined, scalar
from mtcontrol.symbolic._terms import (
    Grid,
    ShapeError,
    by_variable,
    letter_as_sum,
    operand,
    rows_of,
    shape_of,
    terms_of,
)
from mtcontrol.symbolic._words import ONE, Letter, Word, contractions, dimension


def evaluate(expression: Any, values: Mapping[Any, Any]) -> Any:
    """The value of an expression in floating point.

    Parameters
    ----------
    expression : Expression, Blocks or scalar
    values : dict
        From each declared vector, matrix and sympy symbol to its value: shape (d,) for a vector.
        Values must have the declared properties. Dimensions are read from them.

    Returns
    -------
    float or ndarray
        Shape (d,) for a row or a column, and (rows, columns) for a matrix.
    """
    expression = operand("expression", expression, blocks=True)
    result = _Floats(by_variable("values", values)).value(expression)
    rows, columns = shape_of(expression)
    if rows == columns == ONE:
        return float(result[0, 0])
    return result.ravel() if ONE in (rows, columns) else result


def evaluate_exactly(expression: Any, values: Mapping[Any, Any]) -> Any:
    """The value of an expression in exact arithmetic, as a counterexample needs.

    Parameters
    ----------
    expression : Expression, Blocks or scalar
    values : dict
        As for :func:`evaluate`, with whole numbers, fractions or sympy expressions for entries.
        A scalar symbol without a value stays in the result.

    Returns
    -------
    sympy.Expr or sympy.ImmutableMatrix
    """
    expression = operand("expression", expression, blocks=True)
    point = Exact(by_variable("values", values))
    result = sympy.ImmutableMatrix(point.value(expression)).applyfunc(cancel)
    return result[0, 0] if shape_of(expression) == (ONE, ONE) else result


class _Floats:
    """Checked values for the letters and symbols, and the arithmetic that combines them."""

    def __init__(self, given: Mapping[Any, Any]) -> None:
        symbols = {key: value for key, value in given.items() if not isinstance(key, Letter)}
        self.sizes = {ONE: 1}
        self.products: dict[Word, Array] = {
            (key,): self._checked(key, value) for key, value in given.items() if key not in symbols
        }
        self.numbers = {dimension(size): sympy.Integer(n) for size, n in self.sizes.items()}
        for symbol, value in symbols.items():
            number = self.number(f"the value of {symbol}", value)
            exact = sympy.Rational(number) if number.is_Float else number
            if broken := broken_assumption(symbol, exact):
                raise ValueError(f"the value of {symbol} must be {broken}, got {value}")
            if not (self.numbers.setdefault(symbol, number) - number).is_zero:
                raise ShapeError(f"{symbol} is given as {value}, but is {self.numbers[symbol]}")

    def value(self, expression: Any) -> Array:
        if isinstance(expression, Grid):
            return np.block([list(map(self.value, row)) for row in rows_of(expression)])
        rows, columns = (self._size(size) for size in shape_of(expression))
        total = np.zeros((rows, columns), dtype=int)
        for word, coefficient in terms_of(expression):
            factor = self.coefficient(defined(coefficient.xreplace(self.meanings(coefficient))))
            total = total + (self._product(word) if word else np.eye(rows, dtype=int)) * factor
        return total + self.coefficient(sympy.Integer(0))

    def meanings(self, value: sympy.Expr) -> dict[Any, sympy.Expr]:
        """The value of each symbol and contraction of a scalar."""
        traces = {each: np.trace(self._product(each.word)) for each in contractions(value)}
        return self.numbers | {each: sympy.sympify(number) for each, number in traces.items()}

    def number(self, name: str, value: Any) -> sympy.Expr:
        return sympy.Float(checks.number(name, value))

    def entries(self, name: str, value: Any) -> Array:
        entries = checks.numeric(name, value)
        return checks.array(name, entries, ("d",) * entries.ndim)

    def coefficient(self, value: sympy.Expr) -> Any:
        if value.free_symbols:
            raise ValueError(f"values has no entry for {min(map(str, value.free_symbols))}")
        if not value.is_real:
            raise ValueError(f"the expression is not real at these values: it holds {value}")
        return float(value)

    def equal(self, a: Array, b: Array) -> bool:
        return np.abs(a - b).max() <= checks.ROUND_OFF * np.abs(b).max()

    def invert(self, matrix: Array) -> Array:
        if np.linalg.matrix_rank(matrix) < len(matrix):
            raise ValueError("singular")
        return np.linalg.inv(matrix)

    def determinant(self, matrix: Array) -> Any:
        return np.linalg.det(matrix)

    def can_be_positive(self, matrix: Array) -> bool:
        return np.linalg.eigvalsh(matrix)[0] > 0

    def _checked(self, letter: Letter, value: Any) -> Array:
        name = f"the value of {letter}"
        array = self.entries(name, value)
        if array.ndim == 1 and letter.columns == ONE:
            array = array[:, None]
        if array.ndim != 2 or array.size == 0:
            kind = "vector" if letter.columns == ONE else "matrix"
            raise ShapeError(f"{name} must be a {kind}, got shape {array.shape}")
        sizes = zip((letter.rows, letter.columns), array.shape, strict=True)
        wanted = tuple(self.sizes.setdefault(size, n) for size, n in sizes)
        if array.shape != wanted:
            raise ShapeError(f"{name} must have shape {wanted}, got {array.shape}")
        if letter.symmetric and not self.equal(array.T, array):
            raise ValueError(f"{name} must be symmetric")
        if letter.orthogonal and not self.equal(array.T @ array, np.eye(len(array), dtype=int)):
            raise ValueError(f"{name} must be orthogonal")
        if letter.positive and not self.can_be_positive(array):
            raise ValueError(f"{name} must be positive definite")
        if letter.invertible:
            self._inverse(letter, array)
        return array

    def _size(self, size: str) -> int:
        if dimension(size) not in self.numbers:
            raise ValueError(f"values has no vector or matrix that gives the dimension {size}")
        return int(self.numbers[dimension(size)])

    def _product(self, word: Word) -> Array:
        if word not in self.products:
            head, last = word[:-1], word[-1:]
            product = self._product(head) @ self._product(last) if head else self._array(*last)
            self.products[word] = product
        return self.products[word]

    def _array(self, letter: Letter) -> Array:
        if letter.transposed:
            return self._product((letter.T,)).T
        if letter.inverted:
            return self._inverse(letter, self._product((letter.declared,)))
        if letter.is_determinant:
            return np.array([[self.determinant(self.value(letter_as_sum(letter)))]])
        if letter.of.terms:
            return self.value(letter_as_sum(letter))
        if any(known[0].name == letter.name for known in self.products):
            raise ValueError(f"values has an entry for a {letter} that is declared differently")
        raise ValueError(f"values has no entry for {letter}")

    def _inverse(self, letter: Letter, array: Array) -> Array:
        try:
            return self.invert(array)
        except ValueError:
            raise ValueError(f"the value of {letter.name} must be invertible") from None


class Exact(_Floats):
    """The same, with sympy scalars for entries."""

    def number(self, name: str, value: Any) -> sympy.Expr:
        return scalar(name, value)

    def entries(self, name: str, value: Any) -> Array:
        cells = np.array(value, dtype=object)
        exact = [scalar(f"each entry of {name}", cell) for cell in cells.flat]
        return np.array(exact, dtype=object).reshape(cells.shape)

    def coefficient(self, value: sympy.Expr) -> Any:
        if value.is_number and not is_real_number(value):
            raise ValueError(f"the expression is not real at these values: it holds {value}")
        return value

    def equal(self, a: Array, b: Array) -> bool:
        return all(sympy.simplify(difference) == 0 for difference in (a - b).flat)

    def invert(self, matrix: Array) -> Array:
        square = sympy.Matrix(matrix)
        if not all(entry.is_Rational for entry in square):
            determinant = self.determinant(matrix)
            if determinant.is_number and not is_nonzero(determinant):
                raise ValueError("singular")
        return np.array(square.inv(), dtype=object)

    def determinant(self, matrix: Array) -> sympy.Expr:
        square = sympy.Matrix(matrix)
        if all(entry.is_Rational for entry in square):
            return square.det()
        # Placeholders keep sympy from simplifying the entries, which can take minutes.
        blank = sympy.Matrix(*square.shape, lambda *_: sympy.Dummy())
        return blank.det(method="berkowitz").xreplace(dict(zip(blank, square, strict=True)))

    def can_be_positive(self, matrix: Array) -> bool:
        """Sylvester's criterion: a positive definite matrix has positive leading minors."""
        minors = (self.determinant(matrix[:k, :k]) for k in range(1, len(matrix) + 1))
        return all(minor.is_positive is not False for minor in minors)
