"""What runs inside a worker process."""

import ctypes
import faulthandler
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from mlstudio.analyses.step import substituted
from mlstudio.core.scratch import held_open, remove_folder
from mlstudio.core.work import Progress, working
from mlstudio.jobs.environment import silence_library_warnings
from mlstudio.jobs.parcel import Packer, Parcel
from mlstudio.jobs.states import Failed, failure
from mlstudio.readers.opened_copy import read_copies_from

_PROGRESS_EVERY_SECONDS = 0.1
# An import cannot be interrupted, so it must not slip in between two steps of one job.
_LULL_SECONDS = 0.1
_IDLE_SECONDS = 0.3


@dataclass(frozen=True)
class Order:
    function: Callable[..., object]
    arguments: tuple[Any, ...]  # With a parcel in place of each input step.
    result_file: Path


def crash_file(folder: Path, pid: int | None) -> Path:
    return folder / f"{pid}.crash"


def serve(connection: Connection, warm_imports: Sequence[str], folder: Path) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C in a terminal is the window's affair.
    silence_library_warnings()
    tempfile.tempdir = str(folder)  # What a killed library leaves there is cleared away too.
    read_copies_from(folder)
    with suppress(OSError):
        (report := crash_file(folder, os.getpid())).write_bytes(b"")
        faulthandler.enable(held_open(report, writable=True))
    threading.Thread(target=_end_with_parent, args=(folder,), daemon=True).start()
    with suppress(ConnectionError):
        connection.send(None)  # It has started.
    to_import = list(warm_imports)
    inputs = _OpenInputs()
    while True:
        try:
            while to_import and not connection.poll(_LULL_SECONDS):
                import_module(to_import.pop(0))
            order = connection.recv()
            packer = Packer(order.result_file)
            with working(_progress_sender(connection), packer.shared_memory):
                outcome = _carry_out(order, inputs, packer)
            connection.send(outcome)
            if sys.platform == "linux" and not connection.poll(_IDLE_SECONDS):
                ctypes.CDLL(None).malloc_trim(0)  # It would keep what another worker may need.
        except (EOFError, ConnectionError):
            _end_with_parent(folder)


def _end_with_parent(folder: Path) -> None:
    """A killed window must leave neither a long fit running nor its arrays on the disk."""
    if parent := multiprocessing.parent_process():
        parent.join()
    remove_folder(folder)
    os._exit(0)


def _progress_sender(connection: Connection) -> Callable[[Progress], None]:
    sent_at, sent_text = 0.0, ""

    def send(progress: Progress) -> None:
        nonlocal sent_at, sent_text
        if progress.text != sent_text or time.monotonic() - sent_at > _PROGRESS_EVERY_SECONDS:
            sent_at, sent_text = time.monotonic(), progress.text
            connection.send(progress)

    return send


class _OpenInputs:
    """The last step's inputs stay open: unpacking 20,000 names on every frame would show."""

    def __init__(self) -> None:
        self._opened: dict[Parcel, Any] = {}

    def filled(self, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        before, self._opened = self._opened, {}

        def result(parcel: Parcel) -> Any:
            self._opened[parcel] = before[parcel] if parcel in before else parcel.open()
            return self._opened[parcel]

        return substituted(arguments, Parcel, result)


def _carry_out(order: Order, inputs: _OpenInputs, packer: Packer) -> Parcel | Failed:
    try:
        result = order.function(*inputs.filled(order.arguments))
        return packer.pack(result)
    except BaseException as error:  # A panic in polars is no `Exception`.
        return failure(error)
