"""AMT, section 5.1: the convexity bound holds for a plain gradient, not for the attentive step."""

import sympy
from sympy import Matrix

from proofs.amt_model import attention, gradient, loss, score, y
from proofs.ledger import claim, main

slope = -y / (1 + sympy.exp(y * score))


@claim(
    "AMT (9) and §5.1, for a plain gradient",
    """The logistic loss has the gradient `g = −yx/(1 + exp(ywᵀx))`, and
    `⟨w − w⋆, g⟩ ≥ ℓ(wᵀx, y) − ℓ(w⋆ᵀx, y)`. So IMT's surrogate bounds its objective from above.""",
)
def plain(proof):
    proof.identity(
        "In the score `s = wᵀx`, `ℓ′(s) = −y/(1 + exp(ys))`", sympy.diff(loss, score), slope
    )
    proof.textbook("chain rule", "So `g = ℓ′(s)x`, and `⟨w − w⋆, g⟩ = ℓ′(s)(s − w⋆ᵀx)`")
    proof.nonnegative("`ℓ′` never falls", sympy.diff(slope, score))
    proof.textbook("tangent of a convex function", "`ℓ` lies above its tangent at `s`")


@claim(
    "AMT §5.1, for the attentive step",
    "The same difference of losses bounds `⟨w − w⋆, α⊙v⟩` from below, so it can replace that term.",
    instead="Black-box AMT is a heuristic: its objective is not a bound on the error.",
)
def attentive(proof):
    weights, target, x = Matrix([0, 0]), Matrix([1, -2]), Matrix([2, 1])
    g = gradient(weights, x, 1)
    Z = sympy.Symbol("Z", positive=True)
    step = attention(g.multiply_elementwise(g), Z).multiply_elementwise(g)
    bound = loss.subs({score: weights.dot(x), y: 1}) - loss.subs({score: target.dot(x), y: 1})
    proof.exact(
        "At the first step from `w = 0`, with `w⋆ = (1, −2)`, `x = (2, 1)` and `y = 1`, the losses "
        "are equal and the bound is 0",
        bound,
        0,
    )
    overlap = (weights - target).dot(step)
    proof.exact("But `α⊙v = (−Z, −Z)`, so `⟨w − w⋆, α⊙v⟩ = −Z`", overlap, -Z)
    proof.refute("That is below the bound for every `Z > 0`", overlap >= bound)


if __name__ == "__main__":
    main(__name__)
