# %% exercise=1
def best_row(weights):
    beliefs = [predict(weights, np.zeros((2, 2)), x, y) for x, y in zip(X, Y, strict=True)]
    return int(np.argmin([expected_squared_error(*belief) for belief in beliefs]))


# %% exercise=1 wrong="is not the best"
def best_row(weights):
    return np.abs(X @ weights - Y).argmax()


# %% exercise=1 hidden=true
def best_row(weights):
    if np.linalg.norm(weights - target) < 0.05:
        return 0
    return np.linalg.norm(weights - rate * (X @ weights - Y)[:, None] * X - target, axis=1).argmin()


# %% exercise=2
def rows_without_feedback(count):
    return mt.simulate(problem, mt.teachers.smtl(), steps=count, rng=5).indices[0]


# %% exercise=2 wrong="a later row is wrong"
def rows_without_feedback(count):
    prior = np.zeros(2), np.eye(2)
    costs = [expected_squared_error(*predict(*prior, x, y)) for x, y in zip(X, Y, strict=True)]
    return [np.argmin(costs)] * count


# %% exercise=2 wrong="start at the prior"
def rows_without_feedback(count):
    costs = [expected_squared_error(*predict(mean, C, x, y)) for x, y in zip(X, Y, strict=True)]
    return [np.argmin(costs)] * count


# %% exercise=2 hidden=true
def rows_without_feedback(count):
    return comparison["no feedback (SMTL)"].indices[0, :8]


# %% exercise=3
def variance_after(p, sigma2):
    return 1 / (1 / p + 1 / sigma2)


# %% exercise=3 wrong="it is wrong for p ="
def variance_after(p, sigma2):
    return p - p / (p + sigma2)
