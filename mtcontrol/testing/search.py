"""Looking for a small case on which a block breaks its contract."""

from __future__ import annotations

import copy
import dataclasses
import threading
import warnings
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import hypothesis
import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.checks import ShapeError
from mtcontrol._plumbing.settings import is_cached
from mtcontrol._plumbing.snapshot import digest
from mtcontrol.model import MixedRunsError

Case = dict[str, Any]
_SHRINKS = 60
# The faults that the loop meets, and refuses, before a check can.
_FAULTS: dict[type, str] = {ShapeError: "shapes", MixedRunsError: "independence"}


class ContractError(AssertionError):
    """A block breaks its contract.

    Attributes
    ----------
    fault : str
        ``"shapes"``, ``"mutation"``, ``"independence"``, ``"repeatability"``, ``"dynamics"``,
        ``"consistency"``, ``"values"``, or ``"error"`` for any other exception.
    case : dict
        The inputs on which the block fails, by name.
    """

    def __init__(self, fault: str, words: str) -> None:
        super().__init__(fault, words)
        self.fault, self.case = fault, Case()

    def __str__(self) -> str:
        inputs = "".join(f"\n    {name} = {_source(each)}" for name, each in self.case.items())
        return f"{self.fault}: {self.args[1]}" + (f"\n  A small case:{inputs}" if inputs else "")


class Unfit(Exception):
    """The block refused this case in ``init``, as it may."""


def require(holds: Any, fault: str, words: str) -> None:
    """Fail with this fault, unless the condition holds."""
    if not holds:
        raise ContractError(fault, words)


def search(block: Any, test: Callable[..., None], inputs: Any, cases: int) -> None:
    """Run ``test(block, **case)`` on fresh copies of a block, and raise for the least failure."""
    outcomes: dict[str, Exception | None] = {}
    ended = threading.Event()

    def fails(case: Case) -> bool:
        # A remembered outcome keeps a block that draws its own numbers from looking flaky.
        key, known = _source(case), [isinstance(each, ContractError) for each in outcomes.values()]
        worth_trying = True not in known or known[::-1].index(True) < _SHRINKS
        if key not in outcomes and worth_trying and not ended.is_set():
            outcomes[key] = _outcome(copy.deepcopy(block), test, case)
        return isinstance(outcomes.get(key), ContractError)

    settings = hypothesis.settings(
        max_examples=checks.integer("cases", cases),
        derandomize=True,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
    )
    # Hypothesis allows one search in a thread, and the caller may be in one of their own.
    with ThreadPoolExecutor(1) as thread, suppress(hypothesis.errors.NoSuchExample):
        try:
            least = thread.submit(hypothesis.find, inputs, fails, settings=settings).result()
        finally:
            ended.set()  # After Ctrl-C the thread tries no more cases.
        raise outcomes[_source(least)]  # type: ignore[misc]
    if all(outcomes.values()):
        raise ValueError(
            f"{type(block).__name__} refused every problem, so nothing was tested; give problem=. "
            f"It said: {next(iter(outcomes.values()))}"
        )


def _outcome(block: Any, test: Callable[..., None], case: Case) -> Exception | None:
    name, before = type(block).__name__, _attributes(block)
    try:
        with warnings.catch_warnings(action="ignore"):
            test(block, **case)
        failure = None
    except Unfit as refusal:
        return refusal
    except ContractError as error:
        failure = error
    except Exception as error:
        fault = _FAULTS.get(type(error), "error")
        failure = ContractError(fault, f"trying {name} raised {type(error).__name__}: {error}")
        failure.__cause__ = error
    if changed := sorted({key for key, _ in before.items() ^ _attributes(block).items()}):
        words = f"{name} changed self.{changed[0]}, which all runs share; keep it in the state"
        failure = ContractError("mutation", words)
    if failure:
        failure.case = case
    return failure


def _attributes(block: Any) -> dict[str, str]:
    held = getattr(block, "__dict__", {})
    return {name: digest(value) for name, value in held.items() if not is_cached(block, name)}


def _source(value: Any) -> str:
    """A value as it would be typed, without the fields that are at their defaults."""
    if isinstance(value, np.ndarray):
        return str(value.tolist()) if value.size < 500 else f"<array of shape {value.shape}>"
    if isinstance(value, dict):
        return str({name: _source(each) for name, each in value.items()})
    if not dataclasses.is_dataclass(value):
        return repr(value)
    fields = [(field, getattr(value, field.name)) for field in dataclasses.fields(value)]
    given = (f"{f.name}={_source(v)}" for f, v in fields if f.init and repr(v) != repr(f.default))
    return f"{type(value).__name__}({', '.join(given)})"
