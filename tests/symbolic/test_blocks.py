"""Block matrices, and their inverses through the Schur complement."""

import numpy as np
import pytest
import sympy

from mtcontrol.symbolic import (
    IdentityError,
    ShapeError,
    blocks,
    det,
    evaluate,
    gradient,
    identity,
    inverse,
    latex,
    matrix,
    prove,
    prove_psd,
    substitute,
    vector,
)

A, B, D = matrix("A"), matrix("B", columns="m"), matrix("D", rows="m")
P, R = matrix("P", positive=True), matrix("R", rows="m", positive=True)
H, x, Id, Im = matrix("H", rows="m", columns="d"), vector("x"), identity(), identity("m")
M = blocks([[A, B], [H, D]])


def test_conditioning_a_joint_gaussian_gives_the_kalman_update():
    mixing = blocks([[Id, 0], [H, Im]])
    joint = mixing @ blocks([[P, 0], [0, R]]) @ mixing.T
    S = H @ P @ H.T + R
    K = P @ H.T @ inverse(S)
    assert joint == blocks([[P, P @ H.T], [H @ P, S]])
    assert prove_psd(joint).terms == ((blocks([[Id, H.T]]), P), (blocks([[0 * H, Im]]), R))
    precision = inverse(joint)
    assert prove(inverse(precision[0, 0]), (Id - K @ H) @ P) is None
    assert prove(-inverse(precision[0, 0]) @ precision[0, 1], K) is None
    assert prove(det(joint), det(S) * det((Id - K @ H) @ P)) is None


def test_an_inverse_assumes_a_block_and_its_schur_complement():
    assumed = prove(M @ M**-1, M**0)
    assert assumed.invertible == (D - H @ A**-1 @ B, A)
    prove(inverse(M)[0, 0], inverse(A - B @ D**-1 @ H))


@pytest.mark.parametrize(
    "square",
    [
        blocks([[0, x.T], [x, P]]),
        blocks([[0, B], [B.T, R]]),
        blocks([[P, B, x], [0, R, 0], [x.T, 0, 2]]),
    ],
    ids=str,
)
def test_the_inverse_and_the_determinant_are_those_of_numpy(square):
    values = {P: [[2, 1], [1, 3]], R: [[5, 2], [2, 1]], B: [[1, 2], [0, 3]], x: [1, -2]}
    numbers = evaluate(square, values)
    np.testing.assert_allclose(
        evaluate(inverse(square), values), np.linalg.inv(numbers), atol=1e-12
    )
    assert evaluate(det(square), values) == pytest.approx(np.linalg.det(numbers))


def test_a_product_with_one_block_is_that_block():
    assert blocks([[A, B]]) @ blocks([[x], [H @ x]]) == (A + B @ H) @ x
    assert blocks([[x], [1]]).T @ blocks([[x], [1]]) == x.T @ x + 1
    assert A @ blocks([[A, B]]) / 2 == blocks([[A @ A / 2, A @ B / 2]])


def test_blocks_are_printed_replaced_and_refuted():
    assert latex(substitute(M, {B: H.T})) == r"\begin{bmatrix} A & H^{\top } \\ H & D \end{bmatrix}"
    with pytest.raises(IdentityError, match=r"^false: left − right = \[\[A − Aᵀ, B − Hᵀ\]"):
        prove(M, M.T)


@pytest.mark.parametrize(
    ("build", "error", "message"),
    [
        (lambda: sympy.BlockMatrix([[A, B], [H, D]]), TypeError, r"write blocks\("),
        (lambda: prove(sympy.MatrixSymbol("X", 2, 2), A), TypeError, "with matrix and blocks"),
        (lambda: blocks([A, B]), TypeError, "rows must be a list of rows"),
        (lambda: blocks([[A, B], [H]]), ShapeError, "equally many"),
        (lambda: blocks([[A, H]]), ShapeError, "row 0 of rows must have one height"),
        (lambda: blocks([[A], [B]]), ShapeError, "column 0 of rows must have one width"),
        (lambda: blocks([[A, 0], [0, 0]]), ShapeError, "size is unknown"),
        (lambda: A + M, ShapeError, r"a \(d \+ m\) × \(d \+ m\) matrix"),
        (lambda: M @ blocks([[H], [A]]), ShapeError, "cannot multiply"),
        (lambda: M[2, 0], IndexError, "no block"),
        (lambda: M[0], TypeError, r"as in M\[0, 1\]"),
        (lambda: gradient(M, x), TypeError, "take one block"),
        (lambda: inverse(blocks([[A, A], [A, A]])), ValueError, "Schur complement"),
        (lambda: det(blocks([[B @ H, B], [H, H @ B]])), ValueError, "in every dimension"),
    ],
)
def test_bad_input_is_named(build, error, message):
    with pytest.raises(error, match=message):
        build()
