"""Lemma 3.9: the spectrum of the measurement factor, the paper's matrix T."""

import sympy
from sympy import Eq, Rational

from mtcontrol.symbolic import evaluate_exactly
from proofs.ledger import claim, main
from proofs.lemma_3_7 import measurement_factor
from proofs.smtl_model import C, F, S, sigma, tau, x
from proofs.spectrum import all_ones_but

U = measurement_factor(F)
shrinkage = sigma**2 / S


@claim(
    "Lemma 3.9, in two or more dimensions",
    """`U = I − xxᵀC⁻/S`, the paper's `Tᵢ`, has the eigenvalue 1, `d − 1` times, and `σ²/S`. So
    `ρ(U) = 1` if `d ≥ 2`.""",
)
def spectrum(proof):
    all_ones_but(proof, U, shrinkage, called="U", written="σ²/S")
    variance = sympy.Symbol("a", nonnegative=True)
    proof.nonnegative(
        "`σ²/S ≤ 1`, since `S − σ² = xᵀC⁻x` is a variance", 1 - sigma**2 / (variance + sigma**2)
    )


@claim(
    "Lemma 3.9, in one dimension",
    "`ρ(U) = 1`, also at `d = 1`.",
    instead="There `ρ(U) = σ²/S ≤ 1`, which is all that Theorem 3.6 needs.",
)
def one_dimension(proof):
    value = evaluate_exactly(U, {C: [[1]], x: [1], tau: Rational(1, 2), sigma: 1})[0]
    proof.exact("With `C = x = σ = 1` and `τ = 1/2`, `U = 4/5`", value, Rational(4, 5))
    proof.refute("Its radius is not 1", Eq(abs(value), 1))


if __name__ == "__main__":
    main(__name__)
