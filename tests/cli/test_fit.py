import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import mtcontrol as mt
from mtcontrol.cli import main
from tests.support.logs import simulated

ROLES = ["--label", "kind", "--answer", "said", "--subject", "who"]


@pytest.fixture
def table(tmp_path):
    log = simulated(0, 2, 40, classes=3, rate=0.3)[0]
    names = np.array(["ant", "bee", "fly"])
    frame = pd.DataFrame({"who": np.array(["=Ann", "Bo"])[log.subject], "size": log.x[:, 1]})
    frame = frame.assign(kind=names[log.y.astype(int)], said=names[log.answers.astype(int)])
    frame = frame.assign(correct=1 * (frame.kind == frame.said))
    frame.loc[[4, 9], "said"] = "q"
    frame.to_csv(tmp_path / "log.csv", index=False)
    return tmp_path / "log.csv"


def test_it_writes_the_fit_that_python_gives(table, tmp_path, capsys):
    options = ["--ignore", "correct", "--estimate", "rate", "--fix", "prior_std=2"]
    assert main(["fit", str(table), *ROLES, *options, "--out", str(tmp_path / "out")]) == 0
    fit = mt.fit(
        mt.read_log(table, "kind", "said", subject="who", ignore="correct"), ["rate"], prior_std=2
    )
    summary = (tmp_path / "out/summary.txt").read_text(encoding="utf-8")
    assert summary in capsys.readouterr().out
    for words in (str(fit), "these columns: 'size'.", "'q' (2)", "fixed regression", "no evidence"):
        assert words in summary
    weights, parameters = (
        pd.read_csv(tmp_path / f"out/{n}.csv") for n in ("weights", "parameters")
    )
    assert_allclose(weights["weight of size for fly"], fit.weights[:, 2, 1])
    assert weights.subject[0] == "'=Ann"
    assert_allclose(parameters.loc[0, ["low", "high"]].astype(float), fit.intervals["rate"])
    assert len(list(tmp_path.glob("out/*.png"))) == 3


@pytest.mark.filterwarnings("default")
@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--estimate", "speed"], "'speed' is no parameter"),
        (["--fix", "rule=2"], "'rule' is no parameter"),
        (["--session", "nope"], "no column named 'nope'"),
    ],
)
def test_a_mistake_writes_nothing(table, tmp_path, capsys, options, words):
    assert main(["fit", str(table), *ROLES, *options, "--out", str(tmp_path / "out")]) == 1
    printed = capsys.readouterr().err
    assert words in printed
    assert ("'correct' gives the response away" in printed) == ("nope" not in options)
    assert not (tmp_path / "out").exists()


def test_the_log_is_not_overwritten(table, tmp_path, capsys):
    own = table.rename(tmp_path / "weights.csv")
    assert main(["fit", str(own), *ROLES, "--out", str(tmp_path)]) == 1
    assert "would be overwritten" in capsys.readouterr().err
