"""§6.4 of Liu, Hou and Tang, *Fine-Grained Machine Teaching with Attention Modeling*."""

from __future__ import annotations

from pathlib import Path

from mtcontrol.experiments.amt_study import Study
from mtcontrol.experiments.amt_trials import checked, hate_speech_trials
from mtcontrol.experiments.report import Report
from mtcontrol.experiments.workers import spread


def run(
    *,
    data: Path | None = None,
    steps: int = 240,
    runs: int = 5,
    seed: int = 0,
    rate: float = 0.1,
    balanced: bool = False,
) -> Report:
    """SGD, IMT, JEDI and AMT on telling hate speech from offensive language.

    Parameters
    ----------
    data : Path, optional
        The data set's labeled_data.csv, or its folder. By default it is downloaded once (2.5 MB).
    steps : int
        How many examples each learner is shown.
    runs : int
        How many seeds, each with its own split of the tweets and starting weights.
    seed : int
        The seed that those come from.
    rate : float
        The learning rate, which the paper does not give for this data.
    balanced : bool
        Use only as many offensive tweets as there are hateful ones.
    """
    steps, rate = checked(steps, rate)
    trials = hate_speech_trials(data, balanced, runs, seed)
    study = Study.of(trials, steps, spread(Study.calls(trials, rate, steps)))
    return study.report("Hate speech, held-out tweets", 6)
