"""Results packed for the trip between processes. Large arrays travel by memory map."""

import mmap
import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_MAPPED_FROM_BYTES = 256_000
_ALIGNMENT = 64


@dataclass(frozen=True)
class Parcel:
    """Only our own workers make these, in a private folder; no user's file is ever unpickled."""

    pickled: bytes
    file: Path | None  # Holds the large arrays.
    spans: tuple[tuple[int, int], ...]

    @property
    def size(self) -> int:
        return len(self.pickled) + sum(length for _, length in self.spans)

    def open(self) -> Any:
        if self.file is None:
            return pickle.loads(self.pickled)
        with self.file.open("rb") as stream:
            mapped = memoryview(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ))
        buffers = [mapped[start : start + length] for start, length in self.spans]
        return pickle.loads(self.pickled, buffers=buffers)


def pack(result: object, file: Path) -> Parcel:
    large: list[memoryview] = []

    def stays_inside(buffer: pickle.PickleBuffer) -> bool:
        if buffer.raw().nbytes < _MAPPED_FROM_BYTES:
            return True
        large.append(buffer.raw())
        return False

    pickled = pickle.dumps(result, protocol=5, buffer_callback=stays_inside)
    if not large:
        return Parcel(pickled, None, ())
    spans = []
    with file.open("wb") as stream:
        for buffer in large:
            stream.write(bytes(-stream.tell() % _ALIGNMENT))
            spans.append((stream.tell(), buffer.nbytes))
            stream.write(buffer)
    return Parcel(pickled, file, tuple(spans))
