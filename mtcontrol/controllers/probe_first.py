"""Learning for omniscience: identify the learner first, and control it afterwards."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.controllers.base import BuiltInController, require_one_learner
from mtcontrol.controllers.greedy import Greedy, maximise
from mtcontrol.search.objective import Objective
from mtcontrol.search.probe import Reduction
from mtcontrol.search.ties import first_best
from mtcontrol.signals import Belief, Context, Example, Examples, PerRun


@dataclass(frozen=True, eq=False)
class _Phase(PerRun):
    """Which runs are still probing."""

    probing: Array

    _stored_as = "probing phase"


@dataclass(frozen=True)
class ProbeFirst(BuiltInController):
    """Probes the learner until its weights are known well enough, and then teaches greedily.

    This is the controller of learning for omniscience (LfO), the baseline of the SMTL paper's
    Figure 6. While the uncertainty ‖C‖₂ is above δ, it shows the probe x that most reduces ‖C‖₂.
    The learner reports a score, and does not learn. Once ‖C‖₂ ≤ δ, the controller teaches greedily
    as if μ were exact, and takes no more feedback.

    On a pool the probe is the best row, and elsewhere it comes from a local search. A tie goes to
    the probe that lowers tr C most, and then to the first row, or the first that the search meets.

    Parameters
    ----------
    threshold : float
        The uncertainty δ > 0 at which probing ends.
    """

    threshold: float

    feedback_while_teaching: ClassVar[bool] = False

    def __post_init__(self) -> None:
        checks.set_fields(self, threshold=checks.number("threshold", self.threshold, above=0))

    def init(self, belief: Belief, context: Context) -> _Phase:
        """Every run starts by probing."""
        require_one_learner("controller ProbeFirst", context)
        context.model.require_linear_output("controller ProbeFirst")
        if np.ndim(belief.covariance) != 3:
            raise ValueError("controller ProbeFirst needs an observer with a covariance: Kalman")
        Greedy().init(belief, context)
        return _Phase(np.ones(len(context.run), dtype=bool))

    def step(self, belief: Belief, memory: _Phase, context: Context) -> tuple[Examples, _Phase]:
        """A probe for each run that is still uncertain, and the greedy example for the others."""
        probing = memory.probing.copy()
        probing[probing] = np.linalg.eigvalsh(belief.covariance[probing])[:, -1] > self.threshold
        memory = replace(memory, probing=probing)
        if probing.all():
            return _probes(belief.covariance, context), memory
        exact = replace(Belief.exactly(belief.learner_state), outputs=belief.outputs)
        examples, _ = Greedy().step(exact, None, context)
        if probing.any():
            examples = examples.overwritten(probing, _probes(belief.covariance[probing], context))
        return examples, memory


def _probes(covariances: Array, context: Context) -> Examples:
    """Runs have the same C until one loses feedback, and can share their search."""
    found: dict[bytes, Example] = {}
    for C in covariances:
        if C.tobytes() not in found:
            found[C.tobytes()] = _best_probe(C, context.noise_variance, context.space)
    return Examples.stack([found[C.tobytes()] for C in covariances])


def _best_probe(covariance: Array, noise_variance: float, space: Any) -> Example:
    reduction = Reduction.of(covariance, noise_variance)
    if space.has_rows:
        scale = max(space.scales, key=abs)
        index = int(first_best(reduction(scale * space.X)))
        return Example(scale * space.rows(index), index=index, probe=True)
    if space._can_project:
        return Example(reduction.best_in(space), probe=True)
    guesses = reduction.guesses(space.max_squared_norm**0.5)[None]
    objective = Objective(lambda points: reduction(points[0])[None], guesses)
    return Example(maximise(space, objective)[0], probe=True)
