"""Theorem 3.3: two problems meet its hypothesis, and the error does not fall in either."""

from proofs.inequalities_3_5_to_3_9 import COMPARISON
from proofs.ledger import claim, main

BOUND = "`Mᵢ ≤ (τγν)²ⁱM₀`"
HYPOTHESIS = {
    "letters": "numbers `γ`, `ν`, `y′`, `u`; positive number `P`",
    "where": COMPARISON,
    "given": "`0 < q² ≤ ν² < 1/(τγ)²` (3.3) and `‖x′‖² ≤ P`, at every state with `‖θ̂‖² ≤ P`",
}


def meet_the_hypothesis(proof):
    proof.example("Take `θ = 1/2`, `P = 1`, `τ = 1/2`, `γ = 1/2`, `y′ = −1` and `ν = 97/32`")
    proof.example("Take every state `θ̂ = u` with `−1 ≤ u ≤ 1`")


def leave_the_target(proof):
    """A learner that starts on the target, and whose only example is x = 1."""
    meet_the_hypothesis(proof)
    proof.example("The only pinned example is `x = 1`. Start at `μ = θ` with `C = 0`")
    proof.check("The better label is the positive one: `T[y ← 1] > T[y ← −1]`")
    proof.example("With `y = 1`, go `i = 1` step from `M₀ = M` to `Mᵢ = M⁻`")


@claim(
    "Theorem 3.3",
    f"The greedy teacher without feedback has {BOUND}.",
    **HYPOTHESIS,
    instead="""R1 replaces it. The printed proof compares the greedy example with `x′`, which the
    teacher cannot show: it depends on the unknown state, and is not pinned.""",
)
def pinned(proof):
    leave_the_target(proof)
    proof.refute()
    proof.check(
        "The positive label is never worse, at any mean `u`: "
        "`T[μ ← u] − T[μ ← u, y ← −1] = 2(1 − u)`"
    )
    proof.check(
        "So the error tends to `M[μ ← 1] = 1/4`, as each step halves the distance from `μ` to "
        "one: `1 − μ⁻[μ ← u] = (1 − u)/2`"
    )


@claim(
    "Theorem 3.3, not pinned",
    f"The same bound, {BOUND}, holds where the teacher may choose any `x` in a ball.",
    **HYPOTHESIS,
    instead="R1 holds, but promises nothing here: no admissible example has `θᵀx = ±1`.",
)
def unpinned(proof):
    meet_the_hypothesis(proof)
    proof.example("Let `μ = θ` and `C = 1/16`, with the examples `x = u`")
    proof.check("Every example but the origin raises `M`: `T[y ← 1]/u² < 0` and `T[y ← −1]/u² < 0`")
    proof.example("So the teacher shows `x = 0`, and we go `i = 1` step from `M₀ = M` to `Mᵢ = M⁻`")
    proof.refute()


if __name__ == "__main__":
    main(__name__)
