"""Section 3.1: the initial error belongs inside the logarithm of the sample complexity."""

import sympy
from sympy import Rational, log

from mtcontrol.symbolic import evaluate_exactly
from proofs.ledger import claim, main
from proofs.smtl_model import C, M, T, mu, tau, theta, x, y


@claim(
    "Sample complexity, as printed",
    "`O(log(1/ε)·M₀)` examples bring the expected squared error down to `ε`.",
    instead="Read it as `O(log(M₀/ε))`.",
)
def as_printed(proof):
    M_0 = sympy.Symbol("M₀", positive=True)
    case = {tau: Rational(1, 2), theta: [1], mu: [1], C: [[M_0]], x: [1], y: 1}
    proof.exact(
        "With `d = 1`, `x = y = θ = μ = 1` and `τ = 1/2`, an example divides `M` by 4, so "
        "`ε = M₀/4` takes one example, whatever `M₀` is",
        evaluate_exactly((M - tau * T) / M, case),
        Rational(1, 4),
    )
    epsilon = M_0 / 4
    proof.refute(
        "But `log(1/ε)·M₀` tends to 0 with `M₀`, so no multiple of it is enough",
        sympy.limit(log(1 / epsilon) * M_0, M_0, 0) > 0,
    )


@claim(
    "Sample complexity, corrected",
    "If `Mᵢ ≤ cⁱM₀` with `0 < c < 1`, as under R1, then `Mᵢ ≤ ε` once `i ≥ log(M₀/ε)/log(1/c)`.",
)
def corrected(proof):
    M_0, epsilon, decay = sympy.symbols("M₀ ε a", positive=True)
    extra = sympy.Symbol("k", nonnegative=True)
    c = sympy.exp(-decay)
    steps = log(M_0 / epsilon) / log(1 / c) + extra
    proof.nonnegative(
        "At `k ≥ 0` steps past that count, `log ε − log(cⁱM₀) = k·log(1/c) ≥ 0`",
        sympy.expand(log(epsilon) - (steps * log(c) + log(M_0))),
    )


if __name__ == "__main__":
    main(__name__)
