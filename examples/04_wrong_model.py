# %% [markdown]
# # Lab 4: a wrong model, and process noise
#
# So far the teacher has known the learner's rule exactly, which no real teacher does. A Kalman
# filter that trusts its model completely becomes ever more certain, and in the end ignores its
# measurements. This lab shows how to notice a wrong model, and how to keep the filter listening. At
# the end you carry the same filter over to a mass on a spring.
#
# **You will be able to** detect a wrong model from the innovations, tune the process noise, find
# the gain at which a filter settles, and write one filter that serves any linear plant.
#
# **You need** labs 2 and 3. The manual describes the [tests of a filter](../docs/analysis.md), and
# teachers for [learners that are not fully known](../docs/uncertain.md).
#
# **Time:** about 90 minutes.

# %% [markdown]
# ## The filter with process noise
#
# The learner's weights are $\hat\theta$. The hat follows the paper on which this course is based,
# and does not mean an estimate: $\hat\theta$ is the true state. We add one term to the model of
# lab 2, a random change $v$ of the weights at each step:
#
# $$\hat\theta_+ = F\hat\theta + By + v, \qquad s = x^\top\hat\theta_+ + w, \qquad
#   F = I - \tau xx^\top, \quad B = \tau x.$$
#
# As before, the subscript $+$ means "after the step", $(x, y)$ is the example with its label, and
# $\tau$ is the learning rate. The *score* $s$ is the learner's output plus noise $w$ of variance
# $\sigma^2$. The new term $v$ is called *process noise*. It has the mean 0 and the covariance $Q$,
# and for this lab's learners $Q = qI$ with a number $q$.
#
# The Kalman filter's belief has the mean $\mu$ and the covariance $C$. The filter first makes the
# prediction $\mu^-, C^-$. It then corrects that by the innovation $\nu$, whose variance is $S$,
# times the gain $K$. Process noise changes only the prediction of the covariance:
#
# $$\text{predict:}\quad \mu^- = F\mu + By, \qquad C^- = FCF^\top + Q,$$
#
# $$\text{correct:}\quad \nu = s - x^\top\mu^-, \quad S = x^\top C^- x + \sigma^2, \quad
#   K = \frac{C^- x}{S}, \quad \mu_+ = \mu^- + K\nu, \quad C_+ = C^- - SKK^\top.$$
#
# With $Q = 0$, the gain tends to 0, and the scores have less and less effect. A positive $Q$ puts
# some uncertainty back at every step, so that the gain stays away from 0.

# %%
from dataclasses import replace

import control
import matplotlib.pyplot as plt
import numpy as np

import mtcontrol as mt
from mtcontrol import analysis
from mtcontrol.course.checks import wrong_model as check

problem = mt.Problem(
    learner=mt.QuadraticLearner(rate=0.02),
    target=np.array([0.0, 0.43, -0.47]),
    examples=mt.Box(-2.5, 2.5, dim=3, bias=True),
    prior=mt.Gaussian(np.zeros(3), np.eye(3) / 3),
    channel=mt.Channel(noise_variance=1e-3),
)

# %% [markdown]
# ## A wrong rate
#
# The problem holds the truth, and a teacher may assume something else. All three teachers below are
# SMTL-F (simultaneous machine teaching and learning, with feedback), the greedy teacher with a
# Kalman filter. Two of them take the learner to be twice as quick as it is. One of those two also
# assumes process noise, although the learner has none.
#
# We judge each filter by its NIS (normalised innovation squared), $\nu^2/S$, whose mean is 1 if the
# model is right.

# %%
hasty = mt.QuadraticLearner(rate=0.04)
teachers = {
    "right rate": mt.teachers.smtl_f(),
    "wrong rate": mt.teachers.smtl_f(learner=hasty),
    "wrong rate, process noise": mt.teachers.smtl_f(process_noise=1e-3, learner=hasty),
}
results = mt.compare(problem, teachers, steps=70, runs=10, rng=0)
print(results)
for name, result in results.items():
    print(f"{name:26}", analysis.nis(result))

_, axes = plt.subplots(1, 3, figsize=(14, 4), layout="constrained")
results.plot(ax=axes[0])
mt.plots.error_sources(results["wrong rate"], ax=axes[1]).set_title("wrong rate")
analysis.nis(results["wrong rate"]).plot(ax=axes[2]).set_title("wrong rate")
plt.show()

# %% [markdown]
# The middle panel shows that the mistaken teacher believes that it has succeeded. The error that it
# expects, the known offset plus the uncertainty, ends far below the true error. It could know
# better, since the NIS in the right panel needs only the scores.
#
# Process noise does not correct the rate. It makes the filter trust the scores more than its model,
# and the left panel shows that this recovers most of the loss.
#
# ## White innovations
#
# A filter can hide a wrong model from the NIS. If it multiplies both its prior covariance and its
# $\sigma^2$ by some factor, then $K$ and $\nu$ stay as they were, and $S$ grows by that factor. So
# we need a second test.
#
# A right filter has used all that the past scores say, so no innovation helps to predict a later
# one. Such a sequence is called *white*. To test it, scale each innovation to
# $e_k = \nu_k/\sqrt{S_k}$, where $k$ counts the steps, and compute the *autocorrelation* at each
# *lag* $\ell$:
#
# $$r_\ell = \frac{\sum_k e_k e_{k+\ell}}{\sum_k e_k^2}.$$
#
# For $N$ white values, each $r_\ell$ is usually within $2/\sqrt N$ of 0. `analysis.whiteness`
# combines the first few lags in Ljung and Box's test. It prints the test's statistic as "Q", which
# is not our matrix. It rejects whiteness if its p-value, the chance that white values would look so
# correlated, is below 0.05.
#
# Below, `mt.replay` gives the mistaken teacher's record to a filter whose variances are inflated
# just enough to pass the NIS test. Its innovations are still far from white.

# %%
factor = analysis.nis(results["wrong rate"]).mean
inflated = replace(
    problem,
    learner=hasty,
    prior=mt.Gaussian(problem.prior.mean, factor * problem.prior.covariance),
    channel=mt.Channel(factor * problem.channel.noise_variance),
)
filters = {
    "right rate": results["right rate"],
    "wrong rate, inflated variances": mt.replay(
        results["wrong rate"], inflated, mt.observers.Kalman()
    ),
}

_, axes = plt.subplots(1, 2, figsize=(11, 4), sharey=True, layout="constrained")
for ax, (name, result) in zip(axes, filters.items(), strict=True):
    test = analysis.whiteness(result)
    print(name, analysis.nis(result), test, sep="\n  ")
    test.plot(ax=ax).set_title(name)
plt.show()

# %% [markdown]
# ## A wrong prior
#
# The effect of a wrong prior fades even without feedback, because the learner forgets its start.
# The next learner starts nine standard deviations from the prior's mean, and its teacher is SMTL,
# the greedy teacher that gets no feedback and so never finds out.
#
# Lab 3's bound R1 is about the average learner from the prior, and this learner's error lies above
# it. But SMTL works by pulling all possible learners together, this one too. The bound R4 of [the
# ledger](../docs/ledger.md) says that the squared error of a learner that starts $m$ standard
# deviations away is at most $1 + m^2$ times R1's bound. So the bound starts higher, but falls by
# the same factor at each step.

# %%
start, certificate = np.array([3.0, -3.0, 3.0]), analysis.certify(problem)
stray = mt.simulate(problem, mt.teachers.smtl(), steps=40, initial=start)
ax = certificate.plot({"SMTL, from far away": stray})
ax.plot(certificate.path_bound(start, 40), "k:", label="R4: bound for this learner")
ax.legend(fontsize="small")
plt.show()

# %% [markdown]
# ## A learner that drifts
#
# Now the process noise is real: the weights *drift* by a random step with $q = 10^{-4}$ at each
# example. No teacher can bring this learner's error to 0, but the one that expects the drift keeps
# it lower. The right panel shows that teacher's largest variance in any direction, $\|C\|_2$. It
# rises while the examples miss that direction, and falls when a score measures it.

# %%
drift = 1e-4
drifting = replace(problem, channel=mt.Channel(noise_variance=1e-3, process_noise=drift))
teachers = {
    "ignores the drift": mt.teachers.smtl_f(),
    "expects the drift": mt.teachers.smtl_f(process_noise=drift),
}
results = mt.compare(drifting, teachers, steps=80, runs=10, rng=0)
for name, result in results.items():
    print(f"{name}: {analysis.nis(result)}")

_, (left, right) = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
results.plot(ax=left)
analysis.monotonicity(results["expects the drift"]).plot(ax=right).set_title("expects the drift")
plt.show()

# %% [markdown]
# ## Exercise 1
#
# A real teacher knows neither $q$ nor the learner's error, but it can compute the NIS. Define
# `tuned_drift(mean_nis)`, which returns the true $q$ to within a factor of 4. You know only that
# $10^{-6} \le q \le 10^{-2}$.
#
# The argument is a function. `mean_nis(q)` is the mean NIS of a filter that assumes the value `q`,
# while it watches ten drifting learners for 30 random examples each. Every call runs a simulation,
# so make a few dozen calls at most.


# %%
def tuned_drift(mean_nis):
    ### BEGIN SOLUTION
    # Take the value whose mean NIS is nearest to 1, as a ratio.
    return min(np.geomspace(1e-6, 1e-2, 9), key=lambda q: abs(np.log(mean_nis(q))))
    ### END SOLUTION


# %% points=2
check.finds_the_drift(tuned_drift, problem)
### BEGIN HIDDEN TESTS
# A drift near the low end of the range. The mean NIS falls as q grows, and is 1 at the true value.
assert 1 / 4 < np.squeeze(tuned_drift(lambda q: np.sqrt(2e-6 / q))) / 2e-6 < 4
### END HIDDEN TESTS

# %% [markdown]
# ## The steady state
#
# With process noise and constant matrices, the gain settles at a constant. Take a scalar system
# with the state $z$, process noise of variance $q$, and scores of variance $\sigma^2$:
#
# $$z_+ = az + (\text{a known input}) + v, \qquad s = z_+ + w.$$
#
# The learner is such a system if the example never changes. Its output $z = x^\top\hat\theta$ has
# $a = 1 - \tau\|x\|^2$, and process noise whose variance is $\|x\|^2$ times that of one weight.
#
# Let $p$ be the variance of the prediction. The gain is then $p/(p + \sigma^2)$, and the correction
# leaves the variance $p\sigma^2/(p + \sigma^2)$. The next prediction multiplies this by $a^2$, and
# adds $q$. In the steady state we are back at $p$, which gives the *Riccati equation*
#
# $$p = \frac{a^2 p\,\sigma^2}{p + \sigma^2} + q.$$
#
# The next cell prints the steady gain for several drifts. The *observer's pole* is the factor by
# which each step multiplies an old error of the estimate. More process noise gives a higher gain
# and a filter that forgets its errors sooner, but that also passes on more of the scores' noise.

# %%
x = np.array([1.0, 2.0, -1.0])
for q in [0.0, 1e-6, 1e-4, 1e-2]:
    steady = analysis.steady_state(problem.learner, x, process_noise=q, noise_variance=1e-3)
    print(f"drift {q:<6g}  gain {steady.gain:.3f}  observer's pole {steady.observer_pole:.3f}")

# %% [markdown]
# ## Exercise 2
#
# Define `steady_gain(a, q, variance)`. It solves the Riccati equation for $p > 0$, and returns the
# gain $p/(p + \sigma^2)$. `variance` is $\sigma^2$, `q` is positive, and `a` is any real number.
# You can compare with the third row of the table above. There each weight drifts with the variance
# $10^{-4}$, and $\|x\|^2 = 6$, so the output has $q = 6 \cdot 10^{-4}$ and $a = 0.88$. Use
# $\sigma^2 = 10^{-3}$.


# %%
def steady_gain(a, q, variance):
    ### BEGIN SOLUTION
    # Multiplied by p + σ², the equation is p² − bp − qσ² = 0, which has one positive root.
    b = q - (1 - a**2) * variance
    p = (b + np.sqrt(b**2 + 4 * q * variance)) / 2
    return p / (p + variance)
    ### END SOLUTION


# %% points=2
check.solves_the_riccati_equation(steady_gain)
### BEGIN HIDDEN TESTS
# An unstable system. With these numbers p = 4 solves the equation: 4 = 4·4/5 + 0.8.
assert np.allclose(steady_gain(2.0, 0.8, 1.0), 4 / 5, rtol=1e-4)
### END HIDDEN TESTS

# %% [markdown]
# ## Exercise 3
#
# Define `looks_right(innovations, variances)`. It is given a filter's $\nu$ and $S$ over 300 steps,
# and returns `True` if the filter looks right and `False` otherwise. It must accept at least three
# in four right filters. It must reject at least nine in ten of the filters whose variances are too
# large or too small by a factor of 2, and of those whose innovations have an autocorrelation of 0.4
# at lag 1.
#
# You may compute the tests yourself, or pass the two arrays to `analysis.nis` and
# `analysis.whiteness`. Their results have the attributes `consistent` and `white`.


# %%
def looks_right(innovations, variances):
    ### BEGIN SOLUTION
    record = innovations, variances
    return analysis.nis(*record).consistent and analysis.whiteness(*record).white
    ### END SOLUTION


# %% points=2
check.tells_right_filters_from_wrong(looks_right)

# %% [markdown]
# ### Question 1
#
# Why is neither test enough alone? If each test rejects one right filter in twenty, about how many
# right filters pass both?

# %% [markdown] points=1
# **Model answer.** The NIS looks only at the size of the innovations and not at their order, so it
# cannot see a correlation. The autocorrelation is a ratio in which a common factor on $S$ cancels,
# so it cannot see variances that are all too large or too small. The two tests are nearly
# independent, so about $0.95^2 \approx 90\%$ of right filters pass both.

# %% [markdown]
# ## The same filter on a physical plant
#
# A control engineer calls the system that is observed and controlled the *plant*. The filter at the
# top of this lab uses nothing that is special to a learner. It serves any plant with a state $z$,
# an input $u$ and one measurement $s$, if we write $u$ for $y$ and $h$ for $x$:
#
# $$z_+ = Fz + Bu + v, \qquad s = h^\top z_+ + w.$$
#
# Our second plant is a mass of 1 kg on a spring of 4 N/m, with a damper of 0.4 N·s/m, pushed by a
# force $u$. Its state is its position $z_1$ and its velocity $z_2$, and Newton's law is
# $\dot z_2 = -4z_1 - 0.4z_2 + u$. A noisy sensor measures the position every 0.1 s. python-control
# *samples* the differential equation for us: it finds the $F$ and $B$ that advance the state by
# 0.1 s. It calls them `plant.A` and `plant.B`, and it calls the row $h^\top$ `plant.C`.

# %%
plant = control.ss([[0, 1], [-4, -0.4]], [[0], [1]], [[1, 0]], 0).sample(0.1)
print("F =", plant.A.round(3), f"B = {plant.B[:, 0].round(3)}", f"h = {plant.C[0]}", sep="\n")

times = 0.1 * np.arange(101)
positions = control.forced_response(plant, times, np.full(101, 2.0)).outputs
measured = positions + np.random.default_rng(0).normal(0, 0.05, 101)

_, ax = plt.subplots(layout="constrained")
ax.plot(times, positions, color="#0072B2", label="true")
ax.plot(times, measured, ".", color="#D55E00", label="measured (simulated)")
ax.set(xlabel="time (s)", ylabel="position (m)", title="The mass under a constant force of 2 N")
ax.legend()
plt.show()

# %% [markdown]
# This plant's matrices are constant, so its gain settles. python-control solves the matrix form of
# the Riccati equation with `dlqe` (discrete linear quadratic estimator):
#
# ```python
# L, P, poles = control.dlqe(plant.A, np.eye(plant.nstates), plant.C, Q, variance)
# ```
#
# `P` is the steady value of $C^-$. Take care with `L`, which is not our $K$. It belongs to the
# *predictor* form of the filter, which goes from one prediction straight to the next. Put our
# correction into our prediction to see what it is:
#
# $$\mu^-_{\text{next}} = F(\mu^- + K\nu) + Bu = F\mu^- + Bu + L\nu, \qquad L = FK.$$

# %% [markdown]
# ## Exercise 4
#
# Define three functions. `B`, `h` and `mean` are one-dimensional arrays, and `u`, `score` and
# `variance`, which is $\sigma^2$, are numbers.
#
# - `predict(mean, C, F, B, u, Q)` returns $\mu^-$ and $C^-$.
# - `correct(mean, C, h, score, variance)` is given $\mu^-$ and $C^-$, and returns $\mu_+$, $C_+$
#   and the gain $K$.
# - `settled_gain(plant, Q, variance)` returns the $K$ at which the filter settles, for any sampled
#   python-control plant with one output. Work it out from what `control.dlqe` returns. $F$ may be
#   singular, so start from `P`, and not from `L`.
#
# The check runs the same `predict` and `correct` on a drifting learner and on the mass. It then
# tests that the gain of your filter on the mass converges to your `settled_gain`.


# %%
def predict(mean, C, F, B, u, Q):
    ### BEGIN SOLUTION
    return F @ mean + B * u, F @ C @ F.T + Q
    ### END SOLUTION


def correct(mean, C, h, score, variance):
    ### BEGIN SOLUTION
    S = h @ C @ h + variance
    K = C @ h / S
    return mean + K * (score - h @ mean), C - S * np.outer(K, K), K
    ### END SOLUTION


def settled_gain(plant, Q, variance):
    ### BEGIN SOLUTION
    _, P, _ = control.dlqe(plant.A, np.eye(plant.nstates), plant.C, Q, variance)
    h = plant.C[0]
    return P @ h / (h @ P @ h + variance)
    ### END SOLUTION


# %% points=3
check.filters_both_plants(predict, correct, settled_gain, plant)
### BEGIN HIDDEN TESTS
# Two independent states, of which the second is measured. Its Riccati equation is solved by p = 1.
other = control.ss(np.diag([0.0, 1.0]), [[1], [1]], [[0, 1]], 0, dt=1)
assert np.allclose(np.ravel(settled_gain(other, 0.5 * np.eye(2), 1.0)), [0, 0.5], atol=1e-4)
### END HIDDEN TESTS

# %% [markdown]
# ### Question 2
#
# No sensor measures the velocity of the mass, and yet the velocity's entry of the gain is not 0.
# Why not? And why does the learner's gain under random examples never settle, as the mass's does?

# %% [markdown] points=1
# **Model answer.** The prediction adds about 0.1 s times the velocity to the position. An error in
# the estimated velocity therefore becomes an error in the predicted position, and $C^-$ has a
# covariance between the two. The velocity's entry of $K = C^- h/S$ is that covariance divided by
# $S$: a mass that is found further on than predicted was probably also faster. The gain settles
# because the mass's $F$ and $h$ are constant, so that every step applies the same map to $C$. The
# learner's $F$ and $h = x$ change with every example, and its gain changes with them.
