# %% exercise=1
def tuned_drift(mean_nis):
    low, high = 1e-6, 1e-2
    for _ in range(4):
        middle = np.sqrt(low * high)
        low, high = (middle, high) if mean_nis(middle) > 1 else (low, middle)
    return np.sqrt(low * high)


# %% exercise=1 wrong="too cautious"
def tuned_drift(mean_nis):
    return min([1e-6, 1e-4, 1e-2], key=mean_nis)


# %% exercise=1 hidden=true
def tuned_drift(mean_nis):
    return min([1e-4, 1e-3, 1e-2], key=lambda q: abs(np.log(mean_nis(q))))


# %% exercise=2
def steady_gain(a, q, variance):
    p = np.roots([1, (1 - a**2) * variance - q, -q * variance]).max()
    return 1 - variance / (p + variance)


# %% exercise=2 wrong="below the one"
def steady_gain(a, q, variance):
    return control.dlqe(a, 1, 1, q, variance)[0]


# %% exercise=2 hidden=true
def steady_gain(a, q, variance):
    p = np.roots([1, abs(1 - a**2) * variance - q, -q * variance]).max()
    return p / (p + variance)


# %% exercise=3
def looks_right(innovations, variances):
    e = innovations / np.sqrt(variances)
    return 0.75 < np.mean(e**2) < 1.3 and abs(np.corrcoef(e[1:], e[:-1])[0, 1]) < 0.2


# %% exercise=3 wrong="correlated innovations"
def looks_right(innovations, variances):
    return analysis.nis(innovations, variances).consistent


# %% exercise=3 wrong="overconfident"
def looks_right(innovations, variances):
    return analysis.whiteness(innovations, variances).white


# %% exercise=4
def predict(mean, C, F, B, u, Q):
    return [(F @ mean + B * u)[:, None], Q + np.einsum("ij,jk,lk", F, C, F)]


def correct(mean, C, h, score, variance):
    """The information form."""
    C = np.linalg.inv(np.linalg.inv(C) + np.outer(h, h) / variance)
    K = C @ h / variance
    return mean + K * (score - h @ mean), C, K[:, None]


def settled_gain(plant, Q, variance):
    P = control.dare(plant.A.T, plant.C.T, Q, [[variance]])[0]
    return P @ plant.C.T / (plant.C @ P @ plant.C.T + variance)


# %% exercise=4 wrong="on the mass, the covariance from predict"
def predict(mean, C, F, B, u, Q):
    """Right for a symmetric F alone."""
    return F @ mean + B * u, F @ C @ F + Q


def correct(mean, C, h, score, variance):
    K = C @ h / (h @ C @ h + variance)
    return mean + K * (score - h @ mean), (np.eye(len(h)) - np.outer(K, h)) @ C, K


settled_gain = None


# %% exercise=4 wrong="the predictor's gain"
def predict(mean, C, F, B, u, Q):
    return F @ mean + B * u, F @ C @ F.T + Q


def correct(mean, C, h, score, variance):
    K = C @ h / (h @ C @ h + variance)
    return mean + K * (score - h @ mean), C - np.outer(K, h @ C), K


def settled_gain(plant, Q, variance):
    return control.dlqe(plant.A, np.eye(len(Q)), plant.C, Q, variance)[0]


# %% exercise=4 hidden=true
def predict(mean, C, F, B, u, Q):
    return F @ mean + B * u, F @ C @ F.T + Q


def correct(mean, C, h, score, variance):
    K = C @ h / (h @ C @ h + variance)
    return mean + K * (score - h @ mean), C - np.outer(K, h @ C), K


def settled_gain(plant, Q, variance):
    """It takes the first state for the one that is measured."""
    P = control.dlqe(plant.A, np.eye(len(Q)), plant.C, Q, variance)[1]
    return P[0] / (P[0, 0] + variance)


# %% exercise=4 hidden=true
def predict(mean, C, F, B, u, Q):
    return F @ mean + B * u, F @ C @ F.T + Q


def correct(mean, C, h, score, variance):
    K = C @ h / (h @ C @ h + variance)
    return mean + K * (score - h @ mean), C - np.outer(K, h @ C), K


def settled_gain(plant, Q, variance):
    """It inverts F, which may be singular."""
    return np.linalg.solve(plant.A, control.dlqe(plant.A, np.eye(len(Q)), plant.C, Q, variance)[0])
