import numpy as np
import pytest
import sympy

from mtcontrol.symbolic import (
    ShapeError,
    evaluate,
    gradient,
    identity,
    inverse,
    jacobian,
    matrix,
    prove,
    squared_norm,
    trace,
    vector,
)

x, a, t = vector("x"), vector("a"), sympy.Symbol("t")
A, P, H = matrix("A"), matrix("P", symmetric=True), matrix("H", rows="m", columns="d")
rng = np.random.default_rng(0)
root = rng.normal(size=(3, 3))
VALUES = {x: rng.normal(size=3), a: rng.normal(size=3), t: 0.7, P: root @ root.T}
VALUES |= {A: rng.normal(size=(3, 3)), H: rng.normal(size=(2, 3))}


def change_along(function, variable, step):
    at = [VALUES | {variable: VALUES[variable] + h * step} for h in (1e-6, -1e-6)]
    return (evaluate(function, at[0]) - evaluate(function, at[1])) / 2e-6


def test_the_gradient_and_hessian_of_a_quadratic_form():
    prove(gradient(x.T @ A @ x, x), (A + A.T) @ x)
    prove(jacobian(gradient(x.T @ A @ x, x), x), A + A.T)
    prove(gradient(a.T @ a, x), 0)


def test_the_kalman_gain_makes_the_gradient_of_the_trace_vanish():
    K, R = matrix("K", columns="m"), matrix("R", rows="m", symmetric=True)
    after = (identity() - K @ H) @ P @ (identity() - K @ H).T + K @ R @ K.T
    prove(gradient(trace(after), K), 2 * (K @ (H @ P @ H.T + R) - P @ H.T))


@pytest.mark.parametrize("variable", [x, A, P, H, t], ids=str)
@pytest.mark.parametrize(
    "function",
    [
        squared_norm(H @ x) * (a.T @ A @ P @ x) * t,
        sympy.log(1 + sympy.exp(a.T @ A.T @ x)) / (t + x.T @ P @ x),
        trace(A @ P @ A @ H.T @ H) + trace(inverse(A)),
        x.T @ inverse(H.T @ H + t * P + A) @ a,
        trace(inverse(P + t * x @ a.T)) ** 2,
        a.T @ inverse(A + (x.T @ x) * inverse(P + t * A)) @ x,
    ],
    ids=range(6),
)
def test_a_gradient_equals_finite_differences(function, variable):
    step = np.random.default_rng(1).normal(size=np.shape(VALUES[variable]))
    step = step + step.T if variable is P else step
    slope = np.sum(evaluate(gradient(function, variable), VALUES) * step)
    assert slope == pytest.approx(change_along(function, variable, step), rel=1e-5, abs=1e-8)


def test_a_jacobian_equals_finite_differences():
    function, step = H @ x * (a.T @ x) + H @ a / (x.T @ P @ x), np.array([1.0, -2.0, 0.5])
    J = evaluate(jacobian(function, x), VALUES)
    np.testing.assert_allclose(J @ step, change_along(function, x, step), rtol=1e-6)


def test_sympys_diff_sees_a_scalar_wherever_it_is():
    W = inverse(A + t * identity())
    prove(sympy.diff(t**2 * x, t, t), 2 * x)
    prove(sympy.diff(W, t), -W @ W)
    prove(sympy.diff(x.T @ W @ x, t), -x.T @ W @ W @ x)
    prove(sympy.diff(trace(W), t, 2), 2 * trace(W**3))


@pytest.mark.parametrize(
    ("build", "error", "message"),
    [
        (lambda: sympy.diff(x.T @ A @ x, x), ValueError, r"gradient\(f, x\)"),
        (lambda: sympy.diff(A @ x, x), TypeError, r"jacobian\(f, x\)"),
        (lambda: sympy.trace(A), ValueError, "trace or squared_norm from mtcontrol"),
        (lambda: gradient(A @ x, x), ShapeError, "write jacobian"),
        (lambda: gradient(x.T @ x, 2 * x), TypeError, "variable must be"),
        (lambda: jacobian(A @ x, A), ShapeError, "variable must be a vector"),
        (lambda: gradient(trace(P), matrix("P")), ValueError, "another P"),
        (lambda: gradient(t, matrix("G", orthogonal=True)), ValueError, "orthogonal"),
    ],
)
def test_what_cannot_be_done_says_what_to_write(build, error, message):
    with pytest.raises(error, match=message):
        build()
