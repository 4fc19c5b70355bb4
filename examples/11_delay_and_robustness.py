# %% [markdown]
# # Lab 11: delay and robustness
#
# Marking takes time: the score on an example comes back $D$ examples later. A controller that acts
# on old news goes on pushing after the error is gone, and overshoots.
#
# Take one weight, and a teacher whose label would remove the share $g$ of the error that it last
# saw:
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
ax.set(xlabel="examples shown", ylabel="error $e$", title="The gain $g = 0.5$ behind a delay")
ax.legend()
plt.show()

# %% [markdown]
# ## Predicting across the delay
#
# A teacher with a model need not wait. It filters up to the last score that has arrived, and then
# predicts over the examples that it has shown since. That is Smith's predictor, and mtcontrol's
# observers do it by themselves. Its price is that it leans on the model for longer. With a wrong
# rate, process noise keeps the filter listening, but cannot mend a prediction.

# %%
problem = mt.Problem(
    learner=mt.QuadraticLearner(rate=0.05),
    target=np.array([0.0, 0.43, -0.47]),
    examples=mt.Box(-2.5, 2.5, dim=3, bias=True),
    prior=mt.Gaussian(np.zeros(3), np.eye(3) / 3),
)
teachers = {
    "the right rate": mt.teachers.smtl_f(),
    "half the true rate": mt.teachers.smtl_f(
        process_noise=1e-3, learner=mt.QuadraticLearner(0.025)
    ),
}
_, axes = plt.subplots(1, 2, figsize=(11, 4), sharey=True, layout="constrained")
for ax, (name, teacher) in zip(axes, teachers.items(), strict=True):
    late = {
        f"D = {lag}": (replace(problem, channel=mt.Channel(1e-3, delay=lag)), teacher)
        for lag in (0, 3, 10)
    }
    mt.compare(problem, late, steps=50, runs=20, rng=0).plot(ax=ax)
    ax.set_title(f"The teacher assumes {name}")
plt.show()

# %% [markdown]
# ## Exercise 1
#
# Define `greatest_gain(delay)`: the gain $g$ up to which $e_{k+1} = e_k - g\,e_{k-D}$ is
# asymptotically stable, to within 1%. A formula will do, and so will a search over the poles.


# %%
def greatest_gain(delay):
    ### BEGIN SOLUTION
    # At the edge a pole is exp(iω), where the phases of zᴰ(z − 1) = −g give ω = π/(2D + 1).
    return 2 * np.sin(np.pi / (2 * (2 * delay + 1)))
    ### END SOLUTION


# %% points=2
check.is_the_edge_of_stability(greatest_gain)

# %% [markdown]
# ## Exercise 2
#
# The teacher knows the mean and the covariance of the weights as they were $D$ examples ago. Define
# `smith(mean, C, examples, labels, rate)`, which returns the mean and the covariance now. The rows
# of `examples` are those shown since, the oldest first, and there may be none.


# %%
def smith(mean, C, examples, labels, rate):
    ### BEGIN SOLUTION
    for x, y in zip(examples, labels, strict=True):
        F = np.eye(len(x)) - rate * np.outer(x, x)
        mean, C = F @ mean + rate * y * x, F @ C @ F
    return mean, C
    ### END SOLUTION


# %% points=2
check.predicts_across_the_delay(smith)

# %% [markdown]
# ## Exercise 3
#
# A teacher that sees one weight, and assumes the rate $\hat\tau$, gives the label that would remove
# the whole error. The true rate $\tau$ then leaves $e_+ = (1 - \tau/\hat\tau)\,e$. All that is
# known is that $\tau$ lies from `low` to `high`. Define `robust_rate(low, high)`, the $\hat\tau$
# for which the worst of those learners converges fastest. Which mistake can make the loop unstable:
# to assume too much, or too little?


# %%
def robust_rate(low, high):
    ### BEGIN SOLUTION
    # The two ends then have poles of one size. Below high/2 the quickest learner diverges.
    return (low + high) / 2
    ### END SOLUTION


# %% points=2
check.is_best_for_the_worst(robust_rate)
