"""A small sweep with a controller of a user's, as source that can be edited or sent."""

import pandas

STUDY = """
import os
import mtcontrol as mt
from tests.support import problems

class Wandering:
    def choose(self, belief, context):
        if os.environ.get("DIE_AT") == f"{context.noise_variance} {context.seed}":
            os._exit(9)
        return context.space.example(context.rng.integers(len(context.space)), 1)

def problem(noise):
    return problems.problem(problems.pool(dim=12), noise_variance=noise)

def study(**options):
    teachers = {"SMTL-F": mt.teachers.smtl_f(), "own": mt.Teacher(controller=Wandering())}
    grid = {"noise": [0.01, 0.5]}
    return mt.sweep(problem, teachers, 8, grid=grid, seeds=[0, 1], runs=2, **options)
"""


def study(source=STUDY, **options):
    names = {"__name__": "__main__"}
    exec(source, names)
    return names["study"](**options)


def assert_equal_sweeps(one, other):
    frames = (each.to_frame(vectors=True) for each in (one, other))
    pandas.testing.assert_frame_equal(*frames, check_exact=True)
