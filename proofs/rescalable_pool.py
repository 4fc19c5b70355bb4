"""Section SM2: the guarantee for rescalable pools is in a supplement that was not available."""

from proofs.ledger import claim, main


@claim(
    "Rescalable-pool guarantee",
    """The guarantees also hold for a rich enough pool whose examples can be rescaled (§SM2).
    Whatever that section proves, R1 applies to such a pool: scale each example so that `θᵀx = ±1`,
    where that is admissible.""",
)
def unavailable(proof):
    proof.unchecked("the paper's supplement was not available")


if __name__ == "__main__":
    main(__name__)
