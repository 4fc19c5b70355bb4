"""The ridge θᵀx = y, to which the best example keeps ever closer as the error vanishes."""

from __future__ import annotations

import numpy as np

from mtcontrol._checks import Array
from mtcontrol.spaces.space import Region


def ridge_frame(region: Region, target: Array) -> tuple[Array, Array]:
    """Orthonormal free directions: one across the ridge, (d,), and the rest along it, (k, d)."""
    frame, _ = np.linalg.qr(region.free(target)[:, None], mode="complete")
    directions = region.embed(frame.T, pinned=0.0)
    return directions[0], directions[1:]
