"""The experiments. Each is a module whose ``run`` returns a :class:`Report`."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from typing import Any

from mtcontrol._plumbing import checks
from mtcontrol.experiments.report import Report
from mtcontrol.experiments.workers import working

__all__ = ["EXPERIMENTS", "Report", "run"]

#: What each experiment shows, by its name. Its module has that name with underscores.
EXPERIMENTS = {
    "synth2": "SMTL, Figures 3 to 6: SMTL and SMTL-F against random, omniscient and LfO",
    "cross-lingual": "SMTL, Figure 7: teaching sentiment from one language to another",
    "rotation": "SMTL, Figure 8: a noisy map between teacher and learner, and the robust teacher",
    "mixture": "AMT, Figures 2 and 3: the examples that SGD, IMT, JEDI and AMT choose in 2-d",
    "gaussians": "AMT, Figures 4 and 5: the same teachers on 10-d and 100-d Gaussians",
    "hate-speech": "AMT, Figure 6: telling hate speech from offensive language",
    "memory": "AMT, Figure 7: how the learner's memory changes its pace",
    "black-box": "AMT, Figure 8: teaching from the learner's answers alone",
    "digits": "Ten classes: omniscient and random teaching of a softmax learner on digits",
    "network": "A network in mini-batches: omniscient teaching against the usual baselines",
    "planning": "Planning ahead against greedy teaching: the gain and its price",
    "adaptive": "An unknown rate or noise level, estimated while teaching",
    "classroom": "One sequence of examples for many learners with their own rates",
}


def run(name: str, *, jobs: int = 1, **options: Any) -> Report:
    """Run an experiment, with the options that ``mtcontrol run NAME --help`` lists.

    ``jobs`` is the number of processes, or −1 for all cores. The numbers do not depend on it.
    """
    with working(jobs, name):
        return runner(name)(**options)


def runner(name: str) -> Callable[..., Report]:
    """The function that runs an experiment."""
    checks.one_of("name", name, list(EXPERIMENTS))
    return importlib.import_module(f"{__name__}.{name.replace('-', '_')}").run
