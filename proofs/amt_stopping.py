"""AMT, Algorithm 2, line 4: the loop's condition."""

from proofs.amt_model import AMT
from proofs.ledger import claim, main


@claim(
    "AMT Algorithm 2, as printed",
    """The loop in line 4 runs while the learner is far from the target or the step count `t` is
    below `N`. It is meant to show at most `N` examples, so whenever it goes on, `t < N`.""",
    notation=AMT,
    letters="whole numbers `t`, `N`; positive number `ε`",
    given="it goes on, because `‖w − w⋆‖ ≥ ε`",
    instead="The loop must run only while both conditions hold, as in Algorithm 1.",
)
def either_or(proof):
    proof.example("Take `w = 1`, `w⋆ = 0`, `ε = 1/2` and `t = N`")
    proof.refute()


@claim(
    "AMT Algorithm 2, for a black box",
    """The loop's test needs the learner's distance from the target, so its answers must determine
    that distance: `‖w − w⋆‖ = ‖w′ − w⋆‖`.""",
    notation=AMT,
    letters="vector `w′`; numbers `a`, `b`",
    given="two learners with `sign(wᵀx) = sign(w′ᵀx)` for every `x`",
    instead="A black-box teacher stops after a fixed number of examples.",
)
def unreadable(proof):
    proof.example("Take `w⋆ = (3, 4)`, `w = w⋆`, `w′ = 2w⋆`, and any `x = (a, b)`")
    proof.refute()


if __name__ == "__main__":
    main(__name__)
