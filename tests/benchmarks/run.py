"""Measures Memdesk beside its peers in one run: `make bench`."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks import at_work, facts, growth
from tests.benchmarks.measure import (
    HEADER,
    MEMDESK,
    clear_caches,
    home_of,
    in_window,
    output_of,
    report,
    side_by_side,
)
from tests.benchmarks.stores import generate
from tests.support import git

RELEASED = "749a6ff"  # Version 1.1.0.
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

    large, again, small, theirs = side_by_side(check[5000], check[5000], check[500], lint, rounds=5)
    for when, ours, target in (("first time", large, 3), ("again", again, 7)):
        ratio = theirs.cpu / ours.cpu
        report(
            f"`check`, 5,000 topics, {when}",
            f"{ours.cpu:.2f} s; {ratio:.1f} times faster than memory-lint",
            f"{target} times",
            ratio >= target,
        )
    first, again, theirs = side_by_side(check[200], check[200], doctor, rounds=15)
    for when, ours in (("first time", first), ("again", again)):
        report(
            f"`check`, 200 topics, {when}",
            f"{ours.cpu * 1000:.0f} ms; {ours.cpu / theirs.cpu:.1f} times memory-doctor's time",
            "2.5 times",
            ours.cpu <= 2.5 * theirs.cpu,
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


def launch(checkout):
    started = time.time()
    return output_of("launch", "memdesk", checkout=checkout) - started


def released_checkout(scratch):
    if (checkout := scratch / "released").exists():
        return checkout
    subprocess.run(["git", "clone", "-q", "--shared", "--no-checkout", ".", checkout], check=True)
    subprocess.run(["git", "-C", checkout, "checkout", "-q", RELEASED], check=True)
    subprocess.run([sys.executable, "-m", "compileall", "-q", checkout / "app"], check=True)
    return checkout


def no_worse(work, pairs):
    """Each pair is a time of ours, and one of the released version's own benchmark."""
    ours, released = map(statistics.median, zip(*pairs, strict=True))
    measured = f"{ours * 1000:.0f} ms; version 1.1.0 takes {released * 1000:.0f} ms"
    report(work, measured, "No worse", ours <= released)


def window(stores, scratch):
    released = released_checkout(scratch)
    twins = {count: generate(scratch / f"twin-{count}", count) for count in (500, 5000)}

    def in_both(command, count, *flags):
        os.environ["MEMDESK_HOME"] = str(scratch / f"home-{count}")
        theirs = {"PYTHONPATH": str(released / "app"), "MEMDESK_HOME": home_of(released)}
        for store, variables in ((stores[count], {}), (twins[count], theirs)):
            program = [*MEMDESK, command, store, *flags]
            subprocess.check_output(program, env=os.environ | variables)

    in_both("add", 500)
    (idea := scratch / "idea.txt").write_text("A new fact.")
    in_both("propose", 500, "--title", "Idea", "--type", "project", "--body-file", idea)
    starts = [(launch(None), launch(released)) for _ in range(7)]
    no_worse("Launch until the first item, 500 topics", starts)
    promotions = in_window("promote", stores[500]), in_window("promote", twins[500], released)
    no_worse("A promotion until the next item, 500 topics", [promotions])

    in_both("add", 5000)
    runs, stalls = [], []
    for _ in range(5):
        clear_caches()
        runs.append(in_window("large", stores[5000]))
        stalls.append((runs[-1]["stall"], in_window("large", twins[5000], released)["stall"]))
    figures = {name: statistics.median(run[name] for run in runs) for name in runs[0]}
    share = figures["save"] / figures["scan"]
    report(
        "One save until it shows, 5,000 topics",
        f"{figures['save'] * 1000:.0f} ms; {share:.0%} of a full scan",
        "20%, and 300 ms",
        share < 0.2 and figures["save"] <= 0.3,
    )
    no_worse("Longest stall, 5,000 topics", stalls)
    report(
        "Idle, 5,000 topics",
        f"{figures['idle']:.2%} of a core, {figures['megabytes']:.0f} MB",
        "1%, 300 MB",
        figures["idle"] < 0.01 and figures["megabytes"] < 300,
    )


def many_stores(scratch):
    """Fifty stores of 100 topics in ten projects, beside one of them in the released version."""
    released, idea = released_checkout(scratch), scratch / "idea.txt"
    idea.write_text("A new fact.")
    os.environ["MEMDESK_HOME"] = str(scratch / "home-many")
    theirs = {"PYTHONPATH": str(released / "app"), "MEMDESK_HOME": home_of(released)}

    def add(store, variables):
        for command in ("add",), ("propose", "--title", "Idea", "--body-file", idea):
            subprocess.check_output([*MEMDESK, *command, store], env=os.environ | variables)

    for project in (scratch / f"project-{number}" for number in range(10)):
        stores = [generate(project / f"memory-{number}", 100) for number in range(5)]
        for command in ("init", "-q"), ("add", "-A"), ("commit", "-qm", "Start"):
            git(project, *command)
        for store in stores:
            add(store, {})
    add(generate(scratch / "twin-many", 100), theirs)
    starts = [(launch(None), launch(released)) for _ in range(7)]
    no_worse("Launch until the first row, 50 stores against one", starts)
    stalls = []
    for _ in range(5):
        clear_caches()
        stalls.append(in_window("many", scratch)["stall"])
    stall = statistics.median(stalls)
    report(
        "Longest stall while 50 stores are read", f"{stall * 1000:.0f} ms", "100 ms", stall <= 0.1
    )


def main():
    with TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["MEMDESK_HOME"] = str(scratch / "home")
        stores = {count: generate(scratch / f"topics-{count}", count) for count in (200, 500, 5000)}
        print(HEADER)
        command_line(stores, Path(sys.argv[1]), scratch)
        window(stores, scratch)
        many_stores(scratch)
        facts.measure(scratch)
        at_work.measure(scratch)
        for part in growth.PARTS.values():
            part(scratch)


if __name__ == "__main__":
    main()
