"""The symbols and definitions of the SMTL paper, for a symbolic dimension d.

Nothing is assumed about the formulas under "what the teacher computes": the scripts prove them
from the definitions above them.
"""

import sympy

from mtcontrol.symbolic import expectation, identity, matrix, squared_norm, trace, vector

tau, sigma, P_x = sympy.symbols("τ σ Pₓ", positive=True)
y = sympy.Symbol("y", real=True)
x = vector("x")
theta = vector("θ")  # the target
state = vector("θ̂")  # the learner's weights
mu = vector("μ")
C = matrix("C", symmetric=True)
Id = identity()
d = trace(Id)

n = x.T @ x
e = mu - theta
r = y - theta.T @ x
F = Id - tau * x @ x.T


def E(expression):
    """The expectation over the learner's weights, whose mean is μ and covariance C."""
    return expectation(expression, state, mean=mu, covariance=C)


# Definitions.
next_state = state - tau * (state.T @ x - y) * x  # (2.1)
improvement = 2 * (state.T @ x - y) * (state - theta).T @ x - tau * (state.T @ x - y) ** 2 * n
T = E(improvement)
M = E(squared_norm(state - theta))

# What the teacher computes.
mu_predicted = mu - tau * (mu.T @ x - y) * x
C_predicted = F @ C @ F
S = x.T @ C_predicted @ x + sigma**2
K = C_predicted @ x / S
C_updated = C_predicted - S * K @ K.T
