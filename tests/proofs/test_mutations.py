"""A slip in what the ledger shows, or in what the library computes, turns its row red."""

import dataclasses

import pytest

from mtcontrol.controllers import least_squares
from mtcontrol.observers import kalman, rank_one_form
from proofs import library_smtl
from proofs.ledger import Verdict, catalogue
from proofs.ledger.notation import asserted

SLIPS = [("2", "7"), (" − ", " + "), ("≤", ">"), ("≥", "<"), (">", "≤"), ("⪯", "≻"), (" = ", " ≠ ")]
STANDING = [
    entry
    for entry in catalogue.entries()
    if not entry.claim.instead
    and entry.script != "rescalable_pool"
    and asserted(entry.claim.statement.words)
]


@pytest.mark.parametrize("entry", STANDING, ids=lambda entry: entry.claim.title)
def test_a_slip_in_a_claims_formula_is_rejected(entry):
    words = entry.claim.statement.words
    formula = asserted(words)[0]
    slipped = next(formula.replace(right, wrong, 1) for right, wrong in SLIPS if right in formula)
    statement = entry.claim.statement._replace(words=words.replace(formula, slipped))
    assert dataclasses.replace(entry.claim, statement=statement).outcome.verdict is Verdict.FAILED


def with_mean_turned(step):
    def wrong(*arguments):
        estimate, *rest = step(*arguments)
        return estimate._replace(mean=2 * arguments[0].mean - estimate.mean), *rest

    return wrong


def with_second_turned(forms):
    return lambda *arguments: ((both := forms(*arguments))[0], -both[1])


@pytest.mark.parametrize(
    ("module", "name", "fault", "row"),
    [
        (kalman, "correct", with_mean_turned, library_smtl.observers),
        (rank_one_form, "step", with_mean_turned, library_smtl.observers),
        (least_squares, "Terms", lambda T: lambda a, b, c: T(a, b, -c), library_smtl.objective),
        (least_squares, "quartic_forms", with_second_turned, library_smtl.searches),
    ],
)
def test_a_wrong_sign_in_the_library_is_rejected(module, name, fault, row, monkeypatch):
    monkeypatch.setattr(module, name, fault(getattr(module, name)))
    assert "they differ by" in dataclasses.replace(row).outcome.failure
