"""Measures Memdesk beside its peers in one run: `make bench`."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks import facts, growth
from tests.benchmarks.measure import (
    HEADER,
    MEMDESK,
    in_window,
    once,
    report,
    report_stalls,
    side_by_side,
)
from tests.benchmarks.stores import generate

RELEASED = "ee1961c"  # Version 1.0.0.
LAUNCH = [sys.executable, "-m", "tests.benchmarks.launch"]
LINT_CONFIG = """\
version: 1
corpus_root: .
profiles:
  topics:
    include: ["*.md"]
    exclude: [MEMORY.md]
    checks:
      frontmatter: {required_keys: [name, description, type]}
      links: true
indexes:
  - {path: MEMORY.md, include: ["*.md"], exclude: [MEMORY.md]}
"""


def command_line(stores, peers, scratch):
    (scratch / "lint.yaml").write_text(LINT_CONFIG)
    (scratch / "handoffs").mkdir()
    lint = [peers / "memory-lint", "--config", scratch / "lint.yaml", "--corpus-root", stores[5000]]
    doctor = [
        peers / "memory-doctor",
        "lint",
        "--memory-dir",
        stores[200],
        "--handoffs-dir",
        scratch / "handoffs",
    ]
    check = {count: [*MEMDESK, "check", root] for count, root in stores.items()}

    large, small, theirs = side_by_side(check[5000], check[500], lint, rounds=5)
    ratio = theirs[0] / large[0]
    report(
        "`check`, 5,000 topics",
        f"{large[0]:.2f} s; {ratio:.1f} times faster than memory-lint",
        "4 times",
        ratio >= 4,
    )
    (ours, _), (theirs, _) = side_by_side(check[200], doctor, rounds=15)
    report(
        "`check`, 200 topics",
        f"{ours * 1000:.0f} ms; {ours / theirs:.1f} times memory-doctor",
        "2 times",
        ours <= 2 * theirs,
    )
    slower, larger = (one / other for one, other in zip(large, small, strict=True))
    report(
        "500 to 5,000 topics",
        f"{slower:.1f} times the time, {larger:.1f} times the memory",
        "11 and 10 times",
        slower <= 11 and larger <= 10,
    )
    (hook, _), (bare, _) = side_by_side(
        [*MEMDESK, "hook", "--store", stores[5000]], [sys.executable, "-c", "pass"], rounds=21
    )
    report(
        "The Stop hook",
        f"{hook * 1000:.0f} ms; {hook / bare:.1f} times a bare Python",
        "10 times",
        hook <= 10 * bare,
    )


def launch(what):
    started = time.time()
    return float(subprocess.check_output([*LAUNCH, what])) - started


def released_promotion(scratch):
    """By that commit's own benchmark, on a store like ours."""
    checkout, store = scratch / "released", generate(scratch / "topics-released", 500)
    subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", ".", checkout], check=True)
    subprocess.run(["git", "-C", checkout, "checkout", "-q", RELEASED], check=True)
    os.environ["MEMDESK_HOME"] = str(scratch / "home-released")
    subprocess.run(
        [sys.executable, "-m", "memdesk", "add", store],
        cwd=checkout / "app",
        env=os.environ | {"PYTHONPATH": "."},
        check=True,
        stdout=subprocess.DEVNULL,
    )
    return in_window("promote", store, checkout)


def window(stores, scratch):
    def authorize(count):
        os.environ["MEMDESK_HOME"] = str(scratch / f"home-{count}")
        once([*MEMDESK, "add", stores[count]])

    authorize(500)
    (scratch / "idea.txt").write_text("A new fact.")
    proposal = ["--title", "Idea", "--type", "project", "--body-file", scratch / "idea.txt"]
    once([*MEMDESK, "propose", stores[500], *proposal])
    starts = [[launch(what) for what in ("memdesk", "empty")] for _ in range(7)]
    ours, empty = map(statistics.median, zip(*starts, strict=True))
    report(
        "Launch until the first item, 500 topics",
        f"{ours:.2f} s; {ours / empty:.1f} times an empty window",
        "3 times",
        ours <= 3 * empty,
    )
    promotion, released = in_window("promote", stores[500]), released_promotion(scratch)
    report(
        "A promotion until the next item, 500 topics",
        f"{promotion * 1000:.0f} ms; version 1.0.0 takes {released * 1000:.0f} ms",
        "Half of that",
        promotion <= released / 2,
    )

    authorize(5000)
    runs = [in_window("large", stores[5000]) for _ in range(5)]
    figures = {name: statistics.median(run[name] for run in runs) for name in runs[0]}
    share = figures["save"] / figures["scan"]
    report(
        "One save until it shows, 5,000 topics",
        f"{figures['save'] * 1000:.0f} ms; {share:.0%} of a full scan",
        "20%, and 300 ms",
        share < 0.2 and figures["save"] <= 0.3,
    )
    report_stalls("Longest stall, 5,000 topics", [run["stall"] for run in runs])
    report(
        "Idle, 5,000 topics",
        f"{figures['idle']:.2%} of a core, {figures['megabytes']:.0f} MB",
        "1%, 300 MB",
        figures["idle"] < 0.01 and figures["megabytes"] < 300,
    )


def main():
    with TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["MEMDESK_HOME"] = str(scratch / "home")
        stores = {count: generate(scratch / f"topics-{count}", count) for count in (200, 500, 5000)}
        print(HEADER)
        command_line(stores, Path(sys.argv[1]), scratch)
        window(stores, scratch)
        facts.measure(scratch)
        for part in growth.PARTS.values():
            part(scratch)


if __name__ == "__main__":
    main()
