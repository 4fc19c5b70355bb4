"""The letters that a formula may use, and its value in them."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import sympy

from mtcontrol import symbolic
from mtcontrol.symbolic import Expression
from proofs.ledger.arithmetic import OPERATIONS, add, is_scalar, stacked
from proofs.ledger.formulas import FormulaError, Node, term


class NoValue(FormulaError):
    """A vector or matrix to which an example gives no value."""


class Law(NamedTuple):
    """A random letter, with its mean and covariance. Those of different laws are independent."""

    name: str
    moments: tuple[Node, ...]  # none for a standard normal number


class Fact(NamedTuple):
    """A scalar that is ≥ 0, or a matrix that is ⪰ 0."""

    value: Any
    strict: bool


@dataclass(frozen=True, eq=False)
class Scope:
    """Each letter has a value, or a formula that defines it.

    A definition is evaluated where it is used, so it follows any replacement of its letters. In an
    ``example`` the vectors and matrices have entries.
    """

    letters: Mapping[str, Any] = field(default_factory=dict)
    laws: tuple[Law, ...] = ()
    facts: tuple[Fact, ...] = ()
    example: bool = False
    divisors: list[tuple[Node, Scope]] = field(default_factory=list)  # all that were met
    values: dict[Node, Any] = field(default_factory=dict)

    def __getitem__(self, text: str) -> Any:
        return self.value(term(text))

    def where(self, letters: Mapping[str, Any]) -> Scope:
        return replace(self, letters={**self.letters, **letters}, values={})

    def at(self, values: Mapping[str, Any]) -> Scope:
        """The example with these values, from which the dimensions are read."""
        scope = self if self.example else replace(self, example=True, facts=())
        for name, value in values.items():
            sizes = zip(self.shape(name), getattr(value, "shape", (1, 1)), strict=False)
            scope = scope.where({size: sympy.Integer(n) for size, n in sizes if size != "1"})
        return scope.where(values)

    def shape(self, name: str) -> tuple[str, ...]:
        declared = self.letters.get(name)
        return declared.shape if isinstance(declared, Expression) else ()

    def value(self, node: Node) -> Any:
        if node not in self.values:
            value = self._evaluate(node)
            if not isinstance(value, Expression) and value.has(sympy.zoo, sympy.nan, sympy.I):
                raise FormulaError(f"`{node.text}` has no real value")
            self.values[node] = value
        return self.values[node]

    def replaced(self, node: Node) -> Scope:
        """The scope of the T in ``T[y ← 1]``."""
        pairs = [each.parts for each in node.parts[1:]]
        return self.where({self.known(name.text): self.value(new) for name, new in pairs})

    def known(self, name: str) -> str:
        if name not in self.letters:
            raise FormulaError(f"`{name}` is neither declared nor defined")
        return name

    def _evaluate(self, node: Node) -> Any:
        match node.operation, node.parts:
            case "number", _:
                return sympy.Integer(node.text)
            case "name", _:
                return self._letter(self.known(node.text))
            case "←", (body, *_):
                return self.replaced(node).value(body)
            case "∂", (function, variable):
                return self._derivative(function, variable.text)
            case "E", (body,):
                return self._mean(body)
            case "Var" | "Cov", (_,) | (_, _):
                a, b = node.parts[0].text, node.parts[-1].text
                return self[f"E[({a})({b})ᵀ] − E[{a}]E[{b}]ᵀ"]
            case "/", (divisor,):
                self.divisors.append((divisor, self))
            case "^", (base, exponent) if not self.value(exponent).is_nonnegative:
                self.divisors.append((base, self))
        return OPERATIONS[node.operation](*map(self.value, node.parts))

    def _letter(self, name: str) -> Any:
        meaning = self.letters[name]
        if isinstance(meaning, Node):
            return self.value(meaning)
        if not (self.example and isinstance(meaning, Expression)):
            return meaning
        size = self.letters.get(meaning.shape[0])
        if meaning != symbolic.identity(dim=meaning.shape[0]) or not size.is_Integer:
            raise NoValue(f"the example gives `{name}` no value")
        return stacked(*sympy.eye(size).columnspace())

    def _derivative(self, function: Node, name: str) -> Any:
        point = self[name]
        if not is_scalar(point):
            return symbolic.gradient(self.value(function), point)
        moving = sympy.Dummy(real=True)
        return sympy.diff(self.where({name: moving}).value(function), moving).subs(moving, point)

    def _mean(self, body: Node, done: int = 0) -> Any:
        """The expectation of what is at most quadratic in each random letter."""
        if done == len(self.laws):
            return self.value(body)
        name, moments = self.laws[done]
        if not self._depends(body, name):
            return self._mean(body, done + 1)
        if not moments:
            z = sympy.Dummy(real=True)
            return _normal_mean(self.where({name: z})._mean(body, done + 1), z)
        mean, covariance = map(self.value, moments)
        if self.example:
            C = sympy.Matrix([covariance])
            z = sympy.symbols(f"z:{C.rows}", cls=sympy.Dummy, real=True)
            inner = self.where({name: add(mean, stacked(*z))})._mean(body, done + 1)
            means = sympy.Matrix([inner]).applyfunc(lambda entry: _centred_mean(entry, z, C))
            return stacked(*(means[i, :].T for i in range(means.rows)))
        # A new letter, so that nothing that was put in the place of another is averaged too.
        fresh = f"{name}°"
        z = sympy.Symbol(fresh, real=True)
        if not is_scalar(covariance):
            z = symbolic.vector(fresh, dim=covariance.shape[0])
        inner = self.where({name: z})._mean(body, done + 1)
        return symbolic.expectation(inner, z, mean=mean, covariance=covariance)

    def _depends(self, node: Node, name: str) -> bool:
        definition = self.letters.get(node.text) if node.operation == "name" else None
        parts = [definition] if isinstance(definition, Node) else node.parts
        return node.text == name or any(self._depends(part, name) for part in parts)


def _normal_mean(value: sympy.Expr, z: sympy.Symbol) -> sympy.Expr:
    """By E zᵏ = 1·3·…·(k − 1) for even k, and 0 for odd k."""
    terms = sympy.Poly(value, z).terms()
    return sympy.Add(*(c * sympy.factorial2(k - 1) for (k,), c in terms if k % 2 == 0))


def _centred_mean(value: sympy.Expr, z: tuple[sympy.Symbol, ...], C: sympy.Matrix) -> sympy.Expr:
    """By E z = 0 and E zzᵀ = C."""
    polynomial = sympy.Poly(value, *z)
    if polynomial.total_degree() > 2:
        raise FormulaError("a mean and a covariance determine no expectation beyond degree 2")
    pairs = itertools.combinations_with_replacement(range(len(z)), 2)
    second = sum(polynomial.coeff_monomial(z[i] * z[j]) * C[i, j] for i, j in pairs)
    return polynomial.coeff_monomial(1) + second
