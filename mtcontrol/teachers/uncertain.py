"""Teachers for a learner that is not known exactly: its model, what it sees, or its weights."""

from __future__ import annotations

from typing import Unpack

from mtcontrol._plumbing.arrays import Array
from mtcontrol.controllers import Cautious, Greedy
from mtcontrol.learners import Learner
from mtcontrol.observers import Adaptive, Probit, RateBank, Robust
from mtcontrol.signals import Gaussian
from mtcontrol.teachers.teacher import Assumptions, Teacher


def adaptive(
    rate: tuple[float, float] | float | None = None,
    *,
    noise_variance: tuple[float, float] | float | None = None,
    process_noise: tuple[float, float] | float = 0.0,
    learner: Learner | None = None,
    prior: Gaussian | None = None,
) -> Teacher:
    """A teacher like :func:`smtl_f` that also estimates the learner's rate or a noise level.

    The teacher needs only a range for each unknown value. The learner must have the quadratic loss
    and ``SGD`` at a constant rate, without momentum. It may have weight decay, which the teacher
    must know.

    Parameters
    ----------
    rate, noise_variance, process_noise : (low, high) or float
        As for :class:`~mtcontrol.observers.Adaptive`. At least one must be a range.
    learner, prior
        As for :class:`Teacher`.

    Examples
    --------
    >>> problem = mt.Problem(mt.QuadraticLearner(0.1), [1, 0], mt.Ball(1, dim=2))
    >>> result = mt.simulate(problem, mt.teachers.adaptive(rate=(0.01, 1)), steps=30, rng=0)
    >>> round(float(result.estimates["rate"][0, -1]), 3)
    0.1
    """
    observer = Adaptive(rate=rate, noise_variance=noise_variance, process_noise=process_noise)
    return Teacher(observer, Greedy(), learner=learner, prior=prior)


def robust(
    *,
    angle_variance: float | None = None,
    example_noise: float | Array | None = None,
    process_noise: float | Array = 0.0,
    repeats: bool | None = None,
    **assumptions: Unpack[Assumptions],
) -> Teacher:
    """A teacher like :func:`smtl_f` that allows for noise on the examples that the learner sees.

    Parameters
    ----------
    angle_variance, example_noise
        As for :class:`~mtcontrol.observers.Robust`. The default is the channel's.
    process_noise
        As for :class:`~mtcontrol.observers.Robust`.
    repeats
        As for :class:`~mtcontrol.controllers.Cautious`. By default no row of a paired pool is
        repeated.
    **assumptions
        Those of :class:`Teacher`.
    """
    observer = Robust(
        angle_variance=angle_variance, example_noise=example_noise, process_noise=process_noise
    )
    return Teacher(observer, Cautious(repeats=repeats), **assumptions)


def bayesian(
    *,
    rate: tuple[float, float] | float | None = None,
    flip_probability: float | None = None,
    softness: float = 0.0,
    process_noise: float | Array | None = None,
    temperature: float | None = None,
    **assumptions: Unpack[Assumptions],
) -> Teacher:
    """A teacher that sees only answers, and keeps a Gaussian belief about any gradient learner.

    Parameters
    ----------
    rate : (low, high) or float, optional
        A range for the learner's rate, which the teacher then estimates as it goes; see
        :class:`~mtcontrol.observers.RateBank`. By default it knows the rate.
    flip_probability, softness, process_noise, temperature
        As for :class:`~mtcontrol.observers.Probit`.
    **assumptions
        Those of :class:`Teacher`.
    """
    probit = Probit(
        flip_probability=flip_probability,
        softness=softness,
        process_noise=process_noise,
        temperature=temperature,
    )
    observer = probit if rate is None else RateBank(probit, rate)
    return Teacher(observer, Cautious(repeats=True), **assumptions)
