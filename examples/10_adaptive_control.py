# %% [markdown]
# # Lab 10: the extended Kalman filter, and adaptive control
#
# In lab 4 the teacher assumed a wrong learning rate, and made up for it with process noise. Can it
# find out the rate while it teaches? In this lab the teacher treats the rate as one more unknown
# state, and estimates it with an extended Kalman filter. A controller that estimates its model
# while it runs is called *adaptive*.
#
# **You will be able to** estimate a parameter by adding it to the state, write a step of the
# extended Kalman filter, and say when the scores carry no information about the parameter.
#
# **You need** labs 2 and 4, and partial derivatives. The manual describes the adaptive teacher
# under [learners that are not known](../docs/uncertain.md), and has a
# [glossary](../docs/glossary.md).
#
# **Time:** about 60 minutes.

# %% [markdown]
# ## The rate as a state
#
# The learner has $d$ weights $\hat\theta$. The hat follows the paper on which mtcontrol is based,
# and does not mean an estimate: these are the true weights. It is the LMS (least mean squares)
# learner, with the learning rate $\tau$. After its step on the example $x$ with the label $y$, the
# teacher gets the score $s$, which has noise $w$ of variance $\sigma^2$:
#
# $$\hat\theta_+ = \hat\theta - \tau\,(\hat\theta^\top x - y)\,x, \qquad
# s = x^\top\hat\theta_+ + w.$$
#
# A constant is a state that never changes. So we append the rate to the weights, and get the
# *augmented state* $z = (\hat\theta, \tau)$, which has $d + 1$ entries. In terms of $z$,
#
# $$z_+ = f(z) = \begin{pmatrix}\hat\theta - \tau\,(\hat\theta^\top x - y)\,x\\ \tau\end{pmatrix},
# \qquad s = h^\top z_+ + w, \qquad h = \begin{pmatrix}x\\ 0\end{pmatrix}.$$
#
# The score is still linear in the state. The step is not, because it multiplies $\tau$ by
# $\hat\theta$, and both are now parts of the state. The Kalman filter needs a linear step, so we
# will replace $f$ by its tangent. Near any point $\mu$,
#
# $$f(z) \approx f(\mu) + A\,(z - \mu), \qquad A_{ij} = \frac{\partial f_i}{\partial z_j}(\mu).$$
#
# The matrix $A$ is called the *Jacobian* of $f$ at $\mu$.

# %%
import matplotlib.pyplot as plt
import numpy as np

import mtcontrol as mt
from mtcontrol.course.checks import adaptive as check

# %% [markdown]
# ## Exercise 1
#
# Define `jacobian(z, x, y)`, which returns the $(d+1) \times (d+1)$ Jacobian of $f$ at `z`. The
# last entry of `z` is the rate, and the label may be any real number. Work out four blocks: the
# derivatives of the new weights and of the new rate, each with respect to the old weights and to
# the old rate.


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
### BEGIN HIDDEN TESTS
# One weight of 3 and the rate 0.1, on x = 2 with the label 0.5, worked by hand.
assert np.allclose(jacobian(np.array([3, 0.1]), np.array([2.0]), 0.5), [[0.6, -11], [0, 1]])
### END HIDDEN TESTS

# %% [markdown]
# ## The extended Kalman filter
#
# The teacher's belief about $z$ has the mean $\mu$ and the covariance $C$, which now include the
# rate. The *extended Kalman filter* (EKF) takes the tangent at $\mu$. If $f$ were equal to that
# tangent, the mean and the covariance after the step would be
#
# $$\mu^- = f(\mu), \qquad C^- = A\,C A^\top.$$
#
# This is the EKF's prediction. Notice that the mean goes through $f$ itself, and is not $A\mu$.
# Since the score is linear in the state, the correction is that of the ordinary Kalman filter. It
# uses the innovation $\nu$, its variance $S$, and the gain $K$:
#
# $$\nu = s - h^\top\mu^-, \qquad S = h^\top C^- h + \sigma^2, \qquad K = C^- h / S,$$
#
# $$\mu_+ = \mu^- + K\nu, \qquad C_+ = C^- - S\,KK^\top.$$
#
# Unlike the Kalman filter, the EKF is an approximation. It is good while the belief is so narrow
# that $f$ is nearly linear across it. Lab 14 shows what happens otherwise.

# %% [markdown]
# ## Exercise 2
#
# Define `ekf_step(mean, C, x, y, score, variance)`, which predicts over the example, corrects by
# the score, and returns $\mu_+$ and $C_+$. The argument `variance` is $\sigma^2$. `C` may be
# singular, as it is when the rate is known exactly. You may call your `jacobian`.


# %%
def ekf_step(mean, C, x, y, score, variance):
    ### BEGIN SOLUTION
    h, rate, residual = np.append(x, 0), mean[-1], mean[:-1] @ x - y
    A = np.eye(len(mean)) - np.outer(h, np.append(rate * x, residual))  # as in exercise 1
    mean, C = mean - rate * residual * h, A @ C @ A.T
    S = h @ C @ h + variance
    K = C @ h / S
    return mean + K * (score - h @ mean), C - S * np.outer(K, K)
    ### END SOLUTION


# %% points=3
check.is_the_extended_filter(ekf_step)
### BEGIN HIDDEN TESTS
# With a known rate of 0.5 this is a Kalman filter on one weight: μ⁻ = 0.5, C⁻ = 1 and K = 0.5.
known_rate = ekf_step(np.array([0, 0.5]), np.diag([4.0, 0]), np.array([1.0]), 1.0, 2.5, 1.0)
assert np.allclose(np.ravel(known_rate[0]), [1.5, 0.5])
assert np.allclose(known_rate[1], np.diag([0.5, 0]))
### END HIDDEN TESTS

# %% [markdown]
# ### Question 1
#
# The last entry of $h$ is 0, so the score does not measure the rate. Suppose also that the weights
# and the rate are uncorrelated in $C$. How can the score still change the estimate of the rate?

# %% [markdown] points=1
# **Model answer.** The prediction correlates them. A learner with a higher rate takes a longer
# step, and the last column of $A$ says so. That column puts a covariance between the new weights
# and the rate into $C^- = ACA^\top$. The last entry of $K = C^-h/S$ is then the covariance of the
# rate with the score, divided by $S$, and in general it is not 0. A score which says that the
# learner went further than predicted raises the estimate of the rate.

# %% [markdown]
# ## Teaching with the estimate
#
# The simplest adaptive controller uses the current estimate of the rate as if it were the true one.
# This is called *certainty equivalence*. `mt.teachers.adaptive` does so, and needs only a range in
# which the rate lies. One tangent would be poor across a wide range. So it runs several EKFs, each
# started on a part of the range, and trusts each by how well it has predicted the scores.
#
# The next cell teaches a learner whose rate is 0.02. For comparison it also runs SMTL-F, the greedy
# teacher with an ordinary Kalman filter, once with the true rate and once with three times that.

# %%
problem = mt.Problem(
    learner=mt.QuadraticLearner(rate=0.02),
    target=np.array([0.0, 0.43, -0.47]),
    examples=mt.Box(-2.5, 2.5, dim=3, bias=True),
    prior=mt.Gaussian(np.zeros(3), np.eye(3) / 3),
    channel=mt.Channel(noise_variance=1e-3),
)
teachers = {
    "knows the rate": mt.teachers.smtl_f(),
    "assumes 0.06": mt.teachers.smtl_f(learner=mt.QuadraticLearner(0.06)),
    "estimates it": mt.teachers.adaptive(rate=(0.002, 0.14)),
}
results = mt.compare(problem, teachers, steps=60, runs=8, rng=0)
print(results)

_, axes = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
results.plot(ax=axes[0])
lines = axes[1].plot(results["estimates it"].estimates["rate"].T, color="#009E73", alpha=0.6)
truth = axes[1].axhline(0.02, color="black", linestyle="--")
axes[1].legend([lines[0], truth], ["the estimate, in each run", "the true rate"])
axes[1].set(xlabel="examples shown", ylabel=r"rate $\tau$", ylim=(0, None))
plt.show()

# %% [markdown]
# The estimate is near the true rate after a few examples, and the adaptive teacher does almost as
# well as the one that was told the rate. The teacher with the wrong rate is left far behind.
#
# ## Excitation
#
# An estimate improves only while the input makes the system show the parameter. Such an input is
# said to *excite* the system. To see which inputs do, put the learner's step into the score:
#
# $$s = \hat\theta^\top x - \tau\,(\hat\theta^\top x - y)\,\|x\|^2 + w.$$

# %% [markdown]
# ## Exercise 3
#
# Suppose that the teacher knows the weights exactly, and may give any real label. Define
# `blind_label(weights, x)`, which returns a label after which the score says nothing at all about
# the rate.


# %%
def blind_label(weights, x):
    ### BEGIN SOLUTION
    return weights @ x
    ### END SOLUTION


# %% points=1
check.hides_the_rate(blind_label)

# %% [markdown]
# ### Question 2
#
# At what stage of a successful lesson does the teacher give such labels, from which it learns
# nothing about the rate? Does it need to know the rate at that stage?

# %% [markdown] points=1
# **Model answer.** It gives them once the learner has reached the target $\theta$. To keep the
# learner there, it must give the label $y = \theta^\top x = \hat\theta^\top x$. A learner that is
# told what it already says does not move, whatever its rate, so the estimate of the rate stops
# improving. The teacher does not need the rate then, because no error is left to correct. It would
# need it again if the target changed. An adaptive controller can thus reach its goal without ever
# finding the exact parameter.
