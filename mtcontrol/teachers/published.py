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
    """No teaching at all: stochastic gradient descent on random examples.

    Parameters
    ----------
    data : Pool or (X, y), optional
        A data set to draw from, in place of the problem's space.
    """
    return Teacher(controller=Random(data), **assumptions)


def omniscient(**assumptions: Unpack[Assumptions]) -> Teacher:
    """Greedy on the learner's true weights.

    On a plain, a momentum and an attentive logistic learner this is IMT, JEDI and AMT.
    """
    return Teacher(FullState(), Greedy(), **assumptions)


def smtl(**assumptions: Unpack[Assumptions]) -> Teacher:
    """SMTL, Algorithm 3.1: greedy on a belief that is predicted without feedback."""
    return Teacher(OpenLoop(), Greedy(), **assumptions)


def smtl_f(process_noise: float | Array = 0.0, **assumptions: Unpack[Assumptions]) -> Teacher:
    """SMTL-F, Algorithm 3.2: greedy on the belief of a Kalman filter.

    Parameters
    ----------
    process_noise : float or (d, d) array_like
        The Σ_v of §4.2.1, which keeps the filter correcting when its model is wrong. A number
        stands for that multiple of the identity.
    """
    return Teacher(Kalman(process_noise), Greedy(), **assumptions)


def lfo(threshold: float, **assumptions: Unpack[Assumptions]) -> Teacher:
    """Learning for omniscience: probe until ‖C‖₂ ≤ ``threshold``, then teach without feedback."""
    return Teacher(Kalman(), ProbeFirst(threshold), **assumptions)
