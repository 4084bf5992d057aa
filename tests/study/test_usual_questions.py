"""Simulated studies whose usual analysis needs no option."""

import numpy as np
import pytest
from scipy import stats

import mlstudio

Y = np.repeat([0, 1], 12)


def hits(analysis, **options):
    found = analysis.rank(**options)
    return {name for name, fdr in zip(found["feature"], found["fdr"], strict=True) if fdr < 0.05}


def effect(analysis, name):
    found = analysis.rank()
    return found["effect"][list(found["feature"]).index(name)]


def qpcr(genes=6, references=("GAPDH", "Ct_Actb"), seed=0):
    """The treated samples hold a third of the RNA, and four times as much of the first gene."""
    random = np.random.default_rng(seed)
    late = random.normal(0, 0.5, 24) + 1.6 * Y
    columns = {f"Ct_g{at}x": random.normal(22 + at % 9, 0.4, 24) + late for at in range(genes)}
    columns["Ct_g0x"] -= 2 * Y
    columns |= {name: random.normal(18, 0.1, 24) + late for name in references}
    return {"group": np.where(Y, "treated", "control"), **columns}


def test_ct_values_are_set_against_their_references():
    analysis = mlstudio.load(columns := qpcr())
    delta = columns["Ct_g0x"] - (columns["GAPDH"] + columns["Ct_Actb"]) / 2
    assert hits(analysis) == {"Ct_g0x"}
    assert effect(analysis, "Ct_g0x") == pytest.approx(delta[:12].mean() - delta[12:].mean())
    np.testing.assert_allclose(analysis.prepared_values()["Ct_g0x"], delta)
    assert len(hits(mlstudio.load(columns, transform="none"))) >= 7
    assert not hits(mlstudio.load(columns, features=["Ct_g1x", "Ct_g2x"]))


def test_new_samples_with_less_rna_get_the_same_scores():
    analysis, new = mlstudio.load(qpcr(), features=["Ct_g0x", "Ct_g1x"]), qpcr(seed=1)
    less = {name: its + 1 for name, its in new.items() if name != "group"}
    np.testing.assert_allclose(*(analysis.predict(each).scores["treated"] for each in (new, less)))


def test_a_reference_that_responds_is_a_finding():
    columns = qpcr(references=("GAPDH", "ACTB", "TBP", "B2M"))
    columns["B2M"] -= 2 * Y
    assert hits(mlstudio.load(columns)) == {"Ct_g0x", "B2M"}


def test_without_references_the_steadiest_genes_stand_in_or_else_a_caution_does():
    assert hits(mlstudio.load(qpcr(30, ()))) == {"Ct_g0x"}
    assert "No reference gene is recognised" in str(mlstudio.load(qpcr(3, ())))


def test_a_calculated_difference_is_not_normalised_again():
    analysis = mlstudio.load(columns := qpcr(), derive={"d": "Ct_g1x - GAPDH"})
    found = analysis.prepared_values()["d"]
    np.testing.assert_allclose(found, columns["Ct_g1x"] - columns["GAPDH"])


@pytest.mark.parametrize("failed", [np.nan, 40])
def test_a_sample_whose_reference_failed_is_left_out_and_the_rest_keep_theirs(failed):
    columns = {name: its[8:16] for name, its in qpcr(2, ("GAPDH",)).items()}
    columns["GAPDH"][1] = failed
    analysis, delta = mlstudio.load(columns), columns["Ct_g0x"] - columns["GAPDH"]
    delta[1] = np.nan
    np.testing.assert_allclose(analysis.prepared_values()["Ct_g0x"], delta)
    assert hits(analysis) == {"Ct_g0x"}
    assert "1 sample with no reference" in str(analysis)


def test_two_genes_do_not_stand_in_for_a_reference_that_mostly_failed():
    columns = qpcr(2, ("GAPDH",))
    columns["GAPDH"][4:20] = np.nan
    np.testing.assert_allclose(
        mlstudio.load(columns).prepared_values()["Ct_g0x"], columns["Ct_g0x"]
    )


def test_an_empty_cell_of_an_early_gene_or_another_measure_is_no_limit_of_detection():
    columns = qpcr() | {"CRP": np.linspace(0.5, 90, 24)[::-1]}
    columns["Ct_g1x"] -= 2 * Y
    columns["Ct_g1x"][20] = columns["CRP"][21] = np.nan
    analysis = mlstudio.load(columns)
    assert effect(analysis, "Ct_g1x") == pytest.approx(2, abs=0.3)
    assert [np.isnan(analysis.prepared_values()[n]).sum() for n in ("Ct_g1x", "CRP")] == [1, 1]


def test_another_measure_among_ct_values_is_tested_but_has_no_fold_change():
    analysis = mlstudio.load(qpcr() | {"CRP": 30 + 40 * Y + np.linspace(0, 9, 24)})
    assert "CRP" in hits(analysis)
    assert np.isnan(effect(analysis, "CRP"))
    assert effect(analysis, "Ct_g0x") == pytest.approx(2, abs=0.4)


def test_a_gene_with_one_stray_value_is_normalised_like_the_others():
    columns = qpcr(references=("GAPDH",))
    columns["Ct_g2x"][3] = 2.4
    found = mlstudio.load(columns).prepared_values()["Ct_g2x"]
    np.testing.assert_allclose(found, columns["Ct_g2x"] - columns["GAPDH"])


def trial(arms, times, outcome="group"):
    """The first marker rises in one arm, and the second differs from the start."""
    random, patients = np.random.default_rng(0), np.repeat(np.arange(24), 2)
    y, is_later = Y[patients], np.tile([0, 1], 24)
    x = 10 + random.normal(0, 1, (24, 4))[patients] + random.normal(0, 0.3, (48, 4))
    x += np.c_[y * is_later, 3 * y, is_later, 0 * y]
    described = {"patient": [f"P{at}" for at in patients], outcome: np.take(arms, y)}
    return described | {"visit": np.take(times, is_later), **dict(zip("abcd", x.T, strict=True))}


@pytest.mark.parametrize(
    ("arms", "times"),
    [(("placebo", "drug"), (1, 2)), (("A", "B"), ("pre", "post")), (("A", "B"), ("0 h", "12 h"))],
)
def test_a_trial_compares_the_arms_changes(arms, times):
    analysis = mlstudio.load(columns := trial(arms, times))
    changes = columns["a"][1::2] - columns["a"][::2]
    found = analysis.rank()
    assert (hits(analysis), found["feature"][0]) == ({"a"}, "a")
    assert found["effect"][0] == pytest.approx(changes[12:].mean() - changes[:12].mean())
    assert found["p"][0] == pytest.approx(stats.ttest_ind(changes[12:], changes[:12]).pvalue)
    assert "change over “visit”" in str(analysis.study)
    assert "b" in hits(analysis, interaction="") & hits(analysis, score="welch")


def test_cases_that_were_seen_twice_are_no_trial():
    assert "b" in hits(mlstudio.load(trial(("healthy", "disease"), (0, 12))))


def test_visits_without_a_baseline_compare_the_arms_themselves():
    assert "b" in hits(mlstudio.load(trial(("chow", "HFD"), ("week 4", "week 8"), "diet")))


def test_an_arm_that_was_seen_once_has_no_change():
    columns = trial(("placebo", "drug"), ("pre", "post"))
    kept = np.r_[1:20:2, 24:48]
    assert "b" in hits(mlstudio.load({name: np.take(its, kept) for name, its in columns.items()}))


def test_a_death_and_its_cause_come_after_any_outcome():
    random = np.random.default_rng(0)
    is_ill = random.random(200) < 0.5
    is_dead = random.random(200) < 0.1 + 0.4 * is_ill
    columns = {
        "weight": random.normal(70, 9, 200),
        "at 10 y": np.where(is_dead, "dead", "alive"),
        "how": np.where(is_dead, random.choice(["heart", "lung"], 200), ""),
        "father": np.where(random.random(200) < 0.1 + 0.4 * is_ill, "dead", "alive"),
        "diagnosis": np.where(is_ill, "ill", "well"),
    }
    assert list(mlstudio.load(columns).features) == ["weight", "father"]


@pytest.mark.parametrize(("drift", "own", "is_paired"), [(0.15, 0, False), (0, 1, True)])
@pytest.mark.parametrize("name", ["S{number}{letter}", "run.{number}"])
def test_numbers_pair_samples_only_if_they_are_alike_beyond_their_order(
    drift, own, is_paired, name
):
    random, numbers = np.random.default_rng(0), np.tile(np.arange(12), 2)
    x = 10 + random.normal(size=(24, 80)) + own * random.normal(size=(12, 80))[numbers]
    x += drift * np.outer(numbers, random.normal(size=80))
    ids = [name.format(number=at + 1, letter="AB"[y]) for at, y in zip(numbers, Y, strict=True)]
    columns = {"ID": ids, "group": np.take(["a", "b"], Y)}
    analysis = mlstudio.load(columns | {f"m{at}x": its for at, its in enumerate(x.T)})
    assert ("paired" in str(analysis.study)) == is_paired


@pytest.mark.parametrize(
    "classes",
    [
        ("chow", "HFD"),
        ("watered", "drought"),
        ("unprimed", "primed"),
        ("day 7", "day 14"),
        ("siRNA", "LPS + siRNA"),
    ],
)
def test_the_reference_is_not_the_positive_class(classes):
    analysis = mlstudio.load({"group": np.take(classes, Y), "x": np.sin(np.arange(24))})
    assert f"“{classes[1]}” against “{classes[0]}”" in str(analysis.study)


def test_new_samples_need_only_the_selected_genes_and_a_reference_that_worked():
    model, new = mlstudio.load(qpcr()).with_model(select="anova:1"), qpcr(seed=1)
    few = {name: new[name].copy() for name in ("Ct_g0x", "GAPDH", "Ct_Actb")}
    np.testing.assert_allclose(*(model.predict(each).scores["treated"] for each in (new, few)))
    few["GAPDH"][0], few["Ct_Actb"][0] = np.nan, 40
    assert model.predict(few).unlike[0]
    with pytest.raises(mlstudio.InputError, match="GAPDH"):
        model.predict({"Ct_g0x": new["Ct_g0x"]})
