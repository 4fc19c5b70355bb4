"""The letters and definitions of the SMTL paper, for a symbolic dimension d.

Nothing is assumed about what the teacher computes: the scripts prove that μ⁻, C⁻, μ₊ and C₊ are the
moments that they stand for.
"""

from proofs.ledger.notation import Notation

SMTL = Notation(
    "Notation for SMTL",
    {
        "vectors `θ`, `θ̂`": "The target, and the learner's weights (its state), of dimension `d`",
        "vector `x`; number `y`": "An example, and its label",
        "positive numbers `τ`, `Pₓ`": "The rate, and a bound on the examples' squared norm",
        "vector `μ`; symmetric matrix `C`": "The teacher's belief",
        "number `ξ`; positive number `σ`": "The feedback's noise, and its standard deviation",
        "`θ̂ ∼ (μ, C)`, `ξ ∼ (0, σ²)`": "What `E` averages over: any laws with these moments",
        "`n = xᵀx`, `F = I − τxxᵀ`": "The example's squared norm, and the transition matrix",
        "`θ̂₊ = θ̂ − τ(θ̂ᵀx − y)x`": "The learner's step, (2.1)",
        "`s = θ̂₊ᵀx + ξ`": "The feedback",
        "`e = μ − θ`, `r = y − θᵀx`": "The believed error, and the target's residual",
        "`M = E‖θ̂ − θ‖²`, `M⁻ = E‖θ̂₊ − θ‖²`": "The expected squared error, before and after",
        "`T̂ = 2(θ̂ᵀx − y)(θ̂ − θ)ᵀx − τn(θ̂ᵀx − y)²`": (
            "The improvement on one path: the fall in the squared error, divided by `τ`"
        ),
        "`T = E[T̂]`": "The expected improvement, which the greedy teacher maximises",
        "`μ⁻ = μ − τ(μᵀx − y)x`, `C⁻ = FCF`": "The teacher's prediction",
        "`S = xᵀC⁻x + σ²`, `K = C⁻x/S`": "The innovation's variance, and the Kalman gain",
        "`μ₊ = μ⁻ + K(s − xᵀμ⁻)`, `C₊ = C⁻ − SKKᵀ`": "The teacher's correction",
    },
    given="`C ⪰ 0`",
)

# For a script that builds its expressions in Python.
tau, sigma, y, x, theta, mu, C, Id, n, F = SMTL.values("τ σ y x θ μ C I n F")
