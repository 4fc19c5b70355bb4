"""Lemma 3.7: the Riccati recursion holds once F has its τ."""

from sympy import Eq, Rational

from mtcontrol.symbolic import evaluate_exactly, substitute
from proofs.kalman_update import gain, joseph
from proofs.ledger import claim, main
from proofs.smtl_model import C, C_updated, F, Id, K, sigma, tau, x


def measurement_factor(F):
    """The paper's matrix T, called U here to tell it from the expected improvement."""
    return Id - x @ x.T @ F @ C @ F / (x.T @ F @ C @ F @ x + sigma**2)


def riccati(F):
    return F @ C @ F.T @ measurement_factor(F)


@claim(
    "Lemma 3.7, as printed",
    "`C₊ = FCFᵀU` with `F = I − xxᵀ`, where `U = I − xxᵀFCF/(xᵀFCFx + σ²)` is the paper's `Tᵢ`.",
    instead="`F = I − τxxᵀ`.",
)
def as_printed(proof):
    case = {C: [[1]], x: [1], tau: Rational(1, 2), sigma: 1}
    true = evaluate_exactly(C_updated, case)[0]
    printed = evaluate_exactly(riccati(Id - x @ x.T), case)[0]
    proof.exact(
        "With `d = 1`, `C = x = σ = 1` and `τ = 1/2`, the filter has `C₊ = 1/5`",
        true,
        Rational(1, 5),
    )
    proof.exact("The printed recursion gives 0", printed, 0)
    proof.refute("They differ", Eq(printed, true))


@claim(
    "Lemma 3.7, corrected",
    "With `F = I − τxxᵀ`, the Joseph form of Algorithm 3.2 equals `FCFᵀU`.",
)
def corrected(proof):
    proof.identity("`U = (I − Kxᵀ)ᵀ`", measurement_factor(F), (Id - K @ x.T).T)
    proof.identity(
        "`(I − Kxᵀ)C⁻(I − Kxᵀ)ᵀ + σ²KKᵀ = FCFᵀU`", substitute(joseph, {gain: K}), riccati(F)
    )


if __name__ == "__main__":
    main(__name__)
