# %% [markdown]
# # Lab 5: your own controller, and the loop in python-control
#
# A teacher has two parts. Its *observer* estimates the learner's weights, and its *controller*
# chooses the next example from that estimate. In this lab you write a controller and compare it
# with the greedy one. You then wire teacher and learner together as a block diagram in
# python-control, and change the link between them.
#
# **You will be able to** write a controller for the library, design one that needs no feedback, and
# add a block of your own to a python-control loop.
#
# **You need** labs 0 to 2, and Python classes. The manual explains
# [how to write a block](../docs/extending.md), and
# [the loop in python-control](../docs/python-control.md).
#
# **Time:** about 75 minutes.

# %% [markdown]
# ## The problem
#
# The learner's weights are $\hat\theta$, and the target is $\theta$. The hat follows the paper on
# which this course is based, and does not mean an estimate: $\hat\theta$ is the true state. On an
# example $x$ with the label $y = \pm 1$, the LMS learner (least mean squares) takes a step with the
# learning rate $\tau$, and then reports a *score* $s$ with noise $w$ of variance $\sigma^2$:
#
# $$\hat\theta_+ = F\hat\theta + \tau xy, \qquad F = I - \tau xx^\top, \qquad
#   s = x^\top\hat\theta_+ + w.$$
#
# The subscript $+$ means "after the step". This time the examples come from a *ball*: the teacher
# may show any $x$ with $\|x\| \le 2$.

# %%
from dataclasses import replace

import control
import matplotlib.pyplot as plt
import numpy as np

import mtcontrol as mt
from mtcontrol import interop
from mtcontrol.course.checks import own_controller as check

problem = mt.Problem(
    learner=mt.QuadraticLearner(rate=0.06),
    target=np.array([0.8, -0.6, 0.5]),
    examples=mt.Ball(radius=2.0, dim=3),
    prior=mt.Gaussian(np.zeros(3), np.eye(3) / 3),
    channel=mt.Channel(noise_variance=1e-3),
)

# %% [markdown]
# ## A controller in ten lines
#
# A controller is any object with a method `choose(belief, context)` that returns an `mt.Example`.
#
# - `belief` is the observer's estimate. It has a `mean` $\mu$ and a `covariance` $C$.
# - `context` holds what else the teacher knows: the `learner` that it assumes, the `space` of
#   examples, the `target`, the number of the `step`, and a random generator `rng`.
#
# The controller below draws ten examples. It imagines the learner's step on each, with either
# label, and shows the one that ends nearest to the target. It treats the mean as if it were the
# true weights and ignores the covariance, which control engineers call *certainty equivalence*.
# `learner.init(weights)` makes a learner's state with those weights. `learner.step(state, x, y)`
# returns the next state, or one for each row if `x` has several.
#
# We compare it with random examples, and with SMTL-F (simultaneous machine teaching and learning,
# with feedback), whose greedy controller searches the whole ball.


# %%
class BestOfFew:
    def choose(self, belief, context):
        x = np.repeat([context.space.sample(context.rng) for _ in range(10)], 2, axis=0)
        y = np.tile([1.0, -1.0], 10)
        learner = context.learner
        imagined = learner.step(learner.init(belief.mean), x, y).weights
        best = np.linalg.norm(imagined - context.target, axis=1).argmin()
        return mt.Example(x[best], y[best])


mine = mt.Teacher(observer=mt.observers.Kalman(), controller=BestOfFew())
teachers = {"random": mt.teachers.random(), "best of ten": mine, "SMTL-F": mt.teachers.smtl_f()}
results = mt.compare(problem, teachers, steps=40, runs=10, rng=0)
print(results)
results.plot()
plt.show()

# %% [markdown]
# ## Exercise 1
#
# Subtract the target from both sides of the learner's step. The error $e = \hat\theta - \theta$
# then obeys
#
# $$e_+ = Fe + \tau\,(y - \theta^\top x)\,x.$$
#
# Use this to design a controller that needs no feedback. Think about which examples remove the
# second term, and recall from lab 1 what the examples must do if $F$ is to shrink every $e$.
#
# Define `blind`, an object of your controller's class. Within 300 examples it must bring learners
# drawn from the prior to a root-mean-square error below $10^{-3}$. It must also work for other
# targets of about the same length, so read the target from `context.target`. To try it, simulate
# `mt.Teacher(mt.observers.OpenLoop(), blind)`, whose observer predicts and hears no score.

# %%
### BEGIN SOLUTION


class OnTheMargin:
    """Shows a random point of the circle in which the plane θᵀx = 1 meets the ball's surface."""

    def choose(self, belief, context):
        centre = context.target / (context.target @ context.target)
        across = context.rng.normal(size=len(centre))
        across -= (across @ context.target) * centre
        radius = np.sqrt(context.space.max_squared_norm - centre @ centre)
        return mt.Example(centre + radius * across / np.linalg.norm(across), 1.0)


blind = OnTheMargin()
### END SOLUTION

# %% points=2
check.converges_without_feedback(blind, problem)
### BEGIN HIDDEN TESTS
check.converges_without_feedback(blind, replace(problem, target=[-0.5, 0.3, 0.95]))
### END HIDDEN TESTS

# %% [markdown]
# ### Question 1
#
# What does an example with $\theta^\top x = y$ do to the error, and why does that make feedback
# unnecessary? Add a cell that simulates `mine` for 150 steps. Its error stops falling near 0.01.
# Why?

# %% [markdown] points=1
# **Model answer.** Such an example gives $e_+ = Fe$. It multiplies the part of the error along $x$
# by $1 - \tau\|x\|^2$ and leaves the rest, wherever the learner is. So the teacher need not know
# $e$: if its examples keep visiting all directions, every error falls exponentially. The ten random
# examples of `BestOfFew` almost never have $\theta^\top x = y$ exactly. The second term therefore
# disturbs the learner at every step, even at the target, and the error levels off where the
# disturbance balances the shrinking.

# %% [markdown]
# ## The block diagram
#
# In python-control a *block* is a system with named input and output signals, and
# `control.interconnect` joins each output to the inputs of the same name. The module `interop`
# turns the learner and the teacher into such blocks. The teacher sends `x` and `y` to the learner,
# and the learner sends its score back as `feedback`.
#
# Two inputs come from outside the loop. `feedback_noise` is $w$, which must be an input because
# python-control needs a block to give the same output every time that it is asked. `lost` is 1 at
# the times when the score does not reach the teacher, and 0 otherwise.
#
# The teacher chooses each example from earlier scores only. If it used this step's score, the
# example would depend on the score, and the score on the example. That is called an *algebraic
# loop*.

# %%
learner = interop.learner_system(problem)
teacher = interop.teacher_system(problem, mine, rng=0)
for block in (learner, teacher):
    print(f"{block.name}: {block.input_labels} → {block.output_labels}")

WEIGHTS, MEANS = ([f"{name}[{j}]" for j in range(3)] for name in ("weights", "mean"))
start, times = np.array([-0.5, 0.4, -0.3]), np.arange(41)
noise = np.random.default_rng(0).normal(0, problem.channel.noise_variance**0.5, len(times))


def respond(*blocks, lost=0.0):
    """Wire the blocks, the learner first, and run them. Returns the weights and their estimates."""
    inputs, outputs = ["feedback_noise", "lost"], WEIGHTS + MEANS
    loop = control.interconnect(blocks, inplist=inputs, outlist=outputs, check_unused=False)
    state = np.append(start, np.zeros(loop.nstates - 3))
    signals = [noise, np.broadcast_to(lost, times.shape)]
    return np.split(control.input_output_response(loop, times, signals, state).outputs, 2)


weights, means = respond(learner, teacher)

_, ax = plt.subplots(layout="constrained")
for j, colour in enumerate(["#0072B2", "#D55E00", "#009E73"]):
    ax.plot(times, weights[j], color=colour, label=f"weight {j}")
    ax.plot(times, means[j], color=colour, linestyle=":", label="its estimate")
ax.plot([times[-1]] * 3, problem.target, "k*", label="target")
ax.set(xlabel="examples shown", ylabel="weight")
ax.legend(fontsize="small", ncols=4, loc="lower center", bbox_to_anchor=(0.5, 1))
plt.show()

# %% [markdown]
# The estimates find the weights within a few examples, and then both move towards the target.
#
# `interop.closed_loop` does this wiring for you, with the start and the noise that `mt.simulate`
# would draw. Its response is therefore the first run of the simulation above.

# %%
response = interop.closed_loop(problem, mine, rng=0).response(20)
simulated = results["best of ten"].states[0, :21]
print("python-control agrees with simulate:", np.allclose(response.outputs[WEIGHTS].T, simulated))

# %% [markdown]
# ## Feedback that is rationed
#
# Asking a person for a score takes time, so a teacher may be able to afford only a few. When a
# score is lost, the Kalman filter predicts and does not correct. The function `mean_miss` measures
# what that costs: it is the mean distance $\|\hat\theta - \mu\|$ between the weights and their
# estimate, from the tenth example on.


# %%
def mean_miss(lost):
    weights, means = respond(learner, teacher, lost=lost)
    return np.linalg.norm(weights - means, axis=0)[10:].mean()


print(f"mean ‖θ̂ − μ‖: {mean_miss(0):.4f} with every score, and {mean_miss(1):.4f} with none")

# %% [markdown]
# ## Exercise 2
#
# You can afford five scores. Define `rationed`, an array that gives the input `lost` at each of the
# 41 `times`: 0 where you take the score, and 1 elsewhere. Choose the five times so that
# `mean_miss(rationed)` is below a fifth of its value with no score.

# %%
### BEGIN SOLUTION
rationed = times >= 5
print(f"{mean_miss(rationed):.4f}")
### END SOLUTION

# %% points=1
check.spends_five_scores_well(rationed, mean_miss, times)

# %% [markdown]
# ### Question 2
#
# When is it best to ask for the scores, and why? Would you choose the same times for a learner
# whose weights also change at random?

# %% [markdown] points=1
# **Model answer.** It is best to ask early. The teacher's model is exact, so the only unknown is
# where the learner started. A few early scores in different directions reveal that, and from then
# on the observer predicts the learner without help. A late score cannot improve the estimates that
# came before it. If the weights also changed at random, new uncertainty would arise at every step,
# and some of the scores should be spread over the lesson.

# %% [markdown]
# ## Exercise 3
#
# A person reports a score as a whole number. To model that, we put a block between the learner and
# the teacher. A block without a state is made by
#
# ```python
# control.nlsys(None, output, inputs="name", outputs="name", dt=1)
# ```
#
# where `output(t, state, u, params)` returns the block's output for the input array `u`. Define
# `rounding`, such a block from the input `"score"` to the output `"feedback"`, which rounds any
# score to the nearest whole number.
#
# The observer's $C$ is right only if it knows the variance of all the noise on a score. Treat the
# error of rounding as further noise, which is uniformly distributed and independent of $w$. A
# uniform distribution on an interval of width $a$ has the variance $a^2/12$. Define
# `rounded_variance`, the variance of all the noise on a rounded score.

# %%
### BEGIN SOLUTION
rounding = control.nlsys(
    None, lambda t, state, u, params: np.round(u), inputs="score", outputs="feedback", dt=1
)
rounded_variance = problem.channel.noise_variance + 1 / 12
### END SOLUTION

# %% points=2
check.rounds_and_expects_it(rounding, rounded_variance, problem)
### BEGIN HIDDEN TESTS
for score, nearest in [(-31.6, -32), (250.4, 250)]:
    assert np.allclose(rounding.output(0, [], np.array([score])), nearest)
### END HIDDEN TESTS

# %% [markdown]
# The function below wires a block of yours into the loop. It renames the learner's output to
# `"score"`, so that the signal has to pass through your block to become `"feedback"`.


# %%
def mean_miss_through(link, variance):
    raw = interop.learner_system(problem)
    raw.update_names(outputs=[*WEIGHTS, "score"])
    wary = mt.Teacher(mt.observers.Kalman(), BestOfFew(), noise_variance=variance)
    weights, means = respond(raw, interop.teacher_system(problem, wary, rng=0), link)
    return np.linalg.norm(weights - means, axis=0)[10:].mean()


# %% [markdown]
# ### Question 3
#
# Add a cell that prints `mean_miss_through(rounding, rounded_variance)`. Is so coarse a link better
# than none? Explain how the estimate can be much more precise than a single rounded score.

# %% [markdown] points=1
# **Model answer.** Yes. The estimate misses by about 0.05, against 0.13 with no score and 0.007
# with unrounded scores. One rounded score has an error with a standard deviation of
# $\sqrt{1/12} \approx 0.29$. But the examples differ from step to step, so these errors are nearly
# independent, and the filter averages many of them. The learner also forgets its start, which
# shrinks whatever error the estimate still has.
