"""Theorem 3.6, second part: ‖C‖ never grows. The printed proof has a gap, which R5 fills."""

from sympy import Matrix, Rational

from mtcontrol.symbolic import evaluate_exactly
from proofs import r5_certificate
from proofs.ledger import claim, main
from proofs.smtl_model import C, C_updated, sigma, tau, x


def spectral_radius(A):
    return max(abs(value) for value in A.eigenvals())


@claim("Theorem 3.6, monotonicity", "If `τPₓ ≤ 2`, then `‖C₊‖ ≤ ‖C‖`.")
def monotonicity(proof):
    proof.uses(r5_certificate.monotone)
    proof.textbook(
        "spectral theorem", "The paper's measure of `C`, its spectral radius, equals `‖C‖`"
    )


@claim(
    "The step to (3.13)",
    "The spectral radius is submultiplicative: `ρ(AB) ≤ ρ(A)ρ(B)`.",
    instead="R5 proves the theorem without it.",
)
def submultiplicative(proof):
    A = Matrix([[0, 1], [0, 0]])
    radii = [spectral_radius(product) for product in (A, A.T, A * A.T)]
    proof.exact(
        "For `A` with rows `(0, 1)` and `(0, 0)`, `ρ(A) = ρ(Aᵀ) = 0` and `ρ(AAᵀ) = 1`",
        radii,
        [0, 0, 1],
    )
    proof.refute("The product has the larger radius", radii[2] <= radii[0] * radii[1])


@claim(
    "Beyond Theorem 3.6: every direction",
    "If `τPₓ ≤ 2`, then `C₊ ⪯ C`: the variance grows in no direction. The paper claims less.",
    instead="Only the largest variance, `‖C‖`, cannot grow.",
)
def every_direction(proof):
    before = Matrix([[1, 0], [0, 0]])
    after = evaluate_exactly(C_updated, {C: before, x: [1, 1], tau: Rational(1, 2)})
    proof.exact(
        "For any `σ > 0`, `C = diag(1, 0)`, `x = (1, 1)` and `τ = 1/2` give a `C₊` with entries "
        "`±1/4`",
        after,
        Matrix([[1, -1], [-1, 1]]) / 4,
    )
    proof.refute("The second variance grows from 0", after[1, 1] <= before[1, 1])


@claim(
    "Beyond Theorem 3.6: any rate",
    "`‖C₊‖ ≤ ‖C‖` at any rate. The paper claims less.",
    instead="The hypothesis `τPₓ ≤ 2` is needed.",
)
def any_rate(proof):
    after = evaluate_exactly(C_updated, {C: [[1]], x: [1], tau: 3, sigma: 2})[0]
    proof.exact("With `d = 1`, `C = x = 1`, `τ = 3` and `σ² = 4`, `C₊ = 2`", after, 2)
    proof.refute("The variance doubles", after <= 1)


if __name__ == "__main__":
    main(__name__)
