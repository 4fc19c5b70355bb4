"""The summary, the figure and the tables of the cross-lingual experiment."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from mtcontrol import plots
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.statistics import plus_minus
from mtcontrol.datasets.cross_lingual import CrossLingual
from mtcontrol.drawing import style
from mtcontrol.experiments.report import Report, Table, curves_table, new_figure
from mtcontrol.results import Result
from mtcontrol.results.arrays import first_step
from mtcontrol.results.table import TextTable

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RANDOM, NO_REPEATS = "random", "robust, no repeats"
_FIRST_WORDS = 5
# Translations that do not bring σ² below this share of its value for shuffled ones are suspect.
_SUSPECT = 0.9


@dataclass(frozen=True)
class Outcome:
    """What is kept of a result: its curves, (runs, steps + 1), and the first learner's lesson."""

    error: Array
    percent: Array
    rows: Array
    labels: Array

    @staticmethod
    def of(result: Result, X: Array, y: Array) -> Outcome:
        """Test a result on a lexicon, and let go of its states, which are large."""
        percent = 100 * result.accuracy(X, y)
        return Outcome(result.error, percent, result.indices[0], result.labels[0])


@dataclass(frozen=True)
class Study:
    """All that was measured. The mappings go by the kind of target, and then by teacher."""

    words: CrossLingual
    noise_variance: float
    shuffled_noise_variance: float
    test_words: int
    agreement: Mapping[str, float]
    outcomes: Mapping[str, Mapping[str, Outcome]]


def report(study: Study) -> Report:
    """The summary, Figure 7 for each target, the curves and the words that were taught."""
    sections = ["\n".join(_about_the_data(study))]
    for kind, outcomes in study.outcomes.items():
        title = (
            f"Target by {kind}: the two languages' targets have cosine "
            f"{study.agreement[kind]:.2f} once aligned"
        )
        sections += [str(_scores(title, outcomes)), "\n".join(_first_words(study, outcomes))]
    sections.append("\n".join(_verdict(study)))
    named = {f"{t} ({kind})": o for kind, of in study.outcomes.items() for t, o in of.items()}
    curves = {
        "error": {name: outcome.error for name, outcome in named.items()},
        "accuracy_percent": {name: outcome.percent for name, outcome in named.items()},
    }
    tables = {"curves": curves_table(curves), "words": _words_table(study)}
    return Report("\n\n".join(sections), {"figure7": _figure(study)}, tables)


def _examples_to_match(percent: Array, baseline: Array) -> float:
    """The first step at which the mean of ``percent`` reaches the baseline's final mean."""
    return float(first_step(percent.mean(axis=0)[None] >= baseline.mean(axis=0)[-1])[0])


def _about_the_data(study: Study) -> Iterator[str]:
    source, target = study.words.source, study.words.target
    yield (
        f"Coverage: {len(source.words):,} of {study.words.pairs_listed:,} pairs from {source.code} "
        f"to {target.code} have a vector in both languages."
    )
    for language in (source, target):
        positive = int((language.sentiment > 0).sum())
        yield (
            f"Lexicon {language.code}: {len(language.lexicon):,} of {language.lexicon_listed:,} "
            f"words are usable, {positive:,} of them positive; d = {language.lexicon.shape[1]}."
        )
    yield (
        f"σ² estimate: {study.noise_variance:.3g} "
        f"(with the translations shuffled: {study.shuffled_noise_variance:.3g})."
    )
    if study.noise_variance > _SUSPECT * study.shuffled_noise_variance:
        yield "Warning: that is hardly better than shuffled. Do the two lists match line for line?"
    yield (
        f"Accuracy is in % on {study.test_words:,} words of the {target.code} lexicon, half of "
        "them positive. Figures are mean ± standard error over the learners."
    )


def _scores(title: str, outcomes: Mapping[str, Outcome]) -> TextTable:
    steps = outcomes[RANDOM].error.shape[1] - 1
    marks = [*(mark for mark in (10, 50, 200) if mark < steps), steps]
    header = ["teacher", f"accuracy after {marks[0]}", *(f"after {mark}" for mark in marks[1:])]
    rows = []
    for name, outcome in outcomes.items():
        needed = _examples_to_match(outcome.percent, outcomes[RANDOM].percent)
        match = f"{needed:g}" if np.isfinite(needed) else f"over {steps}"
        scores = [plus_minus(outcome.percent[:, mark], ".1f") for mark in marks]
        error = plus_minus(outcome.error[:, -1], ".3f")
        rows.append([name, *scores, error, "" if name == RANDOM else match])
    return TextTable(title, [*header, f"error after {steps}", f"to match {steps} random"], rows)


def _first_words(study: Study, outcomes: Mapping[str, Outcome]) -> Iterator[str]:
    yield "The first learner's first words, without repeats, as word/translation (label):"
    for name, outcome in outcomes.items():
        if name != RANDOM:
            lesson = list(dict.fromkeys(_lesson(study, outcome)))[:_FIRST_WORDS]
            yield f"  {name}: " + ", ".join(f"{a}/{b} ({label:+d})" for a, b, label in lesson)


def _verdict(study: Study) -> Iterator[str]:
    if any(NO_REPEATS not in outcomes for outcomes in study.outcomes.values()):
        yield "The teacher without repeats is left out: there are fewer pairs than steps."
    yield "The paper reports that 50 taught examples match 1000 random ones: 20 times fewer."
    for kind, outcomes in study.outcomes.items():
        random = outcomes[RANDOM].percent
        steps = random.shape[1] - 1
        taught = (outcome for name, outcome in outcomes.items() if name != RANDOM)
        needed = np.array([_examples_to_match(outcome.percent, random) for outcome in taught])
        gains = steps / needed[(needed > 0) & (needed < steps)]
        if not needed.all():
            finding = "random examples have taught nothing yet, so there is nothing to match"
        elif gains.size:
            span = " to ".join(dict.fromkeys(f"{gain:.1f}" for gain in (gains.min(), gains.max())))
            finding = f"{span} times fewer, for {gains.size} of the {needed.size} teachers"
        else:
            finding = f"no gain: no teacher needs fewer than {steps} examples to match"
        yield f"Here, with {kind}, {finding}."


def _lesson(study: Study, outcome: Outcome) -> list[tuple[str, str, int]]:
    source, target = study.words.source.words, study.words.target.words
    shown = zip(outcome.rows, outcome.labels, strict=True)
    return [(source[row], target[row], int(label)) for row, label in shown]


def _words_table(study: Study) -> Table:
    rows = [
        (kind, name, step, *example)
        for kind, outcomes in study.outcomes.items()
        for name, outcome in outcomes.items()
        for step, example in enumerate(_lesson(study, outcome), 1)
    ]
    return ("target", "teacher", "step", "word", "translation", "label"), rows


def _figure(study: Study) -> Figure:
    source, target = (style.literal(side.code) for side in (study.words.source, study.words.target))
    title = f"Figure 7: teaching word sentiment from {source} to {target}"
    figure, axes = new_figure(title, columns=2, rows=len(study.outcomes))
    for (kind, outcomes), left, right in zip(
        study.outcomes.items(), axes[::2], axes[1::2], strict=True
    ):
        plots.curves({name: o.error for name, o in outcomes.items()}, style.ERROR, ax=left)
        plots.curves({name: o.percent for name, o in outcomes.items()}, "accuracy (%)", ax=right)
        for ax, top in zip((left, right), axes, strict=False):
            ax.set_title(f"target by {kind}")
            if ax is not top:
                ax.sharey(top)
                ax.autoscale()
    return figure
