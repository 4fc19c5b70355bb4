import io
import re
import runpy
from pathlib import Path

import pytest

SCRIPT = str(Path(__file__).parents[2] / "examples" / "human_learner.py")


def test_a_person_who_knows_the_rule_gets_every_answer_right(monkeypatch, capsys):
    def person(_):
        horn, spots = map(int, re.findall(r"horn (\d) mm, spots (\d)", capsys.readouterr().out)[-1])
        return "y" if 3 * (horn - 3.5) / 1.708 > 2 * (spots - 3.5) / 2.291 else " No "

    monkeypatch.setattr("builtins.input", person)
    runpy.run_path(SCRIPT, run_name="__main__")
    printed = capsys.readouterr().out
    assert "You got 20 of 20 right" in printed
    assert re.search(r"95% interval.*horn: \+.*spots: -", printed, re.S)


@pytest.mark.parametrize(("typed", "asked"), [("", 0), ("y\nmaybe\nn\n\n", 3), ("n\nq\ny\n", 1)])
def test_it_ends_cleanly(monkeypatch, capsys, typed, asked):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    runpy.run_path(SCRIPT, run_name="__main__")
    printed = capsys.readouterr().out
    assert f"You got {printed.count('Right.')} of {asked} right" in printed
