# %% [markdown]
# # Lab 6: proving an identity, and refuting a false one
#
# A simulation tests a formula in one dimension, at a few points. In this lab you prove formulas for
# every dimension $d$, find the slip in a wrong one, and refute a plausible claim with an exact
# counterexample.
#
# The learner steps to $\hat\theta_+ = F\hat\theta + \tau y x$, with $F = I - \tau xx^\top$.
# Vectors and matrices are declared by name, without a size. Scalars are sympy symbols.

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
# The product came back in a normal form: $xx^\top xx^\top$ has the number $x^\top x$ in its middle,
# which moves to the front. No step looks at an entry, so two expressions with one normal form are
# equal for every $d$.
#
# The teacher knows the mean $\mu$ and the covariance $C$ of the learner's weights. What is the
# covariance after a step? We start from the definition. `prove` is silent when it succeeds.


# %%
def E(expression):
    return expectation(expression, weights, mean=mu, covariance=C)


stepped = weights - tau * (weights.T @ x - y) * x
deviation = stepped - E(stepped)
C_next = E(deviation @ deviation.T)

prove(C_next, F @ C @ F)
print("C₊ =", C_next)

# %% [markdown]
# ## Two ways to be wrong
#
# In the preprint text of Martin-Urcelay, Rozell and Bloch, *Online Machine Teaching under Learner
# Uncertainty*, the last term is printed as $\tau^2 x^\top C x x^\top C$. Its shape gives it away.
# A slip that keeps the shape, such as a dropped $\tau$, gets a counterexample, and a residual that
# points to the term.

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
# ## A refutation
#
# For $\tau\|x\|^2 \le 2$, $F$ stretches no vector. So surely the teacher's uncertainty grows in no
# direction: $v^\top C_+ v \le v^\top C v$ for every $v$? One exact example is enough to say no.

# %%
v = vector("v")
case = {x: [1, 1], C: [[1, 0], [0, 0]], tau: sympy.Rational(1, 2), v: [0, 1]}
growth = evaluate_exactly(v.T @ (C_next - C) @ v, case)
print("The variance along v grows by", growth)
assert growth > 0

# %% [markdown]
# The figure shows why, for a belief that is thin but not flat. The step squeezes the belief along
# $x$, which also turns it. It pokes out of the old ellipse, but never out of the circle of the old
# largest standard deviation. Exercise 3 proves that.

# %%
before = np.diag([1.0, 0.02])
values = {x: [1.0, 1.0], C: before, tau: 0.35}
after = evaluate(C_next, values)

angles = np.linspace(0, 2 * np.pi, 200)
circle = np.array([np.cos(angles), np.sin(angles)])
figure, ax = plt.subplots(figsize=(6.4, 4.2), layout="constrained")
ax.plot(*np.linalg.cholesky(before) @ circle, color="#0072B2", label="before: $C$")
ax.plot(*np.linalg.cholesky(after) @ circle, "--", color="#D55E00", label="after: $FCF$")
ax.plot(*np.linalg.norm(before, 2) ** 0.5 * circle, ":", color="0.4", label=r"radius $\|C\|^{1/2}$")
ax.plot([-0.85, 0.85], [-0.85, 0.85], color="0.75", zorder=0, label="direction of $x$")
ax.set(
    aspect="equal",
    xlabel="first weight, less its mean",
    ylabel="second weight, less its mean",
    title="One standard deviation of the belief",
)
figure.legend(loc="outside right center")
plt.show()

# %% [markdown]
# ## From the proof to the code
#
# A proof is about a formula. To trust the library, evaluate that formula on its data.

# %%
problem = mt.Problem(
    learner=mt.QuadraticLearner(rate=0.35),
    target=np.array([1.0, -0.5]),
    examples=mt.Ball(1.5, dim=2),
    prior=mt.Gaussian(np.zeros(2), before),
)
lesson = mt.teachers.smtl().start(problem)
shown = lesson.ask().x
lesson.tell()
assert np.allclose(lesson.belief.covariance, evaluate(C_next, values | {x: shown}))

# %% [markdown]
# ## Inverses
#
# With several measurements at once, $z = H\hat\theta + w$ with $\operatorname{Cov} w = R$, the
# Kalman gain holds the inverse of a sum. `prove` returns what it had to assume.

# %%
H, R = matrix("H", rows="m", columns="d"), matrix("R", rows="m", symmetric=True)
K = C @ H.T @ inverse(H @ C @ H.T + R)
C_corrected = (Id - K @ H) @ C
print(prove(C_corrected, (Id - K @ H) @ C @ (Id - K @ H).T + K @ R @ K.T))

# %% [markdown]
# ## Exercise 1
#
# An example lowers the total variance by $\operatorname{tr} C - \operatorname{tr} C_+ =
# k \cdot x^\top C x$. Define the scalar `k`, in terms of `tau` and `n`. Along a given direction,
# which $n = \|x\|^2$ lowers the total variance most? Define it as `best_n`.

# %%
### BEGIN SOLUTION
k = sympy.factor((trace(C) - trace(C_next)) / (x.T @ C @ x))
# Along a direction xᵀCx is proportional to n. The fall peaks where F is singular.
(best_n,) = sympy.solve(sympy.diff(n * k, n), n)
### END SOLUTION

# %% points=2
check.gives_the_fall_in_variance(k, best_n)

# %% [markdown]
# ## Exercise 2
#
# Does the order of two examples matter? With $F_u = I - \tau uu^\top$, look at the residual of
# $F F_u = F_u F$, and read from it when the two commute. Define two pairs $(x, u)$ of vectors of
# whole numbers: `commuting`, of two that commute but are not parallel, and `not_commuting`.

# %%
### BEGIN SOLUTION
u = vector("u")
F_u = Id - tau * u @ u.T
print(residual(F @ F_u, F_u @ F))  # It vanishes for orthogonal or parallel examples alone.
commuting, not_commuting = ([1, 0], [0, 1]), ([1, 0], [1, 1])
### END SOLUTION

# %% points=1
check.tells_when_order_matters(commuting, not_commuting)

# %% [markdown]
# ## Exercise 3
#
# Prove what the circle in the figure shows: $\|C_+\| \le \|C\|$ if $\tau n \le 2$. The prover knows
# no inequalities, so look for a certificate. If $c = \|C\|$, then $cI - C$ is positive
# semidefinite. Define `certificate(c)`, which returns a matrix $B$, a scalar $a$ and a vector $b$
# with $cI - C_+ = B(cI - C)B^\top + a\,bb^\top$, where $a \ge 0$ whenever $c \ge 0$ and
# $0 \le \tau n \le 2$.


# %%
def certificate(c):
    ### BEGIN SOLUTION
    # residual(c * Id - C_next, F @ (c * Id - C) @ F) shows what is missing.
    return F, c * tau * (2 - tau * n), x
    ### END SOLUTION


# %% points=2
check.certifies_the_norm(certificate)

# %% [markdown]
# ## Exercise 4
#
# In terms of the information $C^{-1}$, a measurement is a mere sum. Define `gained`, the matrix
# that it adds, so that the inverse of `C_corrected` is `C**-1 + gained`. Write it without `C`.

# %%
### BEGIN SOLUTION
gained = H.T @ R**-1 @ H
print(prove(C_corrected**-1, C**-1 + gained))
### END SOLUTION

# %% points=2
check.is_the_information_gained(gained)

# %% [markdown]
# With one more term for the feedback, exercise 3 is the certificate R5 of the ledger.
# `mtcontrol prove r5_certificate --verbose` shows it, and `mtcontrol prove` checks every claim.
