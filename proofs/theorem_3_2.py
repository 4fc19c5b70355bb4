"""Theorem 3.2: the omniscient teacher's rate needs another hypothesis."""

from proofs.ledger import claim, main

BOUND = "`‖θ̂ᵢ − θ‖² ≤ (1 − τν)²ⁱ‖θ̂₀ − θ‖²`"


@claim(
    "Theorem 3.2, as printed",
    f"""An omniscient teacher has {BOUND}. The hypothesis concerns a comparison example `x′`, which
    lies along the learner's error and has the label `y′`. The hypothesis compares a vector with
    numbers, so it has a meaning only in one dimension.""",
    letters="numbers `γ`, `ν`, `y′`, `u`, `z`; positive number `P`",
    where="`x′ = γ(θ̂ − θ)`",
    given="`0 < τ(θ̂ᵀx′ − y′)x′ ≤ ν < 1/τ` and `‖x′‖² ≤ P`, at every state",
    instead="The hypothesis must bound the step from below, as in the corrected theorem.",
)
def as_printed(proof):
    proof.example("Take `θ = 0`, `P = 1`, `τ = 1/4`, `γ = 1`, `y′ = −1` and `ν = 3`")
    proof.example("Take every state `θ̂ = u` with `0 < u ≤ 1`, and any `x = z` with `−1 ≤ z ≤ 1`")
    proof.example("From `θ̂₀ = 1`, go `i = 1` step to `θ̂ᵢ = θ̂₊[θ̂ ← θ̂₀]`, with `y = −1`")
    proof.refute()
    proof.example("The other label is `y = 1`")
    proof.refute()


@claim(
    "Theorem 3.2, corrected",
    f"The omniscient greedy teacher has {BOUND}.",
    letters="numbers `γ`, `y′`; positive number `ν`",
    where="`x′ = γ(θ̂ − θ)`, `g = γ(θ̂ᵀx′ − y′)`, `θ̂′ = θ̂₊[x ← x′, y ← y′]`",
    given="at every step some admissible `x′` and `y′` have `ν ≤ g ≤ 2/τ − ν`",
)
def corrected(proof):
    proof.check("That example leaves `θ̂′ − θ = (1 − τg)(θ̂ − θ)`")
    proof.check("`(1 − τν)²‖θ̂ − θ‖² − ‖θ̂′ − θ‖² = τ²(g − ν)(2/τ − ν − g)‖θ̂ − θ‖² ≥ 0`")
    proof.textbook(
        "induction", f"The greedy example does at least as well as `x′` at every step, so {BOUND}"
    )


if __name__ == "__main__":
    main(__name__)
