from fractions import Fraction

import numpy as np
import pytest
import sympy

from mtcontrol.symbolic import evaluate, evaluate_exactly, identity, inverse, matrix, trace, vector

x, tau = vector("x"), sympy.Symbol("τ")
A, C, G = matrix("A", invertible=True), matrix("C", symmetric=True), matrix("G", orthogonal=True)


def test_vectors_come_back_flat_and_scalars_as_floats():
    values = {x: [1, 2], A: [[1, 2], [3, 4]]}
    np.testing.assert_array_equal(evaluate(A @ x, values), [5.0, 11.0], strict=True)
    np.testing.assert_array_equal(evaluate(x.T @ A, values), [7.0, 10.0], strict=True)
    np.testing.assert_array_equal(evaluate(A - A, values), np.zeros((2, 2)), strict=True)
    assert evaluate(x.T @ A @ x + trace(identity()), values) == 29.0


def test_exact_values_equal_sympys_own_matrices():
    a, column = sympy.Matrix([[1, 2], [3, Fraction(1, 3)]]), sympy.Matrix([1, tau])
    value = evaluate_exactly(inverse(A).T @ x @ x.T / trace(A), {A: a, x: column})
    assert value == (a.inv().T * column * column.T / a.trace()).expand()


def test_exact_values_may_be_numpy_integers_and_leave_symbols_free():
    assert evaluate_exactly(tau * x.T @ x, {x: np.array([1, 2])}) == 5 * tau


def test_a_dimension_can_be_given_by_its_symbol():
    np.testing.assert_array_equal(evaluate(identity(), {trace(identity()): 2}), np.eye(2))


@pytest.mark.parametrize("how", [evaluate, evaluate_exactly])
@pytest.mark.parametrize(
    ("expression", "values", "message"),
    [
        (C @ x, {x: [1, 2]}, "no entry for C"),
        (C @ x, {x: [1, 2], C: [[1]]}, r"C must have shape \(2, 2\)"),
        (x, {x: 1}, "x must be a vector"),
        (x, {x: [[1, 2]]}, r"x must have shape \(1, 1\)"),
        (C, {C: [[1, 2], [3, 4]]}, "C must be symmetric"),
        (G, {G: [[1, 1], [0, 1]]}, "G must be orthogonal"),
        (inverse(A), {A: [[1, 1], [1, 1]]}, "A must be invertible"),
        (x / (x.T @ x), {x: [0, 0]}, "divides by zero"),
        (identity(), {}, "dimension d"),
        (x, {x: [1, 2], trace(identity()): 3}, "d is given as 3"),
    ],
)
def test_values_that_do_not_fit_are_refused(how, expression, values, message):
    with pytest.raises(ValueError, match=message):
        how(expression, values)


def test_what_each_arithmetic_cannot_hold_is_refused():
    with pytest.raises(TypeError, match="value of x must be exact"):
        evaluate_exactly(x, {x: [0.5]})
    with pytest.raises(ValueError, match="x must be finite"):
        evaluate(x, {x: [np.nan]})
    with pytest.raises(ValueError, match="no entry for τ"):
        evaluate(tau * x, {x: [1]})
    with pytest.raises(ValueError, match="not real"):
        evaluate(sympy.sqrt(tau), {tau: -1})
    with pytest.raises(TypeError, match="each key of values"):
        evaluate(x, {"x": [1]})
