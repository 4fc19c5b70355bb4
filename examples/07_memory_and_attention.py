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
# gain on each channel that adapts to that channel's recent input.

# %%
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np

import mtcontrol as mt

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
# ## Exercise 1
#
# How much further does one example move the momentum learner, in the end, than the plain one?
# Find the lag's gain at zero frequency, and check it on the impulse response.

# %% [markdown]
# ### Solution
#
# v = g/(1 − γz⁻¹), which at z = 1 is g/(1 − γ): ten times as far.

# %%
gain = impulse_response(momentum, steps=300)[-1] / impulse_response(plain)[-1]
print("gain:", gain)
assert np.allclose(gain, 1 / (1 - momentum.momentum))

# %% [markdown]
# ## Exercise 2
#
# So JEDI and IMT were not compared at the same loop gain. Give the plain learner the rate
# η/(1 − γ). Is memory still an advantage?

# %% [markdown]
# ### Solution
#
# Most of it goes. At the same gain the plain learner starts faster, since it has no lag. JEDI
# passes it after some 20 examples, and ends a few times nearer the target.

# %%
fast = mt.LogisticLearner(rate / (1 - momentum.momentum))
fair = {"IMT": taught(plain), "JEDI": taught(momentum), "IMT, rate × 10": taught(fast)}
fair = mt.compare(problem, fair, steps=80, runs=8, rng=0)
mt.plots.error(fair)
plt.show()

early, late = ({name: each.error[:, i].mean() for name, each in fair.items()} for i in (10, 80))
assert early["IMT, rate × 10"] < early["JEDI"] < early["IMT"]
assert late["JEDI"] < late["IMT, rate × 10"] < late["IMT"]

# %% [markdown]
# ## Exercise 3
#
# The paper leaves Z open. By default it is chosen so that ‖α⊙v‖ = ‖v‖. Try
# `normalisation="min"`, for which the least α is 1. Why must that learner take longer steps?
# Measure by how much, on the first step of the impulse response.

# %% [markdown]
# ### Solution
#
# Every α is then at least 1, so ‖α⊙v‖ ≥ ‖v‖. For x = (3, 1), α is (1, 3), and the step points
# along (3, 3) in place of (3, 1): it is √(18/10) times as long. Whatever this learner gains over
# JEDI must therefore be checked against a JEDI learner with a higher rate.

# %%
eager = replace(attentive, normalisation="min")
lengths = [np.linalg.norm(impulse_response(each)[1]) for each in (momentum, attentive, eager)]
print("first steps:", np.round(lengths, 4))
assert np.allclose(np.divide(lengths, lengths[0]), [1, 1, np.sqrt(18 / 10)])
