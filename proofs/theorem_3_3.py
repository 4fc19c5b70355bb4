"""Theorem 3.3: two problems meet its hypothesis, and the error does not fall in either."""

from sympy import Rational

from mtcontrol.symbolic import evaluate_exactly
from proofs.inequalities_3_5_to_3_9 import gamma, q
from proofs.intervals import extremes, peaks_at_zero, u
from proofs.ledger import claim, main
from proofs.smtl_model import C, M, T, mu, mu_predicted, state, tau, theta, x, y

half = Rational(1, 2)
nu = Rational(97, 32)
contraction = (half * half * nu) ** 2  # (τγν)²

# The first is omniscient, with x = 1 its only example. The second has |x| ≤ 1.
PINNED = {tau: half, theta: [half], mu: [half], C: [[0]], x: [1]}
UNPINNED = {tau: half, theta: [half], mu: [half], C: [[Rational(1, 16)]]}


def hypothesis_holds(proof):
    """Check (3.3) at every state that the bound P = 1 allows."""
    size = -evaluate_exactly(q, {state: [u], theta: [half], tau: half, gamma: half, y: -1})
    least, greatest = extremes(size, -1, 1)
    _, longest = extremes((half * (u - half)) ** 2, -1, 1)  # ‖x′‖²
    proof.exact(
        "Take `d = 1`, `θ = 1/2`, `P = 1`, `τ = 1/2`. With `γ = 1/2`, `y′ = −1` and `ν = 97/32`, "
        "(3.3) holds for every `θ̂` in `[−1, 1]`",
        bool(0 < least <= greatest <= nu and contraction < 1 and longest <= 1),
    )


def pinned_errors(steps):
    """M along the greedy run of the pinned problem."""
    case, errors = dict(PINNED), []
    for _ in range(steps + 1):
        errors.append(evaluate_exactly(M, case))
        label = max((1, -1), key=lambda sign: evaluate_exactly(T, case | {y: sign}))
        case[mu] = evaluate_exactly(mu_predicted, case | {y: label})
    return errors


@claim(
    "Theorem 3.3",
    """If `0 < (γθ̂ᵀ(θ̂ − θ) − y′ − 1/(τγ))² ≤ ν² < 1/(τγ)²` (3.3), with `|γ| ≤ √P/‖θ̂ − θ‖`, the
    greedy teacher without feedback has `Mᵢ ≤ (τγν)²ⁱM₀`.""",
    instead="""R1. The printed proof compares with `x′ = γ(θ̂ − θ)`, which depends on the unknown
    state and ignores the pinned coordinate.""",
)
def pinned(proof):
    hypothesis_holds(proof)
    errors = pinned_errors(2)
    proof.exact(
        "Pin `x = 1` and start at `θ̂₀ = θ`, known to the teacher: `M` goes `0, 1/16, 9/64`",
        errors,
        [0, Rational(1, 16), Rational(9, 64)],
    )
    anywhere = PINNED | {mu: [u]}
    advantage = evaluate_exactly(T, anywhere | {y: 1}) - evaluate_exactly(T, anywhere | {y: -1})
    proof.exact(
        "The label `+1` leads by `2(1 − θ̂)` in `T`, and halves `1 − θ̂`, so `M` tends to `1/4`",
        (
            advantage,
            1 - evaluate_exactly(mu_predicted, anywhere | {y: 1})[0],
            evaluate_exactly(M, PINNED | {mu: [1]}),
        ),
        (2 * (1 - u), (1 - u) / 2, Rational(1, 4)),
    )
    proof.refute("The theorem promises `M₁ = 0`", errors[1] <= contraction * errors[0])


@claim(
    "Theorem 3.3, not pinned",
    "The same bound, where the teacher may choose any `x` in a ball.",
    instead="R1, which promises nothing here: no admissible example has `θᵀx = ±1`.",
)
def unpinned(proof):
    hypothesis_holds(proof)
    gain = evaluate_exactly(T, UNPINNED | {x: [u]})
    proof.exact(
        "Let `|x| ≤ 1`, and let `θ̂₀` be `1/4` or `3/4` with equal probability. For either label, "
        "`T < 0` except at `x = 0`",
        all(peaks_at_zero(gain.subs(y, sign), -1, 1) for sign in (1, -1)),
    )
    before = evaluate_exactly(M, UNPINNED)
    after = evaluate_exactly(M - tau * T, UNPINNED | {x: [0]})
    proof.exact(
        "So the teacher shows `x = 0` for ever, and `M` stays `1/16`",
        (before, after),
        (Rational(1, 16), Rational(1, 16)),
    )
    proof.refute("The theorem promises that it falls", after <= contraction * before)


if __name__ == "__main__":
    main(__name__)
