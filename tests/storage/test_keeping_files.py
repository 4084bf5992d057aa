import os
import shutil
import signal
import stat
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

import pytest
from openpyxl import Workbook

import mlstudio
from mlstudio.core.messages import InputError
from tests.storage.test_stored import PENGUINS

DATA = Path(__file__).parents[1] / "data"
posix_only = pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes or signals")
# `predict`, held up in a call to C that no signal interrupts, in the middle of a write.
STUCK = """
import hashlib, sys
from mlstudio.__main__ import main
from mlstudio.core.whole_file import whole_file
from mlstudio.analyses import prediction_steps

def stuck(*_):
    with whole_file(sys.argv[-1]):
        print(flush=True)
        hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)

prediction_steps.predictions = stuck
main()
"""


@pytest.fixture
def table(tmp_path):
    return shutil.copyfile(DATA / "09_train.csv", tmp_path / "leaves.csv")


@pytest.fixture
def study(table):
    mlstudio.load(table).save(path := table.with_name("study.mlstudio"))
    return path


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def linked(link, target):
    with suppress(OSError):
        link.symlink_to(target)
    if not link.is_symlink():
        pytest.skip("Wine makes no symbolic links, and Windows only in developer mode")
    return link


@pytest.mark.parametrize("fate", ["as it was", "renamed", "edited", "linked", "hard-linked"])
def test_no_output_replaces_the_data_of_a_reopened_project(command, table, study, fate):
    target = table.with_name("other.csv")
    if fate == "renamed":
        table.rename(target)
    elif fate == "hard-linked":
        target.hardlink_to(table)
    elif fate == "as it was":
        target = table
    else:
        table.write_text(table.read_text() + "late,3,4,broad\n")
        target = linked(target, table) if fate == "linked" else table
    before = target.read_bytes()
    mlstudio.open_project(study).save(again := study.with_name("again.mlstudio"))
    assert "replace the data" in command.refusal(
        "predict", again, DATA / "09_new.csv", "--out", target
    )
    assert "replace the data" in command.refusal("run", again, "--report", target)
    with pytest.raises(InputError, match="replace the data"):
        mlstudio.open_project(again).save(target)
    assert target.read_bytes() == before


def test_an_earlier_output_is_replaced(command, study):
    (out := study.with_name("out.csv")).write_text("earlier")
    command("predict", study, DATA / "09_new.csv", "--out", out)
    assert "slender" in out.read_text()


def test_a_project_of_the_first_release_knows_its_data_too(tmp_path):
    with ZipFile(PENGUINS) as zipped:
        (raw := tmp_path / "raw.csv").write_bytes(zipped.read(zipped.namelist()[1]))
    with pytest.raises(InputError, match="replace the data"):
        mlstudio.open_project(PENGUINS).save(raw)


def test_a_script_does_not_discard_what_was_saved_since_it_opened(study):
    one, other = mlstudio.open_project(study), mlstudio.open_project(study)
    for folds in (3, 4):
        one.with_model(folds=folds).save(study)
    before = study.read_bytes()
    with pytest.raises(InputError, match="changed by another"):
        other.save(study)
    assert study.read_bytes() == before


@posix_only
@pytest.mark.parametrize(
    ("data", "before", "after"),
    [(0o600, 0o644, 0o600), (0o640, 0o666, 0o640), (0o644, 0o600, 0o600), (0o444, 0o644, 0o644)],
)
def test_a_project_is_no_more_readable_than_its_data(table, study, data, before, after):
    table.chmod(data)
    study.chmod(before)
    mlstudio.load(table).save(study)
    (copy := study.with_name("copy.mlstudio")).touch()
    copy.chmod(0o666)
    mlstudio.open_project(study).save(copy)
    assert (mode_of(study), mode_of(copy)) == (after, after)


@posix_only
def test_a_project_that_is_shared_with_a_group_stays_so(study):
    study.chmod(0o660)
    mlstudio.open_project(study).save(study)
    assert mode_of(study) == 0o660


def test_a_renamed_workbook_is_known_though_only_its_sheet_is_stored(tmp_path):
    book = Workbook()
    for line in (DATA / "09_train.csv").read_text().splitlines():
        book.active.append(line.split(","))
    book.create_sheet("Key")
    book.save(raw := tmp_path / "leaves.xlsx")
    mlstudio.load(raw).save(study := tmp_path / "study.mlstudio")
    with pytest.raises(InputError, match="replace the data"):
        mlstudio.open_project(study).save(raw.rename(tmp_path / "renamed.xlsx"))


@posix_only
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_terminated_command_leaves_no_table_behind(study, tmp_path, name):
    (temporary := tmp_path / "temporary").mkdir()
    environment = os.environ | {"TMPDIR": str(temporary)}
    another = [sys.executable, "-m", "mlstudio", "--version"]
    arguments = ["predict", study, DATA / "09_new.csv", "--out", tmp_path / "out.csv"]
    with subprocess.Popen(
        [sys.executable, "-c", STUCK, *arguments],
        env=environment,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as running:
        try:
            assert running.stdout.readline()
            subprocess.run(another, env=environment, check=True)
            assert list(temporary.rglob("leaves.csv"))
            running.send_signal(signal.Signals[name])
            assert running.wait(60)
        finally:
            running.kill()
    if name == "SIGKILL":
        subprocess.run(another, env=environment, check=True)
    else:
        assert not list(tmp_path.glob(".*.partial"))
    assert not list(temporary.iterdir())
