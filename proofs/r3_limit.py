"""R3: without feedback the uncertainty's volume shrinks at a bounded rate, whoever teaches."""

from proofs import covariance_update, error_decomposition
from proofs.ledger import claim, main

LIMIT = "d(det C₀)^{1/d}(1 − τPₓ)^{2i/d}"


@claim(
    "R3, a limit without feedback",
    f"Every teacher without feedback has `Mᵢ ≥ {LIMIT}`, however far it plans ahead.",
    where="`λ = 1 − τn`",
    given="`τPₓ < 1` and `n ≤ Pₓ`",
)
def speed_limit(proof):
    proof.uses(covariance_update.corrected)
    proof.uses(error_decomposition.fall_in_error)
    proof.check("`det F = λ`, and `det C⁻ = λ²det C`")
    proof.check("`λ² − (1 − τPₓ)² = τ(Pₓ − n)(τ(Pₓ − n) + 2(1 − τPₓ)) ≥ 0`")
    proof.textbook("induction", "So `det Cᵢ ≥ (1 − τPₓ)²ⁱdet C₀`")
    proof.textbook("AM–GM", f"`Mᵢ ≥ tr Cᵢ ≥ d(det Cᵢ)^{{1/d}}`, so `Mᵢ ≥ {LIMIT}`")


if __name__ == "__main__":
    main(__name__)
