import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score, silhouette_samples

from mlstudio.core.clustering import choosing, distances
from mlstudio.core.clustering.choosing import silhouettes
from mlstudio.core.clustering.comparison import ColumnGroups, column_groups, compare
from mlstudio.core.clustering.methods import METHODS, Hierarchical
from mlstudio.core.messages import InputError
from mlstudio.core.table import Kind, Table, Texts
from tests.core.clustering.cases import blobs, grow, problem, values


@pytest.mark.parametrize("distance", ["euclidean", "manhattan", "correlation", "cosine"])
def test_silhouettes_from_one_pass_are_scikit_learns(distance, monkeypatch):
    monkeypatch.setattr(distances, "_BLOCK_CELLS", 1)
    monkeypatch.setattr(distances, "_DIRECT", 0)
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 5))
    labelings = [rng.integers(2, size=200), np.r_[9, rng.integers(4, size=199)]]

    for ours, labels in zip(silhouettes(x, labelings, distance), labelings, strict=True):
        assert ours == pytest.approx(silhouette_samples(x, labels, metric=distance))


@pytest.mark.parametrize("key", METHODS)
def test_the_sweep_finds_four_clusters_with_every_method(key):
    x, _ = blobs([30] * 4, width=4, apart=12)
    tree = grow(x, key) if isinstance(METHODS[key], Hierarchical) else None
    sweep = choosing.sweep(problem(x), METHODS[key], values(key), tree, 6, 1)

    assert sweep.best == 4
    assert (np.diff(sweep.values[:4]) < 0).all()


def test_the_sweep_stops_at_the_number_of_different_points():
    x = np.repeat(np.eye(3), 5, axis=0)
    assert (
        len(choosing.sweep(problem(x), METHODS["kmeans"], values("kmeans"), None, 8, 1).values) == 3
    )


@pytest.mark.parametrize("seed", range(5))
def test_adjusted_rand_is_scikit_learns_over_the_samples_with_a_group(seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(4, size=80)
    codes = np.where(rng.random(80) < 0.5, labels % 3, rng.integers(-1, 3, size=80))
    found = compare(labels, 4, ColumnGroups("group", codes, ("a", "b", "c")))

    assert found.counts[1, 2] == ((codes == 1) & (labels == 2)).sum()
    plain = adjusted_rand_score(codes[codes >= 0], labels[codes >= 0])
    assert found.adjusted_rand == pytest.approx(plain)


def test_any_column_becomes_groups():
    rows = np.arange(400)
    cells = np.column_stack([rows + 1, rows % 2 * 10, rows]).astype(float)
    cells[0, 1] = np.nan
    kinds = (Kind.NUMBER, Kind.NUMBER, Kind.TEXT)
    table = Table(("age", "dose", "name"), kinds, cells, {2: Texts.of(map(str, rows))})

    ages = column_groups(table, rows, "age")
    assert ages.levels == ("1 to 100", "101 to 200", "201 to 300", "301 to 400")
    doses = column_groups(table, rows[:3], "dose")
    assert (doses.levels, doses.codes.tolist()) == (("0", "10"), [-1, 1, 0])
    with pytest.raises(InputError, match="400 different values"):
        column_groups(table, rows, "name")
