import pytest
import sympy

from mtcontrol.symbolic import identity, inverse, latex, matrix, text, trace, vector

x, A, tau = vector("x"), matrix("A", invertible=True), sympy.Symbol("τ")


@pytest.mark.parametrize(
    ("expression", "plain", "typeset"),
    [
        (identity() - tau * x @ x.T, "I − τ·xxᵀ", r"I-\tau\,xx^{\top}"),
        (-x, "−x", "-x"),
        (x - x, "0", "0"),
        ((1 - tau) * x, "(1 − τ)·x", r"\left(1-\tau\right)\,x"),
        (-x / 2, "−(1/2)·x", r"-\frac{1}{2}\,x"),
        (inverse(A).T @ inverse(A), "A⁻ᵀA⁻¹", r"A^{-\top}A^{-1}"),
        (trace(A) * tau**2, "τ²·tr(A)", r"\tau^{2}\operatorname{tr}(A)"),
        (A @ vector("theta"), "A theta", r"A\theta"),
        (vector("θ̂₀").T, "θ̂₀ᵀ", r"\hat{\theta}_{0}^{\top}"),
        (vector("w⋆").T, "w⋆ᵀ", r"{w^{\star}}^{\top}"),
    ],
)
def test_text_and_latex(expression, plain, typeset):
    assert text(expression) == plain
    assert latex(expression).replace(" ", "") == typeset


def test_a_unicode_formula_becomes_latex():
    typeset = latex("‖θ̃ᵢ₊₁‖² ≠ tr C⁻¹ + λΔ").replace(" ", "")
    assert typeset == r"\Vert\tilde{\theta}_{i+1}\Vert^{2}\ne\operatorname{tr}C^{-1}+\lambda\Delta"
