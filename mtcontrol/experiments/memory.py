"""§6.5 of Liu, Hou and Tang, *Fine-Grained Machine Teaching with Attention Modeling*."""

from __future__ import annotations

from pathlib import Path

import mtcontrol as mt
from mtcontrol._plumbing.processes import Call
from mtcontrol.experiments.amt_report import Scoreboard
from mtcontrol.experiments.amt_trials import MEMORY, checked, hate_speech_trials, joined, teach
from mtcontrol.experiments.report import Report
from mtcontrol.experiments.workers import spread
from mtcontrol.learners import AttentiveLearner

_SHORTER = (0.5, 0.6, 0.7, 0.8)


def run(
    *,
    data: Path | None = None,
    steps: int = 240,
    runs: int = 5,
    seed: int = 0,
    rate: float = 0.1,
    balanced: bool = False,
) -> Report:
    """AMT on hate speech, for learners whose memory β = γ goes from 0.5 to 0.9.

    A gradient moves the learner by η/(1 − γ) in all, so more memory also means a longer step. A
    second sweep holds that constant.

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

    def amt(eta: float, memory: float) -> list[Call]:
        learner = AttentiveLearner(eta, memory, memory)
        return teach(trials, learner, mt.teachers.omniscient(), steps)

    longest = {f"β = γ = {MEMORY}": amt(rate, MEMORY)}
    sweep_calls = {f"β = γ = {memory}": amt(rate, memory) for memory in _SHORTER} | longest
    factors = {memory: (1 - memory) / (1 - MEMORY) for memory in _SHORTER}
    control_calls = {
        f"β = γ = {memory}, rate × {factor:g}": amt(factor * rate, memory)
        for memory, factor in factors.items()
    } | longest
    sweep, control = map(joined, spread([sweep_calls, control_calls]))

    board = Scoreboard(trials, steps)
    same_rate, same_step = "Memory at the same rate η", "Memory at the same η/(1 − γ)"
    summary = [
        board.heading("AMT on hate speech, held-out tweets"),
        board.table(same_rate, sweep),
        board.table(same_step, control),
    ]
    figures = {
        "figure7": board.figure(same_rate, sweep),
        "same_step": board.figure(same_step, control),
    }
    return Report("\n\n".join(summary), figures, {"curves": board.curves(sweep | control)})
