"""The record of a simulation."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from mtcontrol.results.arrays import ResultArrays
from mtcontrol.results.record import Record


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(ResultArrays, Record):
    """The record of a simulation: what happened at each step of each run.

    The arrays are read-only, and keep their axis of runs even if there is only one run.
    ``states[:, i]`` holds the weights before example i, and the error and the belief are indexed in
    the same way. A run that stopped early repeats its last state. Its later examples, labels and
    feedback are NaN, and its later indices are −1. With several classes, every array of weights has
    an axis of classes before its axis of length d.

    For a classroom the weights, beliefs, feedback, innovations and estimates have an axis of
    members after that of steps. The error is the root mean square over the members. The accuracy,
    tr C and the squared bias are means over the members.

    Attributes
    ----------
    states : (runs, steps + 1, d) array
        The learner's true weights θ̂, in the learner's space.
    error : (runs, steps + 1) array
        The goal's value, which by default is ‖θ̂ − θ‖. It is not squared.
    labels : (runs, steps) array
        The label y of each example, or NaN for a probe.
    indices : (runs, steps) int array
        Each example's row in the pool, or −1 if there is no pool.
    feedback : (runs, steps) array
        The score or the answer that the teacher received, and NaN where it received none. If a
        sensor measures an array, that array's axes come last. Delayed feedback and its innovation
        are stored at the step of the example that they belong to.
    innovations : (runs, steps) array
        The score minus the teacher's prediction of it. NaN where the filter made no correction.
    innovation_variances : (runs, steps) array
        The variance S that was predicted for each innovation, with NaN in the same places.
    answers : (runs, steps) array or None
        The learner's answers, if the channel has a temperature and the teacher did not measure
        them.
    answer_probabilities : (runs, steps, labels) array or None
        The chance that the observer predicted for each answer, from the lowest label to the
        highest.
    means : (runs, steps + 1, d) array or None
        The belief's mean μ, which is the teacher's estimate of the weights, in the teacher's space.
    covariances : (runs, steps + 1, d, d) array or None
        The belief's covariance C. It is recorded if the belief is uncertain, and the array is small
        enough or ``keep_covariances`` asked for it.
    covariance_trace : (runs, steps + 1) array or None
        tr C, which is recorded even if the covariances are not.
    example_variances : (runs, steps) array or None
        xᵀCx before each example, for the LMS learner and an uncertain belief; see :attr:`terms`.
    estimates : dict from str to (runs, steps + 1, ...) array
        Whatever else the observer estimated, by its name.
    lengths : (runs,) int array
        The number of steps that each run took.
    diverged : (runs,) bool array
        Which runs were stopped because they blew up.
    target : (d,) array or None
        The target θ, in the teacher's space.
    learner_target : (runs, d) array or None
        The weights from which the error is measured, in the learner's space.
    metric : (d, d) array or None
        The metric of the problem's goal, where it has one.
    maps : (runs, d, d) array or None
        Each run's map G from the teacher's space to the learner's, if the channel has a map or a
        rotation.
    prior_covariance : array or None
        The covariance C₀ of the prior that a Gaussian observer assumed.
    process_noise : array or None
        The covariance Σ_v of the process noise that it assumed, as a number or a matrix.
    shown : array
        The examples in their stored form; use :attr:`examples` instead. For a pool it holds one
        copy of each row that was shown, in the order of the indices.
    dynamics : dict from str to array
        The true and the assumed learner's linear dynamics, which :mod:`mtcontrol.analysis` reads.
    outputs_on : callable or None
        For a learner whose output is not θ̂ᵀx, the function that computes its outputs from (runs,
        n) weights and (N, d) examples. It is not saved, but a loaded result can rebuild the
        function of a network.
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
