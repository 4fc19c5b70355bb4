"""R4: the teacher's M bounds the true error on every path, even where its prior is wrong."""

from mtcontrol.symbolic import inverse, matrix, squared_norm, substitute, vector
from proofs import lemma_3_5
from proofs.ledger import claim, main
from proofs.smtl_model import (
    C,
    C_predicted,
    F,
    Id,
    M,
    e,
    mu,
    mu_predicted,
    next_state,
    state,
    theta,
)

Delta = vector("Δ")
C_0 = matrix("C₀", symmetric=True, invertible=True)
inflation = 1 + Delta.T @ inverse(C_0) @ Delta


@claim(
    "R4, any prior and any orthonormal map",
    """Without feedback, let `C₀ ≻ 0` and `Δ = Gᵀθ̂₀ − μ₀`. For any examples, on every path,
    `‖θ̃ᵢ − θ‖² ≤ (1 + ΔᵀC₀⁻¹Δ)Mᵢ`, where `Mᵢ` comes from the teacher's own belief.""",
)
def pathwise(proof):
    proof.uses(lemma_3_5.invariance)
    L, B, z = matrix("L", invertible=True), matrix("B"), vector("z")
    proof.textbook("Cholesky factor", "`C₀ = LLᵀ` for an invertible `L`. Let `z = L⁻¹Δ`")
    proof.identity(
        "`1 + ‖z‖² = 1 + ΔᵀC₀⁻¹Δ`",
        1 + squared_norm(inverse(L) @ Delta),
        substitute(inflation, {C_0: L @ L.T}),
    )
    proof.identity(
        "If `θ̃ = μ + Bz`, as at the start with `B = L`, then `θ̃₊ = μ₊ + FBz`",
        substitute(next_state, {state: mu + B @ z}),
        mu_predicted + F @ B @ z,
    )
    proof.identity(
        "If `C = BBᵀ`, then `C₊ = (FB)(FB)ᵀ`",
        substitute(C_predicted, {C: B @ B.T}),
        F @ B @ (F @ B).T,
    )
    proof.textbook("induction", "So at every step `θ̃ − θ = e + Bz` and `C = BBᵀ` for some `B`")
    size = squared_norm(z)
    proof.identity(
        "`(1 + ‖z‖²)M − ‖e + Bz‖²` is the sum of the squared entries of `B − ezᵀ` and of "
        "`B(‖z‖²I − zzᵀ)/‖z‖`, or of `B` alone where `z = 0`",
        (1 + size) * substitute(M, {C: B @ B.T}) - squared_norm(mu + B @ z - theta),
        squared_norm(B - e @ z.T) + squared_norm(B @ (size * Id - z @ z.T)) / size,
    )


if __name__ == "__main__":
    main(__name__)
