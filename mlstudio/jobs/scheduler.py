"""Decides which steps run where, and remembers how each one ended."""

import logging
import os
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from mlstudio.analyses.step import Step
from mlstudio.core.work import Progress
from mlstudio.jobs.cache import Cache
from mlstudio.jobs.parcel import Parcel
from mlstudio.jobs.states import Cancelled, Failed, Pending, State, failure
from mlstudio.jobs.worker import Order
from mlstudio.jobs.worker_process import Message, WorkerProcess

# A new worker takes over a second to warm up, so unwanted work gets about as long to end by itself.
GRACE_SECONDS = 2.0
_STEPS = ("mlstudio.project.project", "mlstudio.analyses.explore")
_FITTING = ("scipy.sparse", "scipy.special", "scipy.stats", "sklearn.svm", "contourpy")
# The first worker gets the file and most jobs. The second only takes what runs beside them, and
# stays light: the fitting libraries cost each process over 100 MB.
_WARM_IMPORTS = (
    ("polars", *_STEPS, "mlstudio.readers.reading", *_FITTING),
    _STEPS,
    _FITTING,
)
_LIVE_WORKER = 2
_ARRAYS = ".arrays"
_MOST_STOPPED = 200  # Besides those in use.


@dataclass(frozen=True)
class _Wish:
    steps: tuple[Step[Any], ...]
    live_steps: tuple[Step[Any], ...]


class Scheduler:
    """Views say which steps they want; it runs those and their inputs, and stops the rest.

    All methods belong to one thread. `wake` is called from other threads to ask for a `poll`.
    """

    def __init__(self, wake: Callable[[], None], folder: Path) -> None:
        """`folder` must be private, since what the workers write there is trusted."""
        self._wake, self.folder = wake, folder
        self._serial = count()
        self._inbox: SimpleQueue[tuple[WorkerProcess, Message]] = SimpleQueue()
        self._cache = Cache()
        self._stopped: dict[Step[Any], Failed | Cancelled] = {}
        self._wishes: dict[Hashable, _Wish] = {}
        self._workers: dict[int, WorkerProcess] = {}
        self._dying: list[WorkerProcess] = []
        self._closed = False

    @property
    def busy(self) -> bool:
        return any(worker.step for worker in self._workers.values())

    @property
    def waiting(self) -> bool:
        """Whether anything that is wanted has yet to end."""
        return any(self._to_run())

    def warm_up(self) -> None:
        for index in range(len(_WARM_IMPORTS)):
            self._worker(index)

    def want(
        self, owner: Hashable, steps: Sequence[Step[Any]], live_steps: Sequence[Step[Any]] = ()
    ) -> None:
        """Replace what `owner` wants. Live steps have a worker to themselves: the newest wins."""
        self._wishes[owner] = _Wish((*live_steps, *steps), tuple(live_steps))
        if not self._wishes[owner].steps:
            del self._wishes[owner]
        self._dispatch()

    @property
    def wanted(self) -> list[Step[Any]]:
        return [step for wish in self._wishes.values() for step in wish.steps]

    def has(self, step: Step[Any]) -> bool:
        return step in self._cache

    def state(self, step: Step[Any]) -> State:
        """A step shares the failure, or else the progress, of the inputs that it waits for."""
        if step in self._cache:
            return self._cache.done(step)
        unfinished = self._unfinished([step])
        for needed in unfinished:
            if needed in self._stopped:
                return self._stopped[needed]
        running = (worker for worker in self._workers.values() if worker.step in unfinished)
        return Pending(next((worker.progress for worker in running if worker.progress), None))

    def cancel(self, steps: Sequence[Step[Any]]) -> None:
        """Stop these steps. They stay stopped until `retry`, or a refresh would restart them."""
        unfinished = self._unfinished(steps)
        running = [index for index, worker in self._workers.items() if worker.step in unfinished]
        for step in [*steps, *(self._workers[index].step for index in running)]:
            if step in unfinished:
                self._stopped[step] = Cancelled()
        for index in running:
            self._replace(index)
        self._dispatch()

    def retry(self, steps: Sequence[Step[Any]]) -> None:
        for step in self._unfinished(steps):
            self._stopped.pop(step, None)
        self._dispatch()

    def forget(self, step: Step[Any]) -> None:
        self._cache.drop(step)
        self._remove_spare_files()

    def poll(self) -> list[Step[Any]]:
        """Take in what the workers sent and start what can run. Returns the steps that ended."""
        ended, any_end = [], False
        while not self._inbox.empty():
            worker, message = self._inbox.get()
            any_end |= not isinstance(message, Progress)
            if worker.step is None or worker not in self._workers.values():
                continue
            if isinstance(message, Progress):
                worker.progress = message
                continue
            self._record(worker.step, message)
            ended.append(worker.step)
            worker.step = None
        if ended:
            self._trim(ended)
        if any_end:
            self._remove_spare_files()
        self._dispatch()
        return ended

    def stop_unwanted(self) -> None:
        """To be called now and then."""
        if not self.busy:
            return
        to_run = dict(self._to_run())
        for index, worker in self._workers.items():
            if worker.step and worker.step not in to_run and worker.has_worked_for(GRACE_SECONDS):
                self._replace(index)
        self._dispatch()

    def close(self) -> None:
        self._closed = True
        self._wishes.clear()
        for worker in self._workers.values():
            worker.kill()
        for worker in (*self._dying, *self._workers.values()):
            worker.join()
        self._workers.clear()
        self._cache = Cache()

    def _record(self, step: Step[Any], outcome: Parcel | Failed) -> None:
        if isinstance(outcome, Parcel):
            try:
                self._cache.add(step, outcome)
                return
            except Exception as error:
                outcome = failure(error)
        self._stopped[step] = outcome
        if outcome.details:
            logging.getLogger(__name__).error("%s failed\n%s", step, outcome.details)

    def _trim(self, ended: list[Step[Any]]) -> None:
        in_use = {*self._in_use(), *ended}
        self._cache.trim(in_use)
        outcomes = map(self._stopped.get, ended)
        if any(isinstance(each, Failed) and not each.from_input for each in outcomes):
            self._cache.make_room(in_use)  # Old results may be what fills the disk or the memory.
        for step in list(self._stopped)[:-_MOST_STOPPED]:
            if step not in in_use:
                del self._stopped[step]

    def _remove_spare_files(self) -> None:
        """Those of dropped results, and what failed and killed steps had written."""
        running = {worker.result_name for worker in self._workers.values() if worker.step}
        with suppress(OSError):
            for name in set(os.listdir(self.folder)) - {file.name for file in self._cache.files}:  # noqa: PTH208
                if name.endswith(_ARRAYS) and name.partition(".")[0] not in running:
                    with suppress(PermissionError):  # Windows keeps a file while it is mapped.
                        (self.folder / name).unlink()

    def _unfinished(self, steps: Iterable[Step[Any]]) -> dict[Step[Any], None]:
        """The steps that must still run to get these, inputs first."""
        found: dict[Step[Any], None] = {}

        def visit(step: Step[Any]) -> None:
            if step not in found and step not in self._cache:
                for needed in step.inputs():
                    visit(needed)
                found[step] = None

        for step in steps:
            visit(step)
        return found

    def _in_use(self) -> set[Step[Any]]:
        used: set[Step[Any]] = set()
        waiting = [step for wish in self._wishes.values() for step in wish.steps]
        waiting += [worker.step for worker in self._workers.values() if worker.step]
        while waiting:
            if (step := waiting.pop()) not in used:
                used.add(step)
                waiting.extend(step.inputs())
        return used

    def _to_run(self) -> Iterator[tuple[Step[Any], bool]]:
        """Each step that someone is waiting for, and whether it belongs in the live worker."""
        for wish in reversed(self._wishes.values()):  # What the user turned to last goes first.
            for wanted in wish.steps:
                unfinished = self._unfinished([wanted])
                if self._stopped.keys().isdisjoint(unfinished):
                    yield from ((step, step in wish.live_steps) for step in unfinished)

    def _dispatch(self) -> None:
        if self._closed:
            return
        to_run = dict(self._to_run())
        running = {worker.step for worker in self._workers.values()}
        for step, live in to_run.items():
            if step not in running and all(needed in self._cache for needed in step.inputs()):
                self._start(step, [_LIVE_WORKER] if live else range(_LIVE_WORKER))

    def _start(self, step: Step[Any], candidates: Iterable[int]) -> None:
        for index in candidates:
            if (worker := self._worker(index)).step is None:
                file = self.folder / f"{next(self._serial)}{_ARRAYS}"
                worker.start(step, Order(step.function, step.filled(self._cache.parcel), file))
                return

    def _worker(self, index: int) -> WorkerProcess:
        worker = self._workers.get(index)
        if worker is None or (worker.step is None and not worker.alive):
            self._replace(index)
        return self._workers[index]

    def _replace(self, index: int) -> None:
        if index in self._workers:
            self._workers[index].kill()
            self._dying = [
                *(worker for worker in self._dying if not worker.ended),
                self._workers[index],
            ]
        self._workers[index] = WorkerProcess(_WARM_IMPORTS[index], self.folder, self._deliver)

    def _deliver(self, worker: WorkerProcess, message: Message) -> None:
        self._inbox.put((worker, message))
        self._wake()
