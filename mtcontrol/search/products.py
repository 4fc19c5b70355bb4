"""Products with a pool for which the libraries have no quick call."""

from __future__ import annotations

import numpy as np

from mtcontrol._plumbing.compiling import (
    Indices,
    Matrix,
    Vector,
    compiled_at_once,
    compiled_in_any_order,
)


@compiled_in_any_order
def two_products(X: Matrix, a: Vector, b: Vector) -> Matrix:
    """Xa and Xb, shape (2, N).

    The time goes into waiting for memory. So both sums use a row while it is at hand, and four
    distant rows are read together, which lets the processor fetch them side by side.
    """
    products, last, quarter = np.empty((2, len(X))), len(X) - 1, (len(X) + 3) // 4
    for i in range(quarter):
        j, k, m = min(i + quarter, last), min(i + 2 * quarter, last), min(i + 3 * quarter, last)
        ai = aj = ak = am = bi = bj = bk = bm = 0.0
        for c in range(X.shape[1]):
            ai, bi = ai + X[i, c] * a[c], bi + X[i, c] * b[c]
            aj, bj = aj + X[j, c] * a[c], bj + X[j, c] * b[c]
            ak, bk = ak + X[k, c] * a[c], bk + X[k, c] * b[c]
            am, bm = am + X[m, c] * a[c], bm + X[m, c] * b[c]
        products[0, i], products[0, j], products[0, k], products[0, m] = ai, aj, ak, am
        products[1, i], products[1, j], products[1, k], products[1, m] = bi, bj, bk, bm
    return products


@compiled_at_once
def sparse_quadratic_forms(starts: Indices, columns: Indices, entries: Vector, A: Matrix) -> Vector:
    """xᵀAx for each row of a CSR matrix, from the entries of A that its words pick out."""
    forms = np.zeros(len(starts) - 1)
    for row in range(len(forms)):
        for i in range(starts[row], starts[row + 1]):
            for j in range(starts[row], starts[row + 1]):
                forms[row] += entries[i] * A[columns[i], columns[j]] * entries[j]
    return forms
