# %% [markdown]
# # Lab 6: proving an identity, and refuting a false one
#
# A simulation tests a formula at a few points, and for one number of weights. In this lab the
# computer helps you to prove formulas about the Kalman filter for every dimension $d$ at once. You
# also find the slip in a wrong formula, refute a plausible claim with an exact counterexample, and
# learn what it means for one covariance to be larger than another.
#
# **You will be able to** prove or refute a matrix identity with `mtcontrol.symbolic`, compare two
# covariances correctly, and prove a matrix inequality by a certificate.
#
# **You need** labs 0 and 2, and the trace and the eigenvalues of a symmetric matrix. You need not
# know sympy, the algebra library that is used here. The manual describes
# [the prover](../docs/symbolic.md), and [the ledger](../docs/ledger.md) lists what it has proved.
#
# **Time:** about 90 minutes.

# %% [markdown]
# ## Declaring the symbols
#
# The learner's weights are $\hat\theta$. The hat follows the paper on which this course is based,
# and does not mean an estimate: $\hat\theta$ is the true state. On an example $x$ with the label
# $y$, and with the learning rate $\tau$, the LMS learner (least mean squares) steps to
#
# $$\hat\theta_+ = \hat\theta - \tau(\hat\theta^\top x - y)\,x = F\hat\theta + \tau yx, \qquad
#   F = I - \tau xx^\top.$$
#
# The subscript $+$ means "after the step". The teacher's belief about $\hat\theta$ has the mean
# $\mu$ and the covariance $C$. We write $n = \|x\|^2$.
#
# Vectors and matrices are declared by name, without a size, and scalars are sympy symbols. As in
# numpy, `@` is the matrix product and `.T` the transpose. The prover works exactly, so it will not
# multiply a vector or a matrix by a float: write `x / 2`, and not `0.5 * x`.

# %%
import matplotlib.pyplot as plt
import numpy as np
import sympy

import mtcontrol as mt
from mtcontrol.course.checks import proving as check
from mtcontrol.symbolic import (
    IdentityError,
    ShapeError,
    evaluate,
    evaluate_exactly,
    expectation,
    identity,
    inverse,
    matrix,
    prove,
    prove_psd,
    residual,
    trace,
    vector,
)

tau, y = sympy.symbols("τ y")
x, weights, mu = vector("x"), vector("θ̂"), vector("μ")
C, Id = matrix("C", symmetric=True), identity()

F = Id - tau * x @ x.T
n = x.T @ x
print("F² =", F @ F)

# %% [markdown]
# ## A proof
#
# The product came back multiplied out and simplified in one fixed way, which is called a *normal
# form*. For instance, $xx^\top xx^\top$ has the number $x^\top x$ in its middle, and that number
# has moved to the front. No such rule looks at a single entry. So two expressions that have the
# same normal form are equal for every $d$.
#
# Lab 2 said that the predicted covariance, after a step and before any score, is $C^- = FCF^\top$.
# That is $FCF$, because $F$ is symmetric. To prove it, we start from the definition of a
# covariance, with `E` for the expected value over the belief. `prove(left, right)` raises an error
# unless the two sides are equal.


# %%
def E(expression):
    return expectation(expression, weights, mean=mu, covariance=C)


stepped = weights - tau * (weights.T @ x - y) * x
deviation = stepped - E(stepped)
C_next = E(deviation @ deviation.T)

prove(C_next, F @ C @ F)
print("C⁻ =", C_next)

# %% [markdown]
# ## Two ways to be wrong
#
# In the preprint of Martin-Urcelay, Rozell and Bloch, *Online Machine Teaching under Learner
# Uncertainty*, the term with $\tau^2$ is printed as $\tau^2 x^\top C x x^\top C$. That is a row and
# not a square matrix, so the prover rejects it for its shape.
#
# A slip that keeps the shape, such as a dropped $\tau$, gets a counterexample. The message also
# shows the *residual*, the left side minus the right, which points to the faulty term.
# `residual(left, right)` returns it without raising an error.

# %%
first_terms = C - tau * C @ x @ x.T - tau * x @ x.T @ C

try:
    prove(C_next, first_terms + tau**2 * x.T @ C @ x @ x.T @ C)
except ShapeError as error:
    print("As printed:", error)

try:
    prove(C_next, first_terms + tau * (x.T @ C @ x) * x @ x.T)
except IdentityError as error:
    print("With a dropped τ:", error)

# %% [markdown]
# ## From the proof to the code
#
# A proof is about a formula, and the library's code could still differ from that formula.
# `evaluate` puts numbers in place of the symbols, so that we can compare the two. Here a teacher
# without feedback shows one example.

# %%
before = np.diag([1.0, 0.02])
problem = mt.Problem(
    learner=mt.QuadraticLearner(rate=0.35),
    target=np.array([1.0, -0.5]),
    examples=mt.Ball(1.5, dim=2),
    prior=mt.Gaussian(np.zeros(2), before),
)
lesson = mt.teachers.smtl().start(problem)
shown = lesson.ask().x
lesson.tell()
by_formula = evaluate(C_next, {x: shown, C: before, tau: 0.35})
print("The library agrees with the formula:", np.allclose(lesson.belief.covariance, by_formula))

# %% [markdown]
# ## Exercise 1
#
# The *total variance* is $\operatorname{tr} C$, the sum of the weights' variances. An example
# lowers it by
#
# $$\operatorname{tr} C - \operatorname{tr} C^- = k \cdot x^\top C x$$
#
# for some scalar $k$. Define `k` in terms of `tau` and `n`. `trace(C_next)` will help.
#
# Now keep the direction of $x$ fixed, and change only its length. Define `best_n`, in terms of
# `tau`, as the value of $n = \|x\|^2$ that lowers the total variance most.

# %%
### BEGIN SOLUTION
k = sympy.factor((trace(C) - trace(C_next)) / (x.T @ C @ x))
# Along a fixed direction, xᵀCx is proportional to n.
(best_n,) = sympy.solve(sympy.diff(n * k, n), n)
### END SOLUTION

# %% points=2
check.gives_the_fall_in_variance(k, best_n)

# %% [markdown]
# ### Question 1
#
# What does $F$ do to the weights at that best length, and why is a longer example worse?

# %% [markdown] points=1
# **Model answer.** $F$ multiplies the part of the weights along $x$ by $1 - \tau n$. At
# $n = 1/\tau$ that factor is 0: the step erases this part and replaces it by one that depends only
# on the label, so no variance is left along $x$. A longer example overshoots. The factor becomes
# negative, and the share $(1 - \tau n)^2$ of the variance along $x$ remains.

# %% [markdown]
# ## Exercise 2
#
# A second example $u$ has the matrix $F_u = I - \tau uu^\top$. The covariance after both examples
# is the same in either order if the two matrices *commute*, that is, if $FF_u = F_uF$. Declare `u`
# with `vector`, print the residual of this equation, and read from it when it holds.
#
# Then define two pairs $(x, u)$, each as two lists of whole numbers. `commuting` is a pair whose
# matrices commute although the vectors are not parallel, and `not_commuting` is a pair whose
# matrices do not commute.

# %%
### BEGIN SOLUTION
u = vector("u")
F_u = Id - tau * u @ u.T
print(residual(F @ F_u, F_u @ F))
commuting, not_commuting = ([1, 0], [0, 1]), ([1, 0], [1, 1])
### END SOLUTION

# %% points=1
check.tells_when_order_matters(commuting, not_commuting)

# %% [markdown]
# ### Question 2
#
# For exactly which pairs of examples do the two matrices commute? Argue from the residual.

# %% [markdown] points=1
# **Model answer.** The residual is $\tau^2(x^\top u)(xu^\top - ux^\top)$. For $\tau \ne 0$ it is 0
# only if one of the two brackets is 0. The first is 0 for orthogonal examples, and the second for
# parallel ones. For every other pair the order matters.

# %% [markdown]
# ## The order of covariances
#
# When is one belief more uncertain than another? Under the covariance $A$, the output
# $v^\top\hat\theta$ along a direction $v$ has the variance $v^\top Av$. So we say that $A$ is at
# least as large as $B$, and write $A \succeq B$, if
#
# $$v^\top Av \ge v^\top Bv \quad\text{for every } v.$$
#
# This is the *Loewner order*. It says that $A - B$ is *positive semidefinite*, or equivalently that
# $A - B$ has no negative eigenvalue. In a picture, the ellipse of $B$ lies inside the ellipse of
# $A$. Two ellipses can also cross, and then neither covariance is the larger.
#
# For $0 \le \tau n \le 2$, the matrix $F$ lengthens no vector. It is tempting to conclude that a
# step cannot enlarge the covariance, so that $C \succeq C^-$. One exact example refutes this.

# %%
v = vector("v")
case = {x: [1, 1], C: [[1, 0], [0, 0]], tau: sympy.Rational(1, 2), v: [0, 1]}
print("The variance along v grows by", evaluate_exactly(v.T @ (C_next - C) @ v, case))

# %% [markdown]
# The figure shows why, for a thin belief. The step squeezes the ellipse along $x$, and that also
# turns it, so that the new ellipse crosses the old one.
#
# The new ellipse does stay inside the dotted circle. The circle's radius is the square root of
# $\|C\|_2$, the largest eigenvalue of $C$, which is the largest variance in any direction.

# %%
after = evaluate(C_next, {x: [1.0, 1.0], C: before, tau: 0.35})
radius = np.linalg.norm(before, 2) ** 0.5

angles = np.linspace(0, 2 * np.pi, 200)
circle = np.array([np.cos(angles), np.sin(angles)])
figure, ax = plt.subplots(figsize=(6.4, 4.2), layout="constrained")
ax.plot(*np.linalg.cholesky(before) @ circle, color="#0072B2", label="before: $C$")
ax.plot(*np.linalg.cholesky(after) @ circle, "--", color="#D55E00", label="after: $FCF$")
ax.plot(*radius * circle, ":", color="0.4", label=r"radius $\|C\|_2^{1/2}$")
ax.plot([-0.85, 0.85], [-0.85, 0.85], color="0.75", zorder=0, label="direction of $x$")
ax.set(
    aspect="equal",
    xlabel="first weight minus its mean",
    ylabel="second weight minus its mean",
    title="One standard deviation of the belief",
)
figure.legend(loc="outside right center")
plt.show()

# %% [markdown]
# ## Exercise 3
#
# Prove what the circle shows: $\|C^-\|_2 \le \|C\|_2$ whenever $0 \le \tau n \le 2$. For a
# covariance, $\|C\|_2 \le c$ means the same as $cI - C \succeq 0$. So we must get from
# $cI - C \succeq 0$ to $cI - C^- \succeq 0$.
#
# The way to prove that a matrix is positive semidefinite is a *certificate*: an identity that
# writes it as a sum of terms that plainly are. If $A \succeq 0$, then $GAG^\top \succeq 0$ for any
# matrix $G$. And $a\,bb^\top \succeq 0$ for any vector $b$ and any number $a \ge 0$.
#
# Define `certificate(c)`, where `c` is a sympy symbol. It returns a matrix $G$, a scalar $a$ and a
# vector $b$ such that
#
# $$cI - C^- = G\,(cI - C)\,G^\top + a\,bb^\top,$$
#
# with $a \ge 0$ whenever $c \ge 0$ and $0 \le \tau n \le 2$. Guess $G$, and let `residual` show you
# what is missing.


# %%
def certificate(c):
    ### BEGIN SOLUTION
    # residual(c * Id - C_next, F @ (c * Id - C) @ F) shows what is missing.
    return F, c * tau * (2 - tau * n), x
    ### END SOLUTION


# %% points=2
check.certifies_the_norm(certificate)
### BEGIN HIDDEN TESTS
# The bound may have any name. nsimplify turns a float such as 2.0 into an exact number.
bound = sympy.Symbol("r")
outer, factor, column = certificate(bound)
rest = sympy.nsimplify(factor, rational=True) * (column @ column.T)
assert residual(outer @ (bound * Id - C) @ outer.T + rest, bound * Id - C_next) == 0
### END HIDDEN TESTS

# %% [markdown]
# The ledger's theorem R5 extends your proof to a step that is followed by a correction. Its
# certificate is yours, with one more term. In a terminal,
# `mtcontrol prove r5_certificate --verbose` shows its steps.
#
# ## The correction, for several measurements at once
#
# Suppose that the teacher hears $m$ scores at once, $s = H\hat\theta + w$. The rows of the
# $m \times d$ matrix $H$ are the examples, and the noise $w$ has the covariance $R$. Lab 2's
# correction of a belief with the covariance $C$ then reads
#
# $$S = HCH^\top + R, \qquad K = CH^\top S^{-1}, \qquad C_+ = (I - KH)\,C,$$
#
# where $S$ is the covariance of the innovation and $K$ is the Kalman gain. If we correct with any
# other gain $L$, the error $e$ becomes $(I - LH)\,e - Lw$. Its covariance is the *Joseph form*
#
# $$J(L) = (I - LH)\,C\,(I - LH)^\top + LRL^\top.$$
#
# The next cell proves that $J(K) = C_+$. `prove` returns what it had to assume.

# %%
H, R = matrix("H", rows="m", columns="d"), matrix("R", rows="m", symmetric=True)
K = C @ H.T @ inverse(H @ C @ H.T + R)
C_corrected = (Id - K @ H) @ C
print(prove(C_corrected, (Id - K @ H) @ C @ (Id - K @ H).T + K @ R @ K.T))

# %% [markdown]
# ## Exercise 4
#
# The inverse of a covariance is called the *information*. In terms of it, the correction is a plain
# sum. A single score on $x$, with noise of variance $\sigma^2$, adds $xx^\top/\sigma^2$ to it.
#
# Define `gained`, the matrix that the $m$ scores add, so that the inverse of `C_corrected` equals
# `inverse(C) + gained`. Write it without `C`. You can test a guess with `prove`.

# %%
### BEGIN SOLUTION
gained = H.T @ inverse(R) @ H
print(prove(inverse(C_corrected), inverse(C) + gained))
### END SOLUTION

# %% points=2
check.is_the_information_gained(gained)

# %% [markdown]
# ## A correction never enlarges the covariance
#
# Unlike the learner's step, a correction never raises the variance in any direction. `prove_psd(A)`
# proves that $A$ is positive semidefinite, by searching for a certificate. For that it must know
# that the covariances are *positive definite*, with all eigenvalues above 0, which `positive=True`
# declares. We therefore take two new symbols: $P$ in place of $C$, and $V$ in place of $R$.

# %%
P, V = matrix("P", positive=True), matrix("V", rows="m", positive=True)
S = H @ P @ H.T + V
kalman_gain = P @ H.T @ inverse(S)


def joseph(L):
    return (Id - L @ H) @ P @ (Id - L @ H).T + L @ V @ L.T


print(prove_psd(P - joseph(kalman_gain)))

# %% [markdown]
# ## Exercise 5
#
# First show that the Loewner order cannot be read from the entries or from the eigenvalues. Define
# `crossing`, a pair $(A, B)$ of $2 \times 2$ covariance matrices, given as numbers, such that
#
# - each entry of $A$ is at least the same entry of $B$,
# - the smaller eigenvalue of $A$ is at least that of $B$, and so is the larger one,
# - and yet $A \succeq B$ is false.
#
# Then prove that no gain beats the Kalman gain in any direction: $J(L) \succeq J(K)$ for every $L$.
# Define `excess(L)`, where `L` is a symbolic gain such as `matrix("L", rows="d", columns="m")`. It
# returns two symbolic matrices $G$ and $W$ such that `joseph(L) - joseph(kalman_gain)` equals
# $GWG^\top$. $W$ must be positive semidefinite, and must not contain $L$. Lab 2 completed this
# square for a single score.

# %%
### BEGIN SOLUTION
# The eigenvalues are 1 and 3 against 1 and 2, but along (2, −1) the variances are 6 against 9.
crossing = [[2, 1], [1, 2]], [[2, 0], [0, 1]]


def excess(L):
    return L - kalman_gain, S


### END SOLUTION

# %% points=3
check.orders_the_covariances(crossing, excess)
### BEGIN HIDDEN TESTS
# The gain 0 ignores the scores, so its excess is all that the correction removes.
outer, middle = excess(0 * matrix("L", rows="d", columns="m"))
assert residual(outer @ middle @ outer.T, P - joseph(kalman_gain)) == 0
### END HIDDEN TESTS

# %% [markdown]
# ### Question 3
#
# Two teachers start from the same prior and show the same examples. One corrects its belief with
# every score, and the other only predicts. Show that the covariance of the first is never larger
# than that of the second, in the Loewner order. Why does this not contradict the counterexample to
# $C \succeq C^-$?

# %% [markdown] points=1
# **Model answer.** Call the covariances $C_1$ and $C_2$, and use induction. At first they are
# equal. If $C_2 \succeq C_1$ before a step, then $FC_2F - FC_1F = F(C_2 - C_1)F \succeq 0$, so the
# prediction keeps the order. The correction can then only make the first covariance smaller, so
# $C_2 \succeq C_1$ holds after the step too. There is no contradiction, because this compares two
# teachers at the same time, whose ellipses the step turns in the same way. The counterexample
# compares one teacher at two times.
