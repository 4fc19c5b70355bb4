"""Text files as people save them: any usual encoding and line end, plain or gzipped."""

from __future__ import annotations

import codecs
import contextlib
import gzip
import io
import re
import unicodedata
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mtcontrol._files import PathLike

_GZIP = b"\x1f\x8b"
# UTF-32's little-endian mark begins with UTF-16's, so it comes first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "UTF-32",
    codecs.BOM_UTF32_BE: "UTF-32",
    codecs.BOM_UTF16_LE: "UTF-16",
    codecs.BOM_UTF16_BE: "UTF-16",
}
_NOT_TEXT = {
    b"PK\x03\x04": "a zip archive or a workbook: unpack it, or save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "an Excel workbook: save the sheet as CSV",
    b"BZh9": "compressed with bzip2: unpack it",
    b"\xfd7zXZ": "compressed with xz: unpack it",
}
_CONTROL_BYTES = re.compile(rb"[\x01-\x08]")


class TextFile:
    """The lines of a text file, read one at a time, with their line ends as ``"\\n"``.

    Without ``encoding``, UTF-16 and UTF-32 are told from the first bytes. Anything else is UTF-8,
    except that a line which is not valid UTF-8 is Windows-1252. Once the lines have been read,
    the attribute ``encoding`` says which it was.
    """

    def __init__(self, path: PathLike, encoding: str | None = None) -> None:
        self.path = Path(path)
        self.encoding = encoding
        self._declared = encoding
        if self.path.is_dir():
            raise IsADirectoryError(f"{self.path} is a folder; expected a text file")
        if not self.path.exists():
            raise FileNotFoundError(f"{self.path} does not exist")
        try:
            "a".encode(encoding or "UTF-8")
        except LookupError:
            raise ValueError(f"encoding must be a name such as cp1250, got {encoding!r}") from None

    def __iter__(self) -> Iterator[str]:
        try:
            with self._bytes() as stream:
                self.encoding = self._declared or self._encoding_of(stream.peek(4096)[:4096])
                lenient = self._declared is None and self.encoding == "UTF-8"
                errors = "surrogateescape" if lenient else "strict"
                with io.TextIOWrapper(stream, self.encoding, errors) as lines:
                    for line in lines:
                        yield line if line.isascii() else self._repaired(line)
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise ValueError(f"{self.path} is a damaged or incomplete gzip file") from None
        except UnicodeError as error:
            raise ValueError(f"{self.path} is not valid {self.encoding}: {error}") from None

    @contextlib.contextmanager
    def _bytes(self) -> Iterator[Any]:
        with self.path.open("rb") as stream:
            yield gzip.GzipFile(fileobj=stream) if stream.peek(2).startswith(_GZIP) else stream

    def _encoding_of(self, start: bytes) -> str:
        for mark, encoding in _BYTE_ORDER_MARKS.items():
            if start.startswith(mark):
                return encoding
        for mark, kind in _NOT_TEXT.items():
            if start.startswith(mark):
                raise ValueError(f"{self.path} is {kind}")
        # Without a mark, UTF-16 shows in the zero byte that goes with each ASCII character.
        even, odd = start[0::2].count(0), start[1::2].count(0)
        if abs(even - odd) > len(start) / 4:
            return "UTF-16-BE" if even > odd else "UTF-16-LE"
        if len(_CONTROL_BYTES.findall(start)) > len(start) / 200:
            raise ValueError(f"{self.path} is a binary file; expected text")
        return "UTF-8"

    def _repaired(self, line: str) -> str:
        try:
            line.encode()
        except UnicodeEncodeError:
            self.encoding = "Windows-1252"
            raw = line.removeprefix("\ufeff").encode(errors="surrogateescape")
            return raw.decode(self.encoding, errors="replace")
        return line.removeprefix("\ufeff")


def composed(word: str) -> str:
    """The word with each accent joined to its letter, whichever way the file stored it."""
    return unicodedata.normalize("NFC", word)


def folded(name: str) -> str:
    """What is left of a name when letter case, spacing and character width do not count."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def read_words(path: PathLike) -> list[str]:
    """Read a word list, with one entry a line.

    Parameters
    ----------
    path : str or path-like
        A text file, plain or gzipped, in UTF-8, UTF-16 or Windows-1252.

    Returns
    -------
    list of str
        Entry ``i`` is line ``i + 1``, without the spaces around it. A blank line is ``""``, so
        that lists which match line for line still do. Blank lines at the end are dropped.
    """
    # Vocabularies hold oddities, such as a lone no-break space, that must not pass for blank.
    words = [composed(line.strip() or line.strip(" \t\n")) for line in TextFile(path)]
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
