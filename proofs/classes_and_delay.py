"""A whole class on one sequence of examples, and feedback that comes late."""

import sympy

from mtcontrol.symbolic import expectation, matrix, squared_norm, substitute, vector
from proofs import kalman_update
from proofs.ledger import claim, main
from proofs.smtl_model import C, E, F, mu, mu_predicted, n, next_state, state, tau, theta, x, y


@claim(
    "A classroom's objective",
    """A member's expected squared error falls by `2U − nV`, where `U = τ[xᵀCx + eᵀx(μᵀx − y)]` and
    `V = τ²[xᵀCx + (μᵀx − y)²]` are quadratic in the example. So the sum over a class has the same
    form, with `U` and `V` summed.""",
)
def classroom(proof):
    fall = E(squared_norm(state - theta) - squared_norm(next_state - theta))
    U = tau * (x.T @ C @ x + ((mu - theta).T @ x) * (mu.T @ x - y))
    V = tau**2 * (x.T @ C @ x + (mu.T @ x - y) ** 2)
    proof.identity("One member", fall, 2 * U - n * V)
    other = {tau: sympy.Symbol("τ₂"), mu: vector("μ₂"), C: matrix("C₂", symmetric=True)}
    proof.identity(
        "With another, of its own rate and belief",
        fall + substitute(fall, other),
        2 * (U + substitute(U, other)) - n * (V + substitute(V, other)),
    )


@claim(
    "Late feedback",
    """Filter up to the last step whose score has arrived, and predict over the examples since. The
    result is the posterior on all the scores that have arrived.""",
)
def delay(proof):
    proof.uses(kalman_update.best_gain)
    proof.textbook(
        "the Markov property",
        "The later noise is independent of those scores, and the later examples are chosen from "
        "them alone. So the later state depends on the scores only through the filtered one",
    )
    v, Sigma = vector("v"), matrix("Σ", symmetric=True)
    deviation = next_state + v - mu_predicted
    proof.identity(
        "Each pending example moves the covariance to `FCF + Σ`",
        E(expectation(deviation @ deviation.T, v, mean=0, covariance=Sigma)),
        F @ C @ F + Sigma,
    )
    proof.identity("And the mean to `Fμ + τyx`", E(next_state), F @ mu + tau * y * x)


if __name__ == "__main__":
    main(__name__)
