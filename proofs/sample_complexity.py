"""Section 3.1: the initial error belongs inside the logarithm of the sample complexity."""

from proofs.ledger import claim, main


@claim(
    "Sample complexity, as printed",
    "For a constant `k`, the number `i` of examples that bring `M` to `ε` has `i ≤ kM·log(1/ε)`.",
    instead="The initial error belongs inside the logarithm.",
)
def as_printed(proof):
    proof.example("Take `x = 1`, `y = 1`, `θ = 1`, `μ = 1`, `τ = 1/2` and `C = 10⁻⁶`")
    proof.example("Take `k = 1000` and `ε = M/4`, which needs `i = 1` example")
    proof.check("`M > ε = M⁻`")
    proof.refute()
    proof.textbook(
        "a limit", "As `C` tends to zero, so does the right side. So the claim fails for every `k`"
    )


@claim(
    "Sample complexity, corrected",
    """`log ε ≥ i·log c + log M₀`. So a bound that starts at `M₀`, and is multiplied by `c` at each
    step, is at most `ε` after `i` steps.""",
    letters="positive numbers `M₀`, `ε`, `c`; whole number `i`",
    given="`log(1/c) > 0`, as under R1, and `i ≥ log(M₀/ε)/log(1/c)`",
)
def corrected(proof):
    proof.check("`log ε − (i·log c + log M₀) = (i − log(M₀/ε)/log(1/c))log(1/c) ≥ 0`")


if __name__ == "__main__":
    main(__name__)
