"""Leaving no copy of the data behind, however a command ends."""

import os
import signal
import socket
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from mlstudio.core.scratch import Scratch
from mlstudio.core.whole_file import remove_unfinished

_ENDINGS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGXCPU")]


@contextmanager
def leaving_nothing() -> Iterator[None]:
    """For a whole process. Libraries' temporary files go into its folder too."""
    try:
        scratch = Scratch()
    except OSError:  # Most commands need none, and the others will say what is wrong.
        yield
        return
    tempfile.tempdir = str(scratch.folder)
    # A signal that is ignored, as under nohup, stays so.
    endings = [each for each in _ENDINGS if signal.getsignal(each) != signal.SIG_IGN]
    ending = threading.Lock()

    # Python runs a handler only once a fit in C has returned, so a thread listens instead.
    heard, told = socket.socketpair()
    told.setblocking(False)

    def listen() -> None:
        while (number := heard.recv(1)[0]) not in endings:
            pass
        with ending:
            remove_unfinished()
            scratch.remove()
            os._exit(128 + number)

    signal.set_wakeup_fd(told.detach())
    for number in endings:
        signal.signal(number, lambda *_: None)
    threading.Thread(target=listen, daemon=True).start()
    try:
        yield
    finally:
        with ending:
            scratch.remove()
