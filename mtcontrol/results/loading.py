"""Reading saved results."""

from __future__ import annotations

from typing import Any

from mtcontrol._plumbing.files import PathLike
from mtcontrol.results.comparison import Comparison
from mtcontrol.results.result import Result
from mtcontrol.results.storage import RESULTS, fields_of


def load(path: PathLike) -> Any:
    """Read what :meth:`Result.save` or :meth:`Comparison.save` wrote. Nothing is unpickled.

    Returns
    -------
    Result or Comparison

    Raises
    ------
    ValueError
        If the file is truncated, damaged, not written by mtcontrol, or of a newer format.
    """
    header, entries = RESULTS.read(path)
    try:
        results = [Result(**fields_of(k, header, entries)) for k in range(len(header["results"]))]
        if header["kind"] == "result":
            return results[0]
        return Comparison({result.name: result for result in results})
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged: {error}") from None
