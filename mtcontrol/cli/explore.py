"""``mtcontrol explore``: the loop with sliders, on synth2."""

from __future__ import annotations

import argparse
from typing import Any

import numpy as np

import mtcontrol as mt

_SYNTH2 = """X, y = mt.datasets.synth2(rng=0)
problem = mt.Problem(
    mt.QuadraticLearner(rate=0.01),
    target=np.linalg.lstsq(X, y)[0],
    examples=mt.Box(-2.5, 2.5, dim=3, bias=True),
    prior=mt.Gaussian(np.zeros(3), np.eye(3) / 3),
    channel=mt.Channel(noise_variance=0.001),
)"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("--port", type=int, default=0, help="on 127.0.0.1; by default, any that is free")
    add("--no-browser", action="store_true", help="print the address, and open nothing")


def run(arguments: argparse.Namespace) -> None:
    """Serve the page until interrupted."""
    synth2_explorer().serve(port=arguments.port, browser=not arguments.no_browser)


def synth2_explorer() -> Any:
    """The explorer of the SMTL paper's first problem."""
    from mtcontrol.explorer.explorer import STEPS, Explorer
    from mtcontrol.explorer.expression import Expression
    from mtcontrol.explorer.runs import Setup
    from mtcontrol.explorer.sliders import make_sliders

    names: dict[str, Any] = {"mt": mt, "np": np}
    exec(_SYNTH2, names)  # The page shows this text, so it cannot differ from what is run.
    problem = names["problem"]
    sliders = make_sliders(problem, STEPS, 0)
    return Explorer(Setup(Expression(problem, "problem"), None, sliders, _SYNTH2))
