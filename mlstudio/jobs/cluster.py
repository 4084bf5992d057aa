"""Running tasks on a Dask cluster that the user names."""

import asyncio
import logging
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from functools import cache, partial
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mlstudio import core
from mlstudio.core.messages import InputError
from mlstudio.core.work import sending_to

_SECONDS_TO_ANSWER = 3
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "hmmlearn")
_GIVE_ADDRESS = "Give the address that `dask scheduler` prints, in the form tcp://HOST:PORT."
_SAME_EVERYWHERE = "Install the same versions on its scheduler and workers as here."


class ClusterFault(Exception):
    """No `InputError` yet, which a report would take as a reason to go on without that part."""


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Within this block `send_tasks` uses the scheduler at `address`, if one is given."""
    if address is None:
        yield
        return
    with _connected(address) as client:
        if not (cores := sum(client.nthreads().values())):
            raise InputError(
                f"The cluster at {address} has no workers. Start some, then try again."
            )
        try:
            _check_cluster(client)
            with sending_to(_DaskExecutor(client), cores):
                yield
        except ClusterFault as fault:
            raise InputError(str(fault)) from fault


def _connected(address: str) -> Any:
    # Dask would fill in a host or a port, and the data could go where nobody meant them to.
    if not re.fullmatch(r"(\w+://)?[^/\s]+:\d+", address):
        raise InputError(f"“{address}” will not do for --scheduler. {_GIVE_ADDRESS}")
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "A cluster needs Dask, which is not installed. Install ML Studio with its extra "
            "“cluster” (pip install '.[cluster]' in a clone), or leave out --scheduler."
        ) from None
    # Dask would print tracebacks beside the messages that are given here.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    if not asyncio.run(_is_scheduler(address)):
        raise InputError(f"No Dask scheduler answers at “{address}”. {_GIVE_ADDRESS}")
    return Client(address, set_as_default=False)


async def _is_scheduler(address: str) -> bool:
    """A client would wait for ever on a port that takes the call and says nothing."""
    from distributed import Security, rpc

    try:
        async with rpc(address, connection_args=Security().get_connection_args("client")) as other:
            identity = await asyncio.wait_for(other.identity(), _SECONDS_TO_ANSWER)
    except Exception:  # Another kind of server can answer with anything.
        return False
    return bool(identity["type"] == "Scheduler")


@cache
def _versions() -> dict[str, str]:
    """All that a result depends on. Two checkouts can share a version number, but not this."""
    files = sorted(Path(core.__file__).parent.rglob("*.py"), key=Path.as_posix)
    code = sha256("".join(file.read_text("utf-8") for file in files).encode()).hexdigest()[:8]
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return {"Python": python, **{name: version(name) for name in _LIBRARIES}, "ML Studio": code}


def _check_versions(wanted: dict[str, str]) -> None:
    """Runs on a worker."""
    found = _versions()
    if differing := [
        f"{n} {found.get(n)}, not {v}" for n, v in wanted.items() if found.get(n) != v
    ]:
        raise ClusterFault(
            f"The cluster could give other results than this computer: it has "
            f"{'; '.join(differing)}. {_SAME_EVERYWHERE}"
        )


def _check_cluster(client: Any) -> None:
    try:
        client.run_on_scheduler(_versions)  # It has to unpack the tasks, but runs none.
        client.run(_check_versions, _versions())
    except ClusterFault:
        raise
    except Exception as error:  # Dask passes on a missing module as a bare exception.
        raise ClusterFault(f"The cluster cannot run this ({error}). {_SAME_EVERYWHERE}") from error


def _checked(wanted: dict[str, str], function: Callable[..., Any], *arguments: object) -> Any:
    _check_versions(wanted)  # A worker can join at any time.
    return function(*arguments)


class _DaskExecutor(Executor):
    """Maps a `partial`, whose own arguments go to the cluster once however often they are used."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._sent: dict[int, tuple[object, Any]] = {}  # The value is kept so that its id is too.

    def map(self, task: Any, *items: Iterable[Any], **unused: Any) -> Iterator[Any]:  # type: ignore[override]
        from distributed import KilledWorker

        try:
            shared = [self._remote(value) for value in task.args]
            submit = partial(self._client.submit, _checked, _versions(), task.func, *shared)
            futures = [submit(*item, pure=False) for item in zip(*items, strict=True)]
            yield from (future.result() for future in futures)
        except (CancelledError, KilledWorker, OSError) as error:
            raise ClusterFault(
                "The cluster lost its scheduler or a worker before the work was done. Check that "
                "it is running and has enough memory, then try again."
            ) from error

    def _remote(self, value: object) -> Any:
        if id(value) not in self._sent:
            (future,) = self._client.scatter([value], broadcast=True, hash=False)
            self._sent[id(value)] = value, future
        return self._sent[id(value)][1]
