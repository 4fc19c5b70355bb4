"""A value together with the Python that makes it, so that the two cannot drift apart."""

from __future__ import annotations

import dataclasses
from functools import reduce
from typing import Any, NamedTuple

import mtcontrol as mt


class Expression(NamedTuple):
    """A value, and its source."""

    value: Any
    code: str

    def part(self, name: str) -> Expression:
        """An attribute."""
        return Expression(getattr(self.value, name), f"{self.code}.{name}")

    def item(self, key: int | str) -> Expression:
        """An entry of a sequence or a mapping."""
        return Expression(self.value[key], f"{self.code}[{key!r}]")

    def times(self, factor: float) -> Expression:
        """A multiple."""
        return Expression(factor * self.value, f"{factor!r} * {self.code}")

    def replaced(self, **changes: Any) -> Expression:
        """A dataclass with other fields; without changes, the very same one."""
        return _call(dataclasses.replace, "replace", self, **changes) if changes else self


def public(name: str, /, *arguments: Any, **keywords: Any) -> Expression:
    """A call of one of the package's names, such as ``"teachers.smtl"``."""
    return _call(reduce(getattr, name.split("."), mt), f"mt.{name}", *arguments, **keywords)


def _call(function: Any, name: str, /, *arguments: Any, **keywords: Any) -> Expression:
    given = [_written(each) for each in arguments]
    named = {key: _written(each) for key, each in keywords.items()}
    value = function(*(each.value for each in given), **{k: e.value for k, e in named.items()})
    codes = [each.code for each in given] + [f"{key}={each.code}" for key, each in named.items()]
    return Expression(value, f"{name}({', '.join(codes)})")


def _written(value: Any) -> Expression:
    if isinstance(value, Expression):
        return value
    if isinstance(value, list):
        items = [_written(each) for each in value]
        return Expression([e.value for e in items], f"[{', '.join(e.code for e in items)}]")
    return Expression(value, repr(value))
