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

import matplotlib.pyplot as plt
import numpy as np

import mtcontrol as mt
from mtcontrol.controllers import Greedy, Planner
from mtcontrol.course.checks import planning as check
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
# The plan is a bet on its horizon: if the lesson is cut short, greedy was the better teacher.

# %%
expected = {name: result.expected_squared_error[0] for name, result in comparison.items()}
behind = np.flatnonzero(expected["planned"] > expected["greedy"])
print(f"the planner is behind at {len(behind)} of 100 steps, the last being step {behind[-1]}")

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

# %% [markdown]
# ## Exercise 1
#
# Define `fewest_examples(length, goal, rate, longest)`: the least whole number of examples in
# which, by the bound in "Why the detour wins", $\|\hat\theta\|$ can get from `length` to at least
# `goal`. No example has $\|x\|^2$ above `longest`. Apply it to greedy's shortest weights in
# `greedy.states[0]`, and compare with the length of the whole plan.


# %%
def fewest_examples(length, goal, rate, longest):
    ### BEGIN SOLUTION
    # The bound is on the square, and is greatest for the longest example. From greedy's shortest
    # weights, any teacher needs more examples than the whole plan has.
    return max(0, int(np.ceil((goal**2 - length**2) * (2 - rate * longest) / rate)))
    ### END SOLUTION


# %% points=1
check.counts_by_the_bound(fewest_examples)

# %% [markdown]
# ## Exercise 2
#
# Write the adjoint pass. A learner starts at `start`, and learns the rows of `X`, of shape $(N,
# d)$, with the labels `y`. Define `gradient(start, X, y, rate, target)`, the derivative of $J =
# \|\hat\theta_N - \theta\|^2$ in every entry of `X`, with the shape of `X`. Go forward once, and
# then carry $\lambda_k = \partial J/\partial\hat\theta_k$ backward.


# %%
def gradient(start, X, y, rate, target):
    ### BEGIN SOLUTION
    # θ̂₊ = θ̂ + τρx with ρ = y − θ̂ᵀx. So ∂J/∂x = τρλ₊ − τ(λ₊ᵀx)θ̂, and λ = Fλ₊.
    states = [start]
    for x, label in zip(X, y, strict=True):
        states.append(states[-1] + rate * (label - states[-1] @ x) * x)
    costate, slopes = 2 * (states[-1] - target), np.zeros_like(X)
    for k in reversed(range(len(X))):
        residual, along = y[k] - states[k] @ X[k], costate @ X[k]
        slopes[k] = rate * (residual * costate - along * states[k])
        costate = costate - rate * along * X[k]
    return slopes
    ### END SOLUTION


# %% points=3
check.is_the_gradient(gradient)

# %% [markdown]
# ## Exercise 3
#
# The plan is also a bet on the model. Without feedback, a teacher shows the same examples whatever
# the learner's true rate is. Define `final_error(X, y, rate, prior, target)`: the exact
# root-mean-square error after the examples `X` and labels `y`, over learners with that rate who
# start from `prior`, which has a `mean` and a `covariance`.
#
# Then plot it against the true rate, from 20% below the assumed one to 20% above, for
# `examples[0]` and `labels[0]` of both results in `comparison`. Does a faster learner end nearer
# the target or further from it? Is the answer the same for both teachers?


# %%
def final_error(X, y, rate, prior, target):
    ### BEGIN SOLUTION
    # The mean and the covariance go through the linear system, and M = ‖μ − θ‖² + tr C. Under
    # greedy's examples a learner that is 10% faster ends *nearer* the target, as it gets further
    # along the same slow way. The plan is tuned to land on the target at the assumed rate, so
    # there its error grows.
    mean, C = prior.mean, prior.covariance
    for x, label in zip(X, y, strict=True):
        F = np.eye(len(x)) - rate * np.outer(x, x)
        mean, C = F @ mean + rate * label * x, F @ C @ F.T
    return np.sqrt(np.sum((mean - target) ** 2) + np.trace(C))
    ### END SOLUTION


# %% points=2
check.is_the_final_error(final_error)
