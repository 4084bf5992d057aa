"""Each window's temporary folder, and clearing away those that killed windows left behind."""

import shutil
import tempfile
import threading
import uuid
from pathlib import Path

from PySide6.QtCore import QLockFile

_PREFIX = "mlstudio-work-"


class Scratch:
    def __init__(self) -> None:
        self.folder = unique_folder(Path(tempfile.gettempdir()), _PREFIX)
        self._lock = locked(self.folder)
        self.folder.mkdir(0o700)
        self._sweeper = threading.Thread(target=self._sweep)
        self._sweeper.start()

    def remove(self) -> None:
        """Windows keeps files that are still mapped, so there the next window removes them."""
        self._sweeper.join()
        _remove(self.folder, self._lock)

    def _sweep(self) -> None:
        for folder in unique_folders(self.folder.parent, _PREFIX) - {self.folder}:
            if lock := locked(folder):
                _remove(folder, lock)


def unique_folder(parent: Path, prefix: str = "") -> Path:
    return parent / f"{prefix}{uuid.uuid4().hex}"


def unique_folders(parent: Path, prefix: str = "") -> set[Path]:
    """Also those of which only the lock is left."""
    pattern = prefix + "[0-9a-f]" * 32
    return {path.with_suffix("") for end in ("", ".lock") for path in parent.glob(pattern + end)}


def locked(folder: Path) -> QLockFile | None:
    """None while another running window has the folder."""
    lock = QLockFile(f"{folder}.lock")
    lock.setStaleLockTime(0)  # Only its owner's death frees it, never its age.
    return lock if lock.tryLock(0) else None


def _remove(folder: Path, lock: QLockFile | None) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if lock:
        lock.unlock()
