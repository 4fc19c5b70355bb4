"""A linear learner at one example."""

from __future__ import annotations

import control
import numpy as np
from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol.adapters.learner import adapt_learner
from mtcontrol.interop.vectors import signal_names
from mtcontrol.learners import Learner
from mtcontrol.spaces import Pool


def frozen_system(learner: Learner, x: ArrayLike, *, step: int = 0) -> control.StateSpace:
    """The time-invariant system from label to score, if the example ``x``, (d,), never changed. ::

        A = F = I − τxxᵀ,    B = τx,    C = xᵀF,    D = τ‖x‖²

    The score is taken after the update, which is why C holds F, and D is not 0. For d > 1 this
    system is neither controllable nor observable, and has d − 1 poles at 1, so ``control.gram`` and
    ``control.dlqe`` have no answer for it. The learner is controllable and observable only if x
    changes; see :mod:`mtcontrol.analysis`.

    Any other linear learner has its own F and B, and its memory in the states ``memory[j]``. A
    schedule is frozen as it stands after ``step`` examples. An offset c is a second input, ``one``.
    """
    checks.instance("learner", learner, Learner, "a linear learner, such as QuadraticLearner")
    x = checks.array("x", x, ("d",))
    model = adapt_learner(learner, Pool([x]))
    if model.why_not_linear:
        raise TypeError(f"learner must be linear, as a QuadraticLearner is: {model.why_not_linear}")
    state = model.init(np.zeros((1, len(x))))
    for _ in range(checks.integer("step", step, at_least=0)):
        state = model.step(state, 0 * x[None], np.ones(1))
    F, B, c = (part[0] for part in model.dynamics.system(state, x[None]).dense())
    inputs = {"y": B, "one": c} if c.any() else {"y": B}
    B, h = np.column_stack(list(inputs.values())), np.pad(x, (0, len(F) - len(x)))[None]
    return control.ss(
        F,
        B,
        h @ F,
        h @ B,
        dt=1,
        states=signal_names("weights", x.shape) + signal_names("memory", (len(F) - len(x),)),
        inputs=list(inputs),
        outputs="score",
    )
