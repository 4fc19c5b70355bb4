"""AMT, equations (13) and (14): the teacher's objective, with two misprints mended."""

from proofs import amt_information
from proofs.amt_model import AMT
from proofs.ledger import claim, main

OBJECTIVE = "η²‖u‖² − 2η⟨w − w⋆, u⟩"
DIRECTION = "`u = Z(∑ₚ γᵗ⁻ᵖgₚ)/√(∑ₚ βᵗ⁻ᵖgₚ⊙gₚ)`"


@claim(
    "AMT (13) and (14), as printed",
    """`D = η²‖u′‖² − 2η⟨w − w⋆, u′⟩`. The printed direction `u′` has two misprints. Its sums over
    gradients leave out the candidate, which is the example being considered, and they use inner
    products. Here they hold one earlier gradient `g′`.""",
    notation=AMT,
    letters="vector `g′`",
    where="`v = g′`, `J = g′⊙g′`, `u′ = Zg′/√⟨g′, g′⟩`",
    instead="The sums include the candidate, and their products are taken entry by entry.",
)
def as_printed(proof):
    proof.example("Take `η = 1`, `β = 1`, `γ = 1`, `Z = 1` and `w⋆ = (0, 0)`")
    proof.example("From the origin, `g′ = (3, 3)` leads to `w = (−1, −1)`")
    proof.example("The candidate is `x = (−8, 8)`, `y = 1`")
    proof.refute()
    proof.check("Leaving out the candidate is enough to break the claim: `D ≠ D[u ← v⊙(1/√J)]`")
    proof.check("So is using inner products: `D ≠ D[u ← v₊/√(⟨g′, g′⟩ + ⟨g, g⟩)]`")


@claim(
    "AMT (13) and (14), corrected",
    f"""`D = {OBJECTIVE}` for any direction `u`. The learner's direction is {DIRECTION}, where the
    last term of each sum is the candidate's.""",
    notation=AMT,
    letters="vector `u`",
    given="no momentum and no information at the start",
)
def corrected(proof):
    proof.uses(amt_information.closed_form)
    proof.textbook("entry by entry", f"Put the sums of (11) in `u = α⊙v₊`, which gives {DIRECTION}")


if __name__ == "__main__":
    main(__name__)
