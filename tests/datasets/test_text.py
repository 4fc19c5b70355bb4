import gzip
import unicodedata

import pytest

from mtcontrol.datasets import text
from mtcontrol.datasets.text import encoding_of, read_lines, read_text, read_words

WORDS = ["niño", "éxito", ",", '"', "null", "città"]
TEXT = "\n".join(WORDS) + "\n"
FORMS = {
    "utf-8": TEXT.encode(),
    "bom": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.encode("utf-16"),
    "utf-16-le without a mark": TEXT.encode("utf-16-le"),
    "utf-16-be without a mark": TEXT.encode("utf-16-be"),
    "utf-32": TEXT.encode("utf-32"),
    "windows-1252": TEXT.encode("cp1252"),
    "crlf": TEXT.replace("\n", "\r\n").encode(),
    "cr": TEXT.replace("\n", "\r").encode(),
    "spaces": TEXT.replace("\n", " \t\n ").encode() + b"\n\n",
    "separate accents": unicodedata.normalize("NFD", TEXT).encode(),
    "gzip": gzip.compress(TEXT.encode("utf-16")),
    "spreadsheet": 'niño\néxito\n","\n""""\nnull\ncittà'.encode(),
    "all quoted": '"niño"\n"éxito"\n","\n""""\n"null"\n"città"'.encode(),
}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        (tmp_path / "words.txt").write_bytes(content)
        return tmp_path / "words.txt"

    return save


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_words(saved, form):
    assert read_words(saved(FORMS[form])) == WORDS


def test_entries_keep_their_line_numbers(saved):
    words = read_words(saved("a\n\nb\u2028c\n\u00a0\nd\x85e\n\u00a0\n".encode()))
    assert words == ["a", "", "b\u2028c", "\u00a0", "d\x85e", "\u00a0"]


def test_a_named_encoding_is_used_and_checked(saved):
    path = saved("жук\n".encode("cp1251"))
    assert read_text(path, "cp1251") == ("жук\n", "cp1251")
    with pytest.raises(ValueError, match=r"words\.txt, line 1 is not valid utf-8"):
        read_text(path, "utf-8")
    with pytest.raises(ValueError, match="encoding must be"):
        read_text(path, "klingon")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("plain", [4094, 4095, 4096, 100_000])
def test_the_first_accent_may_come_anywhere(saved, encoding, plain):
    content = "a" * plain + "é€\n" + "größe\n" * 2000
    path = saved(content.encode(encoding))
    assert read_text(path)[0] == "".join(read_lines(path, encoding_of(path))) == content


@pytest.mark.parametrize("content", ["size,犬\n0.388,猫\n0.680,猫\n", "size,жук\n0.451,dog\n"])
def test_a_few_rare_letters_are_utf_8(saved, content):
    assert read_text(saved(content.encode())) == (content, "utf-8")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("content", ["a;b\n" + "0.5;é;é\n" * 30, "é\n" * 50])
def test_many_lone_accents_are_text(saved, content, encoding):
    assert read_text(saved(content.encode(encoding))) == (content, encoding)


def test_a_change_of_encoding_is_refused_with_its_line(saved):
    with pytest.raises(ValueError, match="line 1001 is not valid utf-8"):
        read_words(saved("niño\n".encode() * 1000 + "niño\n".encode("cp1252")))


def test_a_file_that_unpacks_beyond_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(text, "MOST_BYTES", 10_000)
    assert len(read_text(saved(gzip.compress(b"a" * 10_000)))[0]) == 10_000
    with pytest.raises(ValueError, match="over the limit"):
        read_text(saved(gzip.compress(b"a" * 10_001)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b" \n\n", "is empty"),
        (gzip.compress(TEXT.encode() * 50, mtime=0)[:-12], "incomplete gzip"),
        (b"PK\x03\x04rest", "save the sheet as CSV"),
        (bytes(range(256)), "binary file.*--encoding"),
        (TEXT.encode("utf-16")[:-1], "save it as UTF-8"),
    ],
)
def test_what_is_not_a_word_list_is_named(saved, content, message):
    with pytest.raises(ValueError, match=message):
        read_words(saved(content))


def test_a_folder_and_a_missing_file_are_named(tmp_path):
    with pytest.raises(IsADirectoryError, match=tmp_path.name):
        read_words(tmp_path)
    with pytest.raises(FileNotFoundError, match=r"absent\.txt"):
        read_words(tmp_path / "absent.txt")
