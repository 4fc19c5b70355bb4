import numpy as np
import pytest
from scipy.stats import ortho_group

from mtcontrol.datasets.cross_lingual import estimate_noise_variance, load_cross_lingual

FILES = {
    "words_fr.txt": "bon\nmal\nrare\nzéro\nété\nbeyond\n",
    "dict_de.txt": "gut\nböse\nselten\nnull\ngut\n",
    "positive_words_fr.txt": "bon\nété\nbon\nabsent\n",
    "negative_words_fr.txt": "mal\n\nété\n",
    "positive_words_de.txt": "gut\n",
    "negative_words_de.txt": "böse\n",
    "cc.fr.300.vec": "5 2\nbon 3 4\nmal -2 0\nrare 1 1\nzéro 0 0\nété 0 5\n",
    "de.txt": "gut 0 2\nböse -4 3\nnull 1 1\n",
}


@pytest.fixture
def load(tmp_path):
    def load(changes=None, **options):
        for name, text in (FILES | (changes or {})).items():
            if text is not None:
                (tmp_path / name).write_text(text, encoding="utf-8")
        return load_cross_lingual(tmp_path, source="fr", target="de", **options)

    return load


def test_the_pool_keeps_pairs_with_a_vector_in_both_languages(load):
    data = load()
    assert data.pairs_listed == 5
    assert (data.source.words, data.target.words) == (("bon", "mal", "été"), ("gut", "böse", "gut"))
    np.testing.assert_allclose(data.source.vectors, [[0.6, 0.8], [-1, 0], [0, 1]])
    np.testing.assert_allclose(data.target.vectors, [[0, 1], [-0.8, 0.6], [0, 1]])


def test_the_lexicon_drops_words_in_both_lists_or_without_a_vector(load):
    french = load().source
    assert french.lexicon_listed == 4
    np.testing.assert_allclose(french.lexicon, [[0.6, 0.8], [-1, 0]])
    assert french.sentiment.tolist() == [1, -1]


def test_a_blank_translation_keeps_lists_of_one_length_in_step(load):
    data = load({"words_fr.txt": "bon\nrare\nmal\n", "dict_de.txt": "gut\n\nböse\n"})
    assert (data.source.words, data.target.words) == (("bon", "mal"), ("gut", "böse"))


def test_a_vector_file_may_be_named(load, tmp_path):
    data = load({"other": "gut 2 0\nböse 0 2\n"}, target_vectors=tmp_path / "other")
    assert data.target.vectors[0].tolist() == [1, 0]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"dict_de.txt": "gut\n\nböse\n"}, r"dict_de\.txt, line 2 is blank"),
        ({"words_fr.txt": "bon\nmal\n"}, r"has 5 lines, but .*words_fr\.txt only 2"),
        ({"dict_de.txt": "1,gut\n2,böse\n"}, "0 of the 2 lines"),
        ({"negative_words_de.txt": "BÖSE\n"}, r"negative_words_de\.txt lists has a vector"),
        ({"de.vec": "gut 1 1\n"}, r"both de\.vec and de\.txt"),
    ],
)
def test_files_that_do_not_fit_together_are_refused(load, changes, message):
    with pytest.raises(ValueError, match=message):
        load(changes)


def test_missing_files_are_listed_with_where_they_are_published(load):
    with pytest.raises(FileNotFoundError, match=r"lacks dict_de\.txt, de\.vec\. .*BelenMU/SMTL"):
        load({"dict_de.txt": None, "de.txt": None})
    with pytest.raises(FileNotFoundError, match=r"--data must name a folder with words_es\.txt"):
        load_cross_lingual(None)


def test_an_orthonormal_map_needs_no_noise():
    rows = np.random.default_rng(0).normal(size=(40, 6))
    assert estimate_noise_variance(rows, rows @ ortho_group.rvs(6, random_state=1), rng=0) < 1e-25


def test_the_estimate_approaches_the_mean_over_all_pairs_of_different_rows():
    teacher, learner = np.random.default_rng(0).normal(size=(2, 8, 5))
    gaps = teacher @ teacher.T - learner @ learner.T
    exact = np.mean(gaps[~np.eye(8, dtype=bool)] ** 2)
    estimate = estimate_noise_variance(teacher, learner, pairs=200_500, rng=0)
    assert estimate == pytest.approx(exact, rel=0.01)


def test_the_estimator_needs_matching_rows():
    with pytest.raises(ValueError, match=r"learner_rows must have shape \(3, d\)"):
        estimate_noise_variance(np.eye(3), np.eye(2))
    with pytest.raises(ValueError, match="at least two rows"):
        estimate_noise_variance([[1.0]], [[1.0]])
