"""Time ML Studio's window and Orange's widgets in turns, and print a table of ratios.

    python tests/benchmarks/make_tables.py TABLES --seed N
    xvfb-run python -m tests.benchmarks.beside_orange TABLES ORANGE_PYTHON [JOB:TABLE ...]

ORANGE_PYTHON is the interpreter of an environment with `pip install orange3 PyQt6`.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

# Each job with its table, and how many times faster than Orange it is meant to be.
TARGETS = {
    "startup:small": 3,
    "load:wide": 4,
    "load:tall": 3,
    "pca:wide": 30,
    "pca:tall": 4,
    "kmeans:wide": 20,
    "kmeans:medium": 3,
    "kmeans:tall": 3,
    "kmeans-sweep:wide": 20,
    "kmeans-sweep:medium": 2,
    "hclust:medium": 6,
    "hclust-average:medium": 2,
    "rank:wide": 20,
    "rank-infogain:wide": 30,
    "cv-svm-rbf:wide": 30,
    "cv-logistic:wide": 30,
    "cv-knn:wide": 30,
    "scatter:tall": 30,
    "threshold:tall": 50,
}
_FIRST_PAINT = """
from mlstudio.gui.app import Window, create_application
app, window = create_application(), Window(warm_up=False)
window.show()
while not window.windowHandle().isExposed():
    app.processEvents()
window.repaint()
print(flush=True)
"""


def report(*command, **environment):
    ran = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    if not ran.stdout:
        sys.exit(ran.stderr)
    return json.loads(ran.stdout.splitlines()[-1])


def startup():
    """From launching the interpreter, which Orange's figure leaves out."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", _FIRST_PAINT], stdout=subprocess.PIPE) as app:
        app.stdout.readline()
        return {"seconds": time.perf_counter() - start}


def median(runs):
    return sorted(runs, key=lambda run: run["seconds"])[len(runs) // 2]


def figures(ours, theirs):
    shown = {"auc": ".3f", "inertia": ",.0f", "pan_s": ".3f"}
    both = [key for key in shown if key in ours and key in theirs]
    return ", ".join(f"{k} {ours[k]:{shown[k]}} / {theirs[k]:{shown[k]}}" for k in both)


def main(tables, orange_python, *asked):
    baseline = str(Path(__file__).with_name("orange_baseline.py"))
    print("| Job | Ours, s | Orange, s | Ratio | Target | Freeze, s | MB | Ours / Orange |")
    print("|---" * 8 + "|")
    for entry in asked or TARGETS:
        job, table = entry.split(":")
        path = str(Path(tables, f"{table}.csv"))
        twin = sys.executable, "-m", "tests.benchmarks.window_jobs", job, path
        our_runs, their_runs = [], []
        # Short jobs vary most, and are cheap to repeat.
        while not their_runs or (len(their_runs) < 3 and their_runs[0]["seconds"] < 5):
            their_runs.append(
                report(orange_python, baseline, job, path, QT_QPA_PLATFORM="offscreen")
            )
            our_runs.append(startup() if job == "startup" else report(*twin))
        ours, theirs = median(our_runs), median(their_runs)
        ratio = theirs["seconds"] / ours["seconds"]
        print(
            f"| {job}, {table} | {ours['seconds']:.3g} | {theirs['seconds']:.3g} | {ratio:.1f} "
            f"| {TARGETS.get(entry, 2)} | {ours.get('freeze_s', 0):.2f} "
            f"| {ours.get('peak_mb', '')} | {figures(ours, theirs)} |",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
