"""AMT contains its baselines: without attention it is JEDI, and without momentum too, IMT."""

from mtcontrol.symbolic import identity, squared_norm, substitute
from proofs.amt_model import A, eta, g, gamma, next_w, objective, target, v, w
from proofs.ledger import claim, main

jedi_step = w - eta * (gamma * v + g)
imt_step = w - eta * g
imt_objective = eta**2 * squared_norm(g) - 2 * eta * (w - target).T @ g
jedi_objective = imt_objective + 2 * eta**2 * gamma * v.T @ g
coasting = squared_norm(eta * gamma * v) - 2 * eta * gamma * (w - target).T @ v


@claim(
    "AMT reduces to JEDI",
    """With `α = 1` the learner steps by `−η(γv + g)`, and the teacher minimises
    `η²‖g‖² + 2η²⟨γv, g⟩ − 2η⟨w − w⋆, g⟩`.""",
)
def to_jedi(proof):
    inattentive = {A: identity()}
    proof.identity("The step is JEDI's", substitute(next_w, inattentive), jedi_step)
    proof.identity(
        "The objective is JEDI's, plus terms in which the candidate's `g` does not appear",
        substitute(objective, inattentive),
        jedi_objective + coasting,
    )


@claim(
    "JEDI reduces to IMT",
    """With `γ = 0` too, the learner steps by `−ηg`, and the teacher minimises
    `η²‖g‖² − 2η⟨w − w⋆, g⟩`.""",
)
def to_imt(proof):
    plain = {A: identity(), gamma: 0}
    proof.identity("The step is (4)", substitute(next_w, plain), imt_step)
    proof.identity("The objective is IMT's", substitute(objective, plain), imt_objective)


if __name__ == "__main__":
    main(__name__)
