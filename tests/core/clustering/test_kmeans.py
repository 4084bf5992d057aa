import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans as PlainKMeans

from mlstudio.core.clustering import clusters, kmeans
from mlstudio.core.clustering.choosing import within_squares
from mlstudio.core.clustering.history import Move
from mlstudio.core.clustering.kmeans import KMeans
from mlstudio.core.clustering.methods import METHODS
from mlstudio.core.clustering.restarts import SAMPLE
from mlstudio.core.messages import InputError
from mlstudio.core.work import working
from tests.core.clustering.cases import blobs, iterate, problem, same_partition, values


def placed(x, centres, key="kmeans", **fixed):
    chosen = values(key, k=len(centres), **fixed)
    return clusters.from_placed(problem(x), METHODS[key], chosen, centres)


def test_half_steps_follow_a_case_worked_by_hand():
    history = placed([[0, 0], [2, 0], [10, 0], [12, 0]], [(0, 0), (2, 0)]).history

    start, assign, move = Move.START, Move.ASSIGN, Move.MOVE
    assert [f.action for f in history.frames] == [start, assign, move, assign, move, assign]
    assert [f.objective for f in history.frames[1:]] == pytest.approx([164, 56, 24, 4, 4])
    assert history.labels(0).tolist() == [-1] * 4
    assert history.labels(2).tolist() == [0, 1, 1, 1]
    assert history.labels(3).tolist() == [0, 0, 1, 1]
    assert history.frames[2].centres == pytest.approx(np.array([[0, 0], [8, 0]]))


def test_the_half_steps_end_where_scikit_learn_does():
    x = np.random.default_rng(0).normal(size=(400, 5))
    ours = KMeans(6, polish=False).run(x, x[:6])
    plain = PlainKMeans(6, init=x[:6], n_init=1, tol=0).fit(x)

    assert ours.labels.tolist() == plain.labels_.tolist()
    assert ours.objective == pytest.approx(plain.inertia_)


def test_wide_data_is_clustered_in_its_row_space_and_drawn_at_its_means():
    x, truth = blobs([12, 9, 7], width=300, apart=25)
    found = iterate(x + 1e6)
    last, drawn = found.history.frames[-1], problem(x).survey.plane.coordinates

    assert found.labels.tolist() == truth.tolist()
    assert last.objective == pytest.approx(within_squares(x, truth))
    means = [drawn[truth == cluster].mean(axis=0) for cluster in range(3)]
    assert last.centres == pytest.approx(np.array(means), abs=1e-6)


@pytest.mark.parametrize("narrow", [0, 100])
def test_no_single_move_helps_after_polishing(monkeypatch, narrow):
    monkeypatch.setattr(kmeans, "_NARROW", narrow)
    x = np.random.default_rng(1).normal(size=(20, 60))
    labels = iterate(x, restarts=1).labels
    moved = (np.where(np.arange(20) == i, c, labels) for i in range(20) for c in range(3))

    assert min(within_squares(x, other) for other in moved) >= within_squares(x, labels) - 1e-9


def test_restarts_reach_local_optima_and_any_of_them_can_be_followed():
    x, _ = blobs([20] * 5, width=5)
    points, chosen = problem(x), values("kmeans", k=5, start="random")
    tried = clusters.restarts(points, METHODS["kmeans"], chosen, 1)
    worst = int(tried.objectives.argmax())
    followed = clusters.from_restart(points, METHODS["kmeans"], chosen, tried, worst)

    assert tried.objectives[worst] > 1.5 * tried.objectives[tried.best]
    assert within_squares(x, followed.labels) == pytest.approx(tried.objectives[worst])


def test_a_centroid_placed_far_from_every_point_still_gets_a_cluster():
    x, truth = blobs([20, 20, 20])
    assert same_partition(placed(x, [(0, 0), (90, 90), (90, 90)]).labels, truth)


def test_medians_ignore_an_outlier():
    x = [[0, 0], [1, 1], [2, 2], [20, 0], [21, 1], [22, 15]]
    last = iterate(x, "kmedians", k=2).history.frames[-1]

    assert sorted(last.centres.round(9).tolist()) == [[1, 1], [21, 1]]
    assert last.objective == pytest.approx(4 + 2 + 15)


def test_a_tall_table_is_as_tight_as_with_scikit_learn_and_keeps_only_changes():
    x, _ = blobs([SAMPLE, SAMPLE // 2, SAMPLE // 2], width=4, apart=2)
    found = iterate(x, k=5)

    plain = PlainKMeans(5, n_init=5, random_state=0).fit(x)
    assert within_squares(x, found.labels) < 1.005 * plain.inertia_
    assert sum(len(frame.changed) for frame in found.history.frames) < 2 * len(x)


@pytest.mark.parametrize("seed", range(3))
def test_a_few_far_points_of_a_tall_table_are_not_lost_to_sampling(seed):
    x, truth = blobs([5 * SAMPLE, 5 * SAMPLE, 2], width=3)
    x[-2:] += 3000
    assert same_partition(iterate(x, seed=seed).labels, truth)


def test_more_clusters_than_different_points_are_refused():
    with pytest.raises(InputError, match=r"2 different samples .*repeats.* 2 or fewer"):
        iterate([[0, 0], [-0.0, 0], [1, 1], [1, 1]])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    arrays(int, st.tuples(st.integers(2, 14), st.integers(1, 16)), elements=st.integers(0, 2)),
    st.integers(1, 6),
    st.sampled_from(["kmeans", "kmedians"]),
    st.sampled_from(["random", "kmeans++"]),
)
def test_with_repeats_and_ties_the_objective_falls_and_no_cluster_is_empty(x, k, key, start):
    assume(len(np.unique(x, axis=0)) >= max(k, 2))
    found = iterate(x / 10, key, k=k, start=start, restarts=2)

    assert found.sizes.all()
    assert not found.notices
    assert (np.diff([frame.objective for frame in found.history.frames[1:]]) <= 1e-9).all()


def test_repeats_do_not_go_to_and_fro_between_centres_that_coincide():
    for seed in range(40):
        x = np.random.default_rng(seed).integers(0, 3, (4, 12))[[0, 1, 1, 1, 1, 2, 3]] / 10
        assert not iterate(x, "kmeans", k=4, start="random", restarts=1).notices


@pytest.mark.parametrize("shape", [(301, 4), (41, 250)])
def test_medians_in_blocks_and_on_threads_follow_the_plain_half_steps(monkeypatch, shape):
    for name, value in (("_BLOCK", 16), ("SAMPLE", 0), ("FEW", 1000)):
        monkeypatch.setattr(kmeans, name, value)
    monkeypatch.setattr("mlstudio.core.columns._STRIP_CELLS", 100)
    x = np.random.default_rng(0).normal(size=shape)
    with working(lambda progress: None):
        run = KMeans(4, medians=True).run(x, centres := x[:4])
    for _ in range(50):
        labels = cdist(x, centres, "cityblock").argmin(axis=1)
        centres = np.array([np.median(x[labels == each], axis=0) for each in range(4)])
    assert run.end == pytest.approx(centres)
    assert run.objective == pytest.approx(np.abs(x - centres[labels]).sum())
