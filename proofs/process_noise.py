"""Section 4.2.1: an imperfect map acts as process noise."""

import sympy
from sympy import Eq, Rational

from mtcontrol.symbolic import evaluate_exactly, expectation, matrix, substitute, vector
from proofs import r5_certificate
from proofs.ledger import claim, main
from proofs.smtl_model import C, E, F, Id, mu_predicted, n, next_state, sigma, state, tau, x, y

# x is the example as a perfect map would deliver it; the learner sees x + δ. The paper's r is δ.
delta = vector("δ")
disturbed = substitute(next_state, {x: x + delta})
braced = x @ delta.T + delta @ x.T + delta @ delta.T

Sigma = matrix("Σ", symmetric=True)
C_predicted = F @ C @ F + Sigma
S = x.T @ C_predicted @ x + sigma**2
C_updated = C_predicted - C_predicted @ x @ x.T @ C_predicted / S


@claim(
    "Process noise, as printed",
    """If the learner sees `x + δ`, it steps to `Fθ̂ + τyx + v`, where the process noise `v` is the
    braced `xδᵀ + δxᵀ + δδᵀ`.""",
    instead="`v` is the whole of `−τ(xδᵀ + δxᵀ + δδᵀ)θ̂ + τyδ`.",
)
def as_printed(proof):
    proof.ill_shaped("The braced term is a matrix, not a vector", lambda: next_state + braced)
    case = {state: [0], x: [1], delta: [1], y: 1, tau: Rational(1, 2)}
    true = evaluate_exactly(disturbed, case)[0]
    short = evaluate_exactly(next_state - tau * braced @ state, case)[0]
    proof.exact(
        "With `d = 1`, `θ̂ = 0`, `x = δ = y = 1` and `τ = 1/2` the learner steps to 1, and "
        "`v = −τ(xδᵀ + δxᵀ + δδᵀ)θ̂` gives `1/2`",
        (true, short),
        (1, Rational(1, 2)),
    )
    proof.refute("So that reading fails too", Eq(short, true))


@claim(
    "Process noise, corrected",
    """If the learner sees `x + δ`, it steps to `Fθ̂ + τyx + v` with
    `v = −τ(xδᵀ + δxᵀ + δδᵀ)θ̂ + τyδ`. If `v` is modelled as independent of `θ̂`, with mean 0 and
    covariance `Σ`, then `C⁻ = FCF + Σ`.""",
)
def corrected(proof):
    proof.identity(
        "Expand the step on `x + δ`",
        disturbed,
        F @ state + tau * y * x - tau * braced @ state + tau * y * delta,
    )
    v = vector("v")
    deviation = next_state + v - mu_predicted
    proof.identity(
        "Under the model, `Cov(θ̂₊) = FCF + Σ`",
        E(expectation(deviation @ deviation.T, v, mean=0, covariance=Sigma)),
        C_predicted,
    )


@claim(
    "Beyond Theorem 3.6: process noise",
    "`‖C₊‖ ≤ ‖C‖` for `τPₓ ≤ 2`, also with process noise. The paper claims less.",
    instead="`‖C₊‖ ≤ ‖C‖ + ‖Σ‖`.",
)
def not_monotone(proof):
    after = evaluate_exactly(C_updated, {C: [[0]], Sigma: [[1]], sigma: 1, x: [1]})[0]
    proof.exact(
        "With `d = 1`, `C = 0` and `x = Σ = σ² = 1`, `C₊ = 1/2` at any rate", after, Rational(1, 2)
    )
    proof.refute("The variance grows from 0", after <= 0)


@claim("Growth under process noise", "If `τn ≤ 2`, then `‖C₊‖ ≤ ‖C‖ + ‖Σ‖`.")
def bounded_growth(proof):
    c, q = sympy.symbols("c q", nonnegative=True)
    spread = C_predicted @ x
    proof.identity(
        "`(c + q)I − C₊ = F(cI − C)F + cτ(2 − τn)xxᵀ + (qI − Σ) + (C⁻x)(C⁻x)ᵀ/S`",
        (c + q) * Id - C_updated,
        F @ (c * Id - C) @ F
        + c * tau * (2 - tau * n) * x @ x.T
        + (q * Id - Sigma)
        + spread @ spread.T / S,
    )
    proof.textbook(
        r5_certificate.SEMIDEFINITE,
        "With `c = ‖C‖` and `q = ‖Σ‖` each term is positive semidefinite, so `C₊ ⪯ (c + q)I`",
    )


if __name__ == "__main__":
    main(__name__)
