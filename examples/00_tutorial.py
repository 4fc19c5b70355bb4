# %% [markdown]
# # Lab 0: machine teaching in twenty minutes
#
# In machine learning, you are given examples, and you look for a model that fits them. *Machine
# teaching* turns that around. A teacher already knows the right model, and looks for the examples
# that bring a learner to it soonest.
#
# **You will be able to** state that problem, write a teacher in twenty lines of numpy, run the same
# teacher in mtcontrol, and say what feedback from the learner is worth.
#
# **You need** vectors and matrices, the mean and covariance of a normal distribution, and some
# numpy. You need no control theory.
#
# **Time:** about 20 minutes to read, if you take the formulas on trust at first.
#
# ## The problem
#
# Suppose that you must teach a trainee which beetles sting. Each beetle is described by a vector x
# of two *features*: the length of its horn and the size of its spots, both measured from their
# averages. Its *label* y is +1 if it stings, and −1 if it is harmless. A pair (x, y) is an
# *example*. You own 200 examples, the *pool*, and you may show any of them as often as you like.
#
# **The learner.** The trainee's opinion is a vector of *weights* θ̂, with one weight for each
# feature. Its *output* for a beetle is the number θ̂ᵀx, and it says "stings" if that is positive.
# When it is shown an example, it changes its weights a little, so that its output comes nearer to
# the label:
#
# ```text
# θ̂ ← θ̂ − τ(θ̂ᵀx − y)x
# ```
#
# This is one step of gradient descent on the squared difference ½(θ̂ᵀx − y)². The small number τ is
# the *learning rate*. The rule is known as *least mean squares*, or LMS.
#
# **The teacher.** You know the weights that you want the learner to have: the *target* θ. The
# *error* is the distance ‖θ̂ − θ‖ between the two. You cannot set the learner's weights. You can
# only choose which example it sees next, and **your task is to make the error small with few
# examples.**
#
# > **The hat does not mark an estimate.** θ̂ stands for the learner's *true* weights, as it does in
# > the paper that mtcontrol follows (Martin-Urcelay, Rozell and Bloch, *Online Machine Teaching
# > under Learner Uncertainty*). The teacher's estimate of them will be called μ.
#
# The code below makes the pool. As the target it takes the weights whose outputs are nearest to the
# 200 labels, in the sense of least squares.

# %%
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(0)
X = rng.uniform(-2, 2, size=(200, 2))  # a row for each beetle
Y = np.sign(X @ [1.0, -0.5])  # their labels
target = np.linalg.lstsq(X, Y)[0]  # θ
start = np.array([-0.5, -1.0])  # the learner's first θ̂
rate = 0.05  # τ

# %% [markdown]
# In the picture, each line is a *boundary*: the points at which the output is 0. The target's
# boundary separates the two kinds of beetle, except for a few. The learner's does not yet.

# %%
figure, ax = plt.subplots(figsize=(7, 4), layout="constrained")
ax.plot(*X[Y > 0].T, "^", color="#D55E00", label="stings, y = +1")
ax.plot(*X[Y < 0].T, "o", color="#0072B2", label="harmless, y = −1")
ax.axline((0, 0), (target[1], -target[0]), color="black", label="the target's boundary")
ax.axline((0, 0), (start[1], -start[0]), color="grey", ls="--", label="the learner's boundary")
ax.set(xlabel="horn length, x₁", ylabel="spot size, x₂", aspect="equal")
figure.legend(loc="outside right upper")
plt.show()

# %% [markdown]
# **The difficulty.** You cannot see the learner's weights. You have only three things to go on:
#
# - You know its rule, and its learning rate.
# - You know roughly where learners start: θ̂ is drawn from a normal distribution, the *prior*. Here
#   the prior has mean 0, and its covariance is the identity matrix I.
# - After the learner has learned from an example, it reports its output for that beetle, with some
#   noise. That report is the *score* s = θ̂ᵀx + w, where the noise w has mean 0 and variance σ².
#   Anything that the teacher hears from the learner is called *feedback*.
#
# ## The loop
#
# The teacher keeps a *belief* about θ̂, which is a normal distribution. Its mean μ is the teacher's
# best estimate, and its covariance C says how unsure the teacher is. The first belief is the prior.
# For each example, the teacher *chooses* it, the learner learns and reports its score, and the
# teacher then *predicts* and *corrects*. We explain choosing last, because it uses predicting.
#
# **Predict.** The learner has just moved, so the belief must move with it. The learner's rule can
# be written as θ̂ ← Fθ̂ + τyx, with the matrix F = I − τxxᵀ. If a random vector has the covariance C,
# then F times that vector has the covariance FCFᵀ. So the belief becomes:
#
# ```text
# μ ← Fμ + τyx
# C ← FCFᵀ
# ```
#
# **Correct.** The teacher now expects the score xᵀμ. The *innovation* s − xᵀμ is the amount by
# which the real score differs from that. The teacher moves its estimate by the innovation times a
# vector K, which is called the *gain*, and becomes surer:
#
# ```text
# S = xᵀCx + σ²          a number: the variance of the innovation
# K = Cx / S
# μ ← μ + K(s − xᵀμ)
# C ← C − SKKᵀ
# ```
#
# Lab 2 of [the course](../docs/course.md) derives these formulas. To see their sense, take a single
# weight and x = 1. Then K = C/(C + σ²), and the new μ is a weighted mean of the old μ and the
# score. The score counts for much if the teacher is unsure, and for little if it is noisy.
# Predicting and correcting together are the *Kalman filter*.
#
# **Choose.** The teacher cannot know the error, but it can average the squared error over its
# belief. A mean square is the sum of the squared mean and the variance, so that average has two
# parts. The first is the squared distance from the estimate to the target. The second is the sum of
# the weights' variances, which stand on the diagonal of C. That sum is called the *trace*, tr C.
#
# ```text
# expected squared error = ‖μ − θ‖² + tr C
# ```
#
# The teacher tries the two formulas under *Predict* on each example in the pool, and shows the one
# that leaves this number smallest. Such a choice is called *greedy*, because it looks only one
# example ahead.
#
# Here is the whole loop.

# %%
steps = 40
noise_variance = 0.01  # σ²
noise = rng.normal(0, noise_variance**0.5, size=steps)


def predict(mean, C, x, y):
    F = np.eye(2) - rate * np.outer(x, x)
    return F @ mean + rate * y * x, F @ C @ F.T


def expected_squared_error(mean, C):
    return np.sum((mean - target) ** 2) + np.trace(C)


weights, mean, C, shown = start, np.zeros(2), np.eye(2), []
for step in range(steps):
    costs = [expected_squared_error(*predict(mean, C, X[k], Y[k])) for k in range(len(X))]
    row = int(np.argmin(costs))  # choose
    x, y = X[row], Y[row]
    weights = weights - rate * (weights @ x - y) * x  # learn
    score = weights @ x + noise[step]  # measure
    mean, C = predict(mean, C, x, y)  # predict
    S = x @ C @ x + noise_variance
    K = C @ x / S
    mean, C = mean + K * (score - x @ mean), C - S * np.outer(K, K)  # correct
    shown.append(row)

# %% [markdown]
# The teacher's lines use only `score`, and never `weights`. Yet after 40 examples the learner is
# close to the target, and the teacher knows where it is. The learner's steps are small, so the same
# beetle is often the best one several times running.

# %%
print("the target:            ", target.round(3))
print("the learner's weights: ", weights.round(3))
print("the teacher's estimate:", mean.round(3))
print("the first rows shown:  ", shown[:8])

# %% [markdown]
# This is *feedback control*, as in a thermostat: measure a system, and use the measurement to steer
# it. Control theory has a name for each part, and mtcontrol uses those names.
#
# | In control theory | Its job | Here |
# |---|---|---|
# | The *plant* | It is the system to be steered. | The learner |
# | The *observer* | It estimates what cannot be seen in the plant. | The Kalman filter |
# | The *controller* | It chooses the plant's next input. | The greedy choice |
#
# A teacher is an observer and a controller together.
#
# ## The same loop in mtcontrol
#
# A `Problem` collects all that was described above. Its *channel* is what lies between the teacher
# and the learner, and here it only adds the noise to the score.

# %%
import mtcontrol as mt

problem = mt.Problem(
    learner=mt.QuadraticLearner(rate),  # the LMS learner, which descends a squared difference
    target=target,
    examples=mt.Pool(X, Y),
    prior=mt.Gaussian(np.zeros(2), np.eye(2)),
    channel=mt.Channel(noise_variance),
)
teacher = mt.Teacher(mt.observers.Kalman(), mt.controllers.Greedy())

# %% [markdown]
# A *lesson* is a teacher at work on one learner. Its method `ask` chooses an example, and `tell`
# takes the score, predicts and corrects. We play the learner again, from the same start and with
# the same noise, and get the same numbers.

# %%
lesson, weights = teacher.start(problem), start
for step in range(steps):
    example = lesson.ask()
    assert example.index == shown[step]  # It is the row that our own loop chose.
    weights = weights - rate * (weights @ example.x - example.y) * example.x
    lesson.tell(weights @ example.x + noise[step])

assert np.allclose(lesson.belief.mean, mean) and np.allclose(lesson.belief.covariance, C)
print("the learner's weights: ", weights.round(3))
print("the teacher's estimate:", lesson.belief.mean.round(3))

# %% [markdown]
# ## Feedback against none
#
# One learner proves little. `mt.compare` simulates the learner as well as the teacher, and repeats
# that for many *runs*, each with its own start from the prior and its own noise. We compare four
# teachers on the same 100 learners:
#
# - The *random* teacher draws its examples from the pool, as ordinary machine learning does.
# - The teacher without feedback predicts and chooses, but hears no score, and so never corrects.
#   Its name is *SMTL*, for "simultaneous machine teaching and learning".
# - The teacher with feedback is the one that we wrote. Its name is *SMTL-F*.
# - The *omniscient* teacher is greedy too, but it sees the learner's weights.

# %%
teachers = {
    "random examples": mt.teachers.random(),
    "no feedback (SMTL)": mt.teachers.smtl(),
    "feedback (SMTL-F)": mt.teachers.smtl_f(),
    "omniscient": mt.teachers.omniscient(),
}
comparison = mt.compare(problem, teachers, steps=40, runs=100, rng=0)  # rng is the random seed
for name, result in comparison.items():
    error = result.error.mean(axis=0)  # the mean over the runs, after 0, 1, …, 40 examples
    print(f"{name:18}  error after 20 examples: {error[20]:.3f}   after 40: {error[40]:.3f}")
comparison.plot()
plt.show()

# %% [markdown]
# The error axis is logarithmic, so a straight line means that each example removes the same share
# of the error. The band about each line is one standard error, which shows how uncertain that mean
# of 100 runs is.
#
# **Choosing helps, even without feedback.** Each example pulls all possible learners towards the
# same output on that beetle. In the formulas, F multiplies the direction x by 1 − τ‖x‖², which lies
# between 0 and 1 here, and leaves the direction perpendicular to x alone. So C ← FCFᵀ shrinks C
# along x without any score. Examples in several directions therefore bring learners together,
# wherever they started.
#
# **Feedback saves more examples.** Two scores, on beetles that lie in different directions, nearly
# tell the teacher both weights. From then on it can choose for the one learner that it has. It
# keeps up with the omniscient teacher until the learner is near the target. In the end it shows one
# beetle over and over, and those scores say nothing about the weights in the perpendicular
# direction. Its estimate there stops improving, and so the error stops falling. Given enough
# examples, the teacher without feedback comes nearly as close. Even the omniscient teacher stops a
# little short of the target, because the pool has no example that leads exactly there.
#
# All of this relies on the teacher's knowing the learner's rule and rate. Much of mtcontrol is
# about what to do when it does not.
#
# ## Where to go next
#
# | To | Go to |
# |---|---|
# | Move sliders and watch this loop | [The explorer](../docs/explorer.md) |
# | Learn control theory on this example | [The course](../docs/course.md) |
# | See the loop's equations in one place | [The loop](../docs/loop.md) |
# | Find the teacher for your own problem | [Which teacher do I use?](../docs/teachers.md) |
# | Estimate how real people learn | [Fitting a learner to a log](../docs/fitting.md) |
# | Write your own observer or controller | [Extending mtcontrol](../docs/extending.md) |
# | Look up a word or a symbol | [The glossary](../docs/glossary.md) |

# %% [markdown]
# ## Exercises
#
# Write each answer in place of the line that raises `NotImplementedError`. Then run the cell below
# it, which checks the answer, and prints "Right." or says what is wrong. You can edit only the
# cells that hold your answers, but you can add cells of your own.

# %%
from mtcontrol.course.checks import tutorial as check

# %% [markdown]
# ## Exercise 1
#
# Write the omniscient teacher. Define `best_row(weights)`, which returns the number of the row of
# `X` that leaves a learner with these weights nearest to the target.


# %%
def best_row(weights):
    ### BEGIN SOLUTION
    after = weights - rate * (X @ weights - Y)[:, None] * X
    return np.linalg.norm(after - target, axis=1).argmin()
    ### END SOLUTION


# %% points=2
check.picks_the_best_row(best_row, problem)
### BEGIN HIDDEN TESTS
# Near the target, the best example is no longer the one that the learner gets most wrong.
near = target + np.array([0.01, -0.02])
distances = np.linalg.norm(near - rate * (X @ near - Y)[:, None] * X - target, axis=1)
assert best_row(near.copy()) == distances.argmin()
### END HIDDEN TESTS

# %% [markdown]
# ## Exercise 2
#
# Write the teacher without feedback. Define `rows_without_feedback(count)`, which starts from the
# prior, and returns a list of the first `count` rows that this teacher shows. You may call
# `predict` and `expected_squared_error`.


# %%
def rows_without_feedback(count):
    ### BEGIN SOLUTION
    belief, rows = (np.zeros(2), np.eye(2)), []
    for _ in range(count):
        beliefs = [predict(*belief, X[k], Y[k]) for k in range(len(X))]
        rows.append(np.argmin([expected_squared_error(*each) for each in beliefs]))
        belief = beliefs[rows[-1]]
    return rows
    ### END SOLUTION


# %% points=2
check.teaches_without_feedback(rows_without_feedback, problem)
### BEGIN HIDDEN TESTS
assert np.array_equal(rows_without_feedback(25), comparison["no feedback (SMTL)"].indices[0, :25])
### END HIDDEN TESTS

# %% [markdown]
# ### Question 1
#
# Your function needed no learner. What does that say about the examples that two different
# learners get from this teacher, and from the teacher with feedback?

# %% [markdown] points=1
# **Model answer.** Without feedback the belief depends only on the prior and on the examples, so
# every learner gets the same sequence, which could be printed in advance like a textbook. With
# feedback the scores move the mean μ, so each learner gets a sequence of its own, as from a tutor.
# Only the first example is the same for all.

# %% [markdown]
# ## Exercise 3
#
# Suppose that the teacher is unsure of the learner's output on a beetle x, by the variance
# p = xᵀCx. It then hears a score on that beetle, and corrects its belief. Multiply the correction
# of C by xᵀ on the left and by x on the right, and simplify. Define `variance_after(p, sigma2)`,
# which returns the new xᵀCx from p and σ².


# %%
def variance_after(p, sigma2):
    ### BEGIN SOLUTION
    # S = p + σ² and xᵀK = p/S, so the new variance is p − p²/S.
    return p * sigma2 / (p + sigma2)
    ### END SOLUTION


# %% points=1
check.shrinks_the_variance(variance_after)
