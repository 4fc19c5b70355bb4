"""Controllers: how a teacher chooses the next example."""

from mtcontrol.controllers.greedy import Greedy
from mtcontrol.controllers.improvement import Terms
from mtcontrol.controllers.planning.planner import Planner
from mtcontrol.controllers.probe_first import ProbeFirst
from mtcontrol.controllers.protocol import Controller
from mtcontrol.controllers.random import Random
from mtcontrol.controllers.search.pool import Candidates
from mtcontrol.controllers.surrogate import Surrogate

__all__ = [
    "Candidates",
    "Controller",
    "Greedy",
    "Planner",
    "ProbeFirst",
    "Random",
    "Surrogate",
    "Terms",
]
