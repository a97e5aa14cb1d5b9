"""One seed gives one verdict: inline, on local processes, and on a cluster that loses a worker."""

import os
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace

import numpy as np
import psutil
import pytest
from checking import DESIGNS

from requant_tb import check, design, shards, stimulus, unit
from requant_tb.usage import Usage

FILES = DESIGNS / "stream.sv", DESIGNS / "arithmetic.sv"
RARE_VALUE = 11


@pytest.fixture
def stream(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return check.connect(check.Settings(FILES, "stream")).design


def summary(tally):
    board = tally.scoreboard
    first = board.failure and board.failure.batch.case(board.failure.index)
    return board.cases, board.mismatches, first, tally.plusargs if first else None


def test_the_verdict_does_not_depend_on_the_number_of_workers(stream, tmp_path):
    (tmp_path / "fault.txt").write_text(str(RARE_VALUE))
    one, three = (shards.run(stream, 10**8, 3, jobs=n, size=1 << 18) for n in (1, 3))
    assert summary(one) == summary(three)
    assert one.scoreboard.mismatches and one.scoreboard.cases > 1 << 18  # not in the first shard
    assert summary(shards.run(stream, 10**8, 4, jobs=1, size=1 << 18)) != summary(one)


def test_a_cluster_loses_nothing_and_counts_nothing_twice_when_a_worker_is_killed(stream, tmp_path):
    distributed = pytest.importorskip("distributed")
    count, size = 40 * 2**16 + 123, 2**16
    local = dict(host="127.0.0.1", dashboard_address=None, silence_logs=100)
    # The workers get an empty cache and no sources, so they can use only what they are sent.
    env = {"REQUANT_CACHE": str(tmp_path / "elsewhere")}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, env=env, **local) as cluster,
        distributed.Client(cluster) as client,
    ):
        pids, killed = client.run(os.getpid), []

        def kill_a_busy_worker():
            while not killed:
                for worker in list(cluster.scheduler.workers.values()):
                    if worker.processing and cluster.scheduler.n_tasks > 12:
                        os.kill(pids[worker.address], signal.SIGKILL)
                        return killed.append(worker.address)
                time.sleep(0.01)

        threading.Thread(target=kill_a_busy_worker, daemon=True).start()
        tally = shards.run(stream, count, scheduler=cluster.scheduler_address, size=size)
        assert killed and killed[0] not in cluster.scheduler.workers
    assert summary(tally) == (count, 0, None, None)
    assert (tmp_path / "elsewhere" / "work").exists()


def test_a_long_run_shows_progress_in_flat_memory_and_stops_cleanly_on_ctrl_c(tmp_path):
    command = [sys.executable, "-m", "requant_tb", "check", *FILES, "--top=stream", "--count=1e10"]
    options = dict(stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True)
    with psutil.Popen([*command, "--jobs=2"], cwd=tmp_path, **options) as run:
        seen = b""
        while b"/10.0G" not in seen:
            seen += (more := run.stderr.read1())
            assert more, seen
        children = run.children(recursive=True)
        memory = sum(each.memory_info().rss for each in [run, *run.children()])
        os.killpg(run.pid, signal.SIGINT)  # as a terminal does
        out, err = run.communicate(timeout=60)
    assert run.returncode == 130 and memory < 2**30
    assert b"no verdict" in err and b"Traceback" not in err and b"PASS" not in out
    alive = psutil.wait_procs(children, timeout=5)[1]
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)


@pytest.mark.parametrize(
    ("held", "shared", "changes"),
    [
        (("zero_point", "min"), ("multiplier",), {}),
        (("bias",), ("min",), dict(relu=True, max=(127, 127))),
        (("shift",), ("bias",), dict(acc=(1000, 2000))),
    ],
)
def test_held_and_shared_operands_keep_still_and_the_rest_move(held, shared, changes):
    space = replace(stimulus.RUNTIME, **changes)
    lanes = replace(design.lane(unit.CONFIGS["double"]), space=space, lanes=3)
    usage = Usage(held=held, shared=shared)
    batch = usage.constructed(lanes, 48 * 500, np.random.default_rng(0))
    assert space.contains(batch).all()
    for name in ("acc", "bias", "multiplier", "shift", "zero_point"):
        grid = getattr(batch, name).reshape(-1, usage.traffic().hold, 3)
        assert (grid == grid[:, :1]).all() == (name in held)
        assert (grid == grid[:, :, :1]).all() == (name in shared)
