"""Another observer on a recorded run."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.memory import check_fits
from mtcontrol._plumbing.settings import describe
from mtcontrol._version import __version__
from mtcontrol.channel import mapped
from mtcontrol.log import Log
from mtcontrol.observers import Observer
from mtcontrol.problem import Problem
from mtcontrol.results import Result
from mtcontrol.signals import NO_ROW, Belief, Context, Examples
from mtcontrol.simulation.recorder import Recorder, total_variance
from mtcontrol.spaces import Ball
from mtcontrol.states import filled, for_each_run
from mtcontrol.teachers import Teacher
from mtcontrol.teachers.compensator import Compensator

_OBSERVERS_OWN = (
    "answer_probabilities",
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
    result: Result | Log,
    problem: Problem,
    observer: Observer,
    *,
    keep_covariances: bool | None = None,
) -> Result:
    """Run another observer on a result's examples and feedback, to see what it would believe.

    No new examples are chosen: the examples, the learners and their errors stay those of the
    result.

    Parameters
    ----------
    result : Result or Log
        A result may have been loaded from a file. In a log, each subject becomes a run, and its
        sessions follow each other without a break. A log does not hold the true weights, so the
        ``states`` and the ``error`` of its replay are NaN.
    problem : Problem
        The result's problem. The observer assumes its learner, prior, noise levels and delay, so
        change those to replay under other assumptions.
    observer : Observer
        It may measure nothing, the weights, the outputs, or whatever the result's teacher measured.
        If the channel had a temperature, it may also measure the answers.
    keep_covariances : bool, optional
        As for :func:`simulate`.

    Returns
    -------
    Result
        A result with this observer's means, covariances, innovations and estimates.

    See Also
    --------
    mtcontrol.analysis.nis : Tests whether an observer's innovations fit its model.

    Examples
    --------
    >>> problem = mt.Problem(mt.QuadraticLearner(0.1), [1, 0], mt.Ball(1, dim=2))
    >>> result = mt.simulate(problem, mt.teachers.smtl_f(), steps=5, rng=0)
    >>> deaf = mt.replay(result, problem, mt.observers.OpenLoop())
    >>> bool(deaf.covariance_trace[0, -1] > result.covariance_trace[0, -1])
    True
    """
    expected = 'a single Result, such as comparison["SMTL"], or a Log'
    checks.instance("result", result, Result | Log, expected)
    if isinstance(result, Log):
        problem = _with_any_examples(
            checks.instance("problem", problem, Problem, "a Problem"), result
        )
        result = _as_result(result, problem)
    if keep_covariances is not None:
        checks.flag("keep_covariances", keep_covariances)
    teacher = Compensator(problem, Teacher(observer, _Recorded()), result.seed)
    if teacher.sensor.is_answer and result.answers is not None:
        settings = result.settings | {"measures": "answer"}
        result = replace(result, feedback=result.answers, settings=settings)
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


def _with_any_examples(problem: Problem, log: Log) -> Problem:
    """A log's examples need not be rows of the problem's pool, so a ball takes the pool's place."""
    space = problem.examples
    if log.x.shape[1] != space.dim:
        raise ValueError(f"problem has {space.dim} features, but the log has {log.x.shape[1]}")
    if log.answers is not None:
        space.labels.checked("the log's answers", np.nan_to_num(log.answers, nan=1), len(log))
    if not space.has_rows:
        return problem
    ball = Ball(np.linalg.norm(log.x, axis=1).max() or 1.0, dim=space.dim, labels=space.labels)
    return replace(problem, examples=ball, learner_target=None)


def _as_result(log: Log, problem: Problem) -> Result:
    """The log as the result of a teacher who kept no belief, about learners that nobody saw."""
    if len(problem.learner_shape) > len(problem.target_shape):
        raise ValueError("problem must have a single learner, as each subject of a log is one")
    lengths = np.array([len(rows) for rows in log.subjects.values()])
    shape, runs = (len(lengths), lengths.max() + 1), len(lengths)
    return Result(
        states=filled(np.nan, (*shape, *problem.learner_shape)),
        error=filled(np.nan, shape),
        shown=log.by_subject(log.x),
        labels=log.by_subject(log.y),
        feedback=log.by_subject(log.responses),
        indices=np.full((runs, lengths.max()), NO_ROW),
        innovations=filled(np.nan, (runs, lengths.max())),
        innovation_variances=filled(np.nan, (runs, lengths.max())),
        lengths=lengths,
        diverged=np.zeros(runs, dtype=bool),
        target=problem.target,
        learner_target=None if problem.target is None else for_each_run(problem.target, runs),
        metric=problem.goal.metric,
        dynamics={},
        name="the log",
        seed=0,
        version=__version__,
        settings={
            "problem": describe(problem),
            "measures": "answer" if log.scores is None else "score",
            "initial": "unknown",
        },
    )


def _require_same(result: Result, problem: Problem, teacher: Compensator) -> None:
    if not np.array_equal(problem.target, result.target) or (
        problem.learner_shape != result.states.shape[2:]
    ):
        raise ValueError("problem must have the target and the dimensions of the result")
    if not problem.examples.labels.contains(result.labels[~np.isnan(result.labels)]).all():
        raise ValueError(f"problem has {problem.examples.labels}, but the result has other labels")
    if teacher.sensor.is_readout and teacher.sensor.name != "nothing":
        result.with_states()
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
