"""The filter for an unknown rate, whose state is z = (θ̂, τ), and the merging of a bank of them."""

from proofs.ledger import NO_NOTATION, claim, main


@claim(
    "Unknown rate: the moments of a step",
    """The product `u` of the rate `τ` and the residual `q` has `E[u] = t·r + c` and
    `Var(u) = t²Var(q) + 2t·rc + r²Var(τ) + Var(q)Var(τ) + c²`. Any entry `z` of the state has
    `Cov(z, u) = t·Cov(z, q) + r·Cov(z, τ)`.""",
    notation=NO_NOTATION,
    letters="numbers `t`, `r`, `m`, `l₁`, `l₂`, `l₃`, `l₄`, `l₅`, `l₆`, `ζ₁`, `ζ₂`, `ζ₃`",
    where="""`ζ₁ ∼ N`, `ζ₂ ∼ N`, `ζ₃ ∼ N`, `τ = t + l₁ζ₁`, `q = r + l₂ζ₁ + l₃ζ₂`,
    `z = m + l₄ζ₁ + l₅ζ₂ + l₆ζ₃`, `u = τq`, `c = Cov(τ, q)`""",
    given="`τ`, `q` and `z` are jointly Gaussian",
)
def product_moments(proof):
    proof.textbook(
        "Cholesky factor",
        "Three jointly Gaussian numbers are a triangular mix of independent standard normal ones",
    )
    proof.check("`E[τ] = t` and `E[q] = r`")


@claim(
    "Unknown rate: the prediction",
    """A state `z` with `Cov(z) = P`, `Cov(z, u) = v` and `Var(u) = V` steps to one with
    `Cov(z − uh) = P − hvᵀ − vhᵀ + Vhhᵀ`.""",
    notation=NO_NOTATION,
    letters="number `u`; positive number `V`; vectors `h`, `v`, `z⊥`; symmetric matrix `P`",
    where="`u ∼ (0, V)`, `z⊥ ∼ (0, P − vvᵀ/V)`, `z = z⊥ + vu/V`",
)
def prediction(proof):
    proof.check("The state is its regression on `u`, plus a rest with `Cov(z⊥, u) = 0`")


@claim(
    "Merging two filters",
    """About any point `m`, the second moment is `Q = Q[m ← μ] + (μ − m)(μ − m)ᵀ`. So the merged
    mean `μ` is the best: `tr Q ≥ tr(Q[m ← μ])`. More filters are merged two at a time.""",
    notation=NO_NOTATION,
    letters="number `p`; vectors `μ₁`, `μ₂`, `m`",
    where="`μ = pμ₁ + (1 − p)μ₂`, `Q = p(μ₁ − m)(μ₁ − m)ᵀ + (1 − p)(μ₂ − m)(μ₂ − m)ᵀ`",
)
def merging(proof):
    proof.check("`tr Q − tr(Q[m ← μ]) = ‖μ − m‖² ≥ 0`")


if __name__ == "__main__":
    main(__name__)
