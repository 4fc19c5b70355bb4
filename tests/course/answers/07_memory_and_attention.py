# %% exercise=1
def matched_rate(rate, momentum):
    return sum(rate * momentum**k for k in range(2000))


# %% exercise=1 hidden=true
def matched_rate(rate, momentum):
    return sum(rate * momentum**k for k in range(150))


# %% exercise=1 wrong="moves less far"
def matched_rate(rate, momentum):
    return rate * (1 + momentum)


# %% exercise=2
def augmented(x, rate, momentum):
    d = len(x)
    velocity = np.hstack([np.outer(x, x), momentum * np.eye(d), -x[:, None]])
    both = np.vstack([np.eye(d, 2 * d + 1) - rate * velocity, velocity])
    return [both[:, :-1].tolist(), both[:, -1:]]


# %% exercise=2 wrong="rows of F for the weights"
def augmented(x, rate, momentum):
    eye = np.eye(len(x))
    return np.block([[eye, -rate * eye], [np.outer(x, x), momentum * eye]]), np.append(0 * x, -x)


# %% exercise=3
def estimate_velocity(problem, examples, labels, scores):
    """Least squares for the start, and then the learner's own steps."""

    def run(start):
        state, outputs = problem.learner.init(start), []
        for x, y in zip(examples, labels, strict=True):
            state = problem.learner.step(state, x, y)
            outputs.append(state.weights @ x)
        return np.array(outputs), state.optimiser.velocity

    mean, C = problem.prior.mean, problem.prior.covariance
    H = np.transpose([run(mean + e)[0] - run(mean)[0] for e in np.eye(len(mean))])
    S = H @ C @ H.T + problem.channel.noise_variance * np.eye(len(H))
    return run(mean + C @ H.T @ np.linalg.solve(S, scores - run(mean)[0]))[1]


# %% exercise=3 wrong="no use of the scores"
def estimate_velocity(problem, examples, labels, scores):
    state = problem.learner.init(problem.prior.mean)
    for x, y in zip(examples, labels, strict=True):
        state = problem.learner.step(state, x, y)
    return state.optimiser.velocity


# %% exercise=3 wrong="the covariance that you start from"
def estimate_velocity(problem, examples, labels, scores):
    d = examples.shape[1]
    z, C = np.pad(problem.prior.mean, (0, d)), np.kron(np.eye(2), problem.prior.covariance)
    for x, y, score in zip(examples, labels, scores, strict=True):
        A, B = mt.interop.frozen_system(problem.learner, x).A, np.append(0 * x, -x)
        B[:d] = problem.learner.optimiser.rate * x
        z, C, h = A @ z + B * y, A @ C @ A.T, np.pad(x, (0, d))
        gain = C @ h / (h @ C @ h + problem.channel.noise_variance)
        z, C = z + gain * (score - h @ z), C - np.outer(gain, h @ C)
    return z[d:]


# %% exercise=3 hidden=true
def estimate_velocity(problem, examples, labels, scores):
    """It stops after six examples."""
    lesson = mt.Teacher(mt.observers.Kalman(), mt.controllers.Random()).start(problem)
    for k in range(6):
        lesson.ask()
        lesson.tell(scores[k], shown=mt.Example(examples[k], labels[k]))
    return lesson.belief.learner_state.optimiser.velocity


# %% exercise=4
def stretch(x):
    return np.linalg.norm(x * (abs(x).max() / abs(x))) / np.linalg.norm(x)


# %% exercise=4 wrong="shorter than you say"
def stretch(x):
    return abs(x).max() / abs(x).min()
