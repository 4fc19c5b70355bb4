"""AMT, Algorithm 2, line 4: the loop's condition."""

import sympy
from sympy import Matrix, Rational

from proofs.ledger import claim, main


@claim(
    "AMT Algorithm 2, as printed",
    "Line 4: a loop that runs while `‖w − w⋆‖ ≥ ε` or `t < N` shows at most `N` examples.",
    instead="It runs while both hold, as in Algorithm 1.",
)
def either_or(proof):
    distance, epsilon, t, N = sympy.symbols("distance ε t N", positive=True)
    far, early = distance >= epsilon, t < N
    out_of_time = {distance: 1, epsilon: Rational(1, 2), t: N}
    proof.refute(
        "At `t = N`, with a distance of 1 and `ε = 1/2`, it does not stop",
        ~(far | early).subs(out_of_time),
    )
    proof.exact("With both conditions required, it does", ~(far & early).subs(out_of_time))


@claim(
    "AMT Algorithm 2, for a black box",
    "A teacher that sees only the learner's answer, the sign of `wᵀx`, can test `‖w − w⋆‖ ≥ ε`.",
    instead="A black-box teacher stops after a fixed number of examples.",
)
def unreadable(proof):
    x = Matrix(sympy.symbols("x₁ x₂", real=True))
    target = Matrix([3, 4])
    near, far = target, 2 * target
    proof.exact(
        "The learners `w = w⋆ = (3, 4)` and `w = 2w⋆` give the same answer on every `x`",
        sympy.sign(sympy.factor(far.dot(x))),
        sympy.sign(near.dot(x)),
    )
    distances = [(learner - target).norm() for learner in (near, far)]
    proof.exact("Their distances from the target are 0 and 5", distances, [0, 5])
    proof.refute("So an answer does not determine the distance", sympy.Eq(*distances))


if __name__ == "__main__":
    main(__name__)
