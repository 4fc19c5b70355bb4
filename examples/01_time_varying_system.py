# %% [markdown]
# # Lab 1: the learner as a time-varying system
#
# A learner with weights $\hat\theta$ takes one gradient step on $\frac12(\hat\theta^\top x - y)^2$
# for each example, and then reports its score $s$ on that example:
#
# $$\hat\theta_+ = F\hat\theta + By, \qquad s = x^\top\hat\theta_+ + w, \qquad
#   F = I - \tau xx^\top, \quad B = \tau x.$$
#
# That is a linear system whose input is the label $y$. What is unusual is that the teacher, by
# choosing $x$, also chooses the matrices. This lab finds its poles, and shows that it can be
# observed only while $x$ changes.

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
# ## One example for ever
#
# Freeze $x$, and the system is time-invariant, so python-control applies. One pole sits at
# $1 - \tau\|x\|^2$, and belongs to the direction of $x$. Across $x$ nothing moves: those poles are
# at 1, no label reaches them, and no score sees them.

# %%
x = np.array([1.0, 2.0, -1.0])
frozen = interop.frozen_system(problem.learner, x)
print("poles:", np.sort(frozen.poles().real).round(3))
print(
    "rank of the controllability matrix:", np.linalg.matrix_rank(control.ctrb(frozen.A, frozen.B))
)
print("rank of the observability matrix:", np.linalg.matrix_rank(control.obsv(frozen.A, frozen.C)))

# %% [markdown]
# The label $y = 1$, held for ever, is a step input. The rate decides the shape of the response.

# %%
_, ax = plt.subplots(layout="constrained")
for gain, marker in [(0.3, "o"), (1.0, "s"), (1.7, "^")]:
    system = interop.frozen_system(mt.QuadraticLearner(gain / (x @ x)), x)
    response = control.step_response(system, np.arange(12))
    ax.plot(response.time + 1, response.outputs, marker=marker, label=rf"$\tau\|x\|^2$ = {gain}")
ax.set(xlabel="examples shown", ylabel="score $s$")
ax.legend()
plt.show()

# %% [markdown]
# ## Three kinds of stability
#
# - **Lyapunov:** two learners that see the same examples stay close. That needs the poles in
#   $[-1, 1]$, or $\tau\|x\|^2 \le 2$. It is what `stable` means in `analysis`.
# - **Asymptotic:** they come together. That needs $\tau\|x\|^2 < 2$, and, as the poles across $x$
#   are at 1, examples that keep exciting every direction.
# - **Input-to-state:** bounded labels keep the weights bounded. It does not follow from the first.
#   At $\tau\|x\|^2 = 2$ the pole is at $-1$, and labels that alternate are in resonance with it.

# %%
_, ax = plt.subplots(layout="constrained")
for gain, style in [(2.0, "-"), (1.9, "--")]:
    system = interop.frozen_system(mt.QuadraticLearner(gain / (x @ x)), x)
    response = control.forced_response(system, np.arange(60), (-1.0) ** np.arange(60))
    ax.plot(np.linalg.norm(response.states, axis=0), style, label=rf"$\tau\|x\|^2$ = {gain}")
ax.set(xlabel="examples shown, with alternating labels", ylabel=r"$\|\hat\theta\|$")
ax.legend()
plt.show()

# %% [markdown]
# ## Changing examples
#
# Now let a Kalman filter watch the learner, once under that one example and once under random
# ones. Frozen poles in $[-1, 1]$ do not in general make a time-varying system Lyapunov stable.
# Here they do, because every $F$ is symmetric: its norm is its spectral radius, and the norm of a
# product is at most the product of the norms.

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
# The observability Gramian $W$ adds up what each score says about the starting state. With one
# example its rank stays 1, and the teacher's uncertainty across $x$ never falls. With changing
# examples every eigenvalue soon leaves 0. They level off because the learner then forgets its
# start.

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
# Define `greatest_rate(low, high)`: the greatest $\tau$ at which the learner is Lyapunov stable for
# every example with `low` $\le x \le$ `high`. Both bounds are arrays, with an entry for each
# coordinate. Try it on the box above, and read what `analysis.certify` says at that rate.


# %%
def greatest_rate(low, high):
    ### BEGIN SOLUTION
    # The pole 1 − τ‖x‖² is lowest at the farthest corner, and must not pass −1.
    return 2 / np.maximum(low**2, high**2).sum()
    ### END SOLUTION


# %% points=1
check.reaches_the_edge_of_stability(greatest_rate)

# %% [markdown]
# ## Exercise 2
#
# Changing $x$ is necessary, but is it enough? Define `blind_examples`, three different examples of
# the box as rows, under which the learner is not observable. Define `hidden`, a direction in which
# the teacher then cannot tell two learners apart.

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
# ## Exercise 3
#
# Scores of variance $\sigma^2$ add $W/\sigma^2$ to the prior's information $C_0^{-1}$ about the
# start, and $\Phi = F_{N-1} \cdots F_0$ carries the start to the end. Define
# `last_covariance(Phi, W, C0, variance)`, the filter's last covariance, without running a filter.
#
# To try it, `analysis.state_transition` gives $\Phi$, and a result has its `covariances`.


# %%
def last_covariance(Phi, W, C0, variance):
    ### BEGIN SOLUTION
    return Phi @ np.linalg.solve(np.linalg.inv(C0) + W / variance, Phi.T)
    ### END SOLUTION


# %% points=2
check.is_the_filters_covariance(last_covariance)

# %% [markdown]
# ## Exercise 4
#
# Is the learner input-to-state stable well inside the edge? Let $\tau = 0.5$, $\|x\| \le 1$ and
# $y = 1$, in two dimensions, so that no pole is below $0.5$. Define `unsettling(weights)`, which
# returns the next $x$, so that 1,000 examples take a learner from $(1, 0)$ to
# $\|\hat\theta\| > 10$. Which condition of input-to-state stability do your examples break?


# %%
def unsettling(weights):
    ### BEGIN SOLUTION
    # A step across the weights lengthens them, by Pythagoras. As they grow they turn ever more
    # slowly, so no window of a fixed length goes on exciting the direction along them.
    return np.array([-weights[1], weights[0]]) / np.linalg.norm(weights)
    ### END SOLUTION


# %% points=2
check.drives_the_weights_away(unsettling)
