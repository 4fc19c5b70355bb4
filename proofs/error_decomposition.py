"""Equation (3.4): an example lowers the expected squared error by τT."""

from mtcontrol.symbolic import squared_norm, trace
from proofs.ledger import claim, main
from proofs.smtl_model import C, E, M, T, e, improvement, next_state, state, tau, theta


@claim("Equation (3.4)", "`E‖θ̂₊ − θ‖² = M − τT`, where `M = E‖θ̂ − θ‖² = ‖e‖² + tr C`.")
def fall_in_error(proof):
    proof.identity("`E‖θ̂ − θ‖² = ‖e‖² + tr C`", M, squared_norm(e) + trace(C))
    proof.identity(
        "On every path, `‖θ̂₊ − θ‖² = ‖θ̂ − θ‖² − τ[2(θ̂ᵀx − y)(θ̂ − θ)ᵀx − τn(θ̂ᵀx − y)²]`",
        squared_norm(next_state - theta),
        squared_norm(state - theta) - tau * improvement,
    )
    proof.identity("Take expectations", E(squared_norm(next_state - theta)), M - tau * T)


if __name__ == "__main__":
    main(__name__)
