"""The letters and definitions of the AMT paper. J is its INFO.

⊙, √ and / act on each entry, so they have no value for a symbolic dimension. A claim about every
dimension declares its letters as numbers, which is one coordinate, or lets u be any vector.
"""

from proofs.ledger.notation import Notation

AMT = Notation(
    "Notation for AMT",
    {
        "vectors `w`, `w⋆`, `x`; number `y`": "The weights, the target, an example and its label",
        "vectors `v`, `J`": (
            "The momentum, and the information (the paper's INFO): decaying sums of the gradients "
            "and of their squares"
        ),
        "positive numbers `η`, `β`, `Z`": "The rate, the information's decay, and a normalisation",
        "nonnegative number `γ`": "The momentum's decay",
        "`s = wᵀx`, `ℓ = log(1 + exp(−ys))`": "The score, and the logistic loss, (3)",
        "`g = −yx/(1 + exp(ys))`": "Its gradient, (9)",
        "`v₊ = γv + g`, `J₊ = βJ + g⊙g`": "Both after the example, (10)",
        "`α = Z/√J₊`, `u = α⊙v₊`": "The attention, (5), and the direction of the step",
        "`w₊ = w − ηu`": "The learner's step, (12)",
        "`D = ‖w₊ − w⋆‖² − ‖w − w⋆‖²`": "What the omniscient teacher minimises",
    },
)
