"""AMT, equations (7), (10) and (11): the accumulated information, in any one coordinate."""

from proofs.amt_model import AMT
from proofs.ledger import claim, main

INFORMATION = "`Jₜ = βᵗJ₀ + ∑ₚ βᵗ⁻ᵖgₚ⊙gₚ`"
MOMENTUM = "`vₜ = γᵗv₀ + ∑ₚ γᵗ⁻ᵖgₚ`"


@claim(
    "AMT (11) from (10)",
    f"{INFORMATION} and {MOMENTUM}, where `p` runs over the steps up to and including `t`.",
    notation=AMT,
    letters="numbers `g`, `a`; positive number `γ`; whole number `t`",
)
def closed_form(proof):
    proof.check("In one coordinate, `J₊[J ← βᵗa] = βᵗ⁺¹(a + g²/βᵗ⁺¹)`")
    proof.check("In the same way, `v₊[v ← γᵗa] = γᵗ⁺¹(a + g/γᵗ⁺¹)`")
    proof.textbook(
        "induction",
        "Let `a` be `Jₜ` or `vₜ`, divided by its decay to the power `t`. Each step adds one term "
        f"to `a`, which gives {INFORMATION} and {MOMENTUM}",
    )


@claim(
    "AMT (7), as printed",
    "Without decay the information sums the earlier gradients alone, so at first `J₊ = 0`.",
    notation=AMT,
    given="`β = 1` and `J = 0`",
    instead="""The sum must include the latest gradient, as (11) does. Otherwise the first step
    divides by 0.""",
)
def stops_early(proof):
    proof.example("Take `β = 1`, `J = 0`, `w = 0`, `x = 1` and `y = 1`")
    proof.refute()


if __name__ == "__main__":
    main(__name__)
