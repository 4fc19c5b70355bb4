"""Every proof script, in the order of the ledger."""

from __future__ import annotations

import importlib
from collections.abc import Collection
from types import ModuleType
from typing import NamedTuple

from proofs.ledger.claims import Claim

SECTIONS = {
    "SMTL without feedback": [
        "lemma_3_1",
        "error_decomposition",
        "mean_update",
        "covariance_update",
        "theorem_3_2",
        "inequalities_3_5_to_3_9",
        "theorem_3_3",
        "corollary_3_4",
        "sample_complexity",
        "rescalable_pool",
        "lemma_3_5",
    ],
    "SMTL with feedback": [
        "kalman_update",
        "theorem_3_6_optimality",
        "theorem_3_6_monotonicity",
        "lemma_3_7",
        "lemma_3_8",
        "lemma_3_9",
        "process_noise",
    ],
    "The guarantees R1 to R5": [
        "r1_rate",
        "r1_balls",
        "r2_floor",
        "r3_limit",
        "r4_any_prior",
        "r5_certificate",
    ],
    "Attentive machine teaching": [
        "amt_attention",
        "amt_information",
        "amt_objective",
        "amt_reductions",
        "amt_convexity",
        "amt_graph",
        "amt_score",
        "amt_stopping",
    ],
    "Planning": ["adjoint"],
    "Learners that are not known": [
        "unknown_rate",
        "disturbed_examples",
        "answers",
        "classes_and_delay",
    ],
    "Estimation and control": ["textbook"],
    "The library against the formulas": ["library_smtl", "library_amt"],
}
SCRIPTS = [name for names in SECTIONS.values() for name in names]


class Entry(NamedTuple):
    section: str
    script: str
    claim: Claim


def claims_in(module: ModuleType) -> list[Claim]:
    """The claims that a script defines, in order."""
    found = (value for value in vars(module).values() if isinstance(value, Claim))
    return [claim for claim in found if claim.derive.__module__ == module.__name__]


def entries(scripts: Collection[str] = SCRIPTS) -> list[Entry]:
    return [
        Entry(section, name, claim)
        for section, names in SECTIONS.items()
        for name in names
        if name in scripts
        for claim in claims_in(importlib.import_module(f"proofs.{name}"))
    ]
