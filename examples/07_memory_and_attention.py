# %% [markdown]
# # Lab 7: learners with memory and attention
#
# So far the learner's whole state was its weights. Here it gains more, as in Liu, Hou and Tang,
# *Fine-Grained Machine Teaching with Attention Modeling*. With g the gradient of the logistic loss:
#
# | Learner | Extra state | Step |
# |---|---|---|
# | plain (IMT) | none | w ← w − ηg |
# | momentum (JEDI) | v ← γv + g | w ← w − ηv |
# | attentive (AMT) | also I ← βI + g⊙g | w ← w − η·α⊙v, with α = Z/√I |
#
# To a control engineer, momentum is a first-order lag before an integrator, and attention is a
# gain on each channel that adapts to that channel's recent input. No score shows v, so a teacher
# who cannot look inside the learner has to estimate it.

# %%
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np

import mtcontrol as mt
from mtcontrol.course.checks import memory as check

rate = 0.01
plain = mt.LogisticLearner(rate)
momentum = mt.MomentumLearner(rate, momentum=0.9)
attentive = mt.AttentiveLearner(rate, momentum=0.9, memory=0.9)
learners = {"plain": plain, "momentum": momentum, "attentive": attentive}

# %% [markdown]
# ## The impulse response
#
# Show one example, and then only x = 0, whose gradient is 0. The plain learner stops at once, and
# the other two coast. The example's second feature is three times weaker than its first, but both
# are equally new, so the attentive learner moves equally in both.


# %%
def impulse_response(learner, steps=60):
    state = learner.step(learner.init(np.zeros(2)), [3.0, 1.0], +1)
    path = [np.zeros(2), state.weights]
    for _ in range(steps):
        state = learner.step(state, [0.0, 0.0], +1)
        path.append(state.weights)
    return np.array(path)


_, axes = plt.subplots(1, 2, figsize=(10, 4), sharey=True, layout="constrained")
for j, ax in enumerate(axes):
    paths = {name: impulse_response(learner)[None, :, j] for name, learner in learners.items()}
    mt.plots.curves(paths, f"weight $w_{j + 1}$", ax=ax)
plt.show()

# %% [markdown]
# ## Teaching them
#
# The omniscient teacher shows the example that leaves the weights nearest the target. On these
# three learners it is called IMT, JEDI and AMT. The data are two Gaussian classes with the means
# ±(0.5, …, 0.5), whose best classifier is (1, …, 1).

# %%
rng = np.random.default_rng(0)
y = np.repeat([1.0, -1.0], 150)
X = rng.normal(0.5 * y[:, None], size=(300, 10))
problem = mt.Problem(plain, target=np.ones(10), examples=mt.Pool(X, y))


def taught(learner):
    return replace(problem, learner=learner), mt.teachers.omniscient()


methods = {
    "SGD": mt.teachers.random(),
    "IMT": taught(plain),
    "JEDI": taught(momentum),
    "AMT": taught(attentive),
}
results = mt.compare(problem, methods, steps=80, runs=8, rng=0)

_, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
mt.plots.error(results, ax=left)
mt.plots.accuracy(results, X, y, ax=right)
plt.show()

# %% [markdown]
# ## Estimating the hidden state
#
# Those teachers read the learner's whole state. Now the teacher hears only noisy scores
# $s = x^\top w_+ + \text{noise}$. With the quadratic loss, $g = (w^\top x - y)x$, the momentum
# learner is linear in $z = (w, v)$:
#
# $$z_+ = Fz + By, \qquad s = \begin{pmatrix}x^\top & 0\end{pmatrix} z_+ + \text{noise}.$$
#
# So a Kalman filter with $2d$ states can follow the velocity, though no score contains it. The
# learner starts at rest, with $v = 0$, and its weights are drawn from the prior.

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
    spread = np.sqrt(np.diag(lesson.belief.state_covariance)[3:])
    history.append(
        [state.optimiser.velocity, lesson.belief.learner_state.optimiser.velocity, spread]
    )
velocity, estimate, spread = np.transpose(history, (1, 2, 0))[:, 1]

steps = np.arange(1, 26)
_, (left, right) = plt.subplots(1, 2, figsize=(10, 4), layout="constrained")
left.plot(steps, velocity, "k", label="true")
left.plot(steps, estimate, "o", color="#D55E00", label="estimated")
left.set(xlabel="examples shown", ylabel="velocity $v_2$")
right.plot(steps, velocity - estimate, "o", color="#D55E00", label="true less estimated")
right.fill_between(steps, -2 * spread, 2 * spread, color="#0072B2", alpha=0.2, label="± 2 sd")
right.set(xlabel="examples shown", ylabel="error in $v_2$")
left.legend()
right.legend()
plt.show()

# %% [markdown]
# A teacher who leaves the velocity out of the model is sure of the wrong weights. Its innovations
# give it away.

# %%
observers = {
    "with the velocity": mt.teachers.smtl_f(),
    "without it": mt.teachers.smtl_f(learner=mt.QuadraticLearner(0.02)),
}
for name, run in mt.compare(hidden, observers, steps=40, runs=10, rng=0).items():
    print(f"{name}: final error {run.error[:, -1].mean():.3f}. {mt.analysis.nis(run)}")

# %% [markdown]
# ## Exercise 1
#
# Above, JEDI and IMT had the same rate, but not the same loop gain. Define
# `matched_rate(rate, momentum)`: the rate at which one example moves a plain learner as far as it
# moves the momentum learner in the end. Then race IMT at that rate against JEDI. How much of the
# advantage of memory is left?


# %%
def matched_rate(rate, momentum):
    ### BEGIN SOLUTION
    # v = g/(1 − γz⁻¹), whose gain at z = 1 is 1/(1 − γ). At that rate most of JEDI's advantage
    # goes: the plain learner starts faster, as it has no lag, and JEDI passes it only later.
    return rate / (1 - momentum)
    ### END SOLUTION


# %% points=1
check.matches_the_loop_gain(matched_rate)

# %% [markdown]
# ## Exercise 2
#
# Define `augmented(x, rate, momentum)`, which returns the matrices $F$, of shape $(2d, 2d)$, and
# $B$, of shape $(2d,)$, of the quadratic learner with momentum. The state is $z = (w, v)$, and the
# weights move by the *new* velocity, as in the table at the top.


# %%
def augmented(x, rate, momentum):
    ### BEGIN SOLUTION
    # v₊ = xxᵀw + γv − xy, and w₊ = w − ηv₊.
    eye, outer = np.eye(len(x)), np.outer(x, x)
    F = np.block([[eye - rate * outer, -rate * momentum * eye], [outer, momentum * eye]])
    return F, np.concatenate([rate * x, -x])
    ### END SOLUTION


# %% points=2
check.follows_the_momentum_learner(augmented)

# %% [markdown]
# ## Exercise 3
#
# Write the observer. `estimate_velocity(problem, examples, labels, scores)` returns the mean of $v$
# after the last example, given all the scores, with shape $(d,)$. `examples` has a row for each
# step, and each score was measured after its step. The problem is like `hidden`, with other
# numbers: see its `prior.mean`, `prior.covariance`, `channel.noise_variance`, and its
# `learner.optimiser`'s `rate` and `momentum`.


# %%
def estimate_velocity(problem, examples, labels, scores):
    ### BEGIN SOLUTION
    # The velocity starts at exactly 0, so its block of C starts at 0. The prediction then
    # correlates it with the weights, and that correlation is what lets a score correct it.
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

# %% [markdown]
# ## Exercise 4
#
# The paper leaves Z open. By default it is chosen so that ‖α⊙v‖ = ‖v‖. With `normalisation="min"`
# the least α is 1 instead. Define `stretch(x)`: how many times longer than the momentum learner's
# that learner's first step is, on an example x with no zero in it. What must a fair comparison of
# the two learners therefore do?


# %%
def stretch(x):
    ### BEGIN SOLUTION
    # At first I = g⊙g, so every entry of α⊙v is as large as the largest of g, and g is along x.
    # The ratio is at least 1: a fair comparison gives the momentum learner a higher rate too.
    return np.sqrt(len(x)) * np.abs(x).max() / np.linalg.norm(x)
    ### END SOLUTION


# %% points=1
check.measures_the_first_step(stretch)
