# %% [markdown]
# # Lab 2: the teacher as a Kalman observer
#
# The teacher cannot see the learner's weights. It knows the learner's rule, the examples that it
# has shown, and one noisy score $s = x^\top\hat\theta_+ + w$ after each. That is a Kalman filter's
# problem. In this lab you build the filter in filterpy, check it against the teacher's own, and
# learn to tell from the innovations whether it is right.

# %%
import matplotlib.pyplot as plt
import numpy as np
from filterpy.kalman import KalmanFilter

import mtcontrol as mt
from mtcontrol import analysis
from mtcontrol.course.checks import kalman as check

rate, noise_variance = 0.03, 0.01
problem = mt.Problem(
    learner=mt.QuadraticLearner(rate),
    target=np.array([0.0, 0.43, -0.47]),
    examples=mt.Box(-2.5, 2.5, dim=3, bias=True),
    prior=mt.Gaussian(np.zeros(3), np.eye(3) / 3),
    channel=mt.Channel(noise_variance),
)

# %% [markdown]
# ## The filter, by hand
#
# filterpy's `x` is our mean $\mu$, its `P` our covariance $C$, and its input `u` the label. Set
# every matrix: `Q` and `R` are identities unless you say otherwise. The example changes `F`, `B`
# and `H` at each step.


# %%
def new_filter():
    kf = KalmanFilter(dim_x=3, dim_z=1, dim_u=1)
    kf.x, kf.P = problem.prior.mean.copy(), problem.prior.covariance.copy()
    kf.Q, kf.R = np.zeros((3, 3)), np.array([[noise_variance]])
    return kf


def set_example(kf, x):
    kf.F, kf.B, kf.H = np.eye(3) - rate * np.outer(x, x), rate * x, x[None, :]


# %% [markdown]
# A lesson lets us play the learner ourselves: ask for an example, take the step, tell the score.
# The score is taken after the step, so the filter predicts first and corrects second.

# %%
rng = np.random.default_rng(0)
weights = np.array([0.6, -0.5, 0.4])
lesson, kf = mt.teachers.smtl_f().start(problem), new_filter()

print("step  innovation  its predicted spread  ‖θ̂ − μ‖")
for step in range(1, 7):
    example = lesson.ask()
    weights = weights - rate * (weights @ example.x - example.y) * example.x
    score = weights @ example.x + rng.normal(0, noise_variance**0.5)

    set_example(kf, example.x)
    kf.predict(u=example.y)
    kf.update(score)
    lesson.tell(score)

    assert np.allclose(kf.x, lesson.belief.mean)
    assert np.allclose(kf.P, lesson.belief.covariance)
    miss = np.linalg.norm(weights - kf.x)
    print(f"{step:4}  {kf.y.item():10.3f}  {kf.S.item() ** 0.5:20.3f}  {miss:7.3f}")

# %% [markdown]
# Each score squeezes the belief along one direction. The scores also say where the learner
# started, long after it has left: that is smoothing.

# %%
result = mt.simulate(problem, mt.teachers.smtl_f(), steps=30, runs=20, rng=0)
_, (left, right) = plt.subplots(1, 2, figsize=(12, 4.5), layout="constrained")
mt.plots.belief_ellipses(result, run=1, ax=left)
analysis.smoothed_start(result).plot(run=1, ax=right)
plt.show()

# %% [markdown]
# ## Is the filter right?
#
# A falling learning curve does not say so. The innovation $s - x^\top\mu^-$ does: the filter
# predicts its variance $S$, so its square over $S$, the NIS, should average 1. The NEES makes the
# same test of the state's error, but needs the true weights, which only a simulation has.

# %%
_, axes = plt.subplots(1, 2, figsize=(12, 4), layout="constrained")
for ax, test in zip(axes, [analysis.nis(result), analysis.nees(result)], strict=True):
    print(test)
    test.plot(ax=ax)
plt.show()

# %% [markdown]
# Even a right filter leaves a 95% band one time in twenty. A wrong one misses by far more. Here
# are teachers that assume too little noise, and too much.

# %%
guesses = [1e-4, 1.0]
teachers = {
    f"assumes σ² = {guess:g}": mt.teachers.smtl_f(noise_variance=guess) for guess in guesses
}
mistuned = mt.compare(problem, teachers, steps=30, runs=20, rng=0)
for name, each in mistuned.items():
    print(f"{name:20}", analysis.nis(each))
mt.plots.error({"assumes the true σ² = 0.01": result, **mistuned})
plt.show()

# %% [markdown]
# ## Exercise 1
#
# Define `replayed(examples, labels, scores)`, which runs a new filter over the record of one run.
# It returns two arrays: the innovations, and the variances $S$ that the filter predicted for them.
#
# `analysis.nis` takes those two as they are. Try it on `result.examples[0]`, `result.labels[0]` and
# `result.feedback[0]`. Then make three mistakes in turn, none of which raises an error: leave `Q`
# at its default, leave `R` at its default, and correct before you predict. Which way does each move
# the NIS?


# %%
def replayed(examples, labels, scores):
    ### BEGIN SOLUTION
    # The defaults claim noise that is not there, so the NIS falls. The wrong order explains each
    # score by the state before the step, and the NIS rises.
    kf, rows = new_filter(), []
    for x, y, s in zip(examples, labels, scores, strict=True):
        set_example(kf, x)
        kf.predict(u=y)
        kf.update(s)
        rows.append((kf.y.item(), kf.S.item()))
    return np.transpose(rows)
    ### END SOLUTION


# %% points=2
check.gives_the_innovations(replayed, problem)

# %% [markdown]
# ## Exercise 2
#
# Suppose that nobody told you $\sigma^2$, but that it lies between $10^{-3}$ and 1. Define
# `estimated_variance(examples, labels, scores)`, which finds it to within a quarter from a record
# of 300 random examples.


# %%
def estimated_variance(examples, labels, scores):
    ### BEGIN SOLUTION
    # Once C is small, S is about σ², so the NIS is about the true variance over the guess.
    guess = 1.0
    for _ in range(3):
        kf, squares = new_filter(), []
        kf.R = np.array([[guess]])
        for x, y, s in zip(examples, labels, scores, strict=True):
            set_example(kf, x)
            kf.predict(u=y)
            kf.update(s)
            squares.append(kf.y.item() ** 2 / kf.S.item())
        guess *= np.mean(squares)
    return guess
    ### END SOLUTION


# %% points=2
check.finds_the_noise(estimated_variance, problem)

# %% [markdown]
# ## Exercise 3
#
# With $\sigma^2 = 0$, how many scores does the teacher need to know the weights exactly? What
# becomes of $S$ after that? Define `exactly_corrected(mean, C, x, score)`, the filter's correction
# by an exact score. It returns the new mean and covariance, and must survive a score that the
# filter knew already. Take variances below $10^{-12}$ for 0.


# %%
def exactly_corrected(mean, C, x, score):
    ### BEGIN SOLUTION
    # An exact score on a new direction takes one from the rank of C, so d of them suffice. On a
    # known direction S = 0, and the gain would divide round-off by round-off.
    S = x @ C @ x
    if S < 1e-12:
        return mean, C
    K = C @ x / S
    return mean + K * (score - x @ mean), C - S * np.outer(K, K)
    ### END SOLUTION


# %% points=2
check.corrects_without_noise(exactly_corrected)
