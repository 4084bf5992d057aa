"""A seeded random walk over the real window.

The seed fixes the choices, but not how far the workers have got, so a run may not repeat exactly.
Each problem is therefore printed with the actions that led up to it.
"""

import ctypes
import gc
import logging
import random
import re
import shutil
import statistics
import sys
import tempfile
import threading
import time
import traceback
from collections import Counter, deque
from pathlib import Path

import psutil
import pytest
import shiboken6
from PySide6.QtCore import QEventLoop, QObject, Qt, QTimer
from PySide6.QtGui import QColor, QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QColorDialog, QFileDialog, QMenu, QMessageBox

from mlstudio.jobs import parcel
from mlstudio.resource_files import RESOURCES
from tests.driver import Driver
from tests.stress import moves, reach
from tests.stress.staleness import stale_parts

TESTS = Path(__file__).parents[1]
PATIENCE_SECONDS = 15  # The walk goes on from a job that takes longer.
ENOUGH_TO_REACH_ALL = 5000
QUITTING_SHARE = 0.2  # After this share of the walk one window stays open, to show any growth.
# Whatever the window lets one set up has to be saved, and to come back the same.
LOST_WORK = re.compile(
    r"Autosave|not as they were saved|"
    r"^“[^”]*\.mlstudio” (cannot be opened|was not saved(?!.*(absent|would replace)))"
)
MOST_GROWTH = {"window MB": 0.1, "Python blocks": 0.1, "Qt objects": 0.1, "workers MB": 0.5}


class Walk:
    def __init__(self, folder, seed):
        self.folder, self.chance = folder, random.Random(seed)
        self.problems, self.recent, self.sizes = {}, deque(maxlen=8), []
        self.count, self.checks, self.halfway, self.kinds = 0, 0, Counter(), Counter()
        for name in ("files", "temporary"):
            (folder / name).mkdir()
        stored = (TESTS / "stored_projects").glob("*.mlstudio")
        for path in (
            *(RESOURCES / "examples").glob("*.[cf]*"),
            *(TESTS / "data").iterdir(),
            *stored,
        ):
            shutil.copy(path, folder / "files")
        self.reached = Counter(dict.fromkeys([*reach.FEATURES, reach.FIND], 0))
        lines = (f"{n % 2},{n % 2 * 3 + n % 3},{n * 7 % 11},{n * 5 % 13}" for n in range(60))
        (folder / "files" / moves.QUESTIONED).write_text("\n".join(["ill,grade,a,b", *lines]))

    def run(self, actions):
        """Returns the problems."""
        with pytest.MonkeyPatch.context() as patch:
            self.fence_in(patch)
            self.others = set(psutil.Process().children())
            self.start()
            popups = QTimer(interval=50, timeout=self.answer_popup)
            popups.start()
            while self.count < actions:
                self.move()
                if self.chance.random() < 0.12:
                    self.check(measure=self.count > QUITTING_SHARE * actions)
                if self.count < (1 + QUITTING_SHARE) / 2 * actions:
                    self.halfway = self.kinds
                if self.count < QUITTING_SHARE * actions and self.chance.random() < 0.005:
                    self.quit()
                    self.start()
            self.quit()
            popups.stop()
        self.check_growth()
        if actions >= ENOUGH_TO_REACH_ALL and (missed := set(self.reached) - set(+self.reached)):
            self.complain(f"Never reached: {', '.join(sorted(missed))}.")
        return list(self.problems.values())

    def fence_in(self, patch):
        """Files stay in the walk's folder, no other program starts, and every error is caught."""
        patch.setenv("TMPDIR", str(self.folder / "temporary"))
        patch.setattr(tempfile, "tempdir", str(self.folder / "temporary"))
        patch.setattr(QFileDialog, "getSaveFileName", self.any_target)
        patch.setattr(QFileDialog, "getOpenFileName", lambda *_: (self.any_file(), ""))
        patch.setattr(QFileDialog, "getExistingDirectory", lambda *_: "")
        patch.setattr(QColorDialog, "getColor", lambda *_: QColor("#aa0000"))
        patch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([self.any_file()], ""))
        patch.setattr(QDesktopServices, "openUrl", lambda _: True)
        patch.setattr(sys, "excepthook", lambda *raised: self.raised(raised[1]))
        patch.setattr(sys, "unraisablehook", lambda raised: self.raised(raised.exc_value))
        patch.setattr(threading, "excepthook", lambda raised: self.raised(raised.exc_value))
        handler = logging.Handler(logging.ERROR)
        handler.emit = lambda record: self.complain(handler.format(record))
        patch.setattr(logging.getLogger("mlstudio"), "handlers", [handler])

    def any_file(self):
        """What the walk has saved or exported is opened again too."""
        files = sorted(path for path in (self.folder / "files").glob("[!.]*") if path.is_file())
        projects = [path for path in files if path.suffix == ".mlstudio"]
        return str(self.chance.choice(self.chance.choice([files, files, projects])))

    def any_target(self, _parent, _title, _proposed, kinds):
        place = self.chance.choice(["files"] * 9 + ["absent"])
        kind = self.chance.choice(kinds.split(";;"))
        suffix = kind[kind.index("*") + 1 : -1]
        return str(self.folder / place / f"out {self.chance.randrange(3)}{suffix}"), kind

    def start(self):
        self.studio = Driver(self.folder)
        self.window = self.studio.window
        self.window.keeper.asks = True
        self.window.session.scheduler.warm_up()
        moves.open_example(self)

    def move(self):
        weights = moves.IN_DIALOG if QApplication.activeModalWidget() else moves.IN_WINDOW
        try:
            self.chance.choices(list(weights), list(weights.values()))[0](self)
            self.wait(self.chance.choice([0, 0, 20, 80]))
            self.reached.update(reach.reached(self.window.session))
        except Exception as error:
            self.raised(error)
        for message in filter(LOST_WORK.search, self.window.task_bar.messages):
            self.complain(message)

    def note(self, action):
        self.count += 1
        if self.count % 250 == 0:
            print(f"{self.count:,} actions", *self.sizes[-1:], flush=True)
        self.recent.append(f"{self.count}: {action}")

    def wait(self, milliseconds):
        """Unlike `QTest.qWait`, this lets the window's other threads run."""
        QTimer.singleShot(milliseconds, (loop := QEventLoop()).quit)
        loop.exec()

    def is_there(self, widget):
        return shiboken6.isValid(widget)

    def answer_popup(self):
        popup = QApplication.activePopupWidget()
        if isinstance(popup, QMenu) and (found := moves.entries(popup)):
            popup.setActiveAction(action := self.chance.choice(found))
            self.note(f"pick “{action.text()}”")
            QTest.keyClick(popup, Qt.Key.Key_Return)
        elif popup:
            popup.close()

    def settled(self):
        scheduler, deadline = self.window.session.scheduler, time.monotonic() + PATIENCE_SECONDS
        quiet = 0
        while quiet < 3 and time.monotonic() < deadline:
            self.wait(5)
            quiet = 0 if scheduler.waiting or self.window.keeper.is_writing else quiet + 1
        if scheduler.waiting and not scheduler.busy:
            self.complain("Steps are wanted, but none is running.")
        return quiet == 3

    def check(self, measure):
        if not self.settled():
            moves.cancel(self)
            return
        self.checks += 1
        for stale in stale_parts(self.window):
            self.complain(f"Stale: {stale}", key=stale.partition(":")[0])
        if measure:
            gc.collect()
            if sys.platform == "linux":  # What has been freed is no leak.
                ctypes.CDLL(None).malloc_trim(0)
            workers = psutil.Process().children()
            objects = self.window.findChildren(QObject)
            kinds = (f"{type(each).__name__} in {type(each.parent()).__name__}" for each in objects)
            self.kinds = Counter(kinds)
            # The cache has a limit of its own. It holds each small result packed and unpacked.
            cached = self.window.session.scheduler._cache._entries.values()
            own = megabytes(psutil.Process()) - (2 * sum(len(x.pickled) for x, _ in cached) >> 20)
            sizes = own, sys.getallocatedblocks(), len(objects)
            self.sizes.append((*sizes, sum(map(megabytes, workers))))

    def quit(self):
        """Whatever is running, as a user would, and answering the question about saving."""
        self.note("quit")
        deadline = time.monotonic() + 6 * PATIENCE_SECONDS
        while self.window.isVisible() and time.monotonic() < deadline:
            if isinstance(dialog := QApplication.activeModalWidget(), QMessageBox):
                self.chance.choice(dialog.buttons()).click()
            else:
                (dialog or self.window).close()
                if not dialog and time.monotonic() > deadline - 3 * PATIENCE_SECONDS:
                    moves.cancel(self)  # The window waits for an export, however long it is.
            self.wait(50)
        if self.window.isVisible():
            window, dialog = self.window, QApplication.activeModalWidget()
            why = window.task_bar.messages, window.keeper.is_saving, dialog and dialog.windowTitle()
            self.complain(f"The window does not close. Messages, saving, dialog: {why}")
        self.studio.close()
        left = [p for p in set(psutil.Process().children()) - self.others if is_worker(p)]
        left += [path for path in (self.folder / "temporary").iterdir() if not goes_with_us(path)]
        left += (self.folder / "autosave").glob("*")
        if left:
            self.complain(f"Left behind: {left}", key="left behind")

    def growth(self):
        """Of each size, the median over the third quarter and over the last."""
        quarter = len(self.sizes) // 4
        parts = self.sizes[2 * quarter : 3 * quarter], self.sizes[3 * quarter :]
        medians = (map(statistics.median, zip(*part, strict=True)) for part in parts)
        return dict(zip(MOST_GROWTH, zip(*medians, strict=True), strict=True))

    def multiplied(self):
        return (self.kinds - self.halfway).most_common(6)

    def check_growth(self):
        if len(self.sizes) >= 300:  # Until then docks are still being built and caches filled.
            for name, (before, after) in self.growth().items():
                if after > before * (1 + MOST_GROWTH[name]):
                    self.complain(f"{name} grew from {before:.0f} to {after:.0f}.")

    def raised(self, error):
        self.complain("".join(traceback.format_exception(error)))

    def complain(self, problem, key=None):
        if (key := key or "".join(problem.splitlines()[-4:-1]) or problem) not in self.problems:
            self.problems[key] = "\n".join([*self.recent, problem])
            print(self.problems[key], end="\n\n", flush=True)


def megabytes(process):
    """Without mapped files, which the cache bounds."""
    try:
        held = process.memory_info()
    except psutil.Error:
        return 0
    return (held.rss - getattr(held, "shared", 0)) >> 20


def goes_with_us(path):
    """Windows removes a mapped file only when this process lets go of it."""
    return sys.platform == "win32" and path.is_dir() and set(path.iterdir()) <= set(parcel._mapped)


def is_worker(process):
    """multiprocessing keeps one small process of its own, which ends with ours."""
    return "resource_tracker" not in " ".join(process.cmdline())
