"""A certificate in words."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from mtcontrol._plumbing import checks

if TYPE_CHECKING:
    from mtcontrol.analysis.certificate import Certificate

_WIDTH = 92
_INSIDE = "asymptotically and input-to-state stable only while the examples excite every direction"
_ON_THE_EDGE = (
    "but neither asymptotically nor input-to-state stable: the longest example has a pole at −1, "
    "and alternating labels on it drive the weights without bound"
)


def require(verdict: str, reasons: Sequence[str]) -> None:
    """Raise a ValueError with the verdict, if there are reasons for it."""
    if reasons:
        raise ValueError(f"{verdict}: {'; '.join(reasons)}")


def certificate_text(certificate: Certificate) -> str:
    """Three verdicts, each with its figures or its reasons below it."""
    lines = []
    for verdict, *details in (_stability(certificate), _rate(certificate), _limit(certificate)):
        lines.append(verdict)
        for detail in details:
            lines += textwrap.wrap(detail, _WIDTH, initial_indent="  - ", subsequent_indent="    ")
    return "\n".join(lines)


def _stability(certificate: Certificate) -> Iterator[str]:
    gain = certificate.gain
    yield "Lyapunov stable: " + {True: "yes", False: "no", None: "not known"}[certificate.stable]
    if gain is None:
        yield "the learner is not the plain quadratic one, whose poles alone decide that"
    elif certificate.stable is None:
        sampled = certificate.problem.examples.norm_is_estimated
        which = "a sample of the examples" if sampled else "the examples without their noise"
        yield f"τPₓ = {gain:.3g} on {which}; others may be longer"
    elif not certificate.stable:
        yield f"τPₓ = {gain:.3g}, so the poles of F leave [−1, 1]"
    else:
        yield f"τPₓ = {gain:.3g}, so no example moves two learners apart"
        yield _ON_THE_EDGE if gain >= 2 * (1 - checks.ROUND_OFF) else _INSIDE


def _rate(certificate: Certificate) -> Iterator[str]:
    if certificate.contraction is None:
        yield "Exponential convergence (R1): not guaranteed"
        yield from certificate.why_no_guarantee
        return
    yield "Exponential convergence (R1): guaranteed"
    yield (
        f"each greedy example takes at least {100 * (1 - certificate.contraction):.3g}% off the "
        f"mean squared error (λ = {certificate.excitation:.3g})"
    )
    if (tolerance := certificate.tolerance) is not None:
        count = certificate.examples_to(tolerance)
        yield f"{count:,} examples suffice for a root-mean-square error of {tolerance:g}"
    channel = certificate.problem.channel
    if channel.map is not None or channel.rotation is not None:
        yield (
            "the prior must be the law of Gᵀθ̂₀, as it is when simulate draws the starts; for "
            "starts that ignore the map, only path_bound (R4) holds"
        )


def _limit(certificate: Certificate) -> Iterator[str]:
    if not certificate.limited:
        yield "Limit without feedback (R3): none"
        yield from certificate.why_no_limit
        return
    yield "Limit without feedback (R3): holds"
    first, second = certificate.lower_bound(1)
    yield (
        f"the mean squared error stays above a curve that starts at {first:.3g} and falls by "
        f"{100 * (1 - second / first):.3g}% an example"
    )
    if (tolerance := certificate.tolerance) is not None:
        count = certificate.fewest_examples_to(tolerance)
        yield f"at least {count:,} examples are needed for an error of {tolerance:g}"
