"""Long tables, columns of groups, matrices with more than samples, and sheets of several tables."""

import io
from itertools import product

import numpy as np
import pytest
from openpyxl import Workbook

from mlstudio.core.measurement import is_undetected
from mlstudio.readers.source import load
from tests.readers.files import cells, column, lines, notice

ANALYTES = "IL6", "TNF", "CRP", "IL8", "VEGF"


def questions(loaded):
    return [each for each in loaded.notices if each.answers]


@pytest.mark.parametrize("seed", range(6))
def test_a_long_table_in_any_order_equals_its_wide_form(read, seed):
    random = np.random.default_rng(seed)
    wells = random.lognormal(size=(8, 5, 1 + seed % 3)).round(3)
    rows = [
        (f"s{s}", "ab"[s % 2], ANALYTES[a], f"W{s}.{a}.{w}", random.random(), wells[s, a, w])
        for s, a, w in np.ndindex(wells.shape)
    ]
    header, order = ("SampleID", "group", "Assay", "Well", "noise", "NPX"), random.permutation(6)
    rows = [header, *(rows[at] for at in random.permutation(len(rows)))]
    loaded = read(lines(*([row[at] for at in order] for row in rows)))
    samples = [int(name[1:]) for name in column(loaded, "SampleID")]
    found = loaded.table.values[:, [loaded.table.position(name) for name in ANALYTES]]
    assert found == pytest.approx(wells.mean(axis=2)[samples])
    assert column(loaded, "group") == ["ab"[s % 2] for s in samples]
    assert (len(loaded.table.names), loaded.measured) == (7, "logs")


@pytest.mark.parametrize("slips", [1, 4])
@pytest.mark.parametrize("place", range(3))
def test_names_retyped_in_another_case_change_no_long_table(read, place, slips):
    rows = [[f"s{s}", ("ctrl", "drug")[s % 2], a, s + len(a)] for s in range(8) for a in ANALYTES]
    clean = read(lines(("SampleID", "group", "Assay", "NPX"), *rows))
    for row in [row for row in rows if row[place] == rows[0][place]][-slips:]:
        row[place] = row[place].swapcase()
    retyped = read(lines(("SampleID", "group", "Assay", "NPX"), *rows))
    assert retyped.table.names == clean.table.names
    assert np.array_equal(retyped.table.values, clean.table.values)


def test_a_second_plate_may_spell_every_gene_in_another_case(read):
    genes = "Il1b", "Tnf", "Nos2"
    rows = [(f"s{s}", g.upper() if s > 2 else g, 20 + s) for s in range(6) for g in genes]
    assert read(lines(("Sample", "Target", "Cq"), *rows)).table.names[1:] == genes


def test_genes_that_differ_only_in_case_stay_two(read):
    genes = "Cad", "cad", "eve"
    rows = [(f"s{s}", gene, s + at) for s in range(4) for at, gene in enumerate(genes)]
    assert read(lines(("Sample", "Gene", "Value"), *rows)).table.names[1:] == genes


def test_a_sample_may_be_named_by_two_columns(read):
    grid = product(("m1", "m2", "m3"), (0, 7), ANALYTES[:2])
    loaded = read(
        lines(("animal", "day", "analyte", "value"), *((*x, i) for i, x in enumerate(grid)))
    )
    assert column(loaded, "Sample")[:3] == ["m1 0", "m1 7", "m2 0"]
    assert column(loaded, "TNF") == ["1", "3", "5", "7", "9", "11"]
    assert loaded.descriptive == {"animal", "day"}


def test_a_cell_is_undetected_only_if_all_its_wells_are(read):
    wells = iter([20, 22, "Undetermined", 35, 21, 21, "Undetermined", "Undetermined"])
    rows = [(s, g, next(wells)) for s in ("s1", "s2") for g in ("ACTB", "IL6") for _ in "ab"]
    loaded = read(lines(("Sample", "Target", "Cq"), *rows))
    assert (column(loaded, "ACTB"), column(loaded, "IL6")) == (["21", "21"], ["35", ""])
    assert is_undetected(loaded.table.values).sum() == 1
    assert loaded.measured == "ct"


@pytest.mark.parametrize(
    ("header", "second"),
    [
        (("patient", "visit", "weight"), ("pre", "post", "late")),
        (("subject", "treatment", "value"), ("drug", "placebo", "both")),
        (("id", "target", "area"), (0, 1, 2)),
    ],
)
def test_visits_and_treatments_stay_rows(read, header, second):
    rows = [(f"p{p}", x, round(np.sin(p + i), 3)) for p in range(8) for i, x in enumerate(second)]
    assert read(lines(header, *rows)).table.row_count == 24


def test_unnamed_analytes_are_known_by_their_levels_and_otherwise_asked_about(read):
    def table(step):
        rows = product(range(9), enumerate(ANALYTES))
        return lines(
            ("id", "was", "wert"),
            *((f"p{p}", x, i * step + np.sin(p * 7 + i)) for p, (i, x) in rows),
        )

    assert read(table(10)).table.row_count == 9
    (question,) = questions(unsure := read(table(0)))
    assert unsure.table.row_count == 45
    for answer, count in zip(question.answers, (45, 9), strict=True):
        answered = read(table(0), shape=answer.value)
        assert answered.table.row_count == count
        assert not questions(answered)


def test_each_part_of_a_long_table_can_be_corrected_and_one_new_sample_follows_it(read):
    header = "sample", "gene", "count", "tpm"
    text = lines(header, *((s, g, 5, 0.5) for s in ("a", "b", "c") for g in ANALYTES))
    first = read(text, values="tpm")
    assert column(first, "IL6") == ["0.5"] * 3
    assert read(text, turned=False).table.row_count == 15
    assert read(text, sample_columns=("gene",), feature_column="sample").table.row_count == 5
    assert "only “sample”" in read.refusal(text, values="fpkm")
    new = read.source(lines(header, *(("z", g, 7, 0.7) for g in ANALYTES)))
    assert cells(load(new, first))["CRP"] == ["0.7"]


def test_columns_of_unequal_length_are_groups(read):
    text = "low,high\n1.5,2.5\n1.7,2.1\n1.2,2.9\n,2.4\n,2.2\n"
    assert cells(read(text)) == {
        "Group": ["low"] * 3 + ["high"] * 5,
        "Value": ["1.5", "1.7", "1.2", "2.5", "2.1", "2.9", "2.4", "2.2"],
    }
    assert read(text, shape="plain").table.row_count == 5


def test_columns_of_one_length_are_groups_only_beside_a_control(read):
    rows = [(1.5, 1.9), (1.2, 2.2), (1.7, 1.8), (1.1, 2.4)]
    assert read(lines(("Control", "Drug"), *rows)).table.row_count == 8
    unsure = read(lines(("length", "width"), *rows))
    assert unsure.table.row_count == 4
    assert questions(unsure)


def matrix(extra, samples=("ctrl_1", "ctrl_2", "ctrl_3", "ko_1", "ko_2", "ko_3")):
    random = np.random.default_rng(1)
    x = random.lognormal(8, 1.5, (80, 1)) * random.lognormal(0, 0.2, (80, len(samples)))
    more = {name: make(x, random) for name, make in extra.items()}
    rows = np.column_stack([x, *more.values()]).round(3)
    return lines(("gene", *samples, *more), *((f"G{i}", *row) for i, row in enumerate(rows)))


@pytest.mark.parametrize(
    "make",
    [
        lambda x, random: x[:, 3:].mean(axis=1) / x[:, :3].mean(axis=1),
        lambda x, random: x[:, :3].mean(axis=1),
        lambda x, random: x.sum(axis=1),
        lambda x, random: random.integers(1000, 9000, len(x)),
        lambda x, random: random.normal(size=len(x)),
    ],
)
def test_a_column_unlike_the_samples_is_none_whatever_its_name(read, make):
    text = matrix({"Spalte": make})
    assert column(read(text), "Group") == ["ctrl"] * 3 + ["ko"] * 3
    assert read(text, not_samples=()).table.row_count == 7


def test_a_sample_far_from_the_others_is_asked_about(read):
    text = matrix({"ko_4": lambda x, random: x[:, 0] * 500})
    assert read(text).table.row_count == 7
    assert questions(read(text))[0].answers[1].value == "ko_4"
    assert not questions(left := read(text, not_samples=("ko_4",)))
    assert left.table.row_count == 6


@pytest.mark.parametrize("form", ["{s} {m}", "{m}: {s}", "{m}_{s}"])
def test_one_of_several_measures_is_read(read, form):
    samples, measures = ("wt1", "wt2", "mut1", "mut2"), ("Spectral Count", "Intensity")
    header = ["Protein", *(form.format(s=s, m=m) for m in measures for s in samples)]
    text = lines(header, *((f"P{i}x", *[i] * 4, *range(i * 900, i * 900 + 4)) for i in range(30)))
    loaded = read(text)
    assert column(loaded, "Sample") == list(samples)
    assert loaded.measured == "intensities"
    assert column(loaded, "P1x") == ["900", "901", "902", "903"]
    assert column(read(text, values="spectral count"), "P1x") == ["1"] * 4


def test_measures_under_each_feature_of_a_header_of_two_rows(read):
    top = ["", *(x for name in ANALYTES for x in (name, ""))]
    rows = [(f"s{s}", *[2.5, 100 + s] * 5) for s in range(6)]
    loaded = read(lines(top, ["Name", *["RT", "Area"] * 5], *rows))
    assert loaded.table.names[1:] == ANALYTES
    assert column(loaded, "CRP")[1] == "101"


def test_facts_above_the_samples_names(read):
    rows = [(i, 1.5, f"m{i}", "x", 10 * i, 11, 12, 13, 99) for i in range(5)]
    above = (
        ["", "", "", "Class", "a", "a", "b", "b", "a"],
        ["", "", "", "Batch", 1, 2, 1, 2, "Average"],
    )
    loaded = read(lines(*above, ["ID", "RT", "Metabolite name", "MS", *"pqrs", "a"], *rows))
    assert (column(loaded, "Class"), column(loaded, "m2")) == (
        list("aabb"),
        ["20", "11", "12", "13"],
    )


def test_a_row_of_limits_is_no_sample(read):
    rows = [(name, *np.arange(6) + i) for i, name in enumerate(["LOD", "a", "b", "c"])]
    assert column(read(lines(("sample", *"uvwxyz"), *rows)), "sample") == ["a", "b", "c"]


def test_a_sheet_on_its_side(read):
    sheet = "design,s1,s2,s3\ndiet,fat,lean,fat\nage,3,4,5\n"
    loaded = read("id,x\ns3,1.5\ns2,2.5\ns1,3.5\n", sheet)
    assert (column(loaded, "diet"), column(loaded, "age")) == (["fat", "lean", "fat"], list("543"))


@pytest.mark.parametrize(
    "text",
    [
        "Doses\nid,dose\na,1\nb,2\n\nWeights\nid,w,h\na,5,1\nb,6,2\nc,7,3\nd,8,4\n",
        "Doses:\nid,dose\na,1\nb,2\nWeights:\nid,w,h\na,5,1\nb,6,2\nc,7,3\nd,8,4\n",
        "id,dose,,id,w,h\na,1,,a,5,1\nb,2,,b,6,2\n,,,c,7,3\n,,,d,8,4\n",
    ],
)
def test_several_tables_are_a_choice(read, text):
    assert column(read(text), "w") == list("5678")
    assert notice(read(text), "tables").is_caution
    assert cells(read(text, table=1)) == {"id": ["a", "b"], "dose": ["1", "2"]}
    assert "only 2 tables" in read.refusal(text, table=3)


def test_a_workbook_opens_on_its_results(read):
    book = Workbook()
    for name in ("Amplification Data", "Results"):
        sheet = book.create_sheet(name)
        for row in [("id", name, "b"), *((f"s{i}", i, 2.5) for i in range(9))]:
            sheet.append(row)
    book.save(file := io.BytesIO())
    assert read(file.getvalue()).sheet == "Results"


@pytest.mark.parametrize(
    ("names", "groups"),
    [
        ("WT_1 WT_2 KO_1 KO_2", "WT WT KO KO"),
        ("ctrl1 ctrl2 heat1 heat2", "ctrl ctrl heat heat"),
        ("A1 A2 B1 B2", None),
        ("SRR123456 SRR123457 ERR123458 ERR123459", None),
        ("P1_1 P1_2 P2_1 P2_2", None),
    ],
)
def test_groups_come_from_names_that_leave_no_doubt(read, names, groups):
    loaded = read(matrix({}, names.split()))
    assert cells(loaded).get("Group") == (groups and groups.split())


def test_a_wide_header_may_start_like_a_comment(read):
    rows = [(f"otu{i}", *range(i, i + 200)) for i in range(30)]
    loaded = read("# From a pipeline\n" + lines(("#OTU ID", *(f"s{i}" for i in range(200))), *rows))
    assert (loaded.layout.skipped_rows, loaded.layout.header_rows) == (1, 1)
