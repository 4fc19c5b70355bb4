"""Equations (3.5) to (3.9): the algebra under Theorem 3.3 and Corollary 3.4 is right.

The results fail for another reason: the example x′ = γ(θ̂ − θ) depends on the unknown θ̂ and is not
pinned, so the teacher could not have chosen it.
"""

import sympy

from mtcontrol.symbolic import squared_norm, substitute
from proofs.ledger import claim, main
from proofs.smtl_model import improvement, state, tau, theta, x, y

gamma, nu = sympy.symbols("γ ν", real=True)
P = sympy.Symbol("P", positive=True)
overlap = state.T @ (state - theta)
q = gamma * overlap - y - 1 / (tau * gamma)  # (3.3) reads 0 < q² ≤ ν² < 1/(τγ)²


@claim(
    "Equation (3.5)",
    """Let `q = γθ̂ᵀ(θ̂ − θ) − y′ − 1/(τγ)`. If `q² ≤ ν²`, the improvement at `x′ = γ(θ̂ − θ)` is at
    least `(1 − (τγν)²)‖θ̂ − θ‖²/τ` on every path. The teacher cannot choose this `x′`.""",
)
def comparison_example(proof):
    at_comparison = substitute(improvement, {x: gamma * (state - theta)})
    error = squared_norm(state - theta)
    proof.identity(
        "Completing the square, the improvement is `(1 − (τγq)²)‖θ̂ − θ‖²/τ`",
        at_comparison,
        (1 - (tau * gamma * q) ** 2) * error / tau,
    )
    proof.identity(
        "It exceeds the bound by `τγ²(ν² − q²)‖θ̂ − θ‖²`, a product of nonnegative factors",
        at_comparison - (1 - (tau * gamma * nu) ** 2) * error / tau,
        tau * gamma**2 * (nu**2 - q**2) * error,
    )


@claim(
    "Inequalities (3.6) to (3.9)",
    """(3.6) to (3.8) give `0 < q² < 1/(τγ)²`. If `‖θ‖², ‖θ̂‖² ≤ P`, `0 < γ < 1/P`, `τ < 2P/3` and
    `y′ = −1`, then (3.6), (3.9) and (3.7) hold, and (3.8) fails for at most two values of `γ`.""",
)
def sufficient_conditions(proof):
    margin_3_6 = gamma * overlap - y
    margin_3_7 = -gamma * overlap + 2 / (tau * gamma) + y
    proof.identity(
        "`1/(τγ)² − q²` is the product of the margins by which (3.6) and (3.7) hold",
        1 / (tau * gamma) ** 2 - q**2,
        margin_3_6 * margin_3_7,
    )
    proof.identity(
        "(3.8) says that `γq ≠ 0`, and `γq` is a quadratic in `γ` with constant term `−1/τ`",
        gamma * q,
        gamma**2 * overlap - gamma * y - 1 / tau,
    )
    room, state_room = P - squared_norm(theta), P - squared_norm(state)
    proof.identity(
        "`θ̂ᵀ(θ̂ − θ) ≥ −P`: twice the gap is `‖θ̂ − θ‖² + ‖θ̂‖² + (P − ‖θ‖²) + P`",
        2 * (overlap + P),
        squared_norm(state - theta) + squared_norm(state) + room + P,
    )
    proof.identity(
        "`θ̂ᵀ(θ̂ − θ) ≤ 2P`: twice the gap is `‖θ̂ + θ‖² + 3(P − ‖θ̂‖²) + (P − ‖θ‖²)`",
        2 * (2 * P - overlap),
        squared_norm(state + theta) + 3 * state_room + room,
    )
    # Each hypothesis becomes a slack of known sign.
    gap = sympy.Symbol("gap", nonnegative=True)
    a, b = sympy.symbols("a b", positive=True)
    small_gamma, small_tau = 1 / (P + a), 2 * P / (3 + b)
    proof.positive("So `γθ̂ᵀ(θ̂ − θ) > −1`, which is (3.6)", small_gamma * (gap - P) + 1)
    left = -small_gamma * (2 * P - gap) + 2 / (small_tau * small_gamma)
    middle = -2 + 2 * P / small_tau
    proof.positive("And `−γθ̂ᵀ(θ̂ − θ) + 2/(τγ) > −2 + 2P/τ`, which is (3.9)", left - middle)
    proof.positive("That exceeds `1 = −y′`, which gives (3.7)", middle - 1)


if __name__ == "__main__":
    main(__name__)
