"""The probability of each answer, when the learner's outputs o are only known to be N(m, S).

The learner answers by σ(o/T) or by softmax(o/T) at the temperature T, and at T = 0 by the sign or
the greatest output. Each function also gives the derivatives in m, which are what a filter needs.
"""

from __future__ import annotations

import math

from mtcontrol._plumbing.compiling import Matrix, Vector, compilable, inlined

# The logistic function is a mixture of normal distribution functions, σ(o) = Σ p·Φ(o/√v), to within
# 4e-6. These are the six p and v, from a least-squares fit.
_SHARES = (0.06152053, 0.31082821, 0.38529435, 0.19829936, 0.04191778, 0.00213977)
_VARIANCES = (0.8528341, 1.6501609, 3.0723867, 5.5419553, 9.6784025, 16.8465672)
_ROOT_HALF, _PEAK = math.sqrt(0.5), 1 / math.sqrt(2 * math.pi)
_TINY = 1e-200


@inlined
def mean_sigmoid(m: float, S: float, temperature: float) -> tuple[float, float, float]:
    """E σ(o/T), with its first and second derivative. It is in closed form for any S and T::

    E σ(o/T) = Σ p·Φ(m/√(S + T²v))
    """
    mean, slope, curvature = 0.0, 0.0, 0.0
    for i in range(len(_SHARES)):
        scale = 1 / math.sqrt(max(S + temperature * temperature * _VARIANCES[i], _TINY))
        u = min(max(m * scale, -40.0), 40.0)
        density = _SHARES[i] * _PEAK * math.exp(-u * u / 2) * scale
        mean += _SHARES[i] * math.erfc(-u * _ROOT_HALF) / 2
        slope += density
        curvature -= density * u * scale
    return mean, slope, curvature


@compilable
def mean_softmax(m: Vector, S: Matrix, temperature: float, p: Vector, J: Matrix) -> None:
    """Write p ≈ E softmax(o/T) and J = ∂p/∂m. There is no closed form, and this one is close::

        pₐ ∝ 1 / Σⱼ exp((mⱼ − mₐ)/tₐⱼ),    tₐⱼ² = T² + π/8·Var(oⱼ − oₐ)

    It is exact at S = 0. Doubt about two outputs acts like a higher temperature between them.
    """
    k = len(m)
    for a in range(k):
        total, J[a, a] = 1.0, 0.0
        for j in range(k):
            if j != a:
                variance = S[a, a] + S[j, j] - 2 * S[a, j]
                t = math.sqrt(max(temperature * temperature + math.pi / 8 * variance, _TINY))
                odds = math.exp(min((m[j] - m[a]) / t, 100.0))
                total += odds
                J[a, j] = -odds / t
                J[a, a] += odds / t
        p[a] = 1 / total
        for j in range(k):
            J[a, j] *= p[a]
    _normalise(p, J)


@compilable
def _normalise(p: Vector, J: Matrix) -> None:
    """Scale p to the sum 1, and turn J from ∂ log p/∂m before that into ∂p/∂m after it."""
    total = 0.0
    for a in range(len(p)):
        total += p[a]
    for a in range(len(p)):
        p[a] /= total
    for j in range(len(p)):
        mean = 0.0
        for a in range(len(p)):
            mean += p[a] * J[a, j]
        for a in range(len(p)):
            J[a, j] = p[a] * (J[a, j] - mean)
