# %% [markdown]
# # Lab 13: testing a controller by its properties
#
# A test with one worked example checks what its author thought of. A property test states what must
# hold for every input, and lets the computer look for one that breaks it. The library Hypothesis
# draws the inputs, and shrinks a failing one until it is small enough to understand.

# %%
import numpy as np
from hypothesis import find, given, settings
from hypothesis import strategies as st

import mtcontrol as mt
from mtcontrol import testing
from mtcontrol.course.checks import properties as check

quickly = settings(max_examples=25, deadline=None, derandomize=True, phases=["generate", "shrink"])

# %% [markdown]
# ## A property
#
# The greedy teacher claims to show the best example there is. So no other example may leave a lower
# expected squared error, whatever the problem. `mt.testing` has strategies that draw both. The test
# is silent when it finds nothing.


# %%
def error_after(problem, example):
    """‖μ⁻ − θ‖² + tr C⁻, from the prior."""
    x, rate, prior = example.x, problem.learner.rate, problem.prior
    F = np.eye(len(x)) - rate * np.outer(x, x)
    miss = F @ prior.mean + rate * example.y * x - problem.target
    return miss @ miss + np.trace(F @ prior.covariance @ F)


@quickly
@given(testing.problems(kinds=["ball", "pool"]), st.data())
def test_no_example_beats_the_greedy_one(problem, data):
    greedy = mt.teachers.smtl().start(problem).ask()
    other = data.draw(testing.examples(problem.examples))
    assert error_after(problem, greedy) <= error_after(problem, other) + 1e-9


test_no_example_beats_the_greedy_one()

# %% [markdown]
# ## A contract
#
# Some properties are owed by every block: the right shapes, no change to its arguments, the same
# result from the same seed, and runs that do not affect each other. One call tests them all. This
# controller works on all runs at once, and looks right on a single one.


# %%
class Hasty:
    """Shows the error's direction at unit length, or the nearest that the space allows."""

    batched = True

    def step(self, belief, memory, context):
        error = context.target - belief.mean
        x = context.space.project(error / (np.linalg.norm(error) + 1e-12))
        return mt.Examples(x, np.ones(len(x))), memory


try:
    testing.check_controller(Hasty(), problem=testing.problems(kinds=["ball", "box"]))
except testing.ContractError as failure:
    print(failure)

# %% [markdown]
# ## Exercise 1
#
# Find the fault. Define `mended`, a controller that does what `Hasty` does when there is one run,
# and that keeps the contract.


# %%
### BEGIN SOLUTION
class Mended:
    batched = True

    def step(self, belief, memory, context):
        error = context.target - belief.mean
        length = np.linalg.norm(error, axis=-1, keepdims=True)  # Hasty's was over all the runs.
        x = context.space.project(error / (length + 1e-12))
        return mt.Examples(x, np.ones(len(x))), memory


mended = Mended()
### END SOLUTION

# %% points=2
check.keeps_the_contract(mended, Hasty)

# %% [markdown]
# ## Exercise 2
#
# How good is a test? Plant faults, and see whether it finds them. A function
# `correct(mean, C, x, score, variance)` is meant to be the Kalman filter's correction by the score
# $x^\top\hat\theta + w$, and returns the new mean and covariance. Define
# `test_correction(correct)`, which raises an `AssertionError` if that function is faulty, and
# nothing if it is right. It is tried on two right filters and on four faulty ones. Try to do
# without a filter of your own: what must be true of $C^{-1}$ and of $C^{-1}\mu$ afterwards?


# %%
def test_correction(correct):
    ### BEGIN SOLUTION
    @quickly
    @given(testing.beliefs(dim=2), testing.examples(mt.Ball(3, 2)), st.sampled_from([0.5, 2.0]))
    def information_adds_up(belief, example, variance):
        x, score, before = example.x, 1.5, np.linalg.inv(belief.covariance)
        mean, C = correct(belief.mean, belief.covariance, x, score, variance)
        after = before + np.outer(x, x) / variance
        assert np.allclose(after @ C, np.eye(2))
        assert np.allclose(after @ mean, before @ belief.mean + x * score / variance)

    information_adds_up()
    ### END SOLUTION


# %% points=3
check.finds_the_planted_faults(test_correction)

# %% [markdown]
# ## Exercise 3
#
# A plausible property: the greedy teacher's first example never raises the expected squared error.
# It is false. Define `harmful`, a problem with a quadratic learner and $\tau\|x\|^2 \le 2$ on which
# it fails. `find(strategy, condition)` returns a small value that meets a condition. Then explain
# what it found.

# %%
### BEGIN SOLUTION
# Where x = 0 is not allowed and the target fits no example, a learner near it can only be moved
# away.
harmful = find(
    testing.problems(dim=1, kinds="pool"),
    lambda p: np.diff(mt.simulate(p, mt.teachers.smtl(), 1).expected_squared_error).item() > 0.01,
    settings=settings(quickly, max_examples=500),
)
### END SOLUTION

# %% points=2
check.is_a_counterexample(harmful)
