"""Functions for workers to run in the scheduler's tests."""

import errno
import faulthandler
import os
import time
from pathlib import Path

import numpy as np

from mlstudio.core.messages import InputError
from mlstudio.core.work import report, result_array


def ramp(count):
    return np.arange(count, dtype=float)


def total(*arrays):
    return float(sum(np.sum(array) for array in arrays))


def refuse(message):
    raise InputError(message)


def divide(a, b):
    return a / b


def die():
    os._exit(9)


def never_end(pid_file):
    Path(pid_file).write_text(str(os.getpid()))
    report("Spinning", 0.25)
    while True:
        time.sleep(1)


def process_id(_tag):
    return os.getpid()


def second_half(array):
    return array[len(array) // 2 :]


def made_in_place(keep):
    array = result_array((1000, 1000), "F")
    array[:] = np.arange(1000)
    return array if keep else float(array.sum())


def crash():
    faulthandler._sigsegv()  # It leaves no core file.


def write_note(text, path):
    path.write_text(text)


def fill_the_disk():
    result_array((1000, 1000), "F")
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
