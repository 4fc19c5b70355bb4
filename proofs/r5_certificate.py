"""R5: a certificate that the covariance's norm never grows."""

from proofs import kalman_update
from proofs.ledger import claim, main


@claim(
    "R5, the certificate",
    "`cI − C₊ = F(cI − C)F + cτ(2 − τn)xxᵀ + (C⁻x)(C⁻x)ᵀ/S ⪰ 0`.",
    letters="nonnegative number `c`",
    given="`τn ≤ 2` and `C ⪯ cI`",
)
def certificate(proof):
    proof.uses(kalman_update.best_gain)
    proof.check("`I − F² = τ(2 − τn)xxᵀ`")
    proof.check("So `cI − C⁻ = F(cI − C)F + cτ(2 − τn)xxᵀ ⪰ 0`")


@claim(
    "R5, monotone covariance",
    "`‖C₊‖ ≤ ‖C‖` with feedback, and `‖C⁻‖ ≤ ‖C‖` without.",
    given="`τn ≤ 2`",
)
def monotone(proof):
    proof.check("`C₊ = (I − Kxᵀ)C⁻(I − Kxᵀ)ᵀ + σ²KKᵀ ⪰ 0`")
    proof.textbook(
        "spectral theorem",
        "A covariance's norm is the least `c` with `C ⪯ cI`, so the certificate gives "
        "`‖C₊‖ ≤ ‖C‖` and `‖C⁻‖ ≤ ‖C‖`",
    )
    proof.uses(certificate)


if __name__ == "__main__":
    main(__name__)
