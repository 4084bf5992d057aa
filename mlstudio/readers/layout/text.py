"""A file's content as UTF-8 text, whatever it was saved as."""

import gzip
import io
import mmap
import re
import sys
import zlib
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mlstudio.core.messages import InputError
from mlstudio.readers import limits
from mlstudio.readers.layout.parts import ENCODINGS

Bytes = bytes | mmap.mmap  # A plain file is mapped, so that it is never copied whole.
# Windows lets nobody save over a mapped file, and a refusal's traceback would keep it mapped
# just when the user sets about mending it.
_MAPPED_FROM = 100_000_000 if sys.platform == "win32" else 1

# A table has too few words to tell code pages apart: with more of them, "µg" turns Cyrillic.
_GUESSED = ["utf_8", "utf_8_sig", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_HEAD_LINES, _HEAD_BYTES = 300, 500_000
ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True, eq=False)
class Text:
    data: Bytes  # UTF-8, with a line feed at the end of each line.
    encoding: str = "utf_8"  # Of the file.
    sheets: tuple[str, ...] = ()  # Of a workbook, and the one that this is.
    sheet: str = ""
    package: str = ""  # The statistics package whose file this was.
    first_line: int = 0  # Of one table among several.

    def offset(self, line: int) -> int:
        """Where a line starts. Lines count from 0."""
        at, step = 0, 1 << 20
        while at < len(self.data) and (lines := count(self.data[at : at + step], "\n")) < line:
            at, line = min(at + step, len(self.data)), line - lines
        while line and at < len(self.data):
            at, line = self.line_end(at), line - 1
        return at

    def line_count(self, most: int) -> int:
        """Counting stops at `most`, to save a pass over a large file."""
        return count(memoryview(self.data)[: self.offset(most)], "\n")

    def line_end(self, at: int) -> int:
        return self.data.find(b"\n", at) + 1 or len(self.data)

    def filled_end(self, separator: str) -> int:
        """Where the empty lines at the end start. Taking their rows out would copy the table."""
        if not (tail := self.data[-_HEAD_BYTES:]).endswith(b"\n"):
            return len(self.data)
        empty = len(tail) - len(tail.rstrip(b" \r\n" + separator.encode("ascii", "ignore")))
        return self.line_end(len(self.data) - empty)

    def head(self, first: int = 0, at_least: int = 12) -> list[str]:
        """Enough lines to guess from: fewer when they are long."""
        start = at = self.offset(first)
        lines: list[str] = []
        while at < len(self.data) and (
            len(lines) < at_least or (len(lines) < _HEAD_LINES and at - start < _HEAD_BYTES)
        ):
            at, previous = self.line_end(at), at
            lines.append(self.data[previous:at].decode().rstrip("\r\n"))
        return lines


def count(data: Bytes | memoryview, character: str) -> int:
    """As `bytes.count`, several times faster."""
    codes, step = np.frombuffer(data, np.uint8), 1 << 20
    parts = (codes[at : at + step] for at in range(0, len(codes), step))
    return sum(int(np.count_nonzero(part == ord(character))) for part in parts)


@contextmanager
def explained(start: str) -> Iterator[None]:
    """Put a sentence before that of any refusal."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{start} {error}") from error


def is_workbook(data: Bytes) -> bool:
    return data[:4] in (ZIP, _OLD_EXCEL)


def content(path: str) -> Bytes:
    """A file's bytes, unpacked if it is compressed."""
    try:
        with Path(path).open("rb") as file:
            size = file.seek(0, io.SEEK_END)
            limits.check_bytes(size, limits.MOST_BYTES)
            if size < _MAPPED_FROM:
                data: Bytes = Path(path).read_bytes()
            else:
                data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError as error:
        raise InputError(f"{error.strerror}. Check that the file is still there.") from error
    return unpacked(data)


def unpacked(packed: Bytes) -> Bytes:
    if packed[:2] != b"\x1f\x8b":
        return packed
    plain = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(packed)) as stream:
            # Measuring first keeps nothing, so a small file cannot fill the memory.
            if _is_suspect(packed):
                limits.check_bytes(stream.seek(limits.MOST_BYTES + 1), limits.MOST_BYTES)
                stream.seek(0)
            while part := stream.read(1 << 24):
                plain.write(part)
                limits.check_bytes(plain.tell(), limits.MOST_BYTES)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            "The compressed file is cut off or damaged. Download or copy it again."
        ) from error
    return plain.getvalue()


def _is_suspect(packed: Bytes) -> bool:
    """Whether the start unpacks at a rate that would pass the limit."""
    start = packed[:50_000]
    rate = len(zlib.decompressobj(wbits=31).decompress(start)) / len(start)
    return rate * len(packed) > limits.MOST_BYTES


def decoded(data: Bytes, encoding: str | None = None) -> Text:
    codes = np.frombuffer(data, np.uint8)
    name = "utf_8"
    if len(codes) and (codes.max() > 127 or not codes[:4096].all()):  # ASCII is UTF-8 already.
        # Often only the header has other letters, and the rest is the same in every code page.
        end = data.find(b"\n", _HEAD_BYTES) + 1 if codes[:4096].all() else 0
        if not end or codes[end:].max(initial=0) > 127:
            end = len(codes)
        start, name = _as_utf8(data[:end], encoding)
        data = b"".join([start, codes[end:].data]) if end < len(codes) else start
    if data[-1:] == b"\x1a":  # The end-of-file mark of old instruments.
        data = data[:-1]
    if re.search(rb"\r[^\n]", data[:_HEAD_BYTES]):
        data = re.sub(rb"\r+\n|\r", b"\n", data)
    if not re.search(rb"\S", data):
        raise InputError("The file is empty. Save or export it again.")
    return Text(data, name)


def _as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    name = encoding or _detected(data)
    with suppress(UnicodeError):
        if name in (*_GUESSED, *ENCODINGS) and "\0" not in (text := data.decode(name))[:2000]:
            return text.lstrip("\ufeff").encode(), name.removesuffix("_sig")
    raise InputError(
        f"It is not text in the encoding {encoding}. Choose another."
        if encoding
        else "It is a binary file, such as a picture or a program’s own format, or text in an"
        " unusual encoding. Export the data as CSV in UTF-8 or as an Excel workbook, or choose"
        " its letters under Layout.",
        hint="--encoding",
    )


def _detected(data: bytes) -> str:
    if data[:2] in (BOM_UTF16_LE, BOM_UTF16_BE) and data[2:4] != b"\0\0":
        return "utf_16"
    from chardet import detect

    found = detect(data, max_bytes=len(data), include_encodings=_GUESSED, compat_names=False)
    return (found["encoding"] or "").replace("-", "_")
