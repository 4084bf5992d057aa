"""Matrices of words, curves, instruments' exports, and readings that call for a question."""

from itertools import product

import numpy as np
import pytest

from mlstudio.core.measurement import is_undetected
from mlstudio.core.table import Role
from mlstudio.study.assignment import assign_roles
from mlstudio.study.roles import RoleChoices
from tests.readers.files import cells, column, lines

CALLS = np.array(["A/A", "A/B", "B/B"])


def questions(loaded):
    return [each for each in loaded.notices if each.answers]


def having(loaded, role):
    roles = assign_roles(loaded, RoleChoices()).of_column
    return [name for name, its in zip(loaded.table.names, roles, strict=True) if its is role]


@pytest.mark.parametrize("turned", [False, True])
def test_a_matrix_of_words_is_read_either_way_up_with_no_outcome(read, turned):
    random = np.random.default_rng(0)
    calls = CALLS[random.binomial(2, random.uniform(0.2, 0.8, 40), (30, 40))]
    mice, markers = [f"mouse{i}" for i in range(30)], [f"rs{i}" for i in range(40)]
    rows = [("id", *markers), *((mouse, *row) for mouse, row in zip(mice, calls, strict=True))]
    loaded = read(lines(*(zip(*rows, strict=True) if turned else rows)))
    assert (loaded.turned, column(loaded, "rs7")) == (turned, list(calls[:, 7]))
    assert (having(loaded, Role.FEATURE), having(loaded, Role.OUTCOME)) == (markers, [])


@pytest.mark.parametrize(
    ("axis", "places", "curves", "second"),
    [
        ("Time (s)", range(0, 120, 10), [f"Cell_{i}" for i in range(3)], "10"),
        ("Time", [f"{i}:30:00" for i in range(12)], [f"B{i}" for i in range(1, 9)], "1:30:00"),
        ("Time", [f"1899-12-31 {i:02}:30:00" for i in range(12)], ["wt_1", "wt_2"], "1.5 h"),
        ("Wavenumber", range(900, 780, -10), ["olive", "rape", "palm"], "890"),
    ],
)
def test_each_curve_is_a_sample(read, axis, places, curves, second):
    values = np.random.default_rng(0).normal(np.arange(len(curves)), 0.1, (12, len(curves)))
    rows = ((x, *row.round(3)) for x, row in zip(places, values, strict=True))
    loaded = read(lines((axis, *curves), *rows))
    assert column(loaded, "Sample") == curves
    assert list(map(float, column(loaded, second))) == list(values[1].round(3))


def test_one_series_of_several_measurements_stays_as_it_is(read):
    rows = ((day, 20 + day / 3, 7.1, 300 - day) for day in range(12))
    loaded = read(lines(("day", "weight", "pH", "glucose"), *rows))
    assert (loaded.turned, questions(loaded)) == (False, [])


def test_a_table_for_each_gene_gives_a_feature_each(read):
    tables = (
        lines([f"Cycling A ({gene})", "", ""], ("No.", "Name", "Ct"))
        + lines(*((well + 1, f"s{well // 2}", level + well) for well in range(8)), [",,"])
        for gene, level in (("ACTB", 15), ("IL6", 25))
    )
    loaded = read(content := "".join(tables))
    assert column(loaded, "IL6") == ["25.5", "27.5", "29.5", "31.5"]
    assert read(content, table=loaded.layout.table).table.names == ("Name", "ACTB", "IL6")
    assert read(content, table=2).table.row_count == 8


def test_a_column_that_is_the_same_for_every_measure_is_no_feature(read):
    tables = (
        lines(("DataType:", measure, "", ""), ("Sample", "IL6", "TNF", "Beads"))
        + lines(*((f"s{i}", level * i + 0.5, level / i, 90 + 7 * i % 5) for i in range(1, 9)), [])
        for measure, level in (("Median", 700), ("Result", 3))
    )
    assert having(read("".join(tables)), Role.FEATURE) == ["IL6", "TNF"]


def test_of_wells_only_the_ct_is_a_feature(read):
    rows = ((f"A{i}", ("Unknown", "NTC")[i > 8], 0.2 + i % 2, 20.5 + i) for i in range(1, 13))
    loaded = read(lines(("Well", "Task", "Threshold", "Ct"), *rows))
    assert (having(loaded, Role.FEATURE), having(loaded, Role.OUTCOME)) == (["Ct"], [])


def test_rows_about_the_features_show_which_columns_are_none(read):
    names, random = [f"L{i}x" for i in range(30)], np.random.default_rng(0)
    above = [("", "", "", *["sterol"] * 30), ("", "", "", *range(400, 430))]
    rows = [(f"s{i}", "ab"[i % 2], 9.5 + i % 3, *random.random(30).round(3)) for i in range(20)]
    remark = ("Normalization", "", "", *["By plate"] * 30)
    loaded = read(lines(("Sample", "Group", "Volume", *names), *above, *rows, remark))
    assert (loaded.table.row_count, having(loaded, Role.FEATURE)) == (20, names)


def test_targets_are_known_by_their_ct_under_any_name(read):
    wells = product(("ctrl", "drug"), (1, 2, 3), (1, 2), (("hk", 18), ("x", 30)))
    rows = ((a, b, c, gene, level + c) for a, b, c, (gene, level) in wells)
    loaded = read(lines(("treatment", "bio_rep", "tech_rep", "oligos", "Cq"), *rows))
    assert column(loaded, "x") == ["31.5"] * 6


def test_a_warning_on_a_few_wells_makes_no_new_sample(read):
    wells = list(product(range(8), ("ACTB", "IL6"), (0, 1)))
    rows = ((f"s{s}", gene, 20 + w, "NY"[s == 3 and w == 1]) for s, gene, w in wells)
    assert column(read(lines(("Sample", "Target", "CT", "MTP"), *rows)), "IL6") == ["20.5"] * 8


@pytest.mark.parametrize("change", ["remarks", "infinite"])
def test_groups_are_gathered_beside_remarks_or_with_an_infinite_cell(read, change):
    rows = [[1 + i / 7 % 1, 2 - i / 3 % 1 if i < 20 else "", ""] for i in range(30)]
    for row in rows * (change == "remarks"):
        row[2] = "checked"
    rows[0][0] = "inf" if change == "infinite" else 1
    assert read(lines(("A", "B", "Remarks"), *rows)).table.row_count == 50


@pytest.mark.parametrize("before", [(), ("Mass", "Ions", "Fill", "Grade")])
def test_a_small_matrix_is_turned_whatever_stands_beside_it(read, before):
    random, samples = np.random.default_rng(0), [f"{g}{i}" for g in "ZK" for i in range(1, 5)]
    rows = (
        (f"PC {30 + i}:1", *(700.5 + i, i % 3, i / 50, "AB"[i % 2])[: len(before)], *x, "checked")
        for i, x in enumerate(random.poisson(random.uniform(50, 9000, (30, 1)), (30, 8)))
    )
    assert column(read(lines(("name", *before, *samples, "Remarks"), *rows)), "Sample") == samples


def test_rows_named_like_features_are_asked_about(read):
    rows = [(f"ENSG{i:011}", i % 7 / 10, 900 + i, "abc"[i % 3]) for i in range(30)]
    content = lines(("query", "evalue", "bits", "verdict"), *rows)
    (question,) = questions(read(content))
    assert [(x.option, x.value) for x in question.answers][1] == ("rows", "features")
    assert not questions(read(content, turned=False))
    assert not questions(read(content, lines(("query", "arm"), *((x[0], x[3]) for x in rows))))


def test_a_plate_as_it_lies_is_asked_about(read):
    values = np.random.default_rng(0).random((8, 12)).round(3)
    rows = ((letter, *row) for letter, row in zip("ABCDEFGH", values, strict=True))
    content = lines(("", *range(1, 13)), *rows)
    assert "plate" in questions(read(content))[0].text
    assert read(content, shape="groups").table.row_count == 96


def test_a_table_of_results_is_cautioned(read):
    rows = ((f"ENSG{i:011}", i * 9.5, i * 9.7, i / 40, i / 50) for i in range(1, 30))
    loaded = read(lines(("gene", "wt", "ko", "logFC", "pvalue"), *rows))
    assert any(each.is_caution and "results" in each.text for each in loaded.notices)


def test_vcf_is_refused_by_name(read):
    assert "VCF" in read.refusal("##fileformat=VCFv4.2\n#CHROM\tPOS\n1\t5\n")


def test_mwtab_gives_its_results_with_each_factor_apart(read):
    rows = [
        ["#METABOLOMICS WORKBENCH STUDY_ID:ST0"],
        ["MS_METABOLITE_DATA_START"],
        ["Samples", "a", "b"],
        ["Factors", "Organ:Liver | Sex:F", "Organ:Heart | Sex:M"],
        ["urea", 5, 6],
        ["MS_METABOLITE_DATA_END"],
        ["metabolite_name", "index"],
        ["urea", 300],
    ]
    found = cells(read(lines(*rows, separator="\t")))
    assert list(found) == ["Sample", "Organ", "Sex", "urea"]
    assert (found["Organ"], found["urea"]) == (["Liver", "Heart"], ["5", "6"])


def test_a_row_of_words_among_the_samples_is_asked_about(read):
    rows = [(f"s{i}", i / 7, i % 5 + 0.5, 90 - i / 3) for i in range(40)]
    rows[20] = "plate 2", "mg", "mm", "count"
    content = lines(("id", "mass", "length", "spots"), *rows)
    assert questions(read(content))[0].text.startswith("Line 22 has words")
    assert not questions(read(content, shape="plain"))


def test_a_measure_under_every_name_and_values_out_of_range(read):
    rows = [(f"X{i}", *(i * 1.5 + c for c in range(6))) for i in range(1, 12)]
    rows[3] = "X4", "*0.32", "OOR <", *rows[3][3:]
    loaded = read(lines(("", *(f"IL{c}" for c in range(6))), ("Type", *["Obs Conc"] * 6), *rows))
    assert loaded.table.row_count == 11
    assert (column(loaded, "IL0")[3], is_undetected(loaded.table.values).sum()) == ("0.32", 1)


def test_samples_headed_by_their_classes_get_them_as_groups(read):
    rows = ((f"ASV{i}", *(i * 9 + c % 4 for c in range(6))) for i in range(30))
    loaded = read(lines(("", *["wet"] * 3, *["dry"] * 3), *rows))
    assert column(loaded, "Group") == ["wet"] * 3 + ["dry"] * 3


def test_compounds_with_a_mass_and_a_class_are_features(read):
    random, samples = np.random.default_rng(0), ["ya", "yb", "yc", "oa", "ob", "oc"]
    levels = random.lognormal(random.uniform(5, 15, (30, 1)), 0.2, (30, 6)).round()
    rows = ((f"c{i}", 300.5 + i, *x, ("PC", "TG")[i % 2]) for i, x in enumerate(levels))
    assert column(read(lines(("Compound", "m.z", *samples, "Class"), *rows)), "Sample") == samples


def test_a_rare_taxon_in_the_last_column_is_no_outcome(read):
    counts = np.random.default_rng(0).poisson(30, (40, 80))
    counts[:, -1] = np.arange(40) == 3
    rows = ((f"s{i}", *row) for i, row in enumerate(counts))
    assert having(read(lines(("", *(f"ASV{i}" for i in range(80))), *rows)), Role.OUTCOME) == []


def test_curves_in_long_form_are_asked_about_and_can_be_gathered(read):
    rows = ((s, r, t, t / 30 + r / 7) for s, r, t in product("ABC", (1, 2), range(0, 300, 10)))
    content = lines(("strain", "replicate", "time", "od"), *rows)
    assert questions(read(content))
    assert read(content, shape="long").table.row_count == 6


def test_a_last_sample_with_many_answers_of_yes_and_no_is_no_remark(read):
    random = np.random.default_rng(0)
    rows = (
        (*random.normal(9, 1, 20).round(2), *random.choice(["yes", "no"], 10)) for _ in range(30)
    )
    names = (*(f"m{i}" for i in range(20)), *(f"q{i}" for i in range(10)))
    assert read(lines(names, *rows)).table.row_count == 30
