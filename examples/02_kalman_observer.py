# %% [markdown]
# # Lab 2: the teacher as a Kalman observer
#
# The teacher cannot see the learner's weights. It knows the learner's rule and the examples that it
# has shown, and it hears one noisy score after each. An *observer* is a system that estimates a
# hidden state from such inputs and outputs, and for this learner the best observer is the Kalman
# filter. In this lab you derive the filter, compute it by hand, and test whether it is right.
#
# **You will be able to** derive the Kalman gain, write the filter in numpy, tell from its
# innovations whether its model is right, and estimate where the learner started.
#
# **You need** lab 0 ([the tutorial](../docs/tutorial.md)), and the mean and covariance of a random
# vector. Lab 1 helps. The manual describes [the loop](../docs/loop.md) and the
# [tests of a filter](../docs/analysis.md).
#
# **Time:** about 90 minutes.

# %% [markdown]
# ## The model
#
# The learner's weights are $\hat\theta$. The hat follows the paper on which this course is based,
# and does not mean an estimate: $\hat\theta$ is the true state. On an example $x$ with the label
# $y$, the LMS learner (least mean squares) takes a step with the learning rate $\tau$. It then
# reports a *score* $s$, which is its output on $x$ plus Gaussian noise $w$ of variance $\sigma^2$:
#
# $$\hat\theta_+ = F\hat\theta + By, \qquad s = x^\top\hat\theta_+ + w, \qquad
#   F = I - \tau xx^\top, \quad B = \tau x.$$
#
# The subscript $+$ means "after the step". The teacher's *belief* about $\hat\theta$ is a Gaussian
# distribution with the mean $\mu$ and the covariance $C$. The mean is its estimate, and the
# covariance says how far off that estimate may be. The first belief is the *prior*, from which the
# learner's start is drawn. Our learner has $d = 3$ weights. Its examples come from a *box*:
# $x = (1, x_1, x_2)$, with $x_1$ and $x_2$ between $-2.5$ and $2.5$.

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
# ## Deriving the filter
#
# The filter updates the belief twice for each example.
#
# **It predicts** what the step does to the weights. The step is linear, so the new mean and
# covariance follow directly. A superscript minus marks this *prediction*, which has not yet used
# the score:
#
# $$\mu^- = F\mu + By, \qquad C^- = FCF^\top.$$
#
# **It corrects** the prediction by the score. The filter expects the score $x^\top\mu^-$. The
# difference from the real score is the *innovation* $\nu$. With the prediction's error
# $e = \hat\theta_+ - \mu^-$, whose covariance is $C^-$, the innovation and its variance $S$ are
#
# $$\nu = s - x^\top\mu^- = x^\top e + w, \qquad S = x^\top C^- x + \sigma^2.$$
#
# We move the mean in proportion to the innovation, $\mu_+ = \mu^- + K\nu$. The vector $K$ is called
# the *gain*, and we are free to choose it. The error that remains is $e - K\nu$. The noise is
# independent of $e$, so the expected value of $e\nu$ is $C^- x$, and the remaining error has the
# covariance
#
# $$C_+ = C^- - K(C^- x)^\top - (C^- x)K^\top + SKK^\top.$$
#
# Completing the square in $K$ turns this into
#
# $$C_+ = C^- - \frac{(C^- x)(C^- x)^\top}{S}
#   + S\Big(K - \frac{C^- x}{S}\Big)\Big(K - \frac{C^- x}{S}\Big)^\top.$$
#
# Only the last term depends on $K$, and it can only add variance. The best gain makes it 0, and is
# the *Kalman gain*:
#
# $$K = \frac{C^- x}{S}, \qquad \mu_+ = \mu^- + K\nu, \qquad C_+ = C^- - SKK^\top.$$
#
# The gain weighs the prediction against the score. The estimate of the output $x^\top\hat\theta_+$
# moves by the fraction $x^\top K = x^\top C^- x/(x^\top C^- x + \sigma^2)$ of the innovation. That
# is nearly 1 if the teacher is uncertain and the score is precise, and nearly 0 in the opposite
# case. Since the prior and the noise are Gaussian, $\mu_+$ and $C_+$ are exactly the mean and the
# covariance of the weights given all scores so far.
#
# ## One step by hand
#
# The teacher starts from the prior, shows $x = (1, 2, -1)$ with $y = 1$, and hears the score
# $-0.5$. Follow each printed number through the equations.

# %%
x, y, score = np.array([1.0, 2.0, -1.0]), 1.0, -0.5

F = np.eye(3) - rate * np.outer(x, x)
predicted_mean = F @ problem.prior.mean + rate * x * y
predicted_C = F @ problem.prior.covariance @ F.T

innovation = score - x @ predicted_mean
S = x @ predicted_C @ x + noise_variance
K = predicted_C @ x / S
corrected_mean = predicted_mean + K * innovation
corrected_C = predicted_C - S * np.outer(K, K)

print("predicted mean μ⁻ =", predicted_mean.round(3))
print(f"innovation ν = {innovation:.3f}, with the variance S = {S:.3f}")
print("gain K =", K.round(3), f"and xᵀK = {x @ K:.3f}")
print("corrected mean μ₊ =", corrected_mean.round(3))
print("eigenvalues of C⁻:", np.linalg.eigvalsh(predicted_C).round(4))
print("eigenvalues of C₊:", np.linalg.eigvalsh(corrected_C).round(4))

# %% [markdown]
# The prior's variance was $1/3$ in every direction. The prediction lowered it a little along $x$,
# and the correction removed nearly all the rest along $x$. The other two directions need other
# examples.
#
# ## The same filter in filterpy
#
# The library filterpy has a general Kalman filter, with other letters.
#
# | Here | $\mu$ | $C$ | $y$ | $x^\top$ | $\sigma^2$ | $\nu$ | $F$, $B$, $K$, $S$ |
# |---|---|---|---|---|---|---|---|
# | In filterpy | `x` | `P` | `u` | `H` | `R` | `y` | the same |
#
# It also has a matrix `Q`, which it adds to $C^-$ to allow for random changes of the state. Our
# learner has none, so `Q` must be 0. Take care: `Q` and `R` are identity matrices unless you set
# them.


# %%
def new_filter():
    kf = KalmanFilter(dim_x=3, dim_z=1, dim_u=1)
    kf.x, kf.P = problem.prior.mean.copy(), problem.prior.covariance.copy()
    kf.Q, kf.R = np.zeros((3, 3)), np.array([[noise_variance]])
    return kf


def set_example(kf, x):
    kf.F, kf.B, kf.H = np.eye(3) - rate * np.outer(x, x), rate * x, x[None, :]


kf = new_filter()
set_example(kf, x)
kf.predict(u=y)
kf.update(score)
print("filterpy agrees:", np.allclose(kf.x, corrected_mean) and np.allclose(kf.P, corrected_C))

# %% [markdown]
# ## The filter in the loop
#
# SMTL-F (simultaneous machine teaching and learning, with feedback) is the teacher that runs this
# filter and chooses each example greedily from its belief, to bring the learner to the target
# $\theta$. We simulate 20 *runs* of it, each with its own learner and its own noise.
#
# The figure shows one run, in the plane of the last two weights. Each ellipse holds 95% of the
# belief at one step. Each score flattens the ellipse in one direction, and after a few scores the
# estimate follows the learner closely.

# %%
result = mt.simulate(problem, mt.teachers.smtl_f(), steps=30, runs=20, rng=0)
mt.plots.belief_ellipses(result, run=1)
plt.show()

# %% [markdown]
# ## Is the filter right?
#
# A filter is *consistent* if its errors are as large as it says that they are. There are two
# standard tests.
#
# - The *normalised innovation squared* (NIS) is $\nu^2/S$. The filter claims that $\nu$ has the
#   mean 0 and the variance $S$, so the NIS should be 1 on average. It needs only the scores.
# - The *normalised estimation error squared* (NEES) is
#   $(\hat\theta - \mu)^\top C^{-1}(\hat\theta - \mu)$. Its mean should be the number of weights,
#   which is its number of *degrees of freedom*. The library divides by that number, so that the
#   NEES too should be 1 on average. It needs the true weights, which only a simulation has.
#
# A mean above 1 shows an *overconfident* filter, and a mean below 1 a filter that is too cautious.
# A mean of finitely many values is never exactly 1, so each test comes with a band in which a right
# filter's mean falls 95% of the time. About one point in twenty may therefore lie outside.

# %%
_, axes = plt.subplots(1, 2, figsize=(12, 4), layout="constrained")
for ax, test in zip(axes, [analysis.nis(result), analysis.nees(result)], strict=True):
    print(test)
    test.plot(ax=ax)
plt.show()

# %% [markdown]
# Here are two teachers that assume a wrong $\sigma^2$. Their learners' errors still fall, so the
# learning curve would not warn you. Their NIS does: it is far outside the band.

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
# Define `replayed(examples, labels, scores)`, which runs the filter over the record of one run.
# `examples` has a row for each step, and `labels` and `scores` have an entry for each. Every call
# starts from the prior of `problem`. Return two arrays with an entry for each step: the innovations
# $\nu$, and their variances $S$. Write it in numpy, from the equations.
#
# To try it, call it on `result.examples[0]`, `result.labels[0]` and `result.feedback[0]`, which are
# the record of the first run. Then pass the two arrays to `analysis.nis`.


# %%
def replayed(examples, labels, scores):
    ### BEGIN SOLUTION
    mean, C = problem.prior.mean, problem.prior.covariance
    innovations, variances = [], []
    for x, y, score in zip(examples, labels, scores, strict=True):
        F = np.eye(len(x)) - rate * np.outer(x, x)
        mean, C = F @ mean + rate * x * y, F @ C @ F.T
        innovation, S = score - x @ mean, x @ C @ x + noise_variance
        K = C @ x / S
        mean, C = mean + K * innovation, C - S * np.outer(K, K)
        innovations.append(innovation)
        variances.append(S)
    return np.array(innovations), np.array(variances)
    ### END SOLUTION


# %% points=2
check.gives_the_innovations(replayed, problem)
### BEGIN HIDDEN TESTS
# A longer record, against filterpy.
record = np.random.default_rng(1).uniform(-1, 1, (20, 3)), np.ones(20), np.linspace(-1, 1, 20)
reference = new_filter()
for example, label, heard in zip(*record, strict=True):
    set_example(reference, example)
    reference.predict(u=label)
    reference.update(heard)
found = replayed(*record)
assert np.allclose(np.ravel(found[0])[-1], reference.y)
assert np.allclose(np.ravel(found[1])[-1], reference.S)
### END HIDDEN TESTS

# %% [markdown]
# ### Question 1
#
# Here are three common mistakes, none of which raises an error: leaving filterpy's `Q` at the
# identity, leaving its `R` at 1, and correcting before predicting. Which way does each mistake move
# the mean NIS, and why? You may add a cell to try them.

# %% [markdown] points=1
# **Model answer.** Both defaults move the NIS far below 1. With `Q` at the identity, the filter
# adds $\|x\|^2$ to every $S$, and with `R` at 1 it assumes a hundred times the true noise. In both
# cases $S$ allows for noise that is not there, so $\nu^2/S$ is small. The wrong order moves the NIS
# above 1 in most runs. That filter compares each score with the weights before the step, although
# the score was taken after it. The innovation then contains the step's effect on the output,
# $\tau\|x\|^2(y - x^\top\hat\theta)$, for which $S$ makes no allowance.

# %% [markdown]
# ## Exercise 2
#
# The NIS can also tune a filter. After the first few scores $C$ is small, so $S$ is close to the
# $\sigma^2$ that the filter assumes, while the innovations are about as large as the true noise.
#
# Suppose that you know only that $\sigma^2$ lies between $10^{-3}$ and 1. Define
# `estimated_variance(examples, labels, scores)`, which estimates it to within 25% from a record of
# 300 random examples. The learner and the prior are those of `problem`.


# %%
def estimated_variance(examples, labels, scores):
    ### BEGIN SOLUTION
    # The mean NIS is about the true variance divided by the guess.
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
# With $\sigma^2 = 0$ the scores are exact, and the correction needs care, because it divides by
# $S$. Define `exactly_corrected(mean, C, x, score)`, the correction by an exact score. It is given
# the prediction $\mu^-$ and $C^-$, and returns $\mu_+$ and $C_+$.
#
# If $S$ is below $10^{-12}$, take it for 0: the filter knew that score already, and its belief must
# stay as it is. Any larger $S$, however small, is real uncertainty and must be corrected.


# %%
def exactly_corrected(mean, C, x, score):
    ### BEGIN SOLUTION
    S = x @ C @ x
    if S < 1e-12:
        return mean, C
    K = C @ x / S
    return mean + K * (score - x @ mean), C - S * np.outer(K, K)
    ### END SOLUTION


# %% points=2
check.corrects_without_noise(exactly_corrected)

# %% [markdown]
# ### Question 2
#
# With $\sigma^2 = 0$, how many scores does the teacher need to know all $d$ weights exactly? What
# becomes of $S$ after that, and why must a program not simply test whether `S == 0`?

# %% [markdown] points=1
# **Model answer.** It needs $d$ scores, here 3, on linearly independent examples. An exact score
# leaves no variance along its example, since $C_+x = C^- x - SKK^\top x = 0$, so each lowers the
# rank of $C$ by one. After $d$ of them $C = 0$, and it stays 0, because the teacher can predict
# every step exactly. From then on $S = 0$ and $\nu = 0$, and the gain would be $0/0$. In floating
# point, $S$ is then a tiny round-off error of either sign, and seldom exactly 0. Dividing by it
# would give a meaningless gain, so the program needs a threshold.

# %% [markdown]
# ## Smoothing: where did the learner start?
#
# *Filtering* estimates the present state from the scores so far. *Smoothing* estimates an earlier
# state from the same scores, including those that came after it. Here we want the start
# $\hat\theta_0$, which tells us what the learner knew before the lesson.
#
# No new theory is needed. Put a copy of the start beside the weights, and let the copy stay as it
# is. This *augmented state* $z$ has $2d$ entries, and is again a linear system:
#
# $$z = \begin{pmatrix}\hat\theta \\ \hat\theta_0\end{pmatrix}, \qquad
#   z_+ = \begin{pmatrix}F & 0 \\ 0 & I\end{pmatrix} z + \begin{pmatrix}B \\ 0\end{pmatrix} y,
#   \qquad s = \begin{pmatrix}x \\ 0\end{pmatrix}^\top z_+ + w.$$
#
# The ordinary filter on $z$ then estimates both halves. No score measures the copy. A score
# corrects it all the same, through the gain, because the two halves are correlated.
#
# The figure shows the library's estimate of the start in one run. Its uncertainty falls quickly and
# then levels off, because the learner forgets its start.

# %%
analysis.smoothed_start(result).plot(run=1)
plt.show()

# %% [markdown]
# ## Exercise 4
#
# Define `smoothed(problem, examples, labels, scores)`. It returns the mean and the covariance of
# the start $\hat\theta_0$, given all the scores of a record. Filter the augmented state, and think
# carefully about its first covariance: before any step, its two halves are the same random vector.
#
# The problem may have other numbers than ours, and another $d$. Read them from
# `problem.learner.rate`, `problem.prior.mean`, `problem.prior.covariance` and
# `problem.channel.noise_variance`. The function must also work if some $F$ is singular.


# %%
def smoothed(problem, examples, labels, scores):
    ### BEGIN SOLUTION
    d, rate = examples.shape[1], problem.learner.rate
    mean, C = np.tile(problem.prior.mean, 2), np.tile(problem.prior.covariance, (2, 2))
    for x, y, score in zip(examples, labels, scores, strict=True):
        h = np.concatenate([x, np.zeros(d)])
        F = np.eye(2 * d) - rate * np.outer(h, h)
        mean, C = F @ mean + rate * h * y, F @ C @ F.T
        S = h @ C @ h + problem.channel.noise_variance
        K = C @ h / S
        mean, C = mean + K * (score - h @ mean), C - S * np.outer(K, K)
    return mean[d:], C[d:, d:]
    ### END SOLUTION


# %% points=3
check.recovers_the_start(smoothed)
### BEGIN HIDDEN TESTS
# The first step has τ‖x‖² = 1. It erases the first weight, so no score says where that one started.
# The second score is half the second weight's start, plus 0.5, plus noise of variance 0.25.
unit = mt.Gaussian([3, 0], np.eye(2))
erasing = mt.Problem(mt.QuadraticLearner(0.5), [1, 1], mt.Ball(2, dim=2), unit, mt.Channel(0.25))
found = smoothed(erasing, np.diag([2**0.5, 1.0]), np.array([1.0, 1.0]), np.array([0.8, 1.5]))
assert np.allclose(np.ravel(found[0]), [3, 1])
assert np.allclose(np.squeeze(found[1]), np.diag([1, 0.5]))
### END HIDDEN TESTS

# %% [markdown]
# ### Question 3
#
# A friend suggests a shortcut: run the ordinary filter, and then undo the learner's steps on its
# last mean, by $\mu \leftarrow F^{-1}(\mu - By)$. When does that fail?

# %% [markdown] points=1
# **Model answer.** It fails outright if an example has $\tau\|x\|^2 = 1$, because that $F$ has no
# inverse: the step erases what the weights were along $x$. Otherwise it is right in exact
# arithmetic, since the last weights are then an invertible function of the start. But it fails in
# floating point on a long record. The steps shrink the effect of the start exponentially, so
# undoing them magnifies the round-off in the last mean exponentially. The augmented filter inverts
# no matrix, and has neither fault.
