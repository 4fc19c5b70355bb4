"""The installed package, from a folder that holds nothing."""

import subprocess
import sys
from importlib import metadata

import pytest

pytestmark = pytest.mark.installed


def test_it_adds_no_other_top_level_name():
    owners = metadata.packages_distributions()
    assert [name for name, owner in owners.items() if "mtcontrol" in owner] == ["mtcontrol"]


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (["prove"], "claims:"),
        (["prove", "lemma_3_1", "--markdown"], "# Ledger of proofs"),
        (["run", "synth2", "--steps", "10", "--runs", "2", "--jobs", "1"], "SMTL-F"),
    ],
)
def test_a_command_runs(command, said, tmp_path):
    output = subprocess.check_output([sys.executable, "-m", "mtcontrol", *command], cwd=tmp_path)
    assert said in output.decode()
