"""What runs inside a worker process."""

import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from mlstudio.core.messages import InputError
from mlstudio.core.work import Progress, working
from mlstudio.jobs.parcel import Packer, Parcel
from mlstudio.jobs.states import Failed
from mlstudio.project.step import substituted

_PROGRESS_EVERY_SECONDS = 0.05
# An import cannot be interrupted, so it must not slip in between two steps of one job.
_LULL_SECONDS = 0.1


@dataclass(frozen=True)
class Order:
    function: Callable[..., object]
    arguments: tuple[Any, ...]  # With a parcel in place of each input step.
    result_file: Path


def serve(connection: Connection, warm_imports: Sequence[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C in a terminal is the window's affair.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    to_import = list(warm_imports)
    inputs = _OpenInputs()
    while True:
        while to_import and not connection.poll(_LULL_SECONDS):
            import_module(to_import.pop(0))
        try:
            order = connection.recv()
            packer = Packer(order.result_file)
            with working(_progress_sender(connection), packer.shared_memory):
                outcome = _carry_out(order, inputs, packer)
            packer.tidy()
            connection.send(outcome)
        except (EOFError, ConnectionError):
            return


def _end_with_parent() -> None:
    """A killed window must not leave a long fit running."""
    if parent := multiprocessing.parent_process():
        parent.join()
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
    except InputError as error:
        return Failed(str(error), from_input=True)
    except MemoryError:
        return Failed("There is not enough memory for this. Use fewer samples or features.")
    except OSError as error:
        return Failed(f"A file could not be read or written: {error.strerror or error}.")
    except Exception as error:
        message = f"This failed through a fault in ML Studio ({type(error).__name__}: {error})."
        return Failed(message, traceback.format_exc())
