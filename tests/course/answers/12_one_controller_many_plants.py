# %% exercise=1
def best_label(rates, weights, goal):
    return np.average(weights + (goal - weights) / rates, weights=rates**2)


# %% exercise=1 wrong="another label"
def best_label(rates, weights, goal):
    return np.mean(weights + (goal - weights) / rates)


# %% exercise=1 hidden=true
def best_label(rates, weights, goal):
    labels = np.linspace(-5, 5, 20_001)[:, None]
    return labels[np.sum((weights - rates * (weights - labels) - goal) ** 2, axis=1).argmin()]


# %% exercise=2
def exact_labels(rates, weights, goal):
    poles = 1 - rates
    return np.polyfit(poles, (goal - poles ** len(rates) * weights) / rates, len(rates) - 1)


# %% exercise=2 wrong="the class ends at"
def exact_labels(rates, weights, goal):
    poles, steps = 1 - rates, len(rates)
    matrix = rates[:, None] * np.vander(poles, steps, increasing=True)
    return np.linalg.solve(matrix, goal - poles**steps * weights)


# %% exercise=2 hidden=true
def exact_labels(rates, weights, goal):
    poles, steps = 1 - rates, len(rates)
    inverse = np.linalg.pinv(rates[:, None] * np.vander(poles, steps), rcond=1e-3)
    return inverse @ (goal - poles**steps * weights)


# %% exercise=3
stuck_rates, stuck_weights = (0.9, 0.9), (0, 3)

# %% exercise=3 wrong="two labels bring"
stuck_rates, stuck_weights = (0.1, 0.9), (5, -5)

# %% exercise=3 wrong="two labels bring"
stuck_rates, stuck_weights = (0.5, 0.5), (2, 2)
