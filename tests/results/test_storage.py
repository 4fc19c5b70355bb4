import dataclasses
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mtcontrol as mt
from tests.support import problems


@pytest.fixture(scope="module")
def comparison():
    rotated = problems.problem(rotation=mt.NoisyRotation(0.1), loss_probability=0.3)
    teachers = {
        "σ² / one": (rotated, mt.teachers.smtl_f(1e-3 * problems.covariance(3))),
        "random": mt.teachers.random(),
        "omniscient": mt.teachers.omniscient(),
        "lfo": mt.teachers.lfo(0.05),
        "paired": (problems.paired_problem(), mt.teachers.smtl()),
    }
    return mt.compare(
        problems.problem(problems.pool()), teachers, 6, runs=2, rng=2**70, tolerance=0.9
    )


@pytest.fixture
def saved(comparison, tmp_path):
    comparison.save(tmp_path / "saved.npz")
    return tmp_path / "saved.npz"


def assert_same(loaded, original):
    for field in dataclasses.fields(original):
        np.testing.assert_equal(getattr(loaded, field.name), getattr(original, field.name))
    assert_array_equal(loaded.examples, original.examples)


def rewrite(path, header=None, **arrays):
    entries = dict(np.load(path)) | arrays
    entries["header"] = np.array(json.dumps(json.loads(str(entries["header"])) | (header or {})))
    np.savez(path, **{name: values for name, values in entries.items() if values is not None})


def test_a_comparison_comes_back_whole(comparison, saved):
    loaded = mt.load(saved)
    assert isinstance(loaded, mt.Comparison) and list(loaded) == list(comparison)
    for name in comparison:
        assert_same(loaded[name], comparison[name])
    assert loaded["lfo"].settings["teacher"]["controller"] == {
        "type": "ProbeFirst",
        "threshold": 0.05,
    }
    assert (loaded["lfo"].seed, loaded["lfo"].version) == (2**70, mt.__version__)


def test_a_result_comes_back_as_a_result_from_exactly_the_path_given(comparison, tmp_path):
    comparison["lfo"].save(str(tmp_path / "no suffix"))
    assert_same(mt.load(tmp_path / "no suffix"), comparison["lfo"])


def test_a_file_of_format_1_still_opens():
    """Never regenerate this file: it stands for those that users have saved."""
    loaded = mt.load(Path(__file__).with_name("format-1.npz"))
    assert list(loaded) == ["SMTL-F", "LfO on a pool", "random"]
    for result in loaded.values():
        assert (result.runs, result.steps, result.seed, result.version) == (2, 6, 1, "0.1.0")
        assert_allclose(
            result.error, np.linalg.norm(result.states - result.learner_target[:, None], axis=-1)
        )
    pooled = loaded["LfO on a pool"]
    before, x = pooled.states[:, :-1], pooled.examples
    residual = np.nan_to_num((before * x).sum(axis=-1) - pooled.labels)
    assert pooled.probes.any() and not pooled.probes.all()
    assert_allclose(pooled.states[:, 1:], before - 0.05 * residual[..., None] * x)
    assert_allclose(loaded["SMTL-F"].covariances[0, 0], loaded["SMTL-F"].prior_covariance)


def test_a_failed_save_leaves_the_old_file_and_no_litter(comparison, saved, monkeypatch):
    def disk_full(file, **arrays):
        file.write(b"PK half")
        raise OSError("no space left")

    before = saved.read_bytes()
    monkeypatch.setattr(np, "savez_compressed", disk_full)
    with pytest.raises(OSError, match="no space"):
        comparison.save(saved)
    assert saved.read_bytes() == before and list(saved.parent.iterdir()) == [saved]


@pytest.mark.parametrize("share", [0, 0.001, 0.5, 0.999])
def test_a_truncated_file_is_named(share, saved):
    saved.write_bytes(saved.read_bytes()[: int(share * saved.stat().st_size)])
    with pytest.raises(ValueError, match=r"saved\.npz is .*truncated"):
        mt.load(saved)


def test_a_flipped_byte_is_noticed_or_harmless(comparison, saved):
    whole, noticed = saved.read_bytes(), 0
    for position in range(50, len(whole), len(whole) // 150):
        saved.write_bytes(
            whole[:position] + bytes([whole[position] ^ 0x55]) + whole[position + 1 :]
        )
        try:
            loaded = mt.load(saved)
        except ValueError as error:
            noticed += "saved.npz" in str(error)
        else:
            for name in comparison:
                assert_same(loaded[name], comparison[name])
    assert noticed > 50


def test_a_newer_format_asks_for_an_upgrade(saved):
    rewrite(saved, {"format": 4})
    with pytest.raises(ValueError, match=r"format 4.*upgrade"):
        mt.load(saved)


@pytest.mark.parametrize(
    "change",
    [{"0/error": None}, {"0/means": None}, {"1/labels": np.zeros(3)}, {"0/lengths": np.ones(2)}],
)
def test_a_missing_or_misshapen_array_is_refused(change, saved):
    rewrite(saved, **change)
    with pytest.raises(ValueError, match="is damaged"):
        mt.load(saved)


class Tripwire:
    def __reduce__(self):
        return pytest.fail, ("the file was unpickled",)


@pytest.mark.parametrize(
    "write",
    [
        lambda file: np.savez(file, weights=np.ones(3)),
        lambda file: np.savez(file, header=np.ones(3)),
        lambda file: np.savez(file, header=np.array([Tripwire()])),
        lambda file: np.save(file, np.ones(3)),
        lambda file: pickle.dump(Tripwire(), file),
        lambda file: file.write(b"teacher,run\n"),
    ],
)
def test_a_foreign_file_is_refused_and_never_unpickled(write, tmp_path):
    with (tmp_path / "other.npz").open("wb") as file:
        write(file)
    with pytest.raises(ValueError, match="saved by mtcontrol"):
        mt.load(tmp_path / "other.npz")


def test_a_file_of_format_1_has_its_dynamics_and_terms():
    result = mt.load(Path(__file__).with_name("format-1.npz"))["SMTL-F"]
    x, C = result.examples[1, 2], result.covariances[1, 2]
    rate = result.settings["assumed"]["learner"]["rate"]
    assert result.estimates == {}
    assert_allclose(result.terms.exploration[1, 2], (2 - rate * x @ x) * (x @ C @ x))
    F = mt.analysis.transitions(result, run=1, assumed=True)[2]
    assert_allclose(F, np.eye(len(x)) - rate * np.outer(x, x))


def test_a_file_of_format_2_still_opens():
    """Never regenerate this file: it stands for those that users have saved."""
    classes, heavy = mt.load(Path(__file__).with_name("format-2.npz")).values()
    assert classes.states.shape == (2, 5, 3, 2)
    assert_allclose(classes.error, np.linalg.norm(classes.states - classes.target, axis=(2, 3)))
    assert_array_equal(heavy.estimates["first weight"], heavy.means[..., 0])
    assert_allclose(mt.analysis.transitions(heavy)[1, 2:, 2:], 0.5 * np.eye(2))


def test_a_file_of_format_3_still_opens():
    """Never regenerate this file: it stands for those that users have saved."""
    own, in_metric, network, answers = mt.load(Path(__file__).with_name("format-3.npz")).values()
    assert network.target is None
    assert network.accuracy(network.shown, np.ones(len(network.shown))).shape == (1, 5)
    assert len(network.log()) == 4
    assert_allclose(answers.answer_probabilities.sum(axis=-1), np.ones((1, 3)))
    assert (own.states.shape, own.examples.shape) == ((1, 3, 4), (1, 2, 3))
    e = in_metric.states[0] - in_metric.target
    assert_allclose(in_metric.error[0] ** 2, np.vecdot(e @ in_metric.metric, e))
