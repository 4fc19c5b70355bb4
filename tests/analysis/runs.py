"""Quick results for the diagnostics. Random examples cost little, and hide no numerical trouble."""

from dataclasses import dataclass

import numpy as np

import mtcontrol as mt
from tests.support import problems


@dataclass(frozen=True)
class Shows:
    """Random examples, or always ``x``; with ``probes``, every third is a probe."""

    x: tuple | None = None
    probes: bool = False

    def choose(self, belief, context):
        x = context.space.sample(context.rng) if self.x is None else self.x
        if self.probes and context.step % 3 == 1:
            return mt.Example(x, probe=True)
        return mt.Example(x, context.rng.choice([-1, 1]))


def filtered(steps=12, runs=1, shows=None, assumes=None, assumed_noise=0.0, **problem):
    """A Kalman filter along a run; ``problem`` goes to the problem and its channel."""
    teacher = mt.Teacher(mt.observers.Kalman(assumed_noise), shows or Shows(), **assumes or {})
    return mt.simulate(problems.problem(**problem), teacher, steps, runs=runs, rng=1)


def stopping_early():
    """Runs of different lengths, the first of which takes no step."""
    problem = problems.problem(problems.pool(), rate=0.3, loss_probability=0.2)
    starts = problem.target + np.outer([0, 0.4, 0.8], [1, -0.5, 0.3])
    result = mt.simulate(problem, mt.teachers.smtl_f(), 30, initial=starts, tolerance=0.2, rng=0)
    assert 0 == result.lengths[0] < result.lengths[1] != result.lengths[2] < 30
    return result
