"""The filter for an unknown rate, whose state is z = (θ̂, τ), and the merging of a bank of them."""

from proofs.ledger import NO_NOTATION, claim, main


@claim(
    "Unknown rate: the moments of a step",
    """Let the unknown rate `τ` have the mean `t`, and let `g₁` and `g₂` be any two entries of the
    loss's gradient. Their products with the rate have `E[τg₁] = tm₁ + c₁` and
    `Cov(τg₁, τg₂) = (t² + s)Cov(g₁, g₂) + t(m₁c₂ + c₁m₂) + sm₁m₂ + c₁c₂`. Any entry `z` of the
    state has `Cov(z, τg₁) = t·Cov(z, g₁) + m₁·Cov(z, τ)`.""",
    notation=NO_NOTATION,
    letters="numbers `t`, `m₁`, `m₂`, `n`, `l₁`, `l₂`, `l₃`, `l₄`, `l₅`, `l₆`, `ζ₁`, `ζ₂`, `ζ₃`",
    where="""`ζ₁ ∼ N`, `ζ₂ ∼ N`, `ζ₃ ∼ N`, `τ = t + l₁ζ₁`, `g₁ = m₁ + l₂ζ₁ + l₃ζ₂`,
    `g₂ = m₂ + l₄ζ₁ + l₅ζ₂ + l₆ζ₃`, `z = n + l₄ζ₁ + l₅ζ₂ + l₆ζ₃`, `s = Var(τ)`, `c₁ = Cov(τ, g₁)`,
    `c₂ = Cov(τ, g₂)`""",
    given="The rate, the gradient and the state are jointly Gaussian",
)
def product_moments(proof):
    proof.textbook(
        "Cholesky factor",
        "Three jointly Gaussian numbers can be written as their means plus a triangular matrix "
        "times independent standard normal numbers. No formula involves both `z` and `g₂`, so `z` "
        "may have the same form as `g₂`",
    )
    proof.check("`E[τ] = t`, `E[g₁] = m₁` and `E[g₂] = m₂`")


@claim(
    "Unknown rate: the prediction",
    """Let the rate have the mean `t`, the variance `s`, and the covariance `p` with the weights.
    The gradient has the mean `m`. It includes `λ` times the weights (weight decay), so its Jacobian
    in them is `H`. By the previous claim, the rate times the gradient has the covariance `V`, and
    its covariance with the weights is `W`. After the step the weights have the covariance
    `C − W − Wᵀ + V = C − t(HC + CH) + (t² + s)HCH + mbᵀ + bmᵀ + ccᵀ`. Computing this needs no
    product of two matrices, as `C − t(HC + CH) + (t² + s)HCH = kC + xaᵀ + axᵀ`.""",
    notation=NO_NOTATION,
    letters="numbers `t`, `s`, `λ`; vectors `x`, `m`, `p`; symmetric matrix `C`",
    where="""`H = xxᵀ + λI`, `c = Hp`, `W = tCH + pmᵀ`,
    `V = (t² + s)HCH + t(mcᵀ + cmᵀ) + smmᵀ + ccᵀ`, `b = tc + sm/2 − p`, `k = (1 − tλ)² + sλ²`,
    `a = ((t² + s)λ − t)Cx + (t² + s)(xᵀCx)x/2`""",
)
def prediction(proof):
    proof.check("`HCH = (xᵀCx)xxᵀ + λ(Cxxᵀ + xxᵀC) + λ²C`")


@claim(
    "Merging two filters",
    """Two filters have the means `μ₁` and `μ₂`, and the first has the probability `p`. About any
    point `m`, the second moment of these means is `Q = Q[m ← μ] + (μ − m)(μ − m)ᵀ`. So the merged
    mean `μ` has the least mean squared error: `tr Q ≥ tr(Q[m ← μ])`. More filters are merged two at
    a time.""",
    notation=NO_NOTATION,
    letters="number `p`; vectors `μ₁`, `μ₂`, `m`",
    where="`μ = pμ₁ + (1 − p)μ₂`, `Q = p(μ₁ − m)(μ₁ − m)ᵀ + (1 − p)(μ₂ − m)(μ₂ − m)ᵀ`",
)
def merging(proof):
    proof.check("`tr Q − tr(Q[m ← μ]) = ‖μ − m‖² ≥ 0`")


if __name__ == "__main__":
    main(__name__)
