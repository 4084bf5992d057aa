"""One warm worker process, as the window's process sees it."""

import multiprocessing
import threading
import time
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

from mlstudio.core.work import Progress
from mlstudio.jobs.parcel import Parcel
from mlstudio.jobs.states import Failed
from mlstudio.jobs.worker import Order, serve
from mlstudio.project.step import Step

Message = Progress | Parcel | Failed
_DIED = Failed(
    "The computation was stopped from outside, most likely because memory ran out. "
    "Try again, or use fewer samples or features."
)


class Lane:
    """Runs one step at a time. `deliver` is called on another thread."""

    def __init__(
        self, warm_imports: Sequence[str], deliver: Callable[["Lane", Message], None]
    ) -> None:
        self.step: Step[Any] | None = None
        self.progress: Progress | None = None
        self._started_at = 0.0
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        self._process = context.Process(target=serve, args=(theirs, warm_imports), daemon=True)
        self._process.start()
        theirs.close()
        self._orders: SimpleQueue[Order | None] = SimpleQueue()
        self._courier = threading.Thread(target=self._carry, args=(ours, deliver), daemon=True)
        self._courier.start()

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    @property
    def ended(self) -> bool:
        """Nothing more will be delivered."""
        return not (self.alive or self._courier.is_alive())

    @property
    def seconds_running(self) -> float:
        return time.monotonic() - self._started_at

    def start(self, step: Step[Any], order: Order) -> None:
        self.step, self.progress, self._started_at = step, None, time.monotonic()
        self._orders.put(order)

    def kill(self) -> None:
        """The only way to stop libsvm and several SciPy calls."""
        self._orders.put(None)
        self._process.kill()

    def join(self) -> None:
        self._process.join()
        self._courier.join()

    def _carry(self, connection: Connection, deliver: Callable[["Lane", Message], None]) -> None:
        """Sending blocks while the worker is importing, so it too stays off the window's thread."""
        with connection:
            try:
                while order := self._orders.get():
                    connection.send(order)
                    while isinstance(message := connection.recv(), Progress):
                        deliver(self, message)
                    deliver(self, message)
            except (EOFError, OSError):
                self._process.join()
                deliver(self, _DIED)
