"""Theorem 3.6, first part: with a Gaussian prior, the Kalman filter is the exact posterior."""

from mtcontrol.symbolic import substitute
from proofs.kalman_update import E_both, best_gain, error, gain, innovation
from proofs.ledger import claim, main
from proofs.smtl_model import K


@claim(
    "Theorem 3.6, optimality",
    """With a Gaussian prior and Gaussian feedback noise, the filter's `μ` and `C` are the mean and
    covariance of `θ̂` given all the feedback, so no estimator has a lower mean squared error.""",
)
def optimality(proof):
    proof.uses(best_gain)
    proof.textbook(
        "Gaussian conditioning",
        "The example is a function of earlier feedback. Given that feedback it is a constant, so "
        "`θ̂₊` and `s` are jointly Gaussian, and uncorrelated parts of them are independent",
    )
    proof.identity(
        "At the gain `K`, the error is uncorrelated with the innovation",
        substitute(E_both(error * innovation), {gain: K}),
        0,
    )
    proof.textbook("induction", "So the posterior is Gaussian again, with moments `μ₊` and `C₊`")
    proof.textbook("least squares", "The conditional mean minimises the mean squared error")


if __name__ == "__main__":
    main(__name__)
