"""The search that suits a task's space."""

from __future__ import annotations

from mtcontrol.controllers.planning.pool import PoolSearch
from mtcontrol.controllers.planning.region import QUICK, THOROUGH, RegionSearch
from mtcontrol.controllers.planning.task import Task
from mtcontrol.spaces import Pool

Search = PoolSearch | RegionSearch


def search_for(task: Task, goal: float, *, thorough: bool = False) -> Search:
    """A search that stops early at a plan whose expected squared error is at most ``goal``."""
    if isinstance(task.space, Pool):
        return PoolSearch(task, goal)
    return RegionSearch(task, goal, THOROUGH if thorough else QUICK)
