"""Corollary 3.4: a rate below 2P/3 does not make the greedy teacher converge."""

from sympy import Matrix, Rational

from mtcontrol.symbolic import evaluate_exactly
from proofs.intervals import is_negative, peaks_at_zero, u
from proofs.ledger import claim, main
from proofs.smtl_model import C, C_predicted, M, T, mu, mu_predicted, tau, theta, x, y

STALLED = {tau: Rational(1, 2), theta: [1, 2], mu: [1, 2], C: [[0, 0], [0, Rational(1, 4)]]}
FLIPPING = {tau: 2, theta: [1], mu: [1], C: [[1]], x: [1]}


def belief_is_fixed(proof, statement, case, error):
    """The example of ``case`` leaves the belief as it was, so it is chosen again for ever."""
    proof.exact(
        statement,
        [evaluate_exactly(part, case) for part in (mu_predicted, C_predicted, M)],
        [Matrix(case[mu]), Matrix(case[C]), error],
    )
    proof.refute("The error never falls", evaluate_exactly(M - tau * T, case) < error)


@claim(
    "Corollary 3.4",
    """If `0 < τ < 2P/3`, where `P` bounds `‖θ‖²` and `‖θ̂‖²`, the greedy teacher without feedback
    converges exponentially.""",
    instead="""R1, which needs examples with `θᵀx = ±1` that span the space. Here `x = (1, 0)` is
    the only one.""",
)
def stalls(proof):
    P = Matrix([1, Rational(5, 2)]).norm() ** 2
    proof.exact(
        "Take `θ = (1, 2)`, `θ̂₀ = (1, 2 ± 1/2)` with equal probability, and `τ = 1/2 < 2P/3`",
        STALLED[tau] < 2 * P / 3,
    )
    admissible = Rational(-3, 4), Rational(3, 4)  # 1 + u² ≤ 25/16
    gain = evaluate_exactly(T, STALLED | {x: [1, u]})
    proof.exact(
        "On the pinned ball with `Pₓ = 25/16`, `T < 0` except at `x = (1, 0)`, `y = 1`",
        peaks_at_zero(gain.subs(y, 1), *admissible) and is_negative(gain.subs(y, -1), *admissible),
    )
    belief_is_fixed(
        proof,
        "That example leaves `μ` and `C` as they were, with `M = 1/4`",
        STALLED | {x: [1, 0], y: 1},
        Rational(1, 4),
    )


@claim(
    "Corollary 3.4, its range of rates",
    "`τ < 2P/3` is a safe range of rates, at least where examples with `θᵀx = ±1` span the space.",
    instead="R1 asks for `τPₓ < 2`, a bound by the examples' norm and not by the states'.",
)
def flips(proof):
    P = 4
    proof.exact(
        "Take `d = 1`, `x = 1`, `θ = 1`, `θ̂₀ = 1 ± 1` with equal probability, `P = 4` and "
        "`τ = 2 < 2P/3`",
        FLIPPING[tau] < Rational(2, 3) * P,
    )
    proof.exact(
        "The label `+1` has `T = 0`, and `−1` has `T = −8`",
        [evaluate_exactly(T, FLIPPING | {y: sign}) for sign in (1, -1)],
        [0, -8],
    )
    belief_is_fixed(
        proof, "The better one swaps the states 0 and 2, with `M = 1`", FLIPPING | {y: 1}, 1
    )


if __name__ == "__main__":
    main(__name__)
