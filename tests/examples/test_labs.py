import os
import subprocess
import sys
from pathlib import Path

import jupytext
import pytest

ROOT = Path(__file__).parents[2]
NOTEBOOKS = [
    path
    for path in sorted(ROOT.glob("examples/*.py"))
    if "# %%" in path.read_text(encoding="utf-8")
]


def test_the_course_plan_names_every_lab():
    plan = (ROOT / "docs" / "course.md").read_text(encoding="utf-8")
    assert len(NOTEBOOKS) >= 8
    assert [path.name for path in NOTEBOOKS if path.name not in plan] == []


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_it_opens_as_a_notebook(path):
    kinds = {cell.cell_type for cell in jupytext.read(path).cells}
    assert kinds == {"markdown", "code"}


@pytest.mark.slow
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_it_runs_as_a_script_and_its_answers_check(path, tmp_path):
    run = subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", path],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT), "PYTHONIOENCODING": "utf-8"},
        capture_output=True,
        encoding="utf-8",
    )
    assert run.returncode == 0, run.stderr
