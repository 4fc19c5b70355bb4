# %% exercise=1
k, best_n = 2 * tau - tau**2 * n, 2 / (2 * tau)

# %% exercise=1
k, best_n = 2.0 * tau - tau**2 * n, 1.0 / tau

# %% exercise=1
k, best_n = 0.1 * tau * (20 - 10 * tau * n), tau**-1.0

# %% exercise=1 wrong="not the fall"
k, best_n = 2.000001 * tau - tau**2 * n, 1 / tau

# %% exercise=1 wrong="another n"
k, best_n = 2.0 * tau - tau**2 * n, 0.999999 / tau

# %% exercise=1 wrong="not the fall"
k, best_n = 2 * tau, 1 / tau

# %% exercise=1 wrong="another n"
k, best_n = tau * (2 - tau * n), 2 / tau

# %% exercise=2
commuting, not_commuting = ([1, 2, 0], [2, -1, 5]), np.array([[3, 1], [1, 3]])

# %% exercise=2
commuting, not_commuting = ([1.0, 1.0], [1.0, -1.0]), ([1.0, 0.0], [2.0, 1.0])

# %% exercise=2 wrong="whole numbers"
commuting, not_commuting = ([1e-3, 0], [1e-3, 1e-3]), ([1, 0], [1, 1])

# %% exercise=2 wrong="parallel"
commuting, not_commuting = ([1, 2], [2, 4]), ([1, 0], [1, 1])

# %% exercise=2 wrong="does commute"
commuting, not_commuting = ([1, 0], [0, 1]), ([1, 1], [1, -1])


# %% exercise=3
def certificate(c):
    return -F, c * tau * (2 - tau * n) / 4, 2 * x


# %% exercise=3
def certificate(c):
    return F, 0.25 * c * tau * (2.0 - tau * n), 2 * x


# %% exercise=3 hidden=true
def certificate(c):
    return F, sympy.Symbol("c") * tau * (2 - tau * n), x


# %% exercise=3 wrong="do not add up"
def certificate(c):
    return F, 2 * c * tau, x


# %% exercise=4
gained = (inverse(2 * R) @ H).T @ H * 2

# %% exercise=4 wrong="not that inverse"
gained = H.T @ R @ H

# %% exercise=4 wrong="without C"
gained = C_corrected**-1 - C**-1

# %% exercise=5
crossing = np.array([[[3.5, 1.0], [1.0, 3.5]], [[3.0, -1.0], [-1.0, 3.0]]])


def excess(L):
    return L @ S - P @ H.T, inverse(S)


# %% exercise=5 wrong="does hold"
crossing, excess = (2 * np.eye(2), np.eye(2)), None

# %% exercise=5 wrong="an entry of A"
crossing, excess = (np.diag([3, 1]), np.diag([1, 2])), None

# %% exercise=5 wrong="an eigenvalue of A"
crossing, excess = (np.ones((2, 2)), np.eye(2)), None

# %% exercise=5 wrong="no negative eigenvalue"
crossing, excess = ([[2, 0], [0, 2]], [[1, -2], [-2, 1]]), None

# %% exercise=5 wrong="without L"
crossing = [[2, 1], [1, 2]], [[2, 0], [0, 1]]


def excess(L):
    return Id, joseph(L) - joseph(kalman_gain)


# %% exercise=5 wrong="not the difference"
crossing = [[2, 1], [1, 2]], [[2, 0], [0, 1]]


def excess(L):
    return L - kalman_gain, V


# %% exercise=5 hidden=true
crossing = [[2, 1], [1, 2]], [[2, 0], [0, 1]]


def excess(L):
    return matrix("L", rows="d", columns="m") - kalman_gain, S
