"""Theorem 3.6, first part: with a Gaussian prior, the Kalman filter is the exact posterior."""

from proofs.kalman_update import ESTIMATE, best_gain
from proofs.ledger import claim, main


@claim(
    "Theorem 3.6, optimality",
    """The filter's `μ₊` and `C₊` are the mean and covariance of `θ̂₊` given all the feedback, so no
    estimator has a lower mean squared error.""",
    where=f"`k = K`, {ESTIMATE}",
    given="a Gaussian prior, and Gaussian noise that is independent from step to step",
)
def optimality(proof):
    proof.uses(best_gain)
    proof.check("The error is uncorrelated with the innovation: `Cov(ε, ι) = 0`")
    proof.textbook(
        "Gaussian conditioning",
        "The example is a function of earlier feedback. Given that feedback it is a constant, so "
        "`θ̂₊` and `s` are jointly Gaussian, and uncorrelated parts of them are independent",
    )
    proof.textbook("induction", "So the posterior is Gaussian again, with moments `μ₊` and `C₊`")
    proof.textbook("least squares", "The conditional mean minimises the mean squared error")


if __name__ == "__main__":
    main(__name__)
