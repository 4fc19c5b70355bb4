"""The tweets of Davidson, Warmsley, Macy and Weber (2017), labelled by their crowd workers.

They are offensive and name accounts. No result and no message of this module quotes one.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.files import PathLike
from mtcontrol._plumbing.streams import Seed, as_seed
from mtcontrol.datasets.tables import ColumnNotFound, Table, read_table
from mtcontrol.datasets.text import composed

_FILE = "labeled_data.csv"
_URL = (
    "https://raw.githubusercontent.com/t-davidson/hate-speech-and-offensive-language/"
    f"cb50f7e9eb855a99abc51423bf40df0e26d6fe30/data/{_FILE}"
)
_SHA256 = "fcb8bc7c68120ae4af04a5b9acd58585513ede11e1548ebf36a5c2040b6f6281"
_HATE, _OFFENSIVE, _NEITHER = 0, 1, 2
_TEST_SHARE = 0.2
_FEATURES = 1000
# With fewer tweets than this, a class would be missing from the test part.
_FEWEST = 5


class Split(NamedTuple):
    """The training and test sets, with the label +1 for hate speech and −1 for offensive.

    The rows are sparse (CSR) matrices of TF-IDF features: term frequency times inverse document
    frequency.
    """

    X: Any
    y: Array
    X_test: Any
    y_test: Array


@dataclass(frozen=True, eq=False, repr=False)
class HateSpeech:
    """The tweets that are hate speech or offensive; see :func:`load_hate_speech`.

    Attributes
    ----------
    labels : (n,) array
        +1 for hate speech and −1 for offensive language, in the file's order.
    """

    _tweets: Array
    labels: Array

    def __repr__(self) -> str:
        hate = (self.labels > 0).sum()
        return f"<HateSpeech: {hate} hate speech, {len(self.labels) - hate} offensive>"

    def split(self, *, balanced: bool = False, rng: Seed = None) -> Split:
        """Hold out a random fifth of each class, and turn the tweets into features.

        As in the AMT paper, text is put in lower case, English stop words are dropped, and the
        1,000 commonest words give TF-IDF rows of length 1. The words and their weights come from
        the training part alone; of words that are equally common, the first in the alphabet counts.

        Parameters
        ----------
        balanced : bool
            Whether to first cut the larger class down to the smaller one's size.
        rng : int or numpy.random.Generator, optional

        Returns
        -------
        X, y, X_test, y_test
            The rows, as CSR matrices of up to 1,000 columns, and their labels.
        """
        from scipy.sparse import csr_array
        from sklearn.feature_extraction.text import TfidfVectorizer

        balanced = checks.flag("balanced", balanced)
        train, test = _partition(self.labels, balanced, np.random.default_rng(as_seed(rng)))
        words = TfidfVectorizer(stop_words="english", vocabulary=_commonest(self._tweets[train]))
        X = csr_array(words.fit_transform(self._tweets[train]))
        X_test = csr_array(words.transform(self._tweets[test]))
        return Split(X, self.labels[train], X_test, self.labels[test])


def load_hate_speech(data: PathLike | None = None) -> HateSpeech:
    """Read the hate-speech data set, without its class "neither".

    Parameters
    ----------
    data : str or path-like, optional
        The authors' ``labeled_data.csv``, or a folder with it. By default it is downloaded once
        (2.5 MB) from a fixed commit of their repository into the user's cache, and checked.

    Returns
    -------
    HateSpeech
        Its ``split()`` gives the features.
    """
    table, tweets, cells = _read(_locate(data))
    classes = np.array([_class(table, row, str(cell)) for row, cell in enumerate(cells)])
    for kind, name in ((_HATE, "hate speech"), (_OFFENSIVE, "offensive")):
        if (count := (classes == kind).sum()) < _FEWEST:
            raise ValueError(
                f"{table.source} has {count} tweets of class {kind} ({name}); "
                f"expected at least {_FEWEST}"
            )
    if not any(tweet.strip() for tweet in tweets):
        raise ValueError(f"{table.source}: the column 'tweet' is empty")
    kept = classes != _NEITHER
    text = np.array([composed(tweet) for tweet in tweets], dtype=object)
    return HateSpeech(text[kept], checks.read_only(np.where(classes[kept] == _HATE, 1.0, -1.0)))


def _locate(data: PathLike | None) -> Path:
    if data is None:
        return _download()
    path = Path(data).expanduser()
    if not path.is_dir():
        return path
    for place in (path / _FILE, path / "hate-speech" / _FILE, path / "data" / _FILE):
        if place.exists():
            return place
    raise FileNotFoundError(f"the folder {path} has no {_FILE}")


def _download() -> Path:
    import pooch

    try:
        return Path(
            pooch.retrieve(_URL, _SHA256, _FILE, pooch.os_cache("mtcontrol") / "hate-speech")
        )
    except (OSError, ValueError) as error:
        raise OSError(
            f"cannot download {_URL} ({error}). If this computer is offline, get the file another "
            "way, and give its path as data (--data on the command line)"
        ) from None


def _read(path: Path) -> tuple[Table, list[str], list[str]]:
    try:
        table, label = read_table(path, "class", header=True)
        return table, [*map(str, table.columns[table.find("tweet")])], table.columns[label]
    except ColumnNotFound:
        pass
    # That error quotes the first row, which is a tweet if the header is missing.
    raise ValueError(f"{path} must have a header that names the columns 'class' and 'tweet'")


def _class(table: Table, row: int, cell: str) -> int:
    if row in table.broken:
        raise ValueError(f"{table.source}, {table.place(row)}: {table.broken[row]}")
    if kind := re.fullmatch(r"([012])([.,]0*)?", cell.strip()):
        return int(kind[1])
    raise ValueError(
        f"{table.source}, {table.place(row)}: class must be 0 (hate speech), 1 (offensive) or "
        "2 (neither)"
    )


def _commonest(tweets: Array) -> list[str]:
    """scikit-learn's own ``max_features`` leaves ties to a sort that depends on the processor."""
    from sklearn.feature_extraction.text import CountVectorizer

    counter = CountVectorizer(stop_words="english")
    counts = np.ravel(counter.fit_transform(tweets).sum(axis=0))
    return sorted(counter.get_feature_names_out()[np.argsort(-counts, kind="stable")[:_FEATURES]])


def _partition(labels: Array, balanced: bool, rng: np.random.Generator) -> tuple[Array, Array]:
    """The rows to train and to test on. The file is mostly sorted, so both are shuffled."""
    classes = [rng.permutation(np.flatnonzero(labels == label)) for label in (1, -1)]
    if balanced:
        classes = [rows[: min(map(len, classes))] for rows in classes]
    test, train = zip(
        *(np.split(rows, [round(_TEST_SHARE * len(rows))]) for rows in classes), strict=True
    )
    return rng.permutation(np.concatenate(train)), rng.permutation(np.concatenate(test))
