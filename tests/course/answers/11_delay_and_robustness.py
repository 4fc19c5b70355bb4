# %% exercise=1
def greatest_gain(delay):
    stable, unstable = 0, 3
    while unstable - stable > 0.005 * unstable:
        gain = (stable + unstable) / 2
        poles = np.roots(np.polyadd([1, -1] + [0] * delay, [gain]))
        stable, unstable = (gain, unstable) if np.abs(poles).max() < 1 else (stable, gain)
    return stable


# %% exercise=1 wrong="a greater gain is stable too"
def greatest_gain(delay):
    return 0.987 * 2 * np.sin(np.pi / (4 * delay + 2))


# %% exercise=1 hidden=true
def greatest_gain(delay):
    return np.floor(2000 * np.sin(np.pi / (4 * delay + 2))) / 1000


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


# %% exercise=3 wrong="serves the worst one better"
def robust_rate(low, high):
    return 1.013 * (low + high) / 2


# %% exercise=3 wrong="does not converge"
def robust_rate(low, high):
    return low / 2


# %% exercise=3 hidden=true
def robust_rate(low, high):
    rates = np.linspace(0.001, 1, 1000)
    return rates[np.maximum(abs(1 - low / rates), abs(1 - high / rates)).argmin()]
