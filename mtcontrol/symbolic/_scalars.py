"""Exact real scalars, and their normal form."""

from __future__ import annotations

import functools
from collections import defaultdict
from typing import Any

import sympy
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.core.function import Application
from sympy.core.kind import NumberKind
from sympy.logic.boolalg import Boolean
from sympy.matrices.expressions.matexpr import MatrixElement
from sympy.polys.rings import PolyElement, PolyRing
from sympy.tensor.array.expressions import ArrayElement

from mtcontrol.symbolic._reals import has_real_value
from mtcontrol.symbolic._words import ContractionFunction, unknowns

_UNDEFINED = "the expression is undefined: it divides by zero or holds an infinity"
_LONGEST = 24
# These are scalars whatever they hold.
_ENTRIES = (sympy.Indexed, ArrayElement, MatrixElement, sympy.Trace, sympy.Determinant)
# These are scalars, or the limits and conditions in one, if all of their arguments are.
_COMPOUNDS = (
    *(sympy.Add, sympy.Mul, sympy.Pow, Application, sympy.Derivative, sympy.Subs, ExprWithLimits),
    *(sympy.Tuple, Boolean),
)


class _OwnTranspose:
    """``.T`` of a real scalar. It is no property, so a subclass can still have its own ``T``."""

    def __get__(self, value: Any, kind: type) -> Any:
        if value is None or not _is_scalar(value) or _holds_complex(value):
            raise AttributeError(f"{kind.__name__!r} object has no attribute 'T'")
        return value


# xᵀCx + r is an object of sympy's, so only sympy's own class can give it a transpose.
sympy.Expr.T = _OwnTranspose()


def scalar(name: str, value: Any) -> sympy.Expr:
    """An exact real scalar. Floats are refused, since round-off could hide or fake a residual."""
    try:
        clean = sympy.sympify(value, strict=True)
    except sympy.SympifyError:
        clean = None
    if not isinstance(clean, sympy.Expr) or not _is_scalar(clean):
        hint = ": build matrices with matrix and blocks, from mtcontrol.symbolic"
        raise TypeError(
            f"{name} must be a whole number, a fraction or a sympy scalar, "
            f"got {type(value).__name__}{hint * isinstance(clean, sympy.MatrixExpr)}"
        )
    if clean.has(sympy.Float):
        raise TypeError(f"{name} must be exact, got {clean}: write sympy.Rational(1, 2) for 0.5")
    return real(name, clean)


def _is_scalar(value: sympy.Basic) -> bool:
    """To commute is not enough: sympy's arrays, vectors and dyadics commute too."""
    if isinstance(value, sympy.Symbol):
        return value.is_commutative
    if isinstance(value, _COMPOUNDS):
        return all(map(_is_scalar, value.args))
    if isinstance(value, sympy.IndexedBase):
        return False
    return isinstance(value, _ENTRIES) or value.kind is NumberKind or bool(value.is_real)


def _holds_complex(value: sympy.Expr) -> bool:
    return value.has(sympy.I) or any(map(_is_complex, unknowns(value)))


def _is_complex(symbol: sympy.Expr) -> bool:
    """Whether a symbol is declared to be something other than real."""
    return not symbol.is_real and bool(symbol.is_complex or symbol.is_real is False)


def real(name: str, value: sympy.Expr) -> sympy.Expr:
    """Refuse what is not real, or has no value anywhere. A plain symbol counts as real."""
    for symbol in unknowns(value):
        if _is_complex(symbol):
            raise ValueError(f"{name} must be real, but {symbol} is declared otherwise")
    if not (is_rational(value) or has_real_value(defined(value))):
        raise ValueError(
            f"{name} must be real and finite, got {value}: it is complex, or divides by zero, "
            "at every value tried"
        )
    return value


def defined(value: sympy.Expr) -> sympy.Expr:
    if value.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo):
        raise ValueError(_UNDEFINED)
    return value


@functools.lru_cache(maxsize=8192)
def cancel(value: sympy.Expr) -> sympy.Expr:
    """One expanded polynomial over another, with no common factor.

    This is ``sympy.cancel``, which spends most of its time expanding expression trees. A rational
    function of symbols, the usual case, is multiplied out as sparse polynomials instead.
    """
    if all(_is_power_of_symbol(factor) for factor in sympy.Mul.make_args(value)):
        return value
    if not is_rational(value):
        return defined(sympy.cancel(defined(value)))
    ring = _ring(tuple(sorted(unknowns(value), key=sympy.default_sort_key)))
    above, below = _fraction(value, ring)
    if below != 1:
        above, below = above.cancel(below)
    return above.as_expr() / below.as_expr()


def is_long(value: sympy.Expr) -> bool:
    """Whether a scalar holds a polynomial so long that factorising it could take minutes."""
    return any(len(each.args) > _LONGEST for each in value.atoms(sympy.Add))


def factored(value: sympy.Expr) -> sympy.Expr:
    return sympy.factor_terms(value) if is_long(value) else sympy.factor(value)


@functools.lru_cache(maxsize=256)
def _ring(symbols: tuple[sympy.Symbol, ...]) -> PolyRing:
    return PolyRing(symbols, sympy.ZZ)


def _is_power_of_symbol(value: sympy.Expr) -> bool:
    base, exponent = value.as_base_exp()
    return value.is_Rational or (base.is_Symbol and exponent.is_Integer)


def is_rational(value: sympy.Expr) -> bool:
    if value.is_Add or value.is_Mul or (value.is_Pow and value.exp.is_Integer):
        return all(map(is_rational, value.args))
    return isinstance(value, sympy.Symbol | sympy.Rational | ContractionFunction)


def _fraction(value: sympy.Expr, ring: PolyRing) -> tuple[PolyElement, PolyElement]:
    """A numerator and a denominator, not yet in lowest terms."""
    if value.is_Rational:
        return ring(value.p), ring(value.q)
    if isinstance(value, sympy.Symbol | ContractionFunction):
        return ring.gens[ring.symbols.index(value)], ring.one
    if value.is_Pow:
        above, below = _fraction(value.base, ring)
        if value.exp < 0:
            if above == 0:
                raise ValueError(_UNDEFINED)
            above, below = below, above
        return above ** abs(int(value.exp)), below ** abs(int(value.exp))
    parts = [_fraction(argument, ring) for argument in value.args]
    if value.is_Mul:
        return ring.mul(above for above, _ in parts), ring.mul(below for _, below in parts)
    return _sum(parts, ring)


def _sum(
    parts: list[tuple[PolyElement, PolyElement]], ring: PolyRing
) -> tuple[PolyElement, PolyElement]:
    numerators: dict[PolyElement, PolyElement] = defaultdict(lambda: ring.zero)
    for above, below in parts:
        numerators[below] += above
    total, common = ring.zero, ring.one
    for below, above in numerators.items():
        _, ours, theirs = common.cofactors(below)
        total, common = total * theirs + above * ours, common * theirs
    return total, common
