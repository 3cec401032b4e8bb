"""Times processes, and prints rows of the table in docs/performance.md."""

import json
import os
import shutil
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


def _keep_to_one_core():
    if sys.platform == "linux":
        os.sched_setaffinity(0, [max(os.sched_getaffinity(0))])


def clear_caches():
    shutil.rmtree(Path(os.environ["MEMDESK_HOME"], "cache"), ignore_errors=True)


def once(command):
    """One process on one core, which must have run to a verdict."""
    child = subprocess.Popen(
        list(map(str, command)),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        preexec_fn=_keep_to_one_core,
    )
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    assert child.returncode in (0, 1), command
    return Run(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def side_by_side(*commands, rounds=7):
    """Medians. The commands take turns, so that a busy spell slows them all.

    Each round starts with no cache, so only a command's second turn in it finds one.
    """
    runs = []
    for _ in range(rounds):
        clear_caches()
        runs.append([once(command) for command in commands])
    return [
        Run(*map(statistics.median, zip(*column, strict=True)))
        for column in zip(*runs, strict=True)
    ]


def output_of(module, *arguments, checkout=None):
    """What a module of the benchmarks prints as JSON, perhaps that of another checkout."""
    command = [sys.executable, "-m", f"tests.benchmarks.{module}", *arguments]
    environment = dict(os.environ)
    if checkout:
        environment |= {"PYTHONPATH": str(checkout / "app"), "MEMDESK_HOME": home_of(checkout)}
    return json.loads(subprocess.check_output(command, cwd=checkout, env=environment))


def home_of(checkout):
    """Beside the present one, since another version may not read its records."""
    return f"{os.environ['MEMDESK_HOME']}-{checkout.name}"


def in_window(what, store, checkout=None):
    return output_of("window", what, store, checkout=checkout)


def report_stalls(work, longest):
    """Each is one run's longest. A pause of the whole machine can spoil any one run."""
    usual = statistics.median(longest)
    measured = f"{usual * 1000:.0f} ms; {max(longest) * 1000:.0f} ms in the worst run"
    report(work, measured, "100 ms", usual <= 0.1)


def report(work, measured, target, met):
    print(f"| {work} | {measured} | {target} | {'met' if met else '**missed**'} |", flush=True)
