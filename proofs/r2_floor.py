"""R2: where no example fits the target exactly, a pinned learner cannot come to rest on it."""

import sympy

from mtcontrol.symbolic import substitute
from proofs.ledger import claim, main
from proofs.smtl_model import P_x, e, mu, mu_predicted, next_state, r, state, tau, theta, x

delta = sympy.Symbol("δ", positive=True)
floor = tau * delta / (2 + tau * sympy.sqrt(P_x))


@claim(
    "R2, a floor",
    """Let the examples be pinned, and `δ > 0` the least `|y − θᵀx|` over admissible examples. Every
    teacher without feedback has `max(‖eᵢ‖, ‖eᵢ₊₁‖) ≥ τδ/(2 + τ√Pₓ)`. The learner's own error
    `θ̂ − θ` obeys the same bound across every example on every path, with or without feedback.""",
)
def cannot_rest(proof):
    change = tau * (r - e.T @ x) * x
    proof.identity("Without feedback, `e₊ − e = τ(r − eᵀx)x`", mu_predicted - theta - e, change)
    proof.identity(
        "The learner's own error moves in the same way",
        next_state - state,
        substitute(change, {mu: state}),
    )
    proof.textbook(
        "triangle inequality",
        "Let `m = max(‖e‖, ‖e₊‖)`. The first coordinate of `x` is 1, so "
        "`τ|r − eᵀx| ≤ ‖e₊ − e‖ ≤ 2m`",
    )
    proof.textbook("Cauchy–Schwarz", "`|eᵀx| ≤ m√Pₓ`, so `δ ≤ |r| ≤ 2m/τ + m√Pₓ`")
    m = sympy.Symbol("m", nonnegative=True)
    proof.identity(
        "The slack in that inequality is `2/τ + √Pₓ` times `m − τδ/(2 + τ√Pₓ)`",
        2 * m / tau + m * sympy.sqrt(P_x) - delta,
        (2 / tau + sympy.sqrt(P_x)) * (m - floor),
    )


if __name__ == "__main__":
    main(__name__)
