"""R5: a certificate that the covariance's norm never grows."""

import sympy

from proofs import kalman_update
from proofs.ledger import claim, main
from proofs.smtl_model import C, C_predicted, C_updated, F, Id, S, n, tau, x

SEMIDEFINITE = "sums and congruences of semidefinite matrices"

c = sympy.Symbol("c", nonnegative=True)
carried = F @ (c * Id - C) @ F
taught = c * tau * (2 - tau * n) * x @ x.T
measured = (C_predicted @ x) @ (C_predicted @ x).T / S


@claim(
    "R5, the certificate",
    "For every number `c`, `cI − C₊ = F(cI − C)F + cτ(2 − τn)xxᵀ + (C⁻x)(C⁻x)ᵀ/S`.",
)
def certificate(proof):
    proof.uses(kalman_update.best_gain)
    proof.identity("`I − F² = τ(2 − τn)xxᵀ`", Id - F @ F, tau * (2 - tau * n) * x @ x.T)
    proof.identity(
        "So `cI − C⁻ = F(cI − C)F + cτ(2 − τn)xxᵀ`", c * Id - C_predicted, carried + taught
    )
    proof.identity(
        "The feedback adds `(C⁻x)(C⁻x)ᵀ/S`", c * Id - C_updated, carried + taught + measured
    )


@claim(
    "R5, monotone covariance",
    "If `τn ≤ 2`, then `‖C₊‖ ≤ ‖C‖`, with feedback or without.",
)
def monotone(proof):
    proof.uses(certificate)
    proof.textbook(
        SEMIDEFINITE,
        "With `c = ‖C‖` and `τn ≤ 2`, each term of the certificate is positive semidefinite, so "
        "`0 ⪯ C₊ ⪯ cI`. Without feedback the last term is absent",
    )


if __name__ == "__main__":
    main(__name__)
