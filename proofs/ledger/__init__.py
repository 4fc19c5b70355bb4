"""What a proof script is written with, and the ledger that reports on it."""

from proofs.ledger.claims import Claim, Verdict, claim
from proofs.ledger.command import main
from proofs.ledger.notation import NO_NOTATION, Notation
from proofs.ledger.steps import Proof

__all__ = ["NO_NOTATION", "Claim", "Notation", "Proof", "Verdict", "claim", "main"]
