# %% [markdown]
# # Lab 12: one controller for many plants
#
# In a lecture, every learner sees the same example, although each starts somewhere else and learns
# at its own rate. Can one sequence of examples bring all of them to the target? In control theory
# the system to be steered is called the *plant*, and steering many plants with one input is called
# *ensemble control*. You will find that it can be done exactly if the learners' rates all differ.
#
# **You will be able to** choose the best input for a whole class, steer several plants exactly with
# the controllability matrix, and tell a controllable system from one that is only stabilisable.
#
# **You need** lab 1, least squares and determinants. The manual describes classes under
# [learners that are not known](../docs/uncertain.md), and has a [glossary](../docs/glossary.md).
#
# **Time:** about 50 minutes.

# %% [markdown]
# ## Teaching a whole class
#
# A class has $M$ members. Member $m$ is an LMS (least mean squares) learner with the weights
# $\hat\theta_m$ and the learning rate $\tau_m$. The hat follows the paper on which mtcontrol is
# based, and does not mean an estimate: these are the true weights. All members see the same example
# $x$ with the same label $y$, and each takes its own step:
#
# $$\hat\theta_{m,+} = (I - \tau_m xx^\top)\,\hat\theta_m + \tau_m x y.$$
#
# The next cell teaches the target $\theta$ to a class of three. The teacher is SMTL-F, the greedy
# teacher that gets a noisy score from the learner after each example. Here it keeps one Kalman
# filter for each member, and shows the example that most lowers the sum of their expected squared
# errors. The error of the class is the root mean square of the members' errors
# $\|\hat\theta_m - \theta\|$.

# %%
import matplotlib.pyplot as plt
import numpy as np

import mtcontrol as mt
from mtcontrol.course.checks import classroom as check

class_rates = [0.01, 0.03, 0.09]
problem = mt.Problem(
    learner=mt.Classroom([mt.QuadraticLearner(rate) for rate in class_rates]),
    target=np.array([0.0, 0.43, -0.47]),
    examples=mt.Box(-2.5, 2.5, dim=3, bias=True),
    prior=mt.Gaussian(np.zeros(3), np.eye(3) / 3),
    channel=mt.Channel(noise_variance=1e-3),
)
teachers = {"SMTL-F": mt.teachers.smtl_f(), "random examples": mt.teachers.random()}
results = mt.compare(problem, teachers, steps=80, runs=10, rng=0)

members = {f"rate {rate}": results["SMTL-F"].member(m) for m, rate in enumerate(class_rates)}
_, axes = plt.subplots(1, 2, figsize=(11, 4), sharey=True, layout="constrained")
results.plot(ax=axes[0]).set_title("The class")
mt.Comparison(members).plot(ax=axes[1]).set_title("Each member, under SMTL-F")
plt.show()

# %% [markdown]
# The teacher beats random examples, but the slowest member sets the pace: at the end, most of the
# class's error is that member's.
#
# ## The best single label
#
# The rest of the lab takes the simplest class. Each member has one weight, the example is always
# $x = 1$, and the label may be any real number. The teacher knows all of the weights and rates. A
# member's step is then
#
# $$\hat\theta_{m,+} = (1 - \tau_m)\,\hat\theta_m + \tau_m y.$$
#
# A greedy teacher chooses the label that minimises the sum of the squared errors after this step,
#
# $$\sum_{m=1}^M \big((1 - \tau_m)\,\hat\theta_m + \tau_m y - \theta\big)^2.$$

# %% [markdown]
# ## Exercise 1
#
# Define `best_label(rates, weights, target)`, which returns the label that minimises this sum.
# `rates` and `weights` are arrays with an entry for each member, and `target` is the number
# $\theta$.


# %%
def best_label(rates, weights, target):
    ### BEGIN SOLUTION
    return rates @ (target - (1 - rates) * weights) / (rates @ rates)
    ### END SOLUTION


# %% points=2
check.is_best_for_the_class(best_label)
### BEGIN HIDDEN TESTS
# Four slow members who are all alike reach the target in one step, given a large enough label.
assert np.allclose(best_label(np.full(4, 0.01), np.zeros(4), 2.0), 200)
### END HIDDEN TESTS

# %% [markdown]
# ### Question 1
#
# Taught alone, member $m$ would wish for the label $y_m = \hat\theta_m + (\theta -
# \hat\theta_m)/\tau_m$, which takes it straight to the target. Write your label as a weighted mean
# of these wishes. Whose wish counts most, and why?

# %% [markdown] points=1
# **Model answer.** After the label $y$, member $m$ has the error $\tau_m(y - y_m)$. The sum of the
# squares is least at $y = \sum_m \tau_m^2 y_m / \sum_m \tau_m^2$. Each wish is weighted by the
# square of the member's rate, so that of the fastest learner counts most. A label that does not
# suit a fast learner throws it far off, whereas a slow learner hardly moves on any one label.

# %% [markdown]
# ## Steering everyone exactly
#
# One label cannot suit everyone, but a sequence of labels can. Stack the members' weights into one
# vector $z$. The class is then a linear system with $M$ states and one input:
#
# $$z_{k+1} = Fz_k + By_k, \qquad F = \operatorname{diag}(1 - \tau_1, \dots, 1 - \tau_M), \qquad
# B = (\tau_1, \dots, \tau_M)^\top.$$
#
# The numbers $p_m = 1 - \tau_m$ are its *poles*. Applying the step $M$ times gives
#
# $$z_M = F^M z_0 + \begin{pmatrix}F^{M-1}B & \cdots & FB & B\end{pmatrix}
# \begin{pmatrix}y_0\\ \vdots\\ y_{M-1}\end{pmatrix}.$$
#
# The $M \times M$ matrix in this equation is the *controllability matrix*. If it is invertible, $M$
# labels can take the system from any state to any other, and the system is called *controllable*.
# If it is not, further labels do not help: by the Cayley-Hamilton theorem, $F^MB$ and all later
# columns are combinations of those that it already has.

# %% [markdown]
# ## Exercise 2
#
# Define `exact_labels(rates, weights, target)`, which returns $M$ labels after which the weight of
# every member equals `target`. Return them in the order in which they are shown. The class may have
# any size, and its rates are positive and all different.


# %%
def exact_labels(rates, weights, target):
    ### BEGIN SOLUTION
    poles, M = 1 - rates, len(rates)
    controllability = np.column_stack([poles**k * rates for k in reversed(range(M))])
    return np.linalg.solve(controllability, target - poles**M * weights)
    ### END SOLUTION


# %% points=3
check.brings_everyone_to_the_goal(exact_labels)
### BEGIN HIDDEN TESTS
five_rates, five_weights = np.linspace(0.1, 0.5, 5), np.array([1.0, -1, 2, 0, 3])
for label in np.ravel(exact_labels(five_rates, five_weights.copy(), 0.5)):
    five_weights = five_weights - five_rates * (five_weights - label)
assert np.allclose(five_weights, 0.5, atol=1e-4)
### END HIDDEN TESTS

# %% [markdown]
# ### Question 2
#
# Write down the controllability matrix for two members, and its determinant. What happens to the
# labels as the two rates draw close, if the members start from different weights? You may add a
# cell and try it.

# %% [markdown] points=1
# **Model answer.** The matrix has the rows $(\tau_1 p_1,\ \tau_1)$ and $(\tau_2 p_2,\ \tau_2)$, and
# its determinant is $\tau_1\tau_2(\tau_2 - \tau_1)$. As the rates draw close, it becomes singular,
# and the labels grow like $1/(\tau_2 - \tau_1)$. The two members respond almost alike, so it takes
# huge labels of opposite signs to close the gap between them. For example, take the weights 1 and
# $-1$, the target 0, and $\tau_1 = 0.5$. The first label is about $-8$ for $\tau_2 = 0.6$, about
# $-97$ for $0.51$, and about $-997$ for $0.501$.

# %% [markdown]
# ## Exercise 3
#
# Find two learners that no labels bring to the weight 0 at the same time, in any finite number of
# steps. Define `stuck_rates` and `stuck_weights`, each a list of two numbers. Both rates must lie
# between 0.1 and 0.9.

# %%
### BEGIN SOLUTION
stuck_rates, stuck_weights = [0.2, 0.2], [1.0, -1.0]
### END SOLUTION

# %% points=1
check.cannot_be_steered(stuck_rates, stuck_weights)

# %% [markdown]
# ### Question 3
#
# A system is *stabilisable* if, from every start, some sequence of inputs makes its state tend to
# 0. The state need not reach 0. Can the teacher make the weights of both of your learners tend to
# 0?

# %% [markdown] points=1
# **Model answer.** Yes. The two have the same rate $\tau$, so the label cancels from the difference
# of their weights, which is multiplied by $1 - \tau$ in every step. No label affects that
# difference, and it never becomes exactly 0, so the pair is not controllable. But it dies away by
# itself, since $|1 - \tau| < 1$. With the label 0 in every step, both weights tend to 0, so the
# pair is stabilisable.
