from dataclasses import replace

import pytest

from mlstudio.readers.groups import Groups, naming
from mlstudio.readers.source import load
from tests.readers.files import column, lines, notice


def table(*names):
    return lines(["sample", "x", "y"], *([name, i + 0.5, 90.5 - i] for i, name in enumerate(names)))


def test_the_best_matching_column_is_the_id_and_everyone_is_accounted_for(read):
    sheet = "no,lab,tube,diet\n1,q,m_3,c\n2,r,m_1,a\n3,s,M-02,b\n4,t,moose_4,d\n5,u,other,e\n"
    source = read.source(table("m_1", "m_2", "m_3", "mouse_4"), sheet)
    report = (loaded := load(source)).join
    assert column(loaded, "diet") == ["a", "b", "c", ""]
    assert (report.columns, report.matched) == (("sample", "tube"), 2)
    assert (report.near, report.unmatched) == ((("m_2", "M-02"),), (("mouse_4", "moose_4"),))
    assert report.unused == ("moose_4", "other")
    assert "1 did not (“mouse_4”)" in notice(loaded, "join-incomplete").text
    assert column(load(replace(source, aliases=report.unmatched)), "diet")[3] == "d"


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (["X1.a", "X2.b"], ["1-a", "2-b"]),
        (["/runs/wt1.sorted.bam", "/runs/ko1.sorted.bam"], ["wt1", "ko1"]),
        (["Intensity A1", "Intensity B2"], ["A1", "B2"]),
        (["007", "012"], ["7", "12"]),
        (["1-11", "11-1"], ["1_11", "11_1"]),
    ],
)
def test_other_spellings_of_an_id_are_joined(read, ours, theirs):
    sheet = lines(["id", "diet"], [theirs[1], "b"], [theirs[0], "a"])
    assert column(read(table(*ours), sheet), "diet") == ["a", "b"]


@pytest.mark.parametrize(
    "sheet",
    [
        "diet\na\na\nb\nb\n",
        "a\na\nb\nb\n",
        '"","x"\n"1","a"\n"2","a"\n"3","b"\n"4","b"\n',
        "a,a,b,b\n",
    ],
)
def test_labels_with_no_ids_are_joined_by_order(read, sheet):
    loaded = read(table("w", "x", "y", "z"), sheet)
    (outcome,) = (name for name, role in loaded.declared.items() if role == "outcome")
    assert column(loaded, outcome) == ["a", "a", "b", "b"]


def test_labels_that_all_differ_are_joined_by_order_too(read):
    assert column(read(table("w", "x", "y"), "tissue\nliver\nlung\nskin\n"), "tissue")[2] == "skin"


def test_a_sheet_of_patients_describes_each_of_their_samples(read):
    visits = "visit,patient,x\nv1,ann,1.5\nv2,ann,2.5\nv3,bob,3.5\nv4,bob,4.5\n"
    assert column(read(visits, "patient,arm\nbob,b\nann,a\n"), "arm") == list("aabb")


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("diet\na\na\nb\nb\n", "4 rows for 3 samples"),
        ("id,diet\nplant_1,a\nplant_2,a\nplant_3,b\n", "No column"),
        ('"","id","diet"\n"1","k","a"\n"2","l","a"\n"3","n","b"\n', "No column"),
        ("id,diet\nm_1,a\nm_2,a\nm_3,b\nm_4,b\nm_5,b\nm_1,b\n", "“m_1” twice"),
        ("id,diet\nm_1,a\nm_1,b\nm_2,b\n", "“m_1” twice"),
    ],
)
def test_a_sheet_that_does_not_fit_is_refused(read, sheet, cause):
    assert cause in read.refusal(table("m_1", "m_2", "m_3"), sheet)


@pytest.mark.parametrize(
    ("names", "groups"),
    [
        ("N1 N2 T1 T2", "N N T T"),
        ("1_wt 2_wt 1_ko 2_ko", "wt wt ko ko"),
        ("exp_IL6_a exp_IL6_b exp_IL10_a exp_IL10_b", "exp_IL6 exp_IL6 exp_IL10 exp_IL10"),
    ],
)
def test_the_likeliest_part_of_the_names_gives_the_groups(read, names, groups):
    source = read.source(table(*names.split()))
    part, _ = naming(load(source)).parts[0]
    assert column(load(replace(source, groups=Groups(part=part))), "Group") == groups.split()


def test_typed_groups_become_the_outcome(read):
    groups = Groups("Diet", typed=(("a", "fat"), ("b", "Fat"), ("c", "lean")))
    loaded = load(replace(read.source(table("a", "b", "c", "d")), groups=groups))
    assert (column(loaded, "Diet"), loaded.declared["Diet"]) == (
        ["fat", "fat", "lean", ""],
        "outcome",
    )
