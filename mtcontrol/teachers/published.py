"""The teachers of the SMTL paper. Each is a choice of blocks, and none has a loop of its own.

Each takes ``learner=``, ``prior=`` and ``noise_variance=``, the assumptions of :class:`Teacher`.
"""

from __future__ import annotations

from typing import Any, Unpack

from mtcontrol._plumbing.arrays import Array
from mtcontrol.controllers import Greedy, ProbeFirst, Random
from mtcontrol.observers import FullState, Kalman, OpenLoop
from mtcontrol.teachers.teacher import Assumptions, Teacher


def random(data: Any = None, **assumptions: Unpack[Assumptions]) -> Teacher:
    """A teacher that shows random examples, as ordinary stochastic gradient descent does.

    Parameters
    ----------
    data : Pool or (X, y), optional
        A data set to draw from, in place of the problem's space.
    """
    return Teacher(controller=Random(data), **assumptions)


def omniscient(**assumptions: Unpack[Assumptions]) -> Teacher:
    """A greedy teacher that can see the learner's true weights.

    On a ``LogisticLearner`` this is iterative machine teaching (IMT), on a ``MomentumLearner`` it
    is JEDI, and on an ``AttentiveLearner`` it is attentive machine teaching (AMT).
    """
    return Teacher(FullState(), Greedy(), **assumptions)


def smtl(**assumptions: Unpack[Assumptions]) -> Teacher:
    """A greedy teacher without feedback, which only predicts the learner's weights.

    This is simultaneous machine teaching and learning (SMTL), Algorithm 3.1 of the SMTL paper.
    """
    return Teacher(OpenLoop(), Greedy(), **assumptions)


def smtl_f(process_noise: float | Array = 0.0, **assumptions: Unpack[Assumptions]) -> Teacher:
    """A greedy teacher that estimates the learner's weights from scores, by a Kalman filter.

    This is simultaneous machine teaching and learning with feedback (SMTL-F), Algorithm 3.2 of the
    SMTL paper.

    Parameters
    ----------
    process_noise : float or (d, d) array_like
        The assumed covariance Σ_v of the process noise, as in the paper's §4.2.1. It keeps the
        filter correcting when its model is wrong. A number stands for that multiple of the
        identity.
    """
    return Teacher(Kalman(process_noise), Greedy(), **assumptions)


def lfo(threshold: float, **assumptions: Unpack[Assumptions]) -> Teacher:
    """A teacher that probes until ‖C‖₂ ≤ ``threshold``, and then teaches without feedback.

    This is learning for omniscience (LfO). ‖C‖₂ is the largest eigenvalue of the belief's
    covariance.
    """
    return Teacher(Kalman(), ProbeFirst(threshold), **assumptions)
