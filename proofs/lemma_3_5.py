"""Lemma 3.5: teaching is invariant under an orthonormal map, but the printed bound fails."""

import sympy
from sympy import Matrix, Rational

from mtcontrol.symbolic import evaluate_exactly, matrix, squared_norm, substitute
from proofs import theorem_3_3
from proofs.intervals import peaks_at_zero, u
from proofs.ledger import claim, main
from proofs.smtl_model import C, E, M, T, mu, next_state, state, tau, theta, x, y

G = matrix("G", orthogonal=True)
next_mapped = substitute(next_state, {x: G @ x})  # the learner sees Gx


@claim(
    "Lemma 3.5, invariance and (3.10)",
    """If the learner sees `Gx` for an orthonormal `G`, then `θ̃ = Gᵀθ̂` steps, answers and errs as
    a learner that sees `x`. So `E‖θ̂₊ − Gθ‖² = M − τT` if `μ` and `C` are the moments of `θ̃`.""",
)
def invariance(proof):
    proof.identity(
        "`Gᵀθ̂₊ = θ̃ − τ(θ̃ᵀx − y)x`", G.T @ next_mapped, substitute(next_state, {state: G.T @ state})
    )
    proof.identity("`θ̂ᵀ(Gx) = θ̃ᵀx`", state.T @ (G @ x), (G.T @ state).T @ x)
    proof.identity(
        "`‖θ̂ − Gθ‖² = ‖θ̃ − θ‖²`", squared_norm(state - G @ theta), squared_norm(G.T @ state - theta)
    )
    error = substitute(squared_norm(next_mapped - G @ theta), {state: G @ state})
    proof.identity("Over the law of `θ̃`, `E‖θ̂₊ − Gθ‖² = M − τT`", E(error), M - tau * T)


@claim(
    "Lemma 3.5, the bound",
    "Under (3.3) and an unknown orthonormal `G`, `E‖θ̃ᵢ − θ‖² ≤ (τγν)²⁽ⁱ⁺¹⁾E‖θ̃₀ − θ‖²`.",
    instead="R4, together with R1.",
)
def bound(proof):
    theorem_3_3.hypothesis_holds(proof)
    start, after = theorem_3_3.pinned_errors(1)
    proof.refute(
        "With `G = I` the pinned counterexample to Theorem 3.3 applies: the error goes from 0 to "
        "`1/16`",
        after <= theorem_3_3.contraction**2 * start,
    )


@claim(
    "Lemma 3.5, with the prior not mapped",
    """With a prior on `θ̂₀`, as in §2, the teacher's `M` is the learner's expected squared error,
    whatever `G` is. The printed proof relies on this.""",
    instead="""The prior must be the law of `Gᵀθ̂₀`, not of `θ̂₀`. R4 bounds the error where it is
    not.""",
)
def wrong_prior(proof):
    half = Rational(1, 2)
    case = {tau: half, G: [[-1]], theta: [half], mu: [half], state: [half], C: [[0]]}
    gain = evaluate_exactly(T, case | {x: [u]})
    proof.exact(
        "Take `d = 1`, `|x| ≤ 1`, `τ = 1/2`, `G = −1`, `θ = μ = θ̂₀ = 1/2` and `C = 0`. The teacher "
        "shows `x = 0` for ever",
        all(peaks_at_zero(gain.subs(y, sign), -1, 1) for sign in (1, -1)),
    )
    believed = evaluate_exactly(M - tau * T, case | {x: [0]})
    true = evaluate_exactly(squared_norm(next_mapped - G @ theta), case | {x: [0]})
    proof.exact("It believes that the error is 0, and the error is 1", (believed, true), (0, 1))
    proof.refute("The belief is no guide to the error", sympy.Eq(believed, true))


@claim(
    "Lemma 3.5, with a pinned coordinate",
    "The learner's examples `Gx` are pinned as the teacher's are, for any orthonormal `G`.",
    instead="""`G` must fix the pinned coordinate for the learner's first weight to be an offset.
    The invariance itself does not need that.""",
)
def moved_pin(proof):
    seen = evaluate_exactly(G @ x, {G: [[0, 1], [1, 0]], x: [1, 0]})
    proof.exact("The swap of two coordinates takes `(1, 0)` to `(0, 1)`", seen, Matrix([0, 1]))
    proof.refute("That example is not pinned", sympy.Eq(seen[0], 1))


if __name__ == "__main__":
    main(__name__)
