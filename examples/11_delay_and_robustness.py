# %% [markdown]
# # Lab 11: delay and robustness
#
# It takes time to grade a learner's work, so the feedback on an example may come back only several
# examples later. A teacher that acts on old news goes on pushing after the error is gone, and can
# make the loop unstable. How hard may it push, and can a model of the learner make up for the
# delay? The last part asks what to assume when that model is itself uncertain.
#
# **You will be able to** find the greatest stable gain of a loop with a delay, predict across a
# delay as Smith's predictor does, and design for the worst case in a range of learners.
#
# **You need** labs 1, 2 and 4, and complex numbers in polar form. The manual describes late
# feedback under [learners that are not known](../docs/uncertain.md), and has a
# [glossary](../docs/glossary.md).
#
# **Time:** about 60 minutes.

# %% [markdown]
# ## Acting on old news
#
# Take an LMS (least mean squares) learner with one weight $\hat\theta$ and the learning rate
# $\tau$. The hat follows the paper on which mtcontrol is based, and does not mean an estimate:
# $\hat\theta$ is the true weight. The example is always $x = 1$, and the label $y$ may be any real
# number. The learner's step, and that of its error $e = \hat\theta - \theta$ from the target
# $\theta$, are
#
# $$\hat\theta_{k+1} = \hat\theta_k - \tau\,(\hat\theta_k - y_k), \qquad
# e_{k+1} = (1 - \tau)\,e_k + \tau\,(y_k - \theta).$$
#
# The newest error that the teacher has seen is $D$ steps old. It tries to remove the share $g$ of
# that error, with the label $y_k = \theta - (g/\tau)\,e_{k-D}$. We call $g$ the *loop gain*. For a
# slow learner $1 - \tau$ is nearly 1, so we study the simpler loop
#
# $$e_{k+1} = e_k - g\,e_{k-D}.$$

# %%
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np

import mtcontrol as mt
from mtcontrol.course.checks import delay as check

_, ax = plt.subplots(figsize=(7, 4), layout="constrained")
for lag, colour, dashes in [(0, "#0072B2", "-"), (1, "#009E73", "--"), (3, "#D55E00", "-.")]:
    errors = [1.0] * (lag + 1)
    for _ in range(40):
        errors.append(errors[-1] - 0.5 * errors[-1 - lag])
    ax.plot(errors[lag:], dashes, color=colour, label=f"$D = {lag}$")
ax.set(xlabel="examples shown", ylabel="error $e$", title="The loop gain $g = 0.5$ behind a delay")
ax.legend()
plt.show()

# %% [markdown]
# The same gain gives a smooth decay, an overshoot, or a growing oscillation, depending on the
# delay. To see why, try a solution of the form $e_k = z^k$. It fits the loop if
#
# $$z^{D+1} - z^D + g = 0.$$
#
# The $D + 1$ roots of this polynomial are the loop's *poles*. The loop is *asymptotically stable*,
# which means that every error dies away, if all of the poles lie inside the unit circle. That holds
# for a small $g > 0$. As $g$ grows, a pole reaches the circle at some point $z = \exp(i\omega)$.
# Since $\exp(i\omega) - 1 = 2i\sin(\omega/2)\exp(i\omega/2)$, the equation there becomes
#
# $$2\sin(\omega/2)\,\exp\!\big(i\,(D\omega + \omega/2 + \pi/2)\big) = g\,\exp(i\pi).$$
#
# The angles of the two sides must agree, which fixes the smallest $\omega > 0$. Their lengths must
# agree too, which then fixes $g$.

# %% [markdown]
# ## Exercise 1
#
# Define `greatest_gain(delay)`, which returns the gain $g$ up to which the loop is asymptotically
# stable. It must be right to within 1% for any delay from 0 to 50. You may finish the derivation
# above, or search over $g$ and find the poles with `np.roots`.


# %%
def greatest_gain(delay):
    ### BEGIN SOLUTION
    omega = np.pi / (2 * delay + 1)
    return 2 * np.sin(omega / 2)
    ### END SOLUTION


# %% points=2
check.is_the_edge_of_stability(greatest_gain)
### BEGIN HIDDEN TESTS
# For a long delay the loop is nearly de/dt = −g·e(t − D − ½), whose limit is g·(D + ½) = π/2.
assert np.allclose(greatest_gain(40), np.pi / 2 / 40.5, rtol=0.0102, atol=0)
### END HIDDEN TESTS

# %% [markdown]
# ## Predicting across the delay
#
# The longer the delay, the more gently this teacher must push. A teacher with a model of the
# learner can do better, because it knows which examples it has shown in the meantime.
#
# Return to a learner with several weights, and a teacher that gets noisy scores. The teacher runs
# its Kalman filter up to the last score that has arrived. That gives the mean $\mu$ and the
# covariance $C$ of the weights as they were $D$ examples ago. For each example $(x, y)$ that it has
# shown since, it then makes the filter's prediction, without any correction:
#
# $$\mu^- = F\mu + By, \qquad C^- = FCF^\top, \qquad F = I - \tau xx^\top, \qquad B = \tau x.$$
#
# The result is a belief about the weights as they are now, and the teacher chooses the next example
# from that. Controlling a prediction of the present is the idea of *Smith's predictor*.

# %% [markdown]
# ## Exercise 2
#
# Define `smith(mean, C, examples, labels, rate)`, which takes the mean and the covariance of $D$
# examples ago, and returns the mean and the covariance now. `examples` has a row for each example
# that was shown since, with the oldest first, and `labels` has their labels. With $D = 0$ both are
# empty.


# %%
def smith(mean, C, examples, labels, rate):
    ### BEGIN SOLUTION
    for x, y in zip(examples, labels, strict=True):
        F = np.eye(len(x)) - rate * np.outer(x, x)
        mean, C = F @ mean + rate * y * x, F @ C @ F.T
    return mean, C
    ### END SOLUTION


# %% points=2
check.predicts_across_the_delay(smith)

# %% [markdown]
# ## A predictor is as good as its model
#
# The observers of mtcontrol predict across a delay by themselves. The next cell runs SMTL-F, the
# greedy teacher with a Kalman filter, with three different delays. On the left it assumes the true
# rate. On the right it assumes half of that. As in lab 4, it then also assumes *process noise*, a
# small random change of the weights in each step, so that its filter goes on listening to the
# scores.

# %%
problem = mt.Problem(
    learner=mt.QuadraticLearner(rate=0.05),
    target=np.array([0.0, 0.43, -0.47]),
    examples=mt.Box(-2.5, 2.5, dim=3, bias=True),
    prior=mt.Gaussian(np.zeros(3), np.eye(3) / 3),
)
teachers = {
    "the true rate": mt.teachers.smtl_f(),
    "half the true rate": mt.teachers.smtl_f(
        process_noise=1e-3, learner=mt.QuadraticLearner(0.025)
    ),
}
_, axes = plt.subplots(1, 2, figsize=(11, 4), sharey=True, layout="constrained")
for ax, (name, teacher) in zip(axes, teachers.items(), strict=True):
    delayed = {
        f"D = {lag}": (replace(problem, channel=mt.Channel(1e-3, delay=lag)), teacher)
        for lag in (0, 3, 10)
    }
    mt.compare(problem, delayed, steps=45, runs=12, rng=0).plot(ax=ax)
    ax.set_title(f"The teacher assumes {name}")
plt.show()

# %% [markdown]
# ### Question 1
#
# Compare $D = 10$ with $D = 0$ in each panel. Why does the delay cost only a late start on the
# left, but cause slow swings of the error on the right?

# %% [markdown] points=1
# **Model answer.** In both panels the delayed teacher has no score for its first ten examples, so
# it starts late. With the true rate its predictions are exact. Once the scores have told it where
# the learner was, it also knows where the learner is, and it catches up. With the wrong rate every
# predicted step is wrong. Process noise lets the scores correct the old mistakes, but no score has
# yet arrived for the last ten steps. The learner moves twice as far as this teacher predicts, so it
# overshoots, and the teacher hears of that ten steps late. It then pushes back too hard, much as in
# the first figure of this lab.

# %% [markdown]
# ## Designing for the worst case
#
# A design is *robust* if it works for every learner in a given range, and not only for the one that
# was assumed. Take the learner with one weight again, now without a delay. The teacher sees the
# error $e$, and assumes the rate $\tau_a$. It gives the label $y = \hat\theta - e/\tau_a$, which
# would remove the whole error if that rate were right. With the true rate $\tau$, the step is
#
# $$e_+ = e - \tau\,(\hat\theta - y) = (1 - \tau/\tau_a)\,e.$$
#
# This loop has one pole, $1 - \tau/\tau_a$. The smaller its absolute value, the faster the error
# dies away. If the teacher knows only that $\tau$ lies between two bounds, it can choose $\tau_a$
# to minimise the worst case,
#
# $$\max_{\text{low} \,\le\, \tau \,\le\, \text{high}} \ |1 - \tau/\tau_a|.$$

# %% [markdown]
# ## Exercise 3
#
# Define `robust_rate(low, high)`, which returns the $\tau_a$ that minimises this worst case. It
# must be right to within 1% for any positive bounds. It helps to sketch $|1 - \tau/\tau_a|$ against
# $\tau$.


# %%
def robust_rate(low, high):
    ### BEGIN SOLUTION
    # The worst learner is at one end. At the optimum the two tie: 1 − low/τₐ = high/τₐ − 1.
    return (low + high) / 2
    ### END SOLUTION


# %% points=2
check.is_best_for_the_worst(robust_rate)
### BEGIN HIDDEN TESTS
assert np.allclose(robust_rate(1e-4, 7e-4), 4e-4, rtol=0.0102, atol=0)
assert np.allclose(robust_rate(0.8, 1.8), 1.3, rtol=0.0102, atol=0)
### END HIDDEN TESTS

# %% [markdown]
# ### Question 2
#
# Which mistake can make this loop unstable: to assume too high a rate, or too low a rate?

# %% [markdown] points=1
# **Model answer.** Only too low a rate can. A teacher that takes the learner to be slower than it
# is pushes too hard. If $\tau_a < \tau/2$, the pole $1 - \tau/\tau_a$ is below $-1$, and each step
# overshoots by more than the error that it was meant to remove. A teacher that assumes too high a
# rate pushes too gently. Its pole lies between 0 and 1, so the loop is slow but stable.
