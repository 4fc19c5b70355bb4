"""One member's part of a classroom's result."""

from __future__ import annotations

from typing import Any

from mtcontrol._plumbing.arrays import Array

_OF_EACH = ("states", "innovations", "innovation_variances", "means", "covariances")


def member_fields(result: Any, k: int) -> dict[str, Any]:
    """The fields in which member k's result differs from the classroom's."""
    fields = {name: _part(getattr(result, name), k) for name in _OF_EACH}
    if result.feedback.ndim > 2:
        fields["feedback"] = _part(result.feedback, k)
    if result.covariance_trace is not None and result.covariance_trace.any():
        C = fields["covariances"]
        fields["covariance_trace"] = None if C is None else C.trace(axis1=-2, axis2=-1)
    settings = {whose: _alone(result.settings[whose], k) for whose in ("problem", "assumed")}
    return fields | {
        "name": f"{result.name}, member {k}",
        "error": result.member_errors[..., k],
        "estimates": {name: _part(values, k) for name, values in result.estimates.items()},
        "dynamics": {
            f"{whose}/{name}": values
            for whose in ("true", "assumed")
            for name, values in result.dynamics_of(f"{whose} {k}").items()
        },
        "settings": result.settings | settings,
    }


def _part(values: Array | None, k: int) -> Array | None:
    return None if values is None else values[:, :, k]


def _alone(settings: dict[str, Any], k: int) -> dict[str, Any]:
    """A large classroom's members are not described one by one."""
    members = settings["learner"].get("learners")
    return settings | {"learner": members[k] if isinstance(members, list) else {"type": "member"}}
