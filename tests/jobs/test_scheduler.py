import multiprocessing
import os
import threading
import time

import psutil
import pytest

from mlstudio.analyses.step import Step, compute
from mlstudio.core.work import Progress
from mlstudio.jobs import cache
from mlstudio.jobs import scheduler as scheduler_module
from mlstudio.jobs.scheduler import Scheduler
from mlstudio.jobs.states import Cancelled, Pending
from tests.jobs import chores


class PreparedFold:
    def __init__(self, folder):
        self.woken = threading.Event()
        self.scheduler = Scheduler(self.woken.set, folder)

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            self.woken.wait(0.05)
            self.woken.clear()
            self.scheduler.poll()

    def run(self, step, live=False):
        self.scheduler.want("test", [] if live else [step], [step] if live else [])
        self.until(lambda: not isinstance(self.scheduler.state(step), Pending))
        return self.scheduler.state(step)

    def start_endless(self, pid_file):
        step = Step(chores.never_end, str(pid_file))
        self.scheduler.want("slow", [step])
        self.until(lambda: self.scheduler.state(step) == Pending(Progress("Spinning", 0.25)))
        return step, psutil.Process(int(pid_file.read_text()))


def ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def bench(tmp_path):
    (folder := tmp_path / "work").mkdir()
    made = PreparedFold(folder)
    yield made
    made.scheduler.close()


def test_equal_steps_are_one_key_and_inputs_are_replaced_by_their_results():
    ramp = Step(chores.ramp, 4)
    assert {ramp: 1}[Step(chores.ramp, 4)] == 1
    assert ramp != Step(chores.ramp, 5)
    assert compute(Step(chores.total, ramp, (ramp, ramp))) == 18


def test_a_large_result_is_mapped_read_only_and_feeds_the_next_step(bench):
    ramp = Step(chores.ramp, 1_000_000)
    assert bench.run(Step(chores.total, ramp)).result == 499_999_500_000
    assert not bench.scheduler.state(ramp).result.flags.writeable


def test_failures_reach_what_depends_on_them_and_the_rest_goes_on(bench):
    refused = bench.run(Step(chores.total, Step(chores.refuse, "Give two classes.")))
    assert (refused.message, refused.from_input) == ("Give two classes.", True)
    faulty = bench.run(Step(chores.divide, 1, 0))
    assert "Traceback" not in faulty.message
    assert "ZeroDivisionError" in faulty.details
    assert "stopped from outside" in bench.run(Step(chores.die)).message
    assert bench.run(Step(chores.divide, 1, 2)).result == 0.5


def test_cancel_ends_the_process_and_lasts_until_a_retry(bench, tmp_path):
    step, process = bench.start_endless(tmp_path / "pid")
    bench.scheduler.cancel([step])
    bench.until(lambda: ended(process))
    bench.scheduler.want("slow", [step])
    assert bench.scheduler.state(step) == Cancelled()
    assert not bench.scheduler.busy
    bench.scheduler.retry([step])
    assert bench.scheduler.busy


def test_work_that_nobody_wants_is_stopped(bench, tmp_path, monkeypatch):
    monkeypatch.setattr(scheduler_module, "GRACE_SECONDS", 0)
    _, process = bench.start_endless(tmp_path / "pid")
    bench.scheduler.stop_unwanted()
    assert bench.scheduler.busy
    bench.scheduler.want("slow", [])
    bench.scheduler.stop_unwanted()
    bench.until(lambda: ended(process))
    assert not bench.scheduler.busy


def test_live_steps_pass_slow_work_and_the_newest_wins(bench, tmp_path):
    bench.start_endless(tmp_path / "one")
    frames = [Step(chores.process_id, frame) for frame in range(5)]
    for frame in frames[:-1]:
        bench.scheduler.want("test", [], [frame])
    bench.run(frames[-1], live=True)
    assert list(map(bench.scheduler.has, frames)) == [True, False, False, False, True]


def test_a_full_cache_drops_old_results_with_their_files_but_not_those_in_use(bench, monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 2_000_000)
    steps = [Step(chores.ramp, 100_000 + extra) for extra in range(4)]
    bench.scheduler.want("keeper", steps[:1])
    for step in steps:
        bench.run(step)
    assert list(map(bench.scheduler.has, steps)) == [True, False, False, True]
    assert len(list(bench.scheduler.folder.glob("*.arrays"))) == 2


def test_part_of_an_input_shares_its_file_and_outlives_it(bench):
    ramp = Step(chores.ramp, 200_000)
    half = Step(chores.second_half, ramp)
    assert bench.run(half).result[0] == 100_000
    assert len(list(bench.scheduler.folder.glob("*.arrays"))) == 1
    bench.scheduler.forget(ramp)
    assert bench.run(Step(chores.total, half), live=True).result == sum(range(100_000, 200_000))
    bench.scheduler.forget(half)
    if os.name == "nt":  # It keeps the file until the workers have opened other inputs.
        for live in (False, True):
            bench.run(Step(chores.process_id, live), live)
    assert not list(bench.scheduler.folder.glob("*.arrays"))


def test_closing_leaves_no_worker_or_thread_even_just_after_a_cancel(bench, tmp_path):
    threads = threading.active_count()
    step, process = bench.start_endless(tmp_path / "pid")
    bench.scheduler.cancel([step])
    bench.scheduler.close()
    bench.scheduler.want("late", [Step(chores.ramp, 3)])
    assert (process.is_running(), threading.active_count()) == (False, threads)


@pytest.mark.parametrize("seconds", [0, 0.05])
def test_closing_returns_after_a_worker_was_cancelled_as_it_started(bench, seconds):
    """On Windows, sending more than a pipe holds to such a worker would wait for ever."""
    large = Step(chores.process_id, bytes(5_000_000))
    bench.scheduler.want("test", [large])
    time.sleep(seconds)
    bench.scheduler.cancel([large])
    (closing := threading.Thread(target=bench.scheduler.close, daemon=True)).start()
    closing.join(60)
    assert not closing.is_alive()
    assert not multiprocessing.active_children()


def test_an_array_made_in_shared_memory_arrives_whole_and_unused_room_is_removed(bench):
    assert bench.run(Step(chores.made_in_place, False)).result == 499_500_000
    assert not list(bench.scheduler.folder.glob("*.arrays"))
    array = bench.run(Step(chores.made_in_place, True)).result
    assert (array == chores.made_in_place(True)).all()
    assert not array.flags.writeable
    assert len(list(bench.scheduler.folder.glob("*.arrays"))) == 1


def test_a_crash_is_logged_with_its_place_and_an_unsendable_step_does_not_hang(bench, caplog):
    assert "crashed" in bench.run(Step(chores.crash)).message
    assert "in crash" in caplog.text
    assert "a fault in ML Studio" in bench.run(Step(lambda: 1)).message


def test_a_full_disk_is_told_and_given_back_what_is_not_in_use(bench):
    kept, spare = (Step(chores.ramp, count) for count in (100_000, 100_001))
    bench.scheduler.want("keeper", [kept])
    bench.run(Step(chores.total, kept, spare))
    assert "is full" in bench.run(Step(chores.fill_the_disk)).message
    assert (bench.scheduler.has(kept), bench.scheduler.has(spare)) == (True, False)
    assert len(list(bench.scheduler.folder.glob("*.arrays"))) == 1
