"""Time one job through ML Studio's window: the twin of orange_baseline.py, with the same names.

    python -m tests.benchmarks.window_jobs JOB CSV

The workers and the dock are warm, as Orange's libraries and widget are. Only the table and its
roles are ready beforehand, as Orange's table and domain are. Prints one JSON line.
"""

import json
import statistics
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import count, pairwise
from pathlib import Path

import psutil
from PySide6.QtCore import QPointF, Qt, QTimer

from mlstudio.core.learners.learner import LearnerChoice
from mlstudio.gui.watcher import Watcher
from mlstudio.jobs.environment import set_library_defaults
from mlstudio.jobs.states import Pending
from mlstudio.project import data, evaluation_steps
from mlstudio.project.clustering import ClusteringSettings
from mlstudio.project.data import DataSettings
from mlstudio.project.examples import examples
from mlstudio.project.explore import ExploreSettings
from mlstudio.project.model import ModelSettings
from mlstudio.project.project import Project
from mlstudio.project.ranking import RankingSettings
from mlstudio.readers.source import Source
from tests.driver import Driver


def is_drawn(panel):
    watchers = (one for one in panel.findChildren(Watcher) if one.parent().isVisible())
    return not any(isinstance(one.status, Pending) for one in watchers)


class Bench:
    def __init__(self, path, folder):
        self.source, self.report = Source.of(path), {}
        self.studio = Driver(folder)
        self.session, self.docks = self.studio.session, self.studio.window.docks
        self.session.scheduler.warm_up()

    def rehearse(self, dock, **settings):
        self.session.open(Project(DataSettings(examples()[1].source), **settings), "")
        self.studio.show(dock)
        while sum(worker.cpu_percent(0.1) for worker in psutil.Process().children()) > 20:
            self.studio.settle()
        return self.docks[dock].panel

    def show(self, dock, press=None, **settings):
        """Open the table with the dock's panels out of sight, and time bringing them back."""
        panel = self.rehearse(dock, **settings)
        if press:
            self.studio.press(press)
        panels = [
            one.panel for title, one in self.docks.items() if one.in_front and title != "Data"
        ]
        for one in panels:
            one.hide()
        self.session.open(replace(self.session.project, data=DataSettings(self.source)), "")
        self.studio.settle()
        self.session.scheduler.forget(data.prepared(self.session.project.data))
        with self.timed():
            for one in panels:
                one.show()
            self.studio.until(lambda: all(map(is_drawn, panels)))
        self.studio.settle()
        return panel

    @contextmanager
    def timed(self):
        ticks, ended = [time.perf_counter()], threading.Event()
        clock = QTimer(interval=4)
        clock.timeout.connect(lambda: ticks.append(time.perf_counter()))
        clock.start()
        (watch := threading.Thread(target=self._watch_memory, args=(ended,), daemon=True)).start()
        yield
        self.studio.window.repaint()
        ticks.append(time.perf_counter())
        clock.stop()
        ended.set()
        watch.join()
        self.report["seconds"] = ticks[-1] - ticks[0]
        self.report["freeze_s"] = max(b - a for a, b in pairwise(ticks))

    def _watch_memory(self, ended):
        """Proportional set size, so that a table mapped by several processes counts once."""
        while True:
            with suppress(psutil.Error):
                family = [psutil.Process(), *psutil.Process().children()]
                used = sum(process.memory_full_info().pss for process in family) >> 20
                self.report["peak_mb"] = max(used, self.report.get("peak_mb", 0))
            if ended.wait(0.2):
                return

    def median_of(self, moves):
        times = []
        for move in moves:
            start = time.perf_counter()
            move()
            self.studio.app.processEvents()
            self.studio.app.processEvents()
            times.append(time.perf_counter() - start)
        return statistics.median(times)


def load(b):
    b.rehearse("Explore")
    summary = b.docks["Data"].panel.summary
    before = summary.text()
    with b.timed():
        b.studio.window.open_files([Path(b.source.path)])
        b.studio.until(lambda: summary.text() != before)


def pca(b):
    b.show("Explore")


def kmeans(b):
    panel = b.show("Cluster", clustering=ClusteringSettings(fixed=(("k", 8), ("restarts", 10))))
    b.report["inertia"] = float(panel.scatter.curve.figure.title.split(": ")[1].replace(",", ""))


def kmeans_sweep(b):
    b.show("Cluster", "Choose k", clustering=ClusteringSettings(fixed=(("restarts", 10),)))


def hclust(b, linkage):
    b.show("Cluster", clustering=ClusteringSettings("hierarchical", (("linkage", linkage),)))


def rank(b, score):
    b.show("Features", ranking=RankingSettings(score))


def cross_validate(b, key, *fixed):
    b.show("Classify", model=ModelSettings(LearnerChoice(key, fixed)))
    found = b.session.result(evaluation_steps.assessment(b.session.project))
    b.report["auc"] = found.headline.estimate.value


def scatter(b):
    canvas = b.show("Explore", explore=ExploreSettings(view="scatter")).pages["scatter"].canvas
    b.report["pan_s"] = b.median_of([partial(canvas.plot.pan, QPointF(0, 0), QPointF(9, 0))] * 5)


def threshold(b):
    b.show("Classify")
    track = b.docks["Evaluation"].panel.view.slider.track
    track.setSliderDown(True)
    places = (round(track.maximum() * share) for share in (0.3, 0.4, 0.5, 0.6, 0.7))
    b.report["seconds"] = b.median_of(partial(track.setValue, place) for place in places)
    b.report["freeze_s"] = b.report["seconds"]


def live_svm(b):
    """Seconds per frame while the cost slider is dragged along its track."""
    panel = b.show("Classify", model=ModelSettings(LearnerChoice("svm", (("kernel", "rbf"),))))
    slider, picture, test = panel.learner.form.controls["cost"], panel.pictures[0], b.studio.test
    frames = []
    picture.frame_shown.connect(lambda frame: frames[-1:] == [frame] or frames.append(frame))
    test.mousePress(slider.track, Qt.MouseButton.LeftButton, pos=b.studio.slider_path(slider, 0)[0])
    places = count(10)  # At the rate of a mouse, and never back, so that no frame is cached.
    hand = QTimer(interval=8, timerType=Qt.TimerType.PreciseTimer)
    hand.timeout.connect(lambda: slider.track.setValue(next(places)))
    hand.start()
    with b.timed():
        end = time.perf_counter() + 3
        b.studio.until(lambda: time.perf_counter() > end)
    hand.stop()
    b.report["seconds"] /= len(frames)


JOBS = {
    "load": load,
    "pca": pca,
    "kmeans": kmeans,
    "kmeans-sweep": kmeans_sweep,
    "hclust": partial(hclust, linkage="ward"),
    "hclust-average": partial(hclust, linkage="average"),
    "rank": partial(rank, score="anova"),
    "rank-infogain": partial(rank, score="information-gain"),
    "cv-logistic": lambda b: cross_validate(b, "logistic"),
    "cv-svm-rbf": lambda b: cross_validate(b, "svm", ("kernel", "rbf")),
    "cv-forest": lambda b: cross_validate(b, "forest"),
    "cv-knn": lambda b: cross_validate(b, "knn"),
    "scatter": scatter,
    "threshold": threshold,
    "live-svm": live_svm,
}

if __name__ == "__main__":
    set_library_defaults()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(sys.argv[2], folder)
        try:
            JOBS[sys.argv[1]](bench)
        finally:
            bench.studio.close()
    print(json.dumps(bench.report))
