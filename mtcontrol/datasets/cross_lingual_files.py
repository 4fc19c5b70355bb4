"""The files of a language pair: what they are called, and where they are published."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from mtcontrol._plumbing import checks
from mtcontrol._plumbing.files import PathLike

_VECTOR_NAMES = ("{}.vec", "{}.emb.txt", "cc.{}.300.vec", "wiki.{}.vec", "{}.txt")
_PUBLISHED = (
    "The Spanish and Italian word lists are in SentimentAnalysis/ of "
    "https://github.com/BelenMU/SMTL, and lexicons for other languages at "
    "https://www.kaggle.com/datasets/rtatman/sentiment-lexicons-for-81-languages. Vectors are "
    "word2vec, fastText or GloVe text files, plain or gzipped, such as cc.XX.300.vec.gz from "
    "https://fasttext.cc/docs/en/crawl-vectors.html or the paper's "
    "http://ixa2.si.ehu.es/martetxe/vecmap/es.emb.txt.gz. See docs/cross-lingual.md."
)


class LanguageFiles(NamedTuple):
    """The four files of one language."""

    code: str
    words: Path
    positive: Path
    negative: Path
    vectors: Path


def locate(
    folder: PathLike | None,
    source: str,
    target: str,
    source_vectors: PathLike | None,
    target_vectors: PathLike | None,
) -> tuple[LanguageFiles, LanguageFiles]:
    """Find all eight files, or name every missing one before any is read."""
    for name, code in (("source", source), ("target", target)):
        checks.instance(name, code, str, "a language as the file names spell it, such as 'es'")
    base = Path(folder or "")
    # A folder that holds the data of several experiments will do as well.
    base = base / "cross-lingual" if (base / "cross-lingual").is_dir() else base
    sides = (
        _language_files(base, source, "words", source_vectors),
        _language_files(base, target, "dict", target_vectors),
    )
    paths = [path for side in sides for path in side[1:]]
    if folder is None:
        names = ", ".join(path.name for path in paths)
        raise FileNotFoundError(f"--data must name a folder with {names}. {_PUBLISHED}")
    missing = [str(p.name if p.parent == base else p) for p in paths if not p.exists()]
    if missing:
        state = "lacks" if base.is_dir() else "is not a folder; expected one with"
        raise FileNotFoundError(f"{base} {state} {', '.join(missing)}. {_PUBLISHED}")
    return sides


def _language_files(folder: Path, code: str, pool: str, vectors: PathLike | None) -> LanguageFiles:
    lists = (pool, "positive_words", "negative_words")
    words, positive, negative = (_one_of(folder, [f"{name}_{code}.txt"]) for name in lists)
    if vectors:
        return LanguageFiles(code, words, positive, negative, Path(vectors))
    found = _one_of(folder, [name.format(code) for name in _VECTOR_NAMES])
    return LanguageFiles(code, words, positive, negative, found)


def _one_of(folder: Path, names: list[str]) -> Path:
    """The file with one of these names, in any letter case, or else gzipped."""
    present = {path.name.lower(): path for path in folder.iterdir()} if folder.is_dir() else {}
    forms = (present.get(name.lower()) or present.get(f"{name.lower()}.gz") for name in names)
    found = [path for path in forms if path]
    if len(found) > 1:
        raise ValueError(
            f"{folder} has both {found[0].name} and {found[1].name}; "
            f"give the path of one, such as {found[0]}, with --source-vectors or --target-vectors"
        )
    return found[0] if found else folder / names[0]
