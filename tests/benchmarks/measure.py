"""Times processes, and prints rows of the table in docs/performance.md."""

import json
import os
import statistics
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

MEMDESK = [Path(sys.executable).with_name("memdesk")]
HEADER = "| Work | Measured | Target | |\n|---|---|---|---|"


class Run(NamedTuple):
    cpu: float  # Seconds, with those of the processes that it started.
    megabytes: float  # At the peak.


def once(command):
    """One process, which must have run to a verdict."""
    child = subprocess.Popen(
        list(map(str, command)), stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    assert child.returncode in (0, 1), command
    return Run(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def side_by_side(*commands, rounds=7):
    """Medians. The commands take turns, so that a busy spell slows them all."""
    runs = [[once(command) for command in commands] for _ in range(rounds)]
    return [
        Run(*map(statistics.median, zip(*column, strict=True)))
        for column in zip(*runs, strict=True)
    ]


def in_window(what, store, checkout=None):
    """One measurement of `tests/benchmarks/window.py`, perhaps that of another checkout."""
    command = [sys.executable, "-m", "tests.benchmarks.window", what, store]
    environment = os.environ | ({"PYTHONPATH": str(checkout / "app")} if checkout else {})
    return json.loads(subprocess.check_output(command, cwd=checkout, env=environment))


def report_stalls(work, longest):
    """Each is one run's longest. A pause of the whole machine can spoil any one run."""
    usual = statistics.median(longest)
    measured = f"{usual * 1000:.0f} ms; {max(longest) * 1000:.0f} ms in the worst run"
    report(work, measured, "100 ms", usual <= 0.1)


def report(work, measured, target, met):
    print(f"| {work} | {measured} | {target} | {'met' if met else '**missed**'} |", flush=True)
