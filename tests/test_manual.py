"""The code in the README and the manual runs, and their links lead somewhere."""

import re
import runpy
import sys
import types
from dataclasses import replace
from pathlib import Path

import pytest
from matplotlib import pyplot
from numpy.testing import assert_allclose

import mtcontrol as mt

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def name(page):
    return str(page.relative_to(ROOT))


def code_blocks(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
@pytest.mark.parametrize("page", list(filter(code_blocks, PAGES)), ids=name)
def test_the_code_on_a_page_runs_from_top_to_bottom(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = types.ModuleType("__main__")
    monkeypatch.setitem(sys.modules, "__main__", script)
    for number, block in enumerate(code_blocks(page), start=1):
        exec(compile(block, f"{page.name}, block {number}", "exec"), vars(script))
    pyplot.close("all")


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_the_links_on_a_page_exist(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_tutorial_is_lab_0_with_what_it_prints(tmp_path):
    write_page = runpy.run_path(ROOT / "docs" / "make_tutorial.py")["write_page"]
    page = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    assert write_page(tmp_path, {}) == page, "run: python docs/make_tutorial.py"


def test_the_particle_filter_of_the_guide_agrees_with_the_kalman_filter(tmp_path):
    names = {"__name__": __name__}
    first, *others = code_blocks(ROOT / "docs" / "extending.md")
    exec("\n".join([first, *(block for block in others if "particles" in block)]), names)
    problem = replace(names["problem"], channel=mt.Channel(1.0, loss_probability=0.2))
    teacher = mt.Teacher(names["ParticleFilter"](), mt.controllers.Greedy())
    ours = mt.simulate(problem, teacher, steps=8, runs=5, rng=0)
    exact = mt.replay(ours, problem, mt.observers.Kalman())
    assert_allclose(ours.means, exact.means, atol=0.15)
    assert_allclose(ours.innovations, exact.innovations, atol=0.3)
    assert_allclose(ours.innovation_variances, exact.innovation_variances, rtol=0.2)

    lesson = teacher.start(problem, rng=0)
    lesson.ask()
    lesson.tell(0.5)
    lesson.save(tmp_path / "lesson.npz")
    resumed = teacher.resume(problem, tmp_path / "lesson.npz")
    assert (resumed.belief.particles == lesson.belief.particles).all()


def test_each_example_of_a_block_is_short_and_uses_public_names_only():
    for block in code_blocks(ROOT / "docs" / "extending.md"):
        assert len(block.splitlines()) < 20, block
        assert not re.search(r"\._[a-z]|mtcontrol\.\w+\.", block), block
        for module, member in re.findall(r"\bmt\.(\w+)(?:\.(\w+))?", block):
            assert module in mt.__all__
            assert member in getattr(getattr(mt, module), "__all__", [member])
