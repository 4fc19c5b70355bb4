import numpy as np
import pytest
from scipy.stats import ortho_group

import mtcontrol as mt
from mtcontrol.cli import main
from mtcontrol.datasets.cross_lingual import estimate_noise_variance, load_cross_lingual
from mtcontrol.experiments import cross_lingual


def curve(report, teacher):
    rows = report.tables["curves"][1]
    return np.array([row[3] for row in rows if row[:2] == ("accuracy_percent", teacher)])


@pytest.fixture
def folder(tmp_path):
    """Two made-up languages, of which the second is the first rotated into a larger space."""
    vectors = np.random.default_rng(0).normal(size=(120, 8))
    rotated = vectors @ ortho_group.rvs(9, random_state=0)[:8]
    for code, pool, rows in (("aa", "words", vectors), ("bb", "dict", rotated)):
        words = np.array([f"{code}{i}" for i in range(120)])
        files = {
            f"{pool}_{code}.txt": words[:100],
            f"positive_words_{code}.txt": words[vectors[:, 0] > 0],
            f"negative_words_{code}.txt": words[vectors[:, 0] < 0],
            f"{code}.vec": [" ".join(map(str, [w, *v])) for w, v in zip(words, rows, strict=True)],
        }
        for name, lines in files.items():
            (tmp_path / name).write_text("\n".join(lines))
    return tmp_path


def run(folder, **options):
    return cross_lingual.run(data=folder, source="aa", target="bb", rate=0.1, **options)


def test_teaching_crosses_an_unknown_rotation(folder):
    report = run(folder, steps=40, runs=6)
    random = curve(report, "random (ridge)")
    assert "100 of 100 pairs from aa to bb" in report.summary
    assert "Warning" not in report.summary
    table = report.summary.split("Target by ridge")[1].splitlines()
    for teacher, line in zip(("SMTL", "SMTL-F", "SMTL-F, process noise"), table[4:7], strict=True):
        taught = curve(report, f"{teacher} (ridge)")
        assert taught[0] == random[0]
        assert taught[15] > random[15] + 5
        assert int(line.split()[-1]) == np.flatnonzero(taught >= random[-1])[0]
    assert all(row[3][2:] == row[4][2:] for row in report.tables["words"][1])


def test_the_teacher_without_repeats_has_none_and_is_left_out_if_the_words_are_too_few(folder):
    words = run(folder, steps=100, runs=1).tables["words"][1]
    assert len({row[3] for row in words if row[:2] == ("ridge", "robust, no repeats")}) == 100
    assert "without repeats is left out" in run(folder, steps=101, runs=1).summary


def test_replaying_one_run_of_smtl_is_running_it_for_every_learner():
    rng = np.random.default_rng(0)
    X, translations = rng.normal(size=(2, 30, 4))
    pool, initial = mt.PairedPool(X, translations), rng.normal(size=(3, 4))
    problem = mt.Problem(mt.QuadraticLearner(0.05), X[0], pool, learner_target=translations[0])
    lessons = cross_lingual._Lessons(20, 0, initial, (X, np.sign(X[:, 0])), 0.1, 0.0)
    direct = mt.simulate(problem, mt.teachers.smtl(), 20, initial=initial)
    np.testing.assert_allclose(lessons.calls(problem)["SMTL"]().error, direct.error)


def test_lists_that_are_a_line_out_of_step_get_a_warning(folder):
    words = folder / "words_aa.txt"
    words.write_text("aa110\n" + words.read_text())
    assert "Do the two lists match line for line?" in run(folder, steps=1, runs=1).summary


def test_without_data_the_command_says_what_it_needs(tmp_path, capsys):
    assert main(["run", "cross-lingual", "--out", str(tmp_path)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert all(part in line for part in ("--data", "dict_it.txt", "es.vec", "BelenMU/SMTL"))


def test_smtl_f_teaches_italian_sentiment_in_200_words(data_folder):
    words, rng = load_cross_lingual(data_folder), np.random.default_rng(0)
    pool = mt.PairedPool(words.source.vectors, words.target.vectors)
    lexicons = [cross_lingual.balanced_lexicon(side, rng) for side in (words.source, words.target)]
    problem = cross_lingual.problem_of(mt.QuadraticLearner(0.01), pool, lexicons, ridge=0.01)
    variance = estimate_noise_variance(pool.X, pool.translations, pairs=20_000, rng=0)
    teachers = {
        "random": mt.teachers.random(),
        "taught": mt.teachers.smtl_f(noise_variance=variance),
    }
    results = mt.compare(problem, teachers, 200, runs=5, rng=0)
    random, taught = (result.accuracy(*lexicons[1])[:, -1].mean() for result in results.values())
    assert len(pool) == 9061
    assert variance == pytest.approx(0.023, abs=0.001)
    assert taught >= 0.72
    assert 0.55 < random < 0.65
