"""Words in two languages, for §4.2 of *Online Machine Teaching under Learner Uncertainty*."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.files import PathLike
from mtcontrol._plumbing.streams import Seed, as_seed
from mtcontrol.datasets.cross_lingual_files import LanguageFiles, locate
from mtcontrol.datasets.text import read_words
from mtcontrol.datasets.word_vectors import read_word_vectors

_PAIRS_AT_ONCE = 2000


@dataclass(frozen=True, eq=False)
class Language:
    """One language's side of the data. Every vector has unit length.

    Attributes
    ----------
    code : str
        The language, as the file names spell it.
    words : tuple of str
        The pool's words. The two languages match entry for entry.
    vectors : ndarray, shape (pairs, d)
        Their vectors.
    lexicon : ndarray, shape (n, d)
        The vectors of the words with a known sentiment.
    sentiment : ndarray, shape (n,)
        +1 for a positive word and −1 for a negative one.
    lexicon_listed : int
        How many distinct words the two sentiment lists hold. ``lexicon`` leaves out those that
        have no vector or are in both lists.
    """

    code: str
    words: tuple[str, ...] = field(repr=False)
    vectors: Array = field(repr=False)
    lexicon: Array = field(repr=False)
    sentiment: Array = field(repr=False)
    lexicon_listed: int


@dataclass(frozen=True, eq=False)
class CrossLingual:
    """A pool of words with their translations, and a sentiment lexicon in each language.

    Attributes
    ----------
    source : Language
        The teacher's language.
    target : Language
        The learner's language.
    pairs_listed : int
        How many words have a line in the list of translations. The pool keeps those with a vector
        in both languages.
    """

    source: Language
    target: Language
    pairs_listed: int


def load_cross_lingual(
    folder: PathLike | None,
    *,
    source: str = "es",
    target: str = "it",
    source_vectors: PathLike | None = None,
    target_vectors: PathLike | None = None,
) -> CrossLingual:
    """Read the word lists and vectors of a language pair.

    Parameters
    ----------
    folder : str or path-like
        Holds ``words_SOURCE.txt``, their translations line for line in ``dict_TARGET.txt``, and
        for each language ``positive_words_XX.txt``, ``negative_words_XX.txt`` and ``XX.vec.gz``.
    source, target : str
        The teacher's language and the learner's, as the file names spell them.
    source_vectors, target_vectors : str or path-like, optional
        Vector files with another name, or in another folder.

    Returns
    -------
    CrossLingual

    Raises
    ------
    FileNotFoundError
        Lists the missing files, and where they are published.
    """
    files = locate(folder, source, target, source_vectors, target_vectors)
    pairs = _word_pairs(files[0].words, files[1].words)
    sentiments = [_sentiments(side) for side in files]
    vectors = [
        _unit_vectors(side.vectors, {*words, *sentiment})
        for side, words, sentiment in zip(files, zip(*pairs, strict=True), sentiments, strict=True)
    ]
    usable = [pair for pair in pairs if pair[0] in vectors[0] and pair[1] in vectors[1]]
    if len(usable) < 2:
        raise ValueError(
            f"{len(usable)} of the {len(pairs):,} lines of {files[0].words} and {files[1].words} "
            f"have a vector in both languages; expected one word a line, got {pairs[-1]}"
        )
    languages = map(_language, files, zip(*usable, strict=True), sentiments, vectors)
    return CrossLingual(next(languages), next(languages), pairs_listed=len(pairs))


def estimate_noise_variance(
    teacher_rows: Any, learner_rows: Any, *, pairs: int = 100_000, rng: Seed = None
) -> float:
    """Estimate σ², the feedback noise that stands for a map that is not quite orthonormal.

    An orthonormal map keeps inner products. So, over random pairs (a, b) of different examples,
    with x̃ as the teacher has them and x̂ as the learner sees them::

        σ² ≈ mean of (x̃ₐᵀx̃_b − x̂ₐᵀx̂_b)²

    Parameters
    ----------
    teacher_rows, learner_rows : array-like, shape (n, d)
        The same examples in the two spaces, row for row, and of unit length in the paper.
    pairs : int
        How many pairs to draw, the paper's N.
    rng : int or numpy.random.Generator, optional
        The source of the draws.

    Returns
    -------
    float
    """
    teacher = checks.array("teacher_rows", teacher_rows, ("rows", "d"))
    learner = checks.array("learner_rows", learner_rows, (len(teacher), "d"))
    pairs = checks.integer("pairs", pairs)
    if len(teacher) < 2:
        raise ValueError("teacher_rows must have at least two rows, to make a pair")
    generator = np.random.default_rng(as_seed(rng))
    first = generator.integers(len(teacher), size=pairs)
    second = (first + generator.integers(1, len(teacher), size=pairs)) % len(teacher)
    total = 0.0
    for start in range(0, pairs, _PAIRS_AT_ONCE):
        a, b = first[start : start + _PAIRS_AT_ONCE], second[start : start + _PAIRS_AT_ONCE]
        total += np.sum(
            (np.vecdot(teacher[a], teacher[b]) - np.vecdot(learner[a], learner[b])) ** 2
        )
    return float(total / pairs)


def _word_pairs(words_file: Path, translations_file: Path) -> list[tuple[str, str]]:
    """Match the lists line for line. The published words go on far beyond their translations."""
    words, translations = read_words(words_file), read_words(translations_file)
    pairs = list(zip(words, translations, strict=False))
    if len(words) != len(translations):
        for line, (word, translation) in enumerate(pairs, 1):
            if bool(word) != bool(translation):
                raise ValueError(
                    f"{translations_file if word else words_file}, line {line} is blank, and the "
                    "lists differ in length, so later lines may not match: delete the line, or "
                    f"write - on it if it goes with {word or translation!r}"
                )
    if len(translations) > len(words):
        raise ValueError(
            f"{translations_file} has {len(translations):,} lines, but {words_file} only "
            f"{len(words):,}; expected one translation for each word, and no title"
        )
    return [pair for pair in pairs if any(pair)]


def _sentiments(files: LanguageFiles) -> dict[str, int]:
    """+1 or −1 for each listed word, and 0 for one that is in both lists."""
    positive, negative = set(read_words(files.positive)), set(read_words(files.negative))
    listed = sorted((positive | negative) - {""})
    return {word: (word in positive) - (word in negative) for word in listed}


def _unit_vectors(path: Path, words: set[str]) -> dict[str, Array]:
    """A vector of zeros has no direction, and counts as none."""
    vectors = read_word_vectors(path, words - {""})
    return {word: row / np.linalg.norm(row) for word, row in vectors.items() if row.any()}


def _language(
    files: LanguageFiles,
    words: tuple[str, ...],
    sentiments: dict[str, int],
    vectors: dict[str, Array],
) -> Language:
    known = {word: sign for word, sign in sentiments.items() if sign and word in vectors}
    for sign, path in ((1, files.positive), (-1, files.negative)):
        if sign not in known.values():
            raise ValueError(
                f"no word that only {path} lists has a vector in {files.vectors}; "
                "expected one word a line, in the letter case of the vectors"
            )
    return Language(
        code=files.code,
        words=words,
        vectors=checks.read_only(np.array([vectors[word] for word in words])),
        lexicon=checks.read_only(np.array([vectors[word] for word in known])),
        sentiment=checks.read_only(np.array(list(known.values()), dtype=float)),
        lexicon_listed=len(sentiments),
    )
