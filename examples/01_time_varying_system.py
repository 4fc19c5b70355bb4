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
# ## Changing examples
#
# Now let a Kalman filter watch the learner, once under that one example and once under random
# ones. Stable frozen poles do not in general make a time-varying system stable. Here they do,
# because every $F$ is symmetric: its norm is its spectral radius, and norms multiply.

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
# examples every eigenvalue soon leaves 0. They level off because a stable learner forgets its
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
# What is the greatest rate at which every example in the box is stable? Check your answer with
# `analysis.certify`, and with the poles of the frozen system at the worst example.

# %%
# Solution: the pole 1 − τ‖x‖² is lowest at a corner, and must not pass −1.
corner = np.array([1.0, 2.5, 2.5])
fastest = mt.QuadraticLearner(2 / (corner @ corner))
print(analysis.certify(replace(problem, learner=fastest)))
assert analysis.certify(replace(problem, learner=fastest)).stable
assert np.isclose(interop.frozen_system(fastest, corner).poles().real.min(), -1)

# %% [markdown]
# ## Exercise 2
#
# Changing $x$ is necessary, but is it enough? Find three different examples in the box under which
# the learner is not observable. Which weights can the teacher not tell apart?

# %%
# Solution: take three points on one line, here x₂ = x₁ + 1. Every x is then orthogonal to
# (1, 1, −1), so adding that to the weights changes neither a step nor a score.
on_a_line = showing([1, -2, -1], [1, 0, 1], [1, 1, 2])
gramian = analysis.observability(mt.simulate(on_a_line, watcher, steps=40, rng=0))
print(gramian)
assert gramian.rank == 2
assert np.allclose(gramian.matrix @ [1, 1, -1], 0)

# %% [markdown]
# ## Exercise 3
#
# The scores add $W/\sigma^2$ to the prior's information $C_0^{-1}$ about the start, and
# $\Phi = F_{N-1} \cdots F_0$ carries the start to the end. Compute the filter's last covariance
# from these, without running a filter. `analysis.state_transition` gives $\Phi$.

# %%
# Solution: C = Φ(C₀⁻¹ + W/σ²)⁻¹Φᵀ.
result = results["random examples"]
Phi, W = analysis.state_transition(result), analysis.observability(result).matrix
information = np.linalg.inv(problem.prior.covariance) + W / problem.channel.noise_variance
C = Phi @ np.linalg.solve(information, Phi.T)
assert np.allclose(C, result.covariances[0, -1], rtol=1e-6, atol=0)
