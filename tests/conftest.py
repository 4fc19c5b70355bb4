import os
import random
from pathlib import Path

# The suite runs one process a core, and its matrices are too small to gain from threads.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ["MPLBACKEND"] = "Agg"

import pytest
from hypothesis import settings

from mtcontrol._plumbing.compiling import stop_deferring

stop_deferring()

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def repeatable_entropy(request, monkeypatch):
    """Seed numpy's fresh entropy by the test's name, so that a call without `rng=` repeats too."""
    source = random.Random(request.node.nodeid)
    monkeypatch.setattr("numpy.random.bit_generator.randbits", source.getrandbits)


@pytest.fixture(scope="session")
def data_folder():
    """The folder of other people's data, which the repository does not hold."""
    if not os.environ.get("MTCONTROL_DATA"):
        pytest.skip("set MTCONTROL_DATA to the folder with the papers' data")
    return Path(os.environ["MTCONTROL_DATA"])
