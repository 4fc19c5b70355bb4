"""The quadratic learner at one example."""

from __future__ import annotations

import control
import numpy as np
from numpy.typing import ArrayLike

from mtcontrol import _checks
from mtcontrol.interop.vectors import signal_names
from mtcontrol.learners import QuadraticLearner


def frozen_system(learner: QuadraticLearner, x: ArrayLike) -> control.StateSpace:
    """The time-invariant system from label to score, if the example ``x``, (d,), never changed. ::

        A = F = I − τxxᵀ,    B = τx,    C = xᵀF,    D = τ‖x‖²

    The score is taken after the update, hence C and D. For d > 1 this system is neither
    controllable nor observable, and has d − 1 poles at 1, so ``control.gram`` and ``control.dlqe``
    have no answer for it. Both properties come from changing x; see :mod:`mtcontrol.analysis`.
    """
    _checks.instance("learner", learner, QuadraticLearner, "a QuadraticLearner, which is linear")
    x = _checks.array("x", x, ("d",))
    F, B = learner.transition(x), learner.input_gain(x)
    return control.ss(
        F,
        B[:, None],
        (x @ F)[None],
        np.array([[x @ B]]),
        dt=1,
        states=signal_names("weights", x.shape),
        inputs="y",
        outputs="score",
    )
