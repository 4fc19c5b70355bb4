"""The expected improvement for a least-squares learner: Lemma 3.1 of the SMTL paper.

An example lowers the expected squared error by τT, where T is a quartic in x and a parabola in y.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.checks import ShapeError
from mtcontrol._plumbing.compiling import Matrix, Stack, Vector, compiled, copy_into
from mtcontrol.controllers.candidates import Candidates, with_best_label
from mtcontrol.controllers.improvement import ExpectedImprovement
from mtcontrol.labels import Labels
from mtcontrol.linear_systems import state_vector
from mtcontrol.search.averages import over_noise, over_rotation
from mtcontrol.search.interval import best_in_interval
from mtcontrol.search.objective import Objective
from mtcontrol.search.quartic import LabelledQuartic, Quartic, ideal_label, value
from mtcontrol.search.scales import best_scales
from mtcontrol.search.ties import SEARCHED_TIE
from mtcontrol.signals import Belief, Context, Examples


class Terms(NamedTuple):
    """The three terms whose sum is an example's expected improvement T.

    The example lowers the expected squared error by τT. The formulas are Lemma 3.1 of the SMTL
    paper, with n = ‖x‖².

    Attributes
    ----------
    exploration : float
        (2 − τn)·xᵀCx, which shrinks the teacher's uncertainty.
    exploitation : float
        2(θ − μ)ᵀx·(y − μᵀx), which moves the estimate towards the target.
    regularisation : float
        −τn(y − μᵀx)², which holds back a long step. It is never positive.
    """

    exploration: Any
    exploitation: Any
    regularisation: Any

    @property
    def total(self) -> Any:
        """T, the sum of the three terms."""
        return self.exploration + self.exploitation + self.regularisation


def terms(rate: Any, n: Any, variance: Any, bias: Any, residual: Any) -> Terms:
    """Lemma 3.1, from τ, n = ‖x‖², xᵀCx, eᵀx with the error e = μ − θ, and μᵀx − y."""
    step = rate * n
    return Terms((2 - step) * variance, 2 * bias * residual, -step * residual * residual)


@compiled
def quartic_forms(rates: Vector, e: Matrix, m: Matrix, C: Stack) -> tuple[Stack, Stack]:
    """The compiled twin of :func:`terms`: T = 2U − nV, as the searches take it. ::

        U = xᵀCx + eᵀx·(mᵀx + r),    V = τ·[xᵀCx + (mᵀx + r)²]

    Both are quadratic forms in (x, r), with r = θᵀx − y and m = μ − θ, so that mᵀx + r = μᵀx − y.
    """
    runs, d = e.shape
    U, V = np.empty((runs, d + 1, d + 1)), np.empty((runs, d + 1, d + 1))
    for k, rate in enumerate(rates):
        for i in range(d):
            for j in range(d):
                U[k, i, j] = C[k, i, j] + (e[k, i] * m[k, j] + m[k, i] * e[k, j]) / 2
                V[k, i, j] = rate * (C[k, i, j] + m[k, i] * m[k, j])
            U[k, i, d] = U[k, d, i] = e[k, i] / 2
            V[k, i, d] = V[k, d, i] = rate * m[k, i]
        U[k, d, d], V[k, d, d] = 0, rate
    return U, V


@compiled
def _best_pairs(
    U: Stack, V: Stack, target: Vector, labels: Vector, x: Matrix
) -> tuple[Matrix, Vector]:
    """From a point for each function, (B·L, d), the best (x, y) of each L. A tie goes first."""
    best, y = np.empty((len(U), len(target))), np.empty(len(U))
    for k in range(len(U)):
        top = 0.0
        for j, label in enumerate(labels):
            point = x[k * len(labels) + j]
            found = value(LabelledQuartic(U[k], V[k], target, label), point)
            if j == 0 or found > top + SEARCHED_TIE * abs(top):
                top, y[k] = found, label
                copy_into(best[k], point)
    return best, y


class Polynomial(ExpectedImprovement):
    """An improvement τT + f whose T is a quartic, as it stays in a sum and in an average.

    f is the ``free_response``, the improvement that comes whatever the example is.
    """

    is_parabolic = True

    def __init__(self, T: Quartic, starts: Array, rate: Any, free_response: Any) -> None:
        self._T, self.starts, self.rate, self.free_response = T, starts, rate, free_response

    @property
    def T(self) -> Quartic:
        """The quartic of each run."""
        return self._T

    @staticmethod
    def sum(members: list[Polynomial]) -> Polynomial:
        """The sum over a classroom. Its members share θ, and so their forms add up."""
        U = V = free_response = 0.0
        for each in members:
            T, rate = each.T, np.reshape(each.rate, (-1, 1, 1))
            U, V, free_response = U + rate * T.U, V + rate * T.V, free_response + each.free_response
        starts = np.mean([each.starts for each in members], axis=0)
        return Polynomial(replace(T, U=U, V=V), starts, 1.0, free_response)  # type: ignore[arg-type]

    def disturbed(self, angle_variance: float, covariance: Array) -> Polynomial:
        """The mean where the learner sees R(x + ε), for these spreads of R's angle and of ε."""
        T = over_rotation(self.T, angle_variance) if angle_variance else self.T
        T, constant = over_noise(T, covariance) if covariance.any() else (T, np.zeros(1))
        free_response = self.free_response + self.rate * constant[:, None]
        return Polynomial(T, self.starts, self.rate, free_response)

    def __call__(self, runs: Array, x: Array, y: Array | float) -> Array:
        shape, T = np.broadcast_shapes(x.shape[:-1], np.shape(y)), self.T
        x = np.broadcast_to(x, (*shape, x.shape[-1])).reshape(len(runs), -1, x.shape[-1])
        y = np.broadcast_to(y, shape).reshape(len(runs), -1)
        rate, free_response = (
            np.broadcast_to(each, (len(T.U), 1))[runs] for each in (self.rate, self.free_response)
        )
        return (rate * replace(T, U=T.U[runs], V=T.V[runs]).at(x, y) + free_response).reshape(shape)

    def on_rows(self, pool: Any) -> Callable[[Any], Array]:
        """On each row, T is a parabola ar² + 2br + c in r = θᵀx − y."""
        U, V = (_parabolas(forms, pool) for forms in (self.T.U, self.T.V))
        a, b, c = (self.rate * (2 * u - pool.squared_norms * v) for u, v in zip(U, V, strict=True))
        outputs = pool.outputs(self.T.target)
        return lambda y: (a * (outputs - y) + 2 * b) * (outputs - y) + c + self.free_response

    def objective(self, space: Any) -> Objective:
        """T for each label. A search over real labels starts from the best x for their two ends."""
        T, labels = self.T, space.labels
        at_options = Objective(T, self.starts.repeat(len(T.labels), axis=0), T)
        if labels.kind != "real":
            return at_options
        ends = np.reshape(space.maximise(at_options), (len(T.U), -1, space.dim))
        starts = np.concatenate([ends, self.starts], axis=1)
        return Objective(lambda x: T.at(x, labels.predict(T.ideal_labels(x))), starts)

    def best_examples(self, x: Array, labels: Labels) -> Examples:
        T = self.T
        if labels.kind == "real":
            return Examples(x, labels.predict(T.ideal_labels(x[:, None]))[:, 0])
        return Examples(*_best_pairs(T.U, T.V, T.target, T.labels, x))


class LeastSquaresImprovement(Polynomial):
    """Lemma 3.1 for one learner, at the rate that the belief or else the learner names.

    With momentum or weight decay the weights also drift from θ̂ to some z, while the gradient is
    taken at θ̂. The lemma then holds with the error e = E z − θ, and with 2xᵀDx added to T, where
    D = Cov(z − θ̂, θ̂). What the drift alone brings is the free response.
    """

    def __init__(self, belief: Belief, context: Context) -> None:
        self._belief, self._context, self._T = belief, context, None  # type: ignore[assignment]
        self._m = self._e = belief.mean - context.target
        self._D: Array | None = None
        self.rate, self.free_response = context.model.rate, 0.0
        if self.rate is None:
            self._add_drift(belief, context)
        elif belief.rate is not None:
            self.rate = np.reshape(belief.rate, (-1, 1))
        self.starts = self._e[:, None]

    @property
    def T(self) -> Quartic:
        """The quartic of each run. It is made when it is first needed, as a pool does without."""
        if self._T is None:
            (runs, d), C, context = self._e.shape, self._belief.covariance, self._context
            if d != context.space.dim:
                raise ShapeError(
                    f"the belief must have the space's dimension {context.space.dim}, got {d}"
                )
            if C.shape != (runs, d, d):
                raise ShapeError(
                    f"the belief's covariance must have shape {(runs, d, d)}, got {C.shape}"
                )
            rates = np.empty(runs)
            rates[:, None] = self.rate
            U, V = quartic_forms(rates, self._e, self._m, np.ascontiguousarray(C))
            if self._D is not None:
                U[:, :-1, :-1] += self._D
            self._T = Quartic(U, V, context.target, context.once(_label_options))
        return self._T

    def on_rows(self, pool: Any) -> Callable[[Any], Array]:
        rows = self._rows(pool)
        return lambda y: self.rate * rows.score(y) + self.free_response

    def candidates(self, context: Context) -> Candidates:
        """T for each row, with the best label and the best scale in closed form."""
        pool, rows = context.space, self._rows(context.space)
        T, labels, scales = (*rows.scored(pool), None) if pool.fixed_rows else rows.rescaled(pool)
        if context.model.rate is None:
            learns = self.rate > 0
            T = np.where(learns, T, 0.0) + self.free_response / np.where(learns, self.rate, 1.0)
        return Candidates.of(T, labels, context, scales)

    def _add_drift(self, belief: Belief, context: Context) -> None:
        state = context.believed_state(belief)
        recursion = context.model.dynamics.recursion(state)
        if belief.rate is not None:
            recursion = recursion.at_rate(np.ravel(belief.rate))
        drift = recursion.drift(state_vector(state))
        self.rate, self._e = -recursion.b[:, :1], self._m + drift
        self.free_response = context.goal.error_decrease(self._m, drift)[:, None]
        if not belief.certain:
            self._D, added_variance = _uncertain_drift(belief, recursion.A[:, 0])
            self.free_response -= added_variance[:, None]

    def _rows(self, pool: Any) -> _Rows:
        belief = self._belief
        outputs = pool.outputs(belief.mean) if belief.outputs is None else belief.outputs
        if self._context.model.rate is None:
            bias = pool.outputs(self._e)
        else:
            bias = outputs - self._context.once(_target_outputs)
        variances = 0.0 if belief.certain else belief.output_variances
        if variances is None:
            variances = _quadratic_forms(belief.covariance, pool)
        cross = None if self._D is None else _quadratic_forms(self._D, pool)
        return _Rows(self.rate, pool.squared_norms, variances, bias, outputs, cross)


def _uncertain_drift(belief: Belief, row: Array) -> tuple[Array, Array]:
    """D, made symmetric, and tr Cov(z) − tr C, where z is this row of A times the state."""
    C, P = belief.covariance, belief.state_covariance
    row = row[:, :1] if P is None else row
    blocks = (C if P is None else P).reshape(*row.shape, C.shape[-1], row.shape[-1], -1)
    D = np.einsum("ra,raij->rij", row, blocks[:, :, :, 0]) - C
    return (D + D.mT) / 2, np.einsum("ra,rb,raibi->r", row, row, blocks) - C.trace(0, 1, 2)


def _label_options(context: Context) -> Array:
    return np.array(context.space.labels.options)


def _target_outputs(context: Context) -> Array:
    return context.space.outputs(context.target)


def _quadratic_forms(matrices: Array, pool: Any) -> Array:
    """xᵀAx for each run's A and each row x."""
    return np.array([pool.quadratic_forms(A) for A in matrices])


def _parabolas(forms: Array, pool: Any) -> tuple[Array, Array, Array]:
    """The a, b and c of ξᵀAξ = ar² + 2br + c, for ξ = (x, r) and each row x."""
    c = _quadratic_forms(forms[:, :-1, :-1], pool)
    return forms[:, -1, -1:], pool.outputs(forms[:, -1, :-1]), c


class _Rows(NamedTuple):
    """Lemma 3.1's numbers for each run and row: τ, ‖x‖², xᵀCx, eᵀx, μᵀx and xᵀDx."""

    rate: Any
    n: Any
    variance: Any
    bias: Any
    output: Any
    cross: Any

    def score(self, y: Any) -> Array:
        """T with these labels."""
        T = terms(self.rate, self.n, self.variance, self.bias, self.output - y).total
        return T if self.cross is None else T + 2 * self.cross

    def scored(self, pool: Any) -> tuple[Array, Array]:
        """T, and the label that earns it. That is the nearest to the peak of the parabola in y."""
        y = pool.y
        if y is None:
            y = pool.labels.predict(ideal_label(self.rate * self.n, self.output, self.bias))
        return self.score(y), y

    def scaled(self, s: Array) -> _Rows:
        """The numbers of the rows s·x."""
        cross = None if self.cross is None else s * s * self.cross
        linear = s * self.bias, s * self.output
        return _Rows(self.rate, s * s * self.n, s * s * self.variance, *linear, cross)

    def rescaled(self, pool: Any) -> tuple[Array, Array, Array]:
        """T, the label and the best scale. For a fixed label that is exact."""
        if pool.y is None and pool.labels.kind == "real":
            return self._with_real_label(pool)
        scores, y = with_best_label(pool, lambda y: self.scaled(self._scales(y, pool)).score(y))
        return scores, y, self._scales(y, pool)

    def _scales(self, y: Any, pool: Any) -> Array:
        numbers = np.broadcast_arrays(*self[:-1], 0.0 if self.cross is None else self.cross, y)
        flat = [np.array(each, dtype=float).ravel() for each in numbers]
        return best_scales(*pool.scales, *flat).reshape(self.bias.shape)

    def _with_real_label(self, pool: Any) -> tuple[Array, Array, Array]:
        def scored(s: Array) -> tuple[Array, Array]:
            return self.scaled(np.moveaxis(s, -1, 0)).scored(pool)

        low, high = pool.scales
        scores, scales = best_in_interval(
            lambda s: np.moveaxis(scored(s)[0], 0, -1), low, high, self.bias.shape
        )
        return scores, scored(scales[..., None])[1][0], scales
