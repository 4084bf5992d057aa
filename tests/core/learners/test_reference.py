"""The learners against R (MASS, e1071, class, glm and lm) on real data."""

import csv
import gzip
from functools import cache

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from mlstudio.core.learners.catalogue import unrotated
from tests.core.learners.samples import trained
from tests.real_data import real_file, reference


def lines(name):
    with (gzip.open if name.endswith(".gz") else open)(real_file(name), "rt") as stream:
        return [row for row in csv.reader(stream) if row]


def golub(name):
    header, *rows = lines(name)
    columns = [at for at, title in enumerate(header) if title.isdigit()]
    cancers = dict(lines("golub_actual.csv"))
    x = np.array([[row[at] for at in columns] for row in rows], float).T
    return x, [cancers[header[at]] for at in columns]


@cache
def data(name):
    if name.startswith("golub"):
        x, labels = golub("golub_train.csv.gz" if name == "golub" else "golub_independent.csv.gz")
    else:
        file, first, features, label = {
            "iris": ("iris.csv", 1, range(4), 4),
            "wisconsin": ("breast-cancer-wisconsin.data", 0, range(1, 10), 10),
            "penguins": ("penguins-raw.csv", 1, range(9, 13), 2),
            "parkinsons": ("parkinsons.data", 1, [*range(1, 17), *range(18, 24)], 17),
        }[name]
        rows = [r for r in lines(file)[first:] if not {"?", "NA"} & {r[at] for at in features}]
        x, labels = [[row[at] for at in features] for row in rows], [row[label] for row in rows]
    return np.array(x, float), np.unique(labels, return_inverse=True)[1]


def scaled(x, by=None):
    by = x if by is None else by
    return (x - by.mean(axis=0)) / by.std(axis=0, ddof=1)


def confusion(y, predicted):
    classes = range(y.max() + 1)
    return [
        [int(((y == true) & (predicted == said)).sum()) for said in classes] for true in classes
    ]


def left_out(key, x, y, groups=None, prepare=lambda x, y, own: x, **values):
    groups, predicted = np.arange(len(y)) if groups is None else groups, np.empty(len(y))
    for group in np.unique(groups):
        own = groups != group
        ready = prepare(x, y, own)
        predicted[~own] = trained(key, ready[own], y[own], **values).predict(ready[~own])
    return confusion(y, predicted)


datasets = pytest.mark.parametrize("name", ["iris", "wisconsin", "penguins"])


@datasets
@pytest.mark.parametrize("key", ["lda", "qda"])
def test_gaussian_classes_equal_mass(name, key):
    (x, y), expected = data(name), reference(f"{name}.{key}.loo")
    assert confusion(y, trained(key, x, y).predict(x)) == expected["training"]["counts"]
    assert left_out(key, x, y) == expected["loo_full_refit"]["counts"]


@datasets
def test_naive_bayes_equals_e1071(name):
    (x, y), expected = data(name), reference(f"{name}.naive_bayes")
    assert confusion(y, trained("naive-bayes", x, y).predict(x)) == expected["training"]["counts"]
    assert left_out("naive-bayes", x, y) == expected["loo"]["counts"]


@datasets
@pytest.mark.parametrize(("kernel", "entry"), [("linear", "linear"), ("rbf", "radial")])
def test_the_svm_equals_e1071(name, kernel, entry):
    (x, y), expected = data(name), reference(f"{name}.svm.{entry}")
    model = trained("svm", scaled(x), y, kernel=kernel, multiclass="ovo")
    assert confusion(y, model.predict(scaled(x))) == expected["training"]["counts"]
    per_class = [count for _, count in sorted(expected["per_class"].items())]
    assert np.bincount(y[model.support]).tolist() == per_class


def test_the_svm_on_wide_data_equals_e1071():
    (x, y), (new, truth) = data("golub"), data("golub-test")
    model, expected = trained("svm", scaled(x), y), reference("golub.svm.linear.test")
    assert len(unrotated(model).support) == expected["n_support_vectors"]
    assert confusion(truth, model.predict(scaled(new, x))) == expected["test"]["counts"]


def test_the_svm_on_features_chosen_in_each_fold_equals_e1071():
    def top_ten(x, y, own):
        strength = np.abs(scaled(x[own]).T @ (y[own] - y[own].mean()))
        chosen = x[:, np.argsort(-strength)[:10]]
        return scaled(chosen, chosen[own])

    expected = reference("golub.select10.svm.loo")["selection_inside_each_fold"]["counts"]
    assert left_out("svm", *data("golub"), prepare=top_ten, kernel="linear") == expected


@pytest.mark.parametrize(
    "entry",
    ["iris.1.raw", "iris.5.raw", "penguins.1.z", "penguins.5.z", "golub.1.raw", "golub.3.raw"],
)
def test_nearest_neighbours_equal_r(entry):
    name, k, scale = entry.split(".")
    x, y = data(name)
    found = left_out("knn", scaled(x) if scale == "z" else x, y, k=k)
    assert found == reference(f"{name}.knn.k{k}.{scale}")["loo"]["counts"]


def test_one_neighbour_by_row_and_by_subject_equals_r():
    subjects = np.array([row[0].rsplit("_", 1)[0] for row in lines("parkinsons.data")[1:]])
    expected = reference("parkinsons.knn1.by_row_vs_by_subject")
    for way, groups in (("by_row", None), ("by_subject", subjects)):
        found = left_out("knn", *data("parkinsons"), groups, lambda x, _, o: scaled(x, x[o]), k=1)
        assert found == expected[way]["confusion"]["counts"]


def asah():
    header, *rows = lines("aSAH.csv")
    named = [dict(zip(header, row, strict=True)) for row in rows]
    x = [[r["age"], r["gender"] == "Male", r["s100b"], r["ndka"]] for r in named]
    return np.array(x, object).astype(float), np.array([r["outcome"] == "Poor" for r in named]) * 1


@pytest.mark.parametrize("name", ["wisconsin", "asah"])
def test_unpenalised_logistic_regression_equals_glm(name):
    (x, y), expected = asah() if name == "asah" else data(name), reference(f"{name}.logistic")
    model = trained("logistic", x, y, penalty="none")
    found, shares = model.coefficients(), model.scores(x)
    weights = [*found.intercepts, *found.weights[0]]
    assert model.converged
    assert weights == pytest.approx(list(expected["coefficients"].values()), abs=1e-5)
    assert np.roll(found.errors, 1) == pytest.approx(list(expected["std_errors"].values()), 1e-3)
    assert -2 * np.log(shares[np.arange(len(y)), y]).sum() == pytest.approx(expected["deviance"])
    assert roc_auc_score(y, shares[:, 1]) == pytest.approx(expected["training_auc"])


def test_polynomials_of_degree_one_to_ten_equal_lm():
    header, *rows = lines("Auto.csv")
    x, y = (np.array([r[header.index(c)] for r in rows], float) for c in ("horsepower", "mpg"))
    x, expected = x[:, None], reference("auto.poly.loocv")

    def error(degree, own, scored):
        model = trained("polynomial", x[own], y[own], 0, degree=degree)
        return np.mean((model.predict(x[scored]) - y[scored]) ** 2)

    everyone = np.arange(len(y))
    for degree in range(1, 11):
        loo = np.mean([error(degree, everyone != out, [out]) for out in everyone])
        assert loo == pytest.approx(expected["loocv_mse"][degree - 1])
        assert error(degree, everyone, everyone) == pytest.approx(
            expected["training_mse"][degree - 1]
        )
    model = trained("polynomial", x, y, 0, degree=2)
    raw = np.polynomial.polynomial.polyfit(x[:, 0], model.predict(x), 2)
    assert raw == pytest.approx(expected["degree2_raw_coefficients"])
