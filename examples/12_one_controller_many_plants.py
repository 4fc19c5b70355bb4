# %% [markdown]
# # Lab 12: one controller for many plants
#
# A lecture is one input to many learners. Each has its own start and its own rate $\tau_m$, and all
# see the same example:
#
# $$\hat\theta_{m,+} = (I - \tau_m xx^\top)\,\hat\theta_m + \tau_m y x.$$
#
# Stacked, they are one large system with a single input. In control theory this is called ensemble
# control.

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

# %% [markdown]
# ## Teaching the whole class
#
# The teacher keeps a Kalman filter for each member, and shows the example that lowers the sum of
# their expected squared errors most. The class's error is the root mean square over its members.

# %%
teachers = {"SMTL-F": mt.teachers.smtl_f(), "random": mt.teachers.random()}
results = mt.compare(problem, teachers, steps=80, runs=10, rng=0)
print(results)

members = {f"rate {rate}": results["SMTL-F"].member(m) for m, rate in enumerate(class_rates)}
_, axes = plt.subplots(1, 2, figsize=(11, 4), sharey=True, layout="constrained")
results.plot(ax=axes[0]).set_title("The class")
mt.Comparison(members).plot(ax=axes[1]).set_title("Each member, under SMTL-F")
plt.show()

# %% [markdown]
# The slowest member sets the pace. In the exercises each learner has one weight, the example is
# always $x = 1$, and a label may be any real number.

# %% [markdown]
# ## Exercise 1
#
# Define `best_label(rates, weights, goal)`, the label that makes the sum of the members' squared
# errors least after one step. Whose wish counts most?


# %%
def best_label(rates, weights, goal):
    ### BEGIN SOLUTION
    # Least squares. Each member's own best label is weighted by the square of its rate.
    return rates @ (goal - (1 - rates) * weights) / (rates @ rates)
    ### END SOLUTION


# %% points=2
check.is_best_for_the_class(best_label)

# %% [markdown]
# ## Exercise 2
#
# One input can steer $m$ learners of different rates exactly. Define
# `exact_labels(rates, weights, goal)`, which returns $m$ labels after which every member's weight
# is `goal`. Write down the controllability matrix. What happens to the labels as two rates draw
# close?


# %%
def exact_labels(rates, weights, goal):
    ### BEGIN SOLUTION
    # This is Vandermonde's matrix in the poles. It nears singularity, and the labels grow.
    poles, steps = 1 - rates, len(rates)
    controllability = rates[:, None] * np.vander(poles, steps)
    return np.linalg.solve(controllability, goal - poles**steps * weights)
    ### END SOLUTION


# %% points=3
check.brings_everyone_to_the_goal(exact_labels)

# %% [markdown]
# ## Exercise 3
#
# Find two learners that no labels at all bring to the weight 0 together, in any number of steps.
# Define `stuck_rates` and `stuck_weights`, of two numbers each, with both rates from 0.1 to 0.9.
# Can the teacher still make both errors tend to 0?

# %%
### BEGIN SOLUTION
# With one rate, their difference ignores the labels. It dies away by itself, so the pair is not
# controllable, but it is stabilisable.
stuck_rates, stuck_weights = [0.2, 0.2], [1.0, -1.0]
### END SOLUTION

# %% points=1
check.cannot_be_steered(stuck_rates, stuck_weights)
