"""How long computations report progress and spread independent tasks over the cores."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_MOST_CELLS_SIDE_BY_SIDE = 100_000_000


@dataclass(frozen=True)
class Progress:
    text: str
    fraction: float | None = None  # None when the end cannot be foreseen.


@dataclass(frozen=True)
class _Workplace:
    on_progress: Callable[[Progress], None]
    executor: Executor


# A task's thread starts without it, so tasks within a task run in turn and in silence.
_workplace: ContextVar[_Workplace | None] = ContextVar("workplace", default=None)


@contextmanager
def working(on_progress: Callable[[Progress], None]) -> Iterator[None]:
    """Within this block, progress is passed on and `run_tasks` uses every core.

    Threads suffice, since the fitting libraries release the GIL, and they share the data.
    """
    executor = ThreadPoolExecutor(CORES)
    token = _workplace.set(_Workplace(on_progress, executor))
    try:
        yield
    finally:
        _workplace.reset(token)
        executor.shutdown(cancel_futures=True)


def report(text: str, fraction: float | None = None) -> None:
    if workplace := _workplace.get():
        workplace.on_progress(Progress(text, fraction))


@lru_cache(maxsize=1)
def _threaded_libraries(modules_loaded: int) -> Any:
    """Looking for them is slow, and only an import can bring a new one."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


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
        return [_reported(task, item, text, at / len(items)) for at, item in enumerate(items)]
    libraries = _threaded_libraries(len(sys.modules))

    def limited(item: Item) -> Result:
        # The limit on BLAS holds for the process, but that on OpenMP for one thread.
        with libraries.select(user_api="openmp").limit(limits=threads):
            return task(item)

    report(text, 0)
    results = []
    threads = max(1, CORES // len(items))
    with libraries.limit(limits=threads):
        for result in workplace.executor.map(limited, items):
            results.append(result)
            report(text, len(results) / len(items))
    return results


def _reported(task: Callable[[Item], Result], item: Item, text: str, fraction: float) -> Result:
    report(text, fraction)
    return task(item)
