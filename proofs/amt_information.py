"""AMT, equations (7), (10) and (11): the accumulated information, in any one coordinate."""

import sympy

from proofs.amt_model import beta, gamma, next_information
from proofs.ledger import claim, main

t, p = sympy.symbols("t p", integer=True, nonnegative=True)
start = sympy.Symbol("start", real=True)
g = sympy.IndexedBase("g")


def decayed_sum(term, decay, steps):
    """The right side of (11): decayᵗ·start + Σ decayᵗ⁻ᵖ·term(p), for p from 1 to t."""
    return decay**steps * start + sympy.Sum(decay ** (steps - p) * term, (p, 1, steps))


def solves(proof, statement, term, decay, recursion):
    """The two halves of an induction: the decayed sum starts right, and obeys the recursion."""
    proof.identity("At `t = 0` the sum is empty", decayed_sum(term, decay, 0).doit(), start)
    earlier = sympy.Symbol("earlier", real=True)  # the sum of decay⁻ᵖ·term(p), for p up to t
    now = decay**t * (start + earlier)
    latest = term.subs(p, t + 1)
    after = decay ** (t + 1) * (start + earlier + decay ** -(t + 1) * latest)
    proof.identity(statement, after, recursion(now, g[t + 1]))
    unrolled = start
    for step in (1, 2, 3):
        unrolled = recursion(unrolled, g[step])
    proof.identity("Three steps, written out", decayed_sum(term, decay, 3).doit(), unrolled)
    proof.textbook("induction", "So the sum solves the recursion at every `t`")


@claim(
    "AMT (11) from (10)",
    """`Jₜ = βJₜ₋₁ + gₜ⊙gₜ` has the solution `Jₜ = βᵗJ₀ + ∑ₚ βᵗ⁻ᵖgₚ⊙gₚ`, with `p` from 1 to `t`.
    Likewise `vₜ = γᵗv₀ + ∑ₚ γᵗ⁻ᵖgₚ` solves `vₜ = γvₜ₋₁ + gₜ`.""",
)
def closed_form(proof):
    solves(
        proof,
        "Taking `βᵗ` out of the sum, one more term gives `Jₜ₊₁ = βJₜ + gₜ₊₁²`",
        g[p] ** 2,
        beta,
        next_information,
    )
    solves(
        proof,
        "In the same way `vₜ₊₁ = γvₜ + gₜ₊₁`",
        g[p],
        gamma,
        lambda momentum, gradient: gamma * momentum + gradient,
    )


@claim(
    "AMT (7), as printed",
    "Without decay, `Jₜ = ∑ₚ gₚ⊙gₚ` with `p` from 1 to `t − 1`.",
    instead="The sum runs to `t`. It is (11) with `β = 1` and `J₀ = 0`.",
)
def stops_early(proof):
    first = sympy.Rational(-1, 2)
    printed = sympy.Sum(g[p] ** 2, (p, 1, t - 1)).subs(t, 1).doit()
    recursive = next_information(0, first, memory=1)
    proof.exact(
        "After one gradient of `−1/2`, (7) gives `J = 0` and (10) gives `1/4`",
        (printed, recursive),
        (0, sympy.Rational(1, 4)),
    )
    proof.refute(
        "They disagree, and by (7) the first step divides by 0", sympy.Eq(printed, recursive)
    )


if __name__ == "__main__":
    main(__name__)
