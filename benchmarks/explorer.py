"""How long the explorer takes from a key on a slider to the new figures, in headless Chromium.

It needs the extra ``explore``, playwright and Chromium. The baseline is the simulation alone.
"""

import statistics
import sys
import time
from functools import partial
from pathlib import Path

from timing import best_times, report

from mtcontrol.cli.explore import synth2_explorer

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.support.browser import server, visit

SLIDERS = 6
# The listing changes in the same message as the figures, which are painted by the second frame.
MOVE = """async ([slider, listing, key]) => {
  const frame = () => new Promise(requestAnimationFrame)
  const text = () => listing.value
  const [before, start] = [text(), performance.now()]
  slider.dispatchEvent(new KeyboardEvent("keydown", {key}))
  while (text() == before) await new Promise((done) => setTimeout(done, 10))
  await frame(); await frame()
  return (performance.now() - start) / 1000
}"""


def redraws(longer):
    """The seconds of three moves of each slider, once that of the steps is so many stops up."""
    command = ("-m", "mtcontrol", "explore", "--no-browser")
    with server(*command) as (_, address), visit(address) as (page, _):
        listing = page.locator("textarea").element_handle()
        for _ in range(longer):
            page.get_by_role("slider").nth(SLIDERS).press("ArrowRight")
        time.sleep(3)
        for k in range(SLIDERS):
            for key in ("ArrowRight", "ArrowRight", "ArrowLeft"):
                time.sleep(0.5)
                slider = page.get_by_role("slider").nth(k).element_handle()
                yield page.evaluate(MOVE, [slider, listing, key])


def main():
    explorer = synth2_explorer()
    for longer, steps in ((0, 50), (2, 100)):
        run = partial(explorer.run, explorer.chosen, explorer.settings | {"steps": steps})
        alone, times = best_times({"": run}, 5)[""], sorted(redraws(longer))
        median = statistics.median(times)
        detail = f"median {median:.2f} s, {median / alone:.1f} times the simulation's {alone:.2f} s"
        report(f"Slowest redraw of {steps} steps, in s", times[-1], at_most=0.5, detail=detail)


if __name__ == "__main__":
    main()
