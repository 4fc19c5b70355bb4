"""Lemma 3.9: the spectrum of the measurement factor, the paper's matrix T."""

from proofs.ledger import claim, main
from proofs.lemma_3_8 import AT_MOST_ONE, all_ones_but

FACTOR = "`U = I − xxᵀC⁻/S`"


@claim(
    "Lemma 3.9, in two or more dimensions",
    """All eigenvalues of `U`, the paper's `Tᵢ`, are one, but for a single `λ` with `0 < λ ≤ 1`. So
    `ρ(U) = 1`.""",
    where=f"{FACTOR}, `λ = σ²/S`",
    given="`d ≥ 2`",
)
def spectrum(proof):
    proof.check("`1 − λ = xᵀC⁻x/S ≥ 0`")
    all_ones_but(proof, "U", so="`ρ(U) = 1`")


@claim(
    "Lemma 3.9, in one dimension",
    "`ρ(U) = 1` in one dimension too.",
    where=FACTOR,
    instead=AT_MOST_ONE,
)
def one_dimension(proof):
    proof.example("Take `C = 1`, `x = 1`, `σ = 1` and `τ = 1/2`")
    proof.refute()


if __name__ == "__main__":
    main(__name__)
