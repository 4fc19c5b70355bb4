"""A verdict follows from what the steps checked, and what they checked is what is shown."""

import pytest
import sympy

from proofs.ledger import Verdict, claim
from proofs.smtl_model import F, n, tau, x


def outcome(statement, *steps, **premises):
    """Each step is a method's name and its arguments."""

    def derive(proof):
        for name, *arguments in steps:
            getattr(proof, name)(*arguments)

    return claim("A title", statement, **premises)(derive).outcome


def test_a_verdict_is_no_stronger_than_the_weakest_step():
    assert outcome("`n ≥ 0`").verdict is Verdict.PROVED
    assert outcome("`n ≥ 0`", ("textbook", "induction", "So")).verdict is Verdict.TEXTBOOK
    assert outcome("So", ("computes", "It", "n", [5], [{"x": [1, 2]}])).verdict is Verdict.NUMERICAL
    assert outcome("`n ≥ 7`", ("unchecked", "no source")).verdict is Verdict.UNCHECKED
    refuted = outcome("`n ≥ 7`", ("example", "`x = (1, 2)`"), ("refute",), instead="Less.")
    assert refuted.verdict is Verdict.REFUTED
    assert refuted.steps[-1].statement.endswith("reads `5 ≥ 7`")


def test_expressions_that_were_built_in_python_are_printed():
    done = outcome("`Fx = (1 − τn)x`.", ("identity", "Multiply out", F @ x, (1 - tau * n) * x))
    assert done.verdict is Verdict.PROVED
    assert done.steps[0].statement == f"Multiply out: `{F @ x} = {F @ x}`"


def test_a_claim_inherits_gaps_and_must_meet_hypotheses():
    def derive(proof):
        proof.check("`n ≥ 0`")
        proof.textbook("AM–GM", "`ρ(F) = 1`")

    gap = claim("Gap", "`ρ(F) = 1`", given="`τn ≤ 2`")(derive)
    built_on_it = outcome("`ρ(F) = 1`", ("uses", gap), given="`τn ≤ 2`")
    assert built_on_it.method == "signs of factors; textbook: AM–GM"
    assert "`τn ≤ 2` does not follow" in outcome("`ρ(F) = 1`", ("uses", gap)).failure
    wrong = claim("Wrong", "`n < 0`")(lambda proof: None)
    assert "cannot be relied on" in outcome("`n ≥ 0`", ("uses", wrong)).failure


def test_a_divisor_is_named_unless_it_is_positive():
    assert outcome("`xᵀx/n = τ/τ = S/S`").divisors == ("n",)
    assert outcome("`xᵀx/n = 1`", given="`n > 0`").divisors == ()


@pytest.mark.parametrize(
    "formula",
    [
        "n > 0",
        "y² > 0",
        "τn ≤ 2",
        "yn ≥ 0",
        "F ⪰ 0",
        "FCC ⪰ 0",
        "C ≻ 0",
        "xᵀCμ ≥ 0",
        "y³ ≥ 0",
        "n ≠ 0",
        "tr(FC) ≥ 0",
        "tr(CC) > 0",
        "det F ≥ 0",
        "det C⁻ = (1 − τn)det C",
    ],
)
def test_a_sign_that_need_not_hold_does_not_follow(formula):
    assert outcome(f"`{formula}`").verdict is Verdict.FAILED


EXAMPLE, REFUTE, INSTEAD = ("example", "`x = 1`, `τ = 3`"), ("refute",), {"instead": "Less."}


@pytest.mark.parametrize(
    ("statement", "steps", "premises", "message"),
    [
        ("It is so", [], {}, "checks nothing"),
        ("`n = 7`", [("textbook", "trust", "`n = 7`")], {}, "checks nothing"),
        ("`n = 7`", [("check", "`n ≥ 0`"), ("textbook", "trust", "`n = 2`")], {}, "not follow"),
        ("The trace is 7", [("check", "`n ≥ 0`")], {}, "must stand in a formula"),
        ("It falls by `2τ`", [("check", "`n ≥ 0`")], {}, "would go unchecked"),
        ("`n = q`", [], {}, "neither declared nor defined"),
        ("`x = xᵀ`", [], {}, "ShapeError"),
        ("`1/2τ = τ`", [], {}, "brackets around a divisor"),
        ("`n = 1`", [EXAMPLE], {}, "an example proves nothing"),
        ("So", [("computes", "It", "n", [6], [{"x": [1, 2]}])], {}, "differ by 1"),
        ("So", [("numerical", "It", [1], [1])], {}, "TypeError"),
        ("`n = 1`", [EXAMPLE, REFUTE], INSTEAD, "is not false"),
        ("`n = y`", [EXAMPLE, REFUTE], INSTEAD, "is not false"),
        ("`n = 2`", [REFUTE], INSTEAD, "needs an example"),
        ("`n = 2`", [EXAMPLE, REFUTE], {}, "instead="),
        ("`n = 2`", [EXAMPLE, REFUTE], INSTEAD | {"given": "`τn ≤ 2`"}, "not follow"),
        ("`C ⪰ 0`", [("example", "`C = −1`"), REFUTE], INSTEAD, "not follow"),
        ("`τ > 0`", [("example", "`τ = −1`"), REFUTE], INSTEAD, "must be positive"),
        ("`C = Cᵀ`", [("example", "`C = ((1, 2), (0, 1))`")], INSTEAD, "must be symmetric"),
        ("`n = 2`", [("example", "`n = 3`"), REFUTE], INSTEAD, "not defined"),
        ("`y = 2`", [("example", "`1 < y < 0`"), REFUTE], INSTEAD, "not empty"),
        ("`3τ = 1`", [("example", "`τ = 0.3`"), REFUTE], INSTEAD, "cannot read"),
        ("`n = 2`", [("refute", "Floats", sympy.Float(0.1) * 3 <= 0.3)], INSTEAD, "TypeError"),
        ("`x = Fx`", [("ill_shaped",)], INSTEAD, "do fit"),
    ],
)
def test_steps_that_establish_nothing_fail(statement, steps, premises, message):
    failed = outcome(statement, *steps, **premises)
    assert failed.verdict is Verdict.FAILED
    assert message in failed.failure
