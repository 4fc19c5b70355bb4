"""Teaching from yes-or-no answers: the probit correction, and the expected fall in error."""

from proofs.ledger import NO_NOTATION, claim, main

POSTERIOR = "`μ₊ = μ + aλPh/√S` and `P₊ = P − λ(λ + u)PhhᵀP/S`"


@claim(
    "The correction by an answer",
    f"""Let the weights have the prior mean `μ` and covariance `P`, so that their output for an
    example `h` has a variance `S`, with any noise included. The answer `a` is that output's sign,
    flipped with the chance `ε`. Write `Φ` and `φ` for the standard normal distribution function and
    density. The answer has the probability `Z`, with `∂log Z/∂u = λ` and `∂λ/∂u = −λ(λ + u)`. So
    the posterior has {POSTERIOR}.""",
    notation=NO_NOTATION,
    letters="numbers `u`, `ε`",
    where="`Z = ε + (1 − 2ε)Φ(u)`, `λ = (1 − 2ε)φ(u)/Z`",
    given="a Gaussian prior, under which the answer's standardised margin `u = a·hᵀμ/√S`",
)
def probit(proof):
    proof.check("`∂Z/∂u = (1 − 2ε)φ(u)`")
    proof.textbook(
        "Stein's lemma",
        "The posterior has the mean `μ + P∇log Z` and the covariance `P + P(∇²log Z)P`, with "
        f"derivatives in `μ`, and `∇u = ah/√S`. So {POSTERIOR}",
    )


@claim(
    "The expected fall of the squared error",
    """Let `w` be the weights minus the target, and `s` the derivative of the loss in the output.
    Both are random under the teacher's belief. A step at the rate `η` lowers the squared error by
    `f`, whose mean is `E[f] = f[w ← e, s ← m] + 2η·Cov(s, wᵀx) − η²‖x‖²Var(s)`.""",
    notation=NO_NOTATION,
    letters="""numbers `s`, `m`; positive numbers `η`, `V`; vectors `x`, `e`, `k`, `w⊥`;
    symmetric matrix `C`""",
    where="`s ∼ (m, V)`, `w⊥ ∼ (0, C)`, `w = e + k(s − m) + w⊥`, `f = ‖w‖² − ‖w − ηsx‖²`",
)
def fall(proof):
    proof.check("The error is its regression on the slope plus a rest, and `E[w] = e`")


if __name__ == "__main__":
    main(__name__)
