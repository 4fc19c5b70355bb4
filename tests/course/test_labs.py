"""Every lab runs, and every check tells right answers from wrong ones.

`answers/` has a file for each lab, of cells that stand in for an exercise's solution. A cell with
`wrong=` must fail the check, with those words in the message. A cell with `hidden=true` must pass
the check and fail the hidden tests. Any other must pass both.
"""

import ast
import contextlib
import re
import sys
import types
from pathlib import Path
from typing import NamedTuple

import jupytext
import numpy as np
import pytest
from matplotlib import pyplot

from mtcontrol.course import notebooks
from mtcontrol.course.marking import WrongAnswer

HERE = Path(__file__).parent
PLAN = HERE.parents[1] / "docs" / "course.md"
FAILS_HIDDEN_TESTS = "The answer passes the check, and fails the hidden tests."
each_lab = pytest.mark.parametrize("lab", notebooks.labs(), ids=lambda lab: lab.stem)


class Exercise(NamedTuple):
    question: str
    solution: str
    blank: str
    check: str
    hidden_tests: str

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
        if cell.id.startswith("answer"):
            assert cells[k + 1].id.startswith("check"), "a check follows its solution"
            check = blanks[k + 1].source
            hidden_tests = cells[k + 1].source.removeprefix(check)
            yield Exercise(question, cell.source, blanks[k].source, check, hidden_tests)
        elif cell.cell_type == "markdown":
            question = cell.source
        elif cell.id.startswith("given"):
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
    scope |= replaced
    try:
        exec(exercise.check, scope)
    except WrongAnswer as error:
        return str(error)
    try:
        exec(exercise.hidden_tests, scope)
    except Exception:
        return FAILS_HIDDEN_TESTS
    return None


def try_out(exercise, others, given):
    assert mark(exercise, exercise.solution, given) is None
    with contextlib.suppress(NotImplementedError):
        assert mark(exercise, exercise.blank, given)
    kinds = {next(iter({"wrong", "hidden"} & set(cell.metadata)), "right") for cell in others}
    assert kinds == {"right", "wrong"} | ({"hidden"} if exercise.hidden_tests else set())
    for cell in others:
        message = mark(exercise, cell.source, given)
        if "wrong" in cell.metadata:
            assert cell.metadata.wrong in (message or ""), f"{cell.source}\ngave: {message}"
        else:
            assert message == (FAILS_HIDDEN_TESTS if "hidden" in cell.metadata else None), (
                cell.source
            )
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
        assert re.fullmatch(r"check\.\w+\([\w, ]+\)", exercise.check.strip())


@each_lab
def test_the_students_notebook_holds_no_solution(lab):
    text = "\n".join(cell.source for cell in notebooks.notebook(lab, solutions=False).cells)
    assert not re.search("SOLUTION|# Solution|HIDDEN|Model answer", text)
    for exercise in exercises(lab):
        assert "raise NotImplementedError()" in exercise.blank
        ast.parse(exercise.blank)


@each_lab
def test_a_lab_has_hidden_tests(lab):
    assert any(exercise.hidden_tests for exercise in exercises(lab))


@each_lab
def test_a_lab_opens_with_its_aims_needs_and_length(lab):
    opening = notebooks.notebook(lab, solutions=False).cells[0].source
    for heading in ("**You will be able to**", "**You need**", "**Time:**"):
        assert heading in opening


@each_lab
def test_a_labs_links_lead_to_the_manual(lab):
    pages = re.findall(r"\]\((\.\./docs/[^)#]+)", lab.read_text(encoding="utf-8"))
    assert pages
    assert [page for page in pages if not (lab.parent / page).exists()] == []


@each_lab
def test_each_question_in_words_has_a_cell_to_mark_and_a_model_answer(lab):
    cells = notebooks.notebook(lab, solutions=True).cells
    questions = [k for k, cell in enumerate(cells) if cell.source.startswith("### Question")]
    answers = [k for k, cell in enumerate(cells) if cell.id.startswith("words")]
    assert answers == [k + 1 for k in questions] != []
    assert all(cells[k].source.startswith("**Model answer.**") for k in answers)
    assert not [exercise.question for exercise in exercises(lab) if "?" in exercise.question]


@each_lab
def test_students_can_edit_their_answers_and_nothing_else(lab):
    for cell in notebooks.notebook(lab, solutions=False).cells:
        assert cell.metadata["editable"] == ("YOUR" in cell.source), cell.source


def test_the_manuals_own_exercise_becomes_cells_to_answer_and_to_grade(tmp_path):
    (cells,) = re.findall(r"```py\n(.*?)```", PLAN.read_text(encoding="utf-8"), re.S)
    lab = tmp_path / "lab.py"
    lab.write_text(f"# %%\nimport numpy as np\n\n{cells}", encoding="utf-8")
    (exercise,), given = exercises(lab), {"np": np}
    assert mark(exercise, exercise.solution, given) is None
    assert mark(exercise, "greatest_stable_rate = lambda x: 1", given) == FAILS_HIDDEN_TESTS
    assert notebooks.notebook(lab, solutions=False).cells[-1].source == "YOUR ANSWER HERE"


def test_the_course_plan_names_every_lab():
    plan = PLAN.read_text(encoding="utf-8")
    assert len(notebooks.labs()) >= 12
    assert [lab.stem for lab in notebooks.labs() if lab.stem not in plan] == []
