"""When two spellings are one category or one class."""

from __future__ import annotations

from collections import Counter, defaultdict

from mtcontrol.datasets.text import folded

ANSWERS = ("yes", "no", "y", "n", "true", "false")
_FREQUENT = 5


def case_counts(texts: Counter[str]) -> bool:
    """Whether letter case tells a column's values apart, as in the genotypes AA, Aa and aa.

    It does if all values would be one without it, or if two frequent ones would.
    """
    groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text, count in texts.items():
        groups[folded(text)][" ".join(text.split())] += count
    sizes = [sorted(group.values()) for name, group in groups.items() if name not in ANSWERS]
    return any(
        len(groups) == 1 or size[-2] >= max(_FREQUENT, size[-1] / 10)
        for size in sizes
        if len(size) > 1
    )


def spellings(texts: Counter[str]) -> dict[str, str]:
    """Each text's category, in which spacing does not count, and letter case seldom."""
    cased = case_counts(texts)
    return {text: " ".join(text.split()) if cased else folded(text) for text in texts}
