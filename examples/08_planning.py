# %% [markdown]
# # Lab 8: greedy against optimal control
#
# A *greedy* teacher chooses the example that helps most now. A control engineer asks instead which
# whole sequence of examples leaves the least error at its end, and that is *optimal control*. In
# this lab you see why the two answers differ, how a sequence can be planned, and what a plan risks.
#
# **You will be able to** explain why a plan can beat the greedy teacher, compute the gradient of
# the final error with respect to each example by the adjoint method, and measure how much a plan
# depends on its model.
#
# **You need** labs 0, 2 and 3, and the chain rule for vectors. The manual describes
# [the planner](../docs/planning.md).
#
# **Time:** about 80 minutes.

# %% [markdown]
# ## A race
#
# The learner's weights are $\hat\theta$, and the target is $\theta$. The hat follows the paper on
# which this course is based, and does not mean an estimate: $\hat\theta$ is the true state. On an
# example $x$ with the label $y = \pm 1$, the LMS learner (least mean squares) takes the step
#
# $$\hat\theta_+ = \hat\theta + \tau\rho x = F\hat\theta + \tau yx, \qquad
#   \rho = y - \hat\theta^\top x, \qquad F = I - \tau xx^\top.$$
#
# The subscript $+$ means "after the step", $\tau$ is the learning rate, and the *residual* $\rho$
# is the amount by which the learner misses the label. The examples are $x = (1, x_1, x_2)$, with
# $|x_1|, |x_2| \le 2.5$.
#
# We first race two teachers that can see the weights. One is greedy. The other follows a plan from
# `mt.minimum_time`, which searches for the shortest sequence that brings the error
# $\|\hat\theta - \theta\|$ down to 0.01. The left panel shows the two paths of the last two
# weights, and the numbers along them count the examples.

# %%
import matplotlib.pyplot as plt
import numpy as np

import mtcontrol as mt
from mtcontrol.controllers import Greedy, Planner
from mtcontrol.course.checks import planning as check
from mtcontrol.observers import Kalman, OpenLoop

problem = mt.Problem(
    learner=mt.QuadraticLearner(rate=0.04),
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
errors = {name: result.error[:, : result.lengths[0] + 1] for name, result in race.items()}
_, (left, right) = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
mt.plots.paths(race, ax=left)
mt.plots.curves(errors, r"error $\|\hat\theta - \theta\|$", ax=right)
right.locator_params(axis="x", integer=True)
plt.show()

# %% [markdown]
# ## Why the plan wins
#
# Look at the length of the weights. Since $\hat\theta^\top x = y - \rho$, one step changes its
# square by
#
# $$\|\hat\theta_+\|^2 - \|\hat\theta\|^2 = 2\tau\rho\,\hat\theta^\top x + \tau^2\rho^2\|x\|^2
#   = 2\tau\rho y - \tau(2 - \tau\|x\|^2)\rho^2.$$
#
# For $\tau\|x\|^2 < 2$ this is a parabola in $\rho$ that opens downwards. It can be very negative,
# but its top, with $y^2 = 1$, gives the bound
#
# $$\|\hat\theta_+\|^2 - \|\hat\theta\|^2 \le \frac{\tau}{2 - \tau\|x\|^2}.$$
#
# So the weights can shrink quickly, but can grow only slowly. The greedy teacher takes the quick
# gain that shrinking offers, and must then lengthen the weights again in many small steps. The plan
# lowers the error more slowly at first, but stays away from the origin, so its weights keep the
# length that they will need.

# %%
lengths = np.linalg.norm(greedy.states[0, : greedy.lengths[0] + 1], axis=1)
print(f"greedy's weights are shortest after {lengths.argmin()} examples: {lengths.min():.3f}")
print(f"the plan's shortest weights: {np.linalg.norm(planned.states[0], axis=1).min():.3f}")
print(f"the target's length: {np.linalg.norm(problem.target):.3f}")
print(f"the greatest ‖x‖² in the box: {problem.examples.max_squared_norm}")

# %% [markdown]
# ## Exercise 1
#
# Define `fewest_examples(length, goal, rate, longest)`. It returns the least whole number of
# examples in which the bound above allows $\|\hat\theta\|$ to get from `length` to at least `goal`.
# That number is 0 if the weights are long enough already. `rate` is $\tau$, and no example has
# $\|x\|^2$ above `longest`.


# %%
def fewest_examples(length, goal, rate, longest):
    ### BEGIN SOLUTION
    # The bound is on the square, and is greatest for the longest example.
    return max(0, int(np.ceil((goal**2 - length**2) * (2 - rate * longest) / rate)))
    ### END SOLUTION


# %% points=1
check.counts_by_the_bound(fewest_examples)
### BEGIN HIDDEN TESTS
# Here one example can add exactly 1 to the square, and reaching the goal exactly is enough.
assert np.allclose(fewest_examples(0.0, 1.0, 1.0, 1.0), 1)
assert np.allclose(fewest_examples(0.5, 0.5, 0.1, 4.0), 0)
### END HIDDEN TESTS

# %% [markdown]
# ### Question 1
#
# Suppose that a perfect teacher took over when the greedy teacher's weights were shortest. By the
# numbers printed above, how many more examples would it need at least to bring the error down to
# 0.01? What does that say about the greedy teacher's first few examples?

# %% [markdown] points=1
# **Model answer.** An error of 0.01 needs a length of at least $0.637 - 0.01 = 0.627$, and
# `fewest_examples(0.284, 0.627, 0.04, 13.5)` is 12. The whole plan has only 5 examples. So the
# greedy teacher lost the race in its first three steps, although each was the best possible single
# step. After them, no teacher could have caught up.

# %% [markdown]
# ## How a plan is found
#
# Number the examples $k = 0, \dots, N - 1$. The planner improves a whole sequence by gradient
# descent on the final squared error $J = \|\hat\theta_N - \theta\|^2$, so it needs the gradient of
# $J$ with respect to each example. The *adjoint method*, which machine learning calls
# backpropagation, gets them all from two passes.
#
# The forward pass runs the learner, and stores each $\hat\theta_k$. The backward pass computes the
# *adjoint* $\lambda_k = \partial J/\partial\hat\theta_k$, which says how the final error would
# respond to a small change of the weights at step $k$. The step multiplies such a change by $F_k$,
# so the chain rule gives
#
# $$\lambda_N = 2(\hat\theta_N - \theta), \qquad \lambda_k = F_k^\top\lambda_{k+1}.$$
#
# The example $x_k$ enters the step $\tau\rho_k x_k$ twice: directly, and through
# $\rho_k = y_k - \hat\theta_k^\top x_k$. A small change $\delta$ of it therefore changes
# $\hat\theta_{k+1}$ by $\tau\rho_k\delta - \tau(\hat\theta_k^\top\delta)\,x_k$. The inner product
# of that with $\lambda_{k+1}$ is the change of $J$, and so
#
# $$\frac{\partial J}{\partial x_k}
#   = \tau\rho_k\lambda_{k+1} - \tau(\lambda_{k+1}^\top x_k)\,\hat\theta_k.$$

# %% [markdown]
# ## Exercise 2
#
# Define `gradient(start, X, y, rate, target)`. A learner starts at `start`, and learns the rows of
# `X`, an array of shape $(N, d)$, with the labels `y`. The function returns the derivative of $J$
# with respect to each entry of `X`, as an array of the same shape. The labels may be any real
# numbers, since the planner lets them vary while it searches.


# %%
def gradient(start, X, y, rate, target):
    ### BEGIN SOLUTION
    states = [start]
    for x, label in zip(X, y, strict=True):
        states.append(states[-1] + rate * (label - states[-1] @ x) * x)
    adjoint, slopes = 2 * (states[-1] - target), np.zeros(X.shape)
    for k in reversed(range(len(X))):
        residual, along = y[k] - states[k] @ X[k], adjoint @ X[k]
        slopes[k] = rate * (residual * adjoint - along * states[k])
        adjoint = adjoint - rate * along * X[k]
    return slopes
    ### END SOLUTION


# %% points=3
check.is_the_gradient(gradient)
### BEGIN HIDDEN TESTS
# One weight and one step with the label 0.4: J = (0.5·0.4·x − 1)², whose slope at x = 2 is −0.24.
slope = gradient(np.zeros(1), np.array([[2.0]]), np.array([0.4]), 0.5, np.ones(1))
assert np.allclose(slope, -0.24, rtol=1e-3)
### END HIDDEN TESTS

# %% [markdown]
# ### Question 2
#
# The same gradient can be estimated by finite differences: change one entry of `X` a little, and
# run the learner again. How does the work grow with $N$ and $d$ for each of the two methods?

# %% [markdown] points=1
# **Model answer.** One run of the learner takes of the order of $Nd$ operations. Finite differences
# need a run for each of the $Nd$ entries, so their work grows like $N^2d^2$. The adjoint method
# needs one pass forward and one backward, so its work grows like $Nd$, if $F\lambda$ is computed as
# $\lambda - \tau(\lambda^\top x)\,x$. In return it must store the $N$ states.

# %% [markdown]
# ## Planning without seeing the learner
#
# A teacher without feedback knows only the prior, from which the learner's start is drawn. Its
# observer, `OpenLoop`, predicts the mean $\mu$ and the covariance $C$ of the weights at each step,
# and from them the expected squared error $M$:
#
# $$\mu_+ = F\mu + \tau yx, \qquad C_+ = FCF^\top, \qquad
#   M = \|\mu - \theta\|^2 + \operatorname{tr} C.$$
#
# `Planner(horizon)` minimises $M$ after a given number of examples, the *horizon*. The figure also
# has lab 3's two bounds. R1 is guaranteed to the greedy teacher only, and R3 is a limit for every
# teacher without feedback, however far it plans.

# %%
horizon = 45
blind = {
    "greedy": mt.Teacher(OpenLoop(), Greedy()),
    "planned": mt.Teacher(OpenLoop(), Planner(horizon)),
}
comparison = mt.compare(problem, blind, horizon, runs=20, rng=0)
print(comparison)

expected = {name: result.expected_squared_error[0] for name, result in comparison.items()}
behind = np.sum(expected["planned"] > expected["greedy"])
print(f"the plan's expected error is the greater at {behind} of {horizon} steps")
mt.analysis.certify(problem).plot(comparison)
plt.show()

# %% [markdown]
# The plan wins at its horizon, and is behind at nearly every earlier step. If the lesson had been
# cut short, the greedy teacher would have been the better one.

# %% [markdown]
# ## Exercise 3
#
# A plan also depends on the model. Without feedback, a teacher shows the same examples whatever the
# learner's true rate is, so we can work out what they do to a learner with another rate.
#
# Define `final_error(X, y, rate, prior, target)`. It returns the root-mean-square error $\sqrt M$
# after the examples `X` with the labels `y`, for learners with that rate. They start from `prior`,
# which has a `mean` and a `covariance`. Compute it exactly, without drawing any learners.


# %%
def final_error(X, y, rate, prior, target):
    ### BEGIN SOLUTION
    mean, C = prior.mean, prior.covariance
    for x, label in zip(X, y, strict=True):
        F = np.eye(len(x)) - rate * np.outer(x, x)
        mean, C = F @ mean + rate * label * x, F @ C @ F.T
    return np.sqrt(np.sum((mean - target) ** 2) + np.trace(C))
    ### END SOLUTION


# %% points=2
check.is_the_final_error(final_error)

# %% [markdown]
# ### Question 3
#
# Add a cell that plots `final_error` against the true rate, from 20% below the assumed 0.04 to 20%
# above it. Do so for `examples[0]` and `labels[0]` of both results in `comparison`. Does a faster
# learner end nearer to the target, or further from it? Is the answer the same for both teachers?

# %% [markdown] points=1
# **Model answer.** It is not the same. Under the greedy examples the error falls steadily as the
# rate rises, because a faster learner gets further along the same slow path. The plan is tuned to
# land on the target at the assumed rate. Its error is least near that rate and rises on both sides,
# since a faster learner overshoots. For a learner that is 20% faster, the plan is worse than the
# greedy sequence.

# %% [markdown]
# ## Planning with feedback
#
# The remedy for an uncertain start is to measure and plan again. A controller that keeps revising
# its plan from the latest estimate is called *model-predictive*. With a Kalman observer, `Planner`
# teaches greedily while its belief is wide, then makes a plan, and revises it as scores arrive.
#
# The learner below has the same start as in the race, but neither teacher knows it. In the
# animation, watch the belief's ellipse collapse first, and the two paths part after that.

# %%
listening = {"greedy": mt.teachers.smtl_f(), "planned": mt.Teacher(Kalman(), Planner(16))}
loop = mt.compare(problem, listening, 16, initial=start, rng=0)
print(loop)

plt.rcParams["animation.html"] = "jshtml"  # A notebook then shows the animation as a player.
animation = mt.plots.animate(loop)
plt.gcf().canvas.draw()  # An animation starts when its figure is first drawn.
plt.show()
animation  # noqa: B018
