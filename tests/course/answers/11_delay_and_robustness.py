# %% exercise=1
def greatest_gain(delay):
    gain = 2.2
    while np.abs(np.roots(np.polyadd([1, -1] + [0] * delay, [gain]))).max() >= 1:
        gain *= 0.995
    return gain


# %% exercise=1 wrong="with D = 2 your gain"
def greatest_gain(delay):
    return 2 / (delay + 1)


# %% exercise=2
def smith(mean, C, examples, labels, rate):
    Phi = np.eye(len(mean))
    for x, y in zip(examples, labels, strict=True):
        mean = mean - rate * (mean @ x - y) * x
        Phi -= rate * np.outer(x, x @ Phi)
    return [mean, Phi @ C @ Phi.T]


# %% exercise=2 wrong="with D = 1 the learners have another covariance"
def smith(mean, C, examples, labels, rate):
    for x, y in zip(examples, labels, strict=True):
        mean = mean - rate * (mean @ x - y) * x
    return mean, C


# %% exercise=3
def robust_rate(low, high):
    rates = np.linspace(low, high, 2001)
    return rates[np.maximum(abs(1 - low / rates), abs(1 - high / rates)).argmin()]


# %% exercise=3 wrong="serves the worst one better"
def robust_rate(low, high):
    return np.sqrt(low * high)
