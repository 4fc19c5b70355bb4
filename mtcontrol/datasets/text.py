"""Text files as people save them: any usual encoding and line end, plain or gzipped."""

from __future__ import annotations

import contextlib
import gzip
import io
import itertools
import re
import unicodedata
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mtcontrol._plumbing.files import PathLike

MOST_BYTES, _BLOCK = 10**9, 4096
TOO_LARGE = "is over the limit of 1 GB when unpacked; use a part of it"
_REMEDY = "save it as UTF-8, or, for a table, give its encoding with --encoding (encoding=)"
_NARROW, _WIDE = ["utf_8", "cp1252"], ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_NOT_TEXT = {
    b"PK\x03\x04": "a zip archive or a workbook: unpack it, or save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "an old or locked Excel workbook: save it as .xlsx or CSV",
    b"BZh9": "compressed with bzip2: unpack it",
    b"\xfd7zXZ": "compressed with xz: unpack it",
}


def read_text(path: PathLike, encoding: str | None = None) -> tuple[str, str]:
    """A whole file with its line ends as ``"\\n"``, and the encoding that it was read in."""
    with _unpacked(path) as stream:
        blocks = iter(lambda: stream.read(_BLOCK), b"")
        content = b"".join(itertools.islice(blocks, MOST_BYTES // _BLOCK + 1))
    if len(content) > MOST_BYTES:
        raise ValueError(f"{path} {TOO_LARGE}")
    encoding = encoding or _encoding(path, io.BytesIO(content))
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding).read().lstrip("\ufeff"), encoding
    except LookupError:
        raise ValueError(f"encoding must be a name such as cp1250, got {encoding!r}") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ValueError(f"{path}, line {line} is not valid {encoding}; {_REMEDY}") from None


def encoding_of(path: PathLike) -> str:
    """A file's encoding, for which only its beginning is read."""
    with _unpacked(path) as stream:
        return _encoding(path, stream)


def read_lines(path: PathLike, encoding: str) -> Iterator[str]:
    """A file's lines, as a stream. A broken letter spoils its own word alone."""
    with _unpacked(path) as stream, io.TextIOWrapper(stream, encoding, "backslashreplace") as lines:
        yield from (line.removeprefix("\ufeff") for line in lines)


@contextlib.contextmanager
def _unpacked(path: PathLike) -> Iterator[Any]:
    with Path(path).open("rb") as file:
        for mark, kind in _NOT_TEXT.items():
            if file.peek().startswith(mark):
                raise ValueError(f"{path} is {kind}")
        try:
            yield gzip.GzipFile(fileobj=file) if file.peek().startswith(b"\x1f\x8b") else file
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise ValueError(f"{path} is a damaged or incomplete gzip file") from None


def _encoding(path: PathLike, stream: Any) -> str:
    """That of the first stretch that is more than ASCII, in which the encodings differ."""
    from charset_normalizer import from_bytes

    blocks = iter(lambda: stream.read(_BLOCK), b"")
    sample = next((part for part in blocks if not part.isascii() or b"\0" in part), b"")
    while sample[-1:] > b"\x7f" and (rest_of_letter := stream.read(4)):
        sample += rest_of_letter
    # A wide encoding shows by its mark, or by the zero byte in each of its line ends.
    marked = sample.startswith((b"\xff\xfe", b"\xfe\xff"))
    encodings = _WIDE if marked else _NARROW + _WIDE * (0 in sample)
    # The library scores many lone é as a mess of up to 3.
    matches = from_bytes(sample, cp_isolation=encodings, threshold=4.0)
    if not matches:
        raise ValueError(f"{path} is a binary file, or in another encoding; {_REMEDY}")
    return max(matches, key=_plausibility).encoding.replace("_", "-")


def _plausibility(match: Any) -> tuple[bool, float]:
    """Text is never UTF-8 by chance, and a misreading loses its separators or thins them out."""
    text = str(match)
    share = sum(map(text.count, "\r\n\t ,;")) / max(len(text), 1)
    return match.encoding == "utf_8" and "\0" not in text, share


def composed(word: str) -> str:
    """The word with each accent joined to its letter, whichever way the file stored it."""
    return unicodedata.normalize("NFC", word)


def folded(name: str) -> str:
    """What is left of a name when letter case, spacing and character width do not count."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def read_words(path: PathLike) -> list[str]:
    """A word list's lines. Blank ones before the end stay, so that lists match line for line."""
    lines = read_text(path)[0].split("\n")
    # Vocabularies hold oddities, such as a lone no-break space, that must not pass for blank.
    words = [composed(line.strip() or line.strip(" \t")) for line in lines]
    while words and not words[-1]:
        words.pop()
    if not words:
        raise ValueError(f"{path} is empty; expected one word a line")
    return _unquoted(words)


def _unquoted(words: list[str]) -> list[str]:
    """Undo a spreadsheet's quoting: it quotes every entry, or those with a separator or quote."""
    quoted = [re.fullmatch(r'"((?:[^"]|"")*)"', word) for word in words]
    every = all(match or not word for match, word in zip(quoted, words, strict=True))
    return [
        match[1].replace('""', '"') if match and (every or set(match[1]) & set(',;"')) else word
        for match, word in zip(quoted, words, strict=True)
    ]
