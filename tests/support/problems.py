"""Problems for tests, with nothing diagonal or symmetric about them."""

import numpy as np

import mtcontrol as mt


def covariance(dim, seed=0):
    factor = np.random.default_rng(seed).normal(size=(dim, dim))
    return factor @ factor.T / (3 * dim) + 0.02 * np.eye(dim)


def orthonormal(dim, seed=0):
    return np.linalg.qr(np.random.default_rng(seed).normal(size=(dim, dim)))[0]


def pool(size=40, dim=3, labelled=False, seed=0, kind=mt.Pool, **options):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(size, dim)) / np.sqrt(dim)
    return kind(X, rng.choice([-1, 1], size) if labelled else None, **options)


def problem(examples=None, rate=0.05, noise_variance=1e-2, learner=None, **channel):
    examples = mt.Box(-2, 2.5, dim=3, bias=True) if examples is None else examples
    rng = np.random.default_rng(examples.dim)
    return mt.Problem(
        learner=learner or mt.QuadraticLearner(rate),
        target=0.6 * rng.normal(size=examples.dim),
        examples=examples,
        prior=mt.Gaussian(0.2 * rng.normal(size=examples.dim), covariance(examples.dim)),
        channel=mt.Channel(noise_variance, **channel),
    )


def paired_problem(learner_dim=3):
    rng = np.random.default_rng(5)
    X = pool().X
    translations = X @ rng.normal(size=(3, learner_dim)) / 2 + 0.05 * rng.normal(size=(40, 1))
    return mt.Problem(
        mt.QuadraticLearner(0.05),
        [0.5, -1, 0.3],
        mt.PairedPool(X, translations),
        mt.Gaussian([0.1, 0, -0.2], covariance(3)),
        mt.Channel(0.01),
        learner_target=rng.normal(size=learner_dim),
    )
