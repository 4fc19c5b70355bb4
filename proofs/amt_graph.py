"""AMT, equations (15) and (16): the graph's weights and its normalised matrix."""

from proofs.ledger import NO_NOTATION, claim, main

GRAPH = "symmetric matrices `Â`, `R`"
SMOOTHER = "`D = R²`, `L = R⁻¹ÂR⁻¹`"


@claim(
    "AMT (15), as printed",
    """The paper links each example to its nearest neighbours in a graph, and calls `k` the distance
    between the examples `a` and `b`. So `k[b ← a] = 0`.""",
    notation=NO_NOTATION,
    letters="vectors `a`, `b`; positive number `γ`",
    where="`k = exp(−γ‖a − b‖²)`",
    instead="It is a similarity: the nearest neighbours have the largest values.",
)
def not_a_distance(proof):
    proof.example("Take `a = 0`, `b = 1` and `γ = 1`")
    proof.check("Then `k` falls as the points move apart: `k[b ← a] > k`")
    proof.refute()


@claim(
    "AMT (16), as printed",
    "The matrix `Â` of the edges' weights is normalised to a symmetric matrix: `L = Lᵀ`.",
    notation=NO_NOTATION,
    letters=f"{GRAPH}; vector `h`",
    where="`D = R²`, `L = R⁻¹ÂR`",
    given="the diagonal `D` holds the degrees: `Dh = Âh` for a vector `h` of ones",
    instead="Both factors `R` must be inverted, as in the next claim.",
)
def not_symmetric(proof):
    proof.example("Take a path with self-loops, `Â = ((1, 1, 0), (1, 1, 1), (0, 1, 1))`")
    proof.example("It has `R = ((√2, 0, 0), (0, √3, 0), (0, 0, √2))` and `h = (1, 1, 1)`")
    proof.refute()


@claim(
    "AMT (16), corrected",
    """`L = Lᵀ`, and `L` is similar to the transition matrix of a random walk on the graph:
    `R⁻¹LR = D⁻¹Â`.""",
    notation=NO_NOTATION,
    letters=GRAPH,
    where=SMOOTHER,
    given="positive degrees, on the diagonal of `D`",
)
def corrected(proof):
    proof.check("`R⁻¹R⁻¹ = D⁻¹`")


if __name__ == "__main__":
    main(__name__)
