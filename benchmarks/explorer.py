"""How long the explorer takes from a key on a slider to the painted figures, in headless Chromium.

It needs playwright and Chromium. The baseline is the explorer of commit fc6b9cc, which needs Panel:

    python benchmarks/explorer.py [FOLDER]

The folder is a checkout of that commit. Without it, the commit is read from the repository.
"""

import os
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from timing import report

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))
from tests.support.browser import chromium, server, visit  # noqa: E402

BASELINE = "fc6b9cc"
# Both pages have these sliders in the same order, and then that of the steps.
SLIDERS = 6
KEYS = ("ArrowRight", "ArrowRight", "ArrowLeft", "ArrowLeft")
ROUNDS = 2
# In both pages the code changes together with the figures, which are painted by the second frame.
WATCH = """(code) => {
  const frame = () => new Promise(requestAnimationFrame)
  const text = () => code.value ?? code.textContent
  const before = text()
  window.redraw = new Promise((resolve) => addEventListener("keydown", async () => {
    const start = performance.now()
    while (text() == before) await new Promise((done) => setTimeout(done, 4))
    await frame(); await frame()
    resolve((performance.now() - start) / 1000)
  }, {capture: true, once: true}))
}"""


def unpack_baseline(folder):
    """Write the package as it was at the baseline's commit."""
    archive = Path(folder) / "baseline.tar"
    subprocess.run(["git", "archive", "-o", archive, BASELINE, "mtcontrol"], cwd=ROOT, check=True)
    with tarfile.open(archive) as files:
        files.extractall(folder, filter="data")
    return folder


def open_explorer(stack, checkout, browser):
    """The page of a checkout's command, at 100 steps. Its server ends with the stack."""
    command = ("-m", "mtcontrol", "explore", "--no-browser")
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    _, address = stack.enter_context(server(*command, folder=checkout, environment=environment))
    page, _ = stack.enter_context(visit(browser, address))
    page.get_by_text("after 50 examples").wait_for()
    for _ in range(2):
        time_move(page, SLIDERS, "ArrowRight")
    page.get_by_text("after 100 examples").wait_for()
    return page


def time_move(page, slider, key):
    """The seconds that one key on a slider takes, once the last move has had time to settle."""
    time.sleep(0.4)
    page.locator("textarea, pre#code").evaluate(WATCH)
    page.get_by_role("slider").nth(slider).press(key)
    return page.evaluate("window.redraw")


def main():
    with ExitStack() as stack:
        scratch = stack.enter_context(tempfile.TemporaryDirectory())
        baseline = Path(sys.argv[1]).resolve() if sys.argv[1:] else unpack_baseline(scratch)
        browser = stack.enter_context(chromium())
        pages = [open_explorer(stack, checkout, browser) for checkout in (ROOT, baseline)]
        moves = [(slider, key) for slider in range(SLIDERS) for key in KEYS] * ROUNDS
        # The two pages take turns, so that a busy spell on the machine slows both alike.
        times = [[time_move(page, *move) for page in pages] for move in moves]
    now, before = (statistics.median(each) for each in zip(*times, strict=True))
    slowest = " and ".join(f"{max(each):.2f} s" for each in zip(*times, strict=True))
    detail = f"medians of {len(moves)} moves {now:.3f} s and {before:.3f} s, slowest {slowest}"
    report(f"A redraw of 100 steps, over {BASELINE}'s", now / before, at_most=0.6, detail=detail)


if __name__ == "__main__":
    main()
