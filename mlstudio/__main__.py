"""`mlstudio [FILE ...]` opens the window; `mlstudio COMMAND` works without one."""

import gc
import multiprocessing
import os
import sys
from pathlib import Path

from mlstudio.jobs.environment import set_library_defaults, silence_library_warnings


def main() -> int:
    if sys.stderr is None:  # A Windows program without a console has nowhere to print.
        sys.stdout = sys.stderr = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    multiprocessing.freeze_support()  # In the bundle, a worker starts through this same program.
    set_library_defaults()
    silence_library_warnings()
    gc.set_threshold(20_000)  # Imports make 150,000 objects, and next to no garbage.
    from mlstudio.cli.main import is_command_line, run_command

    arguments = sys.argv[1:]
    if is_command_line(arguments):
        from mlstudio.cli.leaving import leaving_nothing

        with leaving_nothing():
            status = run_command(arguments)
        gc.freeze()  # Or Python goes through them all again as it ends.
        return status
    from mlstudio.gui.shell.requirements import exit_unless_qt_loads

    exit_unless_qt_loads()
    from mlstudio.gui.shell.app import run

    return run(*map(Path, arguments))


if __name__ == "__main__":
    sys.exit(main())
