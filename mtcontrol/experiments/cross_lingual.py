"""§4.2 of Martin-Urcelay, Rozell and Bloch, *Online Machine Teaching under Learner Uncertainty*."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

import mtcontrol as mt
from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.processes import Call
from mtcontrol.datasets.cross_lingual import Language, estimate_noise_variance, load_cross_lingual
from mtcontrol.datasets.targets import ridge_target
from mtcontrol.experiments.cross_lingual_report import NO_REPEATS, RANDOM, Outcome, Study, report
from mtcontrol.experiments.report import Report
from mtcontrol.experiments.workers import spread

Lexicon = tuple[Array, Array]


def run(
    *,
    steps: int = 1000,
    runs: int = 25,
    seed: int = 0,
    data: Path | None = None,
    source: str = "es",
    target: str = "it",
    source_vectors: Path | None = None,
    target_vectors: Path | None = None,
    rate: float = 0.01,
    ridge: float = 0.01,
    process_noise: float = 1e-4,
) -> Report:
    """Teach word sentiment to learners that see only a translation of each word.

    Parameters
    ----------
    steps : int
        How many words each learner is shown. The teacher without repeats needs that many pairs.
    runs : int
        How many learners each teacher has.
    seed : int
        The seed of the balanced lexicons, the starting states and the random words.
    data : Path
        The folder with the word lists and the vectors. Leave it out to see which files it needs.
    source : str
        The teacher's language, as the file names spell it.
    target : str
        The learner's language.
    source_vectors : Path, optional
        The teacher's vector file, if it has another name or is in another folder.
    target_vectors : Path, optional
        The same for the learner.
    rate : float
        The learner's rate τ, below 2 for a stable learner.
    ridge : float
        The penalty of the ridge target, which is run beside the paper's least-squares target.
    process_noise : float
        The variance that one teacher's filter adds to each weight at each step.
    """
    steps, runs = checks.integer("steps", steps), checks.integer("runs", runs)
    rng = np.random.default_rng(checks.integer("seed", seed, at_least=0))
    penalties = {"least squares": 0.0, "ridge": checks.number("ridge", ridge, above=0)}
    process_noise = checks.number("process_noise", process_noise, at_least=0)
    learner = mt.QuadraticLearner(checks.number("rate", rate, above=0, below=2))
    words = load_cross_lingual(
        data,
        source=source,
        target=target,
        source_vectors=source_vectors,
        target_vectors=target_vectors,
    )

    pool = mt.PairedPool(words.source.vectors, words.target.vectors)
    lexicons = balanced_lexicon(words.source, rng), balanced_lexicon(words.target, rng)
    problems = {
        name: problem_of(learner, pool, lexicons, value) for name, value in penalties.items()
    }
    noise_variance = estimate_noise_variance(pool.X, pool.translations, rng=rng)
    shuffled = estimate_noise_variance(pool.X, rng.permutation(pool.translations), rng=rng)
    initial = _unit(rng.normal(size=(runs, pool.translated.dim)))
    lessons = _Lessons(steps, seed, initial, lexicons[1], noise_variance, process_noise)

    outcomes = spread({name: lessons.calls(problem) for name, problem in problems.items()})
    return report(
        Study(
            words=words,
            noise_variance=noise_variance,
            shuffled_noise_variance=shuffled,
            test_words=len(lexicons[1][1]),
            agreement={name: agreement(problem, pool) for name, problem in problems.items()},
            outcomes=outcomes,
        )
    )


@dataclass(frozen=True)
class _Lessons:
    """What all teachers share: the learners, the test lexicon and the noise that is assumed."""

    steps: int
    seed: int
    initial: Array
    test: Lexicon
    noise_variance: float
    process_noise: float

    def calls(self, problem: mt.Problem) -> dict[str, Call]:
        """One for each teacher. The channel adds no noise: σ² stands for the translation's."""
        filtering = partial(mt.teachers.smtl_f, noise_variance=self.noise_variance)
        calls: dict[str, Call] = {
            RANDOM: partial(self._outcome, problem, mt.teachers.random()),
            "SMTL": partial(self._smtl_outcome, problem),
            "SMTL-F": partial(self._outcome, problem, filtering()),
            "SMTL-F, process noise": partial(self._outcome, problem, filtering(self.process_noise)),
        }
        if self.steps <= len(problem.examples):  # type: ignore[arg-type]
            robust = mt.teachers.robust(noise_variance=self.noise_variance)
            calls[NO_REPEATS] = partial(self._outcome, problem, robust)
        return calls

    def _smtl_outcome(self, problem: mt.Problem) -> Outcome:
        """SMTL gets no feedback, so all its learners get the same words: those are found once."""
        script = self._simulate(problem, mt.teachers.smtl(), self.initial[:1])
        return self._outcome(problem, mt.Teacher(controller=_Replay(script)))

    def _outcome(self, problem: mt.Problem, teacher: mt.Teacher) -> Outcome:
        return Outcome.of(self._simulate(problem, teacher, self.initial), *self.test)

    def _simulate(self, problem: mt.Problem, teacher: mt.Teacher, initial: Array) -> mt.Result:
        return mt.simulate(
            problem,
            teacher,
            self.steps,
            rng=self.seed,
            initial=initial,
            keep_covariances=False,
            progress=False,
        )


@dataclass(frozen=True)
class _Replay:
    """A controller that shows the examples of an earlier run again."""

    script: mt.Result

    def choose(self, belief: mt.Belief, context: mt.Context) -> mt.Example:
        at = 0, context.step
        script = self.script
        return mt.Example(script.examples[at], script.labels[at], index=script.indices[at])


def problem_of(
    learner: mt.QuadraticLearner,
    pool: mt.PairedPool,
    lexicons: tuple[Lexicon, Lexicon],
    ridge: float,
) -> mt.Problem:
    """Each language's target is fitted to its own lexicon; the teacher knows only the first.

    The prior has the moments of a start that is uniform on the unit sphere.
    """
    target, learner_target = (_unit(ridge_target(X, y, ridge)) for X, y in lexicons)
    prior = mt.Gaussian(np.zeros(pool.dim), np.eye(pool.dim) / pool.dim)
    return mt.Problem(learner, target, pool, prior, learner_target=learner_target)


def balanced_lexicon(language: Language, rng: np.random.Generator) -> Lexicon:
    """The lexicon with as many words of one sentiment as of the other, so that chance is 50%."""
    classes = [np.flatnonzero(language.sentiment == sign) for sign in (-1, 1)]
    size = min(map(len, classes))
    rows = np.concatenate([rng.choice(members, size, replace=False) for members in classes])
    return language.lexicon[rows], language.sentiment[rows]


def agreement(problem: mt.Problem, pool: mt.PairedPool) -> float:
    """The cosine of the two targets, under the orthonormal map that best fits the pool.

    That map is UVᵀ, where UΣVᵀ = XᵀX̂ (the Procrustes problem). No teacher sees it.
    """
    U, _, Vt = np.linalg.svd(pool.X.T @ pool.translations, full_matrices=False)
    return float(problem.target @ U @ Vt @ problem.learner_target)


def _unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
