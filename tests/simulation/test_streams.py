"""Each block, each call and each member has random numbers of its own."""

from dataclasses import dataclass, field

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mtcontrol as mt
from tests.support import problems


@dataclass
class Drawing:
    """An observer and a controller that note their draws."""

    draws: list = field(default_factory=list)
    measures = "score"

    def note(self, context):
        # The second selection must go on where the first has left off.
        self.draws += [context.select(k).rng.random() for k in [*range(len(context.run))] * 2]

    def init(self, measurement, context):
        self.note(context)
        return mt.Belief()

    def step(self, belief, examples, measurement, context):
        if not np.isnan(measurement).all():
            self.note(context)
        return belief


@dataclass
class Choosing:
    draws: list = field(default_factory=list)

    def init(self, belief, context):
        self.draws.append(context.rng.random())

    def step(self, belief, memory, context):
        self.draws.append(context.rng.random())
        return mt.Example([1, 0, 0], 1), None


ROOM = mt.Classroom([mt.QuadraticLearner(0.05)] * 2)


@pytest.mark.parametrize("options", [{}, {"delay": 2}, {"learner": ROOM}])
def test_no_two_calls_get_the_same_numbers(options):
    observer, controller = Drawing(), Choosing()
    mt.simulate(problems.problem(**options), mt.Teacher(observer, controller), 5, runs=2, rng=0)
    draws = observer.draws + controller.draws
    assert len(set(draws)) == len(draws) >= 28


def test_a_controllers_steps_draw_what_they_always_did():
    controller = Choosing()
    mt.simulate(problems.problem(), mt.Teacher(controller=controller), 3, rng=7)
    seeds = [np.random.SeedSequence(7, spawn_key=(0, 6, step)) for step in range(3)]
    assert controller.draws[1:] == [np.random.default_rng(seed).random() for seed in seeds]


@dataclass(frozen=True, kw_only=True, eq=False)
class Ensemble(mt.Belief):
    particles: np.ndarray


def test_an_ensemble_that_diffuses_has_the_variances_of_a_random_walk():
    class Diffusing:
        measures, batched = "nothing", False

        def init(self, measurement, context):
            return self.belief(context.rng.normal(size=20_000))

        def step(self, belief, example, measurement, context):
            return self.belief(belief.particles + context.rng.normal(size=20_000))

        def belief(self, particles):
            return Ensemble(particles=particles, estimates={"variance": particles.var()})

    teacher = mt.Teacher(Diffusing(), mt.controllers.Random())
    result = mt.simulate(problems.problem(), teacher, 2, rng=0)
    assert_allclose(result.estimates["variance"][0], [1, 2, 3], rtol=0.04)
