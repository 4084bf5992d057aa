"""The learners and t-SNE beside the scripts that an expert would write.

    xvfb-run -a python -m tests.benchmarks.learners [ROW ...] [--peers PYTHON]

It needs no Orange. With `--peers`, a Python that has scikit-learn, psutil, lightgbm and openTSNE,
those two libraries compete too. A ratio in bold misses its target. Run it on an idle machine.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from tests.benchmarks import runs
from tests.benchmarks.__main__ import bold
from tests.benchmarks.analyses import ANALYSES
from tests.benchmarks.tables import table

QUICK = 0.3
_ALONE = """import sys
from mlstudio.jobs.environment import set_library_defaults
set_library_defaults()
from tests.benchmarks.learners import alone
alone(*sys.argv[1:])"""
# The job, its table and, where it has one of its own, its target.
ROWS = {
    "boosting": ("cv-boosting", "4,000", None),
    "boosting-medium": ("cv-boosting", "medium", None),
    "boosting-wide": ("cv-boosting", "wide", None),
    "forest": ("cv-forest", "medium", None),
    "forest-wide": ("cv-forest", "wide", None),
    "forest-regression": ("fit-forest-regression", "4,000", None),
    "svr": ("fit-svr", "4,000", None),
    "svm": ("cv-svm-rbf", "medium", None),
    "knn": ("cv-knn", "medium", None),
    "knn-wide": ("cv-knn", "wide", None),
    "tsne": ("tsne", "4,000", None),
    "auto": ("auto", "wide", 5),
    "panel": ("panel", "wide", 3),
}
COLUMNS = (
    *("Row", "Script", "Its s", "Ours, s", "Its over ours", "Window, s", "Its over the window's"),
    *("Processor s: its, ours", "Quality: its, ours"),
)


def alone(job, path):
    """The result that the script gives, with no picture. As there, the table is read already."""
    from sklearn.manifold import trustworthiness

    from mlstudio import load
    from mlstudio.analyses import data, evaluation_steps, explore

    def step_of(path):
        analysis, given = load(path), ANALYSES[f"plain {job}"]
        own = replace(analysis.project.data, **given.data)
        project = replace(analysis.project, data=own, **given.settings)
        analysis.ask(data.dataset(own))
        if job == "tsne":
            return analysis, explore.embedding(own, 30, project.seed)
        if job == "panel":
            return analysis, evaluation_steps.panel(project, 10)
        return analysis, evaluation_steps.assessment(project)

    analysis, step = step_of(table("small", Path(path).parent, 0))
    analysis.ask(step)  # So that the libraries are loaded.
    analysis, step = step_of(path)
    start, processor = time.perf_counter(), time.process_time()
    found = analysis.ask(step)
    times = {"wall": time.perf_counter() - start, "cpu": time.process_time() - processor}
    if job == "tsne":
        quality = trustworthiness(
            analysis.ask(data.prepared(analysis.project.data)).x, found.points
        )
    else:
        score = (found.scores[found.sizes.index(10)] if job == "panel" else found).headline.estimate
        quality = 1 - score.value / score.baseline if job.startswith("fit-") else score.value
    print(json.dumps({"quality": quality, **times}))


def _reported(*line):
    ran = subprocess.run(list(map(str, line)), capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return [json.loads(each) for each in ran.stdout.splitlines()]


def _ratio(theirs, ours, target):
    if not ours:
        return ""
    is_quick = not target and theirs <= 1 and ours < QUICK
    misses = theirs / ours < (target or (2 if theirs > 1 else 1)) and not is_quick
    return bold(f"{theirs / ours:.1f}", misses)


def lines(name, o):
    job, size, target = ROWS[name]
    path = table(size, o.folder, o.seed)
    (ours,) = _reported(sys.executable, "-c", _ALONE, job, path)
    shown = None if o.no_window else runs.window(f"plain {job}", path, None, False)["seconds"]
    for its in _reported(o.peers, runs.HERE / "expert_jobs.py", job, path):
        yield (
            *(name, its["way"], f"{its['wall']:.2f}", f"{ours['wall']:.2f}"),
            _ratio(its["wall"], ours["wall"], target),
            f"{shown:.2f}" if shown else "",
            _ratio(its["wall"], shown, target),
            f"{its['cpu']:.2f}, {ours['cpu']:.2f}",
            f"{its['quality']:.3f}, {ours['quality']:.3f}",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(ROWS))
    parser.add_argument("--peers", default=sys.executable, metavar="PYTHON")
    parser.add_argument("--seed", type=int, default=41)
    parser.add_argument("--tables", type=Path, help="a folder in which to keep the tables")
    parser.add_argument("--no-window", action="store_true")
    o = parser.parse_args()
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    with tempfile.TemporaryDirectory() as folder:
        o.folder = o.tables or Path(folder)
        for name in o.rows or ROWS:
            for cells in lines(name, o):
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
