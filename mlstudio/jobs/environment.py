"""Settings that the numerical libraries read once, as they load."""

import logging
import os
import sys

_SETTINGS = {
    # Idle threads otherwise spin for a while, on cores that the window and other workers need.
    "OPENBLAS_THREAD_TIMEOUT": "16",
    "OMP_WAIT_POLICY": "passive",
    # Our large arrays are short-lived, and a fresh huge page stalls badly in a virtual machine.
    "NUMPY_MADVISE_HUGEPAGE": "0",
}
if sys.platform == "linux":
    # Without its own thread, polars' allocator keeps what it used for a file while a worker idles.
    _SETTINGS["_RJEM_MALLOC_CONF"] = "background_thread:true,muzzy_decay_ms:0"


def silence_library_warnings() -> None:
    """They mean nothing to users, and forests on threads can empty the filters that hide them."""
    logging.captureWarnings(True)


def set_library_defaults() -> None:
    """Workers inherit them. The user's own settings win."""
    for name, value in _SETTINGS.items():
        os.environ.setdefault(name, value)
