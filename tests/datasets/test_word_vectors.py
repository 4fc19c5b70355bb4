import gzip
import tracemalloc
import unicodedata

import numpy as np
import pytest

from mtcontrol.datasets.word_vectors import read_word_vectors

GLOVE = "2020 1 2 3\nniño 0.5 -1.5 2e-3\notro 7 8 9\n, -1 0 1\n"
WORD2VEC = "4 3\n" + GLOVE
EXPECTED = {"2020": [1, 2, 3], "niño": [0.5, -1.5, 0.002], ",": [-1, 0, 1]}
FORMS = {
    "glove": GLOVE.encode(),
    "word2vec": WORD2VEC.encode(),
    "fasttext": WORD2VEC.replace("\n", " \n").encode(),
    "gzip": gzip.compress(WORD2VEC.encode()),
    "bom": WORD2VEC.encode("utf-8-sig"),
    "bom without a header": GLOVE.encode("utf-8-sig"),
    "utf-16": WORD2VEC.encode("utf-16"),
    "windows": WORD2VEC.replace("\n", "\r\n").encode("cp1252"),
    "tabs": WORD2VEC.replace(" ", "\t").encode(),
    "blank lines": ("\n" + WORD2VEC.replace("\n", "\n \n")).encode(),
    "separate accents": unicodedata.normalize("NFD", GLOVE).encode(),
    "a word cut inside a letter": (GLOVE + "x 1 1 1\n" * 600).encode() + b"otr\xc3 1 1 1\n",
    "a vector for the space": (GLOVE + "  4 5 6\n").encode(),
}


@pytest.fixture
def read(tmp_path):
    def read(content, words=(*EXPECTED, "absent")):
        (tmp_path / "es.vec").write_bytes(content.encode() if isinstance(content, str) else content)
        vectors = read_word_vectors(tmp_path / "es.vec", words)
        return {word: vector.tolist() for word, vector in vectors.items()}

    return read


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_vectors(read, form):
    assert read(FORMS[form]) == EXPECTED


def test_a_word_with_a_space_is_not_its_first_part(read):
    text = ". . . 1 1\nnew\u00a0york 2 2\nnew york 3 3\nnew 4 4\n. 5 5\nnew 6 6\nNew 7 7\n"
    assert read(text, [".", "new", "new york"]) == {".": [5, 5], "new": [4, 4], "new york": [3, 3]}


@pytest.mark.parametrize("header", ["", "4 2\n"])
def test_a_phrase_may_end_in_a_number_wherever_it_stands(read, header):
    lines = ["apollo 11 7 8\n", "apollo 1 2\n", "moon 3 4\n", "sun 5 6\n"]
    for turn in range(4):
        vectors = read(
            header + "".join(lines[turn:] + lines[:turn]), ["apollo", "apollo 11", "sun"]
        )
        assert vectors == {"apollo": [1, 2], "apollo 11": [7, 8], "sun": [5, 6]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("5 3\n" + GLOVE, "holds 4 vectors, but its first line promises 5"),
        ("4 2\n" + GLOVE, "line 2: expected a word and 2 numbers"),
        ("4 4\n" + GLOVE, "line 2: expected a word and 4 numbers"),
        (GLOVE + "cut 1 2", "line 5: expected a word and 3 numbers"),
        (GLOVE.replace("0.5", "0,5"), "line 2: expected a word and 3 .*decimal points.*0,5"),
        (GLOVE.replace("0.5", "nan"), "line 2: the vector of 'niño' holds NaN"),
        ("<!DOCTYPE html>\n<html>", "line 1: expected 'count dimension'"),
        (b"1 300\nde " + np.random.default_rng(0).random(300, "f4").tobytes(), "binary file"),
    ],
    ids=range(9),
)
def test_a_broken_file_is_refused_with_the_place(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_memory_is_for_the_words_used(tmp_path):
    path = tmp_path / "large.vec.gz"
    text = "".join(f"w{i}{' 0.125' * 100}\n" for i in range(20_000))
    path.write_bytes(gzip.compress(text.encode(), 1))
    tracemalloc.start()
    try:
        vectors = read_word_vectors(path, ["w5", "w19999"])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert list(vectors) == ["w5", "w19999"]
    assert peak < len(text) / 20


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_word_cut_inside_a_letter_hides_no_later_word(read, form):
    later = unicodedata.normalize(form, "x 1 1\n" * 1000 + "café 2 3\nэ 4 5\nс 6 7\n")
    assert read(b"na\xc3 1 1\n" + later.encode(), ["café", "с"]) == {"café": [2, 3], "с": [6, 7]}


@pytest.mark.parametrize("header", ["", "3 2\n"])
def test_most_of_the_first_lines_may_be_phrases(read, header):
    lines = "area 51 7 8\napollo 11 1 2\narea 3 4\n"
    assert read(header + lines, ["area", "area 51", "apollo"]) == {
        "area": [3, 4],
        "area 51": [7, 8],
    }
    with pytest.raises(ValueError, match="expected a word and 3 numbers"):
        read("3 3\n" + lines)
