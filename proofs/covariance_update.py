"""Section 3.1 and Algorithms 3.1 and 3.2: the last term of the covariance update is misprinted."""

from sympy import Eq, Rational

from mtcontrol.symbolic import evaluate_exactly
from proofs.ledger import claim, main
from proofs.smtl_model import C, C_predicted, E, mu_predicted, next_state, tau, x

first_terms = C - tau * C @ x @ x.T - tau * x @ x.T @ C


@claim(
    "Covariance update, as printed",
    """`C⁻ = C − τCxxᵀ − τxxᵀC + τ²xᵀCxxᵀC` (§3.1 and Algorithm 3.2), or with the last term
    `τ²xᵀCxxᵀ` (Algorithm 3.1).""",
    instead="The last term is `τ²(xᵀCx)xxᵀ`.",
)
def as_printed(proof):
    in_text = tau**2 * x.T @ C @ x @ x.T @ C
    in_algorithm = tau**2 * x.T @ C @ x @ x.T
    proof.ill_shaped("The term `τ²xᵀCxxᵀC` is a row, not a matrix", lambda: first_terms + in_text)
    proof.ill_shaped("So is `τ²xᵀCxxᵀ`", lambda: first_terms + in_algorithm)

    case = {x: [-1], C: [[2]], tau: Rational(1, 2)}
    true, start, one, other = (
        evaluate_exactly(part, case)[0]
        for part in (C_predicted, first_terms, in_text, in_algorithm)
    )
    proof.exact(
        "The shapes fit at `d = 1`, where `x = −1`, `C = 2`, `τ = 1/2` give the variance `1/2`",
        true,
        Rational(1, 2),
    )
    proof.exact(
        "The printed formulas give `−1` and `−1/2`",
        (start + one, start + other),
        (-1, Rational(-1, 2)),
    )
    proof.refute("Neither is right", Eq(start + one, true) | Eq(start + other, true))


@claim(
    "Covariance update, corrected",
    "`C⁻ = Cov(θ̂₊) = FCF = C − τCxxᵀ − τxxᵀC + τ²(xᵀCx)xxᵀ`.",
)
def corrected(proof):
    deviation = next_state - mu_predicted
    proof.identity("`E[(θ̂₊ − μ⁻)(θ̂₊ − μ⁻)ᵀ] = FCF`", E(deviation @ deviation.T), C_predicted)
    proof.identity("Multiply out", C_predicted, first_terms + tau**2 * (x.T @ C @ x) * x @ x.T)


if __name__ == "__main__":
    main(__name__)
