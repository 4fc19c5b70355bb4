"""AMT, equations (15) and (16): the graph's weights and its normalised matrix."""

import sympy
from sympy import Eq, Matrix, Rational

from mtcontrol.symbolic import inverse, matrix
from proofs.ledger import claim, main

adjacency = matrix("Â", symmetric=True)
root = matrix("R", symmetric=True, invertible=True)  # the square root of D
normalised = inverse(root) @ adjacency @ inverse(root)


@claim(
    "AMT (15), as printed",
    "`exp(−γ‖xᵢ − xⱼ‖²)` is a distance, by which to find nearest neighbours.",
    instead="It is a similarity: the nearest neighbours have the largest values.",
)
def not_a_distance(proof):
    gamma, gap = sympy.Symbol("γ", positive=True), sympy.Symbol("a", nonnegative=True)
    kernel = sympy.exp(-gamma * gap)
    proof.positive("It falls as the points move apart", -sympy.diff(kernel, gap))
    proof.refute("From a point to itself it is 1, not 0", Eq(kernel.subs(gap, 0), 0))


@claim(
    "AMT (16), as printed",
    "`L = D^{−1/2}ÂD^{1/2}` is symmetric.",
    instead="`L = D^{−1/2}ÂD^{−1/2}`.",
)
def not_symmetric(proof):
    path = Matrix([[1, 1, 0], [1, 1, 1], [0, 1, 1]])
    half_power = sympy.diag(*(path * sympy.ones(3, 1)).applyfunc(sympy.sqrt))
    printed = half_power.inv() * path * half_power
    proof.exact(
        "On a path of three nodes with self-loops, `L₁₂² = 3/2` and `L₂₁² = 2/3`",
        (printed[0, 1] ** 2, printed[1, 0] ** 2),
        (Rational(3, 2), Rational(2, 3)),
    )
    proof.refute("So `L` is not symmetric", Eq(printed[0, 1], printed[1, 0]))


@claim(
    "AMT (16), corrected",
    "`L = D^{−1/2}ÂD^{−1/2}` is symmetric, and is similar to the random walk `D⁻¹Â`.",
)
def corrected(proof):
    proof.identity("With `R = D^{1/2}`, `Lᵀ = L`", normalised.T, normalised)
    proof.identity(
        "`R⁻¹LR = D⁻¹Â`", inverse(root) @ normalised @ root, inverse(root @ root) @ adjacency
    )


if __name__ == "__main__":
    main(__name__)
