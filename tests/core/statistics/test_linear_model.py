import csv
import gzip

import numpy as np
import pytest
from scipy import stats

import mlstudio
from mlstudio.core.dataset import Dataset, Features, Grouping, Term
from mlstudio.core.evaluation.selection import Selection, Selector
from mlstudio.core.learners.learner import Training
from mlstudio.core.measurement import UNDETECTED
from mlstudio.core.outcome import Outcome
from mlstudio.core.preparation.fitting import fit_preparation
from mlstudio.core.preparation.steps import Preparation
from mlstudio.core.statistics.ranking import rank_features
from tests import limma
from tests.real_data import real_file

SHEET, LOGS, COUNTS = limma.study()


def term(name, values=None):
    values = np.asarray(SHEET[name] if values is None else values, float)
    return Term(name, values, () if name == "age" else tuple(map(str, np.unique(values))))


def ranked(x, y, measured="logs", *, terms=(), units=None, classes=True, key=None, **asked):
    normalise = asked.pop("normalise", "auto")
    names = tuple(map(str, range(x.shape[1])))
    outcome = Outcome("y", y * 1.0, tuple("abcd"[: int(y.max()) + 1]) if classes else (), 1)
    subjects = None if units is None else Grouping.by("unit", units)
    features = Features(names, x, measured=measured)
    dataset = Dataset(features, np.arange(len(x)), outcome, subjects, adjusted=tuple(terms))
    return rank_features(dataset, Preparation(normalise=normalise), key, **asked)


def in_order(found, values):
    return values[..., np.argsort([int(name) for name in found.names])]


BATCH, AGE = term("batch"), term("age")
DESIGNS = {
    "adjusted": lambda: ranked(LOGS, SHEET["arm"], terms=(AGE, BATCH)),
    "paired": lambda: ranked(LOGS, SHEET["arm"], units=SHEET["pair"], terms=[term("pair")]),
    "overall": lambda: ranked(LOGS, SHEET["dose"], terms=[BATCH]),
    "pair": lambda: ranked(LOGS, SHEET["dose"], terms=[BATCH], first="c", against="b"),
    "trend": lambda: ranked(LOGS, SHEET["dose"], terms=[BATCH], trend=True),
    "number": lambda: ranked(LOGS, SHEET["age"], terms=[BATCH], classes=False),
    "interaction": lambda: ranked(LOGS, SHEET["arm"], terms=[BATCH], second=BATCH),
    "voom": lambda: ranked(COUNTS, SHEET["arm"], "counts", terms=(AGE, BATCH)),
}


@pytest.mark.parametrize("design", DESIGNS)
def test_it_equals_limma(design):
    found, expected = DESIGNS[design](), limma.figures(design)
    assert [found.significant, len(found.names)] == expected["hits"]
    own = {"P.Value": found.p, "F": found.scores, "logFC": found.effects}
    own |= {"t": found.scores * np.sign(found.effects), "CI.L": found.intervals[0]}
    # Limma's F is approximate for a feature with gaps.
    exact = np.isfinite(LOGS[:, : limma.KEPT]).all(axis=0) | (design != "overall")
    for column in expected.keys() - {"hits"}:
        values = in_order(found, own[column])[: limma.KEPT][exact]
        assert values == pytest.approx(np.array(expected[column])[exact], rel=2e-4)


def test_the_pairs_after_an_overall_test_are_those_of_the_same_model():
    overall, alone = DESIGNS["overall"](), DESIGNS["pair"]()
    (pair,) = (each for each in overall.pairs if each.contrast == "c against b")
    assert in_order(overall, pair.p) == pytest.approx(in_order(alone, alone.p))
    assert (pair.fdr >= overall.fdr).all()
    own = LOGS[SHEET["dose"] == 2]
    assert in_order(overall, overall.groups[2].means) == pytest.approx(np.nanmean(own, axis=0))
    assert (in_order(overall, overall.groups[2].counts) == np.isfinite(own).sum(axis=0)).all()


@pytest.mark.parametrize(("x", "measured"), [(LOGS, "logs"), (COUNTS + 40, "counts")])
def test_repeats_count_once(x, measured):
    twice = np.tile(np.arange(18), 2)
    once = ranked(x, SHEET["arm"], measured, terms=(AGE, BATCH))
    halves = x[twice] / 2 if measured == "counts" else x[twice]
    terms = AGE.of(twice), BATCH.of(twice)
    found = ranked(halves, SHEET["arm"][twice], measured, terms=terms, units=twice)
    assert in_order(found, found.scores) == pytest.approx(in_order(once, once.scores), rel=1e-3)


def test_a_term_that_is_the_outcome_again_is_dropped_and_named():
    found = ranked(LOGS, SHEET["arm"], terms=[term("box", SHEET["arm"]), BATCH])
    assert found.test == "Moderated t-test, adjusted for batch"
    assert "does not adjust for “box”" in found.notices[0].text


def test_gaps_in_a_confounder_leave_no_bias():
    random, y = np.random.default_rng(0), np.repeat([0, 1], 100)
    age = random.normal(2 * y)
    x = age[:, None] + random.normal(size=(200, 300))
    age[np.argsort(random.random(200))[:60]] = np.nan
    assert ranked(x, y, terms=[term("age", age)]).significant == 0


def test_features_in_their_own_units_share_no_variance():
    random, y = np.random.default_rng(0), np.repeat([0, 1], 5)
    x = random.normal(size=(10, 200))
    x[:, 0] = (x[:, 0] + 5 * y) / 1e4
    found = ranked(x, y, "plain")
    assert (found.test, found.names[0]) == ("Moderated t-test", "0")
    found = ranked(x := x * 10 ** random.uniform(-3, 3, 200), y, "plain")
    assert in_order(found, found.p) == pytest.approx(
        stats.ttest_ind(x[:5], x[5:], equal_var=False).pvalue
    )


@pytest.mark.parametrize(("measured", "effect"), [("logs", 2), ("ct", -2)])
@pytest.mark.parametrize("key", [None, "welch", "rank"])
def test_logged_values_give_their_fold_change_with_an_honest_interval(measured, effect, key):
    y = np.repeat([0, 1], 6)
    x = 25 + 2 * y[:, None] + np.random.default_rng(0).normal(0, 0.3, (12, 1000))
    found = ranked(x, y, measured, key=key, normalise="none")  # Every feature moves.
    assert found.effects.mean() == pytest.approx(effect, abs=0.02)
    low, high = found.intervals
    assert np.mean((low < effect) & (effect < high)) == pytest.approx(0.95, abs=0.02)


def test_calls_get_fishers_test_and_pairs_mcnemars():
    random, y = np.random.default_rng(0), np.arange(60) % 2
    x = (random.random((60, 30)) < 0.2 + 0.5 * y[:, None] * random.random(30)) * 1.0
    found = ranked(x, y, "calls")
    tables = [stats.contingency.crosstab(y, column).count for column in x.T]
    assert found.test == "Fisher’s exact test"
    assert in_order(found, found.p) == pytest.approx([stats.fisher_exact(t)[1] for t in tables])
    found, changes = ranked(x, y, "calls", units=np.arange(60) // 2), (x[1::2] - x[::2]).T
    expected = [stats.binomtest(sum(own > 0), sum(own != 0)).pvalue for own in changes]
    assert in_order(found, found.p) == pytest.approx(expected)


def null_tables(kind, random):
    y = np.repeat([1, 0], [10, 60])
    if kind == "sparse":
        means = np.exp(random.normal(3, 2, 300)) * random.gamma(0.15, 1 / 0.15, (70, 300))
        return ranked(random.poisson(means) * 1.0, y, "counts")
    if kind == "gaps":
        x = np.exp(random.normal(10, 0.1, (6, 400)))
        x[random.random(x.shape) < 0.25] = UNDETECTED
        return ranked(x, np.arange(6) % 2, "intensities")
    age = random.normal(2 * y)
    shares = random.uniform(0.02, 0.2, 300) * (2 ** age[:, None] if kind == "confounded" else 1)
    x = (random.random((70, 300)) < shares) * 1.0
    if kind == "genotypes":
        x += random.random((70, 300)) < shares
    if kind == "skewed outcome":
        return ranked(x, np.exp(2 * age), "calls", classes=False)
    return ranked(x, y, "calls", terms=[term("age", age)] * (kind == "confounded"))


@pytest.mark.parametrize(
    "kind", ["calls", "genotypes", "confounded", "skewed outcome", "sparse", "gaps"]
)
def test_where_nothing_differs_hardly_a_table_has_hits(kind):
    random = np.random.default_rng(0)
    assert sum(null_tables(kind, random).significant > 0 for _ in range(20)) <= 3


@pytest.mark.parametrize("size", [3, 6])
def test_a_feature_that_one_class_lacks_is_found_and_named(size):
    random, y = np.random.default_rng(0), np.repeat([0, 1], size)
    x = random.normal(25, 0.4, (2 * size, 500))
    x[:, 20:][random.random((2 * size, 480)) < 0.05] = np.nan
    x[:size, :15] = x[size:, 15:20] = np.nan
    found = ranked(x, y)
    assert in_order(found, found.hits())[:20].all()
    named = in_order(found, np.array(found.comparisons))[:20].tolist()
    assert named == ["only in b"] * 15 + ["only in a"] * 5
    assert in_order(found, found.only)[:20].tolist() == [1] * 15 + [-1] * 5


@pytest.mark.parametrize("name", ["airway", "cervical", "chr22"])
def test_real_counts_give_the_table_of_r(name, tmp_path):
    with gzip.open(real_file(f"limma/{name}.csv.gz"), "rt") as file:
        expected = {line["feature"]: line for line in csv.DictReader(file)}
    sheet = tmp_path / "sheet.csv"
    if name == "airway":
        matrix, sheet = real_file("airway_rawcounts.csv.gz"), real_file("airway_metadata.csv")
        options = {"outcome": "dex", "subject": "celltype"}
    elif name == "cervical":
        matrix, options = real_file("cervical_mirna_counts.txt"), {"subject": "patient"}
        ids = matrix.read_text().split(maxsplit=59)[1:59]
        sheet.write_text("id,class,patient\n" + "".join(f"{i},{i[0]},P{i[1:]}\n" for i in ids))
        options["positive"] = "T"
    else:
        matrix, options = real_file("featureCounts_chr22.txt"), {"positive": "UHR"}
        lines = (f"{kind}_{n},{kind}\n" for kind in ("HBR", "UHR") for n in "123")
        sheet.write_text("id,class\n" + "".join(lines))
    found = mlstudio.load(matrix, samples=sheet, **options).rank()
    assert set(found["feature"]) == set(expected)
    own = {"log2_fold_change": found["effect"], "fdr": found["fdr"]}
    for column, values in (own | {"t": found["score"] * np.sign(found["effect"])}).items():
        theirs = [float(expected[feature][column]) for feature in found["feature"]]
        assert values == pytest.approx(theirs, rel=1e-4, abs=1e-6)


@pytest.mark.parametrize(("x", "measured"), [(LOGS, "logs"), (COUNTS + 40, "counts")])
def test_a_fold_selects_what_a_ranking_of_its_training_samples_puts_first(x, measured):
    train, y = np.arange(2, 18), SHEET["arm"] * 1.0
    features = Features(tuple(map(str, range(300))), x, measured=measured)
    fitted = fit_preparation(Preparation(), features, train)
    training = Training(fitted.x, y[train], 2, 1, 0, 300)
    rule, terms = Selection("moderated", 60), (AGE, BATCH)
    kept = Selector(rule, fitted, training, train, rows=train, terms=terms)(y[train]).columns
    found = ranked(x[train], y[train], measured, terms=[each.of(train) for each in terms])
    assert set(map(str, kept)) == set(found.names[:60])


def test_a_batch_that_holds_one_class_alone_still_counts_between_the_others():
    batch = term("batch", np.where(SHEET["dose"] == 0, 2, SHEET["batch"]))
    found = ranked(LOGS, SHEET["dose"], terms=[batch], first="c", against="b")
    assert (found.test, found.notices) == ("Moderated t-test, adjusted for batch", ())
