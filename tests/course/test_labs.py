"""Every lab runs, and every check tells right answers from wrong ones.

`answers/` has a file for each lab, of cells that stand in for an exercise's solution. A cell with
`wrong=` must fail, with those words in the message. Any other must pass.
"""

import ast
import contextlib
import re
import sys
import types
from pathlib import Path
from typing import NamedTuple

import jupytext
import pytest
from matplotlib import pyplot

from mtcontrol.course import notebooks
from mtcontrol.course.marking import WrongAnswer

HERE = Path(__file__).parent
each_lab = pytest.mark.parametrize("lab", notebooks.labs(), ids=lambda lab: lab.stem)


class Exercise(NamedTuple):
    question: str
    solution: str
    blank: str
    check: str

    @property
    def asked(self):
        """The names that the check takes from the answer."""
        return sorted(names(self.check, ast.Load) & defined(self.solution))


def names(code, use):
    nodes = ast.walk(ast.parse(code))
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, use)}


def defined(code):
    body = ast.parse(code).body
    blocks = [node for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
    rest = ast.unparse([node for node in body if node not in blocks])
    return {node.name for node in blocks} | names(rest, ast.Store)


def parts(lab):
    """The lab's given code cells as text, and its exercises, in order."""
    cells = notebooks.notebook(lab, solutions=True).cells
    blanks = notebooks.notebook(lab, solutions=False).cells
    question = ""
    for k, cell in enumerate(cells):
        role = cell.metadata["nbgrader"]
        if role["solution"]:
            assert cells[k + 1].metadata["nbgrader"]["grade"], "a check follows its solution"
            yield Exercise(question, cell.source, blanks[k].source, cells[k + 1].source)
        elif cell.cell_type == "markdown":
            question = cell.source
        elif not role["grade"]:
            yield cell.source


def exercises(lab):
    return [part for part in parts(lab) if isinstance(part, Exercise)]


def other_answers(lab, number):
    cells = jupytext.read(HERE / "answers" / lab.name, fmt="py:percent").cells
    return [cell for cell in cells if cell.metadata.get("exercise") == number]


def mark(exercise, answer, given, **replaced):
    """The check's message, or None if it passes. Only the lab's given names are in reach."""
    scope = dict(given)
    exec(answer, scope)
    try:
        exec(exercise.check, scope | replaced)
    except WrongAnswer as error:
        return str(error)
    return None


def try_out(exercise, others, given):
    assert mark(exercise, exercise.solution, given) is None
    with contextlib.suppress(NotImplementedError):
        assert mark(exercise, exercise.blank, given)
    assert {"wrong" in cell.metadata for cell in others} == {True, False}
    for cell in others:
        message = mark(exercise, cell.source, given)
        if "wrong" in cell.metadata:
            assert cell.metadata.wrong in (message or ""), f"{cell.source}\ngave: {message}"
        else:
            assert message is None, cell.source
    for junk in (None, "text", float("nan"), lambda *_, **__: None):
        assert mark(exercise, "", given, **dict.fromkeys(exercise.asked, junk))


@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
@each_lab
def test_each_check_passes_two_right_answers_and_fails_a_wrong_one(lab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "__main__", types.ModuleType("__main__"))
    given, number = vars(sys.modules["__main__"]), 0
    for part in parts(lab):
        if isinstance(part, Exercise):
            number += 1
            try_out(part, other_answers(lab, number), given)
        else:
            exec(part, given)
        pyplot.close("all")


@each_lab
def test_each_question_names_what_to_define(lab):
    assert len(exercises(lab)) >= 3
    for number, exercise in enumerate(exercises(lab), start=1):
        assert exercise.question.startswith(f"## Exercise {number}")
        assert exercise.asked
        for name in exercise.asked:
            assert re.search(rf"`{name}\b", exercise.question), name


@each_lab
def test_no_other_cell_defines_an_answer(lab):
    cells = [getattr(part, "solution", part) for part in parts(lab)]
    for exercise in exercises(lab):
        for name in exercise.asked:
            assert sum(name in defined(cell) for cell in cells) == 1, name


@each_lab
def test_no_solution_changes_what_a_check_is_given(lab):
    given = set().union(*(defined(part) for part in parts(lab) if isinstance(part, str)))
    used = set().union(*(names(exercise.check, ast.Load) for exercise in exercises(lab)))
    for exercise in exercises(lab):
        assert not defined(exercise.solution) & given & used


@each_lab
def test_a_check_is_one_call_that_shows_nothing_but_names(lab):
    for exercise in exercises(lab):
        assert re.fullmatch(r"check\.\w+\([\w, ]+\)", exercise.check)


@each_lab
def test_the_students_notebook_holds_no_solution(lab):
    text = "\n".join(cell.source for cell in notebooks.notebook(lab, solutions=False).cells)
    assert not re.search("SOLUTION|# Solution", text)
    for exercise in exercises(lab):
        assert "raise NotImplementedError()" in exercise.blank
        ast.parse(exercise.blank)


def test_the_course_plan_names_every_lab():
    plan = (HERE.parents[1] / "docs" / "course.md").read_text(encoding="utf-8")
    assert len(notebooks.labs()) >= 12
    assert [lab.stem for lab in notebooks.labs() if lab.stem not in plan] == []
