# %% exercise=1
def replayed(examples, labels, scores):
    kf, rows = new_filter(), []
    for x, y, s in zip(examples, labels, scores, strict=True):
        set_example(kf, x)
        kf.predict(u=y)
        kf.update(s)
        rows.append((kf.y, kf.S[0]))
    return np.swapaxes(rows, 0, 1)


# %% exercise=1 hidden=true
def replayed(examples, labels, scores):
    kf, innovations, variances = new_filter(), np.zeros(8), np.zeros(8)
    for k in range(8):
        set_example(kf, examples[k])
        kf.predict(u=labels[k])
        kf.update(scores[k])
        innovations[k], variances[k] = kf.y.item(), kf.S.item()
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
    K = C @ x / max(x @ C @ x, 1e-12) * (x @ C @ x > 1e-12)
    A = np.eye(3) - np.outer(K, x)
    return A @ mean + K * score, A @ C @ A.T


# %% exercise=3 wrong="finite"
def exactly_corrected(mean, C, x, score):
    K = C @ x / (x @ C @ x)
    return mean + K * (score - x @ mean), C - np.outer(K, x @ C)


# %% exercise=3 wrong="small but real"
def exactly_corrected(mean, C, x, score):
    K = C @ x / (x @ C @ x) if x @ C @ x > 1e-2 else 0 * x
    return mean + K * (score - x @ mean), C - np.outer(K, x @ C)


# %% exercise=3 wrong="small but real"
def exactly_corrected(mean, C, x, score):
    K = 0 * x if np.isclose(x @ C @ x, 0) else C @ x / (x @ C @ x)
    return mean + K * (score - x @ mean), C - np.outer(K, x @ C)


# %% exercise=3 wrong="counts as 0"
def exactly_corrected(mean, C, x, score):
    K = C @ x / (x @ C @ x) if x @ C @ x > 1e-13 else 0 * x
    return mean + K * (score - x @ mean), C - np.outer(K, x @ C)


# %% exercise=4
def smoothed(problem, examples, labels, scores):
    """Each score is a measurement of the start, so this is least squares."""
    rate, variance = problem.learner.rate, problem.channel.noise_variance
    information = np.linalg.inv(problem.prior.covariance)
    evidence = information @ problem.prior.mean
    Phi, offset = np.eye(len(evidence)), 0 * evidence
    for x, y, s in zip(examples, labels, scores, strict=True):
        Phi, offset = Phi - rate * np.outer(x, x @ Phi), offset + rate * (y - offset @ x) * x
        information += np.outer(x @ Phi, x @ Phi) / variance
        evidence += x @ Phi * (s - x @ offset) / variance
    return np.linalg.solve(information, evidence)[:, None], np.linalg.inv(information)


# %% exercise=4 wrong="correlated at first"
def smoothed(problem, examples, labels, scores):
    d = examples.shape[1]
    kf = KalmanFilter(2 * d, 1)
    kf.x, kf.P = np.tile(problem.prior.mean, 2), np.kron(np.eye(2), problem.prior.covariance)
    for h, y, s in zip(np.pad(examples, [(0, 0), (0, d)]), labels, scores, strict=True):
        B = problem.learner.rate * h
        kf.predict(y, B, np.eye(2 * d) - np.outer(B, h), 0)
        kf.update(s, problem.channel.noise_variance, h[None])
    return kf.x[d:], kf.P[d:, d:]


# %% exercise=4 wrong="the end, and not the start"
def smoothed(problem, examples, labels, scores):
    log = mt.Log(examples, labels, scores=scores)
    end = mt.replay(log, problem, mt.observers.Kalman())
    return end.means[0, -1], end.covariances[0, -1]


# %% exercise=4 hidden=true
def smoothed(problem, examples, labels, scores):
    """The filter's last belief, taken back through the steps."""
    end = mt.replay(mt.Log(examples, labels, scores=scores), problem, mt.observers.Kalman())
    mean, C, rate = end.means[0, -1], end.covariances[0, -1], problem.learner.rate
    for x, y in zip(examples[::-1], labels[::-1], strict=True):
        back = np.linalg.pinv(np.eye(len(x)) - rate * np.outer(x, x), 1e-9)
        mean, C = back @ (mean - rate * x * y), back @ C @ back.T
    return mean, C
