# %% exercise=1
def jacobian(z, x, y):
    return np.eye(len(z)) - np.outer([*x, 0], [*(z[-1] * x), z[:-1] @ x - y])


# %% exercise=1 wrong="by the rate"
def jacobian(z, x, y):
    return np.eye(len(z)) - z[-1] * np.outer([*x, 0], [*x, 0])


# %% exercise=1 hidden=true
def jacobian(z, x, y):
    margin = y * z[:-1] @ x  # This form holds only for the labels ±1.
    return np.eye(len(z)) - np.outer([*x, 0], [*(z[-1] * x), y * (margin - 1)])


# %% exercise=2
def ekf_step(z, P, x, y, score, variance):
    from filterpy.kalman import update

    h, miss = np.r_[x, 0], z[:-1] @ x - y
    A = np.eye(len(z)) - np.outer(h, np.r_[z[-1] * x, miss])
    return update(z - z[-1] * miss * h, A @ P @ A.T, score, variance, h[None])


# %% exercise=2 wrong="predicted mean"
def ekf_step(z, P, x, y, score, variance):
    h = np.r_[x, 0]
    A = np.eye(len(z)) - np.outer(h, np.r_[z[-1] * x, z[:-1] @ x - y])
    z, P = A @ z, A @ P @ A.T
    K = P @ h / (h @ P @ h + variance)
    return z + K * (score - h @ z), P - np.outer(K, h @ P)


# %% exercise=2 hidden=true
def ekf_step(z, P, x, y, score, variance):
    h, miss = np.r_[x, 0], z[:-1] @ x - y
    A = np.eye(len(z)) - np.outer(h, np.r_[z[-1] * x, miss])
    z = z - z[-1] * miss * h
    information = np.linalg.pinv(A @ P @ A.T) + np.outer(h, h) / variance
    P = np.linalg.inv(information + 1e-12 * np.eye(len(z)))
    return z + P @ h * (score - h @ z) / variance, P


# %% exercise=3
def blind_label(weights, x):
    return sum(w * entry for w, entry in zip(weights, x, strict=True))


# %% exercise=3 wrong="different scores"
def blind_label(weights, x):
    return np.sign(weights @ x)
