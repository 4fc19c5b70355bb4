"""AMT, equation (5): the attention is not defined until Z and empty coordinates are."""

from proofs.amt_model import AMT
from proofs.ledger import claim, main


@claim(
    "AMT (5), as printed",
    "The attention `α` is defined: along each axis `h` the information has `hᵀJ₊ > 0`.",
    notation=AMT,
    instead="""In mtcontrol, a weight whose entry of `J₊` is 0 does not move, and is left out of any
    normalisation. The paper never defines `Z`, so the user chooses it.""",
)
def as_printed(proof):
    proof.example("Take `w = (0, 0)`, `J = (0, 0)`, `x = (1, 0)`, `y = 1` and `h = (0, 1)`")
    proof.refute()


@claim(
    "AMT (5), completed",
    """In one coordinate, `v₊² ≤ k₊J₊`. So a coordinate without information has no momentum, and
    need not move. The normalisation `Z′` scales any direction `b` to the length of the momentum
    `m`: `‖Z′b‖² = ‖m‖²`.""",
    notation=AMT,
    letters="numbers `v`, `g`, `J`; positive number `k`; vectors `m`, `b`",
    where="`k₊ = 1 + γ²k/β`, `Z′ = ‖m‖/‖b‖`",
    given="`v² ≤ kJ`",
)
def completed(proof):
    proof.check("`k₊J₊ − v₊² = (βv − γkg)²/(βk) + βk₊(kJ − v²)/k ≥ 0`")
    proof.textbook(
        "induction",
        "The hypothesis holds at the start, where `v = J = 0`, and each step preserves it with "
        "`k₊` in place of `k`",
    )


if __name__ == "__main__":
    main(__name__)
