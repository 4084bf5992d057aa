"""Writing a file so that a failure leaves the old one as it was."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from mlstudio.core.messages import InputError


@contextmanager
def whole_file(path: str | Path) -> Iterator[BinaryIO]:
    """What is written takes the place of `path` only when the block ends well."""
    target = Path(path)
    partial = target.parent / f".{target.name}.partial"
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(target)
    except OSError as error:
        reason = error.strerror or error
        raise InputError(
            f"“{target}” cannot be written: {reason}. Choose another place."
        ) from error
    finally:
        with suppress(OSError):
            partial.unlink()
