"""Learning for omniscience: identify the learner first, and control it afterwards."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from mtcontrol import _checks
from mtcontrol._checks import Array
from mtcontrol.controllers.greedy import Greedy
from mtcontrol.controllers.protocol import BatchController
from mtcontrol.controllers.search.probe import best_probe
from mtcontrol.signals import Batch, Belief, Context, Example, Examples


@dataclass(frozen=True, eq=False)
class _Phase(Batch):
    probing: Array
    greedy: Batch


@dataclass(frozen=True)
class ProbeFirst(BatchController):
    """LfO's controller, the baseline of the SMTL paper's Figure 6.

    While ‖C‖₂ > δ it asks the x that most reduces ‖C‖₂, with ties broken by the fall in trace; the
    learner answers and does not update. Then it teaches greedily as if μ were exact, and takes no
    more feedback. The probe is the best row of a pool, and the end of a local search elsewhere.

    Parameters
    ----------
    threshold : float
        The doubt δ > 0 at which probing ends.
    """

    threshold: float

    _listens_while_teaching: ClassVar[bool] = False

    def __post_init__(self) -> None:
        _checks.settle(self, threshold=_checks.number("threshold", self.threshold, above=0))

    def _init(self, belief: Belief, context: Context) -> Batch:
        if belief.covariance is None:
            raise ValueError("controller ProbeFirst needs an observer with a covariance: Kalman")
        return _Phase(np.ones(len(context.run), dtype=bool), Greedy()._init(belief, context))

    def _step(self, belief: Belief, memory: _Phase, context: Context) -> tuple[Examples, Batch]:
        probing = memory.probing.copy()
        probing[probing] = np.linalg.eigvalsh(belief.covariance[probing])[:, -1] > self.threshold
        memory = replace(memory, probing=probing)
        if probing.all():
            return _probes(belief.covariance, context), memory
        exact = replace(Belief.exactly(belief.learner_state), outputs=belief.outputs)
        examples, _ = Greedy()._step(exact, memory.greedy, context)
        if probing.any():
            examples = examples.overwritten(probing, _probes(belief.covariance[probing], context))
        return examples, memory


def _probes(covariances: Array, context: Context) -> Examples:
    """Runs have the same C until one loses feedback, and can share their search."""
    found: dict[bytes, Example] = {}
    for C in covariances:
        if C.tobytes() not in found:
            found[C.tobytes()] = best_probe(C, context.noise_variance, context.space)
    return Examples.stack([found[C.tobytes()] for C in covariances])
