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


# %% exercise=1 hidden=true
def lqr_gains(F, B, r):
    def look_ten_steps_ahead(k):
        P = identity = np.eye(B.shape[1])
        for A, b in zip(F[k : k + 10][::-1], B[k : k + 10][::-1], strict=True):
            L = b @ P @ A / (r + b @ P @ b)
            P = identity + A.T @ P @ (A - np.outer(b, L))
        return L

    return [look_ten_steps_ahead(k) for k in range(len(B))]


# %% exercise=2
def closed_loop(F, B, L, K, x):
    def step(z):
        e, miss = np.split(z, 2)
        return np.r_[F @ e - B * (L @ (e - miss)), F @ miss - K * (x @ F @ miss)]

    return np.column_stack([step(z) for z in np.eye(2 * len(x))])


# %% exercise=2 wrong="lower rows"
def closed_loop(F, B, L, K, x):
    return np.block([[F - np.outer(B, L), np.outer(B, L)], [0 * F, F - np.outer(K, x)]])


# %% exercise=3
def price_of_doubt(F, B, r, C):
    return np.trace(F.T @ np.outer(B, B) @ F @ C) / (r + B @ B)


# %% exercise=3 wrong="more than"
def price_of_doubt(F, B, r, C):
    return np.trace(F @ C @ F.T)


# %% exercise=3 hidden=true
def price_of_doubt(F, B, r, C):
    a = B @ F
    return sum(a[i] * C[i, j] * a[j] for i in range(3) for j in range(3)) / (r + B @ B)
