"""The symbols and definitions of the AMT paper. J is its INFO."""

import sympy

from mtcontrol.symbolic import matrix, squared_norm, vector

eta, beta, gamma = sympy.symbols("η β γ", positive=True)
w, target, v, g = vector("w"), vector("w⋆"), vector("v"), vector("g")
# α⊙v is Av for A = diag(α). The identities hold for every symmetric A.
A = matrix("A", symmetric=True)

next_v = gamma * v + g
next_w = w - eta * A @ next_v  # (12)
objective = squared_norm(next_w - target) - squared_norm(w - target)

# The loss depends on the weights through the score wᵀx alone.
score, y = sympy.symbols("s y", real=True)
loss = sympy.log(1 + sympy.exp(-y * score))  # (3)


def gradient(weights, x, label):
    """The gradient of the loss at explicit sympy vectors."""
    return sympy.diff(loss, score).subs({score: weights.dot(x), y: label}) * x


def next_information(information, gradient, memory=beta):
    """Equation (10), in one coordinate."""
    return memory * information + gradient**2


def attention(information, Z=1):
    """Equation (5), at an explicit sympy vector."""
    return information.applyfunc(lambda J: Z / sympy.sqrt(J))
