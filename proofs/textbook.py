"""The identities of a first course in estimation and control, with vector measurements."""

from proofs.ledger import Notation, claim, main

SYSTEM = Notation(
    "Notation for estimation and control",
    {
        "matrix `A`; `d × m` matrix `B`; `m × d` matrix `C`": "The system",
        "symmetric matrices `P`, `Q`": "A covariance and the state's noise, or two costs",
        "symmetric `m × m` matrix `R`": "The measurement's noise, or the input's cost",
        "`S = CPCᵀ + R`, `K = PCᵀS⁻¹`": "The innovation's covariance, and the Kalman gain",
        "`H = R + BᵀPB`, `L = H⁻¹BᵀPA`": "The input's Hessian, and the gain of LQR",
    },
    given="`P ⪰ 0` and `R ≻ 0`",
)


@claim(
    "The optimal Joseph form",
    "Any gain `G` has `J ⪰ J[G ← K] = (I − KC)P`.",
    notation=SYSTEM,
    letters="`d × m` matrix `G`",
    where="`J = (I − GC)P(I − GC)ᵀ + GRGᵀ`",
)
def joseph(proof):
    proof.check("`J − J[G ← K] = (G − K)S(G − K)ᵀ ⪰ 0`")


@claim("The information form", "`((I − KC)P)⁻¹ = P⁻¹ + CᵀR⁻¹C`.", notation=SYSTEM, given="`P ≻ 0`")
def information(proof):
    proof.check("`(I − KC)PCᵀ = KR`")


@claim(
    "Woodbury's identity",
    "`(A + BNC)⁻¹ = A⁻¹ − A⁻¹B(N⁻¹ + CA⁻¹B)⁻¹CA⁻¹`.",
    notation=SYSTEM,
    letters="`m × m` matrix `N`",
)
def woodbury(proof):
    proof.check("`(A + BNC)A⁻¹B = BN(N⁻¹ + CA⁻¹B)`")


@claim(
    "A Riccati step",
    "`A(I − KC)PAᵀ + Q = APAᵀ + Q − APCᵀS⁻¹CPAᵀ = (A − AKC)P(A − AKC)ᵀ + AKRKᵀAᵀ + Q`.",
    notation=SYSTEM,
)
def riccati(proof):
    proof.uses(joseph)


@claim(
    "The recursion of LQR",
    "Any input `u` has `V ≥ V[u ← −Lx] = xᵀ(Q + AᵀPA − AᵀPBH⁻¹BᵀPA)x`.",
    notation=SYSTEM,
    letters="vector `x`; `m` vector `u`",
    where="`V = xᵀQx + uᵀRu + (Ax + Bu)ᵀP(Ax + Bu)`",
)
def lqr(proof):
    proof.check("`V − V[u ← −Lx] = (u + Lx)ᵀH(u + Lx) ≥ 0`")


@claim(
    "The gradient of a quadratic form",
    "`∂(xᵀAx)/∂x = (A + Aᵀ)x`.",
    notation=SYSTEM,
    letters="vectors `x`, `h`",
)
def quadratic_form(proof):
    proof.check("`(x + h)ᵀA(x + h) = xᵀAx + hᵀ(A + Aᵀ)x + hᵀAh`")


if __name__ == "__main__":
    main(__name__)
