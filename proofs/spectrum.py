"""The argument that Lemmas 3.8 and 3.9 share."""

from mtcontrol.symbolic import trace
from proofs.smtl_model import Id, d


def all_ones_but(proof, A, eigenvalue, *, called, written):
    """Show that A has the eigenvalue 1, d − 1 times, and ``eigenvalue`` once."""
    proof.identity(
        f"`({called} − I)({called} − ({written})I) = 0`", (A - Id) @ (A - eigenvalue * Id), 0
    )
    proof.identity(f"`tr {called} = d − 1 + ({written})`", trace(A), d - 1 + eigenvalue)
    proof.textbook(
        "eigenvalues from a polynomial and the trace",
        "Every eigenvalue is a root of a polynomial that annihilates the matrix, and the "
        f"eigenvalues sum to the trace. So all are 1 but one, which is `{written}`",
    )
