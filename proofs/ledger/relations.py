"""Deciding one relation.

An equation holds if its sides have one normal form. An inequality holds if what is left of its
sides, once equal terms are struck out, is built from things of known sign by sums, products,
squares, congruences BᵀAB and traces tr AB. So it must be typed in a form that shows its sign.
"""

from __future__ import annotations

import enum
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import sympy

from mtcontrol import symbolic
from mtcontrol.symbolic import Expression, ShapeError
from proofs.ledger.arithmetic import add, is_rational, is_scalar, is_zero, transpose
from proofs.ledger.formulas import FormulaError, Link, Node, term
from proofs.ledger.scope import Fact, Scope

_OPPOSITE = dict(zip("=≠<≤>≥", "≠=≥>≤<", strict=True))
ZERO = term("0")


class Sign(enum.IntEnum):
    UNKNOWN, NONNEGATIVE, POSITIVE = range(3)


def holds(link: Link, scope: Scope) -> bool:
    """False means only that it does not follow."""
    left, relation, right = link
    if relation == "=":
        return is_zero(gap(link, scope))
    if relation == "≠":
        if isinstance(difference := gap(link, scope), sympy.MatrixBase):
            return any(entry.is_nonzero for entry in difference)
        return Sign.POSITIVE in (_excess(left, right, scope), _excess(right, left, scope))
    needed = Sign.POSITIVE if fact_of(link, scope).strict else Sign.NONNEGATIVE
    return _excess(*_larger_first(link), scope) >= needed


def fails(link: Link, scope: Scope) -> bool:
    """Whether it is decidedly false."""
    if link.relation in _OPPOSITE:
        return holds(link._replace(relation=_OPPOSITE[link.relation]), scope)
    excess, strict = fact_of(link, scope)
    matrix = sympy.Matrix([excess])
    return (matrix.is_positive_definite if strict else matrix.is_positive_semidefinite) is False


def gap(link: Link, scope: Scope) -> Any:
    return add(scope.value(link.left), -scope.value(link.right))


def fact_of(link: Link, scope: Scope) -> Fact:
    """What an inequality says."""
    larger, smaller = _larger_first(link)
    excess = gap(Link(larger, "≥", smaller), scope)
    if link.relation in "<≤>≥" and not is_scalar(excess):
        raise ShapeError(f"`{link}` compares matrices, which takes ⪯ or ⪰")
    if link.relation in "=≠∼" or not _equal(excess, transpose(excess)):
        raise FormulaError(f"`{link}` is not an inequality of numbers or symmetric matrices")
    return Fact(excess, link.relation in "<>≺≻")


def knowing(links: tuple[Link, ...], scope: Scope) -> Scope:
    """The scope with a chain's inequalities, and with what they say of its two ends."""
    unequal = [link for link in links if link.relation not in "=≠"]
    if len({link.relation in "<≤⪯≺" for link in unequal}) == 1 and links[1:]:
        strongest = max(unequal, key=lambda link: link.relation in "<>≺≻")
        if all(link.relation != "≠" for link in links):
            unequal.append(Link(links[0].left, strongest.relation, links[-1].right))
    facts = tuple(fact_of(link, scope) for link in unequal)
    return replace(scope, facts=scope.facts + facts) if facts else scope


def span(symbol: sympy.Symbol, scope: Scope) -> sympy.Set:
    """The values that the facts about this symbol alone leave it."""
    facts = [f for f in scope.facts if is_scalar(f.value) and f.value.free_symbols == {symbol}]
    return sympy.Intersection(sympy.Reals, *(_solutions(fact, symbol) for fact in facts))


def _solutions(fact: Fact, symbol: sympy.Symbol) -> sympy.Set:
    """By isolating the real roots of a polynomial."""
    relation = ">" if fact.strict else ">="
    return sympy.Union(*sympy.solve_poly_inequality(sympy.Poly(fact.value, symbol), relation))


def _larger_first(link: Link) -> tuple[Node, Node]:
    return (link.right, link.left) if link.relation in "<≤⪯≺" else (link.left, link.right)


def _equal(a: Any, b: Any) -> bool:
    if getattr(a, "shape", ()) != getattr(b, "shape", ()):
        return False
    if isinstance(a, Expression):
        return a == b
    difference = add(a, -b)
    # Most comparisons fail, and simplifying each of them would be slow.
    return is_zero(difference) if not is_scalar(a) or is_rational(difference) else a == b


def _excess(larger: Node, smaller: Node, scope: Scope) -> Sign:
    """The sign of larger − smaller."""
    above, below = [], []
    for positive, node in (*_terms(larger, True), *_terms(smaller, False)):
        (above if positive else below).append(node)
    for node in list(below):
        same = [other for other in above if _equal(scope.value(other), scope.value(node))]
        if same:
            above.remove(same[0])
            below.remove(node)
    whole = _known(gap(Link(larger, "≥", smaller), scope), scope)
    return whole if below else max(whole, _of_sum(above, scope))


def _terms(node: Node, positive: bool) -> Iterator[tuple[bool, Node]]:
    for each in node.parts if node.operation == "+" else [node]:
        if each != ZERO:
            yield (not positive, each.parts[0]) if each.operation == "−" else (positive, each)


def _of_sum(terms: Any, scope: Scope) -> Sign:
    signs = [sign(each, scope) for each in terms]
    return Sign.UNKNOWN if Sign.UNKNOWN in signs else max(signs, default=Sign.NONNEGATIVE)


def sign(node: Node, scope: Scope) -> Sign:
    known = _known(scope.value(node), scope)
    return known if known is Sign.POSITIVE else max(known, _from_parts(node, scope))


def _from_parts(node: Node, scope: Scope) -> Sign:
    match node.operation, node.parts:
        case "name", _ if isinstance(definition := scope.letters[node.text], Node):
            return sign(definition, scope)
        case "←", (body, *_):
            return sign(body, scope.replaced(node))
        case "+", terms:
            return _of_sum(terms, scope)
        case "·", factors:
            numbers = [each for each in factors if is_scalar(scope.value(each))]
            matrices = [each for each in factors if each not in numbers]
            return min([_of_congruence(matrices, scope), *(sign(each, scope) for each in numbers)])
        case "tr", (Node("·", (A, B)) as product,):  # tr AB ≥ 0 if A ⪰ 0 and B ⪰ 0.
            return max(sign(product, scope), min(Sign.NONNEGATIVE, sign(A, scope), sign(B, scope)))
        case "/" | "√" | "tr", (part,) if is_scalar(scope.value(node)):
            return sign(part, scope)
        case "‖" | "|", _:
            return Sign.NONNEGATIVE
        case "^", (base, exponent) if is_scalar(scope.value(base)):
            return max(sign(base, scope), Sign(bool(scope.value(exponent).is_even)))
        case "^", (base, exponent) if scope.value(exponent) == -1:
            return sign(base, scope)
    return Sign.UNKNOWN


def _of_congruence(factors: list[Node], scope: Scope) -> Sign:
    """BᵀB ⪰ 0, and BᵀAB ⪰ 0 if A ⪰ 0."""
    if len(factors) < 2:
        return sign(factors[0], scope) if factors else Sign.POSITIVE
    first, *middle, last = factors
    if not _equal(transpose(scope.value(first)), scope.value(last)):
        return Sign.UNKNOWN
    return min(Sign.NONNEGATIVE, _of_congruence(middle, scope))


def _known(value: Any, scope: Scope) -> Sign:
    """From the facts, the signs that letters were declared with, or an example's entries."""
    signs = [Sign(1 + fact.strict) for fact in scope.facts if _equal(value, fact.value)]
    if isinstance(value, Expression):
        unit = value == symbolic.identity(dim=value.shape[0])
        signs.append(Sign.POSITIVE if unit else Sign(is_zero(value)))
    elif not is_scalar(value):
        semidefinite = value.is_symmetric() and value.is_positive_semidefinite
        signs.append(Sign(1 + bool(value.is_positive_definite)) if semidefinite else Sign.UNKNOWN)
    else:
        value = sympy.factor(value) if scope.example else value
        signs.append(Sign.POSITIVE if value.is_positive else Sign(bool(value.is_nonnegative)))
        if scope.example and len(value.free_symbols) == 1 and value.is_polynomial():
            (u,) = value.free_symbols
            for strict in (False, True):
                if (span(u, scope) - _solutions(Fact(value, strict), u)).is_empty:
                    signs.append(Sign(1 + strict))
    return max(signs)
