# %% [markdown]
# # Lab 9: LQR, LQG and the separation principle
#
# Fix the examples beforehand, and let the teacher choose only a real label for each. The learner is
# then a linear system with one input. With the error $e = \hat\theta - \theta$ and the input
# $u = y - \theta^\top x$, the amount by which the label exaggerates,
#
# $$e_{k+1} = F_k e_k + B_k u_k, \qquad F_k = I - \tau x_k x_k^\top, \qquad B_k = \tau x_k.$$
#
# A quadratic cost makes this the problem of the linear-quadratic regulator:
#
# $$J = \sum_{k=0}^{N-1} \|e_{k+1}\|^2 + r\,u_k^2.$$
#
# The target here is $\theta = 0$, so that $e$ is the weights and $u$ the label.

# %%
import matplotlib.pyplot as plt
import numpy as np

import mtcontrol as mt
from mtcontrol.course.checks import regulator as check

steps, label_weight = 30, 0.05
problem = mt.Problem(
    learner=mt.QuadraticLearner(rate=0.05),
    target=np.zeros(3),
    examples=mt.Box(-2, 2, dim=3, labels=mt.labels.Real(-100, 100)),
    channel=mt.Channel(noise_variance=0.25),
)
sequence = np.random.default_rng(0).uniform(-2, 2, size=(steps, 3))
regulator = mt.controllers.LQR(sequence, label_weight=label_weight)

# %% [markdown]
# ## One regulator behind three observers
#
# LQR feeds the state back: $u_k = -K_k e_k$. A teacher that cannot see the state feeds back its
# estimate in its place. With a Kalman filter that is LQG. Without any feedback the estimate stays
# at the prior's mean, which is the target, so every label is honest.

# %%
teachers = {
    "LQR: sees the weights": mt.Teacher(mt.observers.FullState(), regulator),
    "LQG: sees noisy scores": mt.Teacher(mt.observers.Kalman(), regulator),
    "sees nothing": mt.Teacher(mt.observers.OpenLoop(), regulator),
}
results = mt.compare(problem, teachers, steps, runs=500, rng=0)

_, axes = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
results.plot(ax=axes[0])
for (name, result), line in zip(results.items(), axes[0].lines, strict=False):
    spent = np.cumsum(result.error[:, 1:] ** 2 + label_weight * result.labels**2, axis=1)
    look = {"color": line.get_color(), "linestyle": line.get_linestyle()}
    axes[1].plot(np.arange(1, steps + 1), spent.mean(axis=0), label=name, **look)
    print(f"{name:24} J = {spent[:, -1].mean():.2f} ± {spent[:, -1].std() / 500**0.5:.2f}")
axes[1].set(xlabel="examples shown", ylabel="mean cost so far")
axes[1].legend()
plt.show()

# %% [markdown]
# ## Separation
#
# Is it right to treat an estimate as the truth? Here it is, because the labels have no effect on
# what the teacher learns. The filter's covariance is the same under any labels at all.

# %%
timid = mt.Teacher(mt.observers.Kalman(), mt.controllers.LQR(sequence, label_weight=100))
other = mt.simulate(problem, timid, steps, rng=0)
print(np.abs(other.covariances[0] - results["LQG: sees noisy scores"].covariances[0]).max())

# %% [markdown]
# Once the teacher chooses the examples too, this fails: an example both moves the learner and
# measures it. That is the dual control of lab 3.

# %% [markdown]
# ## Exercise 1
#
# Define `lqr_gains(F, B, r)`, which returns the gains $K_k$ that minimise $J$, as an array of shape
# $(N, d)$. `F` has the shape $(N, d, d)$ and `B` the shape $(N, d)$. Go backwards from the last
# step, with a cost to go of the form $e^\top P e$.


# %%
def lqr_gains(F, B, r):
    ### BEGIN SOLUTION
    unit, K = np.eye(B.shape[1]), np.empty(B.shape)
    P = unit
    for k in reversed(range(len(B))):
        K[k] = B[k] @ P @ F[k] / (r + B[k] @ P @ B[k])
        P = unit + F[k].T @ P @ (F[k] - np.outer(B[k], K[k]))
    return K
    ### END SOLUTION


# %% points=3
check.minimises_the_cost(lqr_gains)

# %% [markdown]
# ## Exercise 2
#
# A teacher shows $u = -K\mu$, where $\mu$ estimates $e$. It predicts $\mu^- = F\mu + Bu$, gets the
# noiseless score $s = x^\top e_+$, and corrects to $\mu_+ = \mu^- + L(s - x^\top\mu^-)$. Define
# `closed_loop(F, B, K, L, x)`, the $2d \times 2d$ matrix that steps the vector $(e,\ e - \mu)$. One
# of its blocks is zero. What does that say about its poles?


# %%
def closed_loop(F, B, K, L, x):
    ### BEGIN SOLUTION
    # The matrix is block triangular: the regulator's poles and the observer's are designed apart.
    push, unit = np.outer(B, K), np.eye(len(x))
    return np.block([[F - push, push], [0 * unit, (unit - np.outer(L, x)) @ F]])
    ### END SOLUTION


# %% points=2
check.steps_state_and_estimate(closed_loop)

# %% [markdown]
# ## Exercise 3
#
# What does it cost not to see the state? Take a single step, $N = 1$, from an $e$ with the mean
# $\mu$ and the covariance $C$. One teacher knows $e$, and the other only $\mu$ and $C$. Both choose
# the best $u$. Define `price_of_doubt(F, B, r, C)`, by how much the second's expected $J$ is
# greater.


# %%
def price_of_doubt(F, B, r, C):
    ### BEGIN SOLUTION
    # J exceeds its minimum by (r + BᵀB)(u + Ke)², and u = −Kμ leaves K(e − μ) in the bracket.
    K = B @ F / (r + B @ B)
    return (r + B @ B) * K @ C @ K
    ### END SOLUTION


# %% points=2
check.is_the_extra_cost(price_of_doubt)
