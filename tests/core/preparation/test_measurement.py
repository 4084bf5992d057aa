"""What was measured, and the preparation that it brings. All data are simulated."""

import re

import numpy as np
import pytest
from scipy.stats import ttest_ind

import mlstudio
from mlstudio.analyses import data
from mlstudio.core.dataset import Dataset, Features
from mlstudio.core.measurement import UNDETECTED, measurement_of
from mlstudio.core.messages import InputError
from mlstudio.core.preparation.fitting import fit_measuring, fit_preparation, kept_counts
from mlstudio.core.preparation.overview import offers
from mlstudio.core.preparation.steps import Preparation
from tests import edger
from tests.real_data import real_file


def names_for(x):
    return tuple(f"v{number}x" for number in range(x.shape[1]))


def features_of(x, measured, **more):
    return Features(names_for(x), np.asarray(x, float), measured=measured, **more)


def counts(random, n=12, p=400):
    means = random.lognormal(3, 2, p) * random.lognormal(0, 0.3, (n, 1))
    return random.poisson(means * random.gamma(10, 0.1, (n, p))) * 1.0


def intensities(random, n=12, p=150):
    return random.lognormal(random.normal(10, 2, p), 0.4, (n, p))


def shares(x, whole):
    return whole * x / x.sum(axis=1, keepdims=True)


def cycles(random, n):
    x = random.normal(np.linspace(18, 35, 10), 1.2, (n, 10))
    return np.where(x > 34.5, UNDETECTED, x)


def laboratory_values(random, n):
    return random.lognormal(random.normal(3, 2, 25), np.geomspace(0.02, 1, 25), (n, 25))


def spectra(random, n):
    peaks = np.exp(-(((np.arange(300) - np.arange(0, 300, 50)[:, None]) / 25) ** 2))
    return random.uniform(0.2, 0.6, (n, 6)) @ peaks


@pytest.mark.parametrize(
    ("kind", "make"),
    [
        ("counts", counts),
        ("counts", lambda r, n: r.poisson(r.lognormal(-2, 1.5, 900), (n, 900))),
        ("intensities", intensities),
        ("intensities", lambda r, n: intensities(r, n, 40).round()),
        ("intensities", lambda r, n: intensities(r, n, 900) / 300 + r.normal(0, 60, (n, 900))),
        ("logs", lambda r, n: np.log2(intensities(r, n, 40))),
        ("logs", lambda r, n: np.log2(shares(counts(r, n, 900), 1e6) + 1)),
        ("ct", cycles),
        ("proportions", lambda r, n: shares(counts(r, n), 100)),
        (
            "proportions",
            lambda r, n: r.beta(*(8 * np.eye(2)[r.integers(0, 2, 300)].T + 1), (n, 300)),
        ),
        ("calls", lambda r, n: r.binomial(2, 0.3, (n, 200))),
        ("plain", laboratory_values),
        ("plain", lambda r, n: r.integers(1, 8, (n, 40))),
        ("plain", spectra),
    ],
)
def test_the_kind_is_told_from_the_values_alone(kind, make):
    for seed, samples in enumerate((8, 20, 100)):
        x = np.asarray(make(np.random.default_rng(seed), samples), float)
        assert measurement_of(x, np.arange(x.shape[1]), names_for(x)) == kind, samples


def test_the_filter_and_tmm_are_edgers():
    x = (np.arange(1, 301) ** 2 % 97 * np.array([[3], [5], [2], [7], [4], [9]]) // 9).astype(float)
    x += np.arange(1800).reshape(6, 300) ** 3 % 11
    x[3:, :30] *= 8
    found = kept_counts(
        fit_measuring(Preparation(), its := features_of(x, "counts"), group=3)[0], its
    )
    # edgeR 3.40.2: filterByExpr for two groups of three, then calcNormFactors.
    assert len(found.sources) == 254
    factors = [1.3154235, 1.2872050, 1.2662645, 0.7735746, 0.7686242, 0.7844152]
    assert found.depths / found.x.sum(axis=1) == pytest.approx(factors, rel=1e-6)
    x = counts(np.random.default_rng(0))
    measured = fit_measuring(Preparation(), features_of(x, "counts"))[1]
    assert pytest.approx(edger.log_cpm(x.T)[edger.expressed(x.T)]) == measured.T


def test_airways_genes_and_factors_are_edgers():
    analysis = mlstudio.load(real_file("airway_rawcounts.csv.gz"))
    features = analysis.ask(data.dataset(analysis.project.data)).features
    found = kept_counts(fit_measuring(Preparation(), features, group=1.6)[0], features)
    factors = (found.depths / found.x.sum(axis=1))[:4]
    assert len(found.sources) == 16_860
    assert factors == pytest.approx([1.05631, 1.02121, 0.991227, 0.948343], abs=1e-5)


@pytest.mark.parametrize(("kind", "make"), [("counts", counts), ("intensities", intensities)])
def test_depth_and_loading_make_no_difference_and_a_true_one_stays(kind, make):
    x = make(np.random.default_rng(1), 40)
    x[20:] *= 2
    true = np.argsort(-x.mean(axis=0))[:5]
    x[20:, true] *= 4
    measuring, y = fit_measuring(Preparation(), features_of(x, kind))
    is_true, rise = np.isin(measuring.sources, true), y[20:].mean(axis=0) - y[:20].mean(axis=0)
    assert rise[is_true] == pytest.approx(2, abs=0.5)
    assert np.mean(ttest_ind(y[20:], y[:20]).pvalue[~is_true] < 0.05) < 0.1
    assert fit_measuring(Preparation(transform="none"), features_of(x, kind))[1] == pytest.approx(x)


@pytest.mark.parametrize(("kind", "make"), [("counts", counts), ("intensities", intensities)])
def test_held_out_samples_teach_nothing_and_are_brought_to_the_training_scale(kind, make):
    x, train = make(np.random.default_rng(2)), np.arange(8)
    other = np.r_[x[:8], 3 * x[8:]]
    one, two = (fit_preparation(Preparation(), features_of(its, kind), train) for its in (x, other))
    assert np.array_equal(one.x, two.x)
    assert np.median(abs(two.apply(other)[8:] - one.apply(x)[8:])) < 0.05


@pytest.mark.parametrize(
    ("word", "level", "sign"), [("Undetermined", 32, 1), ("<LOD", 3, -1), ("n.d.", 300, -1)]
)
def test_what_was_not_detected_lies_beyond_all_that_was(tmp_path, word, level, sign):
    random, lines = np.random.default_rng(0), ["sample,group,a,b"]
    for at in range(24):
        b = word if at < 10 else "" if at == 20 else f"{random.normal(level, 0.3):.3f}"
        lines.append(f"s{at},{('control', 'case')[at > 11]},{random.normal(20):.3f},{b}")
    (path := tmp_path / "table.csv").write_text("\n".join(lines))
    analysis = mlstudio.load(path)
    b = sign * analysis.prepared_values()["b"]
    assert b[:10].min() > np.nanmax(b[10:])
    assert np.isnan(b[20])
    assert analysis.with_model(marker="b").evaluate().auc > 0.8
    assert np.isnan(mlstudio.load(path, undetected="missing").prepared_values()["b"][:10]).all()


def test_gaps_among_faint_proteins_are_low_and_others_the_median():
    random = np.random.default_rng(0)
    x = random.normal(np.linspace(20, 30, 300), 0.5, (10, 300))
    for chance, is_low in ((np.linspace(0.4, -0.3, 300), True), (0.1, False)):
        gaps = random.random(x.shape) < chance
        filled = fit_preparation(Preparation(), features_of(np.where(gaps, np.nan, x), "logs")).x
        assert (filled[gaps].mean() < -1) == is_low


def test_the_user_has_the_last_word_and_is_told_of_uneven_loading():
    x, groups = intensities(np.random.default_rng(0), 20), ["control"] * 10 + ["case"] * 10
    x[10:] *= 1.6
    told = {notice.kind: notice.text for notice in mlstudio.load(x, groups).notices}
    assert re.match("“case” has 1.[5-7] times the loading of “control”", told["loading"])
    plain = mlstudio.load(x, groups, measured="plain")
    assert not {"prepared", "loading"} & {notice.kind for notice in plain.notices}
    assert list(plain.prepared_values().values())[-1] == pytest.approx(x[:, -1])


def test_a_list_of_genes_that_all_rise_is_not_normalised_by_itself():
    x, groups = intensities(np.random.default_rng(0), 20), ["control"] * 10 + ["case"] * 10
    x[10:, :25] *= 4
    names = list(mlstudio.load(x, groups).prepared_values())[-150:][:25]
    analysis = mlstudio.load(x, groups, features=names)
    found = np.array([analysis.prepared_values()[name] for name in names])
    assert found[:, 10:].mean() - found[:, :10].mean() == pytest.approx(2, abs=0.2)
    assert any("too few to even out" in notice.text for notice in analysis.notices)


def test_new_samples_of_another_run_are_flagged_and_another_mix_of_classes_is_not():
    random = np.random.default_rng(0)

    def study(cases):
        return random.normal(8, 0.7, (len(cases), 12)) + np.outer(cases, np.arange(12) < 8)

    cases = np.arange(80) % 2
    analysis = mlstudio.load(study(cases), np.where(cases, "case", "control"))
    for new, is_flagged in ((study(np.ones(40)), False), (study(cases) + 0.9, True)):
        assert ("other-run" in [each.kind for each in analysis.predict(new).notices]) == is_flagged


def test_valid_values_are_counted_within_the_training_samples_classes():
    x = np.ones((8, 3)) + np.arange(8)[:, None]
    x[[0, 1, 4, 5], 0] = x[:4, 1] = 0
    its = features_of(x, "intensities", classes=np.repeat([0.0, 1], 4))
    for train, kept in ((None, [1, 2]), (np.arange(6), [2])):
        assert fit_measuring(Preparation(least_valid=3), its, train)[0].sources.tolist() == kept


def test_features_that_vary_in_the_qc_injections_are_dropped():
    x, qc = (
        intensities(np.random.default_rng(0), p=3),
        np.array([[9, 7, 0], [10, 10, 0], [11, 13, 0.0]]),
    )
    settings = Preparation(most_qc_variation=20)
    assert fit_measuring(settings, features_of(x, "intensities", qc=qc))[0].sources.tolist() == [0]
    with pytest.raises(InputError, match="QC"):
        fit_measuring(settings, features_of(x, "intensities"))


def test_pareto_scaling_and_centred_log_ratios_follow_their_formulas():
    x = intensities(np.random.default_rng(0))
    its, logs = features_of(x, "plain"), np.log2(x)
    pareto = (x - x.mean(axis=0)) / np.sqrt(x.std(axis=0, ddof=1))
    assert fit_preparation(Preparation(scale="pareto"), its).x == pytest.approx(pareto)
    ratios = fit_measuring(Preparation(transform="clr"), its)[1]
    assert ratios == pytest.approx(logs - logs.mean(axis=1, keepdims=True))


def test_only_what_applies_is_offered_and_whatever_is_in_force():
    def offered(kind, **settings):
        dataset = Dataset(features_of(counts(np.random.default_rng(0)), kind), np.arange(12))
        return {name: dict(its) for name, its in offers(Preparation(**settings), dataset).items()}

    assert list(offered("plain")) == ["transform", "scale"]
    assert set(offered("plain")["transform"]) == {"auto", "none", "log2", "glog2"}
    assert offered("counts")["normalise"]["auto"] == "Auto: TMM"
    assert 7 in offered("plain", least_count=7)["least_count"]
