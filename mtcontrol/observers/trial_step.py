"""The two halves of the filter's step on one trial.

The belief about the weights w is N(μ, C). A trial touches them only through the outputs o = Hw,
where H is xᵀ, or I ⊗ xᵀ with several classes. The outputs have the moments::

    m = Hμ,    S = HCHᵀ,    and U = HC is their covariance with w.

Let P be the probability of the subject's response, as a function of m. Let g be the direction in
which the subject learns, with the mean ḡ, the slope J = ∂ḡ/∂m and the covariance V. Then::

    correct    μ₊ = μ + Uᵀα                        α = ∂ log P/∂m
               C₊ = C − UᵀΛU                       Λ = −∂² log P/∂m²

    predict    μ⁻ = κμ + η·Hᵀḡ                     κ = 1 − forgetting, and η is the rate
               C⁻ = κ²C + κη(HᵀJU + UᵀJᵀH) + η²HᵀVH + Q

These are the exact moments of one step from a Gaussian, and the filter goes on with the Gaussian
that has them: it is an assumed-density filter. For scores it is the Kalman filter.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.compiling import Matrix, Vector, compilable, inlined
from mtcontrol.observers.answer_probabilities import mean_sigmoid, mean_softmax
from mtcontrol.observers.rank_one_form import correct_in_place
from mtcontrol.rules import RULES

GRADIENT, REINFORCE, MISTAKES = range(len(RULES))
# An answer is never taken to be surer than this, so that one slip cannot wreck the belief.
LEAST_FLIP = 1e-6
# With several classes, one answer takes at most this share of the variance in any direction.
_GREATEST_FALL = 0.9


class Assumed(NamedTuple):
    """The numbers of the filter's model. ``rule`` is a place in ``RULES``.

    The responses are scores where ``noise_variance`` is above 0, and otherwise answers.
    """

    outputs: float
    rule: float = GRADIENT
    rate: float = 0.0
    forgetting: float = 0.0
    temperature: float = 0.0
    flip_probability: float = 0.0
    softness: float = 0.0
    noise_variance: float = 0.0


class Workspace(NamedTuple):
    """Room for the quantities of one trial, under their names in the equations."""

    m: Array
    S: Array
    U: Array
    alpha: Array
    Lambda: Array
    g: Array
    J: Array
    V: Array
    prediction: Array
    product: Array


@compilable
def make_room(k: int, n: int) -> Workspace:
    """Room for a step with k outputs and a state of length n."""
    m, alpha, g, squares = np.zeros(k), np.zeros(k), np.zeros(k), np.zeros((4, k, k))
    S, Lambda, J, V = squares[0], squares[1], squares[2], squares[3]
    return Workspace(
        m, S, np.zeros((k, n)), alpha, Lambda, g, J, V, np.zeros(max(k, 2)), np.zeros(n)
    )


@inlined
def correct(
    mu: Vector, C: Matrix, x: Vector, response: float, model: Assumed, trust: float, step: Workspace
) -> None:
    """Predict the response, and then turn μ and C into μ₊ and C₊. A response of NaN leaves them."""
    _project(mu, C, x, step)
    if model.noise_variance:
        return _correct_by_score(mu, C, response, model.noise_variance, step)
    flip = min(max(model.flip_probability, LEAST_FLIP), 1 - LEAST_FLIP)
    if len(step.m) == 1:
        _weigh_yes_or_no(response, model, flip, trust, step)
    else:
        _weigh_class(response, model, flip, trust, step)
    U, LU = step.U, step.product
    for a in range(len(U)):
        _multiply_row(step.Lambda, a, U, LU)
        for i in range(len(mu)):
            mu[i] += step.alpha[a] * U[a, i]
            for j in range(i + 1):
                C[i, j] -= U[a, i] * LU[j]
    return _mirror(C)


@inlined
def predict(
    mu: Vector,
    C: Matrix,
    x: Vector,
    y: float,
    response: float,
    model: Assumed,
    Q: Matrix,
    step: Workspace,
) -> None:
    """Turn μ and C into μ⁻ and C⁻, for a subject who learns from x with the label y."""
    if model.rate or model.forgetting:
        _project(mu, C, x, step)
        _direction_moments(y, response, model, step)
        _learn(mu, C, x, model.rate, 1 - model.forgetting, step)
    add_to_rows(C, Q, len(step.m))


@inlined
def add_to_rows(C: Matrix, Q: Matrix, rows: int) -> None:
    """Add Q to the covariance of each row of the weights."""
    d = len(Q)
    for a in range(rows):
        for i in range(d):
            for j in range(d):
                C[a * d + i, a * d + j] += Q[i, j]


@inlined
def _project(mu: Vector, C: Matrix, x: Vector, step: Workspace) -> None:
    """Fill in m, U and S."""
    m, U, S, d = step.m, step.U, step.S, len(x)
    for a in range(len(m)):
        m[a] = 0.0
        for j in range(len(mu)):
            U[a, j] = 0.0
        for i in range(d):
            m[a] += x[i] * mu[a * d + i]
            for j in range(len(mu)):
                U[a, j] += x[i] * C[a * d + i, j]
        for b in range(len(m)):
            S[a, b] = 0.0
            for i in range(d):
                S[a, b] += U[a, b * d + i] * x[i]
        S[a, a] = max(S[a, a], 0.0)


@inlined
def _correct_by_score(mu: Vector, C: Matrix, score: float, R: float, step: Workspace) -> None:
    """Kalman's correction, in which α = ν/(S + R) for the innovation ν, and Λ = 1/(S + R)."""
    innovation, variance = score - step.m[0], step.S[0, 0] + R
    step.prediction[0], step.prediction[1] = step.m[0], variance
    step.alpha[0], step.Lambda[0, 0] = 0.0, 0.0
    if not math.isnan(score):
        step.alpha[0], step.Lambda[0, 0] = innovation / variance, 1 / variance
        correct_in_place(mu, C, step.U[0], innovation, variance)


@inlined
def _weigh_yes_or_no(
    answer: float, model: Assumed, flip: float, trust: float, step: Workspace
) -> None:
    """α and Λ for P = ε + (1 − 2ε)·E σ(a·o/T), where ε is the chance of a flipped answer."""
    a, S = -1.0 if answer < 0 else 1.0, step.S[0, 0] + model.softness
    mean, slope, curvature = mean_sigmoid(a * step.m[0], S, model.temperature)
    P = flip + (1 - 2 * flip) * mean
    step.prediction[0], step.prediction[1] = (P, 1 - P) if a < 0 else (1 - P, P)
    share = 0.0 if math.isnan(answer) else (1 - 2 * flip) / P
    fall = share * (share * slope * slope - curvature)
    step.alpha[0], step.Lambda[0, 0] = a * share * slope, min(fall, trust * fall)


@compilable
def _weigh_class(answer: float, model: Assumed, flip: float, trust: float, step: Workspace) -> None:
    """α for the answer, and for Λ its mean over all answers: the Fisher information Σ P·ααᵀ."""
    k, P, J = len(step.m), step.prediction, step.V
    temperature = math.sqrt(model.temperature * model.temperature + math.pi / 4 * model.softness)
    mean_softmax(step.m, step.S, temperature, P, J)
    kept = 1 - flip * k / (k - 1)
    for a in range(k):
        P[a] = flip / (k - 1) + kept * P[a]
    for i in range(k):
        step.alpha[i] = 0.0 if math.isnan(answer) else kept * J[int(answer), i] / P[int(answer)]
        for j in range(k):
            step.Lambda[i, j] = 0.0
            for a in range(0 if math.isnan(answer) else k):
                step.Lambda[i, j] += trust * kept * kept * J[a, i] * J[a, j] / P[a]
    _limit_fall(step.Lambda, step.S, step.V)


@compilable
def _limit_fall(Lambda: Matrix, S: Matrix, product: Matrix) -> None:
    """Keep C₊ positive in spite of the approximate P. No eigenvalue of ΛS is above √tr(ΛS)²."""
    square = 0.0
    for a in range(len(S)):
        _multiply_row(Lambda, a, S, product[a])
        for b in range(a + 1):
            square += (1 + (a != b)) * product[a, b] * product[b, a]
    if square > _GREATEST_FALL * _GREATEST_FALL:
        _scale(Lambda, _GREATEST_FALL / math.sqrt(square))


@inlined
def _direction_moments(y: float, response: float, model: Assumed, step: Workspace) -> None:
    """Fill in ḡ, J and V. For scores g = y − o, and for answers it is that of the rule."""
    g, J, V = step.g, step.J, step.V
    if model.noise_variance:
        g[0], J[0, 0], V[0, 0] = y - step.m[0], -1.0, step.S[0, 0]
    elif model.rule == GRADIENT or (model.rule == REINFORCE and response == y):
        _logistic_moments(y, step) if len(g) == 1 else _softmax_moments(y, step)
    else:
        erred = model.rule == MISTAKES and response != y and not math.isnan(response)
        for a in range(len(g)):
            g[a] = erred * (y if len(g) == 1 else 1.0 * (a == y) - 1.0 * (a == response))
            for b in range(len(g)):
                J[a, b], V[a, b] = 0.0, 0.0


@inlined
def _logistic_moments(y: float, step: Workspace) -> None:
    """g = y·σ(−yo). Its variance follows from σ² = σ − σ′, and lies between J²S and S/16."""
    S = step.S[0, 0]
    wrong, slope, _ = mean_sigmoid(-y * step.m[0], S, 1.0)
    step.g[0], step.J[0, 0] = y * wrong, -slope
    step.V[0, 0] = max(min(wrong - slope - wrong * wrong, S / 16), slope * slope * S)


@compilable
def _softmax_moments(y: float, step: Workspace) -> None:
    """g = e_y − softmax(o). Its covariance is taken to be that of its linear part, JSJᵀ."""
    g, J, JS = step.g, step.J, step.product
    mean_softmax(step.m, step.S, 1.0, g, J)
    _scale(J, -1.0)
    for a in range(len(g)):
        g[a] = (a == y) - g[a]
        _multiply_row(J, a, step.S, JS)
        for b in range(len(g)):
            step.V[a, b] = 0.0
            for c in range(len(g)):
                step.V[a, b] += JS[c] * J[b, c]


@inlined
def _learn(mu: Vector, C: Matrix, x: Vector, eta: float, kappa: float, step: Workspace) -> None:
    """μ⁻, and C⁻ − Q as κ²C + HᵀW + WᵀH with W = κη·JU + ½η²·VH."""
    k, d, W = len(step.m), len(x), step.product
    _scale(C, kappa * kappa)
    for a in range(k):
        _multiply_row(step.J, a, step.U, W)
        for b in range(k):
            for i in range(d):
                W[b * d + i] = kappa * eta * W[b * d + i] + eta * eta / 2 * step.V[a, b] * x[i]
        for i in range(d):
            mu[a * d + i] = kappa * mu[a * d + i] + eta * step.g[a] * x[i]
            for j in range(len(mu)):
                C[a * d + i, j] += x[i] * W[j]
                C[j, a * d + i] += x[i] * W[j]


@inlined
def _multiply_row(A: Matrix, row: int, B: Matrix, product: Vector) -> None:
    """Write one row of AB into the start of ``product``."""
    for j in range(B.shape[1]):
        product[j] = 0.0
    for b in range(len(B)):
        for j in range(B.shape[1]):
            product[j] += A[row, b] * B[b, j]


@inlined
def _scale(A: Matrix, factor: float) -> None:
    for i in range(len(A)):
        for j in range(len(A)):
            A[i, j] *= factor


@inlined
def _mirror(C: Matrix) -> None:
    """Copy the lower triangle into the upper one."""
    for i in range(len(C)):
        for j in range(i):
            C[j, i] = C[i, j]
