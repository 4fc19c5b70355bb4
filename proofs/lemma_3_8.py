"""Lemma 3.8: the spectrum of the transition matrix F."""

from sympy import Eq, Rational

from mtcontrol.symbolic import evaluate_exactly
from proofs.ledger import claim, main
from proofs.smtl_model import F, n, tau, x
from proofs.spectrum import all_ones_but

pole = 1 - tau * n


@claim(
    "Lemma 3.8, in two or more dimensions",
    """`F` has the eigenvalue 1, `d − 1` times, and `1 − τn`. So `ρ(F) = 1` if `d ≥ 2` and
    `τPₓ ≤ 2`.""",
)
def spectrum(proof):
    all_ones_but(proof, F, pole, called="F", written="1 − τn")
    proof.identity(
        "`1 − (1 − τn)² = τn(2 − τn)`, which is nonnegative for `τn ≤ 2`",
        1 - pole**2,
        tau * n * (2 - tau * n),
    )


@claim(
    "Lemma 3.8, in one dimension",
    "`ρ(F) = 1` for `τPₓ ≤ 2`, also at `d = 1`.",
    instead="There `ρ(F) = |1 − τn| ≤ 1`, which is all that Theorem 3.6 needs.",
)
def one_dimension(proof):
    value = evaluate_exactly(F, {x: [1], tau: Rational(1, 2)})[0]
    proof.exact("With `x = 1` and `τ = 1/2`, `F = 1/2`", value, Rational(1, 2))
    proof.refute("Its radius is not 1", Eq(abs(value), 1))


if __name__ == "__main__":
    main(__name__)
