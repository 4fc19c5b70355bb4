import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import stats

import mtcontrol as mt
from mtcontrol.results.table import TextTable
from mtcontrol.sweeps.samples import Sample
from tests.support import problems

POOL, SEEDS = problems.pool(), range(4)
TEACHERS = {"random": mt.teachers.random(), "SMTL-F": mt.teachers.smtl_f()}


def problem(rate=0.05, noise=0.01):
    return problems.problem(POOL, rate=rate, noise_variance=noise)


@pytest.fixture(scope="module")
def study():
    grid = {"rate": [0.05, 0.001], "noise": [0.01, 1.0]}
    return mt.sweep(problem, TEACHERS, 20, grid=grid, seeds=SEEDS, runs=3)


def errors(study, teacher, step, **settings):
    return np.array([study.result(teacher, s, **settings).error[:, step] for s in SEEDS])


def test_the_intervals_are_scipys_over_the_seeds(study):
    summary = study.summary(mt.measures.error(10), baseline="random", confidence=0.9)
    row = summary.to_frame().iloc[3]
    assert (row.rate, row.noise, row.teacher, row.n, row.unit) == (0.05, 1, "SMTL-F", 4, "seed")
    ours, theirs = (errors(study, name, 10, rate=0.05, noise=1) for name in ("SMTL-F", "random"))
    assert (row["mean"], row["median"]) == pytest.approx((ours.mean(), np.median(ours)))
    alone = stats.ttest_1samp(ours.mean(axis=1), 0).confidence_interval(0.9)
    paired = stats.ttest_rel(ours.mean(axis=1), theirs.mean(axis=1)).confidence_interval(0.9)
    assert (row.low, row.high) == pytest.approx(alone)
    assert (row.difference_low, row.difference_high) == pytest.approx(paired)
    assert "error after 10 [90% interval]" in str(summary)


@pytest.mark.parametrize("copies", [False, True])
def test_intervals_cover_the_truth_at_their_rate(copies):
    """Runs share their seed's effect, or else all seeds repeat the same eight runs."""
    rng, trials, covered = np.random.default_rng(0), 2000, np.zeros(2)
    for _ in range(trials):
        shared = rng.normal(size=(1, 8)) if copies else rng.normal(size=(5, 1))
        pair = [gap + shared + rng.normal(size=(1 if copies else 5, 8)) for gap in (1, 0)]
        ours, theirs = (
            Sample(dict(enumerate(v)), {s: [x.tobytes() for x in row] for s, row in enumerate(v)})
            for v in np.broadcast_to(pair, (2, 5, 8))
        )
        intervals = [each.estimate().interval(0.95) for each in (ours, ours.minus(theirs))]
        covered += [low <= 1 <= high for low, high in intervals]
    assert covered / trials == pytest.approx(0.95, abs=3 * np.sqrt(0.95 * 0.05 / trials))


def test_seeds_with_identical_results_count_once():
    starts = np.random.default_rng(0).normal(size=(6, 3))
    teachers = {"omniscient": mt.teachers.omniscient()}
    one, five = (mt.sweep(problem(), teachers, 5, initial=starts, seeds=range(n)) for n in (1, 5))
    row = five.summary().to_frame().iloc[0]
    assert (row.n, row.unit) == (6, "run")
    assert row.standard_error == pytest.approx(stats.sem(one.cells[0].result.error[:, -1]))
    assert str(one).split()[-3:] == str(five).split()[-3:]
    alike = mt.sweep(problem(), teachers, 5, initial=starts[0], runs=4, seeds=range(3))
    assert np.isnan(alike.summary().to_frame().low[0]) and "1 run" in str(alike.summary())


def test_runs_that_never_arrive_are_counted_and_not_averaged_away(study):
    tolerance = np.quantile(errors(study, "random", 20, rate=0.05, noise=1), 0.7)
    needed = np.array(
        [study.result("random", s, rate=0.05, noise=1).examples_to(tolerance) for s in SEEDS]
    )
    never = np.isinf(needed).sum()
    assert 0 < never < 12
    summary = study.summary(mt.measures.examples_to(tolerance), baseline="random")
    frame = summary.to_frame()
    assert (frame.never[2], frame["mean"][2], frame["median"][2]) == (
        never,
        np.inf,
        np.median(needed),
    )
    assert np.isnan([frame.low[2], frame.difference[3]]).all()
    assert f"{never} of 12 never" in summary.to_markdown()
    assert (
        "never arrives"
        in summary.plot("rate", ax=Figure().subplots()).get_legend().texts[0].get_text()
    )


def test_accuracy_and_a_users_own_measure(study):
    y = np.sign(POOL.X @ problem().target)
    frame = study.summary(mt.measures.accuracy(POOL.X, y, step=5)).to_frame()
    states = [study.result("random", s, rate=0.05, noise=0.01).states[:, 5] for s in SEEDS]
    assert frame["mean"][0] == pytest.approx(np.mean(np.sign(np.array(states) @ POOL.X.T) == y))
    own = study.summary(lambda result, seed, rate: rate * result.steps + seed, name="mine")
    assert own.to_frame()["mean"][0] == 2.5 and own.name == "mine"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measure": "error"}, "measure must be a function"),
        ({"measure": lambda result: result.error}, r"a number for each run, shape \(3,\)"),
        ({"measure": lambda result: np.nan}, "not so for random, rate=0.05"),
        ({"measure": mt.measures.error(21)}, "step must be at most the 20"),
        ({"baseline": "SMTL"}, "baseline"),
        ({"confidence": 95}, "confidence"),
    ],
)
def test_a_mistake_is_named(study, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        study.summary(**options)


def test_a_failed_seed_is_shown_and_left_out_of_the_pairs():
    teachers = {
        "a": TEACHERS["random"],
        "b": lambda seed: dict.fromkeys([1, 2], TEACHERS["random"])[seed],
    }
    with pytest.warns(UserWarning, match="1 of 6"):
        summary = mt.sweep(problem(), teachers, 3, seeds=range(3)).summary(baseline="a")
    assert "2 seeds, 1 failed" in str(summary) and summary.to_frame().difference[1] == 0


def test_users_text_stays_text():
    table = TextTable("", ["a|b", "50%"], [["[x] *y*\n<b>", r"\input{σ_1} & $--#"]])
    assert table.markdown().splitlines()[2] == r"| [x] \*y\* \<b\> | \\input{σ\_1} \& \$--# |"
    assert table.markdown().startswith(r"| a\|b ")
    lines = [" ".join(line.split()) for line in table.latex().splitlines()]
    assert lines[2] == r"a\textbar{}b & 50\% \\"
    assert lines[4].startswith("{}[x] *y* ")
    assert lines[4].endswith(r"{\textbackslash}input\{\ensuremath{\sigma}\_1\} \& \$-{}-\# \\")


def test_lines_and_heat_maps_show_the_summarys_numbers(study):
    frame = study.summary().to_frame().query("teacher == 'SMTL-F'")
    ax = study.plot(None, "rate", teacher="SMTL-F", ax=Figure().subplots())
    line, _, (bars,) = ax.containers[1]
    noisy = frame.query("noise == 1").sort_values("rate")
    np.testing.assert_allclose(line.get_xydata(), noisy[["rate", "mean"]])
    np.testing.assert_allclose(np.array(bars.get_segments())[:, :, 1], noisy[["low", "high"]])
    assert (ax.get_xscale(), ax.containers[1].get_label()) == ("log", "SMTL-F, noise = 1")
    ax = study.plot(teacher="SMTL-F", ax=Figure().subplots())
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("rate", "noise")
    np.testing.assert_allclose(ax.images[0].get_array(), frame["mean"].to_numpy().reshape(2, 2).T)
    with pytest.raises(ValueError, match="axes"):
        study.plot(None, "speed")


def test_a_figure_never_puts_two_points_in_one_place():
    grid = {"r": [problems.pool(seed=1), problems.pool(seed=2)]}
    alike = mt.sweep(lambda r: problems.problem(r), TEACHERS, 2, grid=grid)
    with pytest.raises(ValueError, match="look alike"):
        alike.plot(lambda r: r.error[:, -1])
    ax = mt.sweep(problem(), TEACHERS, 2, runs=2).plot(ax=Figure().subplots())
    assert [label.get_text() for label in ax.get_xticklabels()] == [*TEACHERS]


def constant(*values):
    """A measure whose value depends on the teacher alone: the first is random's."""
    return lambda result: values[result.name == "SMTL-F"]


def test_a_table_has_even_decimals_and_the_best_of_each_point_in_bold(study):
    measures = {
        "error": mt.measures.error(),
        "a_b": constant(100, 2.5),
        "tie": constant(-1, -1.001),
    }
    table = study.table(measures, best=["lowest", "highest", "lowest"], where={"noise": 0.01})
    header, _, *rows = (
        [cell.strip() for cell in line.strip("|").split("|")]
        for line in table.to_markdown().splitlines()
    )
    assert header == ["rate", "teacher", "error", r"a\_b", "tie"]
    assert [row[:2] for row in rows] == [[r, t] for r in ("0.05", "0.001") for t in TEACHERS]
    assert [row[3] for row in rows] == ["**100.0 ± 0.0**", "2.5 ± 0.0"] * 2
    assert {row[4] for row in rows} == {"**−1.00 ± 0.00**"}
    assert [row[2].startswith("**") for row in rows] == [False, True] * 2
    assert r"\textbf{100.0" in table.to_latex() and "<b>100.0" in table._repr_html_()


def test_a_tables_entry_is_the_mean_and_half_of_scipys_interval(study):
    point = {"rate": 0.05, "noise": 1.0}
    table = study.table([mt.measures.error(10)], best=None, where=point, decimals=4, confidence=0.9)
    means = errors(study, "SMTL-F", 10, **point).mean(axis=1)
    high = stats.ttest_1samp(means, 0).confidence_interval(0.9).high
    entry = f"{means.mean():.4f} ± {high - means.mean():.4f}"
    assert str(table).splitlines()[-1].split(maxsplit=1) == ["SMTL-F", entry]


def test_a_teacher_that_never_arrives_is_not_the_best(study):
    table = study.table([constant(np.inf, 3)], best="highest", where={"rate": 0.05, "noise": 1.0})
    random, ours = table.to_markdown().splitlines()[2:]
    assert "4 of 4 never" in random and "**" not in random and "**3.00" in ours


def test_a_curves_band_is_scipys_interval_at_each_step(study):
    point = {"rate": 0.05, "noise": 1.0}
    ax = study.plot_curves(where=point, confidence=0.9, log=False, ax=Figure().subplots())
    assert [line.get_label() for line in ax.lines] == [*TEACHERS]
    means = errors(study, "SMTL-F", slice(None), **point).mean(axis=1)
    np.testing.assert_allclose(ax.lines[1].get_ydata(), means.mean(axis=0))
    x, y = ax.collections[1].get_paths()[0].vertices.T
    interval = stats.ttest_1samp(means[:, 7], 0).confidence_interval(0.9)
    assert sorted(y[x == 7]) == pytest.approx(interval)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.table(mt.measures.error(), best=None), "measures must be a list"),
        (lambda s: s.table([], best=None), "measures is empty"),
        (lambda s: s.table([len], best="min"), "best must be"),
        (lambda s: s.table([len], best=[None, None]), "one for each of the 1 measures"),
        (lambda s: s.table([len], best=None, decimals=-1), "decimals"),
        (lambda s: s.plot_curves(where={"rat": 1}), "a name in where"),
        (lambda s: s.plot_curves(where={"rate": 7}), "no cell has"),
        (lambda s: s.plot_curves(mt.measures.error()), "each run and step"),
    ],
)
def test_a_bad_argument_of_a_table_or_a_curve_is_named(study, call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(study)
