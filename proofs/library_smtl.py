"""The library's SMTL computes the formulas that were proved, on seeded random problems."""

import numpy as np

import mtcontrol as mt
from proofs import r3_limit, r4_any_prior
from proofs.ledger import claim, main
from proofs.lemma_3_1 import THREE_TERMS
from proofs.lemma_3_5 import MAPPED_STEP
from proofs.process_noise import NOISY

RATE, NOISE, RADIUS, DIM = 0.15, 0.2, 2.0, 3
METHODS = ("textbook", "filterpy", "rank-one")
BALL = mt.Ball(RADIUS, DIM)


def random_problem(examples=BALL, **channel):
    rng = np.random.default_rng(0)
    factor = rng.normal(size=(DIM, DIM))
    return mt.Problem(
        learner=mt.QuadraticLearner(RATE),
        target=2 * rng.normal(size=DIM),
        examples=examples,
        prior=mt.Gaussian(rng.normal(size=DIM), factor @ factor.T / DIM),
        channel=mt.Channel(NOISE**2, **channel),
    )


def at_the_start(problem):
    prior = problem.prior
    return {"τ": RATE, "σ": NOISE, "θ": problem.target, "μ": prior.mean, "C": prior.covariance}


def run(observer, problem):
    """Three steps, and what the letters stand for before each."""
    result = mt.simulate(problem, mt.Teacher(observer, mt.controllers.Greedy()), 3, rng=0)
    named = {"x": result.examples, "y": result.labels, "θ̂": result.states, "s": result.feedback}
    named |= {"μ": result.means, "C": result.covariances}
    found = {name: values[0] for name, values in named.items() if values is not None}
    steps = [{name: v[i] for name, v in found.items() if np.isfinite(v[i]).all()} for i in range(3)]
    return result, [at_the_start(problem) | step for step in steps]


@claim(
    "The library's learner",
    "The quadratic learner takes the step (2.1), also when a map `G` transforms its examples.",
    letters="orthogonal matrix `G`; vector `w`",
    where=MAPPED_STEP,
)
def learner(proof):
    problem = random_problem()
    result, steps = run(mt.observers.OpenLoop(), problem)
    proof.computes("The weights", "θ̂₊", result.states[0, 1:], steps)
    proof.computes("The transition", "F", problem.learner.transition(result.examples[0]), steps)
    G = np.linalg.qr(np.random.default_rng(0).normal(size=(DIM, DIM))).Q
    result, steps = run(mt.observers.OpenLoop(), random_problem(map=G))
    mapped = [step | {"G": G, "w": step["θ̂"]} for step in steps]
    proof.computes("The weights with a map", "w₊", result.states[0, 1:], mapped)


@claim("The library's objective", "The greedy teacher scores an example by `T`, term by term.")
def objective(proof):
    rng = np.random.default_rng(1)
    features, labels = rng.normal(size=(4, DIM)), [1, -1, 1, -1]
    problem = random_problem(mt.Pool(features, labels))
    lesson, start = mt.teachers.smtl().start(problem), at_the_start(problem)
    terms, chosen = lesson.terms(), [start | {"x": lesson.ask().x, "y": lesson.ask().y}]
    proof.computes("Exploration", "(2 − τn)xᵀCx", [terms.exploration], chosen)
    proof.computes("Exploitation", "2(y − μᵀx)(θ − μ)ᵀx", [terms.exploitation], chosen)
    proof.computes("Regularisation", "−τn(y − μᵀx)²", [terms.regularisation], chosen)
    rows = [start | {"x": x, "y": y} for x, y in zip(features, labels, strict=True)]
    proof.computes("The scores of a pool", "T", lesson.candidates().scores, rows)
    best = max(proof.value("T", row) for row in rows)
    proof.computes("The score of the row that it shows", "T", [best], chosen)


@claim(
    "The library's searches",
    """On a ball and in a box, the greedy example's `T` is at least that of some nearby examples and
    some random ones.""",
)
def searches(proof):
    rng = np.random.default_rng(2)
    spaces = {
        "a ball": (BALL, lambda x: x / max(1, np.linalg.norm(x) / RADIUS)),
        "a box": (mt.Box(-1, 1, DIM, bias=True), lambda x: np.r_[1, x[1:].clip(-1, 1)]),
    }
    for name, (space, nearest) in spaces.items():
        problem = random_problem(space)
        shown, start = mt.teachers.smtl().start(problem).ask(), at_the_start(problem)
        moves = np.vstack([np.eye(DIM) / 100, -np.eye(DIM) / 100, 2 * rng.normal(size=(4, DIM))])
        others = [{"x": nearest(shown.x + move), "y": y} for move in moves for y in (1, -1)]
        scores = [
            proof.value(THREE_TERMS, start | each)
            for each in [{"x": shown.x, "y": shown.y}, *others]
        ]
        proof.numerical(f"The greatest `T` on {name}", scores[0], max(scores), tolerance=1e-9)


@claim(
    "The library's observers",
    """The library computes the filter by one of three methods: the textbook formulas, the package
    filterpy, or faster rank-one updates. Each gives the proved moments.""",
)
def observers(proof):
    for method in METHODS:
        result, steps = run(mt.observers.OpenLoop(method=method), random_problem())
        proof.computes(
            f"The mean without feedback, by the {method} method", "μ⁻", result.means[0, 1:], steps
        )
        proof.computes("Its covariance", "C⁻", result.covariances[0, 1:], steps)
        result, steps = run(mt.observers.Kalman(method=method), random_problem())
        proof.computes("The mean with feedback", "μ₊", result.means[0, 1:], steps)
        proof.computes("Its covariance", "C₊", result.covariances[0, 1:], steps)
        proof.computes("The innovation's variance", "S", result.innovation_variances[0], steps)


@claim(
    "The library's process noise",
    "The filter adds the process noise before it corrects.",
    letters="symmetric matrix `Σ`",
    where=NOISY,
)
def process_noise(proof):
    factor = np.random.default_rng(3).normal(size=(DIM, 2)) / 3
    noise = factor @ factor.T
    for method in METHODS:
        result, steps = run(mt.observers.Kalman(noise, method=method), random_problem())
        steps = [step | {"Σ": noise} for step in steps]
        proof.computes(
            f"The covariance, by the {method} method", "C₊", result.covariances[0, 1:], steps
        )


@claim(
    "The library's certificate",
    "The library's analysis of a problem reports the bounds of R1, R3 and R4.",
    letters="vector `Δ`; number `λ`; whole number `i`",
    where="`C₀ = C`",
)
def certificate(proof):
    problem, start = random_problem(), np.array([3.0, -1.0, 0.5])
    report = mt.analysis.certify(problem)
    case = {"Pₓ": RADIUS**2, "λ": report.excitation, "Δ": start - problem.prior.mean}
    steps = [at_the_start(problem) | case | {"i": i} for i in range(3)]
    upper = "(1 − τ(2 − τPₓ)λ)ⁱM"
    proof.computes("R1", upper, report.upper_bound(2), steps)
    proof.computes("R3", r3_limit.LIMIT, report.lower_bound(2), steps)
    proof.computes("R4", r4_any_prior.INFLATION + upper, report.path_bound(start, 2), steps)


if __name__ == "__main__":
    main(__name__)
