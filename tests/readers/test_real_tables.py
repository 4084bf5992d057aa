"""Published files open, with no options, to the shapes that their sources give."""

from collections import Counter

import numpy as np
import pytest

from mlstudio.core.messages import InputError
from mlstudio.core.table import Kind
from mlstudio.readers.source import Source, load
from tests.readers.files import column, notice
from tests.real_data import real_file

# File, sheet, (samples, numeric columns, missing cells, their sum), label, class sizes.
TABLES = [
    ("airway_rawcounts.csv.gz", "airway_metadata.csv", (8, 64102, 0, 175516423), "dex", [4, 4]),
    ("featureCounts_chr22.txt", None, (6, 1378, 0, 729379), None, None),
    ("golub_train.csv.gz", "golub_actual.csv", (38, 7129, 0, 172753664), "cancer", [27, 11]),
    ("golub_independent.csv.gz", "golub_actual.csv", (34, 7129, 0, 145371311), "cancer", [20, 14]),
    ("nci60.csv.gz", None, (64, 6830, 0, 8807.237752), None, None),
    ("cervical_mirna_counts.txt", None, (58, 714, 0, 13701148), None, None),
    ("GSE285754_series_matrix.txt", None, (18, 757, 0, 6909340.48), "ev cell line", [5, 5, 8]),
    (
        "leukemia_hgu95av2.gct.gz",
        "leukemia_hgu95av2.cls",
        (48, 12564, 0, 805640589.2),
        "Class",
        [24, 24],
    ),
    ("p100_phospho.gct", None, (96, 96, 1, -16065.16718), "pert_type", [3, 93]),
    ("metaboanalyst_ST000002.csv", None, (12, 142, 0, 240313759), "Groups", [6, 6]),
    ("human_cachexia.csv", None, (77, 63, 0, 1685109.08), "Muscle loss", [47, 30]),
    ("proteinGroups_lfq.txt.gz", None, (11, 339, 2754, None), None, None),
    (
        "rwritetable_ST000291_features.csv",
        "rwritetable_ST000291_metadata.csv",
        (45, 1541, 8190, 1.612632877e12),
        "Treatment",
        [15, 15, 15],
    ),
    ("wheat_azodyn_semicolon.csv", None, (188, 19, 0, None), "Variété", [24, 44, 32, 44, 44]),
    ("hsp60_supplement_title_rows.xlsx", None, (325, 13, 681, None), "Matrix", [227, 98]),
    (
        "gastric_cancer_nmr.xlsx",
        None,
        (140, 150, 1069, 7667827.3 + 9870),
        "Class",
        [40, 43, 40, 17],
    ),
    ("breast-cancer-wisconsin.data", None, (699, 11, 16, None), "Column 11", [458, 241]),
    ("parkinsons.data", None, (195, 23, 0, None), "status", [48, 147]),
    ("penguins-raw.csv", None, (344, 7, 35, None), "Species", [152, 68, 124]),
    ("hypothyroid.arff", None, (3772, 7, 5914, None), "Class", [194, 3481, 95, 2]),
    ("brown-selected.tab", None, (186, 79, 214, -357.806), "function", [35, 30, 121]),
    ("fortessa_pbs.fcs", None, (11585, 11, 0, None), None, None),
    ("Auto.csv", None, (392, 8, 0, None), None, None),
    ("iris.csv", None, (150, 4, 0, None), "Species", [50, 50, 50]),
    ("USArrests.csv", None, (50, 4, 0, None), None, None),
    ("aSAH.csv", None, (113, 5, 0, None), "outcome", [72, 41]),
]


@pytest.mark.parametrize(
    ("name", "sheet", "shape", "label", "sizes"), TABLES, ids=[t[0] for t in TABLES]
)
def test_opens_to_its_published_shape(name, sheet, shape, label, sizes):
    loaded = load(Source.of(real_file(name), sheet and real_file(sheet)))
    table = loaded.table
    measured = [
        kind is Kind.NUMBER and name not in loaded.descriptive
        for name, kind in zip(table.names, table.kinds, strict=True)
    ]
    values = table.values[:, measured]
    assert (*values.shape, np.isnan(values).sum()) == shape[:3]
    assert shape[3] is None or np.nansum(values) == pytest.approx(shape[3])
    if label:
        assert [size for _, size in sorted(Counter(column(loaded, label)).items())] == sizes


@pytest.mark.parametrize(
    ("name", "feature", "mean"),
    [("wheat_azodyn_semicolon.csv", "Rdt", 54.73883), ("fortessa_pbs.fcs", "FSC-A", 841.73592)],
)
def test_values_have_their_published_mean(name, feature, mean):
    table = load(Source.of(real_file(name))).table
    assert table.values[:, table.position(feature)].mean() == pytest.approx(mean)


def test_samples_out_of_order_get_their_own_labels():
    loaded = load(Source.of(real_file("golub_train.csv.gz"), real_file("golub_actual.csv")))
    labels = dict(zip(column(loaded, "Sample"), column(loaded, "cancer"), strict=True))
    assert {int(name) for name, label in labels.items() if label == "AML"} == set(range(28, 39))


def test_a_series_matrix_with_no_table_is_refused_but_serves_as_a_sheet(tmp_path):
    series = real_file("GSE99709_series_matrix.txt.gz")
    with pytest.raises(InputError, match=r"12 samples.*line 79, is empty.*sample sheet"):
        load(Source.of(series))
    counts = tmp_path / "counts.csv"
    counts.write_text("gene,EV2_6,EC2_6,CV2_6\nStat3,5,60,7\nGfap,1,2,3\nMbp,900,800,850\n")
    loaded = load(Source.of(counts, series))
    assert column(loaded, "treated with") == ["Vehicle", "100ng/ul CNTF", "Vehicle"]
    assert "3 matched" in notice(loaded, "join").text


def test_a_cut_off_fcs_file_is_refused(tmp_path):
    (cut := tmp_path / "cut.fcs").write_bytes(real_file("fortessa_pbs.fcs").read_bytes()[:200_000])
    with pytest.raises(InputError, match="Export it again"):
        load(Source.of(cut))
