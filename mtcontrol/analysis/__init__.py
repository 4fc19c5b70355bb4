"""Studying the loop: guarantees before a simulation, and diagnostics after it.

The functions compute, and draw nothing. What they return prints as a summary, and usually has a
method ``plot(ax=)``. A diagnostic needs nothing but a :class:`~mtcontrol.Result`, which may have
been loaded from a file. The Gramians also take your own matrices, and :func:`nis` and
:func:`whiteness` take your own innovations. A *right model* means that the teacher's assumptions
about the learner and the noise are true.
"""

from mtcontrol.analysis.answers import Calibration, calibration
from mtcontrol.analysis.certificate import Certificate, certify
from mtcontrol.analysis.consistency import Consistency, nees, nis
from mtcontrol.analysis.convergence import FittedRate, Monotonicity, fitted_rate, monotonicity
from mtcontrol.analysis.dynamics import Poles, poles, state_transition, transitions
from mtcontrol.analysis.gramians import Gramian, controllability, observability
from mtcontrol.analysis.persistence import Excitation, excitation
from mtcontrol.analysis.scalar_mode import SteadyState, steady_state
from mtcontrol.analysis.serial import Whiteness, whiteness
from mtcontrol.analysis.smoother import SmoothedStart, smoothed_start

__all__ = [
    "Calibration",
    "Certificate",
    "Consistency",
    "Excitation",
    "FittedRate",
    "Gramian",
    "Monotonicity",
    "Poles",
    "SmoothedStart",
    "SteadyState",
    "Whiteness",
    "calibration",
    "certify",
    "controllability",
    "excitation",
    "fitted_rate",
    "monotonicity",
    "nees",
    "nis",
    "observability",
    "poles",
    "smoothed_start",
    "state_transition",
    "steady_state",
    "transitions",
    "whiteness",
]
