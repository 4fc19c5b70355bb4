"""Corollary 3.4: a rate below 2P/3 does not make the greedy teacher converge."""

from proofs.ledger import claim, main

HYPOTHESIS = {
    "letters": "number `u`; positive number `P`",
    "given": "`0 < τ < 2P/3`, `‖θ‖² ≤ P` and `‖θ̂‖² ≤ P`",
}


def stand_still(proof):
    proof.check("That example leaves the belief as it was: `μ⁻ = μ` and `C⁻ = C`")
    proof.textbook("induction", "So the same example is chosen for ever")
    proof.example("So `M₀ = M`, and `Mᵢ = M⁻` at every step")
    proof.refute()


@claim(
    "Corollary 3.4",
    "The greedy teacher without feedback converges exponentially, so sooner or later `Mᵢ < M₀`.",
    **HYPOTHESIS,
    instead="""R1, which needs examples with `θᵀx = ±1` that span the space. Here there is only
    one.""",
)
def stalls(proof):
    proof.example("Take `θ = (1, 2)`, `μ = θ`, `C = ((0, 0), (0, 1/4))` and `τ = 1/2`")
    proof.example("Of two equally likely states the longer is `θ̂ = (1, 5/2)`, so `P = 29/4`")
    proof.example("The examples are the pinned ball `x = (1, u)`, `−3/4 ≤ u ≤ 3/4`")
    proof.check("All but one do harm: `T[y ← 1]/u² < 0` and `T[y ← −1] < 0`")
    proof.example("So the teacher shows `x = (1, 0)`, `y = 1`")
    stand_still(proof)


@claim(
    "Corollary 3.4, its range of rates",
    "Sooner or later `Mᵢ < M₀`, at least where examples that the target fits span the space.",
    **HYPOTHESIS,
    instead="R1 bounds the rate by the examples' norm, and not by the states'.",
)
def flips(proof):
    proof.example("Take `x = 1`, `y = 1`, `θ = 1`, `μ = 1`, `C = 1` and `τ = 2`")
    proof.example("Of two equally likely states the longer is `θ̂ = 2`, so `P = 4`")
    proof.check("The target fits, `θᵀx = y`, and the other label is worse: `T[y ← −1] < T`")
    stand_still(proof)


if __name__ == "__main__":
    main(__name__)
