"""A user's own filterpy filter as the observer."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import partial
from typing import Any, ClassVar

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol.adapters.filterpy import filter_kind
from mtcontrol.linear_systems import with_vector
from mtcontrol.model import Model
from mtcontrol.signals import Belief, Context, Example, Examples
from mtcontrol.states import select


@dataclass(frozen=True, eq=False, kw_only=True)
class FilterBelief(Belief):
    """A belief with the filter's own ``x``, ``P``, ``Q`` and ``R``."""

    filter: dict[str, Array] = field(repr=False)

    _stored_as = "filterpy filter's belief"


@dataclass(frozen=True, eq=False)
class FilterPy:
    """Runs your own linear, extended or unscented filterpy filter on the scores.

    The filter's ``x``, ``P``, ``Q`` and ``R`` are its assumptions, so set all four: filterpy's
    defaults are identities. Only these four are carried from step to step. ``x`` holds the
    learner's weights, then its memory, and then anything else that you estimate.

    By default the filter predicts with the assumed learner. A linear filter gets that learner's F
    and B. An extended filter gets its step, and a Jacobian by central differences. An unscented
    filter gets its step. An unscented filter with its own ``fx(z, dt, example)`` or
    ``hx(z, example)`` keeps them. A probe skips the prediction, and a lost score skips the update.

    An extended filter with its own ``predict_x`` needs ``predict=``, which says what its F and its
    input are. A cubature filter needs ``predict=`` and ``update=``. An ensemble filter is refused,
    because ``x`` and ``P`` do not hold its ensemble.

    Parameters
    ----------
    filter : KalmanFilter, ExtendedKalmanFilter or UnscentedKalmanFilter
        It must have ``dim_z=1``. Each run works on a copy.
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
    _kind: ClassVar[str]

    def __post_init__(self) -> None:
        for name, hook in (("predict", self.predict), ("update", self.update)):
            if not (hook is None or callable(hook)):
                raise TypeError(f"{name} must be a function of the filter")
        kind = filter_kind(
            self.filter, own_predict=bool(self.predict), own_update=bool(self.update)
        )
        checks.set_fields(self, filter=_checked_copy(self.filter), _kind=kind)
        size = len(self.filter.x)
        for name, entry in (
            checks.named("estimates", self.estimates) if self.estimates else {}
        ).items():
            if checks.integer(f"estimates[{name!r}]", entry, at_least=-size) >= size:
                raise ValueError(f"estimates[{name!r}] must be below dim_x = {size}, got {entry}")

    @property
    def _is_wired(self) -> bool:
        """Whether the prediction is the assumed learner's step, and not the user's own."""
        return self.predict is None and not (self._kind == "unscented" and self.filter.fx)

    def init(self, measurement: None, context: Context) -> Belief:
        """The filter as it was given."""
        model, kf = context.model, self.filter
        if context.space.labels.shape:
            raise ValueError(f"observer FilterPy needs one score, and not {context.space.labels}")
        least = model.size if self._is_wired else model.shape[-1]
        if len(kf.x) < least:
            raise ValueError(f"filter must have dim_x of at least {least}, got {len(kf.x)}")
        if self._is_wired and self._kind == "linear":
            model.require_linear("a KalmanFilter in observer FilterPy")
        if self.update is None and self._kind == "linear":
            model.require_linear_output("a KalmanFilter in observer FilterPy")
        self._draw_sigma_points(copy.deepcopy(kf))
        return self._belief(kf, model.init(kf.x[None, : model.shape[-1]]), model, np.nan, np.nan)

    def step(self, belief: Any, example: Any, measurement: float, context: Context) -> Belief:
        """The filter after this example and its score."""
        model, kf = context.model, copy.deepcopy(self.filter)
        for name, value in belief.filter.items():
            setattr(kf, name, value)
        learner, innovation, variance = context.believed_state(belief.as_batch()), np.nan, np.nan
        try:
            if not example.probe:
                (self.predict or partial(self._predict, model, learner))(kf, example)
            self._draw_sigma_points(kf)
            if not np.isnan(measurement):
                (self.update or partial(self._update, model))(kf, float(measurement), example)
                innovation, variance = np.asarray(kf.y).item(), np.asarray(kf.S).item()
        except np.linalg.LinAlgError:
            variance = 0.0
        if np.shape(kf.x) != self.filter.x.shape or not np.isfinite(kf.P).all() or variance <= 0:
            raise ValueError(
                f"the filter broke down at step {context.step}: x must stay flat, and P and S "
                "positive. Round-off takes them to 0 without a Q and an R above 0; the observer "
                "Kalman copes with that"
            )
        shown = Examples.stack([example])
        return self._belief(kf, model.learn(learner, shown.x, shown.y), model, innovation, variance)

    def _predict(self, model: Model, learner: Any, kf: Any, example: Example) -> None:
        """Predict by the assumed learner's step. Any further entries of x stay as they are."""
        n, x, y = model.size, example.x, float(example.y or 0)

        def step(z: Array, dt: float = 1.0) -> Array:
            return np.append(model.step_vectors(learner, z[None, :n], x, y), z[n:])

        if self._kind == "unscented":
            kf.predict(fx=partial(kf.fx, example=example) if kf.fx else step)
            return
        kf.F = np.eye(len(kf.x))
        kf.F[:n, :n] = model.step_jacobian(learner, kf.x[:n], x, y)
        # With this B and u = 1, the filter's own Fx + Bu is the step.
        kf.B = step(kf.x) - kf.F @ kf.x
        kf.predict(u=1.0)

    def _update(self, model: Model, kf: Any, score: float, example: Example) -> None:
        """Correct by the assumed learner's output."""
        count = model.shape[-1]

        def output(z: Array) -> Array:
            return model.output(z[None, :count], example.x[None])

        if self._kind == "unscented":
            own = kf.hx and (lambda z: np.atleast_1d(kf.hx(z, example=example)))
            kf.update(np.array([score]), hx=own or output)
            return
        H = np.pad(model.output_jacobian(kf.x[:count], example.x), (0, len(kf.x) - count))[None]
        if self._kind == "extended":
            kf.update(np.array([score]), lambda z: H, output)
        else:
            kf.H = H
            kf.update(score)

    def _draw_sigma_points(self, kf: Any) -> None:
        """An unscented update reads those of the last prediction, which a probe does not make."""
        if self._kind == "unscented":
            try:
                kf.sigmas_f = kf.points_fn.sigma_points(kf.x, kf.P)
            except np.linalg.LinAlgError:
                raise ValueError(
                    "an unscented filter needs a positive definite P; give every entry of x some "
                    "variance, in P and in Q"
                ) from None

    def _belief(
        self, kf: Any, learner: Any, model: Model, innovation: float, variance: float
    ) -> Belief:
        count, n = model.shape[-1], model.size
        belief = FilterBelief(
            kf.x[:count],
            kf.P[:count, :count],
            state_covariance=kf.P[:n, :n] if self._is_wired and n > count else None,
            innovation=innovation,
            innovation_variance=variance,
            estimates={name: kf.x[entry] for name, entry in (self.estimates or {}).items()},
            filter={
                name: np.array(value, dtype=float)
                for name, value in {"x": kf.x, "P": kf.P, "Q": kf.Q, "R": kf.R}.items()
            },
        )
        learner = with_vector(learner, kf.x[None, :n]) if self._is_wired else learner
        return belief.with_memory(select(learner, 0))


def _checked_copy(kf: Any) -> Any:
    """filterpy checks nothing: a column x, a scalar Q or a negative R would all run, wrongly."""
    kf = copy.deepcopy(kf)
    x = checks.numeric("the filter's x", kf.x)
    kf.x = np.array(checks.array("the filter's x", x[:, 0] if x.shape[1:] == (1,) else x, ("n",)))
    kf.P = np.array(checks.covariance("the filter's P", kf.P, len(kf.x)))
    kf.Q = np.array(checks.covariance("the filter's Q", kf.Q, len(kf.x)))
    kf.R = np.array(checks.covariance("the filter's R", np.atleast_2d(kf.R), 1))
    return kf
