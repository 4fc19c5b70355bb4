"""Where a scalar has a real value, and what a symbol's assumptions allow."""

from __future__ import annotations

import functools
import itertools
import random
from collections.abc import Iterator, Mapping
from typing import Any

import sympy
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.core.evalf import PrecisionExhausted
from sympy.core.function import AppliedUndef

from mtcontrol.symbolic._words import ContractionFunction, unknowns

_PLAIN = list(sympy.sympify("1, 2, 3, -1, -2, 1/2, -1/2, 5, -3, 1/3, 7/2"))
_EXTREME = list(sympy.sympify("0, 1/1000, -1/1000, 1000, -1000"))
_UNSPECIFIED = (AppliedUndef, sympy.Derivative, sympy.Indexed, ExprWithLimits, sympy.Subs)
_TRIES = 300


def draw(symbol: sympy.Symbol, rng: random.Random, *, extreme: bool) -> sympy.Expr:
    """A number that the symbol may stand for."""
    pools = (_PLAIN + _EXTREME * extreme, [*_EXTREME, sympy.sqrt(2), -sympy.sqrt(2), sympy.pi])
    for pool in pools:
        if allowed := [each for each in pool if not broken_assumption(symbol, each)]:
            return rng.choice(allowed)
    raise ValueError(f"no real number was found that {symbol} may stand for")


@functools.lru_cache(maxsize=4096)
def broken_assumption(symbol: sympy.Expr, value: sympy.Expr) -> str | None:
    """A property that the symbol was declared with, and that the value surely lacks."""
    declared = symbol.assumptions0
    # The properties that people declare come before those that sympy derives from them.
    for fact in ("positive", "negative", "nonnegative", "nonpositive", "integer", *declared):
        if fact in declared and getattr(value, f"is_{fact}") == (not declared[fact]):
            return fact if declared[fact] else f"not {fact}"
    return None


def unspecified(value: sympy.Expr) -> list[sympy.Expr]:
    """The parts that have no formula to compute, such as f(a), g[k] or an integral."""
    return sorted(value.atoms(*_UNSPECIFIED), key=str)


def _trials(value: sympy.Expr) -> Iterator[dict[Any, sympy.Expr]]:
    """Numbers for a scalar's unknowns."""
    rng = random.Random(0)
    free = sorted(unknowns(value), key=str) + unspecified(value)
    for attempt in range(_TRIES if free else 1):
        yield {each: draw(each, rng, extreme=attempt > 20) for each in free}


@functools.lru_cache(maxsize=1024)
def has_real_value(value: sympy.Expr) -> bool:
    """Whether some real numbers were found at which it is defined."""
    return not value.has(sympy.I) and any(is_defined(value, each) for each in _trials(value))


def can_be_complex(value: sympy.Expr) -> bool:
    """Whether some real numbers were found at which a root or a function in it is not real."""
    return any(
        root.xreplace(numbers).evalf().as_real_imag()[1].is_nonzero
        for root in roots_and_functions(value)
        for numbers in itertools.islice(_trials(root), 40)
    )


def roots_and_functions(value: sympy.Expr) -> list[sympy.Expr]:
    """The parts of a scalar that may be complex where all of its symbols are real."""
    return [p for p in _parts(value) if p.is_Function or (p.is_Pow and not p.exp.is_Integer)]


def is_defined(value: sympy.Expr, numbers: Mapping[Any, sympy.Expr]) -> bool:
    """Whether every root and function in a scalar is real there, and no denominator is 0."""
    if not all(is_nonzero(each.xreplace(numbers)) for each in denominators(value)):
        return False
    inner = [each for each in _parts(value) if each.is_Pow or each.is_Function]
    return all(is_real_number(each.xreplace(numbers)) for each in [*inner, value])


def denominators(value: sympy.Expr) -> set[sympy.Expr]:
    """What a scalar divides by, as it is written."""
    powers = (each for each in _parts(value) if each.is_Pow)
    return {each.base for each in powers if _may_be_negative(each.exp)}


def _may_be_negative(exponent: sympy.Expr) -> bool:
    """A whole exponent such as d − m counts, as does any that is written with a minus sign."""
    return (
        not exponent.is_nonnegative if exponent.is_integer else exponent.could_extract_minus_sign()
    )


def is_nonzero(number: sympy.Expr) -> bool:
    """Whether a number has a significant digit, which sin²1 + cos²1 − 1 has at no precision."""
    try:
        digits = number if number.is_Rational else number.evalf(30, strict=True)
    except PrecisionExhausted:
        return False
    return bool(digits.is_Number and digits.is_finite and not digits.is_zero)


def is_real_number(number: sympy.Expr) -> bool:
    return bool(number.is_Rational or (number.is_number and number.evalf(30).is_real))


def _parts(value: sympy.Expr) -> Iterator[sympy.Expr]:
    if not isinstance(value, (ContractionFunction, *_UNSPECIFIED)):
        yield value
        for argument in value.args:
            yield from _parts(argument)
