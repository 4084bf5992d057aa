"""Ordinary designs give their right results with no options: each null beside a twin with signal.

DESIGN_SEEDS=20 runs more seeds than the suite does.
"""

import os

import numpy as np
import pytest

import mlstudio
from mlstudio.analyses import data
from mlstudio.core.table import Role
from mlstudio.storage.corrections import corrections
from mlstudio.study.added import AddedColumn
from tests.made_up import Understood, saved, write_csv
from tests.study import designs

SEEDS = int(os.environ.get("DESIGN_SEEDS", "2"))


def loaded(folder, columns, **options):
    return mlstudio.load(write_csv(folder / "simulated.csv", columns), **options)


def hits(analysis):
    found = analysis.rank()
    return {name for name, fdr in zip(found["feature"], found["fdr"], strict=True) if fdr < 0.05}


def described(analysis):
    return analysis.ask(data.described(analysis.project.data))


@pytest.mark.parametrize("disguise", [False, True])
@pytest.mark.parametrize("design", [*designs.NUISANCES, *designs.COVARIATES])
def test_a_null_has_no_hits_and_its_twin_has_the_true_ones(tmp_path, design, disguise):
    true, false, found = {f"m{at + 1}" for at in range(designs.TRUE)}, [], []
    for seed in range(SEEDS):
        random = np.random.default_rng(seed)
        null, twin = (design(random, effect) for effect in (0, 4))
        if disguise:
            null, twin = (designs.disguised(each, random) for each in (null, twin))
        false.append(len(hits(loaded(tmp_path, null))))
        found.append(len(hits(loaded(tmp_path, twin)) & true))
    assert np.mean(false) <= 1
    assert np.mean(found) >= 8


def test_random_null_designs_seldom_have_hits_and_their_intervals_hold_chance(tmp_path):
    with_hits, covered = [], []
    for seed in range(30 * SEEDS):
        design, columns = designs.at_random(np.random.default_rng(seed))
        analysis = loaded(tmp_path, columns)
        with_hits.append(bool(hits(analysis)))
        if design in designs.NUISANCES:
            low, high = analysis.evaluate().auc_interval
            covered.append(low <= 0.5 <= high)
    assert np.mean(with_hits) <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / len(with_hits))
    assert np.mean(covered) >= 0.93


@pytest.mark.parametrize(
    ("design", "units", "blocks", "covariates", "words"),
    [
        (designs.wells_in_mice_in_cages, ("mouse", "cage"), (), (), "from 24 mice in 8 cages"),
        (designs.cells_in_dishes, (), ("experiment",), (), "paired"),
        (designs.pairs, (), ("pair",), (), "23 samples from 12 pairs"),
        (designs.two_batches, (), ("site", "plate"), (), "Adjusted for “site” and “plate”"),
        (designs.drift, (), (), ("injection_order",), "“treated” against “control”"),
        (designs.age, (), (), ("age",), "Adjusted for “age”"),
    ],
)
def test_the_study_is_put_in_words(tmp_path, design, units, blocks, covariates, words):
    found = described(loaded(tmp_path, design(np.random.default_rng(0))))
    assert (found.units, found.blocks, found.covariates) == (units, blocks, covariates)
    assert words in str(found)


def test_a_covariate_is_set_beside_the_score_and_the_verdict_follows(tmp_path):
    null, twin = (designs.age(np.random.default_rng(1), effect) for effect in (0, 2))
    scores = loaded(tmp_path, null).evaluate()
    (age,) = scores.confounders
    older = null["age"][null["group"] == "treated", None] - null["age"][null["group"] == "control"]
    assert age["auc_alone"] == pytest.approx(np.mean(np.sign(older) + 1) / 2)
    assert age["auc_within"] < 0.65 < scores.auc
    assert "add nothing to “age”" in scores.verdict
    assert "holds beyond “age”" in loaded(tmp_path, twin).evaluate().verdict
    assert len(hits(loaded(tmp_path, null, covariates=[]))) > 5


def with_status(levels):
    """A status that drives both the features and the response."""
    columns = designs.sex(np.random.default_rng(0), per=6)
    is_on = columns.pop("sex") == "M"
    return {"HPV": np.array(levels)[1 * is_on], **columns}


def test_biology_is_not_taken_out(tmp_path):
    analysis = loaded(tmp_path, with_status(["neg", "pos"]))
    scores = analysis.evaluate()
    assert (len(hits(analysis)) > 10, scores.auc > 0.7) == (True, True)
    assert [each["column"] for each in scores.confounders] == ["HPV"]
    assert not any(notice.answers for notice in scores.notices)


def test_what_may_be_a_batch_or_biology_is_asked_with_both_scores(tmp_path):
    columns = with_status(["north", "south"])
    scores = loaded(tmp_path, columns).evaluate()
    assert scores.verdict.startswith("No verdict")
    either = {each["answer"]: each["auc"] for each in scores.answers}
    assert either["It is a batch"] < 0.65 < either["It is biology"] == scores.auc
    answered = loaded(tmp_path, columns, role={"HPV": "batch"}).evaluate()
    assert answered.auc == either["It is a batch"]
    assert not answered.verdict.startswith("No verdict")


def mutations(**more):
    calls = 1 * (np.random.default_rng(0).random((6, 100)) < 0.2)
    others = dict(zip(["TP53", "KRAS", "NRAS", "TET2", "FLT3", "NPM1"], calls, strict=True))
    return {"diagnosis": np.repeat(["control", "PV"], 50), **more, **others}


def test_a_ranking_hides_no_give_away_and_the_evaluation_asks(tmp_path):
    analysis = loaded(tmp_path, mutations(JAK2=np.repeat([0, 1], [51, 49])))
    assert analysis.rank()["feature"][0] == "JAK2"
    either = [each["auc"] for each in analysis.evaluate().answers]
    assert either[0] < 0.7 < 0.95 < either[1]


@pytest.mark.parametrize("name", ["KIT", "PREP", "run", "date"])
def test_a_name_alone_removes_nothing(tmp_path, name):
    marker = np.repeat([0, 1, 0, 1], [45, 5, 10, 40])
    assert hits(loaded(tmp_path, mutations(**{name: marker}))) == {name}


def test_a_genus_that_ends_in_group_is_a_feature(tmp_path):
    counts = np.random.default_rng(0).poisson([[0.4], [30]] * 30, (60, 40))
    names = [f"genus {at}{'_group' if at % 3 == 0 else ''}" for at in range(60)]
    columns = {"diet": ["a", "b"] * 20, **dict(zip(names, counts, strict=True))}
    assert loaded(tmp_path, columns).features == names


@pytest.mark.parametrize("name", ["OS_months", "time", "Follow-up (days)", "Va"])
def test_follow_up_time_is_never_a_feature(tmp_path, name):
    random = np.random.default_rng(0)
    event, end = random.exponential(40, 200), random.uniform(40, 80, 200)
    columns = {name: np.minimum(event, end).round(1) + 0.1, "death": 1 * (event < end)}
    analysis = loaded(tmp_path, columns | {f"m{at}": random.normal(size=200) for at in range(6)})
    assert (name in analysis.features, described(analysis).time) == (False, name)


@pytest.mark.parametrize(
    ("label", "spread", "left_out"),
    [("QC", 0.1, 8), ("Pool", 0.1, 8), ("QC", 1, 0), ("Pool", 1, 0)],
)
def test_qc_injections_are_no_class_but_quebec_is(tmp_path, label, spread, left_out):
    x = np.random.default_rng(0).normal(size=(30, 42)) * np.repeat([1, spread, 0.1], [32, 8, 2])
    x[:, -2:] -= 6
    classes = np.repeat(["ON", "BC", label, "blank"], [16, 16, 8, 2])
    columns = {"class": classes, **{f"m{at}": 9 + each for at, each in enumerate(x)}}
    analysis = loaded(tmp_path, columns)
    features = analysis.ask(data.dataset(analysis.project.data)).features
    blanks = analysis.ask(data.roles(analysis.project.data)).study.blanks
    assert (len(analysis.samples), len(blanks)) == (40 - left_out, 2)
    assert (features.qc is None) == (not left_out)
    assert len(loaded(tmp_path, columns, keep_controls=True).samples) == 42


def test_qc_injections_in_a_test_file_are_not_scored(command, tmp_path):
    classes = np.repeat(["case", "control", "QC"], [16, 16, 6])
    for seed in (0, 1):
        x = np.random.default_rng(seed).normal(size=(30, 38)) * np.where(classes == "QC", 0.1, 1)
        x[:8] += 3 * (classes == "case")
        columns = {"class": classes, **{f"m{at}": 9 + each for at, each in enumerate(x)}}
        write_csv(tmp_path / f"{seed}.csv", columns)
    (model,) = command("evaluate", tmp_path / "0.csv", "--test", tmp_path / "1.csv")["models"]
    assert model["auc"] == 1
    assert "QC" not in model["verdict"]


@pytest.mark.parametrize("by_class", [True, False])
def test_gaps_that_tell_the_classes_apart_are_named(tmp_path, by_class):
    random = np.random.default_rng(0)
    y, x = np.repeat([0, 1], 30), random.normal(10, 1, (40, 60))
    x[:10, random.random(60) < (0.9 * y if by_class else 0.45)] = np.nan
    columns = {"group": np.where(y, "case", "control"), **{f"m{at}": v for at, v in enumerate(x)}}
    assert ("gaps alone" in loaded(tmp_path, columns).evaluate().verdict) == by_class


def test_copies_are_found_among_whole_numbers(tmp_path):
    random = np.random.default_rng(0)
    rows = np.r_[np.arange(100), np.tile(np.arange(80, 100), 3)]
    scores = {f"q{at}": random.integers(1, 6, 100)[rows] for at in range(10)}
    analysis = loaded(tmp_path, {"group": np.where(rows < 80, "well", "ill"), **scores})
    assert analysis.ask(data.dataset(analysis.project.data)).subjects.count == 100


def test_features_chosen_in_advance_are_no_cause_for_blame(tmp_path):
    columns, chosen = designs.sex(np.random.default_rng(0), 3, width=200), ["m1", "m2", "m3", "m4"]
    assert (
        loaded(tmp_path, columns, features=chosen).evaluate().verdict.startswith("Too optimistic")
    )
    said = loaded(tmp_path, columns, features=chosen, chosen_in_advance=True)
    assert said.evaluate().verdict.startswith("Better")


def test_a_group_made_from_a_column_that_is_no_feature_is_not_circular(tmp_path):
    columns = {name: np.random.default_rng(at).normal(size=40) for at, name in enumerate("abc")}
    own = saved(tmp_path, columns, outcome="high")
    own = own.with_column(AddedColumn.selection("high", np.flatnonzero(columns["a"] > 0)))
    assert "circular" in Understood(own).notices
    assert "circular" not in Understood(own.with_role(["a"], Role.IGNORED)).notices


def test_pictures_without_batches_say_so_and_change_no_score(tmp_path):
    columns = designs.balanced_batches(np.random.default_rng(0), 3, size=6)
    plain, without = (loaded(tmp_path, columns, without_batches=on) for on in (False, True))
    classes = columns["group"] == "treated"
    follows = [
        abs(np.corrcoef(each.pca().scores[:, 0], classes)[0, 1]) for each in (plain, without)
    ]
    assert follows[0] < 0.3 < 0.8 < follows[1]
    assert "“batch” removed" in without.pca().notices[-1].text
    assert without.evaluate() == plain.evaluate()
    assert np.array_equal(without.rank()["p"], plain.rank()["p"])


@pytest.mark.parametrize(("between", "within"), [(0, 0), (3, 0), (0, 3)])
def test_a_quantity_is_tested_where_it_varies(tmp_path, between, within):
    random, subject = np.random.default_rng(0), np.arange(120) // 3
    own, visit = random.normal(size=(8, 40))[:, subject], random.normal(0, 0.5, (8, 120))
    y = 27 + random.normal(0, 2, 40)[subject] + random.normal(0, 0.2, 120)
    columns = {f"m{at}": 10 + each for at, each in enumerate(own + visit)}
    columns["outcome"] = y + between * own[0] + within * visit[0]
    analysis = loaded(tmp_path, {"subject": [f"S{each}" for each in subject], **columns})
    assert hits(analysis) == ({"m0"} if between or within else set())
    told = [notice.text for notice in corrections(analysis.project, 1, analysis.ask)]
    assert any("compares subjects" in text for text in told) == (not within)


def test_the_outcome_is_the_dose_and_not_the_culture_that_was_run_twice():
    names, culture = [f"L{at}" for at in range(24)], np.arange(24) // 2
    counts = np.random.default_rng(0).poisson(100, (40, 24))
    matrix = {"run": names, **{f"g{at}": each for at, each in enumerate(counts)}}
    sheet = {"run": names, "culture": [f"c{at}" for at in culture], "dose": 10 * (culture % 4)}
    assert mlstudio.load(matrix, samples=sheet).outcome == "dose"


@pytest.mark.parametrize("subset", [("--compare", "A,B"), ("--keep", "class=A,B")])
def test_a_subset_of_the_samples_still_has_its_qc_injections(command, tmp_path, subset):
    classes = np.repeat(["A", "B", "C", "QC"], [10, 10, 10, 6])
    noise = np.random.default_rng(0).normal(size=(60, 36))
    noise[10:, 30:] *= 0.05
    x = np.exp(np.linspace(6, 14, 60)[:, None] + 0.6 * noise)
    columns = {"class": classes, **{f"m{at}": each for at, each in enumerate(x)}}
    path = write_csv(tmp_path / "simulated.csv", columns)
    found = command("rank", path, *subset, "--most-qc-variation", "15", "--top", "60")
    assert {each["feature"] for each in found["ranking"]} == {f"m{at}" for at in range(10, 60)}
