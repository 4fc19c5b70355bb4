"""The operators that an expression and a block matrix share, and those that both refuse."""

from __future__ import annotations

from typing import Any, NoReturn

import sympy

from mtcontrol.symbolic._printing import as_latex, as_text
from mtcontrol.symbolic._scalars import scalar
from mtcontrol.symbolic._terms import describe, operand


class _NotSympy(sympy.SympifyError):
    def __str__(self) -> str:
        return (
            f"sympy's functions cannot take the vector or matrix {self.expr}: use gradient(f, x), "
            "jacobian, substitute, inverse, det, blocks, trace or squared_norm from "
            "mtcontrol.symbolic, or .T"
        )


class MatrixSyntax:
    """A subclass defines ``+`` and ``*``. Each refusal says what to write instead."""

    # Without this, numpy would broadcast an expression over an array.
    __array_ufunc__ = None

    def __neg__(self: Any) -> Any:
        return self * -1

    def __sub__(self: Any, other: Any) -> Any:
        return self + -operand("a term of a sum", other, blocks=True)

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __repr__(self) -> str:
        return as_text(self)

    def _repr_latex_(self) -> str:
        return f"${as_latex(self)}$"

    def __rtruediv__(self, other: Any) -> NoReturn:
        raise TypeError(f"a divisor must be a scalar, got {describe(self)}: write inverse({self})")

    def subs(self, *_: Any) -> NoReturn:
        """Say what to write in place of sympy's method."""
        raise TypeError("write substitute(expression, {old: new}), from mtcontrol.symbolic")

    @property
    def rows(self) -> NoReturn:
        """``sympy.BlockMatrix`` asks for this first, so it says what to write in its place."""
        raise TypeError(
            "write blocks([[A, B], [C, D]]), from mtcontrol.symbolic, in place of "
            "sympy.BlockMatrix, and read a matrix's sizes from its .shape"
        )

    def __le__(self, other: Any) -> NoReturn:
        raise TypeError(
            "matrices are not compared with <, <=, > or >=: to prove A ⪯ B, write "
            "prove_psd(B - A), from mtcontrol.symbolic"
        )

    __lt__ = __ge__ = __gt__ = __le__

    def _sympy_(self) -> NoReturn:
        raise _NotSympy(self)


def scalar_factor(value: Any) -> sympy.Expr:
    """What ``*`` multiplies a matrix by."""
    if isinstance(value, MatrixSyntax):
        raise TypeError("* multiplies by a scalar; write @ for the product of two matrices")
    return scalar("a factor", value)
