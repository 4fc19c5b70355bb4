"""Results as one long table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.files import PathLike, write_csv
from mtcontrol.results.arrays import ResultArrays
from mtcontrol.signals import NO_ROW


def result_columns(results: Mapping[str, ResultArrays], vectors: bool) -> dict[str, Array]:
    """The columns by name."""
    checks.flag("vectors", vectors)
    return stacked([_columns(name, result, vectors) for name, result in results.items()])


def stacked(parts: Sequence[Mapping[str, Array]]) -> dict[str, Array]:
    """One table below the other. A column that a table lacks is NaN in its rows."""
    names = dict.fromkeys(name for part in parts for name in part)
    return {
        name: np.concatenate([part.get(name, np.full(len(part["run"]), np.nan)) for part in parts])
        for name in names
    }


def write_columns(path: PathLike, columns: Mapping[str, Array]) -> None:
    """Write a table as CSV."""
    write_csv(path, list(columns), zip(*(c.tolist() for c in columns.values()), strict=True))


def _columns(name: str, result: ResultArrays, vectors: bool) -> dict[str, Array]:
    taken = np.arange(result.steps + 1) <= result.lengths[:, None]
    run, step = np.nonzero(taken)

    def leading_to(values: Array, blank: float = np.nan) -> Array:
        before_the_first = np.full((result.runs, 1, *values.shape[2:]), blank, dtype=values.dtype)
        return np.concatenate([before_the_first, values], axis=1)[taken]

    believes = result.means is not None and result.covariance_trace is not None
    # In a metric, the expected error needs the whole covariances.
    has_spread = result.metric is None or result.covariances is not None
    expects = (
        believes and not result.goal_is_loss and (has_spread or not result.covariance_trace.any())
    )
    unknown = np.full(len(run), np.nan)
    columns = {
        "teacher": np.full(len(run), name, dtype=object),
        "run": run,
        "step": step,
        "error": result.error[taken],
        "expected_squared_error": result.expected_squared_error[taken] if expects else unknown,
        "covariance_trace": result.covariance_trace[taken] if believes else unknown,
        "label": leading_to(result.labels),
        "index": leading_to(result.indices, NO_ROW),
        "probe": leading_to(result.probes, False),
    }
    blocks = {}
    for column, values in (
        ("feedback", result.feedback),
        ("innovation", result.innovations),
        ("innovation_variance", result.innovation_variances),
    ):
        columns[column], blocks[column] = unknown, leading_to(values)
    blocks |= {f"estimate_{name}": values[taken] for name, values in result.estimates.items()}
    if result.members is not None:
        each = result.member_errors[taken]
        blocks |= {"mean_error": each.mean(-1), "worst_error": each.max(-1), "error": each}
    if vectors:
        blocks |= {"state": result.states[taken], "x": leading_to(result.examples)}
        if result.means is not None:
            blocks["mean"] = result.means[taken]
    for prefix, block in blocks.items():
        for place in np.ndindex(block.shape[1:]):
            columns["_".join([prefix, *map(str, place)])] = block[:, *place]
    return columns
