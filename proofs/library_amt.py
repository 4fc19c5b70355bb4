"""The library's AMT and its baselines compute the formulas that were proved, on a random pool."""

import numpy as np

import mtcontrol as mt
from mtcontrol.learners import AttentiveLearner, LogisticLearner, MomentumLearner
from mtcontrol.observers.graphs.neighbours import neighbour_graph
from proofs.amt_graph import GRAPH, SMOOTHER
from proofs.amt_model import AMT
from proofs.amt_objective import OBJECTIVE
from proofs.amt_reductions import IMT, JEDI
from proofs.ledger import NO_NOTATION, claim, main

RATE, MOMENTUM, MEMORY, NORMALISATION = 0.3, 0.6, 0.8, 0.7
_rng = np.random.default_rng(0)
ROWS, LABELS = _rng.normal(size=(4, 3)), [1, -1, 1, -1]
START, TARGET = _rng.normal(size=(2, 3))
ATTENTIVE = AttentiveLearner(RATE, MOMENTUM, MEMORY, normalisation=NORMALISATION)


def after_two_examples(learner, teacher, measure=np.array):
    """A lesson and its learner, and what the letters stand for with each row as the candidate."""
    prior = mt.Gaussian(np.zeros(3), np.eye(3))
    problem = mt.Problem(
        learner=learner, target=TARGET, examples=mt.Pool(ROWS, LABELS), prior=prior
    )
    lesson, state = teacher.start(problem, initial=measure(START)), learner.init(START)
    for _ in range(2):
        state = learner.step(state, lesson.ask().x, lesson.ask().y)
        lesson.tell(measure(state.weights))
    case = {"η": RATE, "γ": MOMENTUM, "β": MEMORY, "Z": NORMALISATION, "w⋆": TARGET}
    memory = {"w": state.weights, "v": state.velocity, "J": state.information}
    case |= {name: value for name, value in memory.items() if value is not None}
    return lesson, state, [case | {"x": x, "y": y} for x, y in zip(ROWS, LABELS, strict=True)]


@claim(
    "The library's learners with memory",
    "Each learner below takes the step that its paper gives.",
    notation=AMT,
)
def learners(proof):
    for name, learner, step in (
        ("A plain learner", LogisticLearner(RATE), "w − ηg"),
        ("With momentum", MomentumLearner(RATE, MOMENTUM), "w − ηv₊"),
        (
            "With attention, scaled to the momentum's length",
            AttentiveLearner(RATE, MOMENTUM, MEMORY),
            "w − η‖v₊‖u/‖u‖",
        ),
        ("With attention", ATTENTIVE, "w₊"),
    ):
        _, state, cases = after_two_examples(learner, mt.teachers.omniscient())
        after = [learner.step(state, case["x"], case["y"]) for case in cases]
        proof.computes(name, step, [each.weights for each in after], cases)
    proof.computes("Its momentum", "v₊", [each.velocity for each in after], cases)
    proof.computes("Its information", "J₊", [each.information for each in after], cases)


@claim(
    "The library's teachers of AMT's learners",
    """Each teacher below ranks the examples by minus the proved objective, divided by the
    rate.""",
    notation=AMT,
)
def teachers(proof):
    plain, omniscient = LogisticLearner(RATE), mt.teachers.omniscient()
    for name, arguments, objective in (
        ("IMT", (plain, omniscient), IMT),
        ("JEDI", (MomentumLearner(RATE, MOMENTUM), omniscient), JEDI),
        ("AMT", (ATTENTIVE, omniscient), OBJECTIVE),
        ("The surrogate", (plain, mt.teachers.surrogate(), ROWS.dot), "η²‖g‖² − 2η(ℓ − ℓ[w ← w⋆])"),
    ):
        lesson, _, cases = after_two_examples(*arguments)
        proof.computes(name, objective, -RATE * lesson.candidates().scores, cases)


@claim(
    "The library's graph",
    "The graph of nearest neighbours is normalised as in the corrected (16).",
    notation=NO_NOTATION,
    letters=GRAPH,
    where=SMOOTHER,
)
def graph(proof):
    shipped = neighbour_graph(mt.Pool(ROWS), neighbours=2, bandwidth=None)
    weights = shipped.similarities.toarray()
    case = {"Â": weights, "R": np.diag(weights.sum(axis=1) ** 0.5)}
    proof.computes("The normalised matrix", "L", [shipped.smoother.toarray()], [case])


if __name__ == "__main__":
    main(__name__)
