"""Prove matrix identities and inequalities for every dimension at once.

An expression is kept as a sum of *words*, products of named vectors and matrices, each with a
scalar coefficient. A product such as ``xᵀCx`` is a number, so it moves into the coefficient. No
step looks at an entry, so two expressions with the same normal form are equal in every dimension.
The inverse of a sum is treated as one more named matrix, with rules that cancel it. Scalars are
ordinary sympy expressions, and are real.

Examples
--------
>>> import sympy
>>> from mtcontrol.symbolic import identity, prove, vector
>>> x, tau = vector("x"), sympy.Symbol("τ")
>>> F = identity() - tau * x @ x.T
>>> prove(F @ x, (1 - tau * x.T @ x) * x)
"""

from mtcontrol.symbolic._assumptions import Assumptions
from mtcontrol.symbolic._blocks import Blocks, blocks
from mtcontrol.symbolic._calculus import gradient, jacobian
from mtcontrol.symbolic._declare import identity, matrix, vector
from mtcontrol.symbolic._determinant import det
from mtcontrol.symbolic._evaluate import evaluate, evaluate_exactly
from mtcontrol.symbolic._expectation import expectation
from mtcontrol.symbolic._expression import Expression, inverse, trace
from mtcontrol.symbolic._norm import squared_norm
from mtcontrol.symbolic._order import Certificate, prove_psd
from mtcontrol.symbolic._prove import IdentityError, latex, prove, residual, text
from mtcontrol.symbolic._substitute import substitute
from mtcontrol.symbolic._terms import ShapeError

__all__ = [
    "Assumptions",
    "Blocks",
    "Certificate",
    "Expression",
    "IdentityError",
    "ShapeError",
    "blocks",
    "det",
    "evaluate",
    "evaluate_exactly",
    "expectation",
    "gradient",
    "identity",
    "inverse",
    "jacobian",
    "latex",
    "matrix",
    "prove",
    "prove_psd",
    "residual",
    "squared_norm",
    "substitute",
    "text",
    "trace",
    "vector",
]
