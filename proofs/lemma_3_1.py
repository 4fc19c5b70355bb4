"""Lemma 3.1: the expected improvement depends on the belief's mean and covariance alone."""

from proofs.ledger import claim, main
from proofs.smtl_model import C, E, T, e, mu, n, r, state, tau, theta, x, y

exploration = (2 - tau * n) * x.T @ C @ x
exploitation = 2 * (y - mu.T @ x) * (theta - mu).T @ x
regularisation = tau * n * (y - mu.T @ x) ** 2


@claim(
    "Lemma 3.1",
    """`T = E[2(θ̂ᵀx − y)(θ̂ − θ)ᵀx − τn(θ̂ᵀx − y)²]` equals
    `(2 − τn)xᵀCx + 2(y − μᵀx)(θ − μ)ᵀx − τn(y − μᵀx)²`, for every distribution of `θ̂`.""",
)
def three_terms(proof):
    miss = state.T @ x - y
    proof.identity(
        "`E[(θ̂ᵀx − y)²] = (y − μᵀx)² + xᵀCx`",
        E(miss**2),
        (y - mu.T @ x) ** 2 + x.T @ C @ x,
    )
    proof.identity(
        "`E[(θ̂ᵀx − y)(θ̂ − θ)ᵀx] = (y − μᵀx)(θ − μ)ᵀx + xᵀCx`",
        E(miss * (state - theta).T @ x),
        (y - mu.T @ x) * (theta - mu).T @ x + x.T @ C @ x,
    )
    proof.identity(
        "So `T` is exploration plus exploitation minus regularisation, as in (3.2)",
        T,
        exploration + exploitation - regularisation,
    )


@claim("Lemma 3.1, about the target", "`T = (2 − τn)xᵀ(C + eeᵀ)x − 2(1 − τn)r·eᵀx − τnr²`.")
def about_the_target(proof):
    proof.identity("`y − μᵀx = r − eᵀx`", y - mu.T @ x, r - e.T @ x)
    proof.identity(
        "Put that in (3.2) and collect the powers of `r`",
        T,
        (2 - tau * n) * x.T @ (C + e @ e.T) @ x - 2 * (1 - tau * n) * r * e.T @ x - tau * n * r**2,
    )


if __name__ == "__main__":
    main(__name__)
