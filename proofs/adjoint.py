"""Planning: one backward pass gives the gradient of the final error in every example.

Without feedback the belief is a mean μ and a factor B of the covariance C = BBᵀ. The costates p and
Λ are the derivatives of the final M in them.
"""

import numpy as np

from mtcontrol.search.planning.adjoint import FinalError
from proofs import covariance_update, mean_update
from proofs.ledger import claim, main

COSTATES = {
    "letters": "vector `p`; matrices `B`, `Λ`",
    "where": "`C = BBᵀ`, `H = pᵀμ⁻ + tr(ΛᵀFB)`",
}
IN_X, IN_Y = "τ[(y − μᵀx)p − (pᵀx)μ − BΛᵀx − ΛBᵀx]", "τpᵀx"


@claim(
    "Adjoint recursion",
    f"""The costates `p` and `Λ` are the gradients of the final `M` in `μ` and in the covariance's
    factor `B`, and `H` is one step's Hamiltonian. Without feedback, the costates are `∂M/∂μ = 2e`
    and `∂M/∂B = 2B` after the last step, and one step earlier they are `∂H/∂μ = Fp` and
    `∂H/∂B = FΛ`. The final `M` has the gradients `∂H/∂x = {IN_X}` and `∂H/∂y = {IN_Y}` in that
    step's example.""",
    **COSTATES,
)
def recursion(proof):
    proof.uses(mean_update.mean_update)
    proof.uses(covariance_update.corrected)
    proof.check("A step moves the factor: `(FB)(FB)ᵀ = C⁻`")
    proof.textbook(
        "chain rule",
        "Evaluate `H` at the belief before a step and the costates after it. Then `H` has the "
        "same first derivatives as the final `M`",
    )


@claim(
    "Adjoint gradient over a horizon",
    """The planner's compiled code agrees with that recursion, on a sequence of four random
    examples.""",
    **COSTATES,
)
def over_a_horizon(proof):
    rng = np.random.default_rng(0)
    case = {
        "τ": 0.2,
        "θ": rng.normal(size=3),
        "μ": rng.normal(size=3),
        "B": rng.normal(size=(3, 3)),
    }
    examples, labels = rng.normal(size=(4, 3)), rng.normal(size=4)
    cost, in_x, in_y = FinalError(*case.values()).with_gradient(examples, labels)

    steps = []
    for x, y in zip(examples, labels, strict=True):
        steps.append(case | {"x": x, "y": y})
        case = case | {"μ": proof.value("μ⁻", steps[-1]), "B": proof.value("FB", steps[-1])}
    costates = {"p": proof.value("2e", case), "Λ": proof.value("2B", case)}
    for step in reversed(steps):
        step |= costates
        costates = {"p": proof.value("Fp", step), "Λ": proof.value("FΛ", step)}

    proof.computes("The final error", "M", [cost], [case])
    proof.computes("Its gradient in each example", IN_X, in_x, steps)
    proof.computes("Its gradient in each label", IN_Y, in_y, steps)


if __name__ == "__main__":
    main(__name__)
