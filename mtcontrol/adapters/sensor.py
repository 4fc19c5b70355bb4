"""An observer's ``measures``, which is a name or a user's sensor, as a :class:`Measurement`."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.checks import ShapeError
from mtcontrol.channel import score
from mtcontrol.model import Model
from mtcontrol.sensors import Measurement, Sensor

_NAMES = ("nothing", "score", "answer", "outputs", "weights")


def check_measures(name: str, measures: Any) -> None:
    """Refuse what is neither the name of a built-in sensor nor a sensor."""
    if isinstance(measures, str):
        checks.one_of(name, measures, _NAMES)
    else:
        checks.instance(name, measures, Sensor, f"one of {list(_NAMES)}, or a sensor")


def adapt_sensor(measures: Any, model: Model, space: Any, who: str) -> Measurement:
    """What ``who`` measures of this learner on this space; a ValueError if that cannot be done."""
    if not isinstance(measures, str):
        return _own_sensor(measures, model)
    members = (len(model.members),) if model.members else ()
    if measures == "score":
        return Measurement(measures, (*members, *model.labels.shape), partial(score, model))
    if measures == "answer":
        return Measurement(measures, members, is_answer=True)
    if measures == "outputs":
        if not space.has_rows:
            raise ValueError(f"{who} needs a pool of examples")
        model.require_linear_output(who)
        return Measurement(measures, (*model.shape[:-1], len(space)), read=space.translated.outputs)
    if measures == "weights":
        if space.translates:
            raise ValueError(
                f"{who} cannot work on a paired pool: no map brings the learner's weights into the "
                "teacher's space"
            )
        return Measurement(measures, model.shape, read=np.asarray)
    return Measurement(measures, ())


def checked_measure(sensor: Any, before: Array, after: Array, x: Array, noise: Array) -> Array:
    """What a user's sensor measures for each run, with NaN where it is masked."""
    name = f"the value of {type(sensor).__name__}.measure"
    arrays = map(checks.read_only, (before, after, x, noise))
    values = checks.with_gaps(name, sensor.measure(*arrays))
    if values.shape[:1] != (len(x),):
        raise ShapeError(f"{name} must have a leading axis of runs, got shape {values.shape}")
    if np.count_nonzero(np.isinf(values)) and np.isfinite(after).all():
        raise ValueError(f"{name} must be finite, or NaN where it is lost")
    return values


def _own_sensor(sensor: Any, model: Model) -> Measurement:
    """The sensor is called once, to learn the shape of what it measures."""
    measure = partial(_on_each_member if model.members else checked_measure, sensor)
    weights = np.ones((2 + (model.dim == 2), *model.shape))
    x = np.ones((len(weights), model.dim))
    with np.errstate(all="ignore"):
        values = measure(weights, weights / 2, x, np.zeros(model.output(weights, x).shape))
    return Measurement(type(sensor).__name__, values.shape[1:], measure)


def _on_each_member(sensor: Any, before: Array, after: Array, x: Array, noise: Array) -> Array:
    members = zip(*(each.swapaxes(0, 1) for each in (before, after, noise)), strict=True)
    return np.stack([checked_measure(sensor, w, v, x, e) for w, v, e in members], axis=1)
