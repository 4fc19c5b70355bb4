"""The code in the README and the manual runs, and their links lead somewhere."""

import re
import sys
import types
from pathlib import Path

import pytest
from matplotlib import pyplot

import mtcontrol as mt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def code_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
@pytest.mark.parametrize("page", list(filter(code_blocks, PAGES)), ids=lambda page: page.name)
def test_the_code_on_a_page_runs_from_top_to_bottom(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = types.ModuleType("__main__")
    monkeypatch.setitem(sys.modules, "__main__", script)
    for number, block in enumerate(code_blocks(page), start=1):
        exec(compile(block, f"{page.name}, block {number}", "exec"), vars(script))
    pyplot.close("all")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_on_a_page_exist(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_each_example_of_a_block_is_short_and_uses_public_names_only():
    for block in code_blocks(ROOT / "docs" / "extending.md"):
        assert len(block.splitlines()) < 20, block
        assert not re.search(r"\._[a-z]|mtcontrol\.\w+\.", block), block
        for module, name in re.findall(r"\bmt\.(\w+)(?:\.(\w+))?", block):
            assert module in mt.__all__
            assert name in getattr(getattr(mt, module), "__all__", [name])
