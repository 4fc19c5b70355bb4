import csv
import datetime
import io
import re
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtcontrol.curriculum.selection import select
from mtcontrol.datasets import rows
from mtcontrol.datasets.tables import read_table


@pytest.fixture
def read(tmp_path):
    def read(text, column="class", **options):
        (tmp_path / "t.csv").write_text(text, encoding="utf-8", newline="")
        return read_table(tmp_path / "t.csv", column, **options)[0]

    return read


@pytest.mark.parametrize(
    "text",
    [
        "a,class\n1,x\n2,y\n",
        "sep=;\na;class\n1;x\n2;y",
        "Class,\nby,me\n,\na,class\n1,x\n\n,\n2,y\n,\n",
        'The "big, table\na\tclass\t\n1\tx\t\n2\ty\n',
        ' "a", "class"\n "1", x\0\n2, y\n\x1a',
        "  a   class\n  1 \t x \n\n  2   y\n",
        'a|"class"\n1|x\n2|y\n',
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
    assert table.broken == {2: "it has 1 of the table's 2 cells"}


def test_case_and_spacing_count_only_between_columns(read):
    table = read("Tumour  Class ,x,X\n1,2,3\n", "tumour_class")
    assert [table.find(name) for name in ("tumour class", "x", "X")] == [0, 1, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("a,class\n", "a header but no rows"),
        ("class\nx\n", "has one column"),
        ("Title\na;clas\n1;x\n", "no column named 'class'; did you mean 'clas'"),
        ("a,b\n1,x\n", r"its header reads \['a', 'b'\]"),
        ("a,class\n1,x\n2,5,y\n", "line 3 has 3 cells, but the first row has 2.*--separator"),
        ('a,class\n1,"x\n2,y\n3,x\n', "line 2: a cell opens with a quote that never ends"),
        ("class,a,class\n1,2,3\n", "columns 1 and 3 are all named"),
    ],
)
def test_what_cannot_be_read_safely_is_refused(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text).find("class")


CELLS = st.text(' ab,;"\n\t|é', max_size=5).map(lambda cell: f"c{cell}")


@given(st.lists(st.lists(CELLS, min_size=1, max_size=4), max_size=5), st.sampled_from(",;\t| "))
def test_rows_and_lines_are_those_that_the_csv_module_wrote(written, separator):
    written = [[cell.replace("\t", "") for cell in row] for row in written]
    file, expected = io.StringIO(), {}
    for row in written:
        expected[file.getvalue().count("\n") + 1] = row
        csv.writer(file, delimiter=separator, lineterminator="\n").writerow(row)
    assert rows.text_rows(file.getvalue(), separator) == (expected, None)


@pytest.mark.parametrize("column", ["3", "-1", "column 3", 2, -1, "no"])
@pytest.mark.parametrize("separator", ",; ")
def test_a_table_without_a_header_keeps_its_first_row(tmp_path, column, separator):
    (tmp_path / "t").write_text("3,?,no\n1,2.5,yes\n4,0.5,no\n2,7,yes\n".replace(",", separator))
    table, label = read_table(tmp_path / "t", column)
    assert table.columns[label] == ["no", "yes", "no", "yes"]
    assert table.names == ["column 1", "column 2", "column 3"]
    assert "No header: line 1 is data" in table.notes[-1]


@pytest.mark.parametrize(
    ("text", "column", "count"),
    [
        ("a,b,class\n1,2,x\n3,4,x\n", "3", 2),
        ("2019,2020,class\n1,2,x\n3,4,x\n", "3", 2),
        ("0,1,2\n1.5,2,2\n3.5,4,1\n", "2", 2),
        ("colour,class\nred,x\nblue,x\n", "2", 2),
        ("red,x\nred,y\nblue,x\n", "2", 3),
        ("red,x\nred,y\nblue,x\n", "x", 3),
        ("Survey,,\n1,2,x\n3,4,x\n", "3", 2),
    ],
)
def test_the_cells_show_whether_there_is_a_header(read, text, column, count):
    assert len(read(text, column)) == count


NUMBERS = "".join(f"{i % 4}.5,{i}.25,{'xy'[i % 2]}\n" for i in range(8))


@pytest.mark.parametrize(
    "text",
    [
        "5more,x\n2,y\n3,x\n4,y\n5more,x\n",
        "a,x\n?,y\n?,x\n?,y\nb,x\n",
        "1.5,2.5,rare\n" + NUMBERS,
        "900,2.5,x\n" + NUMBERS,
        "0,1,x\n1,1,y\n0,0,x\n",
        ",,,,,x\n1,2,3,4,5,y\n2,3,4,5,6,x\n",
    ],
)
@pytest.mark.parametrize("header", [None, False])
def test_an_unusual_first_row_is_still_data(read, text, header):
    assert len(read(text, "-1", header=header)) == text.count("\n")


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("400,410,x\n" + NUMBERS, "x"),
        ("2019,2020,2021\n" + NUMBERS.replace("x", "0").replace("y", "1"), "2021"),
        ("colour,spam\n" + "red,spam\nblue,ham\n" * 4, "spam"),
        ("1,2,3,class\n" + "1,2,3,x\n3,2,1,y\n" * 4, "4"),
        ("a,b,class\n" + NUMBERS, "-1"),
    ],
)
def test_a_header_that_may_be_data_is_announced(read, text, column):
    table = read(text, column)
    assert len(table) == 8
    assert "Line 1 is the header, unless you give --no-header" in table.notes[-1]


@pytest.mark.parametrize("title", ["Pupils, 2021", "# Pupils, spring, 2021", "By:,Ann,", "a,b,c,d"])
def test_a_title_with_several_cells_is_no_header(read, title):
    table = read(f"{title}\nu,v,class\n{NUMBERS}", "-1")
    assert (table.names, len(table)) == (["u", "v", "class"], 8)


def test_a_title_is_not_rs_short_header(read):
    assert read(f"Pupils, 2021\n{NUMBERS}", "-1").lines == [*range(2, 10)]


def test_the_user_has_the_last_word_on_the_header(read):
    assert read("5,6\n1,0\n2,1\n", "6", header=True).names == ["5", "6"]
    assert len(read("1,rare\n2,x\n3,x\n", "2", header=False)) == 3


def test_a_class_is_never_taken_for_the_name_of_a_column(read):
    with pytest.raises(ValueError, match="no column named 'x'; its header reads"):
        read("a,class\n1,x\n2,y\n3,x\n", "x")
    with pytest.raises(ValueError, match=r"first row is data and no header.*from 1 to 2"):
        read("1,x\n2,y\n3,x\n")


@pytest.mark.parametrize("separator", " \t,")
def test_r_leaves_the_row_names_out_of_the_header(read, separator):
    table = read('"a"_"class"\n"Fiat 128"_1_"x"\n"Volvo"_2_"y"\n'.replace("_", separator))
    assert table.names == ["", "a", "class"]
    assert table.columns == [["Fiat 128", "Volvo"], ["1", "2"], ["x", "y"]]


@pytest.mark.parametrize(
    "text",
    [
        'a\tclass\tnote\n1\tx\tok\n2\ty\t"\n3\tx\tok\n4\ty\t"\n',
        'note,a,class\nok,1,x\n"big,2,y\nok,3,x\n5 ft 3",4,y\n',
    ],
)
def test_rows_between_two_stray_quotes_are_not_lost(read, text):
    with pytest.raises(ValueError, match="lines 3 to 5: two stray quotes"):
        read(text)


def test_a_long_text_with_lines_and_commas_is_one_cell(read):
    review = "Good, I think.\nHowever, no.\n" * 10_000
    table = read(f'class,review\nx,"{review}"\ny,fine\n')
    assert table.columns[1] == [review, "fine"]
    assert "first on lines 2 to 20002" in table.notes[-1]


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet, day = book.create_sheet("Data"), datetime.datetime(2024, 1, 31)
    for row in (["Trial 4"], [], ["a", "day", "class"], [1.25, day, "x"], [None, day, 1], [3]):
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    return tmp_path / "t.xlsx"


def test_a_workbooks_cells_keep_their_types(workbook):
    table, label = read_table(workbook, "class", sheet="Data")
    assert (table.names, table.lines, label) == (["a", "day", "class"], [4, 5, 6], 2)
    assert (table.columns[0], table.columns[2]) == ([1.25, "", 3], ["x", 1, ""])


def test_a_hidden_sheet_is_not_the_default(workbook):
    book = openpyxl.load_workbook(workbook)
    book.active, book["Sheet"].sheet_state = 1, "hidden"
    book.save(workbook)
    assert len(read_table(workbook, "class")[0]) == 3
    with pytest.raises(ValueError, match=r"no column named 'kind'.*--sheet"):
        read_table(workbook, "kind")


def test_what_is_wrong_with_a_workbook_is_named(workbook, read):
    with pytest.raises(ValueError, match=r"one column.*\['Sheet', 'Data'\]; --sheet"):
        read_table(workbook, "class")
    with pytest.raises(ValueError, match="no sheet 'Dat', only"):
        read_table(workbook, "class", sheet="Dat")
    with pytest.raises(ValueError, match="sheet is for a workbook"):
        read("a,class\n1,x\n", sheet="Data")
    workbook.write_bytes(workbook.read_bytes()[:500])
    with pytest.raises(ValueError, match="is damaged"):
        read_table(workbook, "class")


def rewrite(path, pattern, replacement):
    """Change a workbook's XML, as another program would have written it."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    assert any(re.search(pattern, text) for text in parts.values())
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, re.sub(pattern, replacement, text))


def test_a_merged_cell_holds_for_each_of_its_rows_but_a_title_stays_one_cell(tmp_path):
    columns = {"class": [*"xxxyy"], "site": [7, 7, 8, 8, 8], "a": [1.5, None, 2.5, 3.5, 4.5]}
    with pd.ExcelWriter(tmp_path / "t.xlsx", engine="openpyxl") as writer:
        pd.DataFrame(columns).set_index(["class", "site", "a"]).assign(b=1).to_excel(
            writer, startrow=2
        )
        writer.book.active["A1"] = "Trial 4"
        writer.book.active.merge_cells("A1:D2")
    table, _ = read_table(tmp_path / "t.xlsx", "1")
    assert table.names == [*columns, "b"]
    assert table.columns[:3] == [[*"xxxyy"], columns["site"], [1.5, "", 2.5, 3.5, 4.5]]


def test_formulas_without_saved_values_are_named(tmp_path):
    path, columns = tmp_path / "t.xlsx", {"a": [1.5, 2, 3, 5], "class": [*"xyxy"], "f": "=A2*2"}
    pd.DataFrame(columns).to_excel(path, index=False, engine="openpyxl")
    table, label = read_table(path, "class")
    assert select(table, label).columns_left_out == {2: "formulas without saved values"}
    assert "first in C2" in table.notes[0]
    with pytest.raises(ValueError, match=r"'f' has no values.*spreadsheet program"):
        read_table(path, "f")
    # A spreadsheet program has computed them: one is 3, and the others are the empty text.
    rewrite(path, r'(<c r="C2"><f>[^<]*</f>)<v[^c]*</c>', r"\1<v>3</v></c>")
    rewrite(path, r'<c r="(C[3-5])">', r'<c r="\1" t="str">')
    table, label = read_table(path, "class")
    assert table.columns[2] == [3, "", "", ""] and "Formulas" not in table.notes[0]


def test_a_strict_workbook_is_refused_by_name(workbook):
    usual = "http://schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006/"
    rewrite(workbook, usual, r"http://purl.oclc.org/ooxml/\1/")
    with pytest.raises(ValueError, match=r"Strict Open XML.*save it as"):
        read_table(workbook, "class")


@pytest.mark.filterwarnings("error")
def test_a_workbook_without_a_default_style_gives_no_warning(workbook):
    rewrite(workbook, "<cellStyles.*</cellStyles>", "")
    assert len(read_table(workbook, "class", sheet="Data")[0]) == 3


@pytest.mark.parametrize(("limit", "value"), [("MOST_CELLS", 5), ("MOST_BYTES", 1000)])
def test_a_workbook_beyond_a_limit_is_refused(workbook, monkeypatch, limit, value):
    monkeypatch.setattr(rows, limit, value)
    with pytest.raises(ValueError, match="limit"):
        read_table(workbook, "class", sheet="Data")


def test_too_many_cells_are_refused(read, monkeypatch):
    monkeypatch.setattr(rows, "MOST_CELLS", 6)
    assert len(read("a,class\n1,x\n2,y\n")) == 2
    with pytest.raises(ValueError, match="more than 6 cells"):
        read("a,class\n1,x\n2,y\n3,x\n")
