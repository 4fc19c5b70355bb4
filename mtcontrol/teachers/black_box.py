"""The teachers of IMT, JEDI and AMT that cannot read the learner's weights.

Each takes ``learner=``, ``prior=`` and ``noise_variance=``, the assumptions of :class:`Teacher`.
"""

from __future__ import annotations

from typing import Unpack

from mtcontrol import observers
from mtcontrol.controllers import Greedy, Surrogate
from mtcontrol.teachers.teacher import Assumptions, Teacher


def surrogate(**assumptions: Unpack[Assumptions]) -> Teacher:
    """A teacher that reads the learner's outputs on the pool, and not its weights.

    This is the surrogate teacher of iterative machine teaching (IMT).
    """
    return Teacher(observers.Outputs(), Surrogate(), **assumptions)


def imitation(*, rate: float | None = None, **assumptions: Unpack[Assumptions]) -> Teacher:
    """A greedy teacher that fits a copy of the learner to its scores, and chooses for that copy.

    This is the imitation teacher of iterative machine teaching (IMT).

    Parameters
    ----------
    rate : float, optional
        The copy's learning rate η_v; see :class:`~mtcontrol.observers.Imitation`.
    """
    return Teacher(observers.Imitation(rate=rate), Greedy(), **assumptions)


def black_box_jedi(*, neighbours: int = 10, **assumptions: Unpack[Assumptions]) -> Teacher:
    """A teacher that sees only answers, and spreads them over the pool by a harmonic function.

    This is the black-box form of the method JEDI; see :class:`~mtcontrol.observers.Harmonic`.

    Parameters
    ----------
    neighbours : int
        How many nearest rows each row is linked to.
    """
    return Teacher(observers.Harmonic(neighbours=neighbours), Surrogate(), **assumptions)


def black_box_amt(
    *,
    neighbours: int = 10,
    exploration: float = 0.9,
    explore_until: int | None = 50,
    **assumptions: Unpack[Assumptions],
) -> Teacher:
    """A teacher that sees only answers, and trains a graph network to predict them.

    This is black-box attentive machine teaching (AMT), Algorithm 2 of the AMT paper.

    Parameters
    ----------
    neighbours : int
        How many nearest rows each row is linked to.
    exploration : float
        After t examples, the next is drawn at random with the probability ``exploration`` to the
        power t.
    explore_until : int or None
        The last t at which that can happen.
    """
    controller = Surrogate(exploration=exploration, explore_until=explore_until)
    return Teacher(observers.Graph(neighbours=neighbours), controller, **assumptions)
