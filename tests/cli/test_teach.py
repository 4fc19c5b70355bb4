import csv

import pytest
from matplotlib.figure import Figure
from sklearn.datasets import load_breast_cancer

from mtcontrol.cli import main
from mtcontrol.curriculum import teach

FORMS = {
    "comma": lambda text: text.encode(),
    "semicolon": lambda text: text.replace(",", ";").encode(),
    "tab": lambda text: text.replace(",", "\t").encode(),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ",").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "blank rows": lambda text: text.replace("\n", "\n\n,,\n", 100).encode(),
    "title": lambda text: f"Diagnosis of tumours, 1995\n\n{text}".encode(),
    "spaces": lambda text: text.replace(" ", "_").replace(",", "  ").encode(),
    "names": lambda text: text.replace("diagnosis", " DIAGNOSIS ").replace("mean", "Mean").encode(),
}
SMALL = 'row,note,x,y\n7,=1+1,-1.5,a\n3,"p, q",2,b\n\n8,@me,1,\n4,ok,3,b\n5,ok,-2,a\n'


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.fixture(scope="module")
def cancer():
    data = load_breast_cancer(as_frame=True)
    frame = data.data.assign(diagnosis=data.target.map({0: "maligne", 1: "bénigne"}))
    return frame, teach(frame, "diagnosis", steps=60, random_orders=1).order


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.thorough
def test_every_form_of_a_table_writes_the_same_curriculum(cancer, form, tmp_path, monkeypatch):
    monkeypatch.setattr(Figure, "savefig", lambda _, path, **options: path.touch())
    frame, order = cancer
    table = tmp_path / "table.csv"
    table.write_bytes(FORMS[form](frame.to_csv(index=False, lineterminator="\n")))
    options = ["--label", "diagnosis", "--out", str(tmp_path), "--steps=60", "--random-orders=1"]
    assert main(["teach", str(table), *options]) == 0
    written = [[c.replace(",", ".") for c in row] for row in read(tmp_path / "curriculum.csv")[1:]]
    cells = frame.to_numpy()
    assert written == [[*map(str, (i + 1, row + 1, *cells[row]))] for i, row in enumerate(order)]


def test_the_folder_holds_text_as_text_and_says_what_was_left_out(tmp_path, capsys):
    (tmp_path / "t.csv").write_text(SMALL)
    out = tmp_path / "new" / "out"
    options = ["--label", "Y", "--out", str(out), "--held-out", "0", "--ignore", "1"]
    assert main(["teach", str(tmp_path / "t.csv"), *options]) == 0

    header, *rows = read(out / "curriculum.csv")
    assert header == ["step", "_row", "row", "note", "x", "y"]
    assert sorted(row[1:] for row in rows)[:2] == [
        ["1", "7", "'=1+1", "-1.5", "a"],
        ["2", "3", "p, q", "2", "b"],
    ]
    assert read(out / "left_out.csv")[1:] == [
        ["row", "", "", "ignored on request"],
        ["note", "", "", "text"],
        ["", "3", "5", "it has no class"],
    ]
    assert read(out / "accuracy.csv")[-1][:2] == ["4", "1.0"]
    assert (out / "accuracy.png").read_bytes().startswith(b"\x89PNG")
    printed = capsys.readouterr().out
    assert "Columns left out (text): 'note'." in printed
    assert "Rows left out (it has no class): line 5." in printed


@pytest.mark.parametrize(
    ("label", "message"),
    [("note", "4 different values"), ("z", "no column named 'z'"), ("y", "is the table itself")],
)
def test_a_mistake_gives_one_line_and_writes_nothing(tmp_path, capsys, label, message):
    table = tmp_path / "curriculum.csv"
    table.write_text(SMALL)
    assert main(["teach", str(table), "--label", label, "--out", str(tmp_path)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert list(tmp_path.iterdir()) == [table]
    assert table.read_text() == SMALL


def test_a_workbook_and_a_table_without_a_header_give_the_same_order(cancer, tmp_path, monkeypatch):
    monkeypatch.setattr(Figure, "savefig", lambda _, path, **options: path.touch())
    frame, order = cancer
    frame.to_excel(tmp_path / "t.xlsx", sheet_name="Tumours", index=False)
    frame.to_csv(tmp_path / "t.data", header=False, index=False)
    for name, options in {"t.xlsx": ["--sheet", "Tumours"], "t.data": ["--no-header"]}.items():
        options += ["--label", "31", "--out", str(tmp_path), "--steps=60", "--random-orders=1"]
        assert main(["teach", str(tmp_path / name), *options]) == 0
        assert [int(row[1]) - 1 for row in read(tmp_path / "curriculum.csv")[1:]] == [*order]


@pytest.mark.parametrize(("name", "mark"), [("space", " "), ("tab", "\t"), (":", ":"), (",", ",")])
def test_the_separator_can_be_given(tmp_path, name, mark):
    rows = [f"{i}.5{mark}a;b;{i % 3}{mark}{'xy'[i % 2]}\n" for i in range(12)]
    (tmp_path / "t.txt").write_text("".join(rows))
    options = ["--label", "3", "--out", str(tmp_path), "--separator", name, "--random-orders=1"]
    assert main(["teach", str(tmp_path / "t.txt"), *options]) == 0
    assert "Features (2)" in (tmp_path / "summary.txt").read_text(encoding="utf-8")
