"""Another observer on a recorded run."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.memory import check_fits
from mtcontrol._plumbing.settings import describe
from mtcontrol.channel import mapped
from mtcontrol.observers import Observer
from mtcontrol.problem import Problem
from mtcontrol.results import Result
from mtcontrol.signals import NO_ROW, Belief, Context, Examples
from mtcontrol.simulation.recorder import Recorder, total_variance
from mtcontrol.teachers import Teacher
from mtcontrol.teachers.compensator import Compensator

_OBSERVERS_OWN = (
    "means",
    "covariances",
    "covariance_trace",
    "example_variances",
    "prior_covariance",
    "process_noise",
)


@dataclass(frozen=True)
class _Recorded:
    """Stands in for the controller, whose choices are in the result."""

    def step(self, belief: Belief, memory: None, context: Context) -> Any:
        raise RuntimeError("a replay chooses no examples")


def replay(
    result: Result, problem: Problem, observer: Observer, *, keep_covariances: bool | None = None
) -> Result:
    """What another observer would have believed, given a result's examples and feedback.

    The loop is open: the examples, the learners and their errors stay those of the result.

    Parameters
    ----------
    result : Result
        It may have been loaded from a file.
    problem : Problem
        The result's problem. The observer assumes its learner, prior, noise levels and delay, so
        change those to replay under other assumptions.
    observer : Observer
        It may measure nothing, the weights, the outputs, or what the result's teacher measured.
    keep_covariances : bool, optional
        As for :func:`simulate`.

    Returns
    -------
    Result
        With this observer's means, covariances, innovations and estimates.

    See Also
    --------
    mtcontrol.analysis.nis : Which observer's innovations fit its model.

    Examples
    --------
    >>> problem = mt.Problem(mt.QuadraticLearner(0.1), [1, 0], mt.Ball(1, dim=2))
    >>> result = mt.simulate(problem, mt.teachers.smtl_f(), steps=5, rng=0)
    >>> deaf = mt.replay(result, problem, mt.observers.OpenLoop())
    >>> bool(deaf.covariance_trace[0, -1] > result.covariance_trace[0, -1])
    True
    """
    checks.instance("result", result, Result, 'a single Result, such as comparison["SMTL"]')
    if keep_covariances is not None:
        checks.flag("keep_covariances", keep_covariances)
    teacher = Compensator(problem, Teacher(observer, _Recorded()), result.seed)
    _require_same(result, problem, teacher)
    indices = _rows(result, teacher.assumed.space)
    state = teacher.init(result.runs, _reading(result, teacher, np.arange(result.runs), 0))
    recorder = Recorder(result.runs, result.steps, result.states.shape[2:], teacher)
    recorder.make_room_for(state.belief, keep_covariances)
    remedy = "pass keep_covariances=False" if keep_covariances else "replay a result of fewer runs"
    check_fits(recorder.working_size, "replay a result of fewer runs", "the beliefs")
    check_fits(recorder.working_size + recorder.size, remedy)
    recorder.allocate()
    for step in range(result.lengths.max() + 1):
        runs, belief = state.run, state.belief
        recorder.record_state(runs, step, result.states[runs, step], belief, total_variance(belief))
        recorder.end(runs[result.lengths[runs] == step], step)
        state = state.select(result.lengths[runs] > step)
        if (runs := state.run).size:
            examples = Examples(*(a[runs, step] for a in (result.examples, result.labels, indices)))
            feedback = result.feedback[runs, max(step - teacher.delay, 0)]
            feedback = teacher.received(state, examples, feedback)
            if teacher.sensor.is_readout:
                feedback = _reading(result, teacher, runs, step + 1)
            recorder.record_step(runs, step, examples, feedback, state.belief)
            state = teacher.tell(state, examples, feedback)
            teacher.refuse_nan(state)
    return _replayed(result, recorder, observer)


def _require_same(result: Result, problem: Problem, teacher: Compensator) -> None:
    if not np.array_equal(problem.target, result.target) or (
        problem.learner_shape != result.states.shape[2:]
    ):
        raise ValueError("problem must have the target and the dimensions of the result")
    if not problem.examples.labels.contains(result.labels[~np.isnan(result.labels)]).all():
        raise ValueError(f"problem has {problem.examples.labels}, but the result has other labels")
    if not teacher.sensor.is_readout and teacher.sensor.name != result.settings["measures"]:
        raise ValueError(
            f"observer measures the {teacher.sensor.name}, but the teacher of {result.name} "
            f"recorded {result.settings['measures']!r}"
        )


def _rows(result: Result, space: Any) -> Array:
    """The result's indices, which count only if they are rows of this space."""
    if not space.has_rows:
        return np.full(result.indices.shape, NO_ROW)
    taken = np.arange(result.steps) < result.lengths[:, None]
    examples = Examples(result.examples[taken], result.labels[taken], result.indices[taken])
    if taken.any() and not space.holds(examples):
        try:
            for k in range(len(examples.y)):
                space.admit(replace(examples.of_run(k), index=int(examples.index[k])))
        except ValueError as error:
            raise ValueError(
                f"problem must have the pool that the result showed: {error}"
            ) from None
    return result.indices


def _reading(result: Result, teacher: Compensator, runs: Array, step: int) -> Array | None:
    if not teacher.sensor.is_readout:
        return None
    maps = None if result.maps is None else result.maps[runs].mT
    return teacher.sensor.read(mapped(maps, result.states[runs, step]))


def _replayed(result: Result, recorder: Recorder, observer: Observer) -> Result:
    fields: dict[str, Any] = dict.fromkeys(_OBSERVERS_OWN)
    replayed = replace(
        result,
        **fields | recorder.finish(None),
        name=f"{type(observer).__name__} on {result.name}",
        settings=result.settings | recorder.assumptions() | {"replayed_by": describe(observer)},
    )
    owners = {name.partition("/")[0] for name in result.dynamics if name.startswith("true")}
    true = {whose: result.dynamics_of(whose) for whose in sorted(owners)}
    return replayed.with_dynamics(true | recorder.dynamics(replayed, None))
