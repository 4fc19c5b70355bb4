"""Lemma 3.8: the spectrum of the transition matrix F."""

from proofs.ledger import claim, main

AT_MOST_ONE = "In one dimension the spectral radius is at most 1, which is all Theorem 3.6 needs."


def all_ones_but(proof, A, so):
    """Show that the matrix named A has the eigenvalue 1, d − 1 times, and λ once."""
    proof.check(f"`({A} − I)({A} − λI) = 0` and `tr {A} = d − 1 + λ`")
    proof.textbook(
        "eigenvalues from a polynomial and the trace",
        "The matrix satisfies a quadratic equation with the roots 1 and `λ`, so it has no other "
        f"eigenvalues. Their sum is the trace, so one is `λ`, the rest are 1, and {so}",
    )


@claim(
    "Lemma 3.8, in two or more dimensions",
    "All eigenvalues of `F` are one, but for a single `λ` with `λ² ≤ 1`. So `ρ(F) = 1`.",
    where="`λ = 1 − τn`",
    given="`d ≥ 2` and `τn ≤ 2`",
)
def spectrum(proof):
    proof.check("`1 − λ² = τn(2 − τn) ≥ 0`")
    all_ones_but(proof, "F", so="`ρ(F) = 1`")


@claim(
    "Lemma 3.8, in one dimension",
    "`ρ(F) = 1` in one dimension too.",
    given="`τn ≤ 2`",
    instead=AT_MOST_ONE,
)
def one_dimension(proof):
    proof.example("Take `x = 1` and `τ = 1/2`")
    proof.refute()


if __name__ == "__main__":
    main(__name__)
