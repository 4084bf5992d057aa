import tracemalloc
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.cluster.hierarchy import cophenet, is_valid_linkage, linkage
from scipy.spatial.distance import pdist, squareform

from mlstudio.core.clustering import clusters, distances, hierarchy
from mlstudio.core.clustering.choosing import within_squares
from mlstudio.core.clustering.distances import Distances, unit_rows
from mlstudio.core.clustering.hierarchy import agglomerate, divide
from mlstudio.core.clustering.methods import DISTANCES, LINKAGES
from mlstudio.core.clustering.mutual_neighbours import mutual_linkage
from mlstudio.core.clustering.tree import Tree
from mlstudio.core.messages import InputError
from tests.core.clustering.cases import grow, problem, same_partition

METRICS = {key: key for key, _ in DISTANCES} | {"manhattan": "cityblock"}
PAIRS = [
    (method, distance)
    for method, _ in LINKAGES
    for distance in (["euclidean"] if method in ("ward", "centroid") else METRICS)
]
GRIDS = arrays(int, st.tuples(st.integers(2, 25), st.integers(1, 3)), elements=st.integers(0, 3))


@pytest.mark.parametrize(("method", "distance"), PAIRS)
@pytest.mark.parametrize("many", [False, True])
def test_every_route_gives_scipys_tree(method, distance, many, monkeypatch):
    if many:
        for module, name in ((hierarchy, "_FEW"), (hierarchy, "_MANY"), (distances, "_DIRECT")):
            monkeypatch.setattr(module, name, 0)
    x = np.random.default_rng(0).normal(3, 1, size=(300, 6))
    x[100:110] = x[0]
    ours, plain = agglomerate(x, method, distance), linkage(x, method, METRICS[distance])

    assert ours[:, 2] == pytest.approx(plain[:, 2], abs=1e-6)
    assert np.allclose(cophenet(ours), cophenet(plain), atol=1e-6)


@pytest.mark.parametrize("distance", METRICS)
def test_distances_in_blocks_are_scipys(distance, monkeypatch):
    monkeypatch.setattr(distances, "_BLOCK_CELLS", 1)
    monkeypatch.setattr(distances, "_DIRECT", 0)
    x = np.random.default_rng(0).normal(50, 1, size=(150, 9))
    assert np.allclose(Distances(x, distance).condensed(), pdist(x, METRICS[distance]))


@settings(max_examples=80, deadline=None, derandomize=True)
@given(GRIDS)
def test_mutual_neighbours_survive_ties_and_repeats(grid):
    x = grid.astype(float)
    ward = mutual_linkage(x, ward=True)
    average = mutual_linkage(unit_rows(x + 1, "cosine"), ward=False)

    assert is_valid_linkage(ward)
    assert is_valid_linkage(average)
    # Each of Ward's merges adds half its squared height to the sum of squares.
    assert (ward[:, 2] ** 2).sum() / 2 == pytest.approx(within_squares(x, np.zeros(len(x))))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(GRIDS, st.sampled_from([key for key, _ in LINKAGES] + ["divisive"]))
def test_a_cut_gives_k_unbroken_runs_of_leaves_and_splits_one_cluster(grid, method):
    assume(len(np.unique(grid, axis=0)) > 1)
    tree = grow(grid, method) if method == "divisive" else grow(grid, linkage=method)
    for k in range(2, len(grid) + 1):
        labels, before = tree.cut(k), tree.cut(k - 1)
        assert set(labels) == set(range(k))
        assert np.count_nonzero(np.diff(labels[tree.order])) == k - 1
        assert set(labels[labels != before]) == {k - 1}


def test_the_cut_line_and_the_count_agree():
    tree = grow(np.random.default_rng(0).normal(size=(30, 3)))
    assert [tree.count_at(tree.cut_height(k)) for k in range(1, 31)] == list(range(1, 31))


def test_an_inversion_is_named_and_cut_in_merge_order():
    x = [[0, 0], [1, 0], [0.5, 0.9]]
    tree = grow(x, linkage="centroid")
    found = clusters.cut(tree, problem(x).survey, 2)

    assert tree.heights == pytest.approx([1, 0.9])
    assert found.labels.tolist() == [0, 0, 1]
    assert [notice.kind for notice in found.notices] == ["inversions"]


def test_a_cut_through_tied_merges_says_so():
    x = np.arange(6)[:, None]
    found = clusters.cut(grow(x, linkage="single"), problem(x).survey, 3)

    assert len(set(found.labels)) == 3
    assert [notice.kind for notice in found.notices] == ["tied-merges"]


def plain_diana(table, k):
    groups = [list(range(len(table)))]
    while len(groups) < k:
        groups.sort(key=lambda group: table[np.ix_(group, group)].max())
        rest, splinter = groups.pop(), []
        while len(rest) > 1:
            pulls = [
                table[i, rest].sum() / (len(rest) - 1) - table[i, splinter or [i]].mean()
                for i in rest
            ]
            if max(pulls) <= 0:
                break
            splinter.append(rest.pop(int(np.argmax(pulls))))
        groups += [rest, splinter]
    return [next(n for n, group in enumerate(groups) if i in group) for i in range(len(table))]


@pytest.mark.parametrize("distance", METRICS)
def test_divisive_clustering_is_diana(distance):
    x = np.random.default_rng(2).normal(size=(40, 4))
    table = squareform(pdist(x, METRICS[distance]))
    tree = Tree.of(divide(x, distance), x[:, 0])

    assert tree.heights[-1] == pytest.approx(table.max())
    assert all(same_partition(tree.cut(k), plain_diana(table, k)) for k in (2, 5, 17))


def test_a_constant_point_is_named_under_correlation():
    with pytest.raises(InputError, match=r"point 1.*all the same.*Euclidean"):
        grow([[1, 2, 3], [0.1, 0.1, 0.1], [3, 1, 2]], linkage="average", distance="correlation")


def test_a_matrix_that_would_not_fit_is_refused_with_a_method_that_does(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=4e9))
    with pytest.raises(InputError, match=r"about 10 GB.*3\.2 GB.*Ward"):
        agglomerate(np.zeros((50_000, 2)), "complete", "euclidean")


def test_too_many_points_are_refused_at_once():
    with pytest.raises(InputError, match=r"would take too long.*limit is 100,000.*Use k-means"):
        agglomerate(np.zeros((100_001, 2)), "ward", "euclidean")
    with pytest.raises(InputError, match=r"limit is 5,000.*Ward"):
        divide(np.zeros((5_001, 2)), "euclidean")


def test_the_distances_are_held_only_once():
    x = np.random.default_rng(0).normal(size=(3000, 2))
    tracemalloc.start()
    agglomerate(x, "complete", "euclidean")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.6 * 4 * len(x) ** 2


def test_a_wide_tables_tree_is_the_same_in_its_row_space(monkeypatch):
    monkeypatch.setattr(clusters, "_MANY_CELLS", 0)
    x = np.random.default_rng(0).normal(3, 1, size=(30, 200))
    assert grow(x, linkage="average").heights == pytest.approx(linkage(x, "average")[:, 2])
