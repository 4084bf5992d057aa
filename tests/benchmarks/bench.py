"""A warm window, with a clock and a watch on its freezes and memory."""

import statistics
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import pairwise

import psutil
from PySide6.QtCore import QTimer

from mlstudio.analyses import data
from mlstudio.gui.tasks.watcher import Watcher
from mlstudio.jobs.states import Failed, Pending
from mlstudio.project.data import DataSettings
from mlstudio.project.examples import examples
from mlstudio.project.project import Project
from mlstudio.readers.source import Source
from mlstudio.study.roles import RoleChoices
from tests.driver import Driver


def statuses(panels):
    watchers = (one for panel in panels for one in panel.findChildren(Watcher))
    return [one.status for one in watchers if one.parent().isVisible()]


def family_mb():
    """Proportional set size, so that a table mapped by several processes counts once."""
    family = [psutil.Process(), *psutil.Process().children()]
    return sum(process.memory_full_info().pss for process in family) >> 20


class Bench:
    def __init__(self, path, folder, watch_memory=True):
        self.source, self.folder, self.report = Source.of(path), folder, {}
        self.studio, self.watch_memory = Driver(folder), watch_memory
        self.session, self.docks = self.studio.session, self.studio.window.docks
        self.studio.window._warm_up()
        self.rest()

    def predict_inner(self, dock, **settings):
        """Build the dock and import its libraries, on a small example."""
        source = examples()[0 if dock == "Regress" else 1].source
        roles = RoleChoices(outcome="body_mass_g" if dock == "Regress" else None)
        self.session.open(Project(DataSettings(source, roles), **settings), "")
        self.studio.show(dock)
        return self.docks[dock].panel

    def rest(self):
        self.studio.settle()
        before = None  # Workers import their libraries with pauses between.
        while before != (before := [each.cpu_times() for each in psutil.Process().children()]):
            time.sleep(0.25)
            self.studio.settle()

    def show(self, dock, press="", data_parts=(), **settings):
        """Open the table with the dock's panels out of sight, and time bringing them back."""
        panel = self.predict_inner(dock, **settings)
        if press:
            self.studio.press(press)
        self.rest()
        docks = (one for title, one in self.docks.items() if one.in_front and title != "Data")
        panels = [one.panel for one in docks]
        for one in panels:
            one.hide()
        chosen = DataSettings(self.source, **dict(data_parts))
        self.session.open(replace(self.session.project, data=chosen), "")
        self.studio.until(lambda: not self.session.scheduler.waiting, 3600)
        self.studio.settle()
        self.session.scheduler.forget(data.prepared(self.session.project.data))
        with self.timed():
            for one in panels:
                one.show()
            self.drawn(panels)
        return panel

    def drawn(self, panels):
        self.studio.until(lambda: not any(isinstance(s, Pending) for s in statuses(panels)), 3600)
        for failure in (s for s in statuses(panels) if isinstance(s, Failed)):
            self.report["refused"] = failure.message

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
        start = time.perf_counter()
        while self.watch_memory:
            with suppress(psutil.Error):
                self.report["peak_mb"] = max(family_mb(), self.report.get("peak_mb", 0))
            if ended.is_set():
                return
            ended.wait(min(0.5, 0.05 + (time.perf_counter() - start) / 5))

    def median_of(self, moves):
        times = []
        for move in moves:
            start = time.perf_counter()
            move()
            self.studio.app.processEvents()
            self.studio.app.processEvents()
            times.append(time.perf_counter() - start)
        return statistics.median(times)
