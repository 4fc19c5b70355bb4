"""Expressions, and the operations that are defined in terms of each other.

An inverse or a determinant holds a whole expression, and a coefficient may hold either, as
xᵀ(A + λI)⁻¹x does. So products, inverses, determinants, replacement and derivatives are recursive
together, and share this file.
"""

from __future__ import annotations

import functools
import operator
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import sympy

from mtcontrol._plumbing import checks
from mtcontrol.symbolic._examples import examples
from mtcontrol.symbolic._reduction import reduced_terms
from mtcontrol.symbolic._scalars import cancel, real, scalar
from mtcontrol.symbolic._syntax import MatrixSyntax, scalar_factor
from mtcontrol.symbolic._terms import (
    Grid,
    Shape,
    ShapeError,
    Terms,
    WordSum,
    describe,
    divisors_of,
    inverted_sums,
    letter_as_sum,
    operand,
    refuse_namesakes,
    rows_of,
    shape_of,
    square_shape,
    terms_of,
)
from mtcontrol.symbolic._words import (
    ONE,
    Contraction,
    ContractionFunction,
    Letter,
    Sum,
    Word,
    contractions,
    dimension,
    has_square_letters,
    normalise,
    scalars_under_inverses,
    spellings,
    transpose,
    unknowns,
    word_trace,
)


class Expression(MatrixSyntax, WordSum):
    """A vector or matrix of symbolic size, in normal form.

    Build one from :func:`vector`, :func:`matrix` and :func:`identity` with ``+``, ``-``, ``@``,
    ``**``, ``.T``, and ``*`` or ``/`` by a scalar. A product of shape 1 × 1, such as
    ``x.T @ C @ x``, is returned as a sympy scalar. ``==`` says whether the two sides
    can be proved equal.

    Attributes
    ----------
    shape : tuple of str
        The names of the two sizes, such as ``("d", "1")`` for a column.
    """

    @property
    def T(self) -> Expression:
        """The transpose."""
        terms = ((transpose(w), c) for w, c in terms_of(self))
        return Expression(self.shape[::-1], terms, self._divisors)

    def inv(self) -> Expression:
        """The inverse, as :func:`inverse` gives it."""
        return inverse(self)

    def diff(self, *symbols: sympy.Symbol) -> Expression:
        """The derivative by each scalar symbol in turn. ``sympy.diff`` calls this."""
        return derivative(self, symbols)

    def __add__(self, other: Any) -> Expression:
        other = operand("a term of a sum", other, blocks=True)
        if isinstance(other, sympy.Expr) and other == 0:
            return self
        if shape_of(other) != self.shape:
            lone = self.shape[0] == self.shape[1] and isinstance(other, sympy.Expr)
            hint = "; write c * identity() for a multiple of I" * lone
            raise ShapeError(f"cannot add or compare {describe(self)} and {describe(other)}{hint}")
        return Expression(self.shape, terms_of(self) + terms_of(other), divisors_of(self, other))

    __radd__ = __add__

    def __mul__(self, other: Any) -> Expression:
        factor = scalar_factor(other)
        return Expression(
            self.shape, ((w, c * factor) for w, c in terms_of(self)), divisors_of(self, factor)
        )

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Expression:
        if isinstance(other, MatrixSyntax):
            return other.__rtruediv__(self)
        divisor = scalar("a divisor", other)
        quotient = self * real("a quotient", 1 / cancel(divisor))
        return Expression(self.shape, terms_of(quotient), {divisor, *divisors_of(self, divisor)})

    def __matmul__(self, other: Any) -> Any:
        if isinstance(other, Grid):
            return NotImplemented
        return multiply(self, operand("a factor", other))

    def __rmatmul__(self, other: Any) -> Any:
        return multiply(operand("a factor", other), self)

    def __pow__(self, exponent: int) -> Expression:
        power = Expression(square_shape("a power", self), [((), sympy.Integer(1))])
        base = (
            self.inv() if checks.integer("exponent", exponent, at_least=-sys.maxsize) < 0 else self
        )
        for _ in range(abs(exponent)):
            power = power @ base
        return power

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Expression):
            if self._terms.keys() != other._terms.keys() and not inverted_sums(self, other):
                return False
            return self.shape == other.shape and not reduced(self - other)._terms
        return other == 0 and not reduced(self)._terms

    def __hash__(self) -> int:
        if inverted_sums(self):
            raise TypeError(
                "a determinant, or the inverse of a sum, has many forms, so it cannot be a key"
            )
        return hash(frozenset(self._terms)) if self._terms else hash(0)


def from_terms(shape: Shape, terms: Terms, divisors: Iterable[Any] = ()) -> Any:
    """The sum of normalised terms: a scalar where the shape is 1 × 1."""
    if shape == (ONE, ONE):
        return cancel(sympy.Add(*(coefficient for _, coefficient in terms)))
    return Expression(shape, terms, divisors)


def from_letter(letter: Letter) -> Expression:
    """The letter as an expression. The sum under an inverse or a determinant is written out."""
    total = letter_as_sum(letter)
    return Expression(total.shape, terms_of(total), divisors_of(total))


def multiply(left: Any, right: Any) -> Any:
    """The matrix product, in which a scalar is a 1 × 1 matrix."""
    (rows, inner), (other_inner, columns) = shape_of(left), shape_of(right)
    if inner != other_inner:
        raise ShapeError(f"cannot multiply {describe(left)} by {describe(right)} with @")
    terms = []
    for first, a in terms_of(left):
        for second, b in terms_of(right):
            number, word = normalise(first + second, contraction)
            terms.append((word, a * b * number))
    return from_terms((rows, columns), terms, divisors_of(left, right))


def contraction(word: Word) -> sympy.Expr:
    """The number that a closed word stands for, the same for each of its spellings."""
    if word[0].rows == ONE:
        word = min(spellings(word))
    else:
        word = min(spellings(word), key=lambda w: (sum(a.transposed for a in w), w))
    scalars = scalars_under_inverses(word)
    return Parametric(Contraction(word), *scalars) if scalars else Contraction(word)


class Parametric(ContractionFunction):
    """A contraction whose scalars sympy can replace, and differentiate by."""

    @classmethod
    def eval(cls, symbol: Contraction, *scalars: sympy.Expr) -> sympy.Expr | None:
        before = scalars_under_inverses(symbol.word)
        if list(scalars) == before:
            return None
        return replace(cls(symbol, *before), dict(zip(before, scalars, strict=True)))

    def _eval_derivative(self, symbol: sympy.Symbol) -> sympy.Expr:
        return differential(self, symbol, sympy.Integer(1))


def reduced(value: Any) -> Any:
    """The same value, which is 0 if that can be shown."""
    if not inverted_sums(value):
        return value
    return from_terms(shape_of(value), reduced_terms(value, contraction), divisors_of(value))


def trace(expression: Any) -> sympy.Expr:
    """The trace, simplified by tr I = d, tr AB = tr BA and tr Aᵀ = tr A.

    Parameters
    ----------
    expression : Expression, shape (d, d), Blocks or scalar

    Returns
    -------
    sympy.Expr
    """
    expression = operand("expression", expression, blocks=True)
    size, _ = square_shape("a trace", expression)
    if isinstance(expression, Grid):
        return cancel(sum(trace(row[i]) for i, row in enumerate(rows_of(expression))))
    if size == ONE:
        return expression
    return from_terms(
        (ONE, ONE), (((), c * word_trace(w, size, contraction)) for w, c in terms_of(expression))
    )


def inverse(expression: Any) -> Any:
    """The inverse of a square matrix, such as CPCᵀ + R, or of a scalar. ``A**-1`` is the same.

    Parameters
    ----------
    expression : Expression, shape (d, d), Blocks or scalar

    Returns
    -------
    Expression, shape (d, d), Blocks or sympy.Expr

    Raises
    ------
    ValueError
        If it is singular whatever its symbols stand for, or is singular without its outer products.
    """
    expression = operand("expression", expression, blocks=True)
    shape = square_shape("an inverse", expression)
    if isinstance(expression, Grid):
        return expression**-1
    if not isinstance(expression, Expression):
        return real("an inverse", 1 / cancel(expression))
    full, U, V = split_outer_products(expression)
    result = _woodbury(_inverse_of_matrices(full), U, V) if terms_of(full) else None
    if result is None or next(examples(result), None) is None:
        raise ValueError(
            f"expression must be invertible, and so must what is left of it without its outer "
            f"products, got {expression}"
        )
    return Expression(shape, terms_of(result), divisors_of(expression, result))


def split_outer_products(
    expression: Expression,
) -> tuple[Expression, list[Expression], list[Expression]]:
    """M and the columns uᵢ, vᵢ in M + ∑ uᵢvᵢᵀ, where the words of M hold no vector."""
    size, full, rows = expression.shape[0], [], defaultdict(list)
    for word, coefficient in terms_of(expression):
        cut = next((i for i, letter in enumerate(word) if letter.rows == ONE), None)
        if cut is None:
            full.append((word, coefficient))
        else:
            rows[word[:cut]].append((word[cut:], coefficient))
    U = [Expression((size, ONE), [(column, sympy.Integer(1))]) for column in rows]
    V = [Expression((ONE, size), terms).T for terms in rows.values()]
    return Expression(expression.shape, full), U, V


def _inverse_of_matrices(total: Expression) -> Expression:
    """(cAB)⁻¹ = B⁻¹A⁻¹/c for square factors. The inverse of anything else is a new letter."""
    terms, (size, _) = terms_of(total), total.shape
    (word, coefficient), *others = terms
    if not others and has_square_letters(word):
        factors = (from_letter(a.inverse or a._replace(inverted=False)) for a in reversed(word))
        return functools.reduce(operator.matmul, factors, total**0) / coefficient
    symmetric = terms_of(total.T) == terms
    return from_letter(Letter(f"({total})", size, size, symmetric, inverted=True, of=_sum(total)))


def _sum(total: Expression) -> Sum:
    terms = terms_of(total)
    return Sum(repr([(w, sympy.srepr(c)) for w, c in terms]), tuple(terms))


def _woodbury(W: Expression, U: list[Expression], V: list[Expression]) -> Expression | None:
    """(M + UVᵀ)⁻¹ = W − WU(I + VᵀWU)⁻¹VᵀW with W = M⁻¹. The inner matrix is one of scalars."""
    inner = capacitance(W, U, V)
    determinant = cancel(inner.det(method="berkowitz"))
    if determinant == 0:
        return None
    update = W * 0
    for (i, j), cofactor in inner.adjugate().todok().items():
        update += cofactor * (W @ U[i]) @ (V[j].T @ W)
    return W - update / determinant


def capacitance(W: Expression, U: list[Expression], V: list[Expression]) -> sympy.Matrix:
    """I + VᵀWU, the matrix of scalars in Woodbury's formula and in the determinant lemma."""
    count = len(U)
    return sympy.eye(count) + sympy.Matrix(count, count, lambda i, j: V[i].T @ W @ U[j])


def determinant(matrix: Any) -> sympy.Expr:
    """det(cAB) = cᵈ det A det B for square factors, det Aᵀ = det A, and det A⁻¹ = 1/det A."""
    if not isinstance(matrix, Expression):
        return matrix
    if not terms_of(matrix):
        return sympy.Integer(0)
    (word, coefficient), *others = terms_of(matrix)
    if others or not has_square_letters(word):
        return _new_determinant(matrix)
    product = coefficient ** dimension(matrix.shape[0])
    for letter in word:
        inside = from_letter(letter.declared)
        if letter.of.terms:
            own = determinant(inside)
        else:
            invertible = letter.invertible or letter.orthogonal
            own = _new_determinant(inside, invertible=invertible, positive=letter.positive)
        product *= 1 / own if letter.inverted else own
    return product


def _new_determinant(matrix: Expression, **known: Any) -> sympy.Expr:
    letter = Letter(f"det({matrix})", ONE, ONE, symmetric=True, of=_sum(matrix), **known)
    return contraction((letter,))


def replace(expression: Any, new: Mapping[Any, Any]) -> Any:
    """`substitute` without its checks. The keys are letters, symbols or contractions."""
    terms, divisors = [], set[Any]()
    for word, coefficient in terms_of(expression):
        factor = _replace_in_scalar(coefficient, new)
        product = replace_letters(word, new) if word else sympy.Integer(1)
        terms += [(new_word, factor * c) for new_word, c in terms_of(product)]
        divisors |= divisors_of(factor, product)
    for old in divisors_of(expression) if isinstance(expression, Expression) else ():
        value = replace(from_letter(old) if isinstance(old, Letter) else old, new)
        divisors |= divisors_of(inverse(value))
    return from_terms(shape_of(expression), terms, divisors)


def replace_letters(word: Word, new: Mapping[Any, Any]) -> Any:
    """The product of a word's letters, after replacing some of them."""
    factors = []
    for letter in word:
        old = from_letter(letter.declared)
        factor = replace(old, new) if letter.of.terms else new.get(letter.declared, old)
        factor = inverse(factor) if letter.inverted else factor
        factor = determinant(factor) if letter.is_determinant else factor
        factors.append(factor.T if letter.transposed else factor)
    return functools.reduce(operator.matmul, factors)


def _replace_in_scalar(value: sympy.Expr, new: Mapping[Any, Any]) -> sympy.Expr:
    closed = {each: trace(replace_letters(each.word, new)) for each in contractions(value)}
    numbers = {key: each for key, each in new.items() if not isinstance(key, Letter)}
    return real("the result", sympy.sympify(value.xreplace(closed | numbers)))


def derivative(expression: Any, symbols: Sequence[Any]) -> Any:
    """The derivative by each scalar symbol in turn."""
    if not symbols or not all(isinstance(each, sympy.Symbol) for each in symbols):
        raise TypeError(
            "diff takes scalar symbols, as in diff(A, t, t): write gradient(f, x) or "
            "jacobian(f, x) for the derivative by a vector"
        )
    for symbol in symbols:
        refuse_namesakes(expression, [symbol])
        expression = differential(expression, symbol, sympy.Integer(1))
    return expression


def differential(expression: Any, variable: Any, step: Any) -> Any:
    """The change of an expression, to first order, when a letter or a symbol moves by a step."""
    terms = []
    for word, coefficient in terms_of(expression):
        terms.append((word, _differential_of_scalar(coefficient, variable, step)))
        if word:
            terms += [
                (w, coefficient * c)
                for w, c in terms_of(_differential_of_word(word, variable, step))
            ]
    return from_terms(shape_of(expression), terms, divisors_of(expression))


def _differential_of_scalar(value: sympy.Expr, variable: Any, step: Any) -> sympy.Expr:
    """The chain rule, through each symbol and contraction."""
    masks = {each: sympy.Dummy(real=True) for each in unknowns(value)}
    changes = {
        each: trace(_differential_of_word(each.word, variable, step))
        for each in contractions(value)
    }
    changes |= {each: step for each in masks if each == variable}
    masked = value.xreplace(masks)
    total = sympy.Add(*(masked.diff(masks[each]) * change for each, change in changes.items()))
    return total.subs({mask: each for each, mask in masks.items()})


def _differential_of_word(word: Word, variable: Any, step: Any) -> Any:
    """The product rule."""
    product, change = from_letter(word[0]), _differential_of_letter(word[0], variable, step)
    for letter in word[1:]:
        change = change @ from_letter(letter) + product @ _differential_of_letter(
            letter, variable, step
        )
        product = product @ from_letter(letter)
    return change


def _differential_of_letter(letter: Letter, variable: Any, step: Any) -> Any:
    """d(S⁻¹) = −S⁻¹ dS S⁻¹, and d(det S) = det S · tr(S⁻¹ dS)."""
    own = from_letter(letter)
    if letter.is_determinant:
        change = differential(own, variable, step)
        return determinant(own) * trace(inverse(own) @ change) if terms_of(change) else sympy.S.Zero
    if letter.transposed:
        return _differential_of_letter(letter.T, variable, step).T
    if letter.inverted:
        return -own @ differential(from_letter(letter.declared), variable, step) @ own
    return step if letter == variable else own * 0
