"""How long the explorer takes from a key on a slider to the new figures, in headless Chromium.

It needs the extra ``explore``, playwright and Chromium. The baseline is the simulation alone.
"""

import statistics
import sys
import time
from pathlib import Path

from timing import best_times, report

from mtcontrol.cli.explore import synth2_explorer

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.support.browser import server, visit

SLIDERS = 6
# The listing changes in the same message as the figures, which are painted by the second frame.
MOVE = """async ([slider, listing, key]) => {
  const frame = () => new Promise(requestAnimationFrame)
  const text = () => listing.shadowRoot.textContent
  const [before, start] = [text(), performance.now()]
  slider.dispatchEvent(new KeyboardEvent("keydown", {key}))
  while (text() == before) await frame()
  await frame(); await frame()
  return (performance.now() - start) / 1000
}"""


def redraws():
    """The seconds that each of three moves of each slider takes."""
    command = ("-m", "mtcontrol", "explore", "--no-browser")
    with server(*command) as (_, address), visit(address) as (page, _):
        code = page.get_by_text("mt.compare").element_handle()
        listing = code.evaluate_handle("code => code.getRootNode().host")
        for k in range(SLIDERS):
            for key in ("ArrowRight", "ArrowRight", "ArrowLeft"):
                time.sleep(0.5)
                slider = page.get_by_role("slider").nth(k).element_handle()
                yield page.evaluate(MOVE, [slider, listing, key])


def main():
    explorer = synth2_explorer()
    alone = best_times({"": lambda: explorer.run(explorer.chosen, explorer.settings)}, 5)[""]
    times = sorted(redraws())
    median = statistics.median(times)
    detail = f"median {median:.2f} s, {median / alone:.1f} times the simulation's {alone:.2f} s"
    report(f"Slowest of {len(times)} redraws, in s", times[-1], at_most=0.5, detail=detail)


if __name__ == "__main__":
    main()
