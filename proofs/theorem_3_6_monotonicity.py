"""Theorem 3.6, second part: ‖C‖ never grows. The printed proof has a gap, which R5 fills."""

from proofs import r5_certificate
from proofs.ledger import claim, main


@claim("Theorem 3.6, monotonicity", "`ρ(C₊) ≤ ρ(C)`.", given="`τPₓ ≤ 2` and `n ≤ Pₓ`")
def monotonicity(proof):
    proof.check("`2 − τn = (2 − τPₓ) + τ(Pₓ − n) ≥ 0`")
    proof.uses(r5_certificate.monotone)
    proof.textbook(
        "spectral theorem",
        "The spectral radius `ρ` of a covariance equals its norm, so `ρ(C₊) ≤ ρ(C)`",
    )


@claim(
    "The step to (3.13)",
    "The spectral radius is submultiplicative: `ρ(AB) ≤ ρ(A)ρ(B)`.",
    letters="matrices `A`, `B`",
    instead="R5 proves Theorem 3.6 without this step.",
)
def submultiplicative(proof):
    proof.example("Take `A = ((0, 1), (0, 0))` and `B = Aᵀ`")
    proof.refute()


@claim(
    "Beyond Theorem 3.6: every direction",
    "`C₊ ⪯ C`: the variance grows in no direction. The paper does not claim this.",
    given="`τn ≤ 2`",
    instead="The variance can grow in some directions, but the largest variance, `‖C‖`, cannot.",
)
def every_direction(proof):
    proof.example("Take `C = ((1, 0), (0, 0))`, `x = (1, 1)`, `τ = 1/2` and any `σ`")
    proof.refute()


@claim(
    "Beyond Theorem 3.6: any rate",
    "`‖C₊‖ ≤ ‖C‖` at any rate. The paper does not claim this.",
    instead="The theorem's bound on the rate is needed.",
)
def any_rate(proof):
    proof.example("Take `C = 1`, `x = 1`, `τ = 3` and `σ = 2`")
    proof.refute()


if __name__ == "__main__":
    main(__name__)
