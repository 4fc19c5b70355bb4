"""Lemma 3.1: the expected improvement depends on the belief's mean and covariance alone."""

from proofs.ledger import claim, main

THREE_TERMS = "(2 − τn)xᵀCx + 2(y − μᵀx)(θ − μ)ᵀx − τn(y − μᵀx)²"


@claim(
    "Lemma 3.1",
    f"""`T = {THREE_TERMS}`, for every distribution of `θ̂`. This is (3.2), whose three terms the
    paper calls exploration, exploitation and regularisation.""",
)
def three_terms(proof):
    proof.check("`E[(θ̂ᵀx − y)²] = (y − μᵀx)² + xᵀCx`")
    proof.check("`E[(θ̂ᵀx − y)(θ̂ − θ)ᵀx] = (y − μᵀx)(θ − μ)ᵀx + xᵀCx`")


@claim("Lemma 3.1, about the target", "`T = (2 − τn)xᵀ(C + eeᵀ)x − 2(1 − τn)r·eᵀx − τnr²`.")
def about_the_target(proof):
    proof.check("Put `y − μᵀx = r − eᵀx` in (3.2), and collect the powers of `r`")


if __name__ == "__main__":
    main(__name__)
