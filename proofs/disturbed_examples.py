"""The greedy objective 2U − ‖x‖²V, averaged over a disturbed example."""

from proofs.ledger import NO_NOTATION, claim, main


@claim(
    "A noisy rotation",
    """Let `M` rotate an example by a Gaussian angle of mean zero and variance `v`, with the cosine
    `c` and the sine `s`. `A` projects onto the plane of rotation, and `B` projects and then turns
    by a right angle. A quadratic form's matrix `U` has
    `E[MᵀUM] = NᵀUN + (1 − exp(−v))²AᵀUA/2 + (1 − exp(−2v))BᵀUB/2`.""",
    notation=NO_NOTATION,
    letters="numbers `c`, `s`; positive number `v`; matrices `A`, `B`; symmetric matrix `U`",
    where="""`M = I + (c − 1)A + sB`, `N = I + (exp(−v/2) − 1)A`,
    `c ∼ (exp(−v/2), (1 + exp(−2v))/2 − exp(−v))`, `s ∼ (0, (1 − exp(−2v))/2)`""",
)
def rotation(proof):
    proof.textbook(
        "the normal characteristic function",
        "For the angle `z`, `E[cos kz] = exp(−k²v/2)`, and every odd function of `z` has the mean "
        "0. So `c` and `s` are uncorrelated, and have these moments",
    )
    proof.check("`E[M] = N`")


@claim(
    "Noise on the example",
    """Let `f` be the greedy objective when noise `ε` is added to the example. It is built from two
    quadratics in `ε`, whose values without noise are `U` and `V`. Then
    `E[f] = E[h] − tr Σ·tr(WΣ) − 2tr(ΣWΣ)`, with
    `E[h] = 2U − ‖x‖²V − V·tr Σ − ‖x‖²tr(WΣ) − 4xᵀΣa + 2tr(ZΣ)`.""",
    notation=NO_NOTATION,
    letters="numbers `U`, `V`; vectors `x`, `a`, `b`, `ε`; symmetric matrices `Z`, `W`, `Σ`",
    where="""`ε ∼ (0, Σ)`, `f = 2(U + 2bᵀε + εᵀZε) − ‖x + ε‖²(V + 2aᵀε + εᵀWε)`,
    `h = (f + f[ε ← −ε])/2 + ‖ε‖²εᵀWε`""",
    given="Gaussian noise `ε`",
)
def additive_noise(proof):
    proof.check("Without noise, `f[ε ← 0ε] = 2U − ‖x‖²V`")
    proof.textbook(
        "Isserlis's theorem",
        "The part of `f` that is odd in `ε` has the mean 0, and "
        "`E[‖ε‖²εᵀWε] = tr Σ·tr(WΣ) + 2tr(ΣWΣ)`. So `E[f] = E[h] − tr Σ·tr(WΣ) − 2tr(ΣWΣ)`",
    )


if __name__ == "__main__":
    main(__name__)
