"""The filter for an unknown rate, whose state is z = (θ̂, τ), and the merging of a bank of them."""

import math

import sympy

from mtcontrol.symbolic import expectation, matrix, squared_norm, vector
from proofs.ledger import claim, main

NORMALS = sympy.symbols("ζ₁ ζ₂ ζ₃", real=True)


def over_normals(polynomial):
    """The mean over independent standard normal variables, by E ζᵏ = 1·3·…·(k − 1) for even k."""
    return sum(
        coefficient * math.prod(0 if k % 2 else sympy.factorial2(k - 1) for k in powers)
        for powers, coefficient in sympy.Poly(polynomial, *NORMALS).terms()
    )


def covariance(first, second):
    return over_normals(first * second) - over_normals(first) * over_normals(second)


@claim(
    "Unknown rate: the moments of a step",
    """Let `τ`, the residual `ρ = θ̂ᵀx − y` and any entry `z` of the state be jointly Gaussian, with
    `E τ = t`, `E ρ = r` and `c = Cov(τ, ρ)`. Then `u = τρ` has the mean `tr + c`, the variance
    `t²Var ρ + 2trc + r²Var τ + Var ρ Var τ + c²`, and `Cov(z, u) = t Cov(z, ρ) + r Cov(z, τ)`.""",
)
def product_moments(proof):
    t, r, m, *L = sympy.symbols("t r m l₁ l₂ l₃ l₄ l₅ l₆", real=True)
    one, two, three = NORMALS
    tau, rho = t + L[0] * one, r + L[1] * one + L[2] * two
    z, u = m + L[3] * one + L[4] * two + L[5] * three, tau * rho
    c, var_tau, var_rho = covariance(tau, rho), covariance(tau, tau), covariance(rho, rho)
    proof.textbook(
        "normal moments",
        "Three jointly Gaussian numbers are a triangular mix of independent standard normal ones, "
        "whose moments are `0, 1, 0, 3`",
    )
    proof.identity("The mean", over_normals(u), t * r + c)
    proof.identity(
        "The variance",
        covariance(u, u),
        t**2 * var_rho + 2 * t * r * c + r**2 * var_tau + var_rho * var_tau + c**2,
    )
    proof.identity(
        "The covariance", covariance(z, u), t * covariance(z, rho) + r * covariance(z, tau)
    )


@claim(
    "Unknown rate: the prediction",
    """For any number `u` with `v = Cov(z, u)`, the state `z − uh` has the covariance
    `P − hvᵀ − vhᵀ + Var u·hhᵀ`.""",
)
def prediction(proof):
    u, var_u = sympy.Symbol("u", real=True), sympy.Symbol("V", positive=True)
    h, v, rest, P = vector("h"), vector("v"), vector("z⊥"), matrix("P", symmetric=True)

    def E(expression):
        """All is centred, and z is its regression on u plus a rest that is uncorrelated with u."""
        inner = expectation(expression, u, mean=0, covariance=var_u)
        return expectation(inner, rest, mean=0, covariance=P - v @ v.T / var_u)

    z = rest + v * u / var_u
    proof.identity("This `z` has the covariance `P`", E(z @ z.T), P)
    proof.identity("It has `Cov(z, u) = v`", E(z * u), v)
    after = z - u * h
    proof.identity("Expand", E(after @ after.T), P - h @ v.T - v @ h.T + var_u * h @ h.T)


@claim(
    "Merging two filters",
    """With the weights `p` and `1 − p`, the mean `μ = pμ₁ + (1 − p)μ₂` minimises the weighted
    squared distance from the two means. About any point `m`, the second moment is that about `μ`
    plus `(μ − m)(μ − m)ᵀ`. More filters are merged two at a time.""",
)
def merging(proof):
    p, first, second, m = sympy.Symbol("p", positive=True), vector("μ₁"), vector("μ₂"), vector("m")
    mean = p * first + (1 - p) * second

    def about(point):
        return (
            p * (first - point) @ (first - point).T
            + (1 - p) * (second - point) @ (second - point).T
        )

    def distance(point):
        return p * squared_norm(first - point) + (1 - p) * squared_norm(second - point)

    proof.identity("The second moment", about(m), about(mean) + (mean - m) @ (mean - m).T)
    proof.identity(
        "Its trace is least at `μ`", distance(m), distance(mean) + squared_norm(mean - m)
    )


if __name__ == "__main__":
    main(__name__)
