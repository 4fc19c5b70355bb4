"""R1 on a ball: an explicit distribution of examples, and so an explicit λ.

The distribution takes the point of the plane θᵀx = y nearest to the origin, with either label, and
adds an offset ±√κ along one axis of an orthonormal basis of the directions that are left.
"""

import sympy

from mtcontrol.symbolic import expectation, identity, squared_norm, trace, vector
from proofs.ledger import claim, main
from proofs.smtl_model import P_x, theta, y

kappa = sympy.Symbol("κ", positive=True)
BASIS = "an orthonormal basis"
RAYLEIGH = "Rayleigh quotient"


def projector(normal):
    """Π, which projects onto the directions orthogonal to ``normal``."""
    return identity(dim=normal.shape[0]) - normal @ normal.T / squared_norm(normal)


def mean_over_examples(expression, offset, normal):
    """The mean over a fair label and an independent offset, spread evenly over the range of Π."""
    spread = kappa * projector(normal) / trace(projector(normal))
    over_offsets = expectation(expression, offset, mean=0, covariance=spread)
    return expectation(over_offsets, y, mean=0, covariance=1)


def offsets_exist(proof, normal, axes):
    proof.textbook(
        BASIS,
        f"The range of `Π`, the projector orthogonal to `{normal}`, has an orthonormal basis of "
        f"`{axes}` axes. An offset `u` of `±√κ` along one of them, all equally likely, has mean 0 "
        f"and covariance `κΠ/({axes})`. With no axes, `u = 0`",
    )


@claim(
    "R1 on a ball",
    """On the ball `‖x‖² ≤ Pₓ`, if `κ = Pₓ − 1/‖θ‖² > 0`, R1 holds with
    `λ = min(1/‖θ‖², κ/(d − 1))`. Drop the second term at `d = 1`.""",
)
def unpinned(proof):
    u, v, Pi, size = vector("u"), vector("v"), projector(theta), squared_norm(theta)
    d = trace(identity())
    offsets_exist(proof, theta, "d − 1")
    example = y * theta / size + Pi @ u
    proof.identity("The example `x = yθ/‖θ‖² + u` has `θᵀx = y`", theta.T @ example, y)
    proof.identity(
        "Its `‖x‖² = y²/‖θ‖² + ‖u‖²` is `Pₓ`", squared_norm(example), y**2 / size + u.T @ Pi @ u
    )
    along = (v.T @ theta) ** 2 / size
    proof.identity(
        "For any `v`, `‖v‖² = (vᵀθ)²/‖θ‖² + ‖Πv‖²`", v.T @ v, along + squared_norm(Pi @ v)
    )
    proof.identity(
        "`vᵀWv` weighs those two terms by `1/‖θ‖²` and `κ/(d − 1)`",
        mean_over_examples((v.T @ example) ** 2, u, theta),
        along / size + kappa / (d - 1) * squared_norm(Pi @ v),
    )
    proof.textbook(RAYLEIGH, "The least eigenvalue is the least value of `vᵀWv/‖v‖²`")


@claim(
    "R1 on a pinned ball",
    """On the pinned ball, with `θ = (b, w)`, if `κ = Pₓ − 1 − (1 + |b|)²/‖w‖² > 0`, R1 holds with
    `λ = min(1/(1 + ‖θ‖²), κ/(d − 2))`. Drop the second term at `d = 2`.""",
)
def pinned(proof):
    # The vectors here are the m = d − 1 free coordinates.
    w, u, v = (vector(name, dim="m") for name in "wuv")
    a, b = sympy.symbols("a b", real=True)
    Pi, size, m = projector(w), squared_norm(w), trace(identity(dim="m"))
    offsets_exist(proof, w, "d − 2")
    free = (y - b) * w / size + Pi @ u
    proof.identity("The example `x = (1, (y − b)w/‖w‖² + u)` has `θᵀx = y`", b + w.T @ free, y)
    proof.identity(
        "`‖x‖² = 1 + (y − b)²/‖w‖² + ‖u‖²`",
        1 + squared_norm(free),
        1 + (y - b) ** 2 / size + u.T @ Pi @ u,
    )
    magnitude, positive_size = (
        sympy.Symbol("|b|", nonnegative=True),
        sympy.Symbol("s", positive=True),
    )
    largest_offset = P_x - 1 - (1 + magnitude) ** 2 / positive_size
    for case, sign in (("opposite signs", -1), ("one sign", 1)):
        norm = 1 + (1 - sign * magnitude) ** 2 / positive_size + largest_offset
        proof.nonnegative(f"That is at most `Pₓ` where `y` and `b` have {case}", P_x - norm)

    p = v.T @ w / size
    c = a - b * p
    in_plane = a**2 + size * p**2
    proof.identity(
        "For any vector `(a, v)`, with `p = vᵀw/‖w‖²`, its squared norm is `a² + ‖w‖²p² + ‖Πv‖²`",
        a**2 + v.T @ v,
        in_plane + squared_norm(Pi @ v),
    )
    proof.identity(
        "With `c = a − bp`, the quadratic form of `W` on it is `c² + p² + κ‖Πv‖²/(d − 2)`",
        mean_over_examples((a + v.T @ free) ** 2, u, w),
        c**2 + p**2 + kappa / (m - 1) * squared_norm(Pi @ v),
    )
    proof.identity(
        "`(1 + ‖θ‖²)(c² + p²)` exceeds `a² + ‖w‖²p²` by the squares `(bc − p)² + ‖w‖²c²`",
        (1 + b**2 + size) * (c**2 + p**2) - in_plane,
        (b * c - p) ** 2 + size * c**2,
    )
    proof.textbook(RAYLEIGH, "So the form is at least `λ` times the squared norm")


if __name__ == "__main__":
    main(__name__)
