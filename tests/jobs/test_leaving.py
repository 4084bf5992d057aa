"""No copy of the data outlives the processes, even while they have it mapped."""

import os
import subprocess
import sys
import time

import psutil
import pytest

from tests.jobs.test_scheduler import ended

OWNER = """
import sys
from mlstudio.analyses.step import Step
from mlstudio.core.scratch import Scratch
from tests.jobs import chores
from tests.jobs.test_scheduler import PreparedFold

scratch = Scratch()
bench = PreparedFold(scratch.folder)
steps = Step(chores.ramp, 200_000), Step(chores.made_in_place, True)
bench.run(Step(chores.total, *steps))
held = [bench.scheduler.state(step).result for step in steps]
print("holding", flush=True)
sys.stdin.read()
bench.scheduler.close()
"""


@pytest.mark.parametrize("killed", [False, True], ids=["quitting", "killed"])
def test_mapped_results_go_with_their_owner(tmp_path, killed):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", OWNER], env=environment, **pipes) as owner:
        assert owner.stdout.readline().strip() == b"holding"
        assert len(list(tmp_path.glob("*/*.arrays"))) == 2
        workers = psutil.Process(owner.pid).children(recursive=True)
        if killed:
            owner.kill()
    deadline = time.monotonic() + 60
    while not all(map(ended, workers)) or list(tmp_path.glob("*/*")):
        assert time.monotonic() < deadline, list(tmp_path.glob("*/*"))
        time.sleep(0.05)
