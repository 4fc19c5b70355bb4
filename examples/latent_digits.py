# %% [markdown]
# # Teaching with images that a decoder makes
#
# A teacher that may show any vector soon shows noise. The SMTL paper suggests a remedy: let it
# choose a few latent coordinates, and let a decoder turn them into an example. Here the decoder is
# the inverse of a principal-component analysis of scikit-learn's 3s and 8s, clipped to valid ink.
# A variational autoencoder would fit in the same place.

# %%
import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split

import mtcontrol as mt

images, digits = load_digits(return_X_y=True)
kept = np.isin(digits, (3, 8))
train, test, y_train, y_test = train_test_split(
    images[kept] / 16, np.where(digits[kept] == 3, 1, -1), random_state=0
)
pca = PCA(n_components=8, whiten=True, svd_solver="full").fit(train)


def decoder(codes):
    """Images, less the mean image, so that the classifier needs no bias."""
    return np.clip(pca.inverse_transform(codes), 0, 1) - pca.mean_


problem = mt.Problem(
    learner=mt.QuadraticLearner(rate=0.05),
    target=Ridge(alpha=30, fit_intercept=False).fit(train - pca.mean_, y_train).coef_,
    examples=mt.LatentSpace(decoder, mt.Ball(radius=3.5, dim=8)),
    prior=mt.Gaussian(np.zeros(64), np.eye(64) / 64),
    channel=mt.Channel(noise_variance=1e-2),
)
teachers = {
    "random real images": mt.teachers.random((train - pca.mean_, y_train)),
    "SMTL-F, decoded images": mt.teachers.smtl_f(),
}
comparison = mt.compare(problem, teachers, steps=24, runs=6, rng=0)

# %% [markdown]
# These are the images that the first learner was shown, each with the label that it was given.

# %%
lesson = comparison["SMTL-F, decoded images"]
figure, axes = plt.subplots(3, 8, figsize=(9, 4.2), layout="constrained")
for step, ax in enumerate(axes.flat):
    image = (lesson.examples[0, step] + pca.mean_).reshape(8, 8)
    ax.imshow(image, cmap="gray_r", vmin=0, vmax=1)
    ax.set_title(f"{step + 1}: “{3 if lesson.labels[0, step] > 0 else 8}”", fontsize="medium")
    ax.set_axis_off()
figure.suptitle("Synthesised examples, by step and label")
plt.show()

# %% [markdown]
# The learners are tested on real images that neither the decoder nor the target has seen.

# %%
mt.plots.accuracy(comparison, test - pca.mean_, y_test)
plt.show()
for name, result in comparison.items():
    accuracy = result.accuracy(test - pca.mean_, y_test).mean(axis=0)
    print(f"{name}: {accuracy[8]:.0%} after 8 examples, {accuracy[-1]:.0%} after {result.steps}")
