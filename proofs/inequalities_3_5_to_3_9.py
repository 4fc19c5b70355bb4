"""Equations (3.5) to (3.9): the algebra under Theorem 3.3 and Corollary 3.4 is right.

The results fail for another reason: the example x′ = γ(θ̂ − θ) depends on the unknown θ̂ and is not
pinned, so the teacher could not have chosen it.
"""

from proofs.ledger import claim, main

COMPARISON = "`x′ = γ(θ̂ − θ)`, `q = γθ̂ᵀ(θ̂ − θ) − y′ − 1/(τγ)`"


@claim(
    "Equation (3.5)",
    """On every path, `T̂′ ≥ (1 − (τγν)²)‖θ̂ − θ‖²/τ`. The teacher cannot choose this `x′`, which
    depends on the unknown `θ̂`.""",
    letters="numbers `γ`, `ν`, `y′`",
    where=f"{COMPARISON}, `T̂′ = T̂[x ← x′, y ← y′]`",
    given="`q² ≤ ν²`",
)
def comparison_example(proof):
    proof.check("Completing the square, `T̂′ = (1 − (τγq)²)‖θ̂ − θ‖²/τ`")
    proof.check("`T̂′ − (1 − (τγν)²)‖θ̂ − θ‖²/τ = τγ²(ν² − q²)‖θ̂ − θ‖² ≥ 0`")


@claim(
    "Inequalities (3.6) to (3.9)",
    """`γh > y′` (3.6), `−γh + 2/(τγ) > −2 + 2P/τ` (3.9) and `−γh + 2/(τγ) > −y′` (3.7). So
    `q² < 1/(τγ)²`, and `q ≠ 0` (3.8) for all but two values of `γ`.""",
    letters="positive numbers `γ`, `P`",
    where=f"`y′ = −1`, `h = θ̂ᵀ(θ̂ − θ)`, {COMPARISON}",
    given="`‖θ‖² ≤ P`, `‖θ̂‖² ≤ P`, `γP < 1` and `3τ < 2P`",
)
def sufficient_conditions(proof):
    proof.check("`h + P = (‖θ̂ − θ‖² + ‖θ̂‖² + (P − ‖θ‖²) + P)/2 ≥ 0`")
    proof.check("`2P − h = (‖θ̂ + θ‖² + 3(P − ‖θ̂‖²) + (P − ‖θ‖²))/2 ≥ 0`")
    proof.check("`γh − y′ = γ(h + P) + (1 − γP) > 0`")
    proof.check("`−γh + 2/(τγ) + 2 − 2P/τ = γ(2P − h) + 2(1 − γP) + 2(1 − γP)/(τγ) > 0`")
    proof.check("`−γh + 2/(τγ) + y′ = (−γh + 2/(τγ) + 2 − 2P/τ) + (2P − 3τ)/τ > 0`")
    proof.check("`1/(τγ)² − q² = (γh − y′)(−γh + 2/(τγ) + y′) > 0`")
    proof.check("`γq = hγ² + γ − 1/τ`")
    proof.textbook(
        "roots of a quadratic",
        "The product of `γ` and `q` is a polynomial in `γ` with at most two roots, and elsewhere "
        "`q ≠ 0`",
    )


if __name__ == "__main__":
    main(__name__)
