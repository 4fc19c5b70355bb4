"""Word vectors in the text formats of word2vec, fastText and GloVe, read as a stream."""

from __future__ import annotations

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np

from mtcontrol._plumbing.arrays import Array
from mtcontrol._plumbing.files import PathLike
from mtcontrol.datasets.text import composed, encoding_of, read_lines

_HEADER = re.compile(r"\s*([0-9]+)\s+([1-9][0-9]*)\s*")
_NUMBER = re.compile(r"[+-]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?|nan|inf)", re.IGNORECASE)
_NUMBERS = "numbers as text, with decimal points and spaces between them"


def read_word_vectors(path: PathLike, words: Iterable[str]) -> dict[str, Array]:
    """Read the vectors of some words, keeping only those in memory.

    Parameters
    ----------
    path : str or path-like
        A text file, plain or gzipped. Each line is a word and its d numbers, separated by spaces or
        tabs. A first line ``count d`` is optional. The word may be a phrase, such as ``route 66``.
    words : iterable of str
        The words to keep. Letter case counts.

    Returns
    -------
    dict of str to ndarray, shape (d,)
        The vectors as stored, for those of ``words`` that the file has. A word that the file
        lists twice keeps its first vector.
    """
    if isinstance(words, str):
        raise TypeError(f"words must be a collection of words, got the string {words!r}")
    encoding = encoding_of(path)
    spellings = [(word, each) for word in words for each in _spellings(word, encoding)]
    found = _find(path, encoding, {_first_field(spelling) for _, spelling in spellings})
    return {word: found[spelling] for word, spelling in spellings if spelling in found}


def _spellings(word: str, encoding: str) -> list[str]:
    """One word that is cut inside a letter makes UTF-8 look like Windows-1252, so look for both."""
    forms = {composed(word), unicodedata.normalize("NFD", word)} if encoding == "cp1252" else ()
    return [composed(word), *(each.encode().decode(encoding, "backslashreplace") for each in forms)]


def _find(path: PathLike, encoding: str, beginnings: set[str]) -> dict[str, Array]:
    """Parse only the lines that begin like a wanted word, which is what makes large files quick."""
    promised, dim, lines = _layout(path, encoding)
    found: dict[str, Array] = {}
    count = 0
    for number, line in lines:
        count += 1
        if composed(_first_field(line)) in beginnings:
            found.setdefault(*_entry(f"{path}, line {number}", line, dim))
    if promised not in (None, count):
        raise ValueError(
            f"{path} holds {count:,} vectors, but its first line promises {promised:,}: "
            "fetch it again, or delete that line if the file was edited on purpose"
        )
    if count:
        # Without a header, only a broken last line shows that a download was cut short.
        _entry(f"{path}, line {number}", line, dim)
    return found


def _layout(path: PathLike, encoding: str) -> tuple[int | None, int, Iterator[tuple[int, str]]]:
    """The number of vectors if a header gives it, their dimension, and the lines that hold them."""
    lines = ((n, line) for n, line in enumerate(read_lines(path, encoding), 1) if line.strip())
    if not (start := list(itertools.islice(lines, 50))):
        raise ValueError(f"{path} is empty; expected word vectors")
    header = _HEADER.fullmatch(start[0][1])
    start = start[bool(header) :]
    usual = _dimension([line for _, line in start])
    promised, dim = (int(header[1]), int(header[2])) if header else (None, usual)
    if start and (usual != dim or dim < (1 if header else 2)):
        expected = f"a word and {dim}" if header else "'count dimension', or a word and its"
        number, line = start[0]
        raise ValueError(
            f"{path}, line {number}: expected {expected} {_NUMBERS}, got {line[:40]!r}"
        )
    return promised, dim, itertools.chain(start, lines)


def _dimension(lines: list[str]) -> int:
    """The count that fits most lines. The least would do, but for a line that is broken."""
    ends = [[*itertools.takewhile(_NUMBER.fullmatch, _fields(line)[:0:-1])] for line in lines]

    def fitting(dim: int) -> int:
        # Numbers to spare are the end of a phrase, if they are like the 66 of "route 66".
        return sum(len(end) >= dim and all(map(str.isdigit, end[dim:])) for end in ends)

    return max(dict(Counter(map(len, ends)).most_common()), key=fitting, default=0)


def _entry(place: str, line: str, dim: int) -> tuple[str, Array]:
    """The word and the vector on one line. All that is before the last numbers is the word."""
    fields = _fields(line)
    if len(fields) == dim and line[0] in " \t":
        fields.insert(0, "")  # Some files hold a vector for the space itself.
    word, numbers = fields[:-dim], fields[-dim:]
    try:
        vector = np.array(numbers, dtype=float)
    except ValueError:
        word = []
    if not word:
        raise ValueError(f"{place}: expected a word and {dim} {_NUMBERS}, got {line[:40]!r}")
    if not np.isfinite(vector).all():
        raise ValueError(f"{place}: the vector of {word[0]!r} holds NaN or infinity")
    return composed(" ".join(word)), vector


def _fields(line: str) -> list[str]:
    """Only spaces and tabs part the fields: fastText's words may hold any other white space."""
    return list(filter(None, line.rstrip("\n").replace("\t", " ").split(" ")))


def _first_field(line: str) -> str:
    return line.lstrip(" \t").partition(" ")[0].partition("\t")[0]
