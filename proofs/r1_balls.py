"""R1 on a ball: an explicit distribution of examples, and so an explicit λ.

The distribution takes the point of the plane θᵀx = y nearest to the origin, with either label, and
adds an offset ±√κ along one axis of an orthonormal basis of the directions that are left.
"""

from proofs import r1_rate
from proofs.ledger import claim, main


def offsets_exist(proof):
    proof.textbook(
        "an orthonormal basis",
        "The range of `Π` has an orthonormal basis. An offset of `±√κ` along one of its axes, all "
        "equally likely, has the moments of `Πu`, and `‖Πu‖² ≤ κ`. Either label has `y² ≤ 1`. "
        "With only one free coordinate there is no such offset, and `κ` puts no bound on `λ`",
    )


@claim(
    "R1 on a ball",
    f"R1 holds on the ball whose squared radius is `Pₓ`: {r1_rate.CONTRACTION}.",
    letters="vector `u`; nonnegative number `λ`",
    where="""`κ = Pₓ − 1/‖θ‖²`, `Π = I − θθᵀ/‖θ‖²`, `x = yθ/‖θ‖² + Πu`, `W = E[xxᵀ]`, `y ∼ (0, 1)`,
    `u ∼ (0, κI/(d − 1))`""",
    given="`τPₓ < 2`, `d > 1`, `λ ≤ 1/‖θ‖²` and `λ ≤ κ/(d − 1)`",
)
def unpinned(proof):
    offsets_exist(proof)
    proof.check("`θᵀx = y`, and `Pₓ − n = (1 − y²)/‖θ‖² + (κ − ‖Πu‖²) ≥ 0`")
    proof.check("`W − λI = (1/‖θ‖² − λ)θθᵀ/‖θ‖² + (κ/(d − 1) − λ)ΠΠᵀ ⪰ 0`")
    proof.uses(r1_rate.rate)


@claim(
    "R1 on a pinned ball",
    f"""R1 holds on the pinned ball: {r1_rate.CONTRACTION}. The target has the bias weight
    `b`, and the other weights `w`.""",
    letters="""`m` vectors `w`, `u`, `v`; identity `m × m` matrix `Iₘ`; numbers `a`, `b`;
    nonnegative number `λ`""",
    where="""`m = tr Iₘ`, `κ = Pₓ − 1 − (1 + |b|)²/‖w‖²`, `Π = Iₘ − wwᵀ/‖w‖²`,
    `z = (y − b)w/‖w‖² + Πu`, `y ∼ (0, 1)`, `u ∼ (0, κIₘ/(m − 1))`, `N = 1 + b² + ‖w‖²`,
    `p = vᵀw/‖w‖²`, `c = a − bp`""",
    given="`τPₓ < 2`, `m > 1` free coordinates, `λ ≤ 1/N` and `λ ≤ κ/(m − 1)`",
)
def pinned(proof):
    offsets_exist(proof)
    proof.textbook("triangle inequality", "`(y − b)² ≤ (1 + |b|)²`")
    proof.check("The free coordinates `z` have `b + wᵀz = y`")
    proof.check("`Pₓ − 1 − ‖z‖² = ((1 + |b|)² − (y − b)²)/‖w‖² + (κ − ‖Πu‖²) ≥ 0`")
    proof.check("`E[(a + vᵀz)²] = c² + p² + κ‖Πv‖²/(m − 1)`")
    proof.check(
        "`E[(a + vᵀz)²] − λ(a² + ‖v‖²) = (1/N − λ)(a² + ‖w‖²p²) + ((bc − p)² + ‖w‖²c²)/N "
        "+ (κ/(m − 1) − λ)‖Πv‖² ≥ 0`"
    )
    proof.textbook(
        "block vectors",
        "With `x = (1, z)` and `θ = (b, w)`, these say `θᵀx = y`, `n ≤ Pₓ` and `W ⪰ λI`",
    )
    proof.uses(r1_rate.rate)


if __name__ == "__main__":
    main(__name__)
