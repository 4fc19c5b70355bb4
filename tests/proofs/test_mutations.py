"""Every derivation must reject a wrong variant of itself: a sign, a dropped τ, a wrong bound."""

import importlib
import types
from pathlib import Path

import pytest

from proofs.ledger import Verdict, catalogue

# For each script and each of its claims: a piece of the source, and the wrong piece.
MUTATIONS = {
    "lemma_3_1": {
        "three_terms": ("regularisation = tau * n", "regularisation = n"),
        "about_the_target": ("- 2 * (1 - tau * n) * r", "+ 2 * (1 - tau * n) * r"),
    },
    "error_decomposition": {"fall_in_error": ("M - tau * T", "M - T")},
    "mean_update": {"mean_update": ("+ tau * y * x", "- tau * y * x")},
    "covariance_update": {
        "as_printed": ("tau**2 * x.T @ C @ x @ x.T @ C", "tau**2 * (x.T @ C @ x) * x @ x.T"),
        "corrected": ("tau**2 * (x.T @ C @ x)", "tau * (x.T @ C @ x)"),
    },
    "theorem_3_2": {
        "as_printed": ("(1 - rate * nu) ** 2", "(1 + rate * nu) ** 2"),
        "corrected": ("(2 / tau - nu - g)", "(1 / tau - nu - g)"),
    },
    "inequalities_3_5_to_3_9": {
        "comparison_example": ("- y - 1 / (tau * gamma)", "- y - 1 / gamma"),
        "sufficient_conditions": ("2 * P / (3 + b)", "2 * P / (2 + b)"),
    },
    "theorem_3_3": {
        "pinned": ("nu = Rational(97, 32)", "nu = Rational(96, 32)"),
        "unpinned": ("sign), -1, 1)", "sign), -2, 2)"),
    },
    "corollary_3_4": {
        "stalls": ("admissible = Rational(-3, 4)", "admissible = Rational(-1)"),
        "flips": ("{tau: 2,", "{tau: 1,"),
    },
    "sample_complexity": {
        "as_printed": ("log(1 / epsilon) * M_0", "log(M_0 / epsilon)"),
        "corrected": ("steps = log(M_0 / epsilon)", "steps = log(1 / epsilon)"),
    },
    "lemma_3_5": {
        "invariance": ('matrix("G", orthogonal=True)', 'matrix("G")'),
        "bound": ("after <= theorem", "after >= theorem"),
        "wrong_prior": ("G: [[-1]]", "G: [[1]]"),
        "moved_pin": ("[[0, 1], [1, 0]]", "[[1, 0], [0, -1]]"),
    },
    "kalman_update": {"best_gain": ("+ sigma**2 * gain", "- sigma**2 * gain")},
    "theorem_3_6_optimality": {"optimality": ("{gain: K}", "{gain: -K}")},
    "theorem_3_6_monotonicity": {
        "submultiplicative": ("[[0, 1], [0, 0]]", "[[0, 1], [1, 0]]"),
        "every_direction": ("x: [1, 1]", "x: [1, 0]"),
        "any_rate": ("tau: 3", "tau: 2"),
    },
    "lemma_3_7": {
        "as_printed": ("riccati(Id - x @ x.T)", "riccati(F)"),
        "corrected": ("{gain: K}), riccati(F)", "{gain: K}), riccati(Id - x @ x.T)"),
    },
    "unknown_rate": {
        "product_moments": ("var_rho * var_tau + c**2", "var_rho * var_tau"),
        "prediction": ("+ var_u * h @ h.T", "- var_u * h @ h.T"),
        "merging": ("about(mean) + (mean", "about(mean) - (mean"),
    },
    "disturbed_examples": {
        "rotation": ("(1 - g**2) ** 2 / 2", "(1 - g**2) / 2"),
        "additive_noise": ("- 4 * (x.T @ Sigma", "- 2 * (x.T @ Sigma"),
    },
    "answers": {
        "probit": ("(ratio + u))", "(ratio - u))"),
        "fall": ("+ 2 * eta * together", "+ eta * together"),
    },
    "classes_and_delay": {
        "classroom": ("V = tau**2 *", "V = tau *"),
        "delay": ("F @ C @ F + Sigma,", "F @ C + Sigma,"),
    },
    "lemma_3_8": {
        "spectrum": ("pole = 1 - tau * n", "pole = 1 - n"),
        "one_dimension": ("x: [1]", "x: [0]"),
    },
    "lemma_3_9": {
        "spectrum": ("shrinkage = sigma**2 / S", "shrinkage = sigma / S"),
        "one_dimension": ("C: [[1]]", "C: [[0]]"),
    },
    "process_noise": {
        "as_printed": ("tau * braced @ state, case", "tau * braced @ state + tau * delta, case"),
        "corrected": ("+ tau * y * delta", "- tau * y * delta"),
        "not_monotone": ("Sigma: [[1]]", "Sigma: [[0]]"),
        "bounded_growth": ("(q * Id - Sigma)", "(q * Id + Sigma)"),
    },
    "r1_rate": {
        "rate": ("1 - tau * (2 - tau * P_x) * lam", "1 - tau * 2 * lam"),
        "with_feedback": ("covariance=S", "covariance=1"),
    },
    "r1_balls": {
        "unpinned": ("kappa / (d - 1)", "kappa / d"),
        "pinned": ("(1 + magnitude) ** 2", "(1 + magnitude**2)"),
    },
    "r2_floor": {"cannot_rest": ("(2 + tau * sympy", "(1 + tau * sympy")},
    "r3_limit": {"speed_limit": ("(2 * i / d)", "(i / d)")},
    "r4_any_prior": {"pathwise": ("inverse(C_0)", "C_0")},
    "r5_certificate": {"certificate": ("taught = c * tau *", "taught = c *")},
    "amt_attention": {
        "as_printed": ("Matrix([1, 0])", "Matrix([1, 1])"),
        "completed": ("(squared_norm(v) / squared_norm(A @ v))", "(1 / squared_norm(A @ v))"),
    },
    "amt_information": {
        "closed_form": ("decay ** (steps - p)", "decay ** (steps - p + 1)"),
        "stops_early": ("(p, 1, t - 1)", "(p, 1, t)"),
    },
    "amt_objective": {
        "as_printed": ("error_after(direction(first))", "error_after(direction(first, second))"),
        "corrected": ("- 2 * eta * diversity", "+ 2 * eta * diversity"),
    },
    "amt_reductions": {
        "to_jedi": ("2 * eta**2 * gamma", "2 * eta * gamma"),
        "to_imt": ("gamma: 0", "gamma: 1"),
    },
    "amt_convexity": {
        "plain": ("exp(y * score)", "exp(-y * score)"),
        "attentive": ("step = attention(g.multiply_elementwise(g), Z)", "step = Matrix([1, 1])"),
    },
    "amt_graph": {
        "not_a_distance": ("kernel = sympy.exp", "kernel = 1 - sympy.exp"),
        "not_symmetric": ("* path * half_power", "* path * half_power.inv()"),
        "corrected": ("@ adjacency @ inverse(root)", "@ adjacency @ root"),
    },
    "amt_score": {
        "as_printed": ("log((1 - p) / p) / y", "log(p / (1 - p)) / y"),
        "corrected": ("wrong = 1 - right_answer", "wrong = right_answer"),
    },
    "amt_stopping": {
        "either_or": ("(far | early)", "(far & early)"),
        "unreadable": ("2 * target", "-2 * target"),
    },
    "adjoint": {
        "recursion": ("- (p.T @ x) * mu", "+ (p.T @ x) * mu"),
        "against_differences": ("gradient_y = tau * p", "gradient_y = p"),
    },
}
# These have no check of their own: two follow from the certificate R5, and one is not checked.
WITHOUT_A_CHECK = {"monotonicity", "monotone", "unavailable"}


def mutant(script, right, wrong):
    source = Path(importlib.import_module(f"proofs.{script}").__file__).read_text(encoding="utf-8")
    assert source.count(right) == 1
    module = types.ModuleType(script)
    exec(source.replace(right, wrong), vars(module))
    return module


@pytest.mark.parametrize(
    ("script", "name"), [(script, name) for script, names in MUTATIONS.items() for name in names]
)
def test_a_wrong_variant_is_rejected(script, name):
    outcome = getattr(mutant(script, *MUTATIONS[script][name]), name).outcome
    assert outcome.verdict is Verdict.FAILED
    assert "Error: " not in outcome.failure, "a check must reject it, not a crash"


def test_a_wrong_certificate_brings_down_what_rests_on_it():
    wrong = mutant("r5_certificate", *MUTATIONS["r5_certificate"]["certificate"])
    assert wrong.monotone.outcome.verdict is Verdict.FAILED
    theorem = mutant("theorem_3_6_monotonicity", "from proofs import r5_certificate", "")
    theorem.r5_certificate = wrong
    assert theorem.monotonicity.outcome.verdict is Verdict.FAILED


def test_every_claim_has_a_wrong_variant():
    for _, script, claim in catalogue.entries():
        assert claim.derive.__name__ in {*MUTATIONS.get(script, ()), *WITHOUT_A_CHECK}
