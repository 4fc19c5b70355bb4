"""R4: the teacher's M bounds the true error on every path, even where its prior is wrong."""

from proofs import lemma_3_5
from proofs.ledger import claim, main

INFLATION = "(1 + ΔᵀC₀⁻¹Δ)"


@claim(
    "R4, any prior and any orthonormal map",
    f"""Without feedback, for any examples and on every path, `‖θ̂ᵢ − θ‖² ≤ {INFLATION}Mᵢ`. Here `Mᵢ`
    comes from the teacher's own belief, and `Δ` is the learner's start, mapped back to the
    teacher's coordinates, minus the prior's mean.""",
    letters="vectors `Δ`, `z`; matrices `B`, `L`",
    where="`C₀ = LLᵀ`, `C = BBᵀ`, `H = B(‖z‖²I − zzᵀ)`, `R = (1 + ‖z‖²)M − ‖e + Bz‖²`",
    given="`C₀ ≻ 0`",
)
def pathwise(proof):
    proof.uses(lemma_3_5.invariance)
    proof.textbook("Cholesky factor", "`C₀` has an invertible factor `L`")
    proof.check("`‖L⁻¹Δ‖² = ΔᵀC₀⁻¹Δ`")
    proof.check("A step keeps the form: `θ̂₊[θ̂ ← μ + Bz] = μ⁻ + FBz` and `C⁻ = (FB)(FB)ᵀ`")
    proof.check("`R = tr((B − ezᵀ)(B − ezᵀ)ᵀ) + tr(HHᵀ)/‖z‖² ≥ 0`, and `R[z ← 0z] = tr(BBᵀ) ≥ 0`")
    proof.textbook(
        "induction",
        "With `z = L⁻¹Δ`, at every step `θ̂ − θ = e + Bz` for a factor `B` of `C`. So "
        f"`‖θ̂ᵢ − θ‖² ≤ {INFLATION}Mᵢ`",
    )


if __name__ == "__main__":
    main(__name__)
