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
    instead="""R1 holds, but needs examples with `θᵀx = ±1` that span the space. Here there is only
    one such example.""",
)
def stalls(proof):
    proof.example("Take `θ = (1, 2)`, `μ = θ`, `C = ((0, 0), (0, 1/4))` and `τ = 1/2`")
    proof.example(
        "Let the prior be two equally likely states. The one of larger norm is `θ̂ = (1, 5/2)`, "
        "so `P = 29/4`"
    )
    proof.example("The examples are the pinned ball `x = (1, u)`, `−3/4 ≤ u ≤ 3/4`")
    proof.check("Every example but one raises `M`: `T[y ← 1]/u² < 0` and `T[y ← −1] < 0`")
    proof.example("So the teacher shows `x = (1, 0)`, `y = 1`")
    stand_still(proof)


@claim(
    "Corollary 3.4, its range of rates",
    """Sooner or later `Mᵢ < M₀`, at least if the examples whose label equals the target's output
    span the space.""",
    **HYPOTHESIS,
    instead="""The limit on the rate must depend on the norm of the examples, as in R1, and not on
    that of the states.""",
)
def flips(proof):
    proof.example("Take `x = 1`, `y = 1`, `θ = 1`, `μ = 1`, `C = 1` and `τ = 2`")
    proof.example(
        "Let the prior be two equally likely states. The one of larger norm is `θ̂ = 2`, so `P = 4`"
    )
    proof.check("The example has `θᵀx = y`, and the other label is worse: `T[y ← −1] < T`")
    stand_still(proof)


if __name__ == "__main__":
    main(__name__)
