# %% exercise=1
def lqr_gains(F, B, r):
    P, gains = np.zeros_like(F[0]), []
    for A, b in zip(F[::-1], B[::-1], strict=True):
        S = P + np.eye(len(b))
        gains.insert(0, A.T @ S @ b / (r + b @ S @ b))
        closed = A - np.outer(b, gains[0])
        P = closed.T @ S @ closed + r * np.outer(gains[0], gains[0])
    return gains


# %% exercise=1 wrong="with N = 2"
def lqr_gains(F, B, r):
    return [b @ A / (r + b @ b) for A, b in zip(F, B, strict=True)]


# %% exercise=2
def closed_loop(F, B, K, L, x):
    def step(z):
        e, mean = z[:3], z[:3] - z[3:]
        after = F @ e - B * (K @ mean)
        miss = F @ z[3:]
        return np.r_[after, miss - L * (x @ miss)]

    return np.column_stack([step(z) for z in np.eye(6)])


# %% exercise=2 wrong="lower rows"
def closed_loop(F, B, K, L, x):
    return np.block([[F - np.outer(B, K), np.outer(B, K)], [0 * F, F - np.outer(L, x)]])


# %% exercise=3
def price_of_doubt(F, B, r, C):
    return np.trace(F.T @ np.outer(B, B) @ F @ C) / (r + B @ B)


# %% exercise=3 wrong="more than"
def price_of_doubt(F, B, r, C):
    return np.trace(F @ C @ F.T)
