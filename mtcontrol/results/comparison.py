"""Several results side by side."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from mtcontrol._plumbing import checks
from mtcontrol.results.record import Record
from mtcontrol.results.result import Result


class Comparison(Record, Mapping[str, Result]):
    """A read-only dictionary from names to results, which prints as a table.

    Parameters
    ----------
    results : mapping from str to Result
    """

    def __init__(self, results: Mapping[str, Result]) -> None:
        self._results = {
            name: result if result.name == name else replace(result, name=name)
            for name, result in named_results(results).items()
        }

    def __getitem__(self, name: str) -> Result:
        if name not in self._results:
            raise KeyError(f"no result is named {name!r}; there are {list(self._results)}")
        return self._results[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)

    def _named(self) -> Mapping[str, Result]:
        return self._results


def named_results(results: Result | Mapping[str, Result]) -> Mapping[str, Result]:
    """One result or several, by name."""
    if isinstance(results, Result):
        return results._named()
    for name, result in checks.named("results", results).items():
        checks.instance(f"results[{name!r}]", result, Result, "a Result")
    return results
