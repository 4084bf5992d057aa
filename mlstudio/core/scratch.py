"""Private temporary folders, and clearing away those that killed processes left behind."""

import ctypes
import mmap
import os
import shutil
import sys
import tempfile
import uuid
import weakref
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

_PREFIX = "mlstudio-work-"
_shared: "weakref.WeakValueDictionary[tuple[int, str], Scratch]" = weakref.WeakValueDictionary()


class Scratch:
    """The folder goes with `remove`, with the last reference to this, or when Python ends."""

    def __init__(self) -> None:
        self.folder = unique_folder(Path(tempfile.gettempdir()), _PREFIX)
        if lock := _locked(self.folder):
            with suppress(OSError):
                lock.write(b"held")
        self.remove = weakref.finalize(self, _remove_own, self.folder, lock, os.getpid())
        self.folder.mkdir(0o700)
        _sweep(self.folder)


def shared_scratch() -> Scratch:
    """One for all of a script's analyses, since each keeps a file open."""
    key = os.getpid(), tempfile.gettempdir()
    return _shared.get(key) or _shared.setdefault(key, Scratch())


def unique_folder(parent: Path, prefix: str = "") -> Path:
    return parent / f"{prefix}{uuid.uuid4().hex}"


def unique_folders(parent: Path, prefix: str = "") -> set[Path]:
    """Also those of which only the lock is left."""
    pattern = prefix + "[0-9a-f]" * 32
    return {path.with_suffix("") for end in ("", ".lock") for path in parent.glob(pattern + end)}


def held_open(file: Path, *, writable: bool) -> BinaryIO:
    """An existing file, opened in such a way that `remove_folder` can still take it."""
    return open(file, "r+b" if writable else "rb", opener=_open_removable)


def mapped(file: Path, *, writable: bool = False) -> mmap.mmap:
    with held_open(file, writable=writable) as stream:
        access = mmap.ACCESS_WRITE if writable else mmap.ACCESS_READ
        return mmap.mmap(stream.fileno(), 0, access=access)


def remove_folder(folder: Path) -> None:
    """Windows keeps a mapped file until its last user ends, and empty folders until a sweep."""
    if sys.platform == "win32":
        for parent, _, names in os.walk(folder):
            for name in names:
                with suppress(OSError):
                    os.close(os.open(Path(parent, name), os.O_TEMPORARY))
    shutil.rmtree(folder, ignore_errors=True)


def _open_removable(path: str, flags: int) -> int:
    if sys.platform != "win32":
        return os.open(path, flags)
    import msvcrt

    # Python's own `open` never shares the right to delete.
    read, write, share_all, existing = 1 << 31, 1 << 30, 7, 3
    create = ctypes.WinDLL("kernel32", use_last_error=True).CreateFileW
    access = ctypes.c_ulong(read | write if flags & os.O_RDWR else read)
    if (handle := create(str(path), access, share_all, None, existing, 0, None)) == -1:
        raise ctypes.WinError(ctypes.get_last_error())
    return msvcrt.open_osfhandle(handle, os.O_NOINHERIT)


def _sweep(own: Path) -> None:
    for folder in unique_folders(own.parent, _PREFIX) - {own}:
        with suppress(OSError):
            # An empty lock without a folder is one that its owner is about to take.
            if (folder.exists() or _lock_file(folder).stat().st_size) and (lock := _locked(folder)):
                _remove(folder, lock)


def _lock_file(folder: Path) -> Path:
    return folder.with_suffix(".lock")


def _locked(folder: Path) -> BinaryIO | None:
    """None while the folder has an owner. The system frees the lock however that ends."""
    try:
        lock = _lock_file(folder).open("ab", buffering=0)
    except OSError:
        return None
    try:
        if sys.platform == "win32":
            import msvcrt

            lock.seek(0)
            msvcrt.locking(lock.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        lock.close()
        return None
    return lock


def _remove_own(folder: Path, lock: BinaryIO | None, owner: int) -> None:
    if os.getpid() == owner:  # Not in a forked child.
        _remove(folder, lock)


def _remove(folder: Path, lock: BinaryIO | None) -> None:
    remove_folder(folder)
    if lock:
        lock.close()
    with suppress(OSError):
        _lock_file(folder).unlink()
