"""t-SNE against its formulas, and against scikit-learn's."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.manifold import TSNE

from mlstudio.core.projection import embedding
from mlstudio.core.work import working
from tests.core.learners.samples import blobs


def kernel(points):
    return 1 / (1 + cdist(points, points, "sqeuclidean")) - np.eye(len(points))


def divergence(links, points):
    p, q = links.toarray(), kernel(points)
    return (p[p > 0] * np.log(p[p > 0] * q.sum() / q[p > 0])).sum()


@pytest.mark.parametrize("count", [40, 1601])
def test_the_forces_are_those_of_the_formula(count):
    x = blobs(count, 5)[0]
    links, points = embedding._affinities(x, 5), 20 * x[:, :2]
    p, q, gaps = links.toarray(), kernel(points), points[:, None] - points
    with working(lambda progress: None):
        forces = embedding._forces(points, links)
    for found, weights in zip(forces, (p * q, q**2 / q.sum()), strict=True):
        expected = (weights[..., None] * gaps).sum(axis=1)
        np.testing.assert_allclose(found, expected, atol=5e-3 * abs(expected).max())


@pytest.mark.parametrize("apart", [0, 3], ids=["noise", "clusters"])
def test_the_map_is_as_faithful_as_scikit_learns(apart):
    x = blobs(150, 30, 3, apart)[0]
    links, plain = embedding._affinities(x, 30), TSNE(random_state=0).fit(x)
    assert divergence(links, plain.embedding_) == pytest.approx(plain.kl_divergence_, 0.05)
    found = embedding.tsne(SimpleNamespace(x=x * 1e6), 30, 0).points
    assert divergence(links, found) < 1.05 * divergence(links, plain.embedding_)


@pytest.mark.parametrize("perplexity", [1, 30])
def test_copies_and_a_far_outlier_get_finite_places_and_copies_stay_together(perplexity):
    x = np.vstack([np.eye(3).repeat(40, axis=0), [[1e4, 0, 0]]])
    points = embedding.tsne(SimpleNamespace(x=x), perplexity, 0).points
    distances = cdist(points[:120], points[:120]) + np.diag(np.full(120, np.inf))
    assert np.isfinite(points).all()
    assert (distances.argmin(axis=1) // 40 == np.arange(120) // 40).mean() > 0.9
