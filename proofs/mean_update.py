"""Section 3.1: the belief's mean moves as the learner does."""

from proofs.ledger import claim, main


@claim("Mean update", "`E[θ̂₊] = μ⁻ = μ − τ(μᵀx − y)x`.")
def mean_update(proof):
    proof.check("The step is affine: `θ̂₊ = Fθ̂ + τyx`")


if __name__ == "__main__":
    main(__name__)
