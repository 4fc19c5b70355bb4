"""A student's first call on an empty cache, against the same call with no compiler.

It is SMTL-F for 40 steps and 5 runs, on synth2's box and on a ball, each time in a fresh process.
The clock runs around the call alone, and so leaves out the imports that both sides share.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from timing import report

ROOT = Path(__file__).parents[1]
SPACES = {"box": "box.examples", "ball": "mt.Ball(3.6, dim=3, bias=True)"}
CALL = """
import sys, time
from dataclasses import replace
{before}
import mtcontrol as mt
from mtcontrol.experiments.synth2 import setting

box = setting(5, seed=0)[0]
problem = replace(box, examples={space})
start = time.perf_counter()
mt.simulate(problem, mt.teachers.smtl_f(), 40, runs=5, rng=0, progress=False)
print(time.perf_counter() - start)
"""


def seconds(space, before):
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-c", CALL.format(space=space, before=before)]
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        return float(subprocess.check_output(command, cwd=ROOT, env=environment))


if __name__ == "__main__":
    for name, space in SPACES.items():
        rounds = [
            (seconds(space, ""), seconds(space, "sys.modules['numba'] = None")) for _ in range(3)
        ]
        first, plain = map(min, zip(*rounds, strict=True))
        detail = f"{first:.1f} s against {plain:.1f} s"
        report(f"First call on the {name}", first / plain, at_most=2, detail=detail)
