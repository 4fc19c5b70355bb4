# %% exercise=1
k, best_n = 2 * tau - tau**2 * n, 2 / (2 * tau)

# %% exercise=1 wrong="not the fall"
k, best_n = 2 * tau, 1 / tau

# %% exercise=1 wrong="another n"
k, best_n = tau * (2 - tau * n), 2 / tau

# %% exercise=2
commuting, not_commuting = ([1, 2, 0], [2, -1, 5]), np.array([[3, 1], [1, 3]])

# %% exercise=2 wrong="parallel"
commuting, not_commuting = ([1, 2], [2, 4]), ([1, 0], [1, 1])

# %% exercise=2 wrong="does commute"
commuting, not_commuting = ([1, 0], [0, 1]), ([1, 1], [1, -1])


# %% exercise=3
def certificate(c):
    return -F, c * tau * (2 - tau * n) / 4, 2 * x


# %% exercise=3 wrong="do not add up"
def certificate(c):
    return F, 2 * c * tau, x


# %% exercise=4
gained = (inverse(2 * R) @ H).T @ H * 2

# %% exercise=4 wrong="not that inverse"
gained = H.T @ R @ H

# %% exercise=4 wrong="without C"
gained = C_corrected**-1 - C**-1
