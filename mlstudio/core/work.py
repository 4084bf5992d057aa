"""How long computations report progress, spread tasks over the cores and place their results."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from importlib import import_module
from math import prod
from mmap import mmap
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from mlstudio.core.forecast import Forecast
from mlstudio.core.notices import Action

Item = TypeVar("Item")
Result = TypeVar("Result")
SharedMemory = Callable[[int], mmap]  # Gives this many bytes that other processes can map.
_SHARED_FROM_BYTES = 4_000_000
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_MOST_CELLS_SIDE_BY_SIDE = 100_000_000
_FEW_CELLS = 2_000_000
_FEW_OPERATIONS = 2e9
_REPORT_SECONDS = 0.5


@dataclass(frozen=True)
class Progress:
    text: str
    fraction: float | None = None  # None when the end cannot be foreseen.
    forecast: str = ""  # Of a long job: how long it will take, and what would be quicker.
    action: Action | None = None  # A button for the quicker way.


@dataclass
class _Workplace:
    on_progress: Callable[[Progress], None]
    shared_memory: SharedMemory | None
    forecast: Forecast = field(default_factory=Forecast)
    advice: str = ""  # A sentence on what would be quicker.
    action: Action | None = None
    cluster: Executor | None = None
    cores: int = CORES  # Of the cluster, if there is one.


# A task's thread starts without it, so tasks within a task run in turn and in silence.
_workplace: ContextVar[_Workplace | None] = ContextVar("workplace", default=None)
_task_cores: ContextVar[int] = ContextVar("task_cores", default=1)
_task_share: ContextVar[Callable[[float], None] | None] = ContextVar("task_share", default=None)


@contextmanager
def _holding(variable: ContextVar[Item], value: Item) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def _changed(**changes: Any) -> AbstractContextManager[None]:
    workplace = _workplace.get()
    return _holding(_workplace, workplace and replace(workplace, **changes))


def working(
    on_progress: Callable[[Progress], None], shared_memory: SharedMemory | None = None
) -> AbstractContextManager[None]:
    """Within this block, progress is passed on and `run_tasks` uses every core.

    Threads suffice, since the fitting libraries release the GIL, and they share the data.
    """
    return _holding(_workplace, _Workplace(on_progress, shared_memory))


def sending_to(cluster: Executor, cores: int) -> AbstractContextManager[None]:
    """Within this block, which lies within `working`, `send_tasks` uses a cluster."""
    assert is_working()
    return _changed(cluster=cluster, cores=cores)


def cores_at_hand() -> int:
    """How many of the tasks given to `send_tasks` can run at once."""
    return workplace.cores if (workplace := _workplace.get()) else 1


def own_cores() -> int:
    """How many threads the caller may keep busy: within a task, its share of the cores."""
    return CORES if _workplace.get() else _task_cores.get()


def report(text: str, fraction: float | None = None) -> None:
    """Without a text there is no report."""
    if text and (workplace := _workplace.get()):
        forecast = workplace.forecast.after(text, fraction)
        forecast = forecast and f"{forecast} {workplace.advice}".rstrip()
        workplace.on_progress(Progress(text, fraction, forecast, workplace.action))


def advance(fraction: float) -> None:
    """From within one of several long tasks: how much of it is done."""
    if tell := _task_share.get():
        tell(fraction)


def advising(text: str, action: Action | None = None) -> AbstractContextManager[None]:
    """If the work within this block turns out long, its forecast says what would be quicker."""
    return _changed(advice=text, action=action)


def is_working() -> bool:
    return _workplace.get() is not None


def result_array(
    shape: tuple[int, ...], order: Literal["C", "F"] = "C", dtype: type = np.float64
) -> NDArray[Any]:
    """As `np.empty`, for an array that will be returned: a worker hands it over with no copy."""
    workplace, size = _workplace.get(), prod(shape) * np.dtype(dtype).itemsize
    if workplace is None or workplace.shared_memory is None or size < _SHARED_FROM_BYTES:
        return np.empty(shape, dtype, order)
    return np.frombuffer(workplace.shared_memory(size), dtype).reshape(shape, order=order)


@lru_cache(maxsize=1)
def _threaded_libraries(modules_loaded: int) -> Any:
    """Looking for them is slow, and only an import can bring a new one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def threads_for(operations: float) -> AbstractContextManager[object]:
    """BLAS does little work on one thread. Beside a busy worker, more would wait at every call."""
    if operations > _FEW_OPERATIONS or own_cores() < CORES:  # A task has its limit already.
        return nullcontext()
    return _threaded_libraries(len(sys.modules)).limit(limits=1, user_api="blas")


def run_tasks(
    task: Callable[[Item], Result], items: Sequence[Item], text: str, cells: int = 0
) -> list[Result]:
    """Run `task` on every item, and return the results in the items' order.

    Tasks that each copy very many `cells` run in turn, so that memory holds one copy at a time.
    """
    workplace = _workplace.get()
    if workplace is None or len(items) < 2:
        return [task(item) for item in items]
    if cells > _MOST_CELLS_SIDE_BY_SIDE:
        return [_in_turn(task, items, at, text) for at in range(len(items))]
    libraries = _threaded_libraries(len(sys.modules))

    shares = np.zeros(len(items))  # How much of each task is done.

    def limited(at: int) -> Result:
        _task_cores.set(threads)
        _task_share.set(partial(shares.__setitem__, at))
        # The limit on BLAS holds for the process, but that on OpenMP for one thread.
        with libraries.select(user_api="openmp").limit(limits=threads):
            result = task(items[at])
        shares[at] = 1
        return result

    threads = max(1, CORES // len(items))
    # Five folds would leave one of two cores idle for the last. Where memory allows, the tasks
    # that are left over start with the first ones.
    executor = ThreadPoolExecutor(CORES + len(items) % CORES * (0 < cells <= _FEW_CELLS))
    try:
        with libraries.limit(limits=threads):
            report(text, 0)
            results = []
            for future in [executor.submit(limited, at) for at in range(len(items))]:
                while wait([future], _REPORT_SECONDS).not_done:
                    report(text, float(shares.mean()))
                results.append(future.result())
                report(text, float(shares.mean()))
            return results
    finally:
        executor.shutdown(cancel_futures=True)


def send_tasks(
    task: partial[Result], items: Sequence[Any], text: str, cells: int = 0
) -> list[Result]:
    """As `run_tasks`, but on the cluster if there is one.

    So the task must be a module-level function that changes nothing, bound to the data by position.
    """
    workplace = _workplace.get()
    if workplace is None or workplace.cluster is None or len(items) < 2:
        # SciPy has a BLAS of its own, which would escape the limit if a task were first to load it.
        import_module("scipy.linalg")
        return run_tasks(task, items, text, cells)
    report(text, 0)
    results = []
    for result in workplace.cluster.map(task, items):
        results.append(result)
        report(text, len(results) / len(items))
    return results


def _in_turn(task: Callable[[Item], Result], items: Sequence[Item], at: int, text: str) -> Result:
    report(text, at / len(items))
    with _holding(_task_share, lambda share: report(text, (at + share) / len(items))):
        return task(items[at])
