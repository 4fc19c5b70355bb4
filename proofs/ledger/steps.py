"""The steps that a derivation can take. Each one is checked as it is taken."""

from __future__ import annotations

import enum
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy

from mtcontrol.symbolic import Expression, ShapeError, residual, text

if TYPE_CHECKING:
    from proofs.ledger.claims import Claim


class StepError(Exception):
    """A step that does not check."""


class Kind(enum.Enum):
    IDENTITY = "identity"
    SIGN = "sign"
    EXACT = "exact"
    REFUTATION = "refutation"
    SHAPE = "shape"
    TEXTBOOK = "textbook"
    NUMERICAL = "numerical"
    UNCHECKED = "not checked"
    CITATION = "uses"


@dataclass(frozen=True)
class Step:
    kind: Kind
    statement: str
    normal_form: Any = None
    name: str = ""  # of a textbook step
    cited: Claim | None = None


class Proof:
    """Checks and records a derivation. In a statement, formulas stand between backticks."""

    def __init__(self) -> None:
        self.steps: list[Step] = []

    def identity(self, statement: str, left: Any, right: Any) -> None:
        """Both sides have one normal form, so they are equal for every d."""
        difference = residual(left, right)
        self._take(
            Step(Kind.IDENTITY, statement, normal_form=left),
            difference == 0,
            f"left − right = {text(difference)}",
        )

    def nonnegative(self, statement: str, value: sympy.Expr) -> None:
        """A scalar is ≥ 0 by the signs that its symbols were declared with."""
        self._sign(statement, value, lambda form: form.is_nonnegative)

    def positive(self, statement: str, value: sympy.Expr) -> None:
        """A scalar is > 0 by the signs that its symbols were declared with."""
        self._sign(statement, value, lambda form: form.is_positive)

    def exact(self, statement: str, computed: Any, expected: Any = True) -> None:
        """A fact about one example, in exact arithmetic."""
        parts = computed if isinstance(computed, list | tuple) else [computed]
        exact = not sympy.Tuple(*parts).has(sympy.Float)
        self._take(
            Step(Kind.EXACT, statement),
            exact and computed == expected,
            f"computed {computed}, expected exactly {expected}",
        )

    def refute(self, statement: str, printed: Any) -> None:
        """What the claim says of an example, as a sympy relation, is decidedly false."""
        self._take(
            Step(Kind.REFUTATION, statement),
            printed is sympy.false,
            f"the claim evaluates to {printed!r}, not to sympy's false",
        )

    def ill_shaped(self, statement: str, printed: Callable[[], Expression]) -> None:
        """A printed formula cannot even be formed, because its shapes do not fit."""
        try:
            printed()
        except ShapeError:
            self.steps.append(Step(Kind.SHAPE, statement))
        else:
            raise StepError(f"{statement}: the shapes do fit")

    def numerical(self, statement: str, computed: Any, expected: Any, *, tolerance: float) -> None:
        """Two arrays of floats agree, relative to the largest expected entry."""
        if np.shape(computed) != np.shape(expected):
            raise StepError(f"{statement}: shapes {np.shape(computed)} and {np.shape(expected)}")
        gap = np.max(np.abs(np.subtract(computed, expected)))
        self._take(
            Step(Kind.NUMERICAL, statement),
            gap <= tolerance * np.max(np.abs(expected)),
            f"they differ by {gap:.3g}",
        )

    def textbook(self, name: str, statement: str) -> None:
        """A step that the machine does not check. The ledger names it."""
        self.steps.append(Step(Kind.TEXTBOOK, statement, name=name))

    def unchecked(self, reason: str) -> None:
        """Nothing could be established, for this reason."""
        self.steps.append(Step(Kind.UNCHECKED, reason))

    def uses(self, other: Claim) -> None:
        """Rely on another claim, and inherit whatever it leaves unchecked."""
        self._take(
            Step(Kind.CITATION, other.title, cited=other),
            other.outcome.stands,
            f"it cannot be relied on, since its verdict is '{other.outcome.verdict.value}'",
        )

    def _sign(self, statement: str, value: sympy.Expr, has_sign: Callable[[Any], Any]) -> None:
        value = sympy.sympify(value, strict=True)
        self._take(
            Step(Kind.SIGN, statement),
            has_sign(value) or has_sign(sympy.factor(value)),
            f"the sign of {text(value)} does not follow",
        )

    def _take(self, step: Step, holds: Any, otherwise: str) -> None:
        if not holds:
            raise StepError(f"{step.statement}: {otherwise}")
        self.steps.append(step)
