import pytest

from mtcontrol.datasets.tables import read_table


@pytest.fixture
def read(tmp_path):
    def read(text, column="class"):
        (tmp_path / "t.csv").write_text(text, encoding="utf-8", newline="")
        return read_table(tmp_path / "t.csv", column)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "a,class\n1,x\n2,y\n",
        "sep=;\na;class\n1;x\n2;y",
        "Class,\nby,me\n,\na,class\n1,x\n\n,\n2,y\n,\n",
        'The "big, table\na\tclass\t\n1\tx\t\n2\ty\n',
        ' "a", "class"\n "1", x\0\n2, y\n\x1a',
    ],
)
def test_the_header_and_the_separator_are_found(read, text):
    table = read(text)
    assert table.names == ["a", "class"]
    assert table.columns == [["1", "2"], ["x", "y"]]
    assert not table.broken


def test_commas_in_names_and_numbers_do_not_hide_semicolons(read):
    assert read("w, kg;h, m;class\n1,5;2,5;x\n").columns == [["1,5"], ["2,5"], ["x"]]


def test_a_class_may_share_the_name_of_its_column(read):
    assert read(",a,spam\n0,1.5,spam\n1,2.5,ham\n", "spam").names == ["", "a", "spam"]


def test_rows_know_their_lines(read):
    table = read('Title\n\na,class\n"two\nlines",x\n\n2,y\n3\n')
    assert table.lines == [4, 7, 8]
    assert table.broken == {2: "it has 1 of the header's 2 cells"}


def test_case_and_spacing_count_only_between_columns(read):
    table = read("Tumour  Class ,x,X\n1,2,3\n", "tumour_class")
    assert [table.find(name) for name in ("tumour class", "x", "X")] == [0, 1, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a,class\n", "a header but no rows"),
        ("a class\n1 x\n", "has one column"),
        ("Title\na;clas\n1;x\n", "no column named 'class'; did you mean 'clas'"),
        ("a,b\n1,x\n", r"its header reads \['a', 'b'\]"),
        ("a,class\n1,x\n2,5,y\n", "line 3 has 3 cells, but the header has 2"),
        ('a,class\n1,"x\n2,y\n3,x\n', "line 2: a cell that opens with a quote"),
        ("class,a,class\n1,2,3\n", "columns 1 and 3 are all named"),
    ],
)
def test_what_cannot_be_read_safely_is_refused(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text).find("class")
