"""Unpacks the Linux bundle's archive elsewhere, and uses it from outside by keyboard.

python3 packaging/launch.py bundle
python3 packaging/launch.py test packaging -n0      # needs Xvfb, xdotool and gio
"""

import json
import os
import re
import runpy
import shutil
import sqlite3
import subprocess
import sys
import time
import tomllib
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path
from urllib.parse import unquote, urlsplit

import psutil
import pytest
import RNA
from openpyxl import Workbook
from pypdf import PdfReader

import mlstudio
from mlstudio.resource_files import RESOURCES, SHIPPED
from tests.export.reports import Report

EXAMPLES = RESOURCES / "examples"


def until(found, what, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := found()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.1)
    return result


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    (archive,) = (SHIPPED / "dist").glob(f"mlstudio-{version('mlstudio')}-linux-*.tar.gz")
    (place := tmp_path_factory.mktemp("bundle") / "Zoë’s $5 tools").mkdir()
    subprocess.run(["tar", "-xf", archive, "-C", place], check=True)
    yield place / "mlstudio"
    shutil.rmtree(place)


@pytest.fixture(scope="module")
def screen():
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


class Desktop:
    """A user's session, with nothing on its path but a stand-in for the file viewer."""

    def __init__(self, folder, screen, home):
        self.program, self.home, self.started = folder / "mlstudio", home, []
        for name in ("tmp", "bin"):
            (home / name).mkdir()
        self.opened, viewer = home / "opened", home / "bin" / "xdg-open"
        self.opened.touch()
        viewer.write_text('#!/bin/sh\necho "$1|$LD_LIBRARY_PATH" >"$HOME/opened"\n')
        viewer.chmod(0o755)
        self.variables = {"HOME": str(home), "TMPDIR": str(home / "tmp"), "PATH": str(home / "bin")}
        self.variables |= {"DISPLAY": screen, "LANG": "C.UTF-8"}

    def run(self, *command, **variables):
        environment = self.variables | variables
        self.started.append(subprocess.Popen(command, cwd=self.home, env=environment))
        return self.started[-1]

    def output(self, *command):
        return subprocess.run(command, env=self.variables, stdout=subprocess.PIPE, text=True).stdout

    def xdotool(self, *arguments):
        self.output(shutil.which("xdotool"), *arguments)

    def windows(self, title):
        command = [shutil.which("xdotool"), "search", "--onlyvisible", "--name", title]
        found = subprocess.run(command, env=self.variables, capture_output=True, text=True)
        # It fails if a window goes while it looks.
        return self.windows(title) if "BadWindow" in found.stderr else found.stdout.split()

    def focus(self, title):
        """There is no window manager to do it."""
        self.xdotool("windowfocus", "--sync", until(lambda: self.windows(title), title)[0])

    def press(self, title, *keys):
        self.focus(title)
        self.xdotool("key", *keys)

    def use_menu(self, *keys):
        """Each key opens or closes a menu, which must happen before the next."""
        self.focus("ML Studio$")
        for key in keys:
            before = self.windows("")
            self.xdotool("key", key)
            until(lambda before=before: self.windows("") != before, f"the menu to follow {key}")

    def name_file(self, title, path):
        self.focus(title)
        self.xdotool("key", "ctrl+a", "type", path.name)  # It opens on the last file's folder.
        self.xdotool("key", "Return")
        until(lambda: not self.windows(title), "the file dialog to close")

    def open(self, path):
        self.press("ML Studio$", "ctrl+o")
        self.name_file("^Open a", path)

    def write_report(self, name):
        self.press("ML Studio$", "ctrl+r")
        self.name_file("^Write a report", path := self.home / name)
        until(path.exists, name)
        return Report(path).sections

    def export_pdf(self, name):
        def offered():  # Not until there is a figure.
            return self.windows("^Export the figure") or self.press("ML Studio$", "ctrl+e")

        until(offered, "a figure")
        self.press("^Export the figure", "Return")
        self.name_file("^Export$", path := self.home / name)
        until(path.exists, name)
        return PdfReader(path).pages[0].extract_text()

    def processes(self):
        everyone = psutil.process_iter(["exe"])
        return [each for each in everyone if each.info["exe"] == str(self.program)]


@pytest.fixture
def desktop(folder, screen, tmp_path):
    yield (session := Desktop(folder, screen, tmp_path))
    for process in session.processes():
        with suppress(psutil.NoSuchProcess):
            process.kill()
    for process in session.started:
        process.wait()


def libraries_of(process):
    return " ".join(mapped.path for mapped in process.memory_maps())


def test_a_user_gets_from_files_to_a_figure_and_a_report(desktop, tmp_path):
    table = shutil.copy(EXAMPLES / "breast_cancer.csv", tmp_path)
    app = desktop.run(desktop.program, table)
    desktop.focus("^breast_cancer.csv")
    assert "malignant" in desktop.export_pdf("figure.pdf")
    desktop.press("ML Studio$", "ctrl+6")  # A report tells only of the docks that were opened.
    expected = mlstudio.load(table).evaluate().auc
    assert f"AUC {expected:.3f}" in desktop.write_report("report.html")["Summary"]
    window = psutil.Process(app.pid)
    own, workers = libraries_of(window), " ".join(map(libraries_of, window.children()))
    assert "scipy" in workers
    assert "scipy/" not in own
    for foreign in (str(SHIPPED), f"{sys.base_prefix}/lib/python"):
        assert foreign not in own + workers

    book = Workbook()
    for row in [("µ width", "length"), *((n % 7 + 0.5, n * n % 11 + 0.5) for n in range(23))]:
        book.active.append(row)
    book.save(tmp_path / "cells.xlsx")
    desktop.open(tmp_path / "cells.xlsx")
    desktop.focus("^cells.xlsx")
    assert "23 samples" in desktop.write_report("cells.html")["Methods"]

    plots = "".join(f"{'été' if n % 2 else 'hiver'};{n * n % 19},{n}\n" for n in range(18))
    (tmp_path / "wheat.csv").write_text(f"Variété;Masse\n{plots}", "cp1252")
    desktop.open(tmp_path / "wheat.csv")
    desktop.focus("^wheat.csv")
    assert "Variété" in desktop.write_report("wheat.html")["Data"]

    hairpin = "GGGAGCUAGCUUCGGCUAGCUCCC"
    (tmp_path / "rna.fa").write_text("".join(f">s{n}\n{hairpin}{'A' * n}\n" for n in range(9)))
    desktop.open(tmp_path / "rna.fa")
    desktop.focus("^rna.fa")
    with closing(sqlite3.connect(next(tmp_path.glob(".cache/mlstudio/folds-*")))) as store:
        folds = dict(store.execute("SELECT structure, energy FROM folds"))
    structure, energy = RNA.fold(hairpin)
    assert folds[structure] == pytest.approx(energy)

    lesson = tomllib.loads(min((RESOURCES / "lessons").glob("*.toml")).read_text("utf-8"))
    desktop.use_menu("alt+f", "l", "Return")
    desktop.press(f"^{lesson['title']}", *["Next"] * len(lesson["step"]))
    last_file = [step["file"] for step in lesson["step"] if "file" in step][-1]
    assert last_file in desktop.write_report("lesson.html")["Data"]

    desktop.press("ML Studio$", "F1")
    desktop.press("manual$", "Escape")
    desktop.use_menu("alt+h", "l")
    opened = until(lambda: desktop.opened.read_text("utf-8"), "the error log")
    log, library_path = opened.split("|")
    assert "Traceback" not in Path(unquote(urlsplit(log).path)).read_text("utf-8")
    assert "_internal" not in library_path
    desktop.press("ML Studio$", "ctrl+q")
    assert app.wait(60) == 0
    until(lambda: not desktop.processes(), "the workers to end")
    assert list((tmp_path / "tmp").iterdir()) == []


def test_the_commands_work_too(desktop):
    assert desktop.output(desktop.program, "--version").strip() == version("mlstudio")
    clustering = ("cluster", EXAMPLES / "iris.csv", "--method", "hierarchical", "-k", "3", "--json")
    assert sum(json.loads(desktop.output(desktop.program, *clustering))["sizes"]) == 150


def test_the_menu_entry_opens_a_file_wherever_the_folder_is(desktop, folder, tmp_path):
    entry = tmp_path / ".local/share/applications/mlstudio.desktop"
    for command in ([folder / "add-to-menu"], ["gio", "launch", entry, EXAMPLES / "iris.csv"]):
        assert desktop.run(*command, PATH=os.defpath).wait() == 0
    desktop.focus("^iris.csv")
    assert list(tmp_path.glob(".local/share/icons/**/mlstudio.png"))


def test_it_is_small_and_credits_what_is_in_it(folder):
    assert sum(file.lstat().st_size for file in folder.rglob("*")) < 550e6
    notices = (folder / "THIRD-PARTY-NOTICES.txt").read_text("utf-8")
    for words in (
        *("GNU LESSER GENERAL PUBLIC LICENSE", "PYTHON SOFTWARE FOUNDATION LICENSE"),
        *("other than media costs", "NumPy Developers", "libxcb-cursor0", "Palmer Station"),
        *("by permission of Robert E.", "Copyright (c) 2015 Andrew Gallant"),
    ):
        assert words in notices
    crates = runpy.run_path(str(Path(__file__).with_name("make_crate_notices.py")))
    named = set(re.findall(r"[\w-]+", crates["TEXTS"].read_text("utf-8")))
    assert crates["names"]() <= named, "run packaging/make_crate_notices.py"
    assert str(Path.home()) + "/" not in notices
