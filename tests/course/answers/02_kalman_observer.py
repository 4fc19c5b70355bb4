# %% exercise=1
def replayed(examples, labels, scores):
    mean, C, innovations, variances = problem.prior.mean, problem.prior.covariance, [], []
    for x, y, s in zip(examples, labels, scores, strict=True):
        F = np.eye(3) - rate * np.outer(x, x)
        mean, C = F @ mean + rate * y * x, F @ C @ F
        innovations.append(s - x @ mean)
        variances.append(x @ C @ x + noise_variance)
        K = C @ x / variances[-1]
        mean, C = mean + K * innovations[-1], C - np.outer(K, x @ C)
    return innovations, variances


# %% exercise=1 wrong="the order"
def replayed(examples, labels, scores):
    kf, rows = new_filter(), []
    for x, y, s in zip(examples, labels, scores, strict=True):
        set_example(kf, x)
        kf.update(s)
        kf.predict(u=y)
        rows.append((kf.y.item(), kf.S.item()))
    return np.transpose(rows)


# %% exercise=2
def estimated_variance(examples, labels, scores):
    # The learner forgets its start, so a model that starts anywhere predicts the late scores.
    weights, misses = np.zeros(3), []
    for x, y, s in zip(examples, labels, scores, strict=True):
        weights = weights - rate * (weights @ x - y) * x
        misses.append(s - weights @ x)
    return np.var(misses[130:])


# %% exercise=2 wrong="too high"
def estimated_variance(examples, labels, scores):
    return np.var(scores - labels)


# %% exercise=3
def exactly_corrected(mean, C, x, score):
    K = C @ x / max(x @ C @ x, 1e-10) * (x @ C @ x > 1e-10)
    A = np.eye(3) - np.outer(K, x)
    return A @ mean + K * score, A @ C @ A.T


# %% exercise=3 wrong="finite"
def exactly_corrected(mean, C, x, score):
    K = C @ x / (x @ C @ x)
    return mean + K * (score - x @ mean), C - np.outer(K, x @ C)
