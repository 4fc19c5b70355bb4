"""The manual's empirical figures: python -m benchmarks.claims [PART ...] [--folder DIR]

It needs MTCONTROL_DATA, and prints Markdown. A cell is a mean over the seeds ± the half-width of
its 95% interval. The sweeps are saved in the folder, so a second call only prints.
"""

import argparse
from pathlib import Path

from benchmarks.claims import amt, any_model, fitting, planning, smtl, tables, uncertain

PARTS = {
    part.__name__.replace("_", "-"): part
    for module in (smtl, planning, uncertain, fitting, any_model, amt)
    for part in module.PARTS
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"default: all of {', '.join(PARTS)}")
parser.add_argument("--folder", type=Path, default=Path("results/claims"))
parser.add_argument("--jobs", type=int, default=-1)
options = parser.parse_args()
if not set(options.parts) <= set(PARTS):
    parser.error(f"PART must be one of {list(PARTS)}")
for name in options.parts or PARTS:
    print(f"\n## {name}", flush=True)
    tables.WHERE.update(folder=options.folder / name, jobs=options.jobs)
    PARTS[name]()
