"""The jobs of scale.py that go through the API. Each is a process, and prints one JSON line.

python -m tests.benchmarks.scale_jobs JOB [PATH ...]
"""

import json
import sys
import time
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from mlstudio.jobs.environment import set_library_defaults

LIBRARIES = "mlstudio.api.loading", "mlstudio.readers.reading", "scipy.stats", "sklearn.svm"
report = {}


def _peak_mb():
    """`getrusage` would start from the parent's peak."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) >> 10


@contextmanager
def timed(name):
    wall, processor = time.perf_counter(), time.process_time()
    yield
    report[name] = {"wall": time.perf_counter() - wall, "cpu": time.process_time() - processor}


def _opened(path):
    from mlstudio import load
    from tests.benchmarks.large_tables import sheet_of

    analysis = load(path, samples=sheet_of(path) if sheet_of(path).exists() else None)
    str(analysis.study), analysis.notices
    return analysis


def _table_mb(analysis):
    from mlstudio.analyses import data

    return analysis.ask(data.table(analysis.project.data)).table.values.nbytes >> 20


def stages(path):
    with timed("open"):
        analysis = _opened(path)
    for stage in ("evaluate", "rank", "pca", "cluster"):
        with timed(stage):
            getattr(analysis, stage)()
    report["table_mb"] = _table_mb(analysis)


def read(path):
    from mlstudio.readers.source import Source, load

    with timed("read"):
        load(Source.of(path))


def read_and_fit(path, project):
    """The least that predicting could take. It also saves the project."""
    from mlstudio.analyses import data
    from mlstudio.analyses import evaluation_steps as steps
    from mlstudio.core.evaluation.prepared_fold import prepare_fold
    from mlstudio.core.learners.catalogue import fit

    with timed("least"):
        analysis = _opened(path)
        own, ask = analysis.project, analysis.ask
        folds, recipe = ask(steps.folds(own)), ask(steps.recipe(own))
        prepared = prepare_fold(ask(data.dataset(own.data)), folds, recipe, folds.everything)
        fit(recipe.learner, prepared.training)
    analysis.save(project)


def predict(project, new):
    from mlstudio import open_project

    with timed("predict"):
        analysis = open_project(project)
        assert len(analysis.predict(new).predicted) == 5
    report["table_mb"] = _table_mb(analysis)


def predict_command(project, new):
    from mlstudio.cli.main import run_command

    with timed("predict"):
        assert run_command(["predict", str(project), str(new)]) == 0


def feature_tests(counts):
    """On the matrix that R is given, and on 20,000 features of 200 samples."""
    import numpy as np

    from mlstudio.core.dataset import Dataset, Features
    from mlstudio.core.outcome import Outcome
    from mlstudio.core.preparation.steps import Preparation
    from mlstudio.core.statistics.ranking import rank_features
    from mlstudio.core.work import working
    from tests.benchmarks.survival import simulated

    x = np.asfortranarray(np.loadtxt(counts).T)
    features = Features(tuple(map(str, range(x.shape[1]))), x, measured="counts")
    rows = np.arange(len(x))
    datasets = {
        "moderated": Dataset(features, rows, Outcome("arm", rows % 2 * 1.0, ("a", "b"), 1)),
        "cox": simulated(np.random.default_rng(1), 200, 20_000, 0, 2.5),
    }
    for name, dataset in [*datasets.items()] * 2:  # As in R, the second call counts.
        with timed(name), working(lambda progress: None):
            rank_features(dataset, Preparation(), None)


if __name__ == "__main__":
    set_library_defaults()
    for library in LIBRARIES:
        import_module(library)
    libraries_mb = _peak_mb()
    globals()[sys.argv[1]](*map(Path, sys.argv[2:]))
    print(json.dumps(report | {"beyond_libraries_mb": _peak_mb() - libraries_mb}))
