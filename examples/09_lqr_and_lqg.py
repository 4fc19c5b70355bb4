# %% [markdown]
# # Lab 9: LQR, LQG and the separation principle
#
# Suppose that the examples are fixed beforehand, and that the teacher chooses only a real number as
# the label of each. Which labels are best? This is the problem of the linear-quadratic regulator
# (LQR), and it can be solved exactly. You will solve it, and then see why the same solution is
# still the best when the teacher has only noisy scores to go by.
#
# **You will be able to** compute the gains of an LQR by the Riccati recursion, state the separation
# principle and say when it fails, and work out what it costs not to see the state.
#
# **You need** the Kalman filter of lab 2, the poles of lab 1, and how to complete a square. The
# manual describes the regulator under [learners and labels](../docs/learners.md), and has a
# [glossary](../docs/glossary.md).
#
# **Time:** about 75 minutes.

# %% [markdown]
# ## The problem
#
# The learner has $d$ weights $\hat\theta$, and the teacher wants them to reach the target $\theta$.
# The hat follows the paper on which mtcontrol is based, and does not mean an estimate: $\hat\theta$
# is the learner's true state. The learner is the LMS (least mean squares) learner with the learning
# rate $\tau$. On the example $x_k$ with the label $y_k$ it takes the step
#
# $$\hat\theta_{k+1} = \hat\theta_k - \tau\,(\hat\theta_k^\top x_k - y_k)\,x_k.$$
#
# Call $e = \hat\theta - \theta$ the error. The honest label is $\theta^\top x$, the one that the
# target would give, and $u = y - \theta^\top x$ is the amount by which the teacher exaggerates.
# Subtracting $\theta$ from both sides of the step gives a linear system with the input $u$:
#
# $$e_{k+1} = F_k e_k + B_k u_k, \qquad F_k = I - \tau x_k x_k^\top, \qquad B_k = \tau x_k.$$
#
# The teacher has $N$ examples. It wants small errors, but also pays for exaggerating, so it
# minimises the cost
#
# $$J = \sum_{k=0}^{N-1} \big(\|e_{k+1}\|^2 + r\,u_k^2\big).$$
#
# The greater the number $r > 0$, the nearer the labels stay to the honest ones. In the code $r$ is
# `label_weight`. The target is $\theta = 0$, so that $e$ is simply the weights and $u$ the label.

# %%
import matplotlib.pyplot as plt
import numpy as np

import mtcontrol as mt
from mtcontrol.course.checks import regulator as check

steps, runs, label_weight = 30, 500, 0.05
problem = mt.Problem(
    learner=mt.QuadraticLearner(rate=0.05),
    target=np.zeros(3),
    examples=mt.Box(-2, 2, dim=3, labels=mt.labels.Real(-100, 100)),
    prior=mt.Gaussian(np.zeros(3), np.eye(3)),
    channel=mt.Channel(noise_variance=0.25),
)
sequence = np.random.default_rng(0).uniform(-2, 2, size=(steps, 3))

# %% [markdown]
# ## The Riccati recursion
#
# The best input now depends on what can be done later, so we work backwards from the end. The *cost
# to go* at step $k$ is $\|e_k\|^2$ plus the least cost of the steps that remain. It turns out to be
# a quadratic form, $e_k^\top P_k e_k$. At the end no step remains, so $P_N = I$.
#
# Suppose that we know $P = P_{k+1}$, and leave out the index $k$. The input $u$ costs $ru^2$, and
# leads to the error $Fe + Bu$. Completing the square in $u$ gives
#
# $$r u^2 + (Fe + Bu)^\top P\,(Fe + Bu) =
# (r + B^\top P B)\,(u + Le)^2 + e^\top F^\top P\,(F - BL)\,e,
# \qquad L = \frac{B^\top P F}{r + B^\top P B}.$$
#
# Only the first term on the right depends on $u$, and $u = -Le$ makes it zero. So the best input is
# a linear feedback of the error, and the row vector $L$ is the *regulator's gain*. (Many books call
# it $K$, but we keep $K$ for the Kalman filter's gain.) Adding $\|e\|^2$ to the second term gives
# the cost to go at step $k$, which is again a quadratic form. This is the *Riccati recursion*:
#
# $$L_k = \frac{B_k^\top P_{k+1} F_k}{r + B_k^\top P_{k+1} B_k}, \qquad
# P_k = I + F_k^\top P_{k+1}\,(F_k - B_k L_k).$$

# %% [markdown]
# ## Exercise 1
#
# Define `lqr_gains(F, B, r)`, which returns the gains $L_0, \dots, L_{N-1}$ as the rows of an array
# of shape $(N, d)$. `F` has the shape $(N, d, d)$ and `B` the shape $(N, d)$, for any $N$ and $d$.
# Do not assume that $F_k$ is symmetric. With flat arrays, the matrix $BL$ is `np.outer(B, L)`.


# %%
def lqr_gains(F, B, r):
    ### BEGIN SOLUTION
    identity, L = np.eye(B.shape[1]), np.empty(B.shape)
    P = identity
    for k in reversed(range(len(B))):
        L[k] = B[k] @ P @ F[k] / (r + B[k] @ P @ B[k])
        P = identity + F[k].T @ P @ (F[k] - np.outer(B[k], L[k]))
    return L
    ### END SOLUTION


# %% points=3
check.minimises_the_cost(lqr_gains)
### BEGIN HIDDEN TESTS
# Far from the end, P is constant. For e₊ = e + u with r = 90 that is P = 10, and L = 0.1.
scalar_gains = np.ravel(lqr_gains(np.ones((100, 1, 1)), np.ones((100, 1)), 90.0))
assert np.allclose(scalar_gains[[0, -1]], [0.1, 1 / 91])
### END HIDDEN TESTS

# %% [markdown]
# ## One regulator behind three observers
#
# The feedback $u = -Le$ needs the error, which a real teacher cannot see. It gets only the score
# $s = x^\top\hat\theta_+ + w$: the learner's output after the step, plus Gaussian noise $w$ of
# variance $\sigma^2$. A Kalman filter turns the scores into a mean $\mu$ and a covariance $C$ for
# $e$, and the teacher can feed back $u = -L\mu$. This pair of a Kalman filter and an LQR is called
# linear-quadratic-Gaussian (LQG) control.
#
# The next cell gives the same regulator to three teachers. The first sees the weights, and the
# second sees scores. The third sees nothing, so its mean stays at the prior's mean, which is the
# target, and all of its labels are honest.

# %%
regulator = mt.controllers.LQR(sequence, label_weight=label_weight)
teachers = {
    "LQR: sees the weights": mt.Teacher(mt.observers.FullState(), regulator),
    "LQG: sees noisy scores": mt.Teacher(mt.observers.Kalman(), regulator),
    "sees nothing": mt.Teacher(mt.observers.OpenLoop(), regulator),
}
results = mt.compare(problem, teachers, steps, runs=runs, rng=0)

_, axes = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
results.plot(ax=axes[0])
print(f"The cost J, as the mean of {runs} learners ± its standard error")
for (name, result), line in zip(results.items(), axes[0].lines, strict=False):
    cost = np.cumsum(result.error[:, 1:] ** 2 + label_weight * result.labels**2, axis=1)
    look = {"color": line.get_color(), "linestyle": line.get_linestyle()}
    axes[1].plot(np.arange(1, steps + 1), cost.mean(axis=0), label=name, **look)
    print(f"{name:24} {cost[:, -1].mean():5.2f} ± {cost[:, -1].std() / runs**0.5:.2f}")
axes[1].set(xlabel="examples shown", ylabel="mean cost so far")
axes[1].legend()
plt.show()

# %% [markdown]
# ## The separation principle
#
# LQG treats its estimate as if it were the truth. The *separation principle* says that, for a
# linear system with Gaussian noise and a quadratic cost, no other use of the scores has a lower
# expected cost. The filter and the regulator can therefore be designed separately.
#
# To see why, recall the Kalman filter. It predicts over the example, and then corrects by the
# *innovation* $\nu$, the part of the score that it did not expect. $S$ is the variance of $\nu$,
# and $K$ is the filter's gain. With $\theta = 0$ the score is $s = x^\top e_+ + w$, and
#
# $$\mu^- = F\mu + Bu, \qquad C^- = FCF^\top, \qquad \nu = s - x^\top\mu^-, \qquad
# S = x^\top C^- x + \sigma^2,$$
#
# $$K = C^- x / S, \qquad \mu_+ = \mu^- + K\nu, \qquad C_+ = C^- - S\,KK^\top.$$
#
# The input $u$ occurs in none of the equations for $C$. No label can make the teacher better
# informed, so the teacher may as well choose each label for its effect on the error alone. The
# next cell confirms that a teacher with very different labels has the same covariances.

# %%
timid = mt.Teacher(mt.observers.Kalman(), mt.controllers.LQR(sequence, label_weight=100))
timid_run, bold_runs = mt.simulate(problem, timid, steps, rng=0), results["LQG: sees noisy scores"]
for name in ("labels", "covariances"):
    difference = getattr(timid_run, name)[0] - getattr(bold_runs, name)[0]
    print(f"The {name} differ by at most {np.abs(difference).max():.2g}.")

# %% [markdown]
# ### Question 1
#
# In most other labs the teacher chooses the examples $x$ too. Which step of the argument above then
# fails, and what might such a teacher gain from an example that hardly lowers the error?

# %% [markdown] points=1
# **Model answer.** The example occurs in the equations for $C$, through $F$, $S$ and $K$. So the
# teacher's choice now decides what it will know later, and it is no longer enough to choose for the
# effect on the error. An example along a direction in which $C$ is large may hardly lower the error
# now, but its score lets the teacher aim the later examples better. An input that both steers and
# measures poses the problem of dual control, which is the subject of lab 3.

# %% [markdown]
# ## Exercise 2
#
# The learner and the filter together are one linear system with $2d$ states. A good choice of state
# is the error $e$, followed by the filter's own error $e - \mu$. Leave out the noise $w$, so that
# one step is
#
# $$u = -L\mu, \qquad e_+ = Fe + Bu, \qquad \mu^- = F\mu + Bu, \qquad
# \mu_+ = \mu^- + K\,(x^\top e_+ - x^\top\mu^-).$$
#
# Define `closed_loop(F, B, L, K, x)`, which returns the $2d \times 2d$ matrix that takes the vector
# $(e,\ e - \mu)$ to $(e_+,\ e_+ - \mu_+)$. `F` has the shape $(d, d)$, and the other arguments are
# flat arrays of length $d$. Start by writing $\mu$ as $e - (e - \mu)$. `np.block` builds a matrix
# from four blocks.


# %%
def closed_loop(F, B, L, K, x):
    ### BEGIN SOLUTION
    BL, identity = np.outer(B, L), np.eye(len(x))
    return np.block([[F - BL, BL], [np.zeros_like(F), (identity - np.outer(K, x)) @ F]])
    ### END SOLUTION


# %% points=2
check.steps_state_and_estimate(closed_loop)

# %% [markdown]
# ### Question 2
#
# One of the four blocks of your matrix is zero. What does that say about the poles of the closed
# loop, which are the eigenvalues of the matrix?

# %% [markdown] points=1
# **Model answer.** The lower left block is zero, because the filter's error does not depend on $e$.
# The matrix is therefore block triangular, and its eigenvalues are those of the two blocks on the
# diagonal: the regulator's $F - BL$ and the filter's $(I - Kx^\top)F$. The choice of $L$ does not
# move the filter's poles, and the choice of $K$ does not move the regulator's. This is the
# separation principle again, now for poles.

# %% [markdown]
# ## Exercise 3
#
# LQG is the best that scores allow, but in the experiment it still cost more than LQR. Work out the
# difference for a single step, $N = 1$, from an error $e$ with the mean $\mu$ and the covariance
# $C$. One teacher knows $e$, and the other knows only $\mu$ and $C$. Each chooses the $u$ that is
# best for what it knows.
#
# Define `price_of_doubt(F, B, r, C)`, which returns the amount by which the second teacher's
# expected $J$ is greater. `F` and `C` have the shape $(d, d)$, for any $d$, and `B` has the length
# $d$. Use the completed square with $P = I$, and the fact that $a^\top(e - \mu)$ has the variance
# $a^\top C a$ for any fixed vector $a$.


# %%
def price_of_doubt(F, B, r, C):
    ### BEGIN SOLUTION
    # J exceeds its minimum by (r + BᵀB)(u + Le)², and u = −Lμ leaves L(e − μ) in the bracket.
    L = B @ F / (r + B @ B)
    return (r + B @ B) * L @ C @ L
    ### END SOLUTION


# %% points=2
check.is_the_extra_cost(price_of_doubt)
### BEGIN HIDDEN TESTS
# The input moves only the last of four weights, whose variance is 4. Knowing it saves half of that.
assert np.allclose(price_of_doubt(np.eye(4), np.eye(4)[3], 1.0, np.diag([1.0, 2, 3, 4])), 2)
### END HIDDEN TESTS
