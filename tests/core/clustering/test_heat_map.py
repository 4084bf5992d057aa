import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.stats import zscore

from mlstudio.core.clustering.heat_map import PARAMETERS, heat_map
from mlstudio.core.messages import InputError
from mlstudio.core.parameters import resolve

X = np.random.default_rng(0).normal(20, np.arange(1, 31) ** 3 / 1000, size=(12, 30))
NAMES = [f"g{number}" for number in range(30)]
ROWS = np.arange(12) * 2


def drawn(x=X, wanted=(), added=(), **fixed):
    values = resolve(PARAMETERS, tuple(fixed.items()))
    return heat_map(x, NAMES, ROWS, values, wanted, added)


def test_cells_are_the_z_scores_of_the_most_variable_features_under_their_own_names():
    found = drawn(count=5)
    features = [NAMES.index(name) for name in found.names]
    expected = zscore(X, ddof=1)[found.rows // 2][:, features].T

    assert set(features) == set(X.var(axis=0).argsort()[-5:])
    assert found.values == pytest.approx(expected, abs=1e-6)
    assert found.feature_tree.heights == pytest.approx(linkage(expected, "ward")[:, 2])
    assert found.sample_tree.heights == pytest.approx(linkage(expected.T, "ward")[:, 2])
    assert found.span[0] == -found.span[1]


def test_ranked_features_keep_their_order_when_not_clustered_and_added_ones_follow():
    found = drawn(
        wanted=["g3", "sex", "g1", "g2"], added=["g9", "g3"],
        features="ranked", count=2, cluster_features=False,
    )  # fmt: skip
    assert found.names == ("g3", "g1", "g9")
    assert len(found.left_out) == 27


def test_a_gap_stays_a_gap_and_constant_features_are_left_out_by_name():
    x = X.copy()
    x[4, 7], x[:, 0], x[:, 1] = np.nan, 0.1, np.nan
    found = drawn(x, features="all", linkage="average", distance="correlation")

    gaps = np.argwhere(np.isnan(found.values)).tolist()
    assert gaps == [[found.names.index("g7"), found.rows.tolist().index(8)]]
    assert "“g0” and “g1”" in found.notices[0].text


def test_one_feature_has_no_dendrogram_and_none_is_refused():
    assert drawn(wanted=["g4"], features="selected").feature_tree is None
    with pytest.raises(InputError, match="Choose other features"):
        drawn(wanted=["sex"], features="selected")
