"""The students' and the instructor's notebooks, from one source.

A lab is a script in jupytext's percent format. A solution lies between nbgrader's two marks, and
the cell that checks it has ``points``. Every other cell is given, and locked.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mtcontrol._plumbing import files, shipped

SOLUTION = re.compile(r"^( *)### BEGIN SOLUTION\n.*?### END SOLUTION$", re.M | re.S)
_BLANK = r"\1# YOUR CODE HERE\n\1raise NotImplementedError()"
_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
_NBGRADER_CONFIG = """\
c = get_config()
c.CourseDirectory.course_id = "mtcontrol"
# A cell may have to compile the solvers first, which can outlast the default of 30 seconds.
c.ExecutePreprocessor.timeout = 300
"""


def labs() -> list[Path]:
    """The labs' sources, in the order of the course."""
    return sorted(shipped.folder("examples").glob("[0-9][0-9]_*.py"))


def notebook(lab: Path, *, solutions: bool) -> Any:
    """A lab as a notebook with nbgrader's metadata. Both versions have the same cells."""
    import jupytext

    book = jupytext.reads(lab.read_text(encoding="utf-8"), fmt="py:percent")
    book.metadata = {"kernelspec": _KERNEL, "language_info": {"name": "python"}}
    exercise = 0
    for position, cell in enumerate(book.cells):
        if SOLUTION.search(cell.source):
            exercise += 1
            role = {"grade_id": f"answer-{exercise}", "solution": True, "locked": False}
        elif "points" in cell.metadata:
            role = {"grade_id": f"check-{exercise}", "grade": True, "points": cell.metadata.points}
        else:
            role = {"grade_id": f"given-{position}"}
        given = {"grade": False, "solution": False, "locked": True, "task": False}
        cell.id = role["grade_id"]
        cell.metadata = {"nbgrader": given | role | {"schema_version": 3}, "deletable": False}
        if not solutions:
            cell.source = SOLUTION.sub(_BLANK, cell.source)
    return book


def write(folder: files.PathLike, *, instructor: bool = False) -> tuple[list[Path], list[Path]]:
    """Write the course's files that the folder lacks. Returns those, and the ones left alone."""
    folder = files.make_folder(folder)
    written, kept = [], []
    for name, text in _contents(instructor):
        path = folder / name
        if path.exists() or path.is_symlink():
            kept.append(path)
            continue
        files.make_folder(path.parent)
        with files.replacing(path) as scratch:
            scratch.write_text(text, encoding="utf-8", newline="\n")
        written.append(path)
    return written, kept


def _contents(instructor: bool) -> Iterator[tuple[str, str]]:
    import nbformat

    for lab in labs():
        place = f"source/{lab.stem}/" if instructor else ""
        book = nbformat.from_dict(notebook(lab, solutions=instructor))
        yield f"{place}{lab.stem}.ipynb", nbformat.writes(book) + "\n"
    if instructor:
        yield "nbgrader_config.py", _NBGRADER_CONFIG
