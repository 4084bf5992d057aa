import numpy as np
import pytest
from sklearn.cluster import SpectralClustering
from sklearn.datasets import make_circles
from sklearn.metrics import adjusted_rand_score

from mlstudio.core.clustering import spectral as module
from mlstudio.core.clustering.spectral import spectral
from tests.core.clustering.cases import blobs, same_partition


@pytest.mark.parametrize("repeats", [1, 12])
def test_rings_come_apart_however_often_each_point_is_repeated(repeats):
    x, truth = make_circles(300, noise=0.05, factor=0.4, random_state=0)
    labels, _ = spectral(x.repeat(repeats, axis=0), 2, None, 1)
    assert same_partition(labels, truth.repeat(repeats))


@pytest.mark.parametrize("size", [60, 250])
def test_touching_clusters_come_out_as_in_scikit_learn(size):
    x, _ = blobs([size] * 3, width=3, apart=3.2)
    plain = SpectralClustering(3, affinity="nearest_neighbors", random_state=0).fit_predict(x)
    assert adjusted_rand_score(spectral(x, 3, None, 1)[0], plain) > 0.93


def test_a_far_cluster_and_two_that_touch_are_all_found():
    x, truth = blobs([250] * 3, width=3, apart=4)
    x[truth == 2] += 100
    assert adjusted_rand_score(spectral(x, 3, None, 1)[0], truth) > 0.95


def test_more_pieces_than_clusters_join_the_nearest_and_say_so():
    x, truth = blobs([30] * 3, width=3, apart=30)
    x[truth == 2] += 300
    labels, notices = spectral(x, 2, None, 1)

    assert same_partition(labels, truth == 2)
    assert [notice.kind for notice in notices] == ["disconnected"]


@pytest.mark.parametrize("tree_width", [0, 2])
def test_points_beyond_the_sample_follow_their_nearest_one(monkeypatch, tree_width):
    monkeypatch.setattr(module, "_TREE_WIDTH", tree_width)
    monkeypatch.setattr(module, "_AT_ONCE", 700)
    monkeypatch.setattr(module, "SAMPLE", 300)
    x, truth = make_circles(2000, noise=0.03, factor=0.3, random_state=0)
    labels, notices = spectral(x, 2, None, 1)

    assert same_partition(labels, truth)
    assert [notice.kind for notice in notices] == ["sampled"]


def test_every_point_can_have_its_own_cluster():
    assert sorted(spectral(np.eye(3) * [1, 2, 3], 3, None, 1)[0]) == [0, 1, 2]


def test_repeats_are_found_as_by_sorting_the_rows():
    x = np.random.default_rng(0).integers(-1, 2, (500, 5)) * [1, -1, 0.5, 2.0, 1e9]
    first, kinds = module._distinct(x)
    assert same_partition(kinds, np.unique(x + 0.0, axis=0, return_inverse=True)[1].ravel())
    assert (x[first[kinds]] == x).all()
