"""AMT, equation (5): the attention is not defined until Z and empty coordinates are."""

import sympy
from sympy import Matrix, Rational

from mtcontrol.symbolic import squared_norm
from proofs.amt_model import A, attention, beta, gamma, gradient, next_information, v
from proofs.ledger import claim, main

length_preserving_Z = sympy.sqrt(squared_norm(v) / squared_norm(A @ v))  # here A = diag(1/√J)


@claim(
    "AMT (5), as printed",
    "`α = Z/√J` defines the attention.",
    instead="""A coordinate with `J = 0` does not move, and is left out of any normalisation. The
    paper never defines `Z`, so it is an option of the learner.""",
)
def as_printed(proof):
    first = gradient(Matrix([0, 0]), Matrix([1, 0]), 1)
    information = first.applyfunc(lambda entry: next_information(0, entry))
    proof.exact(
        "From `w = 0`, the example `x = (1, 0)`, `y = 1` gives `J = (1/4, 0)`",
        information,
        Matrix([Rational(1, 4), 0]),
    )
    proof.refute("The second attention is `Z/0`", sympy.Reals.contains(attention(information)[1]))


@claim(
    "AMT (5), completed",
    """For `β > 0`, a coordinate with no information has no momentum, so it may be left alone. The
    choice `Z = ‖v‖/‖v/√J‖` turns the step and keeps its length: `‖α⊙v‖ = ‖v‖`.""",
)
def completed(proof):
    momentum, g = sympy.symbols("v g", real=True)
    k, slack = sympy.Symbol("k", positive=True), sympy.Symbol("a", nonnegative=True)
    information = momentum**2 / k + slack
    next_k = 1 + gamma**2 * k / beta
    proof.identity(
        "If `J = v²/k + a` with `a ≥ 0` in a coordinate, and `k₊ = 1 + γ²k/β`, then "
        "`k₊J₊ − v₊² = (βv − γkg)²/(βk) + βk₊a`",
        next_k * next_information(information, g) - (gamma * momentum + g) ** 2,
        (beta * momentum - gamma * k * g) ** 2 / (beta * k) + beta * next_k * slack,
    )
    proof.textbook("induction", "From `v = J = 0`, `v² ≤ kJ` at every step, for a finite `k`")
    proof.identity(
        "That `Z` gives `‖α⊙v‖² = ‖v‖²`",
        length_preserving_Z**2 * squared_norm(A @ v),
        squared_norm(v),
    )


if __name__ == "__main__":
    main(__name__)
