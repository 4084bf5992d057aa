"""The long random walk: `python -m tests.stress --actions 5000`."""

import argparse
import faulthandler
import gc
import os
import sys
import tempfile
from pathlib import Path

from mlstudio.jobs.environment import set_library_defaults

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--actions", type=int, default=5000)
parser.add_argument("--seed", type=int, default=1)
arguments = parser.parse_args()
faulthandler.enable()
sys.stdout.reconfigure(encoding="utf-8")  # Windows would refuse some of the window's words.
set_library_defaults()
os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
with tempfile.TemporaryDirectory(prefix="mlstudio-walk-", ignore_cleanup_errors=True) as folder:
    os.environ["XDG_CACHE_HOME"] = os.environ["XDG_DATA_HOME"] = folder
    from PySide6.QtCore import qInstallMessageHandler

    from tests.stress.walk import Walk

    qInstallMessageHandler(lambda _, __, text: "This plugin does not" in text or print(text))
    gc.freeze()  # As the app does, to keep collections short.
    walk = Walk(Path(folder), arguments.seed)
    problems = walk.run(arguments.actions)
print(f"{walk.count:,} actions, {walk.checks:,} checks of the picture, {len(problems)} problems")
print("Moves with:", ", ".join(f"{name} {count:,}" for name, count in walk.reached.items()))
if len(walk.sizes) >= 4:
    for name, (before, after) in walk.growth().items():
        print(f"{name}: {before:.0f} in the third quarter, {after:.0f} in the last")
    print("Qt objects added in the second half:", walk.multiplied())
sys.exit(bool(problems))
