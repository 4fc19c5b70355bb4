"""Algorithm 3.2, line 6: the Kalman gain is the best gain, and the Joseph form its covariance."""

from proofs import covariance_update, mean_update
from proofs.ledger import claim, main

ESTIMATE = "`ι = s − xᵀμ⁻`, `ε = θ̂₊ − (μ⁻ + kι)`"


@claim(
    "Kalman update",
    """With any gain `k`, the estimate's error has `E[ε] = 0` and
    `Cov(ε) = (I − kxᵀ)C⁻(I − kxᵀ)ᵀ + σ²kkᵀ`. The best gain is `K`, since `Cov(ε) ⪰ C₊` and
    `Cov(ε)[k ← K] = C₊`.""",
    letters="vector `k`",
    where=ESTIMATE,
    given="`S > 0`",
)
def best_gain(proof):
    proof.uses(mean_update.mean_update)
    proof.uses(covariance_update.corrected)
    proof.check("The innovation has `Var(ι) = S`")
    proof.check("Completing the square, `Cov(ε) − C₊ = S(k − K)(k − K)ᵀ ⪰ 0`")


if __name__ == "__main__":
    main(__name__)
