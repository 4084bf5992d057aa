"""Installs the Windows bundle for this user, uses it from outside, and removes it again.

packaging/windows/check bundle installer      # under Wine
"""

import ctypes
import json
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from openpyxl import Workbook

import mlstudio
from mlstudio.resource_files import RESOURCES, SHIPPED

if sys.platform != "win32":
    pytest.skip("the installer is for Windows", allow_module_level=True)

EXAMPLES = RESOURCES / "examples"
FOLDER = Path(os.environ["LOCALAPPDATA"], "Programs", "ML Studio")
ENTRY = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/ML Studio.lnk")
USER32, WM_CLOSE = ctypes.windll.user32, 0x10


def until(found, what, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := found()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.2)
    return result


@pytest.fixture(scope="module", autouse=True)
def installed():
    assert not FOLDER.exists(), "ML Studio is installed here already"
    (installer,) = (SHIPPED / "dist").glob("mlstudio-*-setup.exe")
    subprocess.run([installer, "/S"], check=True)
    yield
    for process in processes():
        process.kill()
    subprocess.run([FOLDER / "Uninstall.exe", "/S"], check=True)
    until(lambda: not (FOLDER.exists() or ENTRY.exists()), "the uninstaller")


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    """The bundle gets nothing from this Python's path, and a folder of its own for its files."""
    monkeypatch.setenv("PATH", os.environ["WINDIR"] + r"\system32")
    for name in ("PYTHONPATH", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    (folder := tmp_path / "Zoë’s 温度").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


@pytest.fixture
def associations():
    """Windows reads the user's associations too, but Wine only the machine's."""
    under_wine = hasattr(ctypes.windll.ntdll, "wine_get_version")
    keys = [rf"\Software\Classes\{key}" for key in (".mlstudio", "MLStudio.Project") if under_wine]
    for key in keys:
        subprocess.run(["reg", "copy", f"HKCU{key}", f"HKLM{key}", "/s", "/f"], check=True)
    yield
    for key in keys:
        subprocess.run(["reg", "delete", f"HKLM{key}", "/f"], check=True)


def processes():
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):  # It has just ended.
            if process.name() == "ML Studio.exe":
                found.append(process)
    return found


def window(words):
    title, handle = ctypes.create_unicode_buffer(300), 0
    while handle := USER32.FindWindowExW(None, handle, None, None):
        USER32.GetWindowTextW(handle, title, len(title))
        if words in title.value and USER32.IsWindowVisible(handle):
            return handle
    return None


def close(words):
    USER32.PostMessageW(until(lambda: window(words), f"a window “{words}”"), WM_CLOSE, 0, 0)
    until(lambda: not processes(), "the window and its workers to end")


def command(*arguments):
    run = [FOLDER / "mlstudio.exe", *arguments, "--json"]
    return json.loads(subprocess.run(run, check=True, stdout=subprocess.PIPE).stdout)


def test_the_commands_do_the_main_job(tmp_path):
    table, project = EXAMPLES / "breast_cancer.csv", tmp_path / "µ tumours.mlstudio"
    expected = mlstudio.load(table).evaluate().auc
    (model,) = command("evaluate", table, "--save", project)["models"]
    assert model["auc"] == pytest.approx(expected)
    command("run", project, "--report", report := tmp_path / "report.html")
    assert f"AUC {expected:.3f}" in report.read_text("utf-8")
    command("predict", project, table, "--out", calls := tmp_path / "calls.csv")
    assert len(calls.read_bytes().splitlines()) == 570


def test_the_compiled_readers_are_all_there(tmp_path):
    rows = [("Variété", "Masse"), *(("été" if n % 2 else "hiver", n * n % 19) for n in range(18))]
    (tmp_path / "wheat.csv").write_text("".join(f"{a};{b}\n" for a, b in rows), "cp1252")
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "wheat.xlsx")
    (tmp_path / "rna.fa").write_text(
        "".join(f">s{n}\nGGGAGCUUCGGCUCCC{'A' * n}\n" for n in range(9))
    )
    for name in ("wheat.csv", "wheat.xlsx", "rna.fa"):
        assert command("inspect", tmp_path / name)["samples"] == (9 if "rna" in name else 18)


def test_the_start_menu_opens_the_window():
    os.startfile(ENTRY)
    close("ML Studio")


@pytest.mark.usefixtures("associations")
def test_a_double_click_opens_a_project_and_quitting_leaves_no_data(tmp_path, temporary):
    mlstudio.load(EXAMPLES / "iris.csv").save(project := tmp_path / "Zoë’s irises.mlstudio")
    os.startfile(project)
    close("Zoë’s irises")
    assert not [path for path in temporary.rglob("*") if path.is_file()]
