# %% [markdown]
# # Lab 4: a wrong model, and process noise
#
# So far the teacher has known the learner's rule exactly. A Kalman filter that believes so becomes
# ever more certain, and its gain falls to zero: it stops listening. This lab gives it a wrong rate,
# and then a learner that drifts, and repairs both with process noise $\Sigma_v$:
#
# $$C^- = FCF + \Sigma_v.$$

# %%
from dataclasses import replace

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
# The problem holds the truth, and a teacher may assume something else. This one takes the learner
# to be twice as quick as it is. `certify` knows that the guarantee is gone.

# %%
hasty = mt.QuadraticLearner(rate=0.04)
teachers = {
    "right rate": mt.teachers.smtl_f(),
    "wrong rate": mt.teachers.smtl_f(learner=hasty),
    "wrong rate, process noise": mt.teachers.smtl_f(process_noise=1e-3, learner=hasty),
}
print(*analysis.certify(problem, teacher=teachers["wrong rate"]).why_no_guarantee)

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
# The mistaken teacher expects an error far below the true one. It could know better: the NIS needs
# only the scores. Process noise does not correct the rate, but it keeps the filter following the
# scores in place of its model.
#
# A filter can hide a wrong model from the NIS, by claiming more noise. But it cannot make its
# innovations white: under a right model, none of them says anything of a later one.

# %%
_, axes = plt.subplots(1, 2, figsize=(11, 4), sharey=True, layout="constrained")
for ax, name in zip(axes, ["right rate", "wrong rate"], strict=True):
    test = analysis.whiteness(results[name])
    print(f"{name:12}", test)
    test.plot(ax=ax).set_title(name)
plt.show()

# %% [markdown]
# ## A wrong prior
#
# That is milder. This learner of SMTL starts nine standard deviations from the prior's mean, so R1,
# which is about the average learner, fails for it. But SMTL shrinks its uncertainty by drawing all
# starts together, this one too. R4 puts a factor on the bound, here $1 + 9^2$, and keeps the rate.

# %%
start, certificate = np.array([3.0, -3.0, 3.0]), analysis.certify(problem)
stray = mt.simulate(problem, mt.teachers.smtl(), steps=40, initial=start)
ax = certificate.plot({"SMTL, from far away": stray})
ax.plot(certificate.path_bound(start, 40), "k:", label="R4: bound on this path")
ax.legend(fontsize="small")
plt.show()

# %% [markdown]
# ## A learner that drifts
#
# Now the noise is real: the weights take a random step with each example. No teacher can bring the
# error to zero, and the uncertainty $\|C\|_2$ no longer falls at every step.

# %%
drift = 1e-4
drifting = replace(problem, channel=mt.Channel(noise_variance=1e-3, process_noise=drift))
teachers = {"ignores the drift": mt.teachers.smtl_f(), "expects it": mt.teachers.smtl_f(drift)}
results = mt.compare(drifting, teachers, steps=80, runs=10, rng=0)
for name, result in results.items():
    print(name, analysis.nis(result), analysis.monotonicity(result), sep="\n  ")

_, (left, right) = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
results.plot(ax=left)
analysis.monotonicity(results["expects it"]).plot(ax=right).set_title("expects it")
plt.show()

# %% [markdown]
# How much does the filter listen in the end? Under one fixed example only the mode along $x$ is
# observable, and python-control's `dlqe` gives the steady state of that scalar system.

# %%
x = np.array([1.0, 2.0, -1.0])
for q in [0.0, 1e-6, 1e-4, 1e-2]:
    steady = analysis.steady_state(problem.learner, x, process_noise=q, noise_variance=1e-3)
    print(f"Σ_v = {q:<6g}  gain {steady.gain:.3f}  observer's pole {steady.observer_pole:.3f}")

# %% [markdown]
# ## Exercise 1
#
# You do not know how much the learner drifts, only that $10^{-6} \le \Sigma_v \le 10^{-2}$, and a
# real teacher cannot see the error. Define `tuned_drift(mean_nis)`, which finds $\Sigma_v$ to
# within a factor of 4. `mean_nis(q)` is the mean NIS of a teacher that assumes $\Sigma_v = q$, as
# in `analysis.nis(mt.simulate(drifting, mt.teachers.smtl_f(q), 30, runs=10, rng=0)).mean`.


# %%
def tuned_drift(mean_nis):
    ### BEGIN SOLUTION
    # Take the value whose mean NIS is nearest to 1, as a ratio.
    return min(np.geomspace(1e-6, 1e-2, 9), key=lambda q: abs(np.log(mean_nis(q))))
    ### END SOLUTION


# %% points=2
check.finds_the_drift(tuned_drift, problem)

# %% [markdown]
# ## Exercise 2
#
# Along $x$ the learner is $z_+ = az + \dots$ with $a = 1 - \tau\|x\|^2$, process noise of variance
# $q = \Sigma_v\|x\|^2$, and scores of variance $\sigma^2$. Solve its Riccati equation for the
# steady variance $p$ before a score. Define `steady_gain(a, q, variance)`, the filter's gain
# $p/(p + \sigma^2)$, and compare it with `analysis.steady_state`.


# %%
def steady_gain(a, q, variance):
    ### BEGIN SOLUTION
    # p = a²pσ²/(p + σ²) + q, so p is the positive root of p² − bp − qσ² = 0.
    b = q - (1 - a**2) * variance
    p = (b + np.sqrt(b**2 + 4 * q * variance)) / 2
    return p / (p + variance)
    ### END SOLUTION


# %% points=2
check.solves_the_riccati_equation(steady_gain)

# %% [markdown]
# ## Exercise 3
#
# Define `looks_right(innovations, variances)`, which says True or False of a filter from one record
# of 300 steps. It must pass three in four right filters. It must reject nearly all whose variances
# are off by a factor of 2, and nearly all whose innovations are correlated by 0.4 from one step to
# the next.


# %%
def looks_right(innovations, variances):
    ### BEGIN SOLUTION
    # Each test is blind to what the other sees.
    record = innovations, variances
    return analysis.nis(*record).consistent and analysis.whiteness(*record).white
    ### END SOLUTION


# %% points=2
check.tells_right_filters_from_wrong(looks_right)
