"""One job as a plain pandas and scikit-learn script would do it, at ML Studio's settings.

    python plain_jobs.py JOB CSV

Prints one JSON line. `seconds` leaves out the imports and, but for `load`, reading the file. The
slowest jobs are timed in part and multiplied up, and `left_out_s` is the part that was not run.
"""

import json
import sys
import time
import warnings
from functools import partial
from importlib import import_module

import numpy as np

ROUNDS, SEARCHED, GRID = 200, 25, 240
MODULES = "cluster", "compose", "ensemble", "feature_selection", "impute", "manifold", "mixture"


def sk(name, *arguments, **settings):
    module, _, attribute = f"sklearn.{name}".rpartition(".")
    return getattr(import_module(module), attribute)(*arguments, **settings)


def pipeline(x, *steps):
    """Gaps and categories are dealt with only where there are any."""
    prepare = [sk("preprocessing.StandardScaler")]
    numbers = x.select_dtypes("number")
    if numbers.isna().any(axis=None):
        prepare.insert(0, sk("impute.SimpleImputer", strategy="median"))
    if words := list(x.columns.difference(numbers.columns)):
        coded = sk("preprocessing.OneHotEncoder", sparse_output=False, handle_unknown="ignore")
        rest = sk("pipeline.make_pipeline", *prepare)
        prepare = [sk("compose.make_column_transformer", (coded, words), remainder=rest)]
    return sk("pipeline.make_pipeline", *prepare, *steps), x if words else x.to_numpy()


def prepared(x):
    steps, values = pipeline(x)
    return steps.fit_transform(values)


def folds():
    return sk("model_selection.StratifiedKFold", 5, shuffle=True, random_state=0)


def cross_validate(x, y, *steps):
    model, values = pipeline(x, *steps)
    method = "predict_proba" if hasattr(model, "predict_proba") else "decision_function"
    scores = sk("model_selection.cross_val_predict", model, values, y, cv=folds(), method=method)
    truth = y[:, None] == np.unique(y)
    return {"auc": sk("metrics.roc_auc_score", truth[:, 1] if scores.ndim == 1 else truth, scores)}


def regress(x, y, model):
    y, x = x.iloc[:, 0], x.iloc[:, 1:].assign(group=y)
    model, values = pipeline(x, model)
    predicted = sk("model_selection.cross_val_predict", model, values, (y - y.mean()) / y.std())
    return {"r2": sk("metrics.r2_score", y, predicted * y.std() + y.mean())}


def tune(x, y):
    """On a wide table, one of the five outer folds."""
    model, values = pipeline(x, sk("svm.SVC"))
    grid = {"svc__C": [0.1, 1, 10], "svc__gamma": np.array([0.2, 1, 5]) / x.shape[1]}
    search = sk("model_selection.GridSearchCV", model, grid, scoring="roc_auc")
    if x.shape[1] < len(x):
        scores = sk("model_selection.cross_val_score", search, values, y, cv=folds())
        return {"auc": scores.mean()}
    train, _ = next(folds().split(values, y))
    search.fit(values[train], y[train])
    return {"times": 5}


def permute(x, y, *steps):
    """One round."""
    cross_validate(x, np.random.default_rng(0).permutation(y), *steps)
    return {"times": ROUNDS}


def forward(x, y, model):
    """Ten steps among the first few features."""
    search = sk("feature_selection.SequentialFeatureSelector", model, n_features_to_select=10)
    search.fit(prepared(x.iloc[:, :SEARCHED]), y)
    return {"times": (x.shape[1] - 4.5) / (SEARCHED - 4.5)}


def live_svm(x, y):
    """A frame: refit, score a grid of the picture's size, and find the margins. No painting."""
    from contourpy import contour_generator

    points = prepared(x)
    grid = np.stack(np.meshgrid(*np.linspace(points.min(0), points.max(0), GRID).T), -1)
    for cost in np.geomspace(0.1, 10, 5):
        scores = sk("svm.SVC", C=cost).fit(points, y).decision_function(grid.reshape(-1, 2))
        contour_generator(z=scores.reshape(GRID, GRID)).multi_lines([-1, 0, 1])
    return {"times": 1 / 5}


def pca(x, y):
    found = sk("decomposition.PCA", 2).fit(prepared(x))
    return {"variance_2pc": found.explained_variance_ratio_.sum()}


def kmeans(x, y):
    found = sk("cluster.KMeans", 8, n_init=10, random_state=0).fit(prepared(x))
    return {"inertia": found.inertia_ * (len(x) - 1) / len(x)}  # For z-scores with n - 1.


def unscored(work):
    def job(x, y):
        work(prepared(x), y)
        return {}

    return job


def linkage(method):
    return unscored(lambda x, y: import_module("scipy.cluster.hierarchy").linkage(x, method))


def fitting(name, *arguments, **settings):
    return unscored(lambda x, y: sk(name, *arguments, **settings).fit(x))


def classifying(name, **settings):
    return lambda x, y: cross_validate(x, y, sk(name, **settings))


def regressing(name, **settings):
    return lambda x, y: regress(x, y, sk(name, **settings))


def svm(y):
    model = sk("svm.SVC")
    return sk("multiclass.OneVsRestClassifier", model) if len(set(y)) > 2 else model


def load(path):
    import pandas as pd

    if path.endswith(".xlsx"):
        return pd.read_excel(path)
    options = {"sep": "\t"} if path.endswith((".txt", ".tsv")) else {}
    options |= {"encoding": "utf-16"} if "UTF-16" in path else {}
    if "decimal commas" in path:
        options = {"sep": ";", "decimal": ",", "encoding": "cp1252"}
    return pd.read_csv(path, na_values="<LOD", **options)


LDA = "discriminant_analysis.LinearDiscriminantAnalysis"
LOGISTIC = partial(sk, "linear_model.LogisticRegression", max_iter=1000)
JOBS = {
    "load": None,
    "pca": pca,
    "tsne": fitting("manifold.TSNE"),
    "kmeans": kmeans,
    "hclust": linkage("ward"),
    "hclust-average": linkage("average"),
    "cluster-mixture": fitting("mixture.GaussianMixture", 3, n_init=10),
    "cluster-spectral": fitting("cluster.SpectralClustering", 3, affinity="nearest_neighbors"),
    "rank": unscored(partial(sk, "feature_selection.f_classif")),
    "forward-lda": lambda x, y: forward(x, y, sk(LDA)),
    "forward-naive-bayes": lambda x, y: forward(x, y, sk("naive_bayes.GaussianNB")),
    "live-svm": live_svm,
    "tune": tune,
    "permute-svm": lambda x, y: permute(x, y, svm(y)),
    "permute-logistic": lambda x, y: permute(x, y, LOGISTIC()),
    "permute-selected": lambda x, y: permute(
        x, y, sk("feature_selection.SelectKBest", k=20), svm(y)
    ),
    "cv-svm-rbf": lambda x, y: cross_validate(x, y, svm(y)),
    "cv-logistic": lambda x, y: cross_validate(x, y, LOGISTIC()),
    "cv-perceptron": classifying("linear_model.Perceptron", max_iter=30, tol=None),
    "cv-naive-bayes": classifying("naive_bayes.GaussianNB"),
    "cv-lda": classifying(LDA),
    "cv-knn": classifying("neighbors.KNeighborsClassifier"),
    "cv-tree": classifying("tree.DecisionTreeClassifier", max_depth=5, min_samples_leaf=2),
    "cv-forest": classifying("ensemble.RandomForestClassifier"),
    "cv-boosting": classifying(
        "ensemble.HistGradientBoostingClassifier", max_depth=3, early_stopping=False
    ),
    "cv-mlp": classifying(
        "neural_network.MLPClassifier", hidden_layer_sizes=16, learning_rate_init=0.01
    ),
    "cv-label-spreading": classifying("semi_supervised.LabelSpreading", kernel="knn", alpha=0.8),
    "fit-ridge": regressing("linear_model.RidgeCV", alphas=np.geomspace(1e-3, 1e5, 25)),
    "fit-lasso": regressing("linear_model.LassoCV"),
    "fit-svr": regressing("svm.SVR"),
    "fit-knn-regression": regressing("neighbors.KNeighborsRegressor"),
    "fit-forest-regression": regressing(
        "ensemble.RandomForestRegressor", min_samples_leaf=3, max_features=1 / 3
    ),
}


def main(job, path):
    warnings.simplefilter("ignore")
    import_module("pandas")
    if job != "load":
        frame = load(path)
        x, y = frame.drop(columns=["sample", "group"]), frame["group"].to_numpy(str)
        for module in MODULES:
            import_module(f"sklearn.{module}")
    start, processor = time.perf_counter(), time.process_time()
    report = {"rows": len(load(path))} if job == "load" else JOBS[job](x, y)
    seconds, times = time.perf_counter() - start, report.pop("times", 1)
    report |= {"seconds": seconds * times, "left_out_s": seconds * (times - 1)}
    report["cpu"] = (time.process_time() - processor) * times
    print(json.dumps(report, default=float))


if __name__ == "__main__":
    main(*sys.argv[1:])
