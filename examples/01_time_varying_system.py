# %% [markdown]
# # Lab 1: the learner as a time-varying system
#
# A learner that takes gradient steps on a squared error is a linear system. What is unusual is that
# the teacher, by choosing the example, also chooses the system's matrices. This lab asks a control
# engineer's first two questions about that system: is it stable, and can its state be worked out
# from its output?
#
# **You will be able to** find the learner's poles and its greatest stable learning rate, tell three
# kinds of stability apart, and say which examples reveal the learner's weights to the teacher.
#
# **You need** lab 0 ([the tutorial](../docs/tutorial.md)), and eigenvalues and the rank of a
# matrix. The manual describes [the loop](../docs/loop.md) and the
# [analysis functions](../docs/analysis.md) that are used here.
#
# **Time:** about 75 minutes.

# %% [markdown]
# ## The learner is a linear system
#
# The learner has a vector of $d$ weights, $\hat\theta$. The hat follows the paper on which this
# course is based, and does not mean an estimate: $\hat\theta$ is the learner's true weights.
#
# The teacher shows an example $x$ with a label $y = \pm 1$. Unlike the beetles of lab 0, an example
# now has no fixed label. A greedy teacher chooses both $x$ and $y$, and the random teacher takes
# the label that the target's weights give. The *LMS learner* (least mean squares,
# `QuadraticLearner` in the library) then takes one gradient step on the loss
# $\frac12(\hat\theta^\top x - y)^2$, with the learning rate $\tau$. The subscript $+$ means "after
# the step":
#
# $$\hat\theta_+ = \hat\theta - \tau(\hat\theta^\top x - y)\,x = F\hat\theta + By, \qquad
#   F = I - \tau xx^\top, \qquad B = \tau x.$$
#
# After the step, the teacher hears a *score*: the learner's output on that example, plus noise $w$
# of variance $\sigma^2$,
#
# $$s = x^\top\hat\theta_+ + w.$$
#
# This is a linear system with the state $\hat\theta$, the input $y$ and the output $s$. It is
# *time-varying*, because $F$ and $B$ change whenever $x$ does.
#
# In the problem below $d = 3$, and the examples come from a *box*: $x = (1, x_1, x_2)$, with $x_1$
# and $x_2$ between $-2.5$ and $2.5$. Because of the fixed 1, the first weight adds a constant to
# the output, and is called the *bias*. The *prior* is the Gaussian distribution from which the
# learner's starting weights are drawn.

# %%
from dataclasses import replace

import control
import matplotlib.pyplot as plt
import numpy as np

import mtcontrol as mt
from mtcontrol import analysis, interop
from mtcontrol.course.checks import time_varying as check

problem = mt.Problem(
    learner=mt.QuadraticLearner(rate=0.05),
    target=np.array([0.0, 0.43, -0.47]),
    examples=mt.Box(-2.5, 2.5, dim=3, bias=True),
    prior=mt.Gaussian(np.zeros(3), np.eye(3) / 3),
    channel=mt.Channel(noise_variance=1e-3),
)

# %% [markdown]
# ## The same example at every step
#
# If $x$ never changes, the matrices are constant. We call this the *frozen* system, and the
# python-control library can analyse it. Its *poles* are the eigenvalues of $F$, which we can read
# off:
#
# $$Fx = (1 - \tau\|x\|^2)\,x, \qquad Fv = v \quad\text{for every } v \text{ orthogonal to } x.$$
#
# So one pole is $1 - \tau\|x\|^2$, and the other $d - 1$ poles are 1.
#
# A system is *controllable* if its inputs can take the state anywhere, and *observable* if its
# outputs determine the state. The learner is controllable if the columns $B, FB, \dots, F^{d-1}B$
# have the full rank $d$, and observable if the rows $x^\top F, x^\top F^2, \dots, x^\top F^d$ do.
# The frozen learner has neither: a label moves the weights only along $x$, and a score measures
# them only along $x$.

# %%
x = np.array([1.0, 2.0, -1.0])
frozen = interop.frozen_system(problem.learner, x)
controllability, observability = control.ctrb(frozen.A, frozen.B), control.obsv(frozen.A, frozen.C)
print("poles:", np.sort(frozen.poles().real).round(3))
print("rank of the controllability matrix:", np.linalg.matrix_rank(controllability))
print("rank of the observability matrix:", np.linalg.matrix_rank(observability))

# %% [markdown]
# The next figure shows the *step response*: the learner starts at 0 and is given the label $y = 1$
# at every step. Each step multiplies the gap between the score and the label by the pole
# $1 - \tau\|x\|^2$. A positive pole closes the gap gradually, a pole at 0 closes it in one step,
# and a negative pole overshoots.

# %%
_, ax = plt.subplots(layout="constrained")
for size, style, colour in [(0.3, "o-", "#0072B2"), (1.0, "s-", "#D55E00"), (1.7, "^-", "#009E73")]:
    system = interop.frozen_system(mt.QuadraticLearner(size / (x @ x)), x)
    response = control.step_response(system, np.arange(12))
    label = rf"$\tau\|x\|^2$ = {size}, pole at {1 - size:.1f}"
    ax.plot(response.time + 1, response.outputs, style, color=colour, label=label)
ax.set(xlabel="examples shown", ylabel="score $s$, without noise")
ax.legend()
plt.show()

# %% [markdown]
# ## Three kinds of stability
#
# Take two learners that start at different weights, and show both the same examples and labels.
# The term $By$ is the same for both, so their difference $e$ obeys $e_+ = Fe$.
#
# - The learner is **Lyapunov stable** if a small difference stays small. This holds if every pole
#   lies in $[-1, 1]$, that is, if $\tau\|x\|^2 \le 2$ for every example. In a general time-varying
#   system such a test of each step's poles is not enough. Here it is enough, because $F$ is
#   symmetric, and a symmetric matrix with eigenvalues in $[-1, 1]$ lengthens no vector.
# - It is **asymptotically stable** if, in addition, the difference tends to 0. One example shrinks
#   the difference in one direction only, so the examples must keep visiting all directions. They
#   are *persistently exciting* if there are a window length and a level $\lambda > 0$ such that, in
#   every window of that many consecutive examples, the mean of $xx^\top$ has no eigenvalue below
#   $\lambda$. Two conditions together are sufficient: the examples are persistently exciting, and
#   there is a number $c < 2$ with $\tau\|x\|^2 \le c$ for all of them.
# - It is **input-to-state stable** if the effect of the start dies away and bounded labels keep the
#   weights bounded. The same two conditions are sufficient.
#
# Lyapunov stability alone does not keep the weights bounded. At $\tau\|x\|^2 = 2$ the pole is $-1$,
# and labels that alternate between $+1$ and $-1$ are in resonance with it, as the figure shows.

# %%
_, ax = plt.subplots(layout="constrained")
for size, style, colour in [(2.0, "-", "#0072B2"), (1.9, "--", "#D55E00")]:
    system = interop.frozen_system(mt.QuadraticLearner(size / (x @ x)), x)
    response = control.forced_response(system, np.arange(60), (-1.0) ** np.arange(60))
    lengths = np.linalg.norm(response.states, axis=0)
    ax.plot(lengths, style, color=colour, label=rf"$\tau\|x\|^2$ = {size}")
ax.set(xlabel="examples shown, with alternating labels", ylabel=r"length $\|\hat\theta\|$")
ax.legend()
plt.show()

# %% [markdown]
# ## Changing examples
#
# Now a Kalman filter watches the learner. As in lab 0, it keeps a mean $\mu$ and a covariance $C$
# that describe what the teacher knows about $\hat\theta$. We simulate it twice: once with the one
# example from above, and once with random examples from the box. A `Pool` is a finite list of
# examples. The figure shows the poles of each random step, which all lie in $[-1, 1]$.

# %%
watcher = mt.Teacher(mt.observers.Kalman(), mt.controllers.Random())


def showing(*rows):
    """The problem with no examples but these."""
    return replace(problem, examples=mt.Pool(rows))


results = mt.compare(
    problem, {"one example": (showing(x), watcher), "random examples": watcher}, steps=40, rng=0
)
poles = analysis.poles(results["random examples"])
print(poles)
poles.plot()
plt.show()

# %% [markdown]
# ## What the scores reveal
#
# Number the steps $k = 0, \dots, N - 1$. The *state transition matrix*
# $\Phi_k = F_{k-1} \cdots F_0$ carries the start $\hat\theta_0$ through the first $k$ steps:
#
# $$\hat\theta_k = \Phi_k\hat\theta_0 + (\text{terms from the labels, which the teacher knows}).$$
#
# The score of step $k$ is $x_k^\top\hat\theta_{k+1}$ plus noise. It is therefore a measurement of
# $h_k^\top\hat\theta_0$, with $h_k = \Phi_{k+1}^\top x_k$. The *observability Gramian* adds these
# measurements up:
#
# $$W = \sum_{k=0}^{N-1} h_k h_k^\top.$$
#
# If $Wv = 0$, then two learners whose starts differ by $v$ give the same scores. So the learner is
# observable exactly when $W$ has rank $d$. The *controllability Gramian* is the matching sum for
# the labels, and has rank $d$ when real-valued labels could take the weights anywhere.
#
# The first two panels show the eigenvalues of $W$ as the scores arrive. With one example, two of
# them stay 0. With random examples all three soon become positive. They then level off, because the
# learner forgets its start, and late scores say little about it. The third panel shows the
# teacher's largest variance in any direction, $\|C\|_2$, which is the largest eigenvalue of $C$.

# %%
_, axes = plt.subplots(1, 3, figsize=(13, 4), layout="constrained")
for ax, (name, result) in zip(axes, results.items(), strict=False):
    gramian = analysis.observability(result)
    print(name, gramian, analysis.controllability(result), sep="\n  ")
    print(" ", analysis.excitation(result, window=10))
    gramian.plot(ax=ax).set_title(name)
mt.plots.covariance_norm(results, ax=axes[2])
plt.show()

# %% [markdown]
# ## Exercise 1
#
# Define `greatest_rate(low, high)`. It returns the greatest $\tau$ at which the learner is Lyapunov
# stable for all examples with `low` $\le x \le$ `high`. Both bounds are arrays with one entry for
# each coordinate of $x$. For the box above they are $(1, -2.5, -2.5)$ and $(1, 2.5, 2.5)$.


# %%
def greatest_rate(low, high):
    ### BEGIN SOLUTION
    # The pole 1 − τ‖x‖² is lowest at the farthest corner, and must not pass −1.
    return 2 / np.maximum(low**2, high**2).sum()
    ### END SOLUTION


# %% points=1
check.reaches_the_edge_of_stability(greatest_rate)
### BEGIN HIDDEN TESTS
# The longest example of this box is (3, −2, 1, 0).
edge = greatest_rate(np.array([-1.0, -2.0, 0.0, 0.0]), np.array([3.0, 1.0, 1.0, 0.0]))
assert np.allclose(edge, 2 / 14, rtol=1e-3)
### END HIDDEN TESTS

# %% [markdown]
# ### Question 1
#
# The learner has exactly that greatest rate, and the teacher shows the longest example of the box
# above at every step. Which of the three kinds of stability hold, and why?

# %% [markdown] points=1
# **Model answer.** Only Lyapunov stability holds. The poles are $-1$, $1$ and $1$, so $F$ is a
# reflection, and the distance between two learners never changes. It does not grow, which is
# Lyapunov stability, and it does not tend to 0, so there is no asymptotic stability. The learner is
# not input-to-state stable either: alternating labels lengthen the weights without bound, as in the
# figure on resonance.

# %% [markdown]
# ## Exercise 2
#
# One example is too few to observe the learner, and three different ones can be too few as well.
# Define `blind_examples`, a $3 \times 3$ array whose rows are three different examples from the
# box, such that the learner is not observable however often they are shown. Also define `hidden`, a
# nonzero vector such that two learners whose weights differ by it always give the same scores.
#
# To try your rows, simulate `showing(*blind_examples)` with the teacher `watcher`, and print
# `analysis.observability` of the result.

# %%
### BEGIN SOLUTION
# Take three points on one line, here x₂ = x₁ + 1. Every x is then orthogonal to (1, 1, −1), so
# adding that to the weights changes neither a step nor a score.
blind_examples = [[1, -2, -1], [1, 0, 1], [1, 1, 2]]
hidden = [1, 1, -1]
print(analysis.observability(mt.simulate(showing(*blind_examples), watcher, steps=40, rng=0)))
### END SOLUTION

# %% points=2
check.hides_a_direction(blind_examples, hidden, problem)

# %% [markdown]
# ### Question 2
#
# So it is not enough that $x$ changes. What must the examples do to make the learner observable?
# Assume that no example has $\tau\|x\|^2 = 1$.

# %% [markdown] points=1
# **Model answer.** They must span all $d$ dimensions. If a vector $v$ is orthogonal to every
# example, then $Fv = v$ and $x^\top v = 0$ at every step, so no score depends on it. Conversely,
# let two learners differ by $v$, and take the first example $x$ that is not orthogonal to $v$. The
# earlier steps have left the difference as it was, so the two scores on $x$ differ by
# $x^\top Fv = (1 - \tau\|x\|^2)\,x^\top v$, which is not 0. In our box, the examples span three
# dimensions when the points $(x_1, x_2)$ do not all lie on one line.

# %% [markdown]
# ## Exercise 3
#
# The Gramian also says how uncertain the teacher is at the end. Two rules for Gaussians are needed.
#
# - The inverse of a covariance is called the *information*. A measurement of $h^\top\hat\theta_0$
#   with noise of variance $\sigma^2$ adds $hh^\top/\sigma^2$ to the information about
#   $\hat\theta_0$. Before any score, the information is $C_0^{-1}$, where $C_0$ is the prior's
#   covariance.
# - If a vector has the covariance $P$, then $A$ times that vector has the covariance $APA^\top$.
#   Adding a known term changes nothing.
#
# Define `last_covariance(Phi, W, C0, variance)`. It returns the covariance of the final weights
# $\hat\theta_N$ given all $N$ scores, without running a filter. `Phi` is $\Phi_N$, and `variance`
# is $\sigma^2$. `C0` is invertible, but `W` need not be.
#
# To try it on `result = results["random examples"]`, take `analysis.state_transition(result)` and
# `analysis.observability(result).matrix`, and compare with `result.covariances[0, -1]` (a result's
# arrays are indexed by run and then by step, so this is the first run's last $C$).


# %%
def last_covariance(Phi, W, C0, variance):
    ### BEGIN SOLUTION
    return Phi @ np.linalg.solve(np.linalg.inv(C0) + W / variance, Phi.T)
    ### END SOLUTION


# %% points=2
check.is_the_filters_covariance(last_covariance)
### BEGIN HIDDEN TESTS
# The first weight is measured and then halved. The second is neither measured nor moved.
last = last_covariance(np.diag([0.5, 1.0]), np.diag([3.0, 0.0]), np.diag([1.0, 2.0]), 1.0)
assert np.allclose(np.squeeze(last), np.diag([1 / 16, 2]))
### END HIDDEN TESTS

# %% [markdown]
# ## Exercise 4
#
# The resonance above needed a pole at $-1$. This exercise stays far from that: $d = 2$,
# $\tau = 0.5$ and $\|x\| \le 1$, so no pole is below $0.5$. The label is always $y = 1$, and a step
# is
#
# $$\hat\theta_+ = \hat\theta + 0.5\,(1 - \hat\theta^\top x)\,x.$$
#
# Define `unsettling(weights)`, which is given the learner's current weights and returns the next
# example $x$. Within 1,000 examples it must take a learner from $(1, 0)$ to $\|\hat\theta\| > 10$.
# It helps to draw $\hat\theta$ and the step as arrows, for a few directions of $x$.


# %%
def unsettling(weights):
    ### BEGIN SOLUTION
    # A step at right angles to the weights lengthens them, by Pythagoras.
    return np.array([-weights[1], weights[0]]) / np.linalg.norm(weights)
    ### END SOLUTION


# %% points=2
check.drives_the_weights_away(unsettling)

# %% [markdown]
# ### Question 3
#
# Is the learner input-to-state stable under your examples? Which of the two sufficient conditions
# in "Three kinds of stability" do they break, and how?

# %% [markdown] points=1
# **Model answer.** It is not: the labels are bounded and the weights are not. A unit example at
# right angles to the weights adds $0.25$ to $\|\hat\theta\|^2$, so the length grows like the square
# root of the number of steps. The condition on the rate holds, as $\tau\|x\|^2 \le 0.5$. What fails
# is persistent excitation. The examples do turn through all directions, but each step turns the
# weights, and so the next example, by only about $0.5/\|\hat\theta\|$ radians. In a window of any
# fixed length they become more and more nearly parallel, and the least eigenvalue of the mean of
# $xx^\top$ tends to 0.
