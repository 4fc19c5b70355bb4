"""A whole class on one sequence of examples, and feedback that comes late."""

from proofs import kalman_update
from proofs.ledger import claim, main


@claim(
    "A classroom's objective",
    """All the learners in a class see the same example. One member's expected squared error falls
    by `f = 2U − nV`, where `U` and `V` are quadratic in the example. The sum over a class has the
    same form: `f + f′ = 2(U + U′) − n(V + V′)`.""",
    letters="positive number `τ′`; vector `μ′`; symmetric matrix `C′`",
    where="""`f = M − M⁻`, `U = τ[xᵀCx + eᵀx(μᵀx − y)]`, `V = τ²[xᵀCx + (μᵀx − y)²]`, and for
    another member `f′ = f[τ ← τ′, μ ← μ′, C ← C′]`, `U′ = U[τ ← τ′, μ ← μ′, C ← C′]`,
    `V′ = V[τ ← τ′, μ ← μ′, C ← C′]`""",
)
def classroom(proof):
    proof.check("`f = τT`")


@claim(
    "Late feedback",
    """When scores arrive late, the teacher filters up to the last step whose score has arrived. It
    then predicts the effect of each later example, with the process noise `v`, by
    `E[θ̂₊ + v] = Fμ + τyx` and `Cov(θ̂₊ + v) = FCF + Σ`. The result is the posterior on all the
    scores that have arrived.""",
    letters="vector `v`; symmetric matrix `Σ`",
    where="`v ∼ (0, Σ)`",
    given="a Gaussian prior and Gaussian noise",
)
def delay(proof):
    proof.uses(kalman_update.best_gain)
    proof.textbook(
        "the Markov property",
        "The later noise is independent of those scores, and the later examples are chosen from "
        "them alone. So the later state depends on the scores only through the state at the last "
        "scored step",
    )


if __name__ == "__main__":
    main(__name__)
