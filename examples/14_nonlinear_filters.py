# %% [markdown]
# # Lab 14: the extended, the unscented and the particle filter
#
# The Kalman filter is exact for the LMS (least mean squares) learner, because that learner's step
# is linear in its weights. Most learners' steps are not. How can a teacher follow such a learner,
# and how can it tell whether its filter deserves trust? You will write the core of three filters
# for a logistic learner, and judge them by their innovations.
#
# **You will be able to** say why a nonlinear step defeats the Kalman filter, write the core of an
# extended, an unscented and a particle filter, and compare filters without knowing the true state.
#
# **You need** the Kalman filter of lab 2, the Jacobian of lab 10, and Bayes' rule. The manual says
# [which observer serves which learner](../docs/learners.md),
# [how to write an observer](../docs/extending.md) and [how to test one](../docs/analysis.md).
#
# **Time:** about 120 minutes.

# %% [markdown]
# ## The logistic learner
#
# The learner has $d$ weights $\hat\theta$. The hat follows the paper on which mtcontrol is based,
# and does not mean an estimate: these are the true weights. On the example $x$ its *output* is
# $o = \hat\theta^\top x$. The *logistic learner* takes one gradient step on the loss
# $\log(1 + \exp(-yo))$, where the label $y$ is $-1$ or $+1$. With the learning rate $\tau$, that
# step is
#
# $$f(\hat\theta) = \hat\theta + \tau\,y\,\varphi(-y\,\hat\theta^\top x)\,x, \qquad
# \varphi(o) = \frac{1}{1 + \exp(-o)}.$$
#
# The *logistic function* $\varphi$ rises from 0 to 1. So the learner takes nearly the full step
# $\tau yx$ when it is badly wrong, and hardly moves when it is clearly right. Our learner's weights
# also get a little *process noise* $v$ in each step, with the variance $q$ for each weight. The
# teacher then receives the score $s$:
#
# $$\hat\theta_+ = f(\hat\theta) + v, \quad v \sim N(0, qI), \qquad
# s = x^\top\hat\theta_+ + w, \quad w \sim N(0, \sigma^2).$$
#
# This lab is about the observer alone, so the examples are drawn at random. mtcontrol refuses to
# run a Kalman filter on this learner, as the next cell shows.

# %%
from dataclasses import dataclass, replace

import matplotlib.pyplot as plt
import numpy as np
from filterpy.kalman import ExtendedKalmanFilter, JulierSigmaPoints, UnscentedKalmanFilter
from scipy.special import expit  # the logistic function

import mtcontrol as mt
from mtcontrol.course.checks import nonlinear as check

process_noise, noise_variance = 0.01, 0.1  # q and σ²
problem = mt.Problem(
    learner=mt.LogisticLearner(1.0),
    target=np.array([2.0, -1.0]),
    examples=mt.Box(-2, 2, dim=2),
    prior=mt.Gaussian(np.zeros(2), 4 * np.eye(2)),
    channel=mt.Channel(noise_variance, process_noise=process_noise),
)


def learn(weights, x, y, rate):
    """The step f, for one vector of weights or for an array with such a vector in each row."""
    return weights + rate * y * expit(-y * (weights @ x))[..., None] * x


try:
    mt.simulate(problem, mt.Teacher(mt.observers.Kalman(), mt.controllers.Random()), steps=1)
except ValueError as refusal:
    print(refusal)

# %% [markdown]
# ## Why the Kalman filter no longer applies
#
# The Kalman filter keeps only a mean $\mu$ and a covariance $C$. That is enough because a linear
# step turns a Gaussian into another Gaussian. The next cell draws many learners from our Gaussian
# prior, and shows each the example $x = (2, 0)$ with the label $+1$.

# %%
example = np.array([2.0, 0.0])
before = np.random.default_rng(0).normal(0, 2, size=(100_000, 2))
before = before[before[:, 0].argsort()]
outputs = {"before": before @ example, "after": learn(before, example, 1, rate=1) @ example}

_, axes = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
axes[0].plot(outputs["before"], outputs["after"], color="#D55E00", label="the logistic step")
axes[0].plot([-10, 10], [-10, 10], ":", color="black", label="no change")
axes[0].set(xlabel="output before the step", ylabel="output after the step")
axes[0].set(xlim=(-10, 10), ylim=(-10, 10))
for (when, values), colour in zip(outputs.items(), ["#0072B2", "#D55E00"], strict=True):
    bins = np.linspace(-12, 12, 49)
    axes[1].hist(values, bins, density=True, alpha=0.6, color=colour, label=f"{when} the step")
    print(f"The output {when} the step: mean {values.mean():.1f}, variance {values.var():.1f}")
axes[1].set(xlabel="output", ylabel="probability density")
for ax in axes:
    ax.legend()
plt.show()

# %% [markdown]
# The learners that were wrong move far, and those that were right stay where they are, so they pile
# up in the middle. The result is no Gaussian, and its mean and covariance have no simple formula.
# Every practical filter therefore approximates it, and the three of this lab do so in three ways.
#
# ## How to judge a filter
#
# Let $\mu^-$ and $C^-$ be a filter's prediction of the mean and the covariance after the step. The
# score is linear in the weights, so the *innovation* $\nu$, which is the score less its prediction,
# and the variance $S$ that the filter expects of it are
#
# $$\nu = s - x^\top\mu^-, \qquad S = x^\top C^- x + \sigma^2.$$
#
# The *normalised innovation squared* (NIS) is $\nu^2/S$. If $\mu^-$ and $C^-$ are right, its mean
# is 1, whatever the shape of the distribution. A mean above 1 shows that the filter is
# *overconfident*: its errors are greater than it expects. The test needs no access to the true
# weights, so a real teacher can run it.
#
# The first two filters pretend that the prediction is Gaussian. They can then correct it as the
# Kalman filter does, with the gain $K$:
#
# $$K = C^- x/S, \qquad \mu_+ = \mu^- + K\nu, \qquad C_+ = C^- - S\,KK^\top.$$
#
# So these two differ only in how they predict. The next cell simulates 100 learners for 10 steps
# each, and records them. The observer is filterpy's extended Kalman filter, to which mtcontrol
# supplies the learner's step. All filters will be tried on these same examples and scores. `nis_of`
# takes your prediction function, adds the correction above to make a whole filter, and runs the NIS
# test on it.


# %%
def library_filter(kf):
    """An observer that runs this filterpy filter, with the true prior and the true noise."""
    kf.x, kf.P = problem.prior.mean, problem.prior.covariance
    kf.Q, kf.R = process_noise * np.eye(2), noise_variance
    return mt.observers.FilterPy(kf)


extended = library_filter(ExtendedKalmanFilter(dim_x=2, dim_z=1))
watcher = mt.Teacher(extended, mt.controllers.Random())
recorded = mt.simulate(problem, watcher, steps=10, runs=100, rng=0)


def nis_of(predict):
    """The NIS test of the filter that predicts by this function, on the recorded runs."""
    log = recorded.log()
    innovations, variances = np.empty(len(log)), np.empty(len(log))
    for rows in log.subjects.values():
        mean, C = problem.prior.mean.copy(), problem.prior.covariance.copy()
        for k in rows:
            x = log.x[k]
            mean, C = predict(mean, C, x, log.y[k], problem.learner.rate, process_noise)
            innovations[k], variances[k] = log.scores[k] - x @ mean, x @ C @ x + noise_variance
            K = C @ x / variances[k]
            mean, C = mean + K * innovations[k], C - variances[k] * np.outer(K, K)
    return mt.analysis.nis(innovations, variances)


# %% [markdown]
# ## The extended Kalman filter
#
# The *extended Kalman filter* (EKF) replaces $f$ by its tangent at the mean. The slope of that
# tangent is the Jacobian $F$, the matrix of the derivatives of $f$. Since
# $\varphi' = \varphi\,(1 - \varphi)$ is an even function and $y^2 = 1$, the chain rule gives
#
# $$F = I - \tau\,p\,(1 - p)\,xx^\top, \qquad p = \varphi(\mu^\top x).$$
#
# The mean goes through $f$ itself. The covariance goes through the tangent, and the process noise
# adds to it:
#
# $$\mu^- = f(\mu), \qquad C^- = FCF^\top + qI.$$

# %% [markdown]
# ## Exercise 1
#
# Define `ekf_predict(mean, C, x, y, rate, q)`, which returns the EKF's $\mu^-$ and $C^-$, for any
# number of weights. You may call `learn` and `expit`. The cell's last line tests your filter. It
# prints the mean NIS, and the band in which that would lie 95 times in 100 if the filter were
# exact and the innovations Gaussian. A right EKF need not pass that test.


# %%
def ekf_predict(mean, C, x, y, rate, q):
    ### BEGIN SOLUTION
    p, identity = expit(mean @ x), np.eye(len(x))
    F = identity - rate * p * (1 - p) * np.outer(x, x)
    return learn(mean, x, y, rate), F @ C @ F.T + q * identity
    ### END SOLUTION


print(nis_of(ekf_predict))

# %% points=2
check.is_the_extended_prediction(ekf_predict)
### BEGIN HIDDEN TESTS
# One weight with the mean 0, on x = 4: here p = ½, so F = −3, and the mean moves by 2.
one_weight = ekf_predict(np.zeros(1), np.eye(1), np.array([4.0]), 1.0, 1.0, 0.5)
assert np.allclose([np.ravel(part) for part in one_weight], [[2], [9.5]], rtol=1e-4)
### END HIDDEN TESTS

# %% [markdown]
# ### Question 1
#
# Take the example of the figure above: $x = (2, 0)$, $y = 1$, $\tau = 1$, $\mu = 0$ and $C = 4I$.
# Leave out the process noise. What variance $x^\top C^- x$ does the EKF predict for the output
# after the step? Compare it with the variance that was printed. Use the left panel to explain why
# the two differ.

# %% [markdown] points=1
# **Model answer.** Here $p = 1/2$, so $F = I - xx^\top/4$ and $Fx = 0$. The EKF predicts the
# variance 0, whereas the true variance is about 7. The curve in the left panel is flat at the mean
# output 0, so its tangent there sends all learners to the same output. But the outputs have the
# standard deviation 4, and most of them lie where the curve is far from flat. The EKF looks at $f$
# only at the mean, however wide the belief is, and here that makes it grossly overconfident.

# %% [markdown]
# ## The unscented Kalman filter
#
# The *unscented Kalman filter* (UKF) looks at $f$ across the width of the belief, and needs no
# derivative. It represents the belief by $2d + 1$ *sigma points* $z_i$, each with a share $a_i$.
# Let $L$ be the Cholesky factor of $C$, the lower triangular matrix with $LL^\top = C$, and let
# $L_j$ be its column $j$. The points and their shares are
#
# $$\mu \ \text{ with the share } \frac{1}{d + 1}, \qquad
# \mu \pm \sqrt{d + 1}\,L_j \ \text{ with the share } \frac{1}{2(d + 1)} \text{ each}, \quad
# j = 1, \dots, d.$$
#
# The shares add up to 1, and the points have the mean $\mu$, as they come in opposite pairs. Their
# covariance is $\sum_j L_jL_j^\top = C$. (Books put $d + \kappa$ for $d + 1$, and give the centre
# the share $\kappa/(d + \kappa)$. We take $\kappa = 1$.) The filter sends each point through $f$,
# and takes the mean and the covariance of the results:
#
# $$\mu^- = \sum_i a_i\,f(z_i), \qquad
# C^- = \sum_i a_i\,\big(f(z_i) - \mu^-\big)\big(f(z_i) - \mu^-\big)^\top + qI.$$

# %% [markdown]
# ## Exercise 2
#
# Define `ukf_predict(mean, C, x, y, rate, q)`, which returns the UKF's $\mu^-$ and $C^-$, for any
# number of weights. `np.linalg.cholesky(C)` gives $L$.


# %%
def ukf_predict(mean, C, x, y, rate, q):
    ### BEGIN SOLUTION
    d = len(mean)
    offsets = np.sqrt(d + 1) * np.linalg.cholesky(C).T
    shares = np.append(2, np.ones(2 * d)) / (2 * (d + 1))
    moved = learn(np.vstack([mean, mean + offsets, mean - offsets]), x, y, rate)
    deviations = moved - shares @ moved
    return shares @ moved, (shares * deviations.T) @ deviations + q * np.eye(d)
    ### END SOLUTION


print(nis_of(ukf_predict))

# %% points=3
check.is_the_unscented_prediction(ukf_predict)
### BEGIN HIDDEN TESTS
# The example 0 teaches nothing, so the sigma points must give back the belief, however narrow.
narrow = 1e-8 * (np.eye(5) + 0.5)
unmoved = ukf_predict(np.ones(5), narrow.copy(), np.zeros(5), 1.0, 1.0, 0.0)
assert np.allclose(unmoved[0], 1) and np.allclose(unmoved[1], narrow, rtol=1e-3, atol=0)
### END HIDDEN TESTS

# %% [markdown]
# ## The particle filter
#
# The *particle filter* does not pretend that the belief is Gaussian. It represents the belief by
# $N$ random guesses $z_1, \dots, z_N$ at the weights, which are called *particles*. They start as
# draws from the prior. Each step then has three parts.
#
# 1. **Predict.** Move every particle as the learner would move: $z_i \leftarrow f(z_i) + v_i$, with
#    new noise $v_i$ for each. The particles' mean and covariance are now $\mu^-$ and $C^-$.
# 2. **Weigh.** By Bayes' rule, each particle gets a share $a_i$ in proportion to its *likelihood*,
#    which is the probability density of the score if that particle were the truth:
#
#    $$a_i = \frac{\exp(\ell_i)}{\sum_j \exp(\ell_j)}, \qquad
#    \ell_i = -\frac{(s - x^\top z_i)^2}{2\sigma^2}.$$
#
# 3. **Resample.** Draw $N$ new particles from the old ones, with replacement, and with the
#    probabilities $a_i$. Those that explain the score are copied, and the others die out.
#
# The filter becomes exact as $N$ grows. The next cell writes it as an observer for mtcontrol. It
# leaves the last two parts to a function `resample`, which you will write. The observer keeps its
# particles in its belief, takes its random numbers from `context.rng`, and reports $\nu$ and $S$.


# %%
@dataclass(frozen=True, eq=False, kw_only=True)
class ParticleBelief(mt.Belief):
    particles: np.ndarray


class ParticleFilter:
    measures, batched = "score", False

    def __init__(self, count, resample):
        self.count, self.resample = count, resample

    def init(self, measurement, context):
        prior = context.prior
        return self.belief(
            context.rng.multivariate_normal(prior.mean, prior.covariance, self.count)
        )

    def step(self, belief, example, score, context):
        x, rng, variance = example.x, context.rng, context.noise_variance
        particles = learn(belief.particles, x, example.y, context.learner.rate)
        particles += rng.normal(0, np.sqrt(process_noise), particles.shape)
        outputs = particles @ x
        innovation, S = score - outputs.mean(), outputs.var() + variance
        return self.belief(self.resample(particles, x, score, variance, rng), innovation, S)

    def belief(self, particles, innovation=np.nan, S=np.nan):
        mean, C = particles.mean(axis=0), np.cov(particles.T)
        return ParticleBelief(
            mean, C, particles=particles, innovation=innovation, innovation_variance=S
        )


# %% [markdown]
# ## Exercise 3
#
# Define `resample(particles, x, score, variance, rng)`, which weighs and resamples. `particles` has
# the shape $(N, d)$, and so has the array that you return. `variance` is $\sigma^2$, and `rng` is a
# numpy generator, whose method `choice` can draw row numbers with given probabilities.
#
# Your function must work even if the score is far from every particle's output. All of the
# $\exp(\ell_i)$ then round to 0. Subtracting the same number from every $\ell_i$ can prevent that,
# and does not change the shares. The cell's last line runs your filter with 500 particles on the
# recorded scores, by `mt.replay`. With only 500 particles, even a right answer may fail the NIS
# test.


# %%
def resample(particles, x, score, variance, rng):
    ### BEGIN SOLUTION
    log_likelihoods = -((score - particles @ x) ** 2) / (2 * variance)
    shares = np.exp(log_likelihoods - log_likelihoods.max())
    return particles[rng.choice(len(particles), size=len(particles), p=shares / shares.sum())]
    ### END SOLUTION


print(mt.analysis.nis(mt.replay(recorded, problem, ParticleFilter(500, resample))))

# %% points=3
check.draws_from_the_posterior(resample)
### BEGIN HIDDEN TESTS
# A score that is far beyond all of the particles leaves only copies of the nearest.
in_a_row = np.arange(20.0)[:, None] * np.ones(2)
assert np.allclose(resample(in_a_row, np.ones(2), 100.0, 0.1, np.random.default_rng(0)), 19)
### END HIDDEN TESTS

# %% [markdown]
# ## The filters side by side
#
# The next cell compares filterpy's extended and unscented filters with two particle filters. These
# use the course's own `resample`, so that the cell runs without your answer. It does so on the
# recorded runs, and on runs of a learner with three times the rate. At the rate 1, the mean NIS of
# the first two should equal that of your own EKF and UKF.
#
# The table also has the root mean square of $\|\mu - \hat\theta\|$ at the last step, which only a
# simulation can know. The grey band in the figure is where an exact filter's mean NIS at one step
# would lie 95 times in 100, if the innovations were Gaussian. A mean below 1 shows a filter that is
# too cautious. In the first steps the innovations are not Gaussian, and their squares scatter more,
# so even a nearly exact filter can leave the band there.

# %%
sigma_points = JulierSigmaPoints(2, kappa=1)
observers = {
    "unscented": library_filter(UnscentedKalmanFilter(2, 1, 1, None, None, sigma_points)),
    "50 particles": ParticleFilter(50, check.reference_resample),
    "2000 particles": ParticleFilter(2000, check.reference_resample),
}
looks = [("#0072B2", "o-"), ("#D55E00", "s--"), ("#009E73", "^-."), ("#CC79A7", "d:")]
fast = replace(problem, learner=mt.LogisticLearner(3.0))
cases = [(problem, recorded), (fast, mt.simulate(fast, watcher, steps=10, runs=100, rng=0))]

_, axes = plt.subplots(1, 2, figsize=(11, 4), sharey=True, layout="constrained")
print("rate  filter          mean NIS  in steps 1-3  in steps 8-10  error of the last mean")
for ax, (case, runs) in zip(axes, cases, strict=True):
    results = {"extended": runs}
    results |= {name: mt.replay(runs, case, observer) for name, observer in observers.items()}
    for (name, result), (colour, dashes) in zip(results.items(), looks, strict=True):
        test = mt.analysis.nis(result)
        misses = np.linalg.norm(result.means[:, -1] - result.states[:, -1], axis=1)
        ax.semilogy(test.steps, test.step_means, dashes, color=colour, label=name)
        print(
            f"{case.learner.rate:<5g} {name:15} {test.mean:8.2f} {test.step_means[:3].mean():13.2f}"
            f" {test.step_means[-3:].mean():14.2f} {np.sqrt(np.mean(misses**2)):23.2f}"
        )
    ax.fill_between(test.steps, *test.step_bands, color="0.85", label="95% band")
    ax.set(xlabel="examples shown", title=f"The rate {case.learner.rate:g}")
axes[0].set(ylabel="NIS, as the mean of 100 runs")
axes[0].set_yticks([0.5, 1, 2, 4, 8], ["0.5", "1", "2", "4", "8"])
axes[0].minorticks_off()
axes[0].legend()
plt.show()

# %% [markdown]
# ### Question 2
#
# In which steps do the extended and the unscented filter differ most, and why do they come to agree
# later? Does the unscented filter always pass the test?

# %% [markdown] points=1
# **Model answer.** They differ in the first few steps, while the belief is wide and $f$ is far from
# linear across it. After some scores the belief is narrow, the tangent is a good approximation, and
# both filters are close to an exact Kalman filter, with an NIS near 1. At the rate 1 the unscented
# filter is near 1 from the start, while the extended one is several times too confident. At the
# rate 3 the unscented filter is overconfident in the first steps too: five points cannot describe
# so sharp a bend, and it still takes the prediction to be Gaussian. It then usually has a lower
# mean NIS than the extended filter, but not on every set of 100 runs, since a few very large
# innovations decide such a mean.

# %% [markdown]
# ### Question 3
#
# The particle filter makes no Gaussian approximation. Why is it nevertheless overconfident with 50
# particles, and why does that show only from the second step on? Which filter would you use for
# each of the two learners?

# %% [markdown] points=1
# **Model answer.** The first prediction uses 50 independent draws from the prior, which give a fair
# mean and variance. But the score is far more precise than the prior, so only a few particles
# explain it, and resampling leaves copies of those few. They then have too little spread, often in
# the wrong place, and only the small process noise spreads them again. More particles cure this,
# at more cost. At the rate 1 the unscented filter is as good as 2000 particles, with five
# evaluations of $f$ a step, so it is the one to use. At the rate 3 the 2000 particles are the most
# trustworthy in the first steps. If only the later steps matter, the unscented filter will do.
