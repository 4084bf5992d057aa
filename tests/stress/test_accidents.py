"""Faults, kills and disks that will not be written to. The disk's errors are simulated."""

import errno
import logging
import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
from PySide6.QtWidgets import QFileDialog

from mlstudio.core.scratch import Scratch
from mlstudio.gui.documents.saving import save
from mlstudio.gui.tasks import faults
from tests.driver import Driver
from tests.jobs import chores
from tests.jobs.test_scheduler import ended

LEAVES = Path(__file__).parents[1] / "data" / "09_train.csv"
FAULTY_APP = """
import sys
from pathlib import Path
from PySide6.QtCore import QTimer
from mlstudio.gui.shell import app
from mlstudio.gui.tasks import faults
from mlstudio.analyses.step import Step
from tests.jobs import chores

home = Path(sys.argv[1])
faults.own_folder = lambda: home

class Window(app.Window):
    def __init__(self):
        super().__init__(warm_up=False, autosaves=home / "autosave")
        self.story = self.go_wrong()
        QTimer(self, interval=20, timeout=lambda: next(self.story)).start()

    def go_wrong(self):
        session = self.session
        while not session.is_open:
            yield
        session.edit("Change the seed", seed=5)
        session.run("Dividing", Step(chores.divide, 1, 0), print)
        session.run("Spinning", Step(chores.never_end, str(home / "pid")), print)
        QTimer.singleShot(0, lambda: {}["in a slot"])
        while not (self.keeper.autosave.shelf.unsaved() and (home / "pid").exists()):
            yield
        while "Dividing…" in self.task_bar.messages:
            yield
        print(ascii(self.task_bar.messages), flush=True)
        sys.stdin.read()
        chores.crash()

app.Window = Window
app.run(Path(sys.argv[2]))
"""


def test_faults_are_told_and_logged_and_a_crash_loses_no_work_and_leaves_nothing(qapp, tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    command = [sys.executable, "-c", FAULTY_APP, tmp_path, LEAVES]
    environment = os.environ | {"TMPDIR": str(temporary), "XDG_CONFIG_HOME": str(tmp_path)}
    with subprocess.Popen(command, env=environment, **pipes) as app:
        told = app.stdout.readline().decode()
        workers = psutil.Process(app.pid).children()
    log = (tmp_path / "error-log.txt").read_text("utf-8")
    for error in ("KeyError: 'in a slot'", "ZeroDivisionError"):
        assert f"a fault in ML Studio ({error}" in told
        assert error in log
    assert "in go_wrong" in log

    studio = Driver(tmp_path)
    try:
        studio.until(lambda: all(map(ended, workers)))
        studio.until(lambda: not any(path.is_file() for path in temporary.glob("*/**/*")))
        if os.name != "nt":  # There the next start removes the empty folders.
            assert not [path for path in temporary.iterdir() if path.is_dir()]
        assert studio.press("Recover").session.project.seed == 5
    finally:
        studio.close()


def test_the_log_keeps_its_newest_entries_within_its_size(tmp_path, monkeypatch):
    monkeypatch.setattr(faults, "MOST_BYTES", 5000)
    file = faults._LogFile(path := tmp_path / "log")
    with file.stream:
        for number in range(200):
            file.emit(logging.makeLogRecord({"msg": f"µ {number}"}))
            assert path.stat().st_size <= 5000
    assert path.read_text("utf-8").endswith("µ 199\n")
    assert "µ 195\n" in path.read_text("utf-8")


def test_an_abandoned_temporary_folder_is_removed_but_not_a_running_windows(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    running = Scratch()
    (tmp_path / f"mlstudio-work-{'a' * 32}" / "inner").mkdir(parents=True)
    (mine := tmp_path / "mlstudio-work-notes").mkdir()
    Scratch().remove()
    assert running.folder.exists()
    running.remove()
    assert list(tmp_path.iterdir()) == [mine]


@pytest.mark.parametrize(
    ("number", "cause"), [(errno.ENOSPC, "the disk is full"), (errno.EACCES, "write-protected")]
)
def test_a_disk_that_refuses_keeps_the_saved_project_whole(studio, tmp_path, number, cause):
    def refuse(_):
        raise OSError(number, os.strerror(number))

    window, path = studio.open(LEAVES).window, tmp_path / "leaves.mlstudio"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
        window.keeper.save()
        saved = studio.settle() and path.read_bytes()
        patch.setattr(os, "fsync", refuse)
        studio.session.edit("Change the seed", seed=5)
        window.keeper.save()
        assert not window.close()
        studio.until(lambda: len(window.task_bar.messages) == 2)
    assert all(cause in message for message in window.task_bar.messages)
    assert (path.read_bytes(), list(tmp_path.glob(".*"))) == (saved, [])
    assert (window.isVisible(), window.keeper.is_unsaved) == (True, True)
    window.keeper.save()
    assert not studio.settle().window.keeper.is_unsaved


def test_closing_waits_for_an_export_which_can_then_be_opened(studio, tmp_path):
    save(studio.session, path := tmp_path / "note.txt", chores.write_note, "whole")
    studio.settle()
    assert studio.button("Open the file")
    multiprocessing.active_children()[0].kill()  # An idle worker's death goes unnoticed.
    studio.until(lambda: not multiprocessing.active_children())
    save(studio.session, path, chores.write_note, "again")
    assert not studio.window.close()
    studio.until(lambda: not studio.window.isVisible())
    assert path.read_text() == "again"
