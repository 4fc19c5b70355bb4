"""``mtcontrol run synth2`` and the planner's reference rows, against an earlier commit's.

    python benchmarks/release.py [COMMIT]

It needs a clone with its history, and MTCONTROL_DATA for the planner.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from timing import best_times, report

ROOT, RELEASED = Path(__file__).parents[1], "1c0c93a"


def python(tree, *arguments, **environment):
    """Run the package of this tree, and not an installed one."""
    environment = os.environ | {"PYTHONPATH": str(tree)} | environment
    return subprocess.check_output(
        [sys.executable, *arguments], cwd=tree, env=environment, text=True
    )


def synth2(earlier, scratch):
    def run(tree, **environment):
        python(tree, "-m", "mtcontrol", "run", "synth2", "--out", scratch / "out", **environment)

    seconds = best_times(
        {
            "earlier": partial(run, earlier),
            "compiled": partial(run, ROOT),
            "first run": lambda: run(ROOT, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=scratch)),
        }
    )
    for name, goal in (("compiled", 4), ("first run", 1)):
        detail = f"{seconds[name]:.1f} s against {seconds['earlier']:.1f} s"
        report(f"synth2, {name}", seconds["earlier"] / seconds[name], at_least=goal, detail=detail)


def planner(earlier):
    """Each row's figure and least time, from the two trees' own benchmarks in turn."""
    row = re.compile(r"^(.*?): (\S+) .*; (\S+) s,", re.MULTILINE)
    rounds = [
        [
            row.findall(python(tree, "benchmarks/planning.py", "reference"))
            for tree in (earlier, ROOT)
        ]
        for _ in range(3)
    ]
    for k, ((name, before, _), (_, now, _)) in enumerate(zip(*rounds[0], strict=True)):
        old, new = (min(float(both[side][k][2]) for both in rounds) for side in (0, 1))
        detail = f"{new:.2f} s against {old:.1f} s, for {now} against {before}"
        report(f"Planner, {name}", old / new, at_least=5, detail=detail)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        scratch, commit = Path(folder), sys.argv[1] if len(sys.argv) > 1 else RELEASED
        subprocess.run(["git", "archive", "-o", scratch / "tree.zip", commit], cwd=ROOT, check=True)
        shutil.unpack_archive(scratch / "tree.zip", scratch / "tree")
        synth2(scratch / "tree", scratch)
        planner(scratch / "tree")
