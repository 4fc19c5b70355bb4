"""What the signs of a formula mean.

A value is a sympy scalar, an expression of every dimension, or the sympy matrix of one example.
Whatever is 1 × 1 is a scalar.
"""

from __future__ import annotations

import functools
import operator
from typing import Any

import sympy

from mtcontrol import symbolic
from mtcontrol.symbolic import Expression, ShapeError
from proofs.ledger.formulas import FormulaError


def is_scalar(value: Any) -> bool:
    return not isinstance(value, Expression | sympy.MatrixBase)


def is_zero(value: Any) -> bool:
    """Whether it is identically 0. False may also mean that this could not be shown."""
    if isinstance(value, sympy.MatrixBase):
        return all(map(is_zero, value))
    if isinstance(value, Expression) or is_rational(value):
        return symbolic.residual(value, 0) == 0
    return sympy.cancel(value) == 0 or sympy.simplify(value) == 0


def is_rational(value: sympy.Expr) -> bool:
    """Whether a scalar is a ratio of polynomials with rational coefficients."""
    powers = value.atoms(sympy.Pow)
    return not value.atoms(sympy.Function) and all(power.exp.is_Integer for power in powers)


def add(*terms: Any) -> Any:
    """0 stands for the zero of any shape."""
    terms = tuple(each for each in terms if not (is_scalar(each) and each == 0))
    if len({getattr(each, "shape", ()) for each in terms}) > 1:
        raise ShapeError("the terms of a sum differ in shape")
    return functools.reduce(operator.add, terms) if terms else sympy.Integer(0)


def multiply(*factors: Any) -> Any:
    def times(a: Any, b: Any) -> Any:
        return a * b if is_scalar(a) or is_scalar(b) else _collapsed(a @ b)

    # Numbers go last, so that the matrices are multiplied with small coefficients.
    numbers = sympy.Mul(*filter(is_scalar, factors))
    return functools.reduce(times, [*(f for f in factors if not is_scalar(f)), numbers])


def transpose(value: Any) -> Any:
    return value if is_scalar(value) else value.T


def power(base: Any, exponent: sympy.Expr) -> Any:
    if not isinstance(base, Expression):
        return base**exponent
    if not exponent.is_Integer:
        raise FormulaError(f"a matrix of any dimension has no power {exponent}")
    return (symbolic.inverse(base) if exponent < 0 else base) ** abs(int(exponent))


def stacked(*rows: Any) -> Any:
    """A column of numbers, or a matrix with these columns for its rows."""
    return _collapsed(sympy.Matrix([_explicit(row).T for row in rows]))


def _collapsed(value: Any) -> Any:
    return value[0] if isinstance(value, sympy.MatrixBase) and value.shape == (1, 1) else value


def _explicit(value: Any) -> sympy.Matrix:
    if isinstance(value, Expression):
        raise FormulaError(f"the entries of {value} are known only in an example")
    return sympy.Matrix([value]) if is_scalar(value) else value


def _entrywise(function: Any) -> Any:
    return lambda value: _collapsed(_explicit(value).applyfunc(function))


def _trace(value: Any) -> sympy.Expr:
    return symbolic.trace(value) if isinstance(value, Expression) else _explicit(value).trace()


def _determinant(value: Any) -> sympy.Expr:
    return symbolic.det(value) if isinstance(value, Expression) else _explicit(value).det()


def _radius(value: Any) -> sympy.Expr:
    return sympy.Max(*map(abs, _explicit(value).eigenvals()))


def _norm(value: Any) -> sympy.Expr:
    """Euclidean for a column, and spectral for a matrix."""
    square = multiply(transpose(value), value)
    return sympy.sqrt(square if is_scalar(square) else _radius(square))


OPERATIONS = {
    "+": add,
    "−": operator.neg,
    "·": multiply,
    "/": _entrywise(lambda entry: 1 / entry),
    "⊙": lambda a, b: _collapsed(_explicit(a).multiply_elementwise(_explicit(b))),
    "^": power,
    "ᵀ": transpose,
    ",": stacked,
    "⟨": lambda a, b: multiply(transpose(a), b),
    "‖": _norm,
    "|": _entrywise(abs),
    "√": _entrywise(sympy.sqrt),
    "log": _entrywise(sympy.log),
    "exp": _entrywise(sympy.exp),
    "sign": _entrywise(lambda entry: sympy.sign(sympy.factor(entry))),
    "Φ": _entrywise(lambda u: (1 + sympy.erf(u / sympy.sqrt(2))) / 2),
    "φ": _entrywise(lambda u: sympy.exp(-(u**2) / 2) / sympy.sqrt(2 * sympy.pi)),
    "tr": _trace,
    "det": _determinant,
    "ρ": _radius,
    "max": sympy.Max,
    "min": sympy.Min,
}
