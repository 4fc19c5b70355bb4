"""Planning: one backward pass gives the gradient of the final error in every example.

Without feedback the belief is a mean μ and a factor B of the covariance C = BBᵀ. The costates p and
Λ are the derivatives of the final M in them.
"""

import numpy as np
import sympy

from mtcontrol.symbolic import evaluate, matrix, substitute, trace, vector
from proofs import covariance_update, mean_update
from proofs.ledger import claim, main
from proofs.smtl_model import C, C_predicted, F, M, e, mu, mu_predicted, tau, theta, x, y

B, p, Lambda = matrix("B"), vector("p"), matrix("Λ")
final_cost = substitute(M, {C: B @ B.T})
next_B = F @ B

final_p, final_Lambda = 2 * e, 2 * B
earlier_p, earlier_Lambda = F @ p, F @ Lambda
gradient_x = tau * ((y - mu.T @ x) * p - (p.T @ x) * mu - B @ Lambda.T @ x - Lambda @ B.T @ x)
gradient_y = tau * p.T @ x


def derivative(cost, directions):
    """The derivative of a scalar as its symbols move along the given directions."""
    h = sympy.Symbol("h", real=True)
    moved = substitute(cost, {symbol: symbol + h * step for symbol, step in directions.items()})
    return sympy.diff(moved, h).subs(h, 0)


@claim(
    "Adjoint recursion",
    """Without feedback, write `C = BBᵀ`, so that `μ₊ = Fμ + τyx`, `B₊ = FB` and
    `M = ‖e‖² + tr(BBᵀ)`. Start from `p = 2e` and `Λ = 2B` at the horizon, and go back by `p ← Fp`
    and `Λ ← FΛ`. With the belief before a step and the costates after it, the final `M` has the
    gradient `τ[(y − μᵀx)p − (pᵀx)μ − BΛᵀx − ΛBᵀx]` in that step's `x`, and `τpᵀx` in its `y`.""",
)
def recursion(proof):
    proof.uses(mean_update.mean_update)
    proof.uses(covariance_update.corrected)
    proof.identity(
        "`B₊ = FB` is a factor of `C₊`", next_B @ next_B.T, substitute(C_predicted, {C: B @ B.T})
    )
    d_mu, d_B, d_x, d_y = vector("δμ"), matrix("δB"), vector("δx"), sympy.Symbol("δy", real=True)
    proof.identity(
        "At the horizon, `δM = (2e)ᵀδμ + tr((2B)ᵀδB)`",
        derivative(final_cost, {mu: d_mu, B: d_B}),
        final_p.T @ d_mu + trace(final_Lambda.T @ d_B),
    )
    hamiltonian = p.T @ mu_predicted + trace(Lambda.T @ next_B)
    proof.identity(
        "If `δM = pᵀδμ₊ + tr(ΛᵀδB₊)` after a step, then `δM = (Fp)ᵀδμ + tr((FΛ)ᵀδB)` before it",
        derivative(hamiltonian, {mu: d_mu, B: d_B}),
        earlier_p.T @ d_mu + trace(earlier_Lambda.T @ d_B),
    )
    proof.identity(
        "A change in that step's example changes `M` by the stated gradients times `δx` and `δy`",
        derivative(hamiltonian, {x: d_x, y: d_y}),
        gradient_x.T @ d_x + gradient_y * d_y,
    )
    proof.textbook("chain rule", "Apply that at each step, from the horizon back to the start")


def roll_out(start, plan):
    """The values before each step and at the horizon. A row of the plan is x followed by y."""
    steps, belief = [], start
    for row in plan:
        steps.append(belief | {x: row[:-1], y: row[-1]})
        belief = start | {mu: evaluate(mu_predicted, steps[-1]), B: evaluate(next_B, steps[-1])}
    return steps, belief


def cost(start, plan):
    return evaluate(final_cost, roll_out(start, plan)[1])


def gradient(start, plan):
    """The proved recursion in floating point. The result has the plan's shape."""
    steps, final = roll_out(start, plan)
    costates = {p: evaluate(final_p, final), Lambda: evaluate(final_Lambda, final)}
    rows = []
    for step in reversed(steps):
        values = step | costates
        rows.append([*evaluate(gradient_x, values), evaluate(gradient_y, values)])
        costates = {p: evaluate(earlier_p, values), Lambda: evaluate(earlier_Lambda, values)}
    return np.array(rows[::-1])


@claim(
    "Adjoint gradient over a horizon",
    "Over four random examples in three dimensions, the recursion agrees with central differences.",
)
def against_differences(proof):
    rng = np.random.default_rng(0)
    start = {
        tau: 0.2,
        theta: rng.normal(size=3),
        mu: rng.normal(size=3),
        B: rng.normal(size=(3, 3)),
    }
    plan, h = rng.normal(size=(4, 4)), 1e-5
    nudges = h * np.eye(plan.size).reshape(-1, *plan.shape)
    differences = [(cost(start, plan + n) - cost(start, plan - n)) / (2 * h) for n in nudges]
    proof.numerical(
        "All 16 partial derivatives agree to `10⁻⁷` of the largest",
        gradient(start, plan).ravel(),
        differences,
        tolerance=1e-7,
    )


if __name__ == "__main__":
    main(__name__)
