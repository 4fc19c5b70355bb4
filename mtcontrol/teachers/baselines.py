"""The usual baselines of data selection. Each reads the learner's weights, and needs a pool.

Each takes ``learner=``, ``prior=`` and ``noise_variance=``, the assumptions of :class:`Teacher`.
"""

from __future__ import annotations

from typing import Unpack

from mtcontrol.controllers import ByDifficulty
from mtcontrol.observers import FullState
from mtcontrol.teachers.teacher import Assumptions, Teacher


def easiest_first(**assumptions: Unpack[Assumptions]) -> Teacher:
    """A teacher that shows the row with the lowest loss, among the rows not yet shown."""
    return Teacher(FullState(), ByDifficulty("easiest"), **assumptions)


def hardest_first(**assumptions: Unpack[Assumptions]) -> Teacher:
    """A teacher that shows the row on which the learner's loss is highest: hard-example mining."""
    return Teacher(FullState(), ByDifficulty("hardest"), **assumptions)


def drawn_by_loss(**assumptions: Unpack[Assumptions]) -> Teacher:
    """A teacher that draws a row with a chance in proportion to the learner's loss on it."""
    return Teacher(FullState(), ByDifficulty("drawn by loss"), **assumptions)


def uncertainty(**assumptions: Unpack[Assumptions]) -> Teacher:
    """A teacher that shows the row on which the learner's two likeliest labels are closest.

    This is known as uncertainty sampling.
    """
    return Teacher(FullState(), ByDifficulty("uncertain"), **assumptions)
