# %% [markdown]
# # Lab 5: your own controller, and the loop in python-control
#
# A teacher is an observer and a controller. A controller is any object with a method
# `choose(belief, context)` that returns an example. In this lab you write one, race it against the
# greedy teacher, and then wire it to the learner as a python-control block diagram.

# %%
import control
import matplotlib.pyplot as plt
import numpy as np

import mtcontrol as mt
from mtcontrol import analysis, interop
from mtcontrol.course.checks import own_controller as check

problem = mt.Problem(
    learner=mt.QuadraticLearner(rate=0.06),
    target=np.array([0.8, -0.6, 0.5]),
    examples=mt.Ball(radius=2.0, dim=3),
    prior=mt.Gaussian(np.zeros(3), np.eye(3) / 3),
    channel=mt.Channel(noise_variance=1e-3),
)

# %% [markdown]
# ## Ten lines
#
# The belief has a `mean` and a `covariance`. The context has what else the teacher may know: the
# assumed `learner`, the `space` of examples, the `target`, the `step` and a generator `rng`.
#
# This controller draws a few examples, imagines the learner's step on each with either label, and
# shows the one that ends nearest to the target. It takes the mean for the truth, which control
# engineers call certainty equivalence.


# %%
class BestOfFew:
    def choose(self, belief, context):
        x = np.repeat([context.space.sample(context.rng) for _ in range(10)], 2, axis=0)
        y = np.tile([1.0, -1.0], 10)
        learner = context.learner
        imagined = learner.step(learner.init(belief.mean), x, y).weights
        best = np.linalg.norm(imagined - context.target, axis=1).argmin()
        return mt.Example(x[best], y[best])


mine = mt.Teacher(observer=mt.observers.Kalman(), controller=BestOfFew())
teachers = {"random": mt.teachers.random(), "best of ten": mine, "SMTL-F": mt.teachers.smtl_f()}
results = mt.compare(problem, teachers, steps=40, runs=10, rng=0)
print(results)
results.plot()
plt.show()

# %% [markdown]
# ## The block diagram
#
# Both halves of the loop are python-control systems with named signals, which `interconnect` joins
# by name. The noise is an input, as a block's outputs must be pure functions. The teacher has no
# feedthrough, so the loop is not algebraic.

# %%
learner = interop.learner_system(problem)
teacher = interop.teacher_system(problem, mine, rng=0)
for block in (learner, teacher):
    print(f"{block.name}: {block.input_labels} → {block.output_labels}")

WEIGHTS, MEANS = ([f"{name}[{j}]" for j in range(3)] for name in ("weights", "mean"))
start, times = np.array([-0.5, 0.4, -0.3]), np.arange(41)
noise = np.random.default_rng(0).normal(0, problem.channel.noise_variance**0.5, len(times))


def respond(*blocks, lost=0.0):
    """The weights and their estimates, (3, times) each. The learner must be the first block."""
    inputs, outputs = ["feedback_noise", "lost"], WEIGHTS + MEANS
    loop = control.interconnect(blocks, inplist=inputs, outlist=outputs, check_unused=False)
    state = np.append(start, np.zeros(loop.nstates - 3))
    signals = [noise, np.broadcast_to(lost, times.shape)]
    return np.split(control.input_output_response(loop, times, signals, state).outputs, 2)


weights, means = respond(learner, teacher)

_, ax = plt.subplots(layout="constrained")
for j, colour in enumerate(["#0072B2", "#D55E00", "#009E73"]):
    ax.plot(times, weights[j], color=colour, label=f"weight {j}")
    ax.plot(times, means[j], color=colour, linestyle=":", label="its estimate")
ax.plot([times[-1]] * 3, problem.target, "k*", label="target")
ax.set(xlabel="examples shown", ylabel="weight")
ax.legend(fontsize="small", ncols=4, loc="lower center", bbox_to_anchor=(0.5, 1))
plt.show()

# %% [markdown]
# `interop.closed_loop` does this wiring for you, with the noise that `simulate` would draw. The two
# share the blocks' code, and agree.

# %%
response = interop.closed_loop(problem, mine, rng=0).response(20)
assert np.allclose(response.outputs[WEIGHTS].T, results["best of ten"].states[0, :21])

# %% [markdown]
# ## Exercise 1
#
# Define `blind`, a controller that converges exponentially without any feedback. Within 300
# examples it must bring learners drawn from the prior to a root-mean-square error below $10^{-3}$.
#
# Hint: what does an example with $\theta^\top x = y$ do to the error $\hat\theta - \theta$?
# `analysis.certify(problem)` holds such `examples`, with their `labels` and `probabilities`.

# %%
### BEGIN SOLUTION
# Such an example multiplies the error by F, wherever the learner is. Drawing them from the
# certificate's distribution is R1's proof, so the error falls at about R1's rate.
certificate = analysis.certify(problem)


class OnTheMargin:
    def choose(self, belief, context):
        k = context.rng.choice(len(certificate.labels), p=certificate.probabilities)
        return mt.Example(certificate.examples[k], certificate.labels[k])


blind = OnTheMargin()
result = mt.simulate(problem, mt.Teacher(controller=blind), steps=50, runs=20, rng=0)
print(analysis.fitted_rate(result), f"\nR1 promises × {certificate.contraction:.5g}")
### END SOLUTION

# %% points=2
check.converges_without_feedback(blind, problem)

# %% [markdown]
# ## Feedback that is rationed
#
# The input `lost` is 1 at the times when the score does not arrive. The function below says how far
# the estimate is from the weights, on average from the tenth example on.


# %%
def mean_miss(lost):
    weights, means = respond(learner, teacher, lost=lost)
    return np.linalg.norm(weights - means, axis=0)[10:].mean()


print(f"mean ‖θ̂ − μ‖: {mean_miss(0):.4f} with every score, and {mean_miss(1):.4f} with none")

# %% [markdown]
# ## Exercise 2
#
# You can afford five scores. When should you ask for them? Define `rationed`, the input `lost` at
# each of the 41 `times`, so that `mean_miss` is below a fifth of what it is with no score.

# %%
### BEGIN SOLUTION
# With a right model the early scores are the ones that matter: after them the observer can predict
# the learner without help.
rationed = times >= 5
print(f"{mean_miss(rationed):.4f}")
### END SOLUTION

# %% points=1
check.spends_five_scores_well(rationed, mean_miss, times)

# %% [markdown]
# ## Exercise 3
#
# A person reports a score as a whole number. Define `rounding`, a python-control block without a
# state, from the input `"score"` to the output `"feedback"`, which rounds to the nearest one.
#
# The observer must be told what to expect. Define `rounded_variance`, the variance of the noise on
# a rounded score, for which its filter is consistent.
#
# To wire your block in, rename the learner's output with
# `update_names(outputs=[*WEIGHTS, "score"])`. Is so coarse a link better than none?

# %%
### BEGIN SOLUTION
# The error of rounding is about uniform on (−½, ½), and adds to the channel's own noise.
rounding = control.nlsys(
    None, lambda t, state, score, params: np.round(score), inputs="score", outputs="feedback", dt=1
)
rounded_variance = problem.channel.noise_variance + 1 / 12

raw = interop.learner_system(problem)
raw.update_names(outputs=[*WEIGHTS, "score"])
wary = mt.Teacher(mt.observers.Kalman(), BestOfFew(), noise_variance=rounded_variance)
coarse = respond(raw, interop.teacher_system(problem, wary, rng=0), rounding)
print(f"mean ‖θ̂ − μ‖: {np.linalg.norm(np.subtract(*coarse), axis=0)[10:].mean():.4f}")
### END SOLUTION

# %% points=2
check.rounds_and_expects_it(rounding, rounded_variance, problem)
