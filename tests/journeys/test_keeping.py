import os
import shutil
import stat

import pytest

import mlstudio
from tests.driver import Driver
from tests.gui.test_window import drop
from tests.journeys.test_project import DATA, TUMOURS, answer, file_menu, question  # noqa: F401

# ruff: noqa: F811
SAVE = "Save the project"


@pytest.fixture
def study(tmp_path):
    table = shutil.copyfile(DATA / "09_train.csv", tmp_path / "leaves.csv")
    mlstudio.load(table).save(path := tmp_path / "study.mlstudio")
    return path


def seed_in(path):
    return mlstudio.open_project(path).project.seed


def test_two_windows_on_one_project_keep_both_versions(studio, study, tmp_path, answer):
    other = Driver(tmp_path)
    try:
        for seed, each in enumerate((other, studio), 5):
            drop(each, study)
            each.session.edit("Change the seed", seed=seed)
        for each in (other, other, studio):
            file_menu(each, SAVE)
        assert (seed_in(study), question(other)) == (5, None)
        assert studio.press("Cancel", question(studio)).window.keeper.is_unsaved

        mine = answer(tmp_path / "mine.mlstudio")
        file_menu(studio, SAVE).press("Save under another name…", question(studio))
        assert (seed_in(study), seed_in(mine)) == (5, 6)

        # What the other window saved is now only in that window, so closing it asks.
        mlstudio.load(tmp_path / "leaves.csv", seed=7).save(study)
        other.window.keeper.asks = True
        assert not other.window.close()
        other.settle().press("Save", question(other))
        assert seed_in(study) == 7
        other.press("Replace it", question(other))
        assert (seed_in(study), other.window.isVisible()) == (5, False)
    finally:
        other.close()


@pytest.mark.parametrize("is_reopened", [True, False])
def test_an_export_spares_the_data_that_have_moved(studio, study, tmp_path, answer, is_reopened):
    drop(studio, study if is_reopened else tmp_path / "leaves.csv")
    answer(DATA / "09_new.csv")
    panel = file_menu(studio, "Predict new samples…").window.docks["Predict"].panel
    raw = answer((tmp_path / "leaves.csv").rename(tmp_path / "raw.csv"))
    studio.press("Export…", panel)
    assert raw.read_bytes() == (DATA / "09_train.csv").read_bytes()
    assert "slender" in (tmp_path / "raw 2.csv").read_text()


def test_recovery_is_offered_beside_an_open_project(qapp, study, tmp_path):
    first = Driver(tmp_path)
    drop(first, study)
    first.session.edit("Change the seed", seed=5)
    first.window.leave(keep_unsaved=True)
    first.close()

    second = Driver(tmp_path)
    try:
        second.window.open_files([study])
        assert "Your work on “study.mlstudio” was not saved" in second.settle().texts()
        second.window.keeper.asks = True
        second.session.edit("Change the seed", seed=6)
        second.press("Recover").press("Cancel", question(second))
        second.press("Recover").press("Don’t save", question(second))
        assert (second.session.project.seed, second.window.task_bar.messages) == (5, [])
    finally:
        second.close()


def test_autosave_holds_only_what_is_unsaved_and_as_privately(studio, tmp_path, answer):
    def shelved():
        files = (tmp_path / "autosave").glob("*/data/*/*")
        return sorted(file.name for file in files)

    (private := shutil.copyfile(DATA / "09_train.csv", tmp_path / "private.csv")).chmod(0o600)
    for table in (private, TUMOURS):
        studio.open(table).session.edit("Change the seed", seed=5)
        studio.until(lambda table=table: shelved() == [table.name], seconds=20)

    private.unlink()
    studio.session.history.setIndex(1)
    studio.until(lambda: shelved() == [private.name], seconds=20)
    studio.settle()
    files = [file for file in (tmp_path / "autosave").glob("*/**/*") if file.is_file()]
    modes = {stat.S_IMODE(file.stat().st_mode) for file in files}
    saved = answer(tmp_path / "private.mlstudio")
    file_menu(studio, SAVE).until(lambda: not shelved(), seconds=20)
    if os.name != "nt":  # It has no such modes.
        assert modes == {stat.S_IMODE(saved.stat().st_mode)} == {0o600}
