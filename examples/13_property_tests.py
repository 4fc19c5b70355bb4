# %% [markdown]
# # Lab 13: testing a controller by its properties
#
# How do you know that a controller or a filter is right? A test with one worked example checks only
# the case that its author thought of. A *property test* states what must hold for every input, and
# lets the computer search for an input that breaks it. In this lab you use such tests to find a
# fault in a controller, to catch faulty filters, and to refute a plausible claim.
#
# **You will be able to** write a property test with the library Hypothesis, judge a test by the
# faults that it catches, and search for a counterexample.
#
# **You need** the Kalman filter of lab 2, the controllers of lab 5, and Python's decorators. The
# manual has pages on [testing your blocks](../docs/testing.md) and on
# [writing them](../docs/extending.md).
#
# **Time:** about 70 minutes.

# %%
import numpy as np
from hypothesis import find, given, settings
from hypothesis import strategies as st

import mtcontrol as mt
from mtcontrol import testing
from mtcontrol.course.checks import properties as check

# Try 25 inputs, the same ones each time, with no limit on how long one may take.
quickly = settings(max_examples=25, deadline=None, derandomize=True, phases=["generate", "shrink"])

# %% [markdown]
# ## A property
#
# The teacher believes that the learner's weights $\hat\theta$ have the mean $\mu$ and the
# covariance $C$. The hat follows the paper on which mtcontrol is based, and does not mean an
# estimate: $\hat\theta$ is the true weights. The LMS (least mean squares) learner with the rate
# $\tau$ takes a step on the example $x$ with the label $y$. Its expected squared distance from the
# target $\theta$ is then
#
# $$\mathbb{E}\,\|\hat\theta_+ - \theta\|^2 = \|F\mu + \tau xy - \theta\|^2
# + \operatorname{tr}(FCF^\top), \qquad F = I - \tau xx^\top.$$
#
# The greedy teacher `mt.teachers.smtl()` claims to show the example that makes this least. That is
# a property: whatever the problem, no other example may give a lower value.
#
# In Hypothesis, a *strategy* describes a set of inputs, and the decorator `@given` calls a test on
# many inputs that it draws from strategies. `mt.testing` has strategies for problems, examples and
# beliefs. The examples depend on the problem, so the test below draws one itself, by `data.draw`.
# If an assertion fails, Hypothesis *shrinks* the input: it looks for a simpler one that fails too,
# and reports that. A test that passes is evidence, and not a proof.


# %%
def error_after(problem, example):
    """The expected squared error after this example, for a learner drawn from the prior."""
    x, rate, prior = example.x, problem.learner.rate, problem.prior
    F = np.eye(len(x)) - rate * np.outer(x, x)
    miss = F @ prior.mean + rate * example.y * x - problem.target
    return miss @ miss + np.trace(F @ prior.covariance @ F.T)


@quickly
@given(testing.problems(kinds=["ball", "pool"]), st.data())
def test_no_example_beats_the_greedy_one(problem, data):
    greedy = mt.teachers.smtl().start(problem).ask()
    other = data.draw(testing.examples(problem.examples))
    assert error_after(problem, greedy) <= error_after(problem, other) + 1e-9  # for round-off


test_no_example_beats_the_greedy_one()
print("No counterexample was found.")

# %% [markdown]
# ## A contract
#
# Some properties are required of every controller, and together they are called its *contract*. It
# must return arrays of the right shapes, leave its arguments unchanged, and give the same result
# from the same seed. Also, when a simulation has several independent runs, no run may affect
# another. `testing.check_controller` tests all of these.
#
# The controller below declares `batched = True`, which means that it handles all runs in one call.
# So `belief.mean` has a row for each run, and `step` returns an example for each run. The
# controller looks right when there is only one run, but it breaks the contract.


# %%
class Hasty:
    """Shows the unit vector from the mean towards the target, or the nearest allowed example."""

    batched = True

    def step(self, belief, memory, context):
        direction = context.target - belief.mean
        x = context.space.project(direction / (np.linalg.norm(direction) + 1e-12))
        return mt.Examples(x, np.ones(len(x))), memory


try:
    testing.check_controller(Hasty(), problem=testing.problems(kinds=["ball", "box"]))
except testing.ContractError as failure:
    print(failure)

# %% [markdown]
# ## Exercise 1
#
# In `Hasty`, `context.space.project` replaces each row by the nearest allowed example. `memory` is
# what a controller keeps between steps, and this one keeps nothing. Find the fault, and write a
# class without it. Define `mended`, an object of your class. With one run it must show the same
# examples as `Hasty` does, on any problem, and it must keep the contract.


# %%
### BEGIN SOLUTION
class Mended:
    batched = True

    def step(self, belief, memory, context):
        direction = context.target - belief.mean
        length = np.linalg.norm(direction, axis=-1, keepdims=True)  # Hasty's was over all the runs.
        x = context.space.project(direction / (length + 1e-12))
        return mt.Examples(x, np.ones(len(x))), memory


mended = Mended()
### END SOLUTION

# %% points=2
check.keeps_the_contract(mended, Hasty)
### BEGIN HIDDEN TESTS
# The mean starts at 0, so the first example is the target at unit length, however near that is.
near = mt.Problem(mt.QuadraticLearner(0.1), [0.03, -0.04], mt.Ball(2, dim=2))
assert np.allclose(mt.Teacher(mt.observers.Kalman(), mended).start(near).ask().x, [0.6, -0.8])
### END HIDDEN TESTS

# %% [markdown]
# ## Testing a test
#
# To find out how good a test is, plant faults in the code and see whether the test catches them.
# The code here is the Kalman filter's correction. It takes the prediction $\mu^-, C^-$ and a score
# $s = x^\top\hat\theta_+ + w$, whose noise $w$ has the variance $\sigma^2$. With the innovation
# $\nu$, its variance $S$ and the gain $K$, it computes
#
# $$\nu = s - x^\top\mu^-, \quad S = x^\top C^- x + \sigma^2, \quad K = C^- x/S, \quad
# \mu_+ = \mu^- + K\nu, \quad C_+ = C^- - S\,KK^\top.$$
#
# A test that repeats these formulas may repeat their author's mistake. A better property comes from
# another route to the same result, and here that is Bayes' rule. The density of the new belief is
# proportional to that of the prediction times that of the score. Take $-2$ times the logarithm of
# each, and write $v$ for any value of the weights:
#
# $$(v - \mu_+)^\top C_+^{-1}(v - \mu_+) = (v - \mu^-)^\top (C^-)^{-1}(v - \mu^-)
# + \frac{(s - x^\top v)^2}{\sigma^2} + \text{constant}.$$

# %% [markdown]
# ### Question 1
#
# This equation holds for every $v$, so the terms that are quadratic in $v$ must agree, and so must
# those that are linear. What must therefore be true of $C_+^{-1}$, and of $C_+^{-1}\mu_+$?

# %% [markdown] points=1
# **Model answer.** The quadratic terms give $C_+^{-1} = (C^-)^{-1} + xx^\top/\sigma^2$. The linear
# terms give $C_+^{-1}\mu_+ = (C^-)^{-1}\mu^- + xs/\sigma^2$. The inverse of a covariance is called
# the information, so these say that a score adds its information to that of the prediction. They
# determine $C_+$ and $\mu_+$, and use neither the gain nor the innovation.

# %% [markdown]
# ## Exercise 2
#
# A function `correct(mean, C, x, score, variance)` is meant to take $\mu^-$, $C^-$, $x$, $s$ and
# $\sigma^2$, and to return $\mu_+$ and $C_+$. Define `test_correction(correct)`, which raises an
# `AssertionError` if that function is faulty, and raises nothing if it is right. The check tries
# your test on two right functions and on four faulty ones. Other faults may be tried when your work
# is graded. Do not test only with zeros and ones, as a mean of 0 or a variance of 1 can hide a
# fault.
#
# Inside `test_correction`, you can define a property test and then call it. The strategy
# `testing.beliefs(dim=2)` draws objects with a `mean` and an invertible `covariance`, and
# `testing.examples(mt.Ball(3, dim=2))` draws objects with an `x`. `st.floats(0.5, 2)` draws
# numbers. Compare with `np.allclose`, which allows for round-off.


# %%
def test_correction(correct):
    ### BEGIN SOLUTION
    @settings(quickly, phases=["generate"])  # Nobody reads the failing input, so do not shrink it.
    @given(testing.beliefs(dim=2), testing.examples(mt.Ball(3, dim=2)), st.floats(0.5, 2))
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
### BEGIN HIDDEN TESTS
failures = (AssertionError, ExceptionGroup)  # Hypothesis groups the failures of several asserts.


def takes_the_score_for_the_innovation(mean, C, x, score, variance):
    K = np.dot(C, x) / (np.dot(x, np.dot(C, x)) + variance)
    return mean + K * score, C - np.outer(K, np.dot(x, C))


with np.testing.assert_raises(failures):
    test_correction(takes_the_score_for_the_innovation)
### END HIDDEN TESTS

# %% [markdown]
# ## Searching for a counterexample
#
# Here is a plausible property: the greedy teacher's first example never raises the expected squared
# error. To be fair to the teacher, consider only stable learners, for which $\tau\|x\|^2 \le 2$ on
# every allowed example. The property is false even so.
#
# Hypothesis can search for a counterexample directly. `find(strategy, condition)` returns a simple
# value from the strategy for which the function `condition` returns true. The next cell uses it to
# find a problem whose target is longer than 1. It then prints the expected squared error before and
# after the teacher's first example.

# %%
some_problem = find(testing.problems(), lambda p: np.linalg.norm(p.target) > 1, settings=quickly)
first_step = mt.simulate(some_problem, mt.teachers.smtl(), steps=1, rng=0)
print("The target:", some_problem.target)
print("The expected squared error before and after:", first_step.expected_squared_error[0])

# %% [markdown]
# ## Exercise 3
#
# Define `harmful`, an `mt.Problem` with a stable `mt.QuadraticLearner`, on which the greedy
# teacher's first example raises the expected squared error. You may build it by hand, or search for
# it. All problems from `testing.problems` are stable, and `testing.problems(dim=1, kinds=["pool"])`
# draws ones with one weight and a finite list of examples. A search may need more inputs than 25,
# which `settings(quickly, max_examples=500)` allows. For the question below, print the problem's
# `target` and `prior`, and for such a list also `examples.X` and `examples.y`.


# %%
### BEGIN SOLUTION
def gets_worse(problem):
    before, after = mt.simulate(problem, mt.teachers.smtl(), 1, rng=0).expected_squared_error[0]
    return after > before + 0.01


pools = testing.problems(dim=1, kinds=["pool"])
harmful = find(pools, gets_worse, settings=settings(quickly, max_examples=500))
print("The target:", harmful.target, "and the prior:", harmful.prior)
print("The examples:", harmful.examples.X.ravel(), "and their labels:", harmful.examples.y)
### END SOLUTION

# %% points=2
check.is_a_counterexample(harmful)

# %% [markdown]
# ### Question 2
#
# Explain your counterexample. Why does it not contradict the first property of this lab, and which
# example, if it were allowed, would make the plausible property true?

# %% [markdown] points=1
# **Model answer.** The greedy example is the best of those that are allowed, and the teacher must
# show one. In a counterexample all of them do harm. Typically every allowed example has a label
# $y$ far from $\theta^\top x$, so that it pulls the learner towards other weights than the target.
# The first property says only that no other example does better, and that still
# holds. The example $x = 0$ leaves the learner as it is. Wherever it is allowed, the best example
# is at least as good as doing nothing, and cannot raise the expected squared error.
