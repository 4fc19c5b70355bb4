"""R1: an exponential rate that holds, from persistent excitation.

On an example with θᵀx = y the target is a fixed point, so the step contracts the error whatever the
learner's state. The greedy teacher does at least as well as an average of such examples.
"""

import sympy

from mtcontrol.symbolic import expectation, matrix, squared_norm, substitute, trace, vector
from proofs import error_decomposition, theorem_3_6_optimality
from proofs.ledger import claim, main
from proofs.smtl_model import (
    C,
    C_updated,
    Id,
    K,
    M,
    P_x,
    S,
    T,
    e,
    mu_predicted,
    n,
    tau,
    theta,
    x,
    y,
)

lam = sympy.Symbol("λ", nonnegative=True)
contraction = 1 - tau * (2 - tau * P_x) * lam


@claim(
    "R1, an exponential rate",
    """Let `τPₓ < 2`. Let `π` be any distribution on admissible examples with `θᵀx = y`, and `λ` the
    least eigenvalue of `W`, the mean of `xxᵀ` under `π`, or a lower bound on it. Then the greedy
    teacher without feedback has `M₊ ≤ (1 − τ(2 − τPₓ)λ)M` at every step. So has a heuristic search
    that is no worse than the best of `π`'s examples. `λ > 0` is persistent excitation: such
    examples span the space.""",
)
def rate(proof):
    proof.uses(error_decomposition.fall_in_error)
    Q = C + e @ e.T
    on_target = substitute(T, {y: theta.T @ x})
    lower = (2 - tau * P_x) * x.T @ Q @ x
    proof.identity(
        "With `Q = C + eeᵀ` and `θᵀx = y`, `T = (2 − τPₓ)xᵀQx + τ(Pₓ − n)xᵀQx`",
        on_target,
        lower + tau * (P_x - n) * x.T @ Q @ x,
    )
    W, centre = matrix("W", symmetric=True), vector("m")
    average = expectation(lower, x, mean=centre, covariance=W - centre @ centre.T)
    proof.identity(
        "The first term has the mean `(2 − τPₓ)tr(WQ)` under `π`",
        average,
        (2 - tau * P_x) * trace(W @ Q),
    )
    proof.identity(
        "`M − τ(2 − τPₓ)tr(WQ) = (1 − τ(2 − τPₓ)λ)M − τ(2 − τPₓ)tr((W − λI)Q)`",
        M - tau * average,
        contraction * M - tau * (2 - tau * P_x) * trace((W - lam * Id) @ Q),
    )
    proof.textbook(
        "trace of a semidefinite product",
        "`Q`, `xxᵀ` and `W − λI` are positive semidefinite, so `xᵀQx ≥ 0` and `tr((W − λI)Q) ≥ 0`",
    )
    proof.textbook(
        "a maximum is at least an average", "So the greedy `T` is at least that mean under `π`"
    )


@claim(
    "R1, with feedback",
    """With the Kalman filter, R1 bounds the predicted `M` on every path. With a Gaussian prior and
    noise, that is the expectation of `M₊` over the feedback, so `E[Mᵢ] ≤ (1 − τ(2 − τPₓ)λ)ⁱM₀`.""",
)
def with_feedback(proof):
    proof.uses(rate)
    proof.uses(theorem_3_6_optimality.optimality)
    innovation = sympy.Symbol("ι", real=True)
    after = squared_norm(mu_predicted + K * innovation - theta) + trace(C_updated)
    proof.identity(
        "Over an innovation of mean 0 and variance `S`, `E[‖μ₊ − θ‖² + tr C₊] = M − τT`",
        expectation(after, innovation, mean=0, covariance=S),
        M - tau * T,
    )
    proof.textbook("iterated expectation", "Apply that at each step, given the feedback so far")


if __name__ == "__main__":
    main(__name__)
