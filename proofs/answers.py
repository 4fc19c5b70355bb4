"""Teaching from yes-or-no answers: the probit correction, and the fall over a belief."""

import sympy

from mtcontrol.symbolic import expectation, matrix, squared_norm, vector
from proofs.ledger import claim, main


@claim(
    "The correction by an answer",
    """An answer `a` that is wrong with the chance `ε` has the probability
    `Z = ε + (1 − 2ε)Φ(u)`, with `u = a·hᵀμ/√S`. With `λ = (1 − 2ε)φ(u)/Z`, the posterior has the
    mean `μ + aλPh/√S` and the covariance `P − λ(λ + u)PhhᵀP/S`.""",
)
def probit(proof):
    u, flip = sympy.Symbol("u", real=True), sympy.Symbol("ε", positive=True)
    Phi, phi = sympy.symbols("Φ φ", positive=True)

    def derivative(f):
        """In u, by Φ′ = φ and φ′ = −uφ."""
        return sympy.diff(f, u) + sympy.diff(f, Phi) * phi - sympy.diff(f, phi) * u * phi

    Z = flip + (1 - 2 * flip) * Phi
    ratio = (1 - 2 * flip) * phi / Z
    proof.textbook(
        "Stein's lemma",
        "Under a Gaussian prior the posterior has the mean `μ + P∇log Z` and the covariance "
        "`P + P(∇²log Z)P`, with derivatives in `μ`; and `∇u = ah/√S`",
    )
    proof.identity("`(log Z)′ = λ`", derivative(sympy.log(Z)), ratio)
    proof.identity("`(log Z)′′ = −λ(λ + u)`", derivative(ratio), -ratio * (ratio + u))


@claim(
    "The fall over a belief",
    """For a step `−ηsx` with a random slope `s`, the mean fall in `‖w − θ‖²` is that at the mean
    of `w` and of `s`, plus `2η Cov(s, wᵀx) − η²n Var s`.""",
)
def fall(proof):
    eta, variance = sympy.symbols("η V", positive=True)
    s, mean = sympy.symbols("s m", real=True)
    x, e, k, rest = vector("x"), vector("e"), vector("k"), vector("w⊥")

    def E(expression):
        """w is its regression on s, with the coefficients k, plus a rest that is uncorrelated."""
        inner = expectation(expression, s, mean=mean, covariance=variance)
        return expectation(inner, rest, mean=0, covariance=matrix("C⊥", symmetric=True))

    def gain(error, slope):
        return squared_norm(error) - squared_norm(error - eta * slope * x)

    error = e + k * (s - mean) + rest
    together = E((s - mean) * (error.T @ x))
    proof.identity(
        "Expand",
        E(gain(error, s)),
        gain(e, mean) + 2 * eta * together - eta**2 * (x.T @ x) * variance,
    )


if __name__ == "__main__":
    main(__name__)
