"""AMT, equations (13) and (14): the teacher's objective, with two misprints mended."""

from sympy import Eq, Matrix, Rational, sqrt

from mtcontrol.symbolic import evaluate_exactly, squared_norm
from proofs.amt_model import (
    A,
    attention,
    eta,
    g,
    gamma,
    gradient,
    next_v,
    next_w,
    objective,
    target,
    v,
    w,
)
from proofs.ledger import claim, main

hardness = squared_norm(A @ next_v)
diversity = (w - target).T @ A @ next_v


def direction(*gradients):
    """α⊙v after these gradients, with β = γ = Z = 1."""
    momentum = sum(gradients, Matrix([0, 0]))
    information = sum((each.multiply_elementwise(each) for each in gradients), Matrix([0, 0]))
    return attention(information).multiply_elementwise(momentum)


@claim(
    "AMT (13) and (14), as printed",
    """`‖wₜ₊₁ − w⋆‖² = ‖wₜ − w⋆‖² + η²‖u‖² − 2η⟨wₜ − w⋆, u⟩`, where
    `u = Z∑ₚ γᵗ⁻ᵖgₚ/√(∑ₚ βᵗ⁻ᵖ⟨gₚ, gₚ⟩)` sums over `p` from 1 to `t`.""",
    instead="The sums run to `t + 1`, which is the candidate, and `⟨g, g⟩` is `g⊙g`.",
)
def as_printed(proof):
    first = gradient(Matrix([0, 0]), Matrix([-6, -6]), 1)
    weights = -direction(first)
    second = gradient(weights, Matrix([-8, 8]), 1)
    proof.exact(
        "Take `η = β = γ = Z = 1` and `w₀ = w⋆ = 0`. The examples `(−6, −6)` and `(−8, 8)`, both "
        "labelled `+1`, have the gradients `(3, 3)` and `(4, −4)`, and `w₁ = (−1, −1)`",
        (first, second, weights),
        (Matrix([3, 3]), Matrix([4, -4]), Matrix([-1, -1])),
    )

    def error_after(u):
        case = {w: weights, target: [0, 0], A: Matrix.eye(2), v: [0, 0], g: u, eta: 1, gamma: 1}
        return evaluate_exactly(squared_norm(next_w - target), case)

    true = error_after(direction(first, second))
    proof.exact("The learner reaches `‖w₂ − w⋆‖² = 32/5`", true, Rational(32, 5))
    short = error_after(direction(first))
    proof.exact("Sums that stop at `t` give 8 for every candidate, even with `g⊙g`", short, 8)
    inner = error_after((first + second) / sqrt(first.dot(first) + second.dot(second)))
    proof.exact("Sums to `t + 1` with `⟨g, g⟩` give `3 + 6√2/5`", inner, 3 + 6 * sqrt(2) / 5)
    proof.refute("So each misprint alone breaks the identity", Eq(short, true) | Eq(inner, true))


@claim(
    "AMT (13) and (14), corrected",
    """With the candidate's gradient `g`, let `u = α⊙(γv + g)` and `α = Z/√(βJ + g⊙g)`. Then
    `‖w₊ − w⋆‖² = ‖w − w⋆‖² + η²‖u‖² − 2η⟨w − w⋆, u⟩`, and the teacher minimises the last two
    terms.""",
)
def corrected(proof):
    proof.identity(
        "Write `α⊙v` as `Av` with `A = diag(α)`, and expand `‖w − ηA(γv + g) − w⋆‖²`",
        objective,
        eta**2 * hardness - 2 * eta * diversity,
    )


if __name__ == "__main__":
    main(__name__)
