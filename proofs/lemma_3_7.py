"""Lemma 3.7: the Riccati recursion holds once F has its τ."""

from proofs.ledger import claim, main


@claim(
    "Lemma 3.7, as printed",
    "`C₊ = F′CF′ᵀU`, where `U` is the paper's `Tᵢ`.",
    where="`F′ = I − xxᵀ`, `U = I − xxᵀF′CF′/(xᵀF′CF′x + σ²)`",
    instead="`F′` lacks the rate. It should be `F`.",
)
def as_printed(proof):
    proof.example("Take `C = 1`, `x = 1`, `σ = 1` and `τ = 1/2`")
    proof.refute()


@claim(
    "Lemma 3.7, corrected",
    "The Joseph form of Algorithm 3.2 is `(I − Kxᵀ)C⁻(I − Kxᵀ)ᵀ + σ²KKᵀ = FCFᵀU = C₊`.",
    where="`U = I − xxᵀFCF/(xᵀFCFx + σ²)`",
)
def corrected(proof):
    proof.check("`U = (I − Kxᵀ)ᵀ`")


if __name__ == "__main__":
    main(__name__)
