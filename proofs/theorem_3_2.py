"""Theorem 3.2: the omniscient teacher's rate needs another hypothesis."""

import sympy
from sympy import Rational

from mtcontrol.symbolic import evaluate_exactly, squared_norm, substitute
from proofs.intervals import extremes, is_negative, u
from proofs.ledger import claim, main
from proofs.smtl_model import next_state, state, tau, theta, x, y


@claim(
    "Theorem 3.2, as printed",
    """If `0 < τ(θ̂ᵀx′ − y′)x′ ≤ ν < 1/τ` for `x′ = γ(θ̂ − θ)`, with `|γ| ≤ √P/‖θ̂ − θ‖`, an
    omniscient teacher has `‖θ̂ᵢ − θ‖² ≤ (1 − τν)²ⁱ‖θ̂₀ − θ‖²`.""",
    instead="The hypothesis must bound the step from below, as in the corrected theorem.",
)
def as_printed(proof):
    rate, gamma, label, nu = Rational(1, 4), 1, -1, 3
    comparison = gamma * u
    bounded = rate * (u * comparison - label) * comparison
    proof.exact(
        "Take `d = 1`, `θ = 0`, `P = 1`, `τ = 1/4`, `γ = 1`, `y′ = −1` and `ν = 3`. For every `θ̂` "
        "in `(0, 1]` the hypothesis holds, with its middle term in `(0, 1/2]`",
        (extremes(bounded, 0, 1), is_negative(sympy.cancel(-bounded / u), 0, 1)),
        ((0, Rational(1, 2)), True),
    )
    promised = (1 - rate * nu) ** 2
    proof.exact(
        "From `θ̂₀ = 1` it promises a squared error of `1/16` after one example",
        (promised, nu < 1 / rate),
        (Rational(1, 16), True),
    )
    error = evaluate_exactly(
        squared_norm(next_state - theta), {state: [1], theta: [0], x: [u], tau: rate}
    )
    best = min(extremes(error.subs(y, sign), -1, 1)[0] for sign in (-1, 1))
    proof.exact(
        "The best example with `|x| ≤ 1` leaves `1/4`, and it is the pinned `x = 1`",
        (best, error.subs({u: 1, y: -1})),
        (Rational(1, 4), Rational(1, 4)),
    )
    proof.refute("No teacher keeps the promise", best <= promised)


@claim(
    "Theorem 3.2, corrected",
    """If at every step some admissible example `x′ = γ(θ̂ − θ)`, `y′` has
    `0 < ν ≤ γ(θ̂ᵀx′ − y′) ≤ 2/τ − ν`, the omniscient greedy teacher has
    `‖θ̂ᵢ − θ‖² ≤ (1 − τν)²ⁱ‖θ̂₀ − θ‖²`.""",
)
def corrected(proof):
    gamma, nu = sympy.symbols("γ ν", real=True)
    comparison = gamma * (state - theta)
    g = gamma * (state.T @ comparison - y)
    proof.identity(
        "With `g = γ(θ̂ᵀx′ − y′)`, the example `x′` leaves `θ̂₊ − θ = (1 − τg)(θ̂ − θ)`",
        substitute(next_state, {x: comparison}) - theta,
        (1 - tau * g) * (state - theta),
    )
    proof.identity(
        "`(1 − τν)² − (1 − τg)² = τ²(g − ν)(2/τ − ν − g)`, whose factors are assumed nonnegative",
        (1 - tau * nu) ** 2 - (1 - tau * g) ** 2,
        tau**2 * (g - nu) * (2 / tau - nu - g),
    )
    proof.textbook("induction", "The greedy example does at least as well as `x′`, at every step")


if __name__ == "__main__":
    main(__name__)
