# %% exercise=1
def greatest_rate(low, high):
    return 2 / np.sum(np.maximum(abs(low), abs(high)) ** 2)


# %% exercise=1 wrong="moves two learners apart"
def greatest_rate(low, high):
    return 2 / (high @ high)


# %% exercise=1 wrong="a greater rate"
def greatest_rate(low, high):
    return 1 / np.sum(np.maximum(abs(low), abs(high)) ** 2)


# %% exercise=1 hidden=true
def greatest_rate(low, high):
    return 2 / np.sum(np.where(low < 0, low, high) ** 2)


# %% exercise=2
blind_examples = np.array([[1, t, 0.3 * t] for t in (-2.2, 0.1, 1.7)])
hidden = np.linalg.svd(blind_examples).Vh[-1]

# %% exercise=2 wrong="reveal all"
blind_examples, hidden = [[1, 0, 0], [1, 1, 0], [1, 0, 1]], [0, 0, 1]

# %% exercise=2 wrong="get different scores"
blind_examples, hidden = [[1, 0, 0], [1, 1, 1], [1, 2, 2]], [0, 1, 1]

# %% exercise=2 wrong="not in the box"
blind_examples, hidden = [[0, 1, 0], [0, 2, 0], [0, 0, 1]], [1, 0, 0]


# %% exercise=3
def last_covariance(Phi, W, C0, variance):
    return Phi @ np.linalg.inv(np.eye(len(W)) + C0 @ W / variance) @ C0 @ Phi.T


# %% exercise=3 wrong="or about the start"
def last_covariance(Phi, W, C0, variance):
    return np.linalg.inv(np.linalg.inv(C0) + W / variance)


# %% exercise=3 hidden=true
def last_covariance(Phi, W, C0, variance):
    """Right only where W is invertible."""
    return Phi @ (C0 - C0 @ np.linalg.solve(C0 + variance * np.linalg.pinv(W), C0)) @ Phi.T


# %% exercise=4
def unsettling(weights):
    angle = np.arctan2(weights[1], weights[0]) - np.arccos(0.3 / np.linalg.norm(weights))
    return [np.cos(angle), np.sin(angle)]


# %% exercise=4 wrong="the weights' norm is"
def unsettling(weights):
    return weights / np.linalg.norm(weights)
