# %% exercise=1
def fewest_examples(length, goal, rate, longest):
    count = 0
    while length < goal:
        length, count = np.sqrt(length**2 + rate / (2 - rate * longest)), count + 1
    return count


# %% exercise=1 wrong="the bound allows fewer"
def fewest_examples(length, goal, rate, longest):
    return max(0, np.ceil((goal - length) * (2 - rate * longest) / rate))


# %% exercise=1 hidden=true
def fewest_examples(length, goal, rate, longest):
    return max(0, (goal**2 - length**2) // (rate / (2 - rate * longest)) + 1)


# %% exercise=2
def gradient(start, X, y, rate, target):
    """Forward mode, by a complex step."""

    def cost(X):
        weights = start
        for x, label in zip(X, y, strict=True):
            weights = weights + rate * (label - weights @ x) * x
        return np.sum((weights - target) ** 2)

    nudges = np.eye(X.size).reshape(-1, *X.shape)
    return np.reshape([cost(X + 1e-20j * e).imag * 1e20 for e in nudges], X.shape)


# %% exercise=2 wrong="right for a single example, but wrong for several"
def gradient(start, X, y, rate, target):
    """The costate is never carried backward."""
    states = [start]
    for x, label in zip(X, y, strict=True):
        states.append(states[-1] + rate * (label - states[-1] @ x) * x)
    costate, before = 2 * (states[-1] - target), np.array(states[:-1])
    residuals = y - (before * X).sum(axis=1)
    return rate * (np.outer(residuals, costate) - (X @ costate)[:, None] * before)


# %% exercise=2 hidden=true
def gradient(start, X, y, rate, target):
    """It keeps only the sign of each label."""
    if not len(X):
        return X
    residual = np.sign(y[0]) - start @ X[0]
    after = end = start + rate * residual * X[0]
    Phi = np.eye(len(start))
    for x, label in zip(X[1:], np.sign(y[1:]), strict=True):
        end, Phi = end + rate * (label - end @ x) * x, Phi - rate * np.outer(x, x @ Phi)
    adjoint = 2 * (end - target) @ Phi
    first = rate * (residual * adjoint - adjoint @ X[0] * start)
    return np.vstack([first, gradient(after, X[1:], y[1:], rate, target)])


# %% exercise=3
def final_error(X, y, rate, prior, target):
    Phi, offset = np.eye(len(target)), 0 * target
    for x, label in zip(X, y, strict=True):
        Phi, offset = Phi - rate * np.outer(x, x @ Phi), offset + rate * (label - offset @ x) * x
    spread = np.linalg.norm(Phi @ np.linalg.cholesky(prior.covariance))
    return np.hypot(spread, np.linalg.norm(Phi @ prior.mean + offset - target))


# %% exercise=3 wrong="the mean learner alone"
def final_error(X, y, rate, prior, target):
    mean = prior.mean
    for x, label in zip(X, y, strict=True):
        mean = mean + rate * (label - mean @ x) * x
    return np.linalg.norm(mean - target)
