"""A user's own filterpy filter as the observer."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.learners.dynamics import state_vector, with_vector
from mtcontrol.learners.model import Model
from mtcontrol.learners.protocol import first_state, learn, next_state
from mtcontrol.signals import Belief, Context, Example, Examples
from mtcontrol.signals.state import select

_CARRIED = ("x", "P", "Q", "R")
_DIFFERENCE = 1e-6


@dataclass(frozen=True, eq=False, kw_only=True)
class FilterBelief(Belief):
    """A belief with the filter's own ``x``, ``P``, ``Q`` and ``R``."""

    filter: dict[str, Array] = field(repr=False)


@dataclass(frozen=True, eq=False)
class FilterPy:
    """Runs a filterpy filter of your own on the score: linear, extended or unscented.

    The filter's ``x``, ``P``, ``Q`` and ``R`` are its assumptions, so set all four: filterpy's
    defaults are identities. They are all that is carried from step to step. ``x`` starts with the
    learner's weights, then has its memory, and then anything else that you estimate.

    By default the filter is wired to the assumed learner. A linear one gets its declared F and B,
    an extended one its step and a Jacobian by central differences, and an unscented one its step.
    An unscented filter with its own ``fx(z, dt, example)`` or ``hx(z, example)`` keeps them. A
    probe skips the prediction, and a lost score the update.

    Parameters
    ----------
    filter : KalmanFilter, ExtendedKalmanFilter or UnscentedKalmanFilter
        With ``dim_z=1``. Each run works on a copy.
    predict : callable, optional
        ``predict(kf, example)``, in place of the default prediction.
    update : callable, optional
        ``update(kf, score, example)``, in place of the default update.
    estimates : mapping from str to int, optional
        Entries of ``x`` to record by name in ``Result.estimates``.

    See Also
    --------
    Kalman : The built-in filter, which also guards against round-off.

    Examples
    --------
    >>> from filterpy.kalman import ExtendedKalmanFilter
    >>> kf = ExtendedKalmanFilter(dim_x=2, dim_z=1)
    >>> kf.Q, kf.R = np.zeros((2, 2)), np.array([[0.01]])
    >>> teacher = mt.Teacher(mt.observers.FilterPy(kf), mt.controllers.Greedy())
    >>> problem = mt.Problem(mt.LogisticLearner(0.5), [1, -1], mt.Pool([[1, 0], [0.5, 1]]))
    >>> mt.simulate(problem, teacher, steps=3).means.shape
    (1, 4, 2)
    """

    filter: Any
    _: KW_ONLY
    predict: Callable[[Any, Example], None] | None = None
    update: Callable[[Any, float, Example], None] | None = None
    estimates: Mapping[str, int] | None = None

    measures: ClassVar[str] = "score"
    batched: ClassVar[bool] = False

    def __post_init__(self) -> None:
        needed = (*_CARRIED, "predict", "update")
        if isinstance(self.filter, type) or not all(hasattr(self.filter, name) for name in needed):
            raise TypeError(f"filter must be a filterpy filter, with {', '.join(needed)}")
        for name in ("predict", "update"):
            if not (getattr(self, name) is None or callable(getattr(self, name))):
                raise TypeError(f"{name} must be a function of the filter")
        checks.set_fields(self, filter=_checked_copy(self.filter))
        for name, entry in (
            (self.estimates and checks.named("estimates", self.estimates)) or {}
        ).items():
            size = len(self.filter.x)
            if checks.integer(f"estimates[{name!r}]", entry, at_least=-size) >= size:
                raise ValueError(f"estimates[{name!r}] must be below dim_x = {size}, got {entry}")

    def init(self, measurement: None, context: Context) -> Belief:
        """The filter as it was given."""
        model, kf = Model.of(context), self.filter
        if context.space.labels.shape:
            raise ValueError(f"observer FilterPy needs one score, and not {context.space.labels}")
        wired = self.predict is None and getattr(kf, "fx", None) is None
        least = model.size if wired else model.dim
        if len(kf.x) < least:
            raise ValueError(f"filter must have dim_x of at least {least}, got {len(kf.x)}")
        if wired and _kind(kf) == "linear":
            model.require_linear("a KalmanFilter in observer FilterPy")
        for hook, name, arguments in ((self.predict, "fx", "z, dt"), (self.update, "hx", "z")):
            if hook is None and getattr(kf, name, None) is not None:
                _require_example(getattr(kf, name), name, arguments)
        _draw_sigma_points(copy.deepcopy(kf))
        learner = first_state(model.learner, kf.x[None, : model.dim])
        return self._belief(kf, learner, model, np.nan, np.nan)

    def step(self, belief: Any, example: Any, measurement: float, context: Context) -> Belief:
        """The filter after this example and its score."""
        model, kf = Model.of(context), copy.deepcopy(self.filter)
        for name, value in belief.filter.items():
            setattr(kf, name, value)
        learner, innovation, variance = model.state(belief.as_batch()), np.nan, np.nan
        try:
            if not example.probe:
                (self.predict or _Wiring(model, learner).predict)(kf, example)
            _draw_sigma_points(kf)
            if not np.isnan(measurement):
                (self.update or _update)(kf, float(measurement), example)
                innovation, variance = np.asarray(kf.y).item(), np.asarray(kf.S).item()
        except np.linalg.LinAlgError:
            variance = 0.0
        if np.shape(kf.x) != self.filter.x.shape or not np.isfinite(kf.P).all() or variance <= 0:
            raise ValueError(
                f"the filter broke down at step {context.step}: x must stay flat, and P and S "
                "positive. Round-off takes them to 0 without a Q and an R above 0; the observer "
                "Kalman copes with that"
            )
        counters = learn(model.learner, learner, Examples.stack([example]))
        return self._belief(kf, counters, model, innovation, variance)

    def _belief(
        self, kf: Any, learner: Any, model: Model, innovation: float, variance: float
    ) -> Belief:
        d, n = model.dim, model.size
        wired = self.predict is None and getattr(kf, "fx", None) is None
        belief = FilterBelief(
            kf.x[:d],
            kf.P[:d, :d],
            state_covariance=kf.P[:n, :n] if wired and n > d else None,
            innovation=innovation,
            innovation_variance=variance,
            estimates={name: kf.x[entry] for name, entry in (self.estimates or {}).items()},
            filter={name: np.array(getattr(kf, name), dtype=float) for name in _CARRIED},
        )
        learner = with_vector(learner, kf.x[None, :n]) if wired else learner
        return belief.with_memory(select(learner, 0))


@dataclass(frozen=True)
class _Wiring:
    """The assumed learner, a batch of one, as the filter's model. Further entries stay put."""

    model: Model
    learner: Any

    def predict(self, kf: Any, example: Example) -> None:
        if _kind(kf) == "unscented":
            own = kf.fx and (lambda z, dt: kf.fx(z, dt, example=example))
            kf.predict(fx=own or (lambda z, dt: self._stepped(z[None], example)[0]))
            return
        mean, kf.B = self._stepped(kf.x[None], example)[0], np.zeros(len(kf.x))
        kf.F = self._jacobian(kf.x, example)
        kf.predict(u=0.0)
        kf.x = mean

    def _stepped(self, z: Array, example: Example) -> Array:
        n, copies = self.model.size, np.zeros(len(z), dtype=int)
        state = with_vector(select(self.learner, copies), z[:, :n])
        x, y = np.tile(example.x, (len(z), 1)), np.full(len(z), example.y)
        return np.hstack([state_vector(next_state(self.model.learner, state, x, y)), z[:, n:]])

    def _jacobian(self, z: Array, example: Example) -> Array:
        n, F = self.model.size, np.eye(len(z))
        if self.model.why_not_linear is None:
            F[:n, :n] = self.model.system(self.learner, example.x[None]).dense().F[0]
            return F
        steps = _DIFFERENCE * np.maximum(np.abs(z), 1)
        ahead, behind = (self._stepped(z + sign * np.diag(steps), example) for sign in (1, -1))
        return (ahead - behind).T / (2 * steps)


def _update(kf: Any, score: float, example: Example) -> None:
    H = np.pad(example.x, (0, len(kf.x) - len(example.x)))[None]
    if _kind(kf) == "unscented":
        own = kf.hx and (lambda z: np.atleast_1d(kf.hx(z, example=example)))
        kf.update(np.array([score]), hx=own or (lambda z: H @ z))
    elif _kind(kf) == "extended":
        kf.update(np.array([score]), lambda z: H, lambda z: H @ z)
    else:
        kf.H = H
        kf.update(score)


def _draw_sigma_points(kf: Any) -> None:
    """An unscented update reads those of the last prediction, which a probe does not make."""
    if _kind(kf) == "unscented":
        try:
            kf.sigmas_f = kf.points_fn.sigma_points(kf.x, kf.P)
        except np.linalg.LinAlgError:
            raise ValueError(
                "an unscented filter needs a positive definite P; give every entry of x some "
                "variance, in P and in Q"
            ) from None


def _kind(kf: Any) -> str:
    if hasattr(kf, "points_fn"):
        return "unscented"
    return "extended" if hasattr(kf, "predict_x") else "linear"


def _checked_copy(kf: Any) -> Any:
    """filterpy checks nothing: a column x, a scalar Q or a negative R would all run, wrongly."""
    kf = copy.deepcopy(kf)
    x = checks.numeric("the filter's x", kf.x)
    kf.x = np.array(checks.array("the filter's x", x[:, 0] if x.shape[1:] == (1,) else x, ("n",)))
    kf.P = np.array(checks.covariance("the filter's P", kf.P, len(kf.x)))
    kf.Q = np.array(checks.covariance("the filter's Q", kf.Q, len(kf.x)))
    kf.R = np.array(checks.covariance("the filter's R", np.atleast_2d(kf.R), 1))
    return kf


def _require_example(function: Callable[..., Any], name: str, arguments: str) -> None:
    try:
        inspect.signature(function).bind(*arguments.split(), example=None)
    except TypeError:
        raise TypeError(
            f"the filter's {name} must be {name}({arguments}, example), or None"
        ) from None
