# %% exercise=1
def ekf_predict(mean, C, x, y, rate, q):
    identity, after = np.eye(len(x)), learn(mean, x, y, rate)
    F = (learn(mean + 1e-6 * identity, x, y, rate) - after).T / 1e-6
    return [after[:, None], F @ C @ F.T + q * identity]


# %% exercise=1 wrong="the mean is not"
def ekf_predict(mean, C, x, y, rate, q):
    F = np.eye(len(x)) - rate * np.outer(x, x)
    return F @ mean + rate * y * x, F @ C @ F + q * np.eye(len(x))


# %% exercise=1 wrong="with q = 0.3, the covariance"
def ekf_predict(mean, C, x, y, rate, q):
    F = np.eye(len(x)) - rate * expit(mean @ x) * expit(-mean @ x) * np.outer(x, x)
    return learn(mean, x, y, rate), F @ C @ F + q


# %% exercise=1 hidden=true
def ekf_predict(mean, C, x, y, rate, q):
    slope = min(rate * expit(mean @ x) * expit(-mean @ x), 2 / (x @ x))  # It forces a stable F.
    F = np.eye(len(x)) - slope * np.outer(x, x)
    return learn(mean, x, y, rate), F @ C @ F + q * np.eye(len(x))


# %% exercise=2
def ukf_predict(mean, C, x, y, rate, q):
    columns = np.linalg.cholesky((len(x) + 1) * C).T
    points = [mean, mean, *(mean + columns), *(mean - columns)]
    moved = np.array([learn(point, x, y, rate) for point in points])
    return moved.mean(axis=0), np.cov(moved.T, bias=True) + q * np.eye(len(x))


# %% exercise=2 wrong="is not the unscented filter's"
def ukf_predict(mean, C, x, y, rate, q):
    rows = np.linalg.cholesky((len(x) + 1) * C)
    moved = learn(np.vstack([mean, mean, mean + rows, mean - rows]), x, y, rate)
    return moved.mean(axis=0), np.cov(moved.T, bias=True) + q * np.eye(len(x))


# %% exercise=2 hidden=true
def ukf_predict(mean, C, x, y, rate, q):
    columns = np.linalg.cholesky((len(x) + 1) * (C + 1e-6 * np.eye(len(x)))).T
    moved = learn(np.vstack([mean, mean, mean + columns, mean - columns]), x, y, rate)
    return moved.mean(axis=0), np.cov(moved.T, bias=True) + q * np.eye(len(x))


# %% exercise=3
def resample(particles, x, score, variance, rng):
    squares = (particles @ x - score) ** 2
    edges = np.cumsum(np.exp((squares.min() - squares) / (2 * variance)))
    comb = (rng.random() + np.arange(len(edges))) / len(edges)
    return particles[np.searchsorted(edges, edges[-1] * comb)]


# %% exercise=3
resample = check.reference_resample


# %% exercise=3 wrong="not drawn by their likelihoods"
def resample(particles, x, score, variance, rng):
    shares = np.exp(-(((score - particles @ x) / variance) ** 2) / 2)
    return rng.choice(particles, len(particles), p=shares / shares.sum())


# %% exercise=3 wrong="a copy of an old one"
def resample(particles, x, score, variance, rng):
    return particles + np.outer(score - particles @ x, x) / (x @ x + variance)


# %% exercise=3 wrong="from rng"
def resample(particles, x, score, variance, rng):
    return check.reference_resample(particles, x, score, variance, np.random.default_rng())


# %% exercise=3 hidden=true
def resample(particles, x, score, variance, rng):
    shares = np.exp(-((score - particles @ x) ** 2) / (2 * variance)) + 1e-300
    return rng.choice(particles, len(particles), p=shares / shares.sum())
