"""One declaration per method. Its form and its command-line options follow from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from mlstudio.core.arrays import Floats, Ints
from mlstudio.core.clustering.hierarchy import agglomerate, divide
from mlstudio.core.clustering.kmeans import KMeans
from mlstudio.core.clustering.mixture import Mixture, mixture_shape
from mlstudio.core.clustering.problem import MOST_CLUSTERS, Problem
from mlstudio.core.clustering.restarts import Descent
from mlstudio.core.clustering.spectral import spectral
from mlstudio.core.messages import Notice
from mlstudio.core.parameters import Choice, Flag, Number, Parameter

Values = Mapping[str, Any]


@dataclass(frozen=True, kw_only=True)
class Method:
    key: str  # Scripts and saved settings use it.
    title: str
    summary: str
    parameters: tuple[Parameter, ...]
    usual_distance: str = "euclidean"

    def distance(self, values: Values) -> str:
        return values.get("distance", self.usual_distance)


@dataclass(frozen=True, kw_only=True)
class Iterative(Method):
    """Improves a start step by step, so it has a history and local optima."""

    descent: Callable[[Problem, Values], Descent[Any]]
    points: Callable[[Problem], Floats]
    objective: str
    objective_key: str  # Its name for scripts.
    # What numbers of clusters are compared by, if not by the objective: its name and its formula.
    criterion: tuple[str, Callable[[Any, Floats, float], float]] | None = None


@dataclass(frozen=True, kw_only=True)
class Hierarchical(Method):
    """Builds a tree that can be cut into any number of clusters."""

    linkage: Callable[[Floats, Values], Floats]


@dataclass(frozen=True, kw_only=True)
class Direct(Method):
    partition: Callable[[Problem, Values, int], tuple[Ints, list[Notice]]]


WITHIN_SQUARES = "Within-cluster sum of squares"
LINKAGES = (
    ("ward", "Ward"),
    ("average", "Average"),
    ("complete", "Complete"),
    ("single", "Single"),
    ("centroid", "Centroid"),
)
DISTANCES = (
    ("euclidean", "Euclidean"),
    ("manhattan", "Manhattan"),
    ("correlation", "Correlation"),
    ("cosine", "Cosine"),
)

K = Number(
    "k", "Clusters", default=3, low=1, high=MOST_CLUSTERS, log=True, whole=True,
    help="How many clusters to make.",
)  # fmt: skip
LINKAGE = Choice(
    "linkage", "Linkage", default="ward", options=LINKAGES,
    help="How far apart two branches are: by the growth in spread (Ward), or by their mean, "
    "farthest or nearest pair, or by their centres.",
)  # fmt: skip
DISTANCE = Choice(
    "distance", "Distance", default="euclidean", options=DISTANCES,
    help="Correlation and cosine compare the shapes of profiles, whatever their size.",
)  # fmt: skip
# Ward and centroid linkage are defined by means, so they know only straight-line distance.
LINKED_DISTANCE = replace(DISTANCE, only_when=("linkage", ("average", "complete", "single")))
_STARTING = (
    Choice(
        "start", "Start", default="kmeans++", advanced=True,
        options=(("kmeans++", "Spread out (k-means++)"), ("random", "Random")),
        help="Where the centroids begin; you can also drag them in the picture.",
    ),
    Number(
        "restarts", "Starts tried", default=None, low=1, high=1000, log=True, whole=True,
        advanced=True,
        help="The best of this many starts is kept; auto is 10, and up to 50 on a small table.",
    ),
)  # fmt: skip
_POLISH = Flag(
    "polish", "Finish with single moves", default=True, advanced=True,
    help="On up to 2,000 points, end by moving single points while that helps (Hartigan’s rule).",
)  # fmt: skip
_SHAPE = Choice(
    "shape", "Shape", default="auto",
    options=(
        ("auto", "Auto"),
        ("full", "Tilted ellipses"),
        ("diagonal", "Upright ellipses"),
        ("spherical", "Circles"),
    ),
    help="Each cluster’s covariance; auto is tilted (full) when there are enough points for it.",
    automatic="full covariances where there were enough points, otherwise diagonal",
)  # fmt: skip
_SETTLE = Flag(
    "settle", "Run k-means first", default=True, advanced=True,
    help="Let k-means move the starting centres before the ellipses are fitted.",
)  # fmt: skip
_NEIGHBOURS = Number(
    "neighbours", "Neighbours", default=None, low=2, high=200, log=True, whole=True,
    help="How many nearest points each point is linked to; auto is 10, or fewer on a tiny table.",
    automatic="10, or fewer on a tiny table",
)  # fmt: skip


def _mixture(problem: Problem, values: Values) -> Mixture:
    shape = mixture_shape(values["shape"], len(problem.x), problem.survey.width, values["k"])
    return Mixture(values["k"], shape, values["start"], values["settle"])


_METHODS = (
    Iterative(
        key="kmeans",
        title="k-means",
        summary="Round clusters, each gathered around its mean.",
        parameters=(K, *_STARTING, _POLISH),
        descent=lambda problem, values: KMeans(values["k"], values["start"], values["polish"]),
        points=lambda problem: problem.euclidean,
        objective=WITHIN_SQUARES,
        objective_key="within_ss",
    ),
    Iterative(
        key="kmedians",
        title="k-medians",
        summary="Like k-means with medians and Manhattan distance, so outliers pull less.",
        parameters=(K, *_STARTING),
        usual_distance="manhattan",
        descent=lambda problem, values: KMeans(values["k"], values["start"], medians=True),
        points=lambda problem: problem.centred,
        objective="Sum of Manhattan distances",
        objective_key="within_distance",
    ),
    Hierarchical(
        key="hierarchical",
        title="Hierarchical",
        summary="Joins the closest branches again and again, into a tree that you cut.",
        parameters=(K, LINKAGE, LINKED_DISTANCE),
        linkage=lambda x, values: agglomerate(
            x, values["linkage"], values.get("distance", "euclidean")
        ),
    ),
    Hierarchical(
        key="divisive",
        title="Divisive",
        summary="Splits the widest cluster again and again, into a tree that you cut.",
        parameters=(K, DISTANCE),
        linkage=lambda x, values: divide(x, values["distance"]),
    ),
    Direct(
        key="spectral",
        title="Spectral",
        summary="Cuts a graph of near neighbours, so clusters may be rings or chains.",
        parameters=(K, _NEIGHBOURS),
        partition=lambda problem, values, seed: spectral(
            problem.euclidean, values["k"], values["neighbours"], seed
        ),
    ),
    Iterative(
        key="mixture",
        title="Gaussian mixture",
        summary="Overlapping elliptical clusters, in which each point has a share.",
        parameters=(K, _SHAPE, *_STARTING, _SETTLE),
        descent=_mixture,
        points=lambda problem: problem.centred,
        objective="Minus log-likelihood",
        objective_key="minus_log_likelihood",
        criterion=("BIC (lower is better)", Mixture.bic),
    ),
)
METHODS: dict[str, Method] = {method.key: method for method in _METHODS}
