import numpy as np
import pandas as pd
import pytest

from mtcontrol.curriculum import split, teach
from mtcontrol.curriculum.selection import select
from mtcontrol.curriculum.sources import labelled_table


def held_out(X, y, share=0.25, seed=0):
    table, label = labelled_table(X, y)
    usable = select(table, label)
    groups, notes = split.copies(usable)
    return split.hold_out(table, usable, groups, share, np.random.default_rng(seed)), notes


@pytest.mark.parametrize("seed", range(5))
def test_copies_stay_on_one_side_whatever_their_classes_and_identifiers(seed):
    rng = np.random.default_rng(seed)
    originals = np.r_[np.arange(80), rng.integers(80, size=160)]
    X = np.where(rng.random((80, 4)) < 0.1, np.nan, rng.normal(size=(80, 4)))[originals]
    y = np.where(rng.random(240) < 0.1, 2, originals % 2)
    kept, (note,) = held_out(pd.DataFrame(X).assign(id=range(240)), y, seed=seed)
    assert not set(originals[kept]) & set(originals[~kept])
    assert kept.mean() == pytest.approx(0.25, abs=0.03) and set(y[kept]) == {0, 1, 2}
    assert "every feature: 160." in note


def test_without_copies_each_class_gives_exactly_its_share():
    y = np.repeat([0, 1, 2], [40, 8, 2])
    kept, notes = held_out(np.random.default_rng(0).normal(size=(50, 2)), y)
    assert np.bincount(y[kept]).tolist() == [10, 2, 1] and not notes


def test_rows_that_are_equal_by_chance_are_no_copies():
    X = np.random.default_rng(0).integers(2, size=(200, 2))
    kept, (note,) = held_out(X, X[:, 0])
    assert len(np.unique(X[kept], axis=0)) == len(np.unique(X[~kept], axis=0)) == 4
    assert "196. Chance explains them" in note


def test_a_class_of_copies_alone_cannot_be_split():
    X, y = np.random.default_rng(0).normal(size=(9, 3))[[*range(9), 8]], [0] * 8 + [1] * 2
    with pytest.raises(ValueError, match=r"position 8 .* only copies.*held_out=0"):
        held_out(X, y)
    assert not held_out(X, y, share=0)[0].any()


@pytest.mark.parametrize("seed", range(3))
def test_copies_of_noise_show_no_gain(seed):
    rng, originals = np.random.default_rng(seed), np.arange(200) % 40
    X, y = rng.normal(size=(40, 12))[originals], originals % 2
    assert "There is no gain" in str(teach(X, y, steps=20, random_orders=3, rng=seed))
