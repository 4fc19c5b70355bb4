"""Section 3.1: the belief's mean moves as the learner does."""

from proofs.ledger import claim, main
from proofs.smtl_model import E, F, mu_predicted, next_state, state, tau, x, y


@claim("Mean update", "`μ⁻ = E[θ̂₊] = μ − τ(μᵀx − y)x`.")
def mean_update(proof):
    proof.identity("The step is affine: `θ̂₊ = Fθ̂ + τyx`", next_state, F @ state + tau * y * x)
    proof.identity("So `E[θ̂₊] = μ − τ(μᵀx − y)x`", E(next_state), mu_predicted)


if __name__ == "__main__":
    main(__name__)
