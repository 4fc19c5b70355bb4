"""AMT, section 5.1: the convexity bound holds for a plain gradient, not for the attentive step."""

from proofs.amt_model import AMT
from proofs.ledger import claim, main

TANGENT = "`⟨w − w⋆, g⟩ ≥ ℓ − ℓ[w ← w⋆]`"


@claim(
    "AMT (9) and §5.1, for a plain gradient",
    f"""`∂ℓ/∂w = g`, and {TANGENT}. So putting this difference of losses in place of the inner
    product gives an upper bound on IMT's objective `D`. That bound is called the surrogate.""",
    notation=AMT,
    where="`ℓ′ = ∂ℓ/∂s`",
)
def plain(proof):
    proof.check("`g = ℓ′x`, and `∂ℓ′/∂s = y²exp(ys)/(1 + exp(ys))² ≥ 0`")
    proof.textbook("tangent of a convex function", f"`ℓ` lies above its tangent at `s`: {TANGENT}")


@claim(
    "AMT §5.1, for the attentive step",
    """The same difference of losses is also a bound for the attentive direction `u`:
    `⟨w − w⋆, u⟩ ≥ ℓ − ℓ[w ← w⋆]`.""",
    notation=AMT,
    instead="""Black-box AMT, whose teacher sees only the learner's answers, assumes this bound. So
    it is a heuristic: its objective is not a bound on the error.""",
)
def attentive(proof):
    proof.example("At the first step, take `w = (0, 0)`, `v = (0, 0)`, `J = (0, 0)` and any `Z`")
    proof.example("Take `w⋆ = (1, −2)`, `x = (2, 1)` and `y = 1`")
    proof.refute()


if __name__ == "__main__":
    main(__name__)
