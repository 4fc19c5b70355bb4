"""``mtcontrol prove``: the ledger, which reads its own flags."""

from __future__ import annotations

import importlib
import sys
from collections.abc import Sequence

from mtcontrol._plumbing import shipped


def run(flags: Sequence[str]) -> int:
    """Check the claims, and return the exit status."""
    # The scripts import each other as ``proofs``, a name that only this command may take.
    sys.path.insert(0, str(shipped.folder("proofs").parent))
    ledger = importlib.import_module("proofs.ledger")
    try:
        return ledger.main(arguments=flags, program="mtcontrol prove")
    except SystemExit as ended:
        return int(ended.code or 0)
