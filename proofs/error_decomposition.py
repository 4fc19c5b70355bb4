"""Equation (3.4): an example lowers the expected squared error by τT."""

from proofs.ledger import claim, main


@claim("Equation (3.4)", "`M⁻ = M − τT`, and `M = ‖e‖² + tr C`.")
def fall_in_error(proof):
    proof.check("On every path, `‖θ̂₊ − θ‖² = ‖θ̂ − θ‖² − τT̂`")


if __name__ == "__main__":
    main(__name__)
