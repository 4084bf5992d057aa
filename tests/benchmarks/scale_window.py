"""The jobs of scale.py that go through the window. Each is a process, and prints one JSON line.

python -m tests.benchmarks.scale_window JOB PATH ...
"""

import json
import sys
import tempfile
import time
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import psutil
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from mlstudio.gui.documents import opening, predicting, reporting
from mlstudio.gui.shell.finder import find
from mlstudio.jobs.environment import set_library_defaults
from mlstudio.readers.source import Source
from tests.benchmarks.bench import Bench, family_mb
from tests.benchmarks.large_tables import sheet_of
from tests.benchmarks.window_jobs import answer_dialogs


def _clocks():
    return {"wall": time.perf_counter(), "cpu": time.thread_time()}


@contextmanager
def longest_freeze(b, name):
    """The longest that the window's thread went without its event loop."""
    ticks, clock = [_clocks()], QTimer(interval=4)
    clock.timeout.connect(lambda: ticks.append(_clocks()))
    clock.start()
    QTimer.singleShot(0, lambda: ticks.append(_clocks()))
    yield
    b.studio.settle()
    clock.stop()
    ticks.append(_clocks())
    b.report[name] = {k: max(new[k] - old[k] for old, new in pairwise(ticks)) for k in ticks[0]}


def freezes(b, path):
    studio = b.studio
    with longest_freeze(b, "Open"):
        studio.open(path, sheet_of(path) if sheet_of(path).exists() else None)
    for dock in ("Table", "Features", "Classify", "Heat map", "Cluster", "Explore"):
        with longest_freeze(b, dock):
            studio.show(dock)
    with longest_freeze(b, "Check the samples"):
        b.session.change("explore", "Check the samples", view="check")
    with longest_freeze(b, "Find"):
        find(studio.window, b.session, b.docks)
        for letter in "gen":
            studio.test.qWait(300)
            studio.test.keyClicks(QApplication.activePopupWidget().focusWidget(), letter)
        QApplication.activePopupWidget().close()
    with longest_freeze(b, "Report"):
        written = answer_dialogs(b, "report.html")
        reporting.save_report(studio.window, b.session)
        studio.until(written.exists, 600)


def _family_cpu():
    family = psutil.Process(), *psutil.Process().children()
    return sum(sum(each.cpu_times()[:2]) for each in family)


def predict(b, project, new):
    """As a user would: open the project, and give it the new samples as soon as it is there."""
    b.predict_inner("Predict")
    b.rest()
    before, processor = b.session.project, _family_cpu()
    b.watch_memory, libraries_mb = True, family_mb()
    with b.timed():
        opening.open_project(b.session, project)
        b.studio.until(lambda: b.session.project.data != before.data, 600)
        predicting.predict(b.session, Source.of(new))
        b.studio.app.processEvents()
        b.drawn([b.docks["Predict"].panel])
    b.report["predict"] = {"wall": b.report["seconds"], "cpu": _family_cpu() - processor}
    b.report["beyond_libraries_mb"] = b.report["peak_mb"] - libraries_mb


if __name__ == "__main__":
    set_library_defaults()
    paths = list(map(Path, sys.argv[2:]))
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(paths[0], Path(folder), watch_memory=False)
        try:
            globals()[sys.argv[1]](bench, *paths)
        finally:
            bench.studio.close()
    print(json.dumps(bench.report))
