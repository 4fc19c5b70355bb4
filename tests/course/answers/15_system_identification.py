# %% exercise=1
def predict_answers(rate, X, y):
    weights, probabilities = 0 * X[0], []
    for k in range(len(y)):
        probabilities.append(1 / (1 + np.exp(-weights @ X[k])))
        weights += rate * ((y[k] > 0) - probabilities[-1]) * X[k]
    return probabilities


# %% exercise=1 wrong="before the subject has learned"
def predict_answers(rate, X, y):
    weights, probabilities = 0 * X[0], []
    for x, label in zip(X, y, strict=True):
        weights += rate * label * expit(-label * weights @ x) * x
        probabilities.append(expit(weights @ x))
    return probabilities


# %% exercise=1 wrong="on trial 2"
def predict_answers(rate, X, y):
    weights, right = 0 * X[0], []
    for x, label in zip(X, y, strict=True):
        right.append(expit(label * weights @ x))
        weights += rate * label * (1 - right[-1]) * x
    return right


# %% exercise=2
def log_likelihood(probabilities, answers):
    yes = (1 + answers) / 2
    return yes @ np.log(probabilities) + (1 - yes) @ np.log1p(-probabilities)


# %% exercise=2 wrong="the probability of [-1.0]"
def log_likelihood(probabilities, answers):
    return np.log(probabilities).sum()


# %% exercise=2 wrong="cannot be positive"
def log_likelihood(probabilities, answers):
    return -np.log(np.where(answers > 0, probabilities, 1 - probabilities)).sum()


# %% exercise=2 hidden=true
def log_likelihood(probabilities, answers):
    return np.log(np.prod(np.where(answers > 0, probabilities, 1 - probabilities)) + 1e-300)


# %% exercise=3
def estimate_rate(rates, values):
    inside = [rate for rate, L in zip(rates, values, strict=True) if 2 * (max(values) - L) < 3.84]
    return np.array([rates[np.argsort(values)[-1]], min(inside), max(inside)])


# %% exercise=3 wrong="the lower end is wrong"
def estimate_rate(rates, values):
    inside = rates[values >= values.max() - 3.84]
    return rates[values.argmax()], inside[0], inside[-1]


# %% exercise=3 hidden=true
def estimate_rate(rates, values):
    best = low = high = values.argmax()
    while low > 0 and values[low - 1] >= values[best] - 1.92:
        low -= 1
    while high < len(rates) - 1 and values[high + 1] >= values[best] - 1.92:
        high += 1
    return rates[[best, low, high]]
