# %% [markdown]
# # Lab 10: the extended Kalman filter, and adaptive control
#
# In lab 4 the teacher had the wrong rate, and made do with process noise. Now it estimates the
# rate. Append it to the state, $z = (\hat\theta, \tau)$:
#
# $$f(z) = \big(\hat\theta - \tau(\hat\theta^\top x - y)\,x,\ \ \tau\big), \qquad
# s = x^\top\hat\theta_+ + w.$$
#
# The step multiplies two parts of the state, so the system is no longer linear. The extended Kalman
# filter moves the mean by $f$ itself, and the covariance by the Jacobian of $f$ at the mean.

# %%
import matplotlib.pyplot as plt
import numpy as np

import mtcontrol as mt
from mtcontrol.course.checks import adaptive as check

problem = mt.Problem(
    learner=mt.QuadraticLearner(rate=0.02),
    target=np.array([0.0, 0.43, -0.47]),
    examples=mt.Box(-2.5, 2.5, dim=3, bias=True),
    prior=mt.Gaussian(np.zeros(3), np.eye(3) / 3),
    channel=mt.Channel(noise_variance=1e-3),
)

# %% [markdown]
# ## Certainty equivalence
#
# An adaptive controller uses the current estimate as if it were true. `teachers.adaptive` does so
# with a bank of such filters, each started on a part of the range that it is given.

# %%
teachers = {
    "knows the rate": mt.teachers.smtl_f(),
    "assumes 0.06": mt.teachers.smtl_f(learner=mt.QuadraticLearner(0.06)),
    "estimates it": mt.teachers.adaptive(rate=(0.002, 0.14)),
}
results = mt.compare(problem, teachers, steps=60, runs=8, rng=0)
print(results)

_, axes = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
results.plot(ax=axes[0])
lines = axes[1].semilogy(results["estimates it"].estimates["rate"].T, color="#009E73", alpha=0.6)
truth = axes[1].axhline(0.02, color="black", linestyle="--")
axes[1].legend([lines[0], truth], ["the estimate, in each run", "the true rate"])
axes[1].set(xlabel="examples shown", ylabel=r"rate $\tau$")
plt.show()

# %% [markdown]
# ## Exercise 1
#
# Define `jacobian(z, x, y)`, the $(d+1) \times (d+1)$ matrix $\partial f/\partial z$. The last
# entry of `z` is the rate.


# %%
def jacobian(z, x, y):
    ### BEGIN SOLUTION
    weights, rate = z[:-1], z[-1]
    A = np.eye(len(z))
    A[:-1, :-1] -= rate * np.outer(x, x)
    A[:-1, -1] = -(weights @ x - y) * x
    return A
    ### END SOLUTION


# %% points=2
check.is_the_derivative(jacobian)

# %% [markdown]
# ## Exercise 2
#
# Define `ekf_step(z, P, x, y, score, variance)`. It predicts over the example, corrects by the
# score whose noise has that variance, and returns the new mean and covariance. There is no process
# noise.


# %%
def ekf_step(z, P, x, y, score, variance):
    ### BEGIN SOLUTION
    h, residual = np.append(x, 0), z[:-1] @ x - y
    A = np.eye(len(z)) - np.outer(h, np.append(z[-1] * x, residual))
    z, P = z - z[-1] * residual * h, A @ P @ A.T
    S = h @ P @ h + variance
    K = P @ h / S
    return z + K * (score - h @ z), P - S * np.outer(K, K)
    ### END SOLUTION


# %% points=3
check.is_the_extended_filter(ekf_step)

# %% [markdown]
# ## Exercise 3
#
# An estimate improves only while the system is excited. Suppose that the teacher knows the weights
# exactly, and may give any real label. Define `blind_label(weights, x)`, a label after which the
# score says nothing at all about the rate. When does a successful teacher give just such labels,
# and does it then need the rate?


# %%
def blind_label(weights, x):
    ### BEGIN SOLUTION
    # A learner that is told what it already says does not move, at any rate. So it is on the target
    # with honest labels: the estimate stops improving, but nothing is left to correct.
    return weights @ x
    ### END SOLUTION


# %% points=1
check.hides_the_rate(blind_label)
