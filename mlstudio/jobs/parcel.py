"""Results packed for the trip between processes. Large arrays travel by memory map."""

import io
import mmap
import os
import pickle
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from mlstudio.core.scratch import mapped

_MAPPED_FROM_BYTES = 256_000
_ALIGNMENT = 64
# The files that arrays in this process still stand on.
_mapped: WeakValueDictionary[Path, mmap.mmap] = WeakValueDictionary()


class _Span(NamedTuple):
    file: Path
    start: int
    length: int


@dataclass(frozen=True)
class Parcel:
    """Only our own workers make these, in a private folder; no user's file is ever unpickled."""

    pickled: bytes
    spans: tuple[_Span, ...]  # Where the large arrays are. Parcels may share a file.

    @property
    def size(self) -> int:
        return len(self.pickled) + sum(span.length for span in self.spans)

    def open(self) -> Any:
        buffers = [_view(file)[start : start + length] for file, start, length in self.spans]
        return pickle.loads(self.pickled, buffers=buffers)


class Packer:
    """Makes the parcel of one result. Its files are named after `file`."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._own: WeakValueDictionary[Path, mmap.mmap] = WeakValueDictionary()
        self._serial = count()

    def shared_memory(self, size: int) -> mmap.mmap:
        """Room for an array to be made in the file that it will travel in."""
        file = self._file.with_stem(f"{self._file.stem}.{next(self._serial)}")
        file.touch(0o600)
        with file.open("w+b") as stream:
            stream.truncate(size)
            if hasattr(os, "posix_fallocate"):  # Or a full disk would show as a crash.
                os.posix_fallocate(stream.fileno(), 0, size)
        memory = self._own[file] = mapped(file, writable=True)
        return memory

    def pack(self, result: object) -> Parcel:
        spans: list[_Span] = []

        def stays_inside(buffer: pickle.PickleBuffer) -> bool:
            if (raw := buffer.raw()).nbytes < _MAPPED_FROM_BYTES:
                return True
            spans.append(_within(raw, {**_mapped, **self._own}) or _appended(raw, self._file))
            return False

        _Pickler(pickled := io.BytesIO(), protocol=5, buffer_callback=stays_inside).dump(result)
        return Parcel(pickled.getvalue(), tuple(spans))


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """NumPy would copy into the pickle any array with gaps, such as some columns of a table."""
        if type(value) is not np.ndarray or value.flags.forc or value.nbytes < _MAPPED_FROM_BYTES:
            return NotImplemented
        steps, odd = np.divmod(value.strides, value.itemsize)
        length = 1 + int(steps @ np.subtract(value.shape, 1))
        if value.dtype.hasobject or odd.any() or steps.min() <= 0 or length > 2 * value.size:
            return np.asarray, (value.copy("K"),)
        whole = np.lib.stride_tricks.as_strided(value, (length,), (value.itemsize,))
        return np.ndarray, (value.shape, value.dtype, whole, 0, value.strides)


def _view(file: Path) -> memoryview:
    if (memory := _mapped.get(file)) is None:
        memory = _mapped[file] = mapped(file)
    return memoryview(memory)


def _within(raw: memoryview, files: dict[Path, mmap.mmap]) -> _Span | None:
    """An array that already stands in a file, such as a table's features, is not written again."""
    for file, memory in files.items():
        start = _address(raw) - _address(memory)
        if 0 <= start <= len(memory) - raw.nbytes and file.exists():
            return _Span(file, start, raw.nbytes)
    return None


def _address(buffer: memoryview | mmap.mmap) -> int:
    return np.frombuffer(buffer, np.uint8).ctypes.data


def _appended(raw: memoryview, file: Path) -> _Span:
    file.touch(0o600)
    with file.open("ab") as stream:
        stream.write(bytes(-stream.tell() % _ALIGNMENT))
        span = _Span(file, stream.tell(), raw.nbytes)
        stream.write(raw)
    return span
