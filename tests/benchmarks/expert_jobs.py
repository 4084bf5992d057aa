"""A learner's job as an expert would script it: at ML Studio's settings, and on all cores.

    python expert_jobs.py JOB CSV

Each job has several ways, and prints a JSON line for each one whose library is installed. Imports,
reading the file and starting the pool of processes are not timed.
"""

import json
import os
import sys
import time
from functools import partial
from importlib import import_module
from importlib.util import find_spec

import numpy as np
import psutil
from joblib import Parallel, delayed
from sklearn import ensemble, linear_model, manifold, neighbors, svm
from sklearn.feature_selection import f_classif
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import StandardScaler

CORES, SIZES = len(os.sched_getaffinity(0)), (1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30)


def fold(scores_of, x, y, train, test):
    scaler = StandardScaler().fit(x[train])
    scores = scores_of(scaler.transform(x[train]), y[train], scaler.transform(x[test]))
    if y.dtype == float:
        return r2_score(y[test], scores)
    truth = y[test, None] == np.unique(y)
    if truth.shape[1] == 2:
        return roc_auc_score(truth[:, 1], scores.reshape(len(test), -1)[:, -1])
    return roc_auc_score(truth, scores)


def evaluated(scores_of, processes, x, y):
    folds = (KFold if y.dtype == float else StratifiedKFold)(5, shuffle=True, random_state=0)
    tasks = (delayed(fold)(scores_of, x, y, *parts) for parts in folds.split(x, y))
    return np.mean(Parallel(processes)(tasks))


def estimated(make, x, y, new):
    model = make().fit(x, y)
    methods = "predict_proba", "decision_function", "predict"
    return next(getattr(model, name) for name in methods if hasattr(model, name))(new)


def in_processes(make, **settings):
    return partial(evaluated, partial(estimated, partial(make, **settings)), CORES)


def on_threads(make, **settings):
    return partial(evaluated, partial(estimated, partial(make, **settings)), 1)


def lightgbm(**settings):
    make = import_module("lightgbm").LGBMClassifier
    return make(max_depth=3, num_leaves=8, reg_lambda=1, verbose=-1, **settings)


def blend(logistic, x, y, new):
    """The net is logistic like ours, by saga, or the far quicker one of least squares."""
    best = np.argsort(-f_classif(x, y)[0])[:200]
    trees = ensemble.ExtraTreesClassifier(min_samples_leaf=2).fit(x[:, best], y)
    penalty = 0.05 * abs((y - y.mean()) @ x).max() / len(y) / 0.5
    if logistic:
        net = linear_model.LogisticRegression(
            C=1 / (penalty * len(y)), l1_ratio=0.5, solver="saga", tol=1e-2
        )
        sparse = net.fit(x, y).predict_proba(new)[:, 1]
    else:
        sparse = linear_model.ElasticNet(penalty, tol=1e-2).fit(x, y).predict(new)
    ridge = linear_model.RidgeCV(x.shape[1] * np.geomspace(0.01, 40, 7)).fit(x, y)
    radial = KernelRidge(0.1, kernel="rbf", gamma=0.5 / x.shape[1]).fit(x, y - y.mean())
    dense = ridge.predict(new) + radial.predict(new)
    return trees.predict_proba(new[:, best])[:, 1] + 2 * sparse + dense


def panels(settings, x, y, new):
    """One path gives the features of every size, and each size gets a model. Ten are scored."""
    path = linear_model.lasso_path(x, y - y.mean(), **settings)[1]
    found, counts = {}, np.count_nonzero(path, axis=0)
    for size in SIZES:
        kept = np.argsort(-abs(path[:, (counts >= size).argmax()]))[:size]
        found[size] = (
            linear_model.LogisticRegression().fit(x[:, kept], y).predict_proba(new[:, kept])
        )
    return found[10]


FOREST, SMALL_TREES = ensemble.RandomForestClassifier, {"max_depth": 3, "l2_regularization": 1}
HISTOGRAMS = partial(ensemble.HistGradientBoostingClassifier, early_stopping=False, **SMALL_TREES)
WAYS = {
    "cv-boosting": {
        "lightgbm, in processes": in_processes(lightgbm, n_jobs=1),
        "lightgbm, on threads": on_threads(lightgbm, n_jobs=CORES),
        "sklearn, in processes": in_processes(HISTOGRAMS),
        "sklearn, on threads": on_threads(HISTOGRAMS),
    },
    "cv-boosting wide": {
        "sklearn, in processes": in_processes(
            ensemble.GradientBoostingClassifier, max_features="sqrt", min_samples_leaf=2
        )
    },
    "cv-forest": {"sklearn, on threads": on_threads(FOREST, n_jobs=CORES)},
    "cv-forest wide": {
        "sklearn, in processes": in_processes(FOREST),
        "sklearn, on threads": on_threads(FOREST, n_jobs=CORES),
    },
    "fit-forest-regression": {
        "sklearn, on threads": on_threads(
            ensemble.RandomForestRegressor, min_samples_leaf=3, max_features=1 / 3, n_jobs=CORES
        )
    },
    "fit-svr": {"sklearn, in processes": in_processes(svm.SVR)},
    "cv-svm-rbf": {
        "sklearn, in processes": in_processes(OneVsRestClassifier, estimator=svm.SVC()),
    },
    "cv-knn": {
        "sklearn, in processes": in_processes(neighbors.KNeighborsClassifier),
        "sklearn, on threads": on_threads(neighbors.KNeighborsClassifier),
    },
    "auto": {
        "sklearn, with a logistic net": partial(evaluated, partial(blend, True), CORES),
        "sklearn, with a linear net": partial(evaluated, partial(blend, False), CORES),
    },
    "panel": {
        "sklearn, lasso_path": partial(evaluated, partial(panels, {}), CORES),
        "sklearn, lasso_path at our penalties": partial(
            evaluated, partial(panels, {"alphas": 28, "eps": 0.02}), CORES
        ),
    },
    "tsne": {
        "openTSNE": lambda x, y: import_module("openTSNE").TSNE(n_jobs=CORES).fit(x),
        "sklearn": lambda x, y: manifold.TSNE().fit_transform(x),
    },
}


def processor_seconds():
    family = psutil.Process(), *psutil.Process().children()
    return sum(sum(process.cpu_times()[:2]) for process in family)


def main(job, path):
    cells = np.loadtxt(path, str, delimiter=",", skiprows=1)
    x, y = cells[:, 2:].astype(float), np.unique(cells[:, 1], return_inverse=True)[1]
    if job.startswith("fit-"):
        x, y = np.c_[x[:, 1:], np.eye(y.max() + 1)[y]], (x[:, 0] - x[:, 0].mean()) / x[:, 0].std()
    if job == "tsne":
        x = StandardScaler().fit_transform(x)
    ways = WAYS.get(f"{job} wide" if x.shape[1] > len(x) else job, WAYS[job])
    for name, way in ways.items():
        if find_spec(name.split(",")[0]):
            way(x[:150, :20], y[:150])
            start, processor = time.perf_counter(), processor_seconds()
            found = way(x, y)
            times = {"wall": time.perf_counter() - start, "cpu": processor_seconds() - processor}
            quality = manifold.trustworthiness(x, found) if job == "tsne" else found
            print(json.dumps({"way": name, "quality": float(quality), **times}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
