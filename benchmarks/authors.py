"""The SMTL authors' own synth2 data, from the folder that MTCONTROL_DATA names."""

import os
from pathlib import Path

import numpy as np

import mtcontrol as mt


def data_folder():
    if not os.environ.get("MTCONTROL_DATA"):
        raise SystemExit("set MTCONTROL_DATA to the folder with the papers' data")
    return Path(os.environ["MTCONTROL_DATA"])


def synth2():
    """Their problem with σ² = 0.001, their X and y, and their 50 starting states."""
    data = np.load(data_folder() / "synth2-reference.npz")
    space = mt.Box(-2.5, 2.5, dim=3, bias=True)
    prior = mt.Gaussian(np.zeros(3), data["prior_covariance"])
    problem = mt.Problem(mt.QuadraticLearner(0.01), data["target"], space, prior, mt.Channel(1e-3))
    return problem, data["X"], data["y"], data["initial"]
