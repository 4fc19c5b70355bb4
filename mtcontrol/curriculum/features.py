"""From the usable columns to the learner's examples."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol.curriculum.selection import Selection
from mtcontrol.datasets.rows import check_cells

OWN_FEATURES = 100


def constant_columns(usable: Selection, taught: Array) -> set[int]:
    """The columns that do not vary in the rows to teach."""
    columns = usable.numbers | usable.categories
    return {
        index
        for index, values in columns.items()
        if not np.fmin.reduce(values[taught]) < np.fmax.reduce(values[taught])
    }


def examples(numbers: list[Array], categories: list[Array], taught: Array) -> Array:
    """A bias and the features, (rows, d), filled and scaled by the taught rows alone."""
    width = len(numbers) + sum(min(codes.max() + 1, OWN_FEATURES) for codes in categories)
    check_cells("the table, with a column for each category,", int(width) * len(taught))
    kinds = ((_standardised, numbers), (_one_hot, categories))
    X = np.hstack([encode(np.column_stack(each), taught) for encode, each in kinds if each])
    if X.shape[1] > taught.sum():
        # The weights never leave the span of the taught rows, so a basis of it loses nothing.
        X = X @ np.linalg.qr(X[taught].T).Q
    return np.column_stack([np.ones(len(X)), X])


def _standardised(values: Array, taught: Array) -> Array:
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    # Dividing first keeps the squares of very large and very small numbers in range.
    values = values / np.nanmax(np.abs(values[taught]), axis=0)
    steps = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    return steps.fit(values[taught]).transform(values)


def _one_hot(codes: Array, taught: Array) -> Array:
    """Scaling each feature to variance 1 would make a rare category an outlier, and the rate tiny.

    By √2, a column of two equal categories has the total variance of a column of numbers.
    """
    from sklearn.preprocessing import OneHotEncoder

    encoder = OneHotEncoder(
        max_categories=OWN_FEATURES, handle_unknown="infrequent_if_exist", sparse_output=False
    )
    X = encoder.fit(codes[taught]).transform(codes)
    return np.sqrt(2) * (X - X[taught].mean(axis=0))


def giveaways(usable: Selection) -> list[int]:
    """The columns that alone tell the class of nearly every row.

    Sort the rows by a column, and count how often the class changes from one to the next. It is
    the number of classes less one for such a column, and many times more for one of noise.
    """
    # A table may be sorted by class, and rows that tie must not stay in that order.
    shuffled = np.random.default_rng(0).permutation(len(usable.rows))
    y = usable.classes.labels[shuffled]
    shares = np.bincount(y) / len(y)
    chance = 1 - shares @ shares

    def found(columns: Mapping[int, Array], ordered: bool) -> list[int]:
        indices = []
        for index, values in columns.items():
            order = np.argsort(values[shuffled], kind="stable")
            pairs = np.full(len(y) - 1, True) if ordered else np.diff(values[shuffled][order]) == 0
            changes = np.count_nonzero(np.diff(y[order])[pairs]) - ordered * (len(shares) - 1)
            if (expected := chance * pairs.sum()) >= 8 and changes <= expected / 20:
                indices.append(index)
        return indices

    return sorted(found(usable.numbers, True) + found(usable.categories, False))
