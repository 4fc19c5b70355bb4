"""The record of a simulation."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from mtcontrol.results.arrays import ResultArrays
from mtcontrol.results.record import Record


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(ResultArrays, Record):
    """What happened in each run. No axis is ever squeezed, and the arrays are read-only.

    Column i of a state is what stood before example i. A run that stopped early holds its last
    state; its later examples, labels and feedback are NaN, and its later indices −1. With several
    classes, whatever has the shape of the weights has an axis of classes before its d.

    For a classroom the weights, beliefs, feedback, innovations and estimates have an axis of
    members after that of steps. The error is their root mean square, and the accuracy, tr C and
    the squared bias are their means.

    Attributes
    ----------
    states : (runs, steps + 1, d) array
        The learner's weights θ̂, in the learner's space.
    error : (runs, steps + 1) array
        The goal's value, which by default is ‖θ̂ − θ‖. It is not squared.
    labels : (runs, steps) array
        NaN for a probe.
    indices : (runs, steps) int array
        The pool's rows, and −1 without a pool.
    feedback : (runs, steps) array
        The score or the answer that the teacher received, and NaN where it received none. A sensor
        that measures an array adds its axes. Late feedback stands, with its innovation, beside the
        example that it belongs to.
    innovations, innovation_variances : (runs, steps) arrays
        The score less its prediction, and the variance S predicted for that. NaN where the filter
        made no correction.
    answers : (runs, steps) array or None
        The answers that a teacher did not measure, where the channel has a temperature.
    answer_probabilities : (runs, steps, labels) array or None
        The chance that the observer predicted for each answer, from the lowest label to the
        highest.
    means : (runs, steps + 1, d) array or None
        The belief's mean μ, in the teacher's space.
    covariances : (runs, steps + 1, d, d) array or None
        Its covariance C, where that is uncertain and was small or asked for.
    covariance_trace : (runs, steps + 1) array or None
        tr C, which is kept at any size.
    example_variances : (runs, steps) array or None
        xᵀCx before each example, for the LMS learner and an uncertain belief; see :attr:`terms`.
    estimates : dict from str to (runs, steps + 1, ...) array
        Whatever else the observer estimated, by its name.
    lengths : (runs,) int array
        The steps taken.
    diverged : (runs,) bool array
        Which runs were stopped because they blew up.
    target : (d,) array or None
        θ in the teacher's space.
    learner_target : (runs, d) array or None
        What a distance is measured from.
    metric : (d, d) array or None
        The metric of the problem's goal, where it has one.
    maps : (runs, d, d) array or None
        Each run's G, where the channel has a map or a rotation.
    prior_covariance, process_noise : arrays or None
        The C₀ and the Σ_v (a number or a matrix) that a Gaussian observer assumed.
    shown : array
        The examples as they are stored: for a pool, only its distinct rows that were shown, in the
        order of their indices. Use :attr:`examples`.
    dynamics : dict from str to array
        The true and the assumed learner's linear dynamics, which :mod:`mtcontrol.analysis` reads.
    outputs_on : callable or None
        For a learner with its own output, that as a function of (runs, n) weights and (N, d)
        examples. It is not saved. A loaded result rebuilds a network's when that is needed.
    name : str
        The teacher's name in tables and legends.
    seed : int
        Passing it as ``rng`` repeats the simulation.
    settings : dict
        The problem, the teacher and its assumptions, as plain data.
    version : str
        The version of mtcontrol that ran it.
    """

    def _named(self) -> Mapping[str, Result]:
        return {self.name: self}
