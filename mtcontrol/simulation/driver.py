"""Simulating one teacher, or several side by side."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from numpy.typing import ArrayLike

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.memory import check_fits, refusing_too_large
from mtcontrol._plumbing.streams import Seed
from mtcontrol.problem import Problem
from mtcontrol.results import Comparison, Result
from mtcontrol.simulation.loop import Loop
from mtcontrol.simulation.options import Options
from mtcontrol.teachers import Teacher

_FEWER = "use fewer runs, or fewer dimensions"


def simulate(
    problem: Problem,
    teacher: Teacher,
    steps: int,
    *,
    runs: int | None = None,
    rng: Seed = None,
    initial: ArrayLike | None = None,
    tolerance: float | None = None,
    keep_covariances: bool | None = None,
    progress: bool | None = None,
) -> Result:
    """Run a teacher on one or more simulated learners, and record what happens.

    Parameters
    ----------
    problem : Problem
    teacher : Teacher
    steps : int
        How many examples to show, probes included.
    runs : int, optional
        How many learners to teach, each in a run of its own. The default is one, or one for each
        row of ``initial``.
    rng : int or numpy.random.Generator, optional
        The seed. A run's random draws depend only on the seed and on the run's index, and not on
        how many runs or steps there are.
    initial : (runs, d) or (d,) array_like, optional
        The starting weights in the learner's space, in place of draws from the prior. With several
        classes each start is (classes, d).
    tolerance : float, optional
        Stop each run once its error, by default ‖θ̂ − θ‖, is at most this.
    keep_covariances : bool, optional
        Whether to record the belief's d × d covariance at every step. By default the covariances
        are kept if they take at most 100 MB.
    progress : bool, optional
        Whether to show a progress bar. By default one appears after two seconds, in a terminal or
        a notebook.

    Returns
    -------
    Result

    Warns
    -----
    StabilityWarning
        If a run diverges. Such a run is stopped once it has grown about a millionfold.

    See Also
    --------
    compare : Several teachers on the same learners and noise.
    replay : Another observer on the result.

    Examples
    --------
    >>> problem = mt.Problem(mt.QuadraticLearner(0.1), [1, 0], mt.Ball(1, dim=2))
    >>> mt.simulate(problem, mt.teachers.smtl_f(), steps=20, runs=3, rng=0).error.shape
    (3, 21)
    """
    options = Options.checked(steps, runs, rng, initial, tolerance, keep_covariances, progress)
    with refusing_too_large(_FEWER):
        loop = Loop(problem, teacher, options)
        _check_memory([loop])
        return loop.run(_name(teacher))


def compare(
    problem: Problem,
    teachers: Mapping[str, Teacher | tuple[Problem, Teacher]],
    steps: int,
    *,
    runs: int | None = None,
    rng: Seed = None,
    initial: ArrayLike | None = None,
    tolerance: float | None = None,
    keep_covariances: bool | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Simulate several teachers on the same starting states and the same noise.

    Parameters
    ----------
    problem : Problem
    teachers : mapping
        The teachers, by name. To give one of them another channel or learner, pass a pair (problem,
        teacher) in its place. All are checked before any is run.
    steps, runs, rng, initial, tolerance, keep_covariances, progress
        As for :func:`simulate`.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> problem = mt.Problem(mt.QuadraticLearner(0.1), [1, 0], mt.Ball(1, dim=2))
    >>> teachers = {"random": mt.teachers.random(), "SMTL": mt.teachers.smtl()}
    >>> list(mt.compare(problem, teachers, steps=5, rng=0))
    ['random', 'SMTL']
    """
    options = Options.checked(steps, runs, rng, initial, tolerance, keep_covariances, progress)
    with refusing_too_large(_FEWER):
        loops = checked_loops(problem, teachers, options)
        return Comparison({name: loops.pop(name).run(name) for name in list(loops)})


def checked_loops(
    problem: Problem, teachers: Mapping[str, Teacher | tuple[Problem, Teacher]], options: Options
) -> dict[str, Loop]:
    """A loop for each teacher; an error if one does not fit, or all results together do not."""
    loops = {name: Loop(*entry, options) for name, entry in _entries(problem, teachers).items()}
    _check_memory(list(loops.values()))
    return loops


def _entries(
    problem: Problem, teachers: Mapping[str, Teacher | tuple[Problem, Teacher]]
) -> dict[str, tuple[Problem, Teacher]]:
    """Each teacher by its name, with the problem that it works on."""
    checks.instance("problem", problem, Problem, "a Problem")
    entries = {}
    for name, entry in checks.named("teachers", teachers).items():
        own, teacher = entry if isinstance(entry, tuple) and len(entry) == 2 else (problem, entry)
        expected = "a Teacher or a pair (problem, teacher)"
        entries[name] = (
            checks.instance(f"teachers[{name!r}]", own, Problem, expected),
            checks.instance(f"teachers[{name!r}]", teacher, Teacher, expected),
        )
    return entries


def _check_memory(loops: Sequence[Loop]) -> None:
    remedy = "use fewer steps or fewer runs"
    if loops[0].options.keep_covariances:
        remedy = "pass keep_covariances=False, or " + remedy
    beliefs = max(loop.recorder.working_size for loop in loops)
    check_fits(beliefs, _FEWER, "the beliefs, with a d × d covariance for each run,")
    check_fits(beliefs + sum(loop.recorder.size for loop in loops), remedy)


def _name(teacher: Teacher) -> str:
    blocks = (type(teacher.observer).__name__, type(teacher.controller).__name__)
    return " + ".join(block for block in blocks if block != "NoObserver")
