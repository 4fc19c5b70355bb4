"""AMT, equation (18): p must be the probability of a wrong answer."""

from proofs.amt_model import AMT
from proofs.ledger import claim, main

SCORE = "log((1 − p)/p)/y"


@claim(
    "AMT (18), as printed",
    f"`s = {SCORE}`, where `p` is the probability of the right answer.",
    notation=AMT,
    where="`p = exp(−ℓ)`",
    instead="""`p` is the probability of a wrong answer, which the paper's words "error prediction
    rate" may intend.""",
)
def as_printed(proof):
    proof.example("Take `w = log 3`, `x = 1` and `y = 1`")
    proof.check("`p = 3/4`")
    proof.refute()


@claim(
    "AMT (18), corrected",
    f"`s = {SCORE}` and `g = −ypx`, where `p` is the probability of a wrong answer.",
    notation=AMT,
    where="`p = 1 − exp(−ℓ)`",
)
def corrected(proof):
    proof.check("The odds are `(1 − p)/p = exp(ys)`")


if __name__ == "__main__":
    main(__name__)
