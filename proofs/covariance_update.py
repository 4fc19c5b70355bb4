"""Section 3.1 and Algorithms 3.1 and 3.2: the last term of the covariance update is misprinted."""

from proofs.ledger import claim, main


@claim(
    "Covariance update, as printed",
    """`Cov(θ̂₊) = C − τCxxᵀ − τxxᵀC + τ²xᵀCxxᵀC` (§3.1 and Algorithm 3.2), or
    `Cov(θ̂₊) = C − τCxxᵀ − τxxᵀC + τ²xᵀCxxᵀ` (Algorithm 3.1).""",
    instead="The last term is a row vector. It should be a matrix, as in the next claim.",
)
def as_printed(proof):
    proof.ill_shaped()
    proof.example("They fit in one dimension, so take `x = −1`, `C = 2`, `τ = 1/2` and `μ = 0`")
    proof.refute()


@claim("Covariance update, corrected", "`Cov(θ̂₊) = C⁻ = C − τCxxᵀ − τxxᵀC + τ²(xᵀCx)xxᵀ`.")
def corrected(proof):
    proof.check("`θ̂₊ − μ⁻ = F(θ̂ − μ)`")


if __name__ == "__main__":
    main(__name__)
