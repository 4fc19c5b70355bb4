"""R3: without feedback the uncertainty's volume shrinks at a bounded rate, whoever teaches."""

import sympy

from proofs import covariance_update, error_decomposition, lemma_3_8
from proofs.ledger import claim, main
from proofs.smtl_model import P_x, d, tau

i = sympy.Symbol("i", integer=True, nonnegative=True)
volume = sympy.Symbol("D", positive=True)  # det C₀
limit = d * volume ** (1 / d) * (1 - tau * P_x) ** (2 * i / d)


@claim(
    "R3, a limit without feedback",
    """If `τPₓ < 1`, every teacher without feedback has `Mᵢ ≥ d·(det C₀)^{1/d}·(1 − τPₓ)^{2i/d}`,
    however far it plans ahead.""",
)
def speed_limit(proof):
    proof.uses(covariance_update.corrected)
    proof.uses(lemma_3_8.spectrum)
    proof.uses(error_decomposition.fall_in_error)
    proof.textbook(
        "determinant of a product",
        "`det F = 1 − τn`, the product of the eigenvalues, so `det C₊ = (1 − τn)²det C`",
    )
    # The hypotheses become slacks: least = 1 − τPₓ > 0 and room = Pₓ − n ≥ 0.
    least, room = sympy.Symbol("a", positive=True), sympy.Symbol("b", nonnegative=True)
    largest_n = (1 - least) / tau
    proof.nonnegative(
        "For `n ≤ Pₓ` and `τPₓ < 1`, `(1 − τn)² ≥ (1 − τPₓ)²`",
        (1 - tau * (largest_n - room)) ** 2 - least**2,
    )
    proof.textbook("induction", "So `det Cᵢ ≥ (1 − τPₓ)²ⁱdet C₀`")
    proof.textbook("AM–GM", "On the eigenvalues, `Mᵢ ≥ tr Cᵢ ≥ d·(det Cᵢ)^{1/d}`")
    proof.identity(
        "Together these give the limit",
        d * (least ** (2 * i) * volume) ** (1 / d),
        limit.subs(P_x, largest_n),
    )


if __name__ == "__main__":
    main(__name__)
