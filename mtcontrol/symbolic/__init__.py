"""Prove matrix identities for every dimension at once.

An expression is kept as a sum of *words*, products of named vectors and matrices, each with a
scalar coefficient. A run such as ``xᵀCx`` is a number, so it moves into the coefficient. No step
looks at an entry, so two expressions with the same normal form are equal in every dimension.
Scalars are ordinary sympy expressions.

Examples
--------
>>> import sympy
>>> from mtcontrol.symbolic import identity, prove, vector
>>> x, tau = vector("x"), sympy.Symbol("τ")
>>> F = identity() - tau * x @ x.T
>>> prove(F @ x, (1 - tau * x.T @ x) * x)
"""

from mtcontrol.symbolic._declare import identity, matrix, vector
from mtcontrol.symbolic._evaluate import evaluate, evaluate_exactly
from mtcontrol.symbolic._expectation import expectation
from mtcontrol.symbolic._expression import Expression, ShapeError
from mtcontrol.symbolic._operations import inverse, squared_norm, substitute, trace
from mtcontrol.symbolic._prove import IdentityError, latex, prove, residual, text

__all__ = [
    "Expression",
    "IdentityError",
    "ShapeError",
    "evaluate",
    "evaluate_exactly",
    "expectation",
    "identity",
    "inverse",
    "latex",
    "matrix",
    "prove",
    "residual",
    "squared_norm",
    "substitute",
    "text",
    "trace",
    "vector",
]
