"""The students' and the instructor's notebooks, from one source.

A lab is a script in jupytext's percent format, with four kinds of cell:

- An answer in code has its solution between nbgrader's two marks.
- A check is a code cell with ``points``. It may hold hidden tests, between two other marks.
- An answer in words is a Markdown cell with ``points``. It holds the model answer.
- Every other cell is given.

Students can edit the answers, and nothing else.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mtcontrol._plumbing import files, shipped

SOLUTION = re.compile(r"^( *)### BEGIN SOLUTION\n.*?### END SOLUTION$", re.M | re.S)
HIDDEN_TESTS = re.compile(r"\n### BEGIN HIDDEN TESTS\n.*?### END HIDDEN TESTS$", re.M | re.S)
MANUAL = "../docs"
_BLANK_CODE = r"\1# YOUR CODE HERE\n\1raise NotImplementedError()"
_BLANK_WORDS = "YOUR ANSWER HERE"
_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
_NBGRADER_CONFIG = """\
c = get_config()
c.CourseDirectory.course_id = "mtcontrol"
# A cell may have to compile the solvers first, which can outlast the default of 30 seconds.
c.ExecutePreprocessor.timeout = 300
# nbgrader gives no marks to a cell that writes to stderr, be it only a warning or a progress bar.
c.Execute.extra_arguments = ["--InteractiveShellApp.exec_lines=import sys; sys.stderr = sys.stdout"]
"""


def labs() -> list[Path]:
    """The labs' sources, in the order of the course."""
    return sorted(shipped.folder("examples").glob("[0-9][0-9]_*.py"))


def notebook(lab: Path, *, solutions: bool, manual: str = MANUAL) -> Any:
    """A lab as a notebook with nbgrader's metadata. Both versions have the same cells.

    ``manual`` is the address of the manual's folder, to which the lab's links lead.
    """
    import jupytext

    text = lab.read_text(encoding="utf-8").replace(f"]({MANUAL}/", f"]({manual.rstrip('/')}/")
    book = jupytext.reads(text, fmt="py:percent")
    book.metadata = {"kernelspec": _KERNEL, "language_info": {"name": "python"}}
    count: Counter[str] = Counter()
    for cell in book.cells:
        kind = _kind(cell)
        count[kind] += 1
        cell.id = f"{kind}-{count[kind]}"
        cell.metadata = _metadata(cell, kind)
        if not solutions:
            cell.source = _BLANK_WORDS if kind == "words" else _without_solution(cell.source)
    return book


def _kind(cell: Any) -> str:
    if "points" in cell.metadata:
        return "words" if cell.cell_type == "markdown" else "check"
    return "answer" if SOLUTION.search(cell.source) else "given"


def _metadata(cell: Any, kind: str) -> dict[str, Any]:
    """What nbgrader needs to grade a cell, and what Jupyter needs to lock it."""
    is_answer, has_points = kind in ("answer", "words"), kind in ("check", "words")
    grading = {
        "grade_id": cell.id,
        "grade": has_points,
        "solution": is_answer,
        "locked": not is_answer,
        "task": False,
        "schema_version": 3,
    }
    if has_points:
        grading["points"] = cell.metadata.points
    return {"nbgrader": grading, "deletable": False, "editable": is_answer}


def _without_solution(source: str) -> str:
    return HIDDEN_TESTS.sub("", SOLUTION.sub(_BLANK_CODE, source))


def write(
    folder: files.PathLike, *, instructor: bool = False, manual: str = MANUAL
) -> tuple[list[Path], list[Path]]:
    """Write the course's files that the folder lacks. Returns those, and the ones left alone."""
    folder = files.make_folder(folder)
    written, kept = [], []
    for name, text in _contents(instructor, manual):
        path = folder / name
        if path.exists() or path.is_symlink():
            kept.append(path)
            continue
        files.make_folder(path.parent)
        with files.replacing(path) as scratch:
            scratch.write_text(text, encoding="utf-8", newline="\n")
        written.append(path)
    return written, kept


def _contents(instructor: bool, manual: str) -> Iterator[tuple[str, str]]:
    import nbformat

    for lab in labs():
        place = f"source/{lab.stem}/" if instructor else ""
        book = nbformat.from_dict(notebook(lab, solutions=instructor, manual=manual))
        yield f"{place}{lab.stem}.ipynb", nbformat.writes(book) + "\n"
    if instructor:
        yield "nbgrader_config.py", _NBGRADER_CONFIG
