"""Section 4.2.1: an imperfect map acts as process noise.

x is the example as a perfect map would deliver it. The learner sees x + δ; the paper's r is δ.
"""

from proofs.ledger import claim, main

PAPERS_NOISE = "`B = xδᵀ + δxᵀ + δδᵀ`"
NOISY = "`C⁻ = FCF + Σ`"


@claim(
    "Process noise, as the paper defines it",
    """The paper calls `B` the process noise. If it were, a learner whose example is disturbed by
    `δ` would have `θ̂₊[x ← x + δ] = Fθ̂ + τyx + B`.""",
    letters="vector `δ`",
    where=PAPERS_NOISE,
    instead="""`B` is a matrix, and the noise must be a vector. The paper's equation is right, and
    only marks the wrong part of it as the noise. The next claim gives the whole noise.""",
)
def as_defined(proof):
    proof.ill_shaped()
    proof.example("They fit in one dimension: take `θ̂ = 0`, `x = 1`, `δ = 1`, `y = 1`, `τ = 1/2`")
    proof.refute()
    proof.check(
        "Including the factors that the paper prints around `B` is not enough: "
        "`θ̂₊[x ← x + δ] ≠ θ̂₊ − τBθ̂`"
    )


@claim(
    "Process noise, corrected",
    """`θ̂₊[x ← x + δ] = Fθ̂ + τyx − τBθ̂ + τyδ`. If the last two terms are modelled as an independent
    noise `v`, then `Cov(θ̂₊ + v) = FCF + Σ`.""",
    letters="vectors `δ`, `v`; symmetric matrix `Σ`",
    where=f"{PAPERS_NOISE}, `v ∼ (0, Σ)`",
)
def corrected(proof):
    proof.check("`(x + δ)(x + δ)ᵀ = xxᵀ + B`")


@claim(
    "Beyond Theorem 3.6: process noise",
    "`‖C₊‖ ≤ ‖C‖` with process noise too. The paper does not claim this.",
    letters="symmetric matrix `Σ`",
    where=NOISY,
    given="`τn ≤ 2` and `Σ ⪰ 0`",
    instead="The norm can grow by that of `Σ`, and by no more.",
)
def not_monotone(proof):
    proof.example("Take `C = 0`, `x = 1`, `Σ = 1`, `σ = 1` and `τ = 1`")
    proof.refute()


@claim(
    "Growth under process noise",
    "`C₊ ⪯ (c + q)I`. The least such `c` and `q` are the norms of `C` and `Σ`.",
    letters="symmetric matrix `Σ`; nonnegative numbers `c`, `q`",
    where=NOISY,
    given="`τn ≤ 2`, `C ⪯ cI` and `0 ⪯ Σ ⪯ qI`",
)
def bounded_growth(proof):
    proof.check("`(c + q)I − C₊ = F(cI − C)F + cτ(2 − τn)xxᵀ + (qI − Σ) + SKKᵀ ⪰ 0`")


if __name__ == "__main__":
    main(__name__)
