"""Whether there are clusters at all, and how stable they are. All points are simulated."""

import numpy as np
import pytest

from mlstudio.core.clustering import choosing
from mlstudio.core.clustering.clusters import Clusters
from mlstudio.core.clustering.methods import METHODS
from mlstudio.core.clustering.tendency import one_cloud_p
from mlstudio.figures.clustering.evidence import tendency
from tests.core.clustering.cases import blobs, problem, values

CLOUDS = {
    "round": lambda random: random.normal(size=(60, 50)),
    "flat": lambda random: random.random((100, 2)),
    "skewed": lambda random: random.lognormal(0, 0.8, (80, 4)),
    "long": lambda random: 2 * random.normal(size=(60, 1)) + random.normal(size=(60, 20)),
    "heavy tails": lambda random: random.standard_t(3, (80, 6)),
    "noisy samples": lambda random: (
        random.normal(size=(40, 200)) * random.lognormal(0, 0.5, (40, 1))
    ),
}


@pytest.mark.parametrize("cloud", CLOUDS.values(), ids=list(CLOUDS))
def test_one_cloud_has_no_clusters_and_two_of_them_do(cloud):
    found = [one_cloud_p(cloud(np.random.default_rng(seed)), 1)[0] <= 0.05 for seed in range(10)]
    assert sum(found) <= 1
    x = cloud(np.random.default_rng(0))
    x[::2] += 6 * x.std()
    assert one_cloud_p(x, 1)[0] <= 0.05


def test_rings_are_told_by_the_gap_between_them():
    random = np.random.default_rng(0)
    radii, angles = np.resize([0.4, 1], 150) + random.normal(0, 0.04, 150), 7 * random.random(150)
    x = (radii * [np.cos(angles), np.sin(angles)]).T
    found = choosing.sweep(problem(x), METHODS["kmeans"], values("kmeans"), None, 4, 1)
    assert found.best > 1
    assert "try Spectral" in tendency(found)


def test_the_best_number_for_noise_is_one():
    x = CLOUDS["round"](np.random.default_rng(0))
    assert choosing.sweep(problem(x), METHODS["kmeans"], values("kmeans"), None, 8, 1).best == 1


@pytest.mark.parametrize("key", METHODS)
def test_a_true_cluster_is_stable_and_the_halves_of_another_are_not(key):
    x, truth = blobs([40, 80], width=6, apart=15)
    labels = np.where(truth == 0, 0, 1 + np.arange(120) % 2)
    given = problem(x), METHODS[key], values(key)
    whole = choosing.stability(*given, Clusters(truth, 2), 1)
    assert whole == pytest.approx([1, 1])
    assert (choosing.stability(*given, Clusters(labels, 3), 1)[1:] < 0.6).all()
