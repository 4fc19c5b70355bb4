"""The posterior on a linear learner's weights, by conditioning one joint Gaussian."""

import numpy as np

from tests.support.learners import response_to_start


def batch_posterior(problem, x, y, scores, learner=None):
    """The mean and covariance after all the examples, given the scores that are not NaN."""
    offset, loading = response_to_start(learner or problem.learner, x, y)
    used, prior = np.flatnonzero(~np.isnan(scores)), problem.prior
    H = np.einsum("ki,kij->kj", x[used], loading[used + 1])
    misses = scores[used] - np.vecdot(x[used], offset[used + 1]) - H @ prior.mean
    S = H @ prior.covariance @ H.T + problem.channel.noise_variance * np.eye(len(used))
    K = prior.covariance @ H.T @ np.linalg.inv(S)
    mean, C = prior.mean + K @ misses, prior.covariance - K @ H @ prior.covariance
    return offset[-1] + loading[-1] @ mean, loading[-1] @ C @ loading[-1].T
