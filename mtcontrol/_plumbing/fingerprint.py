"""The digest by which lessons and sweep folders of format 1 recognise the built-in blocks.

Nothing new is stored under it, so it must stay exactly as it is.
"""

from __future__ import annotations

import dataclasses
import hashlib
from collections.abc import Iterable
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks

# The digest holds the module in which each block was defined at the time.
_BLOCKS_IN = {
    "channel": "Channel NoisyRotation",
    "controllers.cautious": "Cautious",
    "controllers.greedy": "Greedy",
    "controllers.lqr": "LQR",
    "controllers.planning.planner": "Planner",
    "controllers.probe_first": "ProbeFirst",
    "controllers.random": "Random",
    "controllers.surrogate": "Surrogate",
    "learners.attentive": "Attention AttentiveLearner",
    "learners.classroom": "Classroom",
    "learners.gradient": "GradientLearner",
    "learners.logistic": "LogisticLearner MomentumLearner",
    "learners.losses": "Hinge Logistic Quadratic Softmax",
    "learners.optimisers": "Adam SGD",
    "learners.quadratic": "QuadraticLearner",
    "observers.adaptive": "Adaptive",
    "observers.full_state": "FullState",
    "observers.graph": "Graph",
    "observers.harmonic": "Harmonic",
    "observers.imitation": "Imitation",
    "observers.kalman": "Kalman OpenLoop",
    "observers.outputs": "Outputs",
    "observers.probit": "Probit",
    "observers.protocol": "NoObserver",
    "observers.robust": "Robust",
    "problem": "Problem",
    "signals.gaussian": "Gaussian",
    "signals.labels": "Binary Classes Real",
    "spaces.ball": "Ball",
    "spaces.box": "Box",
    "spaces.latent": "LatentSpace",
    "spaces.pool": "PairedPool Pool RescalablePool",
    "teachers.teacher": "Teacher",
}
_MODULE_OF = {
    block: f"mtcontrol.{module}"
    for module, blocks in _BLOCKS_IN.items()
    for block in blocks.split()
}
# A field that was added later counts only where it is not at its default.
_LATER_FIELDS = {
    "labels",
    "example_noise",
    "flip_probability",
    "delay",
    "goal",
    "temperature",
    "cost",
}


class _NotBuiltIn(Exception):
    """A part is neither plain data nor one of those blocks."""


def fingerprint(value: Any) -> str | None:
    """The digest, or None for a value that holds a user's own block or function."""
    classes: dict[type, int] = {}

    def digest(value: Any) -> str:
        if value is None or type(value) in (bool, int, float, str):
            return _hash([repr(value).encode()])
        if isinstance(value, type):
            if value in classes:
                return f"code {classes[value]}"
            classes[value] = len(classes)
        return _hash([" ".join([type(value).__name__, *map(digest, _parts(value))]).encode()])

    try:
        return digest(value)[:32]
    except _NotBuiltIn:
        return None


def _parts(value: Any) -> list[Any]:
    if type(value) in (list, tuple, dict):
        return list(value.items() if isinstance(value, dict) else value)
    if type(value) is np.ndarray and not value.dtype.hasobject:
        # Row by row, as the default prior's identity matrix is never in memory as a whole.
        return [str(value.dtype), value.shape, _hash(row.tobytes() for row in np.atleast_2d(value))]
    if checks.is_sparse(value):
        rows = value.tocsr()
        return [rows.shape, rows.data, rows.indices, rows.indptr]
    kind = value if isinstance(value, type) else type(value)
    if not (kind.__module__.startswith("mtcontrol.") and kind.__qualname__ in _MODULE_OF):
        raise _NotBuiltIn
    if value is kind:
        return [_MODULE_OF[kind.__qualname__], kind.__qualname__]
    fields: Any = [(field, vars(value)[field.name]) for field in dataclasses.fields(value)]
    # Probit's process_noise was 0 by default, and is now None.
    return [kind] + [
        0.0 if held is None and field.name == "process_noise" else held
        for field, held in fields
        if field.name not in _LATER_FIELDS or not np.array_equal(held, field.default)
    ]


def _hash(pieces: Iterable[bytes]) -> str:
    hashed = hashlib.sha256()
    for piece in pieces:
        hashed.update(piece)
    return hashed.hexdigest()
