"""R2: where no example fits the target exactly, a pinned learner cannot come to rest on it."""

from proofs.ledger import claim, main


@claim(
    "R2, a floor",
    """Let `m` bound the believed error both before and after a step. Every teacher without
    feedback has `m ≥ τδ/(2 + τ√Pₓ)`. The learner's own error obeys the same bound across every
    example on every path, with or without feedback.""",
    letters="positive number `δ`; nonnegative number `m`",
    given="""pinned examples, all with `n ≤ Pₓ` and `δ ≤ |r|`; and a bound on the error before and
    after a step, `‖e‖ ≤ m` and `‖μ⁻ − θ‖ ≤ m`""",
)
def cannot_rest(proof):
    proof.check("`μ⁻ − μ = τ(r − eᵀx)x`, and in the same way `θ̂₊ − θ̂ = τ(r − (θ̂ − θ)ᵀx)x`")
    proof.textbook("triangle inequality", "The first coordinate of `x` is 1, so `τ|r − eᵀx| ≤ 2m`")
    proof.textbook("Cauchy–Schwarz", "`|eᵀx| ≤ m√Pₓ`, so `δ ≤ 2m/τ + m√Pₓ`")
    proof.check("`m − τδ/(2 + τ√Pₓ) = τ(2m/τ + m√Pₓ − δ)/(2 + τ√Pₓ) ≥ 0`")


if __name__ == "__main__":
    main(__name__)
