import numpy as np
import pytest

from mlstudio.core.messages import InputError
from mlstudio.core.table import Role
from mlstudio.project.data import DataSettings
from mlstudio.readers.source import Source
from tests.made_up import Understood, noise, two_classes, understood
from tests.real_data import real_file

ROWS = 60


def real(name, sheet=None):
    return Understood(DataSettings(Source.of(real_file(name), sheet and real_file(sheet))))


@pytest.mark.parametrize(
    ("name", "sheet", "features", "outcome", "positive", "subjects"),
    [
        ("airway_rawcounts.csv.gz", "airway_metadata.csv", 64102, "dex", "treated", 4),
        ("golub_train.csv.gz", "golub_actual.csv", 7129, "cancer", "AML", None),
        ("cervical_mirna_counts.txt", None, 714, None, None, None),
        ("p100_phospho.gct", None, 96, "pert_type", "trt_cp", 32),
        ("metaboanalyst_ST000002.csv", None, 142, "Groups", "After", None),
        ("human_cachexia.csv", None, 63, "Muscle loss", "cachexic", 62),
        ("wheat_azodyn_semicolon.csv", None, 19, "Variété", "NF", None),
        ("gastric_cancer_nmr.xlsx", None, 149, "Class", "GC", None),
        ("breast-cancer-wisconsin.data", None, 9, "Column 11", "4", 645),
        ("parkinsons.data", None, 22, "status", "1", 32),
        ("hypothyroid.arff", None, 29, "Class", "compensated_hypothyroid", 3771),
        ("brown-selected.tab", None, 79, "function", "Ribo", None),
        ("iris.csv", None, 4, "Species", "virginica", None),
        ("USArrests.csv", None, 4, None, None, None),
        ("aSAH.csv", None, 5, "outcome", "Poor", None),
    ],
)
def test_real_files_need_no_options(name, sheet, features, outcome, positive, subjects):
    found = real(name, sheet)
    assert (len(found.features), found.outcome) == (features, outcome)
    assert (found.roles.positive, found.subjects) == (positive, subjects)


def test_bookkeeping_columns_are_not_features_but_an_island_is():
    found = real("penguins-raw.csv")
    assert found.outcome == "Species"
    assert [name for name in found.features if "(" not in name] == [
        "Island",
        "Clutch Completion",
        "Sex",
    ]
    assert len(found.features) == 9


def test_no_quantity_is_guessed_to_be_the_outcome_and_repeated_names_are_no_subjects():
    found = real("Auto.csv")
    assert (found.roles.outcome, len(found.features)) == (None, 8)
    assert found.subjects is None


@pytest.mark.parametrize(
    "numbers",
    [
        np.arange(1, ROWS + 1),
        np.r_[1:31, 1:31],
        np.arange(ROWS, 0, -1) * 3,
        np.r_[1001:1031, 2001:2031],
        np.random.default_rng(0).permutation(ROWS) + 500,
        np.cumsum(np.random.default_rng(0).integers(1, 900, ROWS)),
    ],
    ids=["running", "restarting", "falling", "in blocks", "shuffled", "with gaps"],
)
@pytest.mark.parametrize("width", [6, 80])
def test_a_numbering_is_no_feature_whatever_its_name(tmp_path, numbers, width):
    found = understood(tmp_path, {**noise(ROWS, width), "k": numbers, "group": two_classes(ROWS)})
    assert found.role["k"] is Role.ID
    assert found.subjects is None
    assert "k" in found.without("identifier").features


def test_whole_measurements_stay_features_even_when_the_file_is_sorted_by_them(tmp_path):
    random = np.random.default_rng(1)
    columns = {
        "mass": random.integers(3000, 6000, ROWS),
        "pulse": np.sort(random.integers(50, 110, ROWS)),
        "day": np.arange(ROWS),
        "cell number": random.integers(100, 900, ROWS),
        "mitotic index": random.integers(0, 40, ROWS),
    }
    found = understood(tmp_path, {**columns, **noise(ROWS), "group": two_classes(ROWS)})
    assert set(columns) <= set(found.features)
    assert not found.notices


def test_dates_remarks_and_constant_words_are_not_features(tmp_path):
    columns = {
        "when": [f"2021-03-{day % 9 + 1:02}" for day in range(ROWS)],
        "Notes": ["", "haemolysed", ""] * 20,
        "lab": ["Leiden"] * ROWS,
        "sex": ["F", "M"] * 30,
    }
    found = understood(tmp_path, {**columns, **noise(ROWS, 2), "diagnosis": two_classes(ROWS)})
    assert found.features == ["sex", "m0", "m1"]


def test_what_describes_the_samples_of_an_omics_table_is_annotation(tmp_path):
    random = np.random.default_rng(0)
    described = {
        "fate": two_classes(ROWS),
        "diet": ["a", "b"] * 30,
        "age": random.integers(20, 80, ROWS),
    }
    counts = {f"gene{number}": random.poisson(0.3, ROWS) for number in range(300)}
    found = understood(tmp_path, {**described, **counts})
    assert (found.outcome, found.features) == ("fate", list(counts))


@pytest.mark.parametrize(
    ("columns", "outcome"),
    [
        ({"sex": ["F", "M"] * 30, "relapsed": [0] * 30 + [1] * 30}, "relapsed"),
        ({"diagnosis": two_classes(ROWS), "colour": ["red", "blue"] * 30}, "diagnosis"),
        ({"fate": two_classes(ROWS), "smoking status": ["no", "yes"] * 30}, "fate"),
        ({"target": np.linspace(1, 9, ROWS), "colour": ["red", "blue"] * 30}, "target"),
        ({f"snp{n}": np.random.default_rng(n).integers(0, 3, ROWS) for n in range(9)}, None),
        ({"extra": ["present"] * 58 + ["faint", "smeared"]}, None),
    ],
)
def test_the_outcome_is_guessed_from_name_and_place(tmp_path, columns, outcome):
    assert understood(tmp_path, {**noise(ROWS), **columns}).outcome == outcome


@pytest.mark.parametrize(
    ("positive", "negative"),
    [("AD", "control"), ("M", "B"), ("responder", "non-responder"), ("ER+", "ER-"), ("KO", "WT")],
)
def test_the_finding_is_the_positive_class(tmp_path, positive, negative):
    found = understood(tmp_path, {**noise(20), "group": [positive, negative] * 10})
    assert found.roles.positive == positive


def test_with_no_outcome_the_classes_do_not_become_a_feature(tmp_path):
    found = understood(tmp_path, {**noise(ROWS, 2), "group": two_classes(ROWS)}, outcome="")
    assert (found.outcome, found.features) == (None, ["m0", "m1"])


def test_codes_can_be_read_as_a_quantity(tmp_path):
    columns = {**noise(ROWS), "grade": [1, 2, 3] * 20}
    assert understood(tmp_path, columns, outcome="grade").roles.classes == ("1", "2", "3")
    assert understood(tmp_path, columns, outcome="grade", numeric_outcome=True).roles.classes == ()


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"outcome": "gruop"}, "Did you mean “group”"),
        ({"positive": "tumor"}, "no class called “tumor”"),
        ({"outcome": "group", "batch": "group"}, "outcome and also"),
        ({"only_features": ()}, "No column is a feature"),
    ],
)
def test_impossible_choices_name_their_cause(tmp_path, choices, cause):
    with pytest.raises(InputError, match=cause):
        understood(tmp_path, {**noise(ROWS), "group": two_classes(ROWS)}, **choices)


def test_a_table_left_with_no_feature_says_why(tmp_path):
    with pytest.raises(InputError, match="“stage” alone gives the outcome away"):
        understood(tmp_path, {"stage": [1, 2] * 15, "group": ["a", "b"] * 15})
