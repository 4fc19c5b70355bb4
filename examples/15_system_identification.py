# %% [markdown]
# # Lab 15: system identification, with you as the learner
#
# A teacher needs a model of its learner, and a person does not come with a learning rate attached.
# Estimating a model from a record of inputs and outputs is called *system identification*. In this
# lab you learn a small task for fifty trials, and then estimate your own rate from your answers.
# You will also find out how little fifty trials can tell.
#
# **You will be able to** write down the likelihood of a learner's answers, estimate a rate with an
# interval, and test a method of fitting on simulated learners whose rate you know.
#
# **You need** lab 0, logarithms and conditional probability. The manual has a guide to
# [fitting a learner to a log](../docs/fitting.md), and a [glossary](../docs/glossary.md).
#
# **Time:** about 80 minutes, of which the trials take five to ten.

# %% [markdown]
# ## The experiment
#
# Some invented beetles sting, and the others are harmless. Each has a horn of length 1 to 9, and 1
# to 9 spots. Whether it stings depends on these two numbers alone, and each of them makes a
# beetle either steadily more or steadily less dangerous. On each *trial* you see a beetle, answer
# whether it stings, and are then told the truth. You will have to guess at first. Answer by your
# impression, and take no notes.
#
# The record of the trials is called a *log*. The next cell makes the log of a simulated subject, so
# that the lab also runs with nobody at the keyboard.

# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy.special import expit  # the logistic function

import mtcontrol as mt
from mtcontrol.course import beetles
from mtcontrol.course.checks import identification as check

log = beetles.simulate(rate=0.3, rng=0)

# %% [markdown]
# **To be the subject yourself, add a cell here, and run this line in it** before you read on:
#
# ```python
# log = beetles.take_trials("my_trials.csv")
# ```
#
# Which beetles sting is decided at random for you, so your task may differ from your neighbour's.
# Every answer is saved in that file at once. If you stop, or if the kernel restarts, run the line
# again: it asks only the trials that are left. Hand the file in with your notebook.
#
# The next cell says whose log the rest of the lab will use. It also prints a sign for each trial,
# which is + for a right answer.

# %%
print(*log.notes)
print(f"{np.sum(log.answers == log.y)} of {len(log)} answers were right:")
print("".join(np.where(log.answers == log.y, "+", "-")))

# %% [markdown]
# ## A model of the subject
#
# For trial $k$, the log has the example $x_k$ in `log.x`, the true label $y_k$ in `log.y`, and the
# subject's answer $a_k$ in `log.answers`. Labels and answers are $+1$ for "stings" and $-1$ for
# "harmless". The example holds the horn and the spots, each scaled to lie between $-2$ and $2$.
#
# We model the subject as a *logistic learner* with two weights $\hat\theta$. The hat follows the
# paper on which mtcontrol is based, and does not mean an estimate: these are the subject's true
# weights. They start at 0, as the subject knows nothing. On each trial the subject first answers,
# and says $+1$ with the probability
#
# $$p_k = \varphi(\hat\theta_k^\top x_k), \qquad \varphi(o) = \frac{1}{1 + \exp(-o)}.$$
#
# The *logistic function* $\varphi$ rises from 0 to 1, and $\varphi(0) = 1/2$ is a pure guess. The
# subject is then told the label, and learns with the rate $\tau$:
#
# $$\hat\theta_{k+1} = \hat\theta_k + \tau\,y_k\,\varphi(-y_k\,\hat\theta_k^\top x_k)\,x_k.$$
#
# The factor $\varphi(-y_k\hat\theta_k^\top x_k)$ is the probability of a wrong answer, so the
# subject learns most from the beetles that surprise it. The rate is the model's only unknown. For
# any guess at it, we can run the model on the examples and labels of the log, and predict every
# answer.

# %% [markdown]
# ## Exercise 1
#
# Define `predict_answers(rate, X, y)`, which returns the probabilities $p_k$ as an array with an
# entry for each trial. `X` has a row for each trial and any number of columns, and `y` has the
# labels. `expit` is $\varphi$. Mind the order: the subject answers first, and learns afterwards.


# %%
def predict_answers(rate, X, y):
    ### BEGIN SOLUTION
    weights, probabilities = np.zeros(X.shape[1]), []
    for x, label in zip(X, y, strict=True):
        probabilities.append(expit(weights @ x))
        weights = weights + rate * label * expit(-label * (weights @ x)) * x
    return np.array(probabilities)
    ### END SOLUTION


# %% points=3
check.predicts_each_answer(predict_answers)

# %% [markdown]
# ## The likelihood
#
# A good model is one whose predictions come true. The *likelihood* of a rate is the probability
# that the model with that rate gives to all of the answers in the log. By the product rule, that is
# the product over the trials of the probability of each answer, given the trials before it. Its
# logarithm is the *log-likelihood*
#
# $$L(\tau) = \sum_k \log P(a_k \mid \text{the earlier trials}) =
# \sum_{k:\ a_k = +1} \log p_k + \sum_{k:\ a_k = -1} \log(1 - p_k).$$
#
# Each term, with its sign changed, measures the error of one prediction. It is near 0 for an answer
# that the model expected, and large for one that it thought unlikely. To maximise $L$ is therefore
# to minimise the sum of these errors, which control theory calls the *prediction-error method*.
#
# Notice that the model is judged on the subject's *answers*, and not on the true labels. We are
# looking for the learner that is most like the subject, mistakes included.

# %% [markdown]
# ## Exercise 2
#
# Define `log_likelihood(probabilities, answers)`, which returns $L$ from the arrays of the $p_k$
# and the $a_k$. Use the natural logarithm. It must also work for a log with thousands of trials.


# %%
def log_likelihood(probabilities, answers):
    ### BEGIN SOLUTION
    return np.log(np.where(answers > 0, probabilities, 1 - probabilities)).sum()
    ### END SOLUTION


# %% points=2
check.is_the_log_likelihood(log_likelihood)
### BEGIN HIDDEN TESTS
# The probability of 5000 guesses is too small for a float, but its logarithm is not.
assert np.allclose(log_likelihood(np.full(5000, 0.5), np.ones(5000)), -5000 * np.log(2))
### END HIDDEN TESTS

# %% [markdown]
# ## The estimate and its interval
#
# The *maximum-likelihood estimate* is the rate at which $L$ is greatest. Rates at which $L$ is only
# a little lower explain the log almost as well. How much lower is too much? If the model is right
# and the log is long, then $2\,(\max L - L(\tau))$ at the true rate has a $\chi^2$ distribution
# with one degree of freedom. Such a number is below 3.84 in 95% of cases. So the rates with
#
# $$L(\tau) \ge \max L - 1.92$$
#
# include the true one in about 95% of experiments. The *95% interval* runs from the least of these
# rates to the greatest.
#
# `mt.fit` does all of this. Its second argument names the parameters to estimate, and keywords fix
# the others. With `prior_std=0` the subject starts exactly at 0, as in our model. The next cell
# fits the rate, and draws $L$. It may take some ten seconds the first time, to compile the code.
# The *log loss* in its summary is $-L$ divided by the number of trials, and *nats* means that the
# logarithm is the natural one. The summary also lists the parameters of richer models, which are
# all 0 here.

# %%
fit = mt.fit(log, ["rate"], prior_std=0)
print(fit)

rates = np.geomspace(0.01, 5, 100)
curve = [mt.fit(log, [], rate=rate, prior_std=0).log_likelihood for rate in rates]
_, ax = plt.subplots(figsize=(7, 4), layout="constrained")
ax.semilogx(rates, curve, color="#0072B2", label=r"$L(\tau)$")
ax.axhline(fit.log_likelihood - 1.92, color="#D55E00", linestyle="--", label=r"$\max L - 1.92$")
ax.axhline(len(log) * np.log(0.5), color="black", linestyle=":", label="pure guessing")
ax.set(xlabel=r"rate $\tau$", ylabel="log-likelihood", ylim=(len(log) * np.log(0.5) - 5, 0))
ax.legend()
plt.show()

# %% [markdown]
# ## Exercise 3
#
# Define `estimate_rate(rates, values)`. It gets an array of increasing rates, and an array with the
# value of $L$ at each. It returns three of those rates: the estimate, and the lower and the upper
# end of the 95% interval. The curve may have more than one peak, and the interval may reach the
# first or the last of the rates.


# %%
def estimate_rate(rates, values):
    ### BEGIN SOLUTION
    plausible = rates[values >= values.max() - 1.92]
    return rates[values.argmax()], plausible[0], plausible[-1]
    ### END SOLUTION


# %% points=2
check.finds_the_peak_and_its_interval(estimate_rate)
### BEGIN HIDDEN TESTS
two_peaks = np.array([-30, -21.9, -20, -25, -21, -21.9, -30])
assert np.allclose(np.ravel(estimate_rate(np.arange(1.0, 8), two_peaks)), [3, 2, 6], atol=0.1)
### END HIDDEN TESTS

# %% [markdown]
# ### Question 1
#
# Add a cell, and fit the log with your own three functions:
#
# ```python
# values = [log_likelihood(predict_answers(rate, log.x, log.y), log.answers) for rate in rates]
# print(np.round(estimate_rate(rates, np.array(values)), 3))
# ```
#
# Say whose log it is, and report the rate with its interval. Do they agree with those of `mt.fit`?
# What is $L$ at the rate 0, and why? Which line of the figure has that value?

# %% [markdown] points=1
# **Model answer.** The numbers depend on the log. For the simulated subject, whose true rate is
# 0.3, the estimate is about 0.2, and the interval runs from about 0.07 to 0.5. The numbers agree
# with those of `mt.fit` up to the spacing of `rates`, which is 6%, unless they lie beyond the ends
# of `rates`. At the rate 0 the weights stay at 0, so every $p_k$ is $1/2$, and $L$ is
# $50\log(1/2) = -34.7$. That is the line for pure guessing. If the peak is less than 1.92 above it,
# the interval includes 0, and the log does not show that the subject learned at all.

# %% [markdown]
# ## How much can fifty trials tell?
#
# Before you trust a method of fitting, try it where you know the truth. The next cell simulates 40
# subjects who all have the rate 0.3, and fits each one's fifty trials alone. It then fits one rate
# to all 2,000 trials together.

# %%
group = beetles.simulate(rate=0.3, subjects=40, rng=1)
fits = [mt.fit(group[rows], ["rate"], prior_std=0) for rows in group.subjects.values()]
estimates, lows, highs = np.transpose(
    sorted((each.parameters["rate"], *each.intervals["rate"]) for each in fits)
)
print(f"The estimates run from {estimates[0]:.2f} to {estimates[-1]:.2f}.")
print(f"{np.sum((lows <= 0.3) & (highs >= 0.3))} of the 40 intervals include the true rate.")
print(f"An interval's upper end is typically {np.median(highs / lows):.1f} times its lower end.")


def report(name, fit):
    low, high = fit.intervals["rate"]
    print(f"{name}: the rate is {fit.parameters['rate']:.2f}, from {low:.2f} to {high:.2f}.")


report("All 40 together", mt.fit(group, ["rate"], prior_std=0))

_, ax = plt.subplots(figsize=(9, 4), layout="constrained")
bars = [estimates - lows, highs - estimates]
ax.errorbar(range(1, 41), estimates, bars, fmt="o", color="#0072B2", label="estimate, 95% interval")
ax.axhline(0.3, color="black", linestyle="--", label="the true rate")
ax.set(xlabel="simulated subject, in the order of the estimates", ylabel=r"rate $\tau$")
ax.set_yscale("log")
ax.set_yticks([0.1, 0.3, 1, 3], ["0.1", "0.3", "1", "3"])
ax.legend()
plt.show()

# %% [markdown]
# ### Question 2
#
# Your estimate is 0.2, and your neighbour's is 0.5. Does your neighbour learn faster? To pin down
# one person's rate, would 2,000 trials on the same task do as well as the 40 subjects did together?

# %% [markdown] points=1
# **Model answer.** The two estimates do not show that. The simulated subjects all have the same
# rate, and yet their estimates differ by more than this. A typical interval from fifty trials spans
# a factor of about 7. One long log would help far less than 40 short ones. The rate shows mostly
# while the subject is still learning. Later nearly every answer is right at any plausible rate, so
# each further trial adds little. It is better to let the person learn many new tasks from the
# start, if we may assume that the rate stays the same.

# %% [markdown]
# ## When the model is wrong
#
# The interval allows for chance in the answers, but not for a wrong model. People sometimes press a
# key without looking, which is called a *lapse*. With the share $\lambda$ of lapses, the
# probability of the answer $+1$ becomes $\lambda/2 + (1 - \lambda)\,p_k$. The next cell simulates
# ten subjects with the rate 0.3 and $\lambda = 0.2$. It fits them with our model, and then with one
# that estimates $\lambda$ too.

# %%
careless = beetles.simulate(rate=0.3, subjects=10, lapse=0.2, rng=2)
report("Without lapses in the model", mt.fit(careless, ["rate"], prior_std=0))
report("With lapses in the model", mt.fit(careless, ["rate", "lapse"], prior_std=0))

# %% [markdown]
# ### Question 3
#
# Which way do the lapses move the estimate of the model that ignores them, and why? Name one more
# way in which you differ from the model.

# %% [markdown] points=1
# **Model answer.** They lower it, so far that the interval misses the true rate. The model can
# explain a late mistake on an easy beetle only by small weights, and so by slow learning. The model
# with lapses has another explanation. Its interval is wider, and usually includes the true rate. A
# person differs in other ways too. One may try out guesses in words and find the right one all at
# once, remember single beetles, or expect from the start that long horns are dangerous. The fitted
# rate is that of the logistic learner which is most like the person on this task. It does not show
# that the person learns in that way.

# %% [markdown]
# ## Where to go from here
#
# `fit.problem(target, examples)` turns a fit into a problem, on which you can compare teachers
# before anyone sits down. When a teacher of mtcontrol teaches a person, `lesson.log()` gives the
# log of that lesson, and `mt.Log(x, y, answers)` makes a log from arrays of your own. The
# [guide to fitting](../docs/fitting.md) also shows how to compare other rules of learning.
