# %% [markdown]
# # Lab 7: learners with memory and attention
#
# So far the learner's whole state has been its weights. The learners of this lab also remember
# earlier examples, so they have further states that no score shows. You see what that memory does
# to their response, whether it makes them easier to teach, and how a Kalman filter can estimate it.
#
# **You will be able to** write a learner with momentum as a linear system, estimate its hidden
# velocity from scores, and compare two learners at the same effective learning rate.
#
# **You need** labs 0 and 2, and the sum of a geometric series. The manual describes these
# [learners with memory and attention](../docs/attentive.md).
#
# **Time:** about 80 minutes.

# %% [markdown]
# ## Three learners
#
# The learner's weights are $\hat\theta$, and the target is $\theta$. The hat follows the paper on
# which this course is based, and does not mean an estimate: $\hat\theta$ is the true state. The
# subscript $+$ means "after the step".
#
# The three learners below come from Liu, Hou and Tang, *Fine-Grained Machine Teaching with
# Attention Modeling*. They learn from an example $x$ with the label $y = \pm 1$ by the *logistic
# loss* $\log(1 + \exp(-y\,\hat\theta^\top x))$. Its gradient is a multiple of $x$:
#
# $$g = -\frac{y\,x}{1 + \exp(y\,\hat\theta^\top x)}.$$
#
# **The logistic learner** takes a gradient step with the learning rate $\tau$:
#
# $$\hat\theta_+ = \hat\theta - \tau g.$$
#
# **The momentum learner** keeps a *velocity* $v$, which is a sum of past gradients. The *momentum*
# $\gamma$, with $0 \le \gamma < 1$, says how much of the sum survives each step:
#
# $$v_+ = \gamma v + g, \qquad \hat\theta_+ = \hat\theta - \tau v_+.$$
#
# **The attentive learner** has the same velocity. For each feature $j$ it also keeps a sum $m_j$ of
# squared gradients, which fades by a factor $\beta$ called its *memory*. It pays more *attention*
# $\alpha_j$ to the features of which it has seen little:
#
# $$m_{j+} = \beta m_j + g_j^2, \qquad \alpha_j = \frac{Z}{\sqrt{m_{j+}}}, \qquad
#   \hat\theta_{j+} = \hat\theta_j - \tau\alpha_j v_{j+}.$$
#
# The paper does not define the number $Z$. By default the library chooses it at each step so that
# attention changes the step's direction but not its length. Both $v$ and $m$ start at 0.
#
# In a control engineer's terms, momentum is a low-pass filter on the gradient, and attention
# enlarges the steps in those features whose gradients have been small.

# %%
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np

import mtcontrol as mt
from mtcontrol.course.checks import memory as check

rate = 0.01
logistic = mt.LogisticLearner(rate)
momentum = mt.MomentumLearner(rate, momentum=0.9)
attentive = mt.AttentiveLearner(rate, momentum=0.9, memory=0.9)
learners = {"logistic": logistic, "momentum": momentum, "attentive": attentive}

# %% [markdown]
# ## The impulse response
#
# The *impulse response* of a system is what it does after a single input. We show the one example
# $x = (3, 1)$, and after it only $x = 0$, whose gradient is 0. The logistic learner stops at once,
# and the other two keep moving while their velocity fades.
#
# The second feature is a third of the first, so the logistic learner and the momentum learner move
# a third as far in the second weight. The attentive learner divides each entry of the gradient by
# that entry's absolute value, so both weights move equally far.


# %%
def impulse_response(learner, steps=60):
    state = learner.step(learner.init(np.zeros(2)), [3.0, 1.0], +1)
    path = [np.zeros(2), state.weights]
    for _ in range(steps):
        state = learner.step(state, [0.0, 0.0], +1)
        path.append(state.weights)
    return np.array(path)


_, axes = plt.subplots(1, 2, figsize=(10, 4), sharey=True, layout="constrained")
for j, label in enumerate(["first weight", "second weight"]):
    paths = {name: impulse_response(learner)[None, :, j] for name, learner in learners.items()}
    mt.plots.curves(paths, label, ax=axes[j])
plt.show()

# %% [markdown]
# ## Teaching them
#
# The *omniscient* teacher sees the learner's whole state, and shows the example that leaves the
# weights nearest to the target. The literature has a name for this teacher with each learner.
#
# | Name | Learner | Examples |
# |---|---|---|
# | SGD (stochastic gradient descent) | logistic | random |
# | IMT (iterative machine teaching) | logistic | chosen |
# | JEDI (adaptive crowd teaching with exponentially decayed memory learners) | momentum | chosen |
# | AMT (attentive machine teaching) | attentive | chosen |
#
# The teacher chooses from a *pool* of 300 simulated examples with ten features. They come from two
# Gaussian classes with the means $\pm(0.5, \dots, 0.5)$, for which the best weights are
# $(1, \dots, 1)$. The *accuracy* is the share of the pool that the learner labels correctly.

# %%
rng = np.random.default_rng(0)
y = np.repeat([1.0, -1.0], 150)
X = rng.normal(0.5 * y[:, None], size=(300, 10))
problem = mt.Problem(logistic, target=np.ones(10), examples=mt.Pool(X, y))


def taught(learner):
    """An entry for `compare`: the problem with this learner, and the omniscient teacher."""
    return replace(problem, learner=learner), mt.teachers.omniscient()


methods = {
    "SGD": mt.teachers.random(),
    "IMT": taught(logistic),
    "JEDI": taught(momentum),
    "AMT": taught(attentive),
}
results = mt.compare(problem, methods, steps=80, runs=8, rng=0)

_, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
mt.plots.error(results, ax=left)
mt.plots.accuracy(results, X, y, ax=right)
plt.show()

# %% [markdown]
# ## Exercise 1
#
# JEDI and AMT seem far better than IMT. But the impulse response showed that, at the same $\tau$,
# one example moves a learner with momentum much further. So the comparison may be unfair.
#
# Define `matched_rate(rate, momentum)`, for the momentum learner's $\tau$ and any $\gamma$ with
# $0 \le \gamma < 1$. It returns the rate at which one example moves a logistic learner as far as it
# moves the momentum learner in the end. This is the momentum learner's *effective learning rate*.
# Start from the velocity $k$ steps after that example, which is $\gamma^k g$.


# %%
def matched_rate(rate, momentum):
    ### BEGIN SOLUTION
    # The steps add up to τg(1 + γ + γ² + …).
    return rate / (1 - momentum)
    ### END SOLUTION


# %% points=1
check.matches_the_loop_gain(matched_rate)
### BEGIN HIDDEN TESTS
assert np.allclose(matched_rate(0.2, 0.0), 0.2, rtol=1e-3)
assert np.allclose(matched_rate(0.001, 0.99), 0.1, rtol=1e-3)
### END HIDDEN TESTS

# %% [markdown]
# ### Question 1
#
# Add a cell that repeats the comparison with one more entry,
# `taught(mt.LogisticLearner(matched_rate(0.01, 0.9)))`. How much of JEDI's advantage over IMT is
# left?

# %% [markdown] points=1
# **Model answer.** Most of it is gone. After 80 examples IMT's error is above 2 at the old rate. At
# the matched rate of 0.1 it is about 0.3, against JEDI's 0.1. For the first twenty examples or so
# the matched logistic learner is even ahead, because it need not build up a velocity. So most of
# what looked like an advantage of memory was a tenfold longer step.

# %% [markdown]
# ## Estimating the hidden velocity
#
# The omniscient teacher reads the velocity. Now let the teacher hear only a *score* after each
# step: the learner's output $x^\top\hat\theta_+$ plus noise $w$ of variance $\sigma^2$.
#
# We also go back to the quadratic loss of the earlier labs, whose gradient
# $g = (\hat\theta^\top x - y)\,x$ is linear in the weights. The momentum learner is then a linear
# system. With $d$ weights, its state $z$ has $2d$ entries:
#
# $$z = \begin{pmatrix}\hat\theta \\ v\end{pmatrix}, \qquad z_+ = Fz + By, \qquad
#   s = h^\top z_+ + w, \qquad h = \begin{pmatrix}x \\ 0\end{pmatrix}.$$
#
# In this lab $F$ and $B$ are the matrices of that larger system, which you will find in exercise 2.
# The Kalman filter of lab 2 applies with $h$ in place of $x$. Its mean $\mu$ and covariance $C$ now
# describe all of $z$. It makes the prediction $\mu^-, C^-$, finds the variance $S$ of the next
# score, and corrects with the gain $K$:
#
# $$\mu^- = F\mu + By, \qquad C^- = FCF^\top, \qquad S = h^\top C^- h + \sigma^2, \qquad
#   K = \frac{C^- h}{S},$$
#
# $$\mu_+ = \mu^- + K(s - h^\top\mu^-), \qquad C_+ = C^- - SKK^\top.$$
#
# No score measures $v$. But the velocity is built from gradients, which depend on the weights, so
# the prediction correlates the two. Through that correlation, the gain $K$ corrects the velocity
# too. The figure shows one entry of $v$ under random examples.

# %%
heavy = mt.GradientLearner(mt.losses.Quadratic(), mt.optimisers.SGD(0.02, momentum=0.8))
hidden = mt.Problem(
    learner=heavy,
    target=[0.0, 0.43, -0.47],
    examples=mt.Box(-2.5, 2.5, dim=3, bias=True),
    prior=mt.Gaussian(np.zeros(3), np.eye(3) / 3),
    channel=mt.Channel(noise_variance=0.05),
)

lesson = mt.Teacher(mt.observers.Kalman(), mt.controllers.Random()).start(hidden, rng=0)
state, history = heavy.init(np.array([0.7, -0.5, 0.4])), []
for _ in range(25):
    example = lesson.ask()
    state = heavy.step(state, example.x, example.y)
    lesson.tell(state.weights @ example.x + rng.normal(0, hidden.channel.noise_variance**0.5))
    believed = lesson.belief.learner_state.optimiser.velocity
    variances = np.diag(lesson.belief.state_covariance)[3:]
    history.append([state.optimiser.velocity[1], believed[1], variances[1] ** 0.5])
velocity, estimate, spread = np.transpose(history)

steps = np.arange(1, 26)
_, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
left.plot(steps, velocity, "k", label="true")
left.plot(steps, estimate, "o", color="#D55E00", label="estimated")
left.set(xlabel="examples shown", ylabel="second entry of the velocity")
right.plot(steps, velocity - estimate, "o", color="#D55E00", label="true minus estimated")
right.fill_between(
    steps, -2 * spread, 2 * spread, color="#0072B2", alpha=0.2, label="± 2 standard deviations"
)
right.set(xlabel="examples shown", ylabel="error of the estimate")
left.legend()
right.legend()
plt.show()

# %% [markdown]
# The velocity matters. Both teachers below choose greedily from a Kalman filter's belief, but the
# second leaves the velocity out of its model, and teaches badly. Its NIS (normalised innovation
# squared), which would be 1 on average under a right model, gives it away.

# %%
observers = {
    "with the velocity": mt.teachers.smtl_f(),
    "without it": mt.teachers.smtl_f(learner=mt.QuadraticLearner(0.02)),
}
for name, run in mt.compare(hidden, observers, steps=40, runs=10, rng=0).items():
    print(f"{name}: final error {run.error[:, -1].mean():.3f}. {mt.analysis.nis(run)}")

# %% [markdown]
# ## Exercise 2
#
# Define `augmented(x, rate, momentum)`. It returns the matrix $F$, of shape $(2d, 2d)$, and the
# vector $B$, of shape $(2d,)$, of the momentum learner with the quadratic loss. The weights come
# first in the state, and the velocity second. Put the gradient into the two equations of the
# momentum learner, and note that the weights move by the *new* velocity. `np.block` builds a matrix
# from blocks.


# %%
def augmented(x, rate, momentum):
    ### BEGIN SOLUTION
    # v₊ = xxᵀθ̂ + γv − xy, and θ̂₊ = θ̂ − τv₊.
    eye, outer = np.eye(len(x)), np.outer(x, x)
    F = np.block([[eye - rate * outer, -rate * momentum * eye], [outer, momentum * eye]])
    return F, np.concatenate([rate * x, -x])
    ### END SOLUTION


# %% points=2
check.follows_the_momentum_learner(augmented)

# %% [markdown]
# ## Exercise 3
#
# Now write the observer. Define `estimate_velocity(problem, examples, labels, scores)`. It returns
# the mean of $v$ after the last example, given all the scores, with the shape $(d,)$. `examples`
# has a row for each step, and each score was measured after its step. The learner's first weights
# are drawn from the prior, and its first velocity is exactly 0.
#
# The problem is like `hidden`, but has other numbers. Read them from `problem.prior.mean`,
# `problem.prior.covariance`, `problem.channel.noise_variance`, `problem.learner.optimiser.rate` and
# `problem.learner.optimiser.momentum`. You may call your function from exercise 2.


# %%
def estimate_velocity(problem, examples, labels, scores):
    ### BEGIN SOLUTION
    # The velocity starts at exactly 0, so its blocks of the mean and of C start at 0.
    d = examples.shape[1]
    z, C = np.pad(problem.prior.mean, (0, d)), np.pad(problem.prior.covariance, (0, d))
    for x, y, score in zip(examples, labels, scores, strict=True):
        system = mt.interop.frozen_system(problem.learner, x)
        z, C = system.A @ z + system.B[:, 0] * y, system.A @ C @ system.A.T
        h = np.pad(x, (0, d))
        gain = C @ h / (h @ C @ h + problem.channel.noise_variance)
        z, C = z + gain * (score - h @ z), C - np.outer(gain, h @ C)
    return z[d:]
    ### END SOLUTION


# %% points=3
check.estimates_the_velocity(estimate_velocity)
### BEGIN HIDDEN TESTS
# After 15 almost exact scores, the estimate is the learner's true velocity.
shown = np.column_stack([np.ones(15), np.random.default_rng(1).uniform(-2, 2, (15, 2))])
truth, outputs = heavy.init([1, 0, -1]), []
for row in shown:
    truth = heavy.step(truth, row, 1.0)
    outputs.append(truth.weights @ row)
quiet = replace(hidden, channel=mt.Channel(1e-6))
found = estimate_velocity(quiet, shown, np.ones(15), np.array(outputs))
assert np.allclose(np.ravel(found), truth.optimiser.velocity, atol=1e-3)
### END HIDDEN TESTS

# %% [markdown]
# ## Exercise 4
#
# Back to the attentive learner and its undefined $Z$. With `normalisation="min"`, the library
# chooses $Z$ at each step so that the smallest of the $\alpha_j$ is 1.
#
# Define `stretch(x)`, for an example $x$ with no zero entry. It returns the length of that
# learner's first step on $x$, divided by the length of the momentum learner's first step at the
# same rate. Work it out from the equations at the top, with $v = 0$ and $m = 0$ before the step.


# %%
def stretch(x):
    ### BEGIN SOLUTION
    # αⱼ = Z/|gⱼ| with Z = max |gⱼ|, so every entry of the step is as large as the largest one.
    return np.sqrt(len(x)) * np.abs(x).max() / np.linalg.norm(x)
    ### END SOLUTION


# %% points=1
check.measures_the_first_step(stretch)

# %% [markdown]
# ### Question 2
#
# Suppose that an attentive learner with this $Z$ learns faster than a momentum learner with the
# same $\tau$. What must a fair comparison do before it gives the credit to attention?

# %% [markdown] points=1
# **Model answer.** It must match the lengths of the steps. Every $\alpha_j$ is at least 1, so from
# the same velocity the attentive learner's step is never shorter than the momentum learner's. Its
# first step is up to $\sqrt d$ times as long. A fair comparison therefore raises the momentum
# learner's rate to match, or gives each learner its own best rate. Only an advantage that remains
# after that is due to attention.
