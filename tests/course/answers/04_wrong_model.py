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


# %% exercise=2
def steady_gain(a, q, variance):
    p = np.roots([1, (1 - a**2) * variance - q, -q * variance]).max()
    return 1 - variance / (p + variance)


# %% exercise=2 wrong="below the one"
def steady_gain(a, q, variance):
    import control

    return control.dlqe(a, 1, 1, q, variance)[0]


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
