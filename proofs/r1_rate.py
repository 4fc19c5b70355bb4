"""R1: an exponential rate that holds, from persistent excitation.

On an example with θᵀx = y the target is a fixed point, so the step contracts the error whatever the
learner's state. The greedy teacher does at least as well as an average of such examples.
"""

from proofs import error_decomposition, theorem_3_6_optimality
from proofs.ledger import claim, main

CONTRACTION = "`M⁻ ≤ (1 − τ(2 − τPₓ)λ)M`"
LETTERS = "vectors `z`, `m`; symmetric matrix `W`; nonnegative number `λ`"
EXCITATION = """`τPₓ < 2`; some admissible examples, with `n ≤ Pₓ` and `θᵀx = y`, of which a random
    one `z` has the second moment `W`; and `W ⪰ λI`"""


@claim(
    "R1, an exponential rate",
    f"""The greedy teacher without feedback has {CONTRACTION} at every step. The same holds
    for any search whose choice is no worse than the best of the examples that are given below. A
    positive `λ` says that those examples span the space, which is persistent excitation.""",
    letters=LETTERS,
    where="`z ∼ (m, W − mmᵀ)`, `Q = C + eeᵀ`",
    given=EXCITATION,
)
def rate(proof):
    proof.uses(error_decomposition.fall_in_error)
    proof.check("On a given example, `T[y ← θᵀx] − (2 − τPₓ)xᵀQx = τ(Pₓ − n)xᵀQx ≥ 0`")
    proof.check("On average over them, `E[zᵀQz] = tr(WQ)`")
    proof.check("Both factors are semidefinite, so `tr((W − λI)Q) ≥ 0`")
    proof.check("`(1 − τ(2 − τPₓ)λ)M − (M − τ(2 − τPₓ)tr(WQ)) = τ(2 − τPₓ)tr((W − λI)Q) ≥ 0`")
    proof.textbook(
        "a maximum is at least an average",
        f"The greedy `T` is at least the mean over the given examples, so {CONTRACTION}",
    )


@claim(
    "R1, with feedback",
    f"""With the Kalman filter, {CONTRACTION} on every path, and `E‖μ₊ − θ‖² + tr C₊ = M⁻`. So
    `E[Mᵢ] ≤ (1 − τ(2 − τPₓ)λ)ⁱM₀`.""",
    letters=LETTERS,
    given=f"a Gaussian prior and Gaussian noise; {EXCITATION}",
)
def with_feedback(proof):
    proof.uses(rate)
    proof.uses(theorem_3_6_optimality.optimality)
    proof.textbook(
        "iterated expectation",
        "Apply both at each step, given the feedback so far: `E[Mᵢ] ≤ (1 − τ(2 − τPₓ)λ)ⁱM₀`",
    )


if __name__ == "__main__":
    main(__name__)
