"""The page in headless Chromium: from the command, from a script, and in JupyterLab.

Each ``check_`` function holds for a served page and for one in a notebook, and is run on both.
"""

import re
import signal
from contextlib import ExitStack
from itertools import combinations
from urllib.parse import urlencode, urlsplit

import nbformat
import psutil
import pytest

from mtcontrol.cli.explore import synth2_explorer
from mtcontrol.explorer.teachers import STANDARD
from tests.support.browser import chromium, server, visit

pytestmark = pytest.mark.installed
COMMAND = ("-m", "mtcontrol", "explore", "--no-browser")
EXPLORER = "from mtcontrol.cli.explore import synth2_explorer\nexplorer = synth2_explorer()\n"
BOXES = "all => all.map(each => each.getBoundingClientRect().toJSON())"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with server(*COMMAND, folder=tmp_path_factory.mktemp("served")) as process_and_address:
        yield process_and_address


@pytest.fixture
def page(browser, served):
    with visit(browser, served[1]) as (page, faults):
        yield settle(page)
        assert faults == []


def expect(locator):
    from playwright import sync_api

    return sync_api.expect(locator)


def settle(page):
    """Wait until the figures are those of the controls."""
    page.locator("[data-status=ready]").wait_for()
    return page


def slider(page, name):
    return page.get_by_role("slider", name=name, exact=True)


def press(page, name, *keys):
    for key in keys:
        slider(page, name).press(key)
    settle(page)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    settle(page)


def tick(page, *names, checked=True):
    for name in names:
        page.get_by_role("checkbox", name=name, exact=True).set_checked(checked)
    settle(page)


def read(page, part):
    return page.locator(f".explorer #{part}").text_content()


def read_errors(page):
    entries = page.locator("#legend li").all_text_contents()[1:]
    return {name: float(error) for name, error in map(str.split, entries)}


def read_share_in_band(page):
    return int(re.search(r"this run has (\d+)% there", read(page, "figures"))[1])


def overlap(a, b):
    wide = min(a["right"], b["right"]) - max(a["left"], b["left"])
    return wide > 1 and min(a["bottom"], b["bottom"]) - max(a["top"], b["top"]) > 1


def require_legible_figures(page):
    assert page.locator(".explorer").evaluate("each => each.scrollWidth <= each.clientWidth")
    assert page.locator("#figures h2").count() == 5
    assert page.locator("#figures h2").evaluate_all(
        "all => all.every(each => each.scrollWidth <= each.clientWidth)"
    )
    for drawing in page.locator("figure > svg").all():
        (whole,), (frame,) = (
            each.evaluate_all(BOXES) for each in (drawing, drawing.locator(".frame"))
        )
        assert min(frame["width"], frame["height"]) > 140
        texts = drawing.locator("text").evaluate_all(BOXES)
        assert not any(overlap(a, b) for a, b in combinations(texts, 2))
        assert all(whole["left"] <= box["left"] and box["right"] <= whole["right"] for box in texts)
        assert min(box["height"] for box in texts) >= 10
    for entry in page.locator("#legend li").evaluate_all(BOXES):
        assert entry["height"] < 30  # The line, the name and the error share one row.


def check_the_bar_follows_the_steps(page):
    press(page, "steps", "ArrowLeft", "ArrowLeft")
    bar = slider(page, "Examples shown")
    size = bar.bounding_box()
    bar.click(position={"x": 0.8 * size["width"], "y": size["height"] / 2})
    assert read(settle(page), "legend").startswith("Error after 16 examples")
    click(page, "One step back")
    assert read(page, "legend").startswith("Error after 15 examples")
    click(page, "Play")
    expect(page.locator("#legend")).to_contain_text("Error after 20 examples")
    expect(page.locator("#play")).to_have_text("Play")


def check_the_most_feedback_noise_makes_smtl_of_smtl_f(page):
    assert read_errors(page)["SMTL-F"] < read_errors(page)["SMTL"] / 2
    press(page, "feedback noise", "End")
    assert read_errors(page)["SMTL-F"] == pytest.approx(read_errors(page)["SMTL"], rel=0.02)


def check_a_ticked_teacher_is_shown_in_detail(page):
    for keys in (["ArrowRight"] * 5, ["End"]):
        press(page, "assumed rate", *keys)
        assert "Innovations: SMTL-F" in read(page, "figures") and read_share_in_band(page) < 50
        tick(page, "adaptive")
        assert "Innovations: adaptive" in read(page, "figures") and read_share_in_band(page) > 85
        tick(page, "adaptive", checked=False)
    page.get_by_label("Teacher in detail").select_option("random")
    assert "There are no innovations, as random used no score" in read(settle(page), "figures")


def check_the_figures_wrap(page):
    margins = page.locator(".explorer").evaluate("each => innerWidth - each.clientWidth")
    for width in (390, 720, 1024, 1440):
        page.set_viewport_size({"width": width + margins, "height": 900})
        require_legible_figures(page)


def check_messages_take_no_room_from_the_figures(page):
    page.set_viewport_size({"width": 1024, "height": 768})
    tick(page, *STANDARD)
    page.get_by_label("Teacher in detail").select_option("SMTL-F")
    press(page, "true rate", "End")
    assert "This setting is unstable" in read(page, "messages")
    assert "Bayesian diverged" in read(page, "legend")
    messages, figures = page.locator("#messages, #figures").evaluate_all(BOXES)
    assert messages["bottom"] <= figures["top"]
    require_legible_figures(page)


def check_each_scene_says_what_to_watch(page):
    for title, words, code in [
        ("Feedback against none", "SMTL hears nothing", "mt.teachers.smtl()"),
        ("Instability", "overshoot", "rate=0.5"),
        ("A wrong model", "three times the true rate", "rate=0.03"),
    ]:
        click(page, title)
        assert words in read(page, "advice") and code in read(page, "code")
        assert page.get_by_role("button", pressed=True).filter(has_text=title).count() == 1
    tick(page, "adaptive")
    assert "watch them return" in read(page, "advice")
    press(page, "feedback lost", "End")
    assert read(page, "advice") == ""


def check_the_code_is_copied_and_gives_the_errors_on_screen(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    press(page, "seed", "ArrowRight")
    before = read(page, "code")
    page.locator("#code").press("Backspace")
    click(page, "Copy the code")
    expect(page.locator("#copied")).to_have_text("The code is copied.")
    assert page.evaluate("navigator.clipboard.readText()") == before
    exec(before.replace("results.plot()", ""), names := {})
    errors = {name: result.error[0, -1] for name, result in names["results"].items()}
    assert read_errors(page) == pytest.approx(errors, rel=0.005)


CHECKS = [function for name, function in globals().items() if name.startswith("check_")]


@pytest.mark.parametrize("check", CHECKS)
def test_on_a_served_page(page, check):
    check(page)


def test_each_tab_keeps_its_own_settings_and_a_link_hands_them_on(page, served):
    opening = read(page, "figures")
    press(page, "true rate", "ArrowRight")
    tick(page, "omniscient")
    click(page, "One step back")
    own = page.locator("#run").inner_html()
    other = page.context.new_page()
    other.goto(served[1])
    assert read(settle(other), "figures") == opening
    tick(other, "SMTL-F", "SMTL", "random", checked=False)
    other.reload()
    assert "No teacher is ticked" in read(settle(other), "messages")

    page.reload()
    assert settle(page).locator("#run").inner_html() == own
    other.goto(page.url)
    assert settle(other).locator("#run").inner_html() == own
    click(page, "Reset")
    assert (read(page, "figures"), page.url) == (opening, served[1])


def test_the_values_in_an_address_stay_text(page, served):
    opening, markup = read(page, "code"), "<b id=bold>x</b>"
    page.goto(f"{served[1]}?{urlencode({'rate': markup, 'teacher': markup, markup: 1})}&seed=nan")
    assert read(settle(page), "messages").count(markup) == 3
    assert "seed must be a whole number from 0 to 49, got 'nan'" in read(page, "messages")
    assert (page.locator("#bold").count(), read(page, "code")) == (0, opening)


def test_every_control_has_a_name_and_a_slider_reports_its_value(page):
    press(page, "feedback noise", "ArrowRight")
    tree = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
    roles = ("slider", "button", "checkbox", "combobox", "image", "heading")
    nodes = [node for node in tree if node.get("role", {}).get("value") in roles]
    assert all(re.search("[a-zA-Z]{3}", node["name"]["value"]) for node in nodes)
    named = {node["name"]["value"]: node for node in nodes}
    assert "Machine teaching as feedback control" in named
    sliders = synth2_explorer().setup.sliders.values()
    values = {each.title: each.start for each in sliders} | {"feedback noise": 0.002}
    assert {title: named[title]["value"]["value"] for title in values} == pytest.approx(values)
    expect(slider(page, "feedback noise")).to_have_attribute("aria-valuetext", "0.002")
    for name in [*values, *STANDARD]:
        expect(page.get_by_text(named[name]["description"]["value"])).to_be_visible()


def test_a_wait_is_shown_and_the_last_move_wins(page):
    held = []
    page.route("**/?*", lambda route: held.append(route), times=1)
    for _ in range(3):
        slider(page, "seed").press("ArrowRight")
    expect(page.get_by_text("Computing…")).to_be_visible()
    while not held:
        page.evaluate("0")  # Playwright hands over the request during a call.
    held[0].continue_()
    assert "rng=3)" in read(settle(page), "code")
    expect(page.get_by_text("Computing…")).to_be_hidden()


def test_the_server_answers_its_own_page_on_this_machine_alone(page, served):
    process, address = served
    listening = [c for c in psutil.Process(process.pid).net_connections() if c.status == "LISTEN"]
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
    assert page.request.get(address, headers={"Host": "elsewhere.invalid"}).status == 403
    assert page.request.post(address, headers={"Origin": "null"}).status == 403
    assert page.request.get(address + "page.py").status == 404


def test_the_page_says_that_its_server_has_gone_and_goes_on_when_it_is_back(browser, tmp_path):
    with ExitStack() as stack:
        with server(*COMMAND, folder=tmp_path) as (process, address):
            page, faults = stack.enter_context(visit(browser, address))
            settle(page)
        assert process.returncode == 0
        slider(page, "seed").press("ArrowRight")
        expect(page.get_by_role("alert")).to_contain_text("server does not answer")
        expect(page.locator("#figures")).to_have_css("opacity", "0.25")
        with server(*COMMAND, "--port", str(urlsplit(address).port), folder=tmp_path):
            press(page, "seed", "ArrowRight")
            assert "rng=2)" in read(page, "code")
        assert (read(page, "failure"), faults) == ("", [])


def test_serve_works_in_an_event_loop_and_leaves_ctrl_c_as_it_was(browser, tmp_path):
    script = f"""{EXPLORER}
import asyncio, signal, time
async def main():
    handler = signal.getsignal(signal.SIGINT)
    explorer.serve(browser=False)
    print(signal.getsignal(signal.SIGINT) is handler, explorer.settings["seed"], flush=True)
signal.signal(signal.SIGINT, signal.default_int_handler)
asyncio.run(main())
explorer.serve(browser=False)
try:
    print("stopped", flush=True)
    time.sleep(30)
except KeyboardInterrupt:
    print("interrupted", flush=True)
"""
    with server("-c", script, folder=tmp_path) as (process, address):
        with visit(browser, address, "?seed=7") as (page, _):
            settle(page)
        for said in (["True 7", "The explorer is at"], ["stopped"], ["interrupted"]):
            process.send_signal(signal.SIGINT)
            for words in said:
                assert process.stdout.readline().startswith(words)


def test_your_own_teachers_name_stays_text_and_a_class_has_members(browser, tmp_path):
    name = '<b id=bold>$x</b>, "&'
    script = f"""import mtcontrol as mt
learners = mt.Classroom([mt.QuadraticLearner(rate) for rate in (0.02, 0.05)])
problem = mt.Problem(learners, [1, -1], mt.Box(-2, 2, dim=2))
mt.explore(problem, {{{name!r}: mt.teachers.random()}}, steps=5).serve(browser=False)"""
    with (
        server("-c", script, folder=tmp_path) as (_, address),
        visit(browser, address) as (page, faults),
    ):
        tick(settle(page), name, checked=False)
        tick(page, name)
        page.get_by_label("Member in detail").select_option("1")
        settle(page).reload()
        assert f"Examples: {name}, member 1" in read(settle(page), "figures")
        assert (page.locator("#bold").count(), faults) == (0, [])


@pytest.fixture
def notebook(browser, tmp_path, monkeypatch):
    """JupyterLab, with a cell that has shown the explorer."""
    for folder in ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTERLAB_WORKSPACES_DIR"):
        monkeypatch.setenv(folder, str(tmp_path / folder))
    sources = [EXPLORER + "explorer", "explorer.serve(browser=False)"]
    book = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(each) for each in sources])
    book.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(book, tmp_path / "loop.ipynb")
    flags = ["-y", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    flags += ["--IdentityProvider.token=test", "--LabApp.expose_app_in_browser=True"]
    flags += ["--LabApp.news_url=", "--LabApp.extension_manager=readonly"]
    flags += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    with (
        server("-m", "jupyterlab", *flags, folder=tmp_path) as (_, address),
        visit(browser, address, "lab/tree/loop.ipynb?token=test") as (page, faults),
    ):
        page.get_by_text("| Idle").wait_for()
        command_jupyter(page, "application:toggle-left-area")
        run_cell(page, 0)
        yield settle(page)
        assert [fault for fault in faults if fault.startswith("http")] == []


def command_jupyter(page, name):
    page.evaluate("name => { jupyterapp.commands.execute(name) }", name)


def run_cell(page, index):
    page.evaluate("k => { jupyterapp.shell.currentWidget.content.activeCellIndex = k }", index)
    command_jupyter(page, "notebook:run-cell")


def test_in_jupyterlab(notebook, browser):
    """One test does it all, as JupyterLab is slow to start."""
    page = notebook
    for check in CHECKS:
        check(page)
        page.set_viewport_size({"width": 1440, "height": 900})
        click(page, "Reset")

    press(page, "steps", "Home")
    run_cell(page, 1)
    address = page.get_by_text(re.compile("The explorer is at")).text_content().split()[4]
    with visit(browser, address) as (tab, _):
        assert "steps=50" in read(settle(tab), "code")
        press(tab, "seed", "End")
    command_jupyter(page, "notebook:interrupt-kernel")
    press(page, "true rate", "ArrowRight")
    assert "rate=0.012" in read(page, "code") and "steps=5, rng=0" in read(page, "code")

    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    slider(page, "seed").press("ArrowRight")
    expect(page.locator("#failure")).to_contain_text("kernel has not answered")
    expect(page.locator("#failure")).to_be_in_viewport()
