"""Lemma 3.5: teaching is invariant under an orthonormal map, but the printed bound fails."""

from proofs import theorem_3_3
from proofs.ledger import claim, main

MAPPED_STEP = "`w₊ = w − τ(wᵀGx − y)Gx`"


@claim(
    "Lemma 3.5, invariance and (3.10)",
    """Let a map `G` transform each example before a learner `w` sees it. That learner has the same
    step, output and error as a learner `θ̂` without a map: `Gᵀw₊ = θ̂₊`, `wᵀGx = θ̂ᵀx` and
    `‖w − Gθ‖² = ‖θ̂ − θ‖²`. So `E‖w₊ − Gθ‖² = M − τT`. Here `θ̂` is the paper's `θ̃`, the learner
    as the teacher sees it.""",
    letters="orthogonal matrix `G`",
    where=f"`w = Gθ̂`, {MAPPED_STEP}",
)
def invariance(proof):
    proof.check("`GᵀG = I`")


@claim(
    "Lemma 3.5, the bound",
    """Under an unknown orthonormal map, `Mᵢ ≤ (τγν)²⁽ⁱ⁺¹⁾M₀`. The identity is such a map, so the
    counterexample to Theorem 3.3 applies.""",
    **theorem_3_3.HYPOTHESIS,
    instead="R4 and R1 together give a true bound.",
)
def bound(proof):
    theorem_3_3.leave_the_target(proof)
    proof.refute()


@claim(
    "Lemma 3.5, with the prior not mapped",
    "The teacher knows the learner's error: `M⁻ = ‖w₊ − Gθ‖²`. The printed proof relies on this.",
    letters="orthogonal matrix `G`; vector `w`; number `u`",
    where=MAPPED_STEP,
    given="the prior is on the learner's own weights, as in §2, and exact: `μ = w` and `C = 0`",
    instead="""The prior must be the law of `Gᵀw`, not of `w`. R4 bounds the error under a wrong
    prior too, if its covariance is invertible.""",
)
def wrong_prior(proof):
    proof.example("Take `τ = 1/2`, `G = −1`, `θ = 1/2`, `μ = θ`, `w = θ` and `C = 0`")
    proof.example("The examples are `x = u` with `−1 ≤ u ≤ 1`")
    proof.check(
        "The teacher expects every example but the origin to raise the error: `T[y ← 1]/u² < 0` "
        "and `T[y ← −1]/u² < 0`"
    )
    proof.example("So the teacher shows `x = 0`")
    proof.refute()


@claim(
    "Lemma 3.5, with a pinned coordinate",
    "The learner's examples are pinned as the teacher's are: `hᵀGx = 1`.",
    letters="orthogonal matrix `G`; vector `h`",
    given="`hᵀx = 1` for the first axis `h`",
    instead="""The learner's first weight is a bias only if `G` leaves the pinned coordinate
    unchanged. The invariance in Lemma 3.5 does not need that.""",
)
def moved_pin(proof):
    proof.example("Take `h = (1, 0)`, `x = (1, 0)` and the swap `G = ((0, 1), (1, 0))`")
    proof.refute()


if __name__ == "__main__":
    main(__name__)
