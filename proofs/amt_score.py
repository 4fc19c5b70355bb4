"""AMT, equation (18): p must be the probability of a wrong answer."""

import sympy
from sympy import Eq, Rational, log

from proofs.amt_model import loss, score, y
from proofs.ledger import claim, main

p = sympy.Symbol("p", positive=True)
estimate = log((1 - p) / p) / y  # (18)
right_answer = sympy.exp(-loss)  # the loss is −log p(y|x)


@claim(
    "AMT (18), as printed",
    "`wᵀx = log((1 − p)/p)/y`, where `p = p(y|x)` is the probability of the right answer.",
    instead="""`p` is the probability of a wrong answer, which the paper's words "error prediction
    rate" may intend.""",
)
def as_printed(proof):
    case = {score: log(3), y: 1}
    chance = right_answer.subs(case)
    proof.exact("A score of `log 3` with `y = 1` has `p(y|x) = 3/4`", chance, Rational(3, 4))
    printed = estimate.subs(case | {p: chance})
    proof.exact("From that, (18) gives `−log 3`", printed, -log(3))
    proof.refute("The sign is wrong", Eq(printed, case[score]))


@claim(
    "AMT (18), corrected",
    """If `p` is the probability of a wrong answer, then `wᵀx = log((1 − p)/p)/y`, the loss is
    `−log(1 − p)`, and its gradient is `−ypx`.""",
)
def corrected(proof):
    wrong = 1 - right_answer
    proof.identity(
        "The odds `(1 − p)/p` are `exp(ywᵀx)`, so (18) returns the score",
        sympy.expand_log(estimate.subs(p, wrong).replace(log, lambda odds: log(odds.cancel()))),
        score,
    )
    proof.identity("`ℓ = −log(1 − p)`", loss, -sympy.expand_log(log(1 - wrong)))
    proof.identity("In the score, `ℓ′ = −yp`", sympy.diff(loss, score), -y * wrong)


if __name__ == "__main__":
    main(__name__)
