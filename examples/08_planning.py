# %% [markdown]
# # Lab 8: greedy against optimal control
#
# The papers' teachers choose the example that helps most *now*. A control engineer asks instead
# which *sequence* leaves the least error at its end. In this lab you see why the two differ, how
# much planning gains, and what it costs.
#
# The problem is the SMTL paper's: a bias and two weights, and examples $x = (1, x_1, x_2)$ from a
# box. The learner is twice as fast as there, to keep the lab short. To begin with, both teachers
# can read its weights.

# %%
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np

import mtcontrol as mt
from mtcontrol.controllers import Greedy, Planner
from mtcontrol.observers import Kalman, OpenLoop

problem = mt.Problem(
    learner=mt.QuadraticLearner(rate=0.02),
    target=[0.0, 0.43, -0.47],
    examples=mt.Box(-2.5, 2.5, dim=3, bias=True),
    prior=mt.Gaussian(np.zeros(3), np.eye(3) / 3),
    channel=mt.Channel(noise_variance=1e-3),
)
start = np.array([-0.2, -0.8, -0.9])

greedy = mt.simulate(problem, mt.teachers.omniscient(), 100, initial=start, tolerance=0.01)
planned = mt.minimum_time(problem, start, 0.01)
print(f"examples to an error of 0.01: greedy {greedy.lengths[0]}, planned {planned.steps}")

race = {"greedy": greedy, "planned": planned}
figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
mt.plots.paths(race, ax=left)
mt.plots.curves({n: r.error[:, : r.lengths[0] + 1] for n, r in race.items()}, "error", ax=right)
plt.show()

# %% [markdown]
# ## Why the detour wins
#
# With the residual $\rho = y - \hat\theta^\top x$ and $y^2 = 1$, a step changes
# $\|\hat\theta\|^2$ by
#
# $$2\tau\rho y - \tau(2 - \tau\|x\|^2)\rho^2 \;\le\; \frac{\tau}{2 - \tau\|x\|^2}.$$
#
# So weights can shrink fast, but can only grow slowly. Greedy takes the quick gain that shrinking
# offers, and must then crawl back out to the target. The plan goes round the origin, and keeps the
# length that it will need.
#
# The planner finds this by gradient descent on the whole sequence. One pass forward in time gives
# the final error, and one pass backward, the *adjoint*, gives its gradient in every example.
#
# **Exercise 1.** Find greedy's shortest weights. By the bound above, how many examples would *any*
# teacher need from there? Compare that with what greedy took, and with the whole plan.

# %%
# Solution
lengths = np.linalg.norm(greedy.states[0], axis=1)
rate, longest = problem.learner.rate, problem.examples.max_squared_norm
to_regain = (np.linalg.norm(problem.target) - 0.01) ** 2 - lengths.min() ** 2
needed, taken = to_regain * (2 - rate * longest) / rate, greedy.lengths[0] - lengths.argmin()
print(f"from step {lengths.argmin()}: at least {needed:.1f} more, and greedy took {taken}")
assert planned.steps < needed <= taken

# %% [markdown]
# ## Without seeing the learner
#
# `Planner(horizon)` minimises the *expected* squared error after `horizon` examples, so it also
# works for a teacher that knows only the prior. No such teacher can pass the limit R3 of the
# proofs' ledger: an example shrinks the volume of the teacher's uncertainty by $1 - \tau\|x\|^2$ at
# best.

# %%
blind = {
    "greedy": mt.Teacher(OpenLoop(), Greedy()),
    "planned": mt.Teacher(OpenLoop(), Planner(100)),
}
comparison = mt.compare(problem, blind, 100, runs=20, rng=0)
print(comparison)
mt.analysis.certify(problem).plot(comparison)
plt.show()

# %% [markdown]
# **Exercise 2.** The plan is a bet on its horizon. If the lesson is cut short, was it worth it?
# From `expected_squared_error`, find the last step at which the planner is behind.

# %%
# Solution
expected = {name: result.expected_squared_error[0] for name, result in comparison.items()}
behind = np.flatnonzero(expected["planned"] > expected["greedy"])
print(f"behind at {len(behind)} of 100 steps, the last being step {behind[-1]}")
assert 50 < behind[-1] < 100

# %% [markdown]
# **Exercise 3.** The plan is also a bet on the model. Let the true learner be 10% faster than the
# teacher assumes (`Teacher` takes the assumed `learner=`). By what factor does each teacher's final
# error grow?

# %%
# Solution
faster = replace(problem, learner=mt.QuadraticLearner(rate=0.022))
mistaken = {name: replace(teacher, learner=problem.learner) for name, teacher in blind.items()}
wrong = mt.compare(faster, mistaken, 100, runs=20, rng=0)
growth = {n: wrong[n].error[:, -1].mean() / comparison[n].error[:, -1].mean() for n in blind}
print({name: round(float(factor), 2) for name, factor in growth.items()})
assert growth["planned"] > growth["greedy"]

# %% [markdown]
# ## Closing the loop
#
# With a Kalman observer the planner is a model-predictive controller. It teaches greedily while
# its belief is wide, then plans, and revises the plan as scores arrive. The start is the same, but
# the teacher no longer knows it. Watch the ellipse collapse first, and the paths part after that.

# %%
listening = {"greedy": mt.teachers.smtl_f(), "planned": mt.Teacher(Kalman(), Planner(25))}
loop = mt.compare(problem, listening, 25, initial=start, rng=0)
print(loop)

plt.rcParams["animation.html"] = "jshtml"  # A notebook then shows the animation as a player.
animation = mt.plots.animate(loop)
plt.gcf().canvas.draw()  # An animation starts when its figure is first drawn.
plt.show()
animation  # noqa: B018
