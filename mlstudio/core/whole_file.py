"""Writing a file so that it is either whole or as it was."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from errno import EACCES
from pathlib import Path
from typing import BinaryIO

from mlstudio.core.messages import InputError


@contextmanager
def whole_file(path: str | Path) -> Iterator[BinaryIO]:
    """What is written takes the place of `path` only once it is all on the disk."""
    target = Path(os.path.realpath(path))
    partial = target.parent / f".{target.name[:50]}.{os.getpid()}.partial"
    try:
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise OSError(EACCES, "It is write-protected, or is no ordinary file")
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        with suppress(OSError):  # A new file has no permissions to keep.
            shutil.copymode(target, partial)
        partial.replace(target)
    except OSError as error:
        reason = error.strerror or error
        raise InputError(f"“{path}” cannot be written: {reason}. Choose another place.") from error
    finally:
        with suppress(OSError):
            partial.unlink()
