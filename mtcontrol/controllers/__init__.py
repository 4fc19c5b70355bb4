"""Controllers: how a teacher chooses the next example."""

from mtcontrol.controllers.candidates import Candidates
from mtcontrol.controllers.cautious import Cautious
from mtcontrol.controllers.difficulty import ByDifficulty
from mtcontrol.controllers.greedy import Greedy
from mtcontrol.controllers.least_squares import Terms
from mtcontrol.controllers.lqr import LQR, SaturationWarning
from mtcontrol.controllers.planner import Planner
from mtcontrol.controllers.probe_first import ProbeFirst
from mtcontrol.controllers.random import Random
from mtcontrol.controllers.surrogate import Surrogate
from mtcontrol.protocols import Controller, StatefulController

__all__ = [
    "LQR",
    "ByDifficulty",
    "Candidates",
    "Cautious",
    "Controller",
    "Greedy",
    "Planner",
    "ProbeFirst",
    "Random",
    "SaturationWarning",
    "StatefulController",
    "Surrogate",
    "Terms",
]
