"""A log: what was shown to some subjects, what they were told, and how they responded."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.checks import ShapeError
from mtcontrol.labels import BINARY, Classes, Labels, Real, checked_labels, truth_as_labels

_MOST_CLASSES = 1000
_ANY_NUMBER = Real(-np.finfo(float).max, np.finfo(float).max)


@dataclass(frozen=True, eq=False, repr=False)
class Log:
    """The trials of one or many subjects, with a row for each trial.

    On a trial the subject sees x, answers, is told the label y, and learns. Each subject's rows are
    in the order of time, and those of different subjects may be interleaved. ``len(log)`` counts
    the trials, and ``log[rows]`` selects some by a slice, a mask or their positions.

    Parameters
    ----------
    x : (trials, d) array_like
        The features of each example. They are used as they are, so a bias needs a column of ones.
    y : (trials,) array_like
        The labels: −1 and +1, False and True in their place, or the classes 0 … k − 1. With scores
        they may be any numbers. NaN marks a probe, on which the subject was told no label.
    answers : (trials,) array_like, optional
        The label that the subject gave before it was told y, and NaN for a missed trial.
    scores : (trials,) array_like, optional
        In place of the answers: the subject's noisy output on x after it has learned, or NaN if
        there is none.
    subject : (trials,) array_like, optional
        A name or a number for the subject of each trial. By default there is one subject.
    session : (trials,) array_like, optional
        A name or a number for the session of each trial. A new session begins wherever this changes
        from one trial of a subject to its next.
    labels : Labels, optional
        The set of labels; see :mod:`mtcontrol.labels`. By default it is −1 and +1 where those fit,
        and otherwise the classes up to the highest that occurs. So the labels 0 and 1 count as two
        classes, each with its own row of weights. Their rate is then about half of what it would be
        with the labels ±1.
    features : sequence of str, optional
        A name for each column of x.
    classes : sequence of str, optional
        A name for each label, from the lowest to the highest.
    notes : sequence of str
        What a reader of a fit should know of the log, such as how its file was read.

    See Also
    --------
    read_log : A log from a table.
    fit : Fits a learner to it.

    Examples
    --------
    >>> mt.Log([[1, 0.5], [1, -2], [1, 1]], y=[1, -1, 1], answers=[-1, np.nan, 1])
    <Log of 3 trials (1 missed) with 2 features, by 1 subject in 1 session>
    """

    x: Array
    y: Array
    answers: Any = None
    _: KW_ONLY
    scores: Any = None
    subject: Any = None
    session: Any = None
    labels: Labels = None  # type: ignore[assignment]
    features: Sequence[str] = None  # type: ignore[assignment]
    classes: Sequence[str] = None  # type: ignore[assignment]
    notes: Sequence[str] = ()

    def __post_init__(self) -> None:
        if (self.answers is None) == (self.scores is None):
            raise TypeError("a log needs either answers or scores=, and not both")
        x = checks.array("x", self.x, ("trials", "d"))
        response = "answers" if self.scores is None else "scores"
        numbers = {name: _numbers(name, vars(self)[name], len(x)) for name in ("y", response)}
        groups = {name: _groups(name, vars(self)[name], len(x)) for name in ("subject", "session")}
        checks.set_fields(self, x=x, **numbers, **groups, notes=_texts("notes", self.notes))
        self._set_labels()
        self._set_names()

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: Any) -> Log:
        if self.y[rows].ndim != 1 or not self.y[rows].size:
            raise IndexError("rows must select one or more trials, by a slice, a mask or a list")
        names = ("x", "y", "answers", "scores", "subject", "session")
        return replace(self, **{n: a[rows] for n in names if (a := vars(self)[n]) is not None})

    def __repr__(self) -> str:
        return f"<Log of {self.describe()}>"

    def describe(self) -> str:
        """How much the log holds, in words.

        :meta private:
        """
        missed, subjects = np.isnan(self.responses).sum(), len(self.subjects)
        classes = f"{self.labels.shape[0]} classes and " if self.labels.shape else ""
        return (
            f"{_counted(len(self), 'trial')}{f' ({missed:,} missed)' if missed else ''} with "
            f"{classes}{_counted(self.x.shape[1], 'feature')}, by {_counted(subjects, 'subject')} "
            f"in {_counted(subjects + self.after_break.sum(), 'session')}"
        )

    @property
    def responses(self) -> Array:
        """The answers or the scores, whichever the log has."""
        return self.answers if self.scores is None else self.scores

    @cached_property
    def subjects(self) -> dict[Any, Array]:
        """The rows of each subject, by its name, in the order of the subjects' first trials."""
        rows: dict[Any, list[int]] = {}
        for row, name in enumerate(self.subject.tolist()):
            rows.setdefault(name, []).append(row)
        return {name: checks.read_only(np.array(own)) for name, own in rows.items()}

    @cached_property
    def after_break(self) -> Array:
        """Which trials begin a subject's second or later session, a bool array."""
        after_break = np.zeros(len(self), dtype=bool)
        for rows in self.subjects.values():
            after_break[rows[1:]] = self.session[rows[1:]] != self.session[rows[:-1]]
        return checks.read_only(after_break)

    def by_subject(self, values: Array) -> Array:
        """Values for each trial, as (subjects, most trials, ...) with NaN after a subject's last.

        :meta private:
        """
        subjects = self.subjects.values()
        padded = np.full((len(subjects), max(map(len, subjects)), *values.shape[1:]), np.nan)
        for place, rows in enumerate(subjects):
            padded[place, : len(rows)] = values[rows]
        return padded

    def _set_labels(self) -> None:
        given = {"y": self.y} | ({"answers": self.answers} if self.scores is None else {})
        labels = self.labels or _labels_of(np.concatenate([*given.values()]), self.scores is None)
        if checked_labels(labels).kind == ("real" if self.scores is None else "classes"):
            raise ValueError(
                "answers need the labels −1 and +1, or classes, and scores need a learner with one "
                f"output; got {'answers' if self.scores is None else 'scores'} with {labels}"
            )
        for name, values in given.items():
            labels.checked(name, np.nan_to_num(values, nan=labels.options[0]), len(values))
        checks.set_fields(self, labels=labels)

    def given_names(self, which: str) -> tuple[str, ...]:
        """The ``features`` or the ``classes``, unless they are the default names.

        :meta private:
        """
        return () if vars(self)[which] == self._default_names()[which] else vars(self)[which]

    def _default_names(self) -> dict[str, tuple[str, ...]]:
        labels = () if self.labels.kind == "real" else sorted(self.labels.options)
        return {
            "features": tuple(f"x{column}" for column in range(self.x.shape[1])),
            "classes": tuple(f"{label:g}" for label in labels),
        }

    def _set_names(self) -> None:
        for name, default in self._default_names().items():
            texts = _texts(name, default if vars(self)[name] is None else vars(self)[name])
            if len(texts) != len(default):
                raise ValueError(f"{name} must hold {len(default)} names, got {len(texts)}")
            checks.set_fields(self, **{name: texts})


def log_of_runs(
    x: Array, y: Array, kind: str, responses: Array, lengths: Array, labels: Any
) -> Log:
    """The log of a simulation or a lesson, from arrays with the axes of runs and steps.

    ``kind`` names the responses. With an axis of a classroom's members after those two, each member
    of each run is a subject.
    """
    if kind not in ("answer", "score"):
        raise ValueError(
            f"there is no log, as the teacher measured {kind!r} and no answers or scores. Give the "
            "channel a temperature, or the teacher an observer such as Probit or Kalman"
        )
    if kind == "score" and labels is not None and labels.shape:
        raise ValueError("there is no log of scores for several classes; measure the answers")
    if not lengths.any():
        raise ValueError("there is no log yet, as no trial has been written down")
    responses = responses.reshape(*y.shape, -1).swapaxes(1, 2)
    taken = np.broadcast_to(np.arange(y.shape[1]) < lengths[:, None, None], responses.shape)
    run, member, step = np.nonzero(taken)
    subject = run * responses.shape[1] + member
    found: dict[str, Any] = {f"{kind}s": responses[taken]}
    return Log(x[run, step], y[run, step], **found, subject=subject, labels=labels)


def _numbers(name: str, value: Any, trials: int) -> Array:
    """A number for each trial, with NaN for None."""
    values = checks.with_gaps(name, truth_as_labels(value, BINARY))
    _check_length(name, values, trials)
    if (infinite := np.flatnonzero(np.isinf(values))).size:
        raise ValueError(f"{name} must be finite or NaN, got infinity at row {infinite[0]}")
    return checks.read_only(values)


def _groups(name: str, value: Any, trials: int) -> Array:
    """The subject or the session of each trial."""
    values = np.zeros(trials, dtype=int) if value is None else np.array(value)
    _check_length(name, values, trials)
    # NaN does not equal itself, and pandas's NA compares as neither true nor false.
    for row, each in enumerate(values.tolist()):
        if each is None or str(each == each) != "True":
            raise ValueError(f"{name} must be given for every trial, but is missing at row {row}")
    return checks.read_only(values)


def _check_length(name: str, values: Array, trials: int) -> None:
    if values.shape != (trials,):
        raise ShapeError(
            f"{name} must have shape ({trials},), with an entry for each row of x; "
            f"got {values.shape}"
        )


def _labels_of(values: Array, are_answers: bool) -> Labels:
    values = values[~np.isnan(values)]
    if BINARY.contains(values).all():
        return BINARY
    if not are_answers:
        return _ANY_NUMBER
    if values.max() >= _MOST_CLASSES:
        raise ValueError(f"y and answers must be ±1, or classes from 0; got {values.max():g}")
    if values.min() > 0:
        warnings.warn(
            f"the labels are taken for the classes 0 to {values.max():g}, but 0 never occurs. "
            "Count them from 0, or use -1 and +1 for two; labels= confirms the classes",
            stacklevel=5,
        )
    return BINARY if values.min() < 0 else Classes(max(int(values.max()), 1) + 1)


def _texts(name: str, value: Any) -> tuple[str, ...]:
    if isinstance(value, str) or not isinstance(value, Iterable):
        raise TypeError(f"{name} must be a list of texts, got {value!r}")
    return tuple(map(str, value))


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
