"""`mtcontrol labs`, and real nbgrader on what it writes."""

import csv
import re
import shutil
import subprocess
import sys

import nbformat
import pytest

from mtcontrol.cli import main
from mtcontrol.course import notebooks


def test_the_students_get_a_valid_notebook_for_each_lab(tmp_path):
    assert main(["labs", str(tmp_path / "new" / "course")]) == 0
    written = sorted((tmp_path / "new" / "course").iterdir())
    assert [path.name for path in written] == [f"{lab.stem}.ipynb" for lab in notebooks.labs()]
    for path in written:
        nbformat.validate(nbformat.read(path, 4))
        assert "YOUR CODE HERE" in path.read_text(encoding="utf-8")


def test_no_file_is_overwritten_and_a_missing_one_is_written_again(tmp_path, capsys):
    main(["labs", str(tmp_path)])
    worked, lost, linked, *_ = sorted(tmp_path.iterdir())
    fresh = lost.read_bytes()
    worked.write_text("my work")
    lost.unlink()
    linked.unlink()
    linked.symlink_to(tmp_path / "unmounted")
    capsys.readouterr()
    assert main(["labs", str(tmp_path)]) == 0
    assert (worked.read_text(), lost.read_bytes(), linked.is_symlink()) == ("my work", fresh, True)
    assert f"kept  {worked}\nwrote {lost}\n" in capsys.readouterr().out


@pytest.mark.parametrize("address", ["https://example.org/docs", "https://example.org/docs/"])
def test_the_links_lead_to_the_manual_where_the_instructor_keeps_it(address, tmp_path):
    assert main(["labs", str(tmp_path), "--manual", address]) == 0
    for path in tmp_path.iterdir():
        text = path.read_text(encoding="utf-8")
        assert re.search(r"\]\(https://example\.org/docs/\w", text)
        assert "../docs" not in text


def test_a_file_in_place_of_the_folder_is_refused(tmp_path, capsys):
    (tmp_path / "notes").write_text("mine")
    assert main(["labs", str(tmp_path / "notes")]) == 1
    assert "notes is a file; expected a folder" in capsys.readouterr().err


# A right answer keeps its marks if it writes to stderr, as a warning does.
WARN = "import sys; print('a warning', file=sys.stderr)"


def run(folder, *command):
    done = subprocess.run(
        [sys.executable, "-m", *command], cwd=folder, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return done.stderr


def hand_in(folder, name, students):
    """Submit the notebook as it was handed out, or with the solutions. Return its points."""
    blank, solved, source, released = (
        nbformat.read(folder / place / f"{name}.ipynb", 4)
        for place in ("handed-out", "handed-out", f"source/{name}", f"release/{name}")
    )
    for ours, theirs in zip(blank.cells, released.cells, strict=True):
        assert ours.source == theirs.source
        assert ours.metadata.editable == theirs.metadata.get("editable", True)
    for cell, worked in zip(solved.cells, source.cells, strict=True):
        if cell.metadata.editable:
            cell.source = worked.source.replace("### BEGIN SOLUTION", WARN)
    for student in students:
        book = blank if student == "blank" else solved
        (folder / "submitted" / student / name).mkdir(parents=True)
        nbformat.write(book, folder / "submitted" / student / name / f"{name}.ipynb")
    return sum(cell.metadata.nbgrader.get("points", 0) for cell in source.cells)


def mark_the_words(folder):
    """Act as the instructor, who gives full marks to each answer in words that nbgrader shows."""
    from nbgrader.api import Grade, Gradebook

    with Gradebook(f"sqlite:///{folder / 'gradebook.db'}", "mtcontrol") as book:
        for grade in book.db.query(Grade).filter(Grade.needs_manual_grade):
            assert grade.name.startswith("words")
            grade.manual_score, grade.needs_manual_grade = grade.max_score, False
        book.db.commit()


@pytest.mark.installed
@pytest.mark.parametrize("part", range(4))
def test_nbgrader_gives_the_solutions_full_marks_and_the_blanks_none(part, tmp_path):
    """A blank takes as long as a solution, so one part has them. `test_labs` marks every blank."""
    students = {"solved": ()} | ({"blank": ("answer", "check")} if part == 1 else {})
    run(tmp_path, "mtcontrol", "labs", "handed-out")
    run(tmp_path, "mtcontrol", "labs", ".", "--instructor")
    for k, other in enumerate(sorted((tmp_path / "source").iterdir())):
        if k % 4 != part:
            shutil.rmtree(other)
    run(tmp_path, "nbgrader", "generate_assignment", "*")
    full = {lab.stem: hand_in(tmp_path, lab.stem, students) for lab in notebooks.labs()[part::4]}
    assert min(full.values()) > 0

    log = run(tmp_path, "nbgrader", "autograde", "*")
    mark_the_words(tmp_path)
    run(tmp_path, "nbgrader", "export")
    with (tmp_path / "grades.csv").open() as file:
        rows = list(csv.DictReader(file))
    for student, raising in students.items():
        scores = {r["assignment"]: float(r["score"]) for r in rows if r["student_id"] == student}
        assert scores == (full if student == "solved" else dict.fromkeys(full, 0)), log
        for path in (tmp_path / "autograded" / student).glob("*/*.ipynb"):
            for cell in nbformat.read(path, 4).cells:
                errors = [each for each in cell.get("outputs", []) if each.output_type == "error"]
                assert not errors or cell.id.startswith(raising), errors
