"""The page in headless Chromium: from the command, from a script, and in JupyterLab."""

import hashlib
import re

import nbformat
import psutil
import pytest

from tests.support.browser import server, visit

pytestmark = pytest.mark.installed
PROBLEM = """import mtcontrol as mt
problem = mt.Problem(mt.QuadraticLearner(0.05), [1, -1], mt.Ball(2, 2), channel=mt.Channel(0.01))
"""


def drawn(page):
    """A digest of each figure's pixels."""
    page.wait_for_timeout(700)
    images = page.locator(".bk-Figure canvas").evaluate_all("all => all.map(c => c.toDataURL())")
    return {hashlib.sha256(image.encode()).hexdigest() for image in images}


def wait_for_code(page, words):
    listing = page.locator("textarea.bk-input").element_handle()
    page.wait_for_function("([code, words]) => code.value.includes(words)", arg=[listing, words])


def test_the_commands_page_follows_its_widgets_without_a_network(tmp_path):
    command = ("-m", "mtcontrol", "explore", "--no-browser")
    with server(*command, folder=tmp_path) as (process, address), visit(address) as (page, faults):
        listening = [
            c for c in psutil.Process(process.pid).net_connections() if c.status == "LISTEN"
        ]
        assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
        page.get_by_text("After 50 examples").wait_for()
        before = drawn(page)

        page.get_by_role("slider").nth(2).press("ArrowRight")
        wait_for_code(page, "noise_variance=0.002")
        assert len(drawn(page) - before) == 5

        page.get_by_role("checkbox").nth(3).check()
        wait_for_code(page, "mt.teachers.omniscient(")
        page.get_by_role("slider").last.fill("7")
        page.get_by_text("After 7 examples").wait_for()
        page.locator("button.play").click()
        page.get_by_text(re.compile(r"After [1-9]\d examples")).wait_for()
        page.locator("button.pause").click()

        page.get_by_role("slider").first.press("End")
        page.get_by_text("This setting is unstable").wait_for()
        assert not page.get_by_text("Traceback").count()
        assert faults == []
    assert process.returncode == 0


def test_a_teachers_name_stays_text(tmp_path):
    name = "<b id=bold>$$x$$</b>"
    script = (
        f"{PROBLEM}mt.explore(problem, {{{name!r}: mt.teachers.smtl_f()}}).serve(browser=False)"
    )
    with server("-c", script, folder=tmp_path) as (_, address), visit(address) as (page, faults):
        page.get_by_text(f"Examples: {name}").wait_for()
        assert (page.locator("#bold").count(), faults) == (0, [])


def test_a_slider_works_in_jupyterlab(tmp_path, monkeypatch):
    for folder in ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTERLAB_WORKSPACES_DIR"):
        monkeypatch.setenv(folder, str(tmp_path / folder))
    book = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(PROBLEM + "mt.explore(problem)")]
    )
    book.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(book, tmp_path / "loop.ipynb")
    flags = [
        "-y",
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        "--IdentityProvider.token=test",
    ]
    flags += ["--LabApp.news_url=", "--LabApp.extension_manager=readonly"]
    flags += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    with (
        server("-m", "jupyterlab", *flags, folder=tmp_path) as (_, address),
        visit(address, "lab/tree/loop.ipynb?token=test") as (page, faults),
    ):
        page.get_by_text("| Idle").wait_for()
        page.locator(".jp-Cell .cm-content").first.press("Control+Enter")
        page.get_by_text("After 50 examples").wait_for()
        before = drawn(page)
        page.locator(".noUi-handle").nth(2).press("ArrowRight")
        wait_for_code(page, "noise_variance=0.02")
        assert drawn(page) != before
        page.screenshot(path=tmp_path / "page.png")
        assert [fault for fault in faults if fault.startswith("http")] == []
