"""A formula's letters at given values: exact for a counterexample, or floats for the library."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import sympy

from mtcontrol import symbolic
from proofs.ledger.arithmetic import is_scalar
from proofs.ledger.formulas import FormulaError, Node
from proofs.ledger.notation import asserted, relation
from proofs.ledger.relations import gap, knowing, span
from proofs.ledger.scope import Scope


def setting(words: str, scope: Scope, declared: Scope) -> Scope:
    """``x = (1, 2)`` sets a declared letter or names a new one. ``0 < u ≤ 1`` is a range."""
    scope = scope.at({})
    for formula in asserted(words):
        (name, sign, meaning), *rest = links = relation(formula)
        letter = declared.letters.get(name.text)
        if sign != "=":
            scope = _with_range(formula, knowing(links, scope))
        elif rest or name.operation != "name" or isinstance(letter, Node):
            raise FormulaError(f"`{formula}` must give a value to one letter that is not defined")
        elif letter is None:
            scope = scope.where({name.text: meaning})
        else:
            value = scope.value(meaning)
            entries = value if isinstance(letter, sympy.Expr) else sympy.Matrix([value])
            symbolic.evaluate_exactly(letter, {letter: entries})  # It refuses what is not declared.
            scope = scope.at({name.text: value})
    return scope


def in_floats(term: str, case: Mapping[str, Any], scope: Scope) -> Any:
    """The value of a term, of shape (d,) for a vector."""
    exact = {name: sympy.Matrix(v) if np.ndim(v) else sympy.sympify(v) for name, v in case.items()}
    return np.array(scope.at(exact)[term], dtype=float).squeeze()


def shown(value: Any) -> str:
    """A value of an example, written as a formula would be."""
    if is_scalar(value):
        return symbolic.text(sympy.factor(value)).replace("sqrt", "√")
    parts = value if value.cols == 1 else (value[i, :].T for i in range(value.rows))
    return f"({', '.join(map(shown, parts))})"


def _with_range(formula: str, scope: Scope) -> Scope:
    """What holds on an empty range holds of nothing."""
    free = {u for link in relation(formula) for u in gap(link, scope).free_symbols}
    if len(free) != 1 or span(*free, scope).is_empty:
        raise FormulaError(f"`{formula}` must give one letter a range that is not empty")
    return scope
