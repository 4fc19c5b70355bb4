"""Algorithm 3.2, line 6: the Kalman gain is the best gain, and the Joseph form its covariance."""

import sympy

from mtcontrol.symbolic import expectation, substitute, vector
from proofs import covariance_update, mean_update
from proofs.ledger import claim, main
from proofs.smtl_model import (
    C_predicted,
    C_updated,
    E,
    Id,
    K,
    S,
    mu_predicted,
    next_state,
    sigma,
    x,
)

noise = sympy.Symbol("w", real=True)
gain = vector("k")  # any gain at all
innovation = next_state.T @ x + noise - mu_predicted.T @ x
error = next_state - (mu_predicted + gain * innovation)
joseph = (Id - gain @ x.T) @ C_predicted @ (Id - gain @ x.T).T + sigma**2 * gain @ gain.T


def E_both(expression):
    """The expectation over the learner's weights and the independent noise of the feedback."""
    return E(expectation(expression, noise, mean=0, covariance=sigma**2))


@claim(
    "Kalman update",
    """The estimate `μ⁻ + k(s − xᵀμ⁻)` is unbiased, and its error has the covariance
    `(I − kxᵀ)C⁻(I − kxᵀ)ᵀ + σ²kkᵀ`. That is least at `k = K`, where it is `C₊ = C⁻ − SKKᵀ`.""",
)
def best_gain(proof):
    proof.uses(mean_update.mean_update)
    proof.uses(covariance_update.corrected)
    proof.identity("The innovation `s − xᵀμ⁻` has variance `S`", E_both(innovation**2), S)
    proof.identity("For any gain `k`, the error has mean 0", E_both(error), 0)
    proof.identity("Its covariance is the Joseph form", E_both(error @ error.T), joseph)
    proof.identity(
        "Completing the square, that is `C⁻ − SKKᵀ + S(k − K)(k − K)ᵀ`",
        joseph,
        C_updated + S * (gain - K) @ (gain - K).T,
    )
    proof.identity("At `k = K` the last term is gone", substitute(joseph, {gain: K}), C_updated)


if __name__ == "__main__":
    main(__name__)
