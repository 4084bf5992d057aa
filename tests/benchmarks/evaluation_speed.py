"""Evaluation against a plain scikit-learn script at equal settings.

    python tests/benchmarks/evaluation_speed.py FOLDER_OF_BENCHMARK_TABLES

The script's slowest jobs are timed in part and multiplied up: one round of the permutations, and
one of the five outer folds of tuning on the wide table.
Run it alone: busy cores slow the script far more.
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from mlstudio.core.evaluation.assessment import assess
from mlstudio.core.evaluation.cross_validation import hold_out
from mlstudio.core.evaluation.folds import make_folds
from mlstudio.core.evaluation.permutation import permutation_test
from mlstudio.core.evaluation.recipe import Recipe
from mlstudio.core.evaluation.schemes import Resampling
from mlstudio.core.features.selection import parse_selection
from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.core.work import working
from mlstudio.project import data
from mlstudio.project.step import compute
from mlstudio.readers.source import Source

ROUNDS = 200
SVM = Recipe(LearnerChoice("svm", (("kernel", "rbf"),)))
LOGISTIC, KNN = Recipe(LearnerChoice("logistic", (("cost", 1.0),))), Recipe(LearnerChoice("knn"))


def seconds(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def compare(name, dataset, recipe, *plain_steps, rounds=0):
    folds = make_folds(dataset, Resampling(), False, 0)
    x, y, width = dataset.features.values, dataset.outcome.values, len(dataset.features.names)
    plain, times = make_pipeline(StandardScaler(), *plain_steps), max(1, rounds)
    if recipe.tune:
        grid = {"svc__C": [0.1, 1, 10], "svc__gamma": np.array([0.2, 1, 5]) / width}
        plain = GridSearchCV(plain, grid, scoring="roc_auc")
    if recipe.tune and width > len(x):
        train = folds.fold(0).train
        theirs = 5 * seconds(lambda: plain.fit(x[train], y[train]))
    else:
        method = "decision_function" if recipe.learner.key == "svm" else "predict_proba"
        split = PredefinedSplit(folds.assignment[0])
        theirs = times * seconds(lambda: cross_val_predict(plain, x, y, cv=split, method=method))
    with working(lambda progress: None):
        if rounds:
            ours = seconds(lambda: permutation_test(dataset, folds, recipe, rounds))
        else:
            ours = seconds(lambda: assess(dataset, folds, hold_out(dataset, folds, recipe)))
    print(f"| {name} | {ours:.2f} | {theirs:.1f} | {theirs / ours:.1f}x |", flush=True)


def main(folder):
    def read(name, excluded=()):
        settings = data.DataSettings(Source.of(folder / f"{name}.csv")).excluding(excluded)
        return compute(data.dataset(settings))

    wide, medium, part = read("wide"), read("medium"), read("medium", range(2000, 10_000))
    two = replace(
        part.outcome, values=(part.outcome.values > 0) * 1.0, classes=("a", "b"), positive=1
    )
    print("| Job | Ours, s | Plain, s | Ratio |\n|---|---|---|---|")
    for name, dataset in ("wide", wide), ("medium", medium):
        compare(f"SVM, {name}", dataset, SVM, OneVsRestClassifier(SVC()))
        compare(f"Logistic, {name}", dataset, LOGISTIC, LogisticRegression(max_iter=1000))
        compare(f"kNN, {name}", dataset, KNN, KNeighborsClassifier())
    compare("Tuning, wide", wide, replace(SVM, tune=True), SVC())
    compare("Tuning, 2,000 x 50", replace(part, outcome=two), replace(SVM, tune=True), SVC())
    compare("Permutations, wide", wide, SVM, SVC(), rounds=ROUNDS)
    selecting = replace(SVM, selection=parse_selection("anova:20"))
    compare("Permutations with selection", wide, selecting, SelectKBest(k=20), SVC(), rounds=ROUNDS)
    compare("Logistic, tall", read("tall"), LOGISTIC, LogisticRegression(max_iter=1000))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
