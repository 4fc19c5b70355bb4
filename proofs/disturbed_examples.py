"""The greedy objective 2U − ‖x‖²V, averaged over a disturbed example."""

import sympy
from sympy import exp

from mtcontrol.symbolic import expectation, identity, matrix, trace, vector
from proofs.ledger import claim, main

v = sympy.Symbol("v", positive=True)


@claim(
    "A noisy rotation",
    """If `ξ` becomes `Mξ` with `M = I + (cos z − 1)A + sin z·B` and `z ~ N(0, v)`, a quadratic form
    `U` becomes on average `NᵀUN + (1 − exp(−v))²·AᵀUA/2 + (1 − exp(−2v))·BᵀUB/2`, where
    `N = I + (exp(−v/2) − 1)A`.""",
)
def rotation(proof):
    cos, sin = sympy.symbols("cos sin", real=True)
    A, B, U = matrix("A"), matrix("B"), matrix("U", symmetric=True)
    proof.textbook(
        "the normal characteristic function",
        "`E cos kz = exp(−k²v/2)`, and whatever is odd in `z` has the mean 0. So `cos z` and "
        "`sin z` are uncorrelated, and their squares follow from `cos 2z`",
    )
    # Every exponential is a power of this one.
    g = sympy.Symbol("g", positive=True)
    proof.identity("With `g = exp(−v/2)`, `E cos 2z = g⁴`", exp(-v / 2) ** 4, exp(-2 * v))
    M, mean = identity() + (cos - 1) * A + sin * B, identity() + (g - 1) * A
    inner = expectation(M.T @ U @ M, sin, mean=0, covariance=(1 - g**4) / 2)
    proof.identity(
        "Average over both",
        expectation(inner, cos, mean=g, covariance=(1 + g**4) / 2 - g**2),
        mean.T @ U @ mean + (1 - g**2) ** 2 / 2 * A.T @ U @ A + (1 - g**4) / 2 * B.T @ U @ B,
    )


@claim(
    "Noise on the example",
    """Let `ε ~ N(0, Σ)` change `U` by `2bᵀε + εᵀZε`, and `V` by `2aᵀε + εᵀWε`. Then `2U − nV` gains
    on average `−tr Σ·V − n tr WΣ − 4xᵀΣa`, and the constant
    `2 tr ZΣ − tr Σ tr WΣ − 2 tr ΣWΣ`.""",
)
def additive_noise(proof):
    U, V, s = sympy.symbols("U V s", real=True)
    x, a, b, eps = vector("x"), vector("a"), vector("b"), vector("ε")
    Z, W, Sigma = (matrix(name, symmetric=True) for name in ("Z", "W", "Σ"))
    n = x.T @ x
    # The factor s on ε tells the degrees apart.
    disturbed = 2 * (U + 2 * s * (b.T @ eps) + s**2 * (eps.T @ Z @ eps)) - (
        (x + s * eps).T @ (x + s * eps)
    ) * (V + 2 * s * (a.T @ eps) + s**2 * (eps.T @ W @ eps))
    degree = sympy.Poly(sympy.expand(disturbed), s).all_coeffs()[::-1]
    proof.identity("The part without `ε` is `2U − nV`", degree[0], 2 * U - n * V)
    proof.identity(
        "The mean of the part of degree 2",
        expectation(degree[2], eps, mean=0, covariance=Sigma),
        2 * trace(Z @ Sigma) - trace(Sigma) * V - n * trace(W @ Sigma) - 4 * (x.T @ Sigma @ a),
    )
    proof.identity("The part of degree 4", degree[4], -(eps.T @ eps) * (eps.T @ W @ eps))
    proof.textbook(
        "Isserlis's theorem",
        "The odd degrees have the mean 0, and `E εᵀε·εᵀWε = tr Σ tr WΣ + 2 tr ΣWΣ`",
    )


if __name__ == "__main__":
    main(__name__)
