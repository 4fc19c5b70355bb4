"""A file in the format of the hate-speech data set, with invented and harmless text."""

import csv
import io

import numpy as np

WORDS = (
    ["thunder", "hail", "gale", "frost"],
    ["drizzle", "cloud", "breeze", "mist"],
    ["sunshine", "rainbow"],
)


def invented_tweets(counts=(15, 45, 5)):
    """The text of a CSV file. Each tweet has words of its class, and one that no other has."""
    rng, text = np.random.default_rng(0), io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["", "count", "class", "tweet"])
    for row, kind in enumerate(np.repeat([0, 1, 2], counts)):
        first, second = rng.choice(WORDS[kind], 2)
        writer.writerow([row, 3, kind, f'The {first.upper()}, and\n"{second}" place{row}'])
    return text.getvalue()
