"""AMT contains its baselines: without attention it is JEDI, and without momentum too, IMT."""

from proofs.amt_model import AMT
from proofs.ledger import claim, main

JEDI = "η²‖g‖² + 2η²⟨γv, g⟩ − 2η⟨w − w⋆, g⟩ + ‖ηγv‖² − 2η⟨w − w⋆, γv⟩"
IMT = "η²‖g‖² − 2η⟨w − w⋆, g⟩"


@claim(
    "AMT reduces to JEDI",
    f"""JEDI is an earlier method, whose learner has momentum but no attention. For it,
    `D = {JEDI}`. The last two terms are the same for every candidate.""",
    notation=AMT,
    letters="vector `g`",
    where="`u = v₊`",
)
def to_jedi(proof):
    proof.check("The step is JEDI's: `w₊ = w − η(γv + g)`")


@claim(
    "JEDI reduces to IMT",
    f"""IMT (iterative machine teaching) has a learner without momentum or attention. For it,
    `D = {IMT}`.""",
    notation=AMT,
    letters="vector `g`",
    where="`u = v₊`, `γ = 0`",
)
def to_imt(proof):
    proof.check("The step is (4): `w₊ = w − ηg`")


if __name__ == "__main__":
    main(__name__)
