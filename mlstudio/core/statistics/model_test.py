"""The usual test: a linear model, with the variances and the p values that suit the values."""

from dataclasses import dataclass, replace

import numpy as np

from mlstudio.core.arrays import Bools, Floats, Ints
from mlstudio.core.columns import block, by_strips, ranks, ratio
from mlstudio.core.dataset import Features
from mlstudio.core.measurement import Measurement, is_undetected
from mlstudio.core.messages import counted
from mlstudio.core.preparation.counts import Counts
from mlstudio.core.preparation.detection import CommonLimit
from mlstudio.core.preparation.steps import Preparation
from mlstudio.core.statistics import presence
from mlstudio.core.statistics.design import StudyDesign
from mlstudio.core.statistics.linear_model import Fit, LinearModel, fit
from mlstudio.core.statistics.mean_tests import Centred, Statistics, welch_test
from mlstudio.core.statistics.moderation import Prior, voom

Sides = tuple[int, int]
_FEWEST_MODERATED = 10  # Features.
# Plain measurements may each have their own unit. They share variances only if these are alike,
# and if there are too few samples to do without.
_ALIKE, _AMPLE = 2, 50  # Degrees of freedom: of the prior, and of the residuals.
_SPARSE, _SOME_ZEROS, _UNEQUAL = 0.3, 0.05, 1.5
_OF_VOOM = "Log2 counts per million had voom’s precision weights (Law et al. 2014)."
_OF_SPARSE = (
    "Since many counts were zero, log2 counts per million had one weight for each feature, from "
    "the trend of variances with the mean, as in limma-trend (Law et al. 2014)."
)


@dataclass(frozen=True, eq=False)
class Assay:
    """Samples by features, with what a test needs to know of their scale."""

    x: Floats
    logged: bool = False
    depths: Floats | None = None  # With these, `x` holds the counts themselves.
    unseen: Bools | None = None  # Where `x` holds a stand-in for something undetected.

    @classmethod
    def of(
        cls,
        features: Features,
        suited: Preparation,
        x: Floats,
        sources: Ints,
        rows: Ints | None = None,
        counts: Counts | None = None,
    ) -> "Assay":
        """`x` holds these rows and columns of the features, as they were `suited`."""
        if counts and suited.logged and features.measured == Measurement.COUNTS:
            return cls(counts.x, True, counts.depths)
        has_floor = suited.transform == "log2" and features.measured != Measurement.COUNTS
        if not (has_floor or features.has_undetected):
            return cls(x, are_logs(suited, features))
        raw = block(features.values, rows, sources)
        unseen = is_undetected(raw) | (raw == 0) & has_floor
        # Also what fell under the limit that all samples share.
        unseen |= x == x.min(axis=0, where=unseen, initial=np.inf)
        return cls(x, are_logs(suited, features), unseen=unseen if unseen.any() else None)


def are_logs(suited: Preparation, features: Features) -> bool:
    is_logged = features.measured in (Measurement.LOGS, Measurement.CT)
    return suited.logged or (is_logged and suited.transform == "none")


@dataclass(frozen=True, eq=False)
class Estimates:
    """A row for each of the fit's differences."""

    fit: Fit
    errors: Floats
    freedom: Floats

    @property
    def t_squared(self) -> Floats:
        return ratio(self.fit.differences, self.errors) ** 2

    @property
    def p(self) -> Floats:
        return _p(self.t_squared, 1, self.freedom)


@dataclass(frozen=True, eq=False)
class Tested:
    x: Floats  # The observations, on the scale of the test.
    estimates: Estimates
    scores: Floats  # |t|, or F where all levels are tested at once.
    p: Floats
    pairs_p: Floats
    variances: str  # "Moderated", "Welch’s", "Exact", or nothing for the plain test.
    methods: tuple[str, ...]
    is_weighted: bool
    missing: Bools  # Of `x`, with its stand-ins for what was not detected.


def by_model(
    given: Assay, design: StudyDesign, sides: Sides | None = (1, 0), pairs: tuple[Sides, ...] = ()
) -> Tested:
    """Of one level against another, or of all at once."""
    model, weigh, methods, depths, logged = design.model, None, [], given.depths, given.logged
    x = design.gathered(given.x, summed=depths is not None)
    sizes = np.unique(design.y, return_counts=True)[1] if design.of_classes else np.array([len(x)])
    is_voom = False
    if depths is not None:
        libraries = design.gathered(depths[:, None], summed=True)[:, 0].clip(1)
        are_sparse = _are_sparse(x, sizes)
        x, weigh = voom(x, libraries, model, are_sparse)
        is_voom = bool(weigh) and not are_sparse
        if weigh:
            methods.append(_OF_SPARSE if are_sparse else _OF_VOOM)
    by_gaps, missing = np.full(x.shape[1], np.nan), np.isnan(x)
    if given.unseen is not None:
        missing |= design.gathered(given.unseen * 1.0) == 1
    if design.of_classes and missing.any():
        x, by_gaps = _lacking(x, design, sides, missing)
    calls = np.zeros(x.shape[1], bool)
    if not (is_voom or design.second):
        calls = presence.are_calls(x, int(sizes.min()))
    fitted = fit(x, model, sides, pairs, weigh)
    variance, freedom, prior = _variances(fitted, ~calls, logged)
    found = estimates(fitted, variance, freedom)
    has_means = (~calls & ~np.isnan(fitted.total)).any()
    variances = "Moderated" if prior else "" if has_means or not design.of_classes else "Exact"
    if prior:
        methods.append(
            "Variances were moderated across features by empirical Bayes, as in limma (Smyth 2004; "
            f"{prior.freedom:.3g} prior degrees of freedom).".replace("inf prior", "infinite prior")
        )
    elif model.is_plain and design.of_classes and has_means and _few_zeros(x, calls):
        found = with_welch(found, x, model, [sides, *pairs], ~calls)
        variances = "Welch’s" if sides else ""
    if sides:
        scores, p, pairs_p = np.sqrt(found.t_squared[0]), *np.split(found.p, [1])
        p = p[0]
    else:
        scores = ratio(fitted.explained, fitted.tested_freedom * variance)
        p, pairs_p = _p(scores, fitted.tested_freedom, freedom), found.p[1:]
    if calls.any():
        own = x[:, calls]
        if design.of_classes:
            exact = np.array([presence.calls_p(own, model, each) for each in (sides, *pairs)])
            p[calls], pairs_p[:, calls] = exact[0], exact[1:]
            how = (
                "Fisher’s exact test" if model.is_plain else "an exact stratified test (Birch 1964)"
            )
        else:
            on_ranks = replace(model, tested=ranks(model.tested))
            p[calls], how = estimates(fit(own, on_ranks)).p[0], "the ranks of the outcome"
        which = counted(int(calls.sum()), "feature")
        methods.append(f"For {which} with 0/1 or seldom present values, p came from {how}.")
    # In a table of plain measurements, a gap says nothing of the amount.
    if (prior or logged) and (better := ~np.isnan(by_gaps) & ~(p <= by_gaps)).any():
        scores[better], p[better] = np.nan, by_gaps[better]
        methods.append(
            f"For {counted(int(better.sum()), 'feature')} that a class lacked altogether, p was "
            "the chance of so clean a split, given how common gaps were in the other features."
        )
    return Tested(x, found, scores, p, pairs_p, variances, tuple(methods), is_voom, missing)


def beyond_loading(
    tested: Tested,
    limit: CommonLimit,
    given: Assay,
    design: StudyDesign,
    sides: Sides | None,
    pairs: tuple[Sides, ...],
) -> Tested:
    """A limit is seldom sharp, so a feature with gaps must also differ at the same loading."""
    terms = np.c_[design.model.adjusting, design.gathered(limit.loadings[:, None])]
    wider = replace(design.model, adjusting=terms)
    if wider.freedom[0] < design.model.freedom[0] or wider.freedom[1] < 1:
        return tested
    other = by_model(given, replace(design, model=wider), sides, pairs)
    doubted = limit.gapped & ~np.isnan(tested.scores)
    p = np.where(doubted & (other.p > tested.p), other.p, tested.p)
    pairs_p = np.where(doubted & (other.pairs_p > tested.pairs_p), other.pairs_p, tested.pairs_p)
    words = "Features with gaps got the larger p of two models, with and without the loading."
    return replace(tested, p=p, pairs_p=pairs_p, methods=(*tested.methods, words))


def estimates(
    fitted: Fit, variance: Floats | None = None, freedom: Floats | None = None
) -> Estimates:
    """With each feature's own variance, unless others are given."""
    if variance is None or freedom is None:
        variance, freedom = _own_variance(fitted), fitted.freedom
    errors = np.sqrt(variance * fitted.unscaled)
    return Estimates(fitted, errors, np.broadcast_to(freedom, errors.shape))


def with_welch(
    found: Estimates,
    x: Floats,
    model: LinearModel,
    pairs: list[Sides | None],
    where: Bools | bool = True,
) -> Estimates:
    """The errors of these differences, with a variance for each class."""
    errors, freedom = found.errors.copy(), found.freedom.copy()
    for row, pair in enumerate(pairs):
        if pair is None or model.levels is None or not all(each in model.levels for each in pair):
            continue
        own = np.flatnonzero((model.levels == pair[0]) | (model.levels == pair[1]))

        y = (model.levels[own] == max(pair)) * 1.0

        def of_strip(some: Floats, own: Ints = own, y: Floats = y) -> Floats:
            test = welch_test(Centred(some if len(own) == len(x) else block(some, own)), y)
            return np.array(np.broadcast_arrays(np.sqrt(test.values), test.freedom[1]))

        t, left = by_strips(of_strip, x, least=3)
        size = abs(found.fit.differences[row])
        np.copyto(errors[row], ratio(size, t), where=where & ~(t < 1e-9))
        np.copyto(freedom[row], left, where=where)
    return Estimates(found.fit, errors, freedom)


def _p(f: Floats, tested: Floats | int, left: Floats) -> Floats:
    found = Statistics(f, (np.asarray(tested, float), left)).p
    assert found is not None
    return found


def _own_variance(fitted: Fit) -> Floats:
    """Values of 0, 0, 0 against 1, 1, 1 do not vary within classes, yet are no certainty."""
    least = fitted.total / (fitted.freedom + fitted.tested_freedom + 1).clip(1)
    return np.where(fitted.variance == 0, least / fitted.freedom.clip(1), fitted.variance)


def _variances(fitted: Fit, shared: Bools, logged: bool) -> tuple[Floats, Floats, Prior | None]:
    """Moderated where features are on one scale."""
    own, freedom = _own_variance(fitted), fitted.freedom
    shared = shared & ~np.isnan(own)
    if shared.sum() < _FEWEST_MODERATED or not (logged or np.median(freedom[shared]) < _AMPLE):
        return own, freedom, None
    prior = Prior.of(fitted.variance[shared], freedom[shared])
    if prior is None or not (logged or prior.freedom >= _ALIKE):
        return own, freedom, None
    if not logged:  # An age among a thousand genes keeps its own variance.
        tail = _p(own / prior.variance, freedom, np.full(len(own), min(prior.freedom, 1e6)))
        shared &= np.minimum(tail, 1 - tail) > 0.05 / shared.sum()
    variance, more = prior.moderated(fitted.variance, freedom)
    return np.where(shared, variance, own), np.where(shared, more, freedom), prior


def _are_sparse(counts: Floats, sizes: Ints) -> bool:
    """Voom trusts a small class too much where a few large counts have raised its mean."""
    seen = np.count_nonzero(counts, axis=0)
    zeros = 1 - seen.sum() / max(1, np.count_nonzero(seen) * len(counts))
    return bool(zeros > (_SOME_ZEROS if sizes.max() > _UNEQUAL * sizes.min() else _SPARSE))


def _few_zeros(x: Floats, calls: Bools) -> bool:
    """A small class of nearly all zeros has nearly no variance, and Welch's test believes it."""
    zeros = by_strips(lambda some: (some == 0).sum(axis=0), x)
    return bool(zeros[~calls].mean() < 2 * _SOME_ZEROS * len(x))


def _lacking(
    x: Floats, design: StudyDesign, sides: Sides | None, missing: Bools
) -> tuple[Floats, Floats]:
    """Features that a whole class lacks get a p from that, and lose their stand-in values.

    Those are all alike, which would make a few chance gaps look like a certainty.
    """
    model = design.model
    sizes = np.bincount(design.y.astype(np.intp), minlength=model.level_count)
    seen = by_strips(lambda some: model.level_sums(1 - some), missing).astype(np.intp)
    compared = list(sides) if sides else np.flatnonzero(sizes)
    x = np.where(missing & (seen[compared] == 0).any(axis=0), np.nan, x)
    p = presence.on_off_p(seen[compared], sizes[compared])
    if not model.is_plain and (split := ~np.isnan(p)).any():
        p[split] = presence.within_strata(p[split], 1.0 - missing[:, split], model, sides)
    return x, p


def categories_p(codes: Floats, design: StudyDesign, sides: Sides | None) -> Floats:
    """Exact, within the design's strata: each category against the others, by Bonferroni."""
    found = np.array(
        [
            presence.calls_p(np.where(np.isnan(codes), np.nan, codes == each), design.model, sides)
            for each in np.unique(codes[~np.isnan(codes)])
        ]
    ).reshape(-1, codes.shape[1])
    count = (~np.isnan(found)).sum(axis=0)
    least = np.fmin.reduce(found, axis=0, initial=np.nan)
    return (least * np.where(count > 2, count, 1)).clip(max=1)
