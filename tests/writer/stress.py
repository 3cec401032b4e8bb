"""Races a curator against an agent that takes no lock, and against a cleaner: `make stress`.

The agent is a separate process that makes numbered writes 0 to 1 ms apart. A write is lost if it
is neither in the live file nor, for an agent that rewrites the file, in a conflict item. It is
joined if it is there only at the end of a piece of another line. The cleaner is a third process,
which removes Memdesk's files from the store as `git clean` would. It and the agent count each time
that they find the hub missing.
"""

import os
import random
import re
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

WRITERS = ("append", "held-open", "rename", "in-place")
PROTOCOLS = {"Linux": "0", "no leases": "exchange", "fallback": "1"}
_COMMITS_A_ROW, _WRITES_A_ROW, _WRITES_A_RUN = 1000, 125_000, 1000
_HELD_SECONDS = {99: 0.02, 199: 0.02, 299: 0.02, 399: 0.8}  # The last outlasts a commit.


def remove_ours(root):
    removed = 0
    for name in os.listdir(root):
        if name.startswith(".memdesk"):
            with suppress(FileNotFoundError, PermissionError):  # Windows keeps an open file.
                os.unlink(root / name)
                removed += 1
    return removed


def clean_until_told(root):
    removed, missing, rng = 0, 0, random.Random(2)
    while not (root.parent / "stop").exists():
        removed += remove_ours(root)
        missing += not (root / "MEMORY.md").exists()
        time.sleep(rng.random() / 500)
    print(removed, missing)


def _is_written(style, path, line, held_seconds):
    try:
        if style in ("append", "held-open"):
            with path.open("ab") as file:
                time.sleep(held_seconds * (style == "held-open"))
                file.write(line)
        else:
            target = path.with_suffix(".tmp") if style == "rename" else path
            target.write_bytes(path.read_bytes() + line)
            if style == "rename":
                target.replace(path)
    except PermissionError:  # Windows refuses while another program has the file, and says so.
        if sys.platform != "win32":
            raise
        return False
    return True


def write_as_an_agent(style, path, count):
    missing, rng = 0, random.Random()
    for number in range(count):
        line = b"- agent %d.\n" % number
        missing += not path.exists()
        while not _is_written(
            style, path, line, _HELD_SECONDS.get(number % 500, rng.random() / 1000)
        ):
            time.sleep(0.001)
        # Without an exchange, Memdesk waits for an agent that renames to pause.
        pauses = style == "rename" and number % 50 == 49
        time.sleep(rng.uniform(0.05, 0.2) if pauses else rng.random() / 1000)
    print(missing)


class Outcome(NamedTuple):
    writes: int = 0
    lost: int = 0
    joined: int = 0
    missing: int = 0
    in_conflicts: int = 0
    commits: int = 0
    refused: int = 0
    cleaned: int = 0
    leftovers: int = 0


def race(style, count, folder):
    from memdesk.editing.intents import Promote
    from memdesk.errors import Refused
    from memdesk.model.inbox import Change, Proposal
    from memdesk.model.store import Store
    from memdesk.records.app_dirs import AppDirs
    from memdesk.service.stores import Stores

    hub = folder / "memory" / "MEMORY.md"
    hub.parent.mkdir(parents=True)
    hub.write_bytes(b"# Hub\n\n## References\n\n## Upcoming\n")
    service = Stores(AppDirs.under(folder)).authorize(Store(hub.parent.resolve(), "hub"))
    decisions = refused = 0
    script = [sys.executable, __file__]
    cleaner = subprocess.Popen([*script, "cleaner", hub.parent], stdout=subprocess.PIPE)
    with (
        cleaner,
        subprocess.Popen(
            [*script, "agent", style, hub, str(count)], stdout=subprocess.PIPE
        ) as agent,
        ExitStack() as last,
    ):
        last.callback((folder / "stop").touch)
        while agent.poll() is None:
            item = service.propose(Proposal(f"Decision {decisions + refused}", body="A fact."))
            try:
                service.apply(Promote(item, allow_over_budget=True))
                decisions += 1
            except Refused:
                refused += 1
        last.close()
        cleaned, *absences = map(int, (cleaner.stdout.read() + agent.stdout.read()).split())
    assert agent.returncode == 0

    def numbers(text, start="^"):
        return set(map(int, re.findall(rf"(?m){start}- agent (\d+)\.$", text)))

    conflicts = [item.text for item in service.scan().items if item.change is Change.CONFLICT]
    live = hub.read_text("utf-8")
    saved = "\n".join(conflicts) if style in ("rename", "in-place") else ""
    missing = set(range(count)) - numbers(live)
    kept = missing & numbers(saved)
    joined = (missing - kept) & numbers(f"{live}\n{saved}", start=".")
    lost = len(missing - kept - joined)
    service.remove_displaced()
    leftovers = len([*hub.parent.glob(".memdesk*"), *service.records_folder.glob("commit/*")])
    faults = (lost, len(joined), sum(absences))
    return Outcome(count, *faults, len(kept), decisions, refused, cleaned, leftovers)


def row(protocol, style, share):
    """Short runs, each on a new store, until there have been enough commits and writes."""
    os.environ["MEMDESK_PORTABLE_WRITES"] = PROTOCOLS[protocol]
    total = Outcome()
    while total.commits < _COMMITS_A_ROW * share or total.writes < _WRITES_A_ROW * share:
        with TemporaryDirectory() as scratch:
            outcome = race(style, _WRITES_A_RUN, Path(scratch))
        total = Outcome(*map(sum, zip(total, outcome, strict=True)))
    return total


def main(share="1"):
    """A `share` such as 0.1 makes a shorter run."""
    protocols = ["fallback"] if sys.platform == "win32" else PROTOCOLS
    rows = [(protocol, style) for protocol in protocols for style in WRITERS]
    print("| Protocol | Agent |", " | ".join(Outcome._fields), "|")
    failed = False
    with ProcessPoolExecutor(4) as pool:  # A row spends most of its time waiting.
        totals = pool.map(partial(row, share=float(share)), *zip(*rows, strict=True))
        for names, total in zip(rows, totals, strict=True):
            print("|", " | ".join([*names, *(f"{n:,}" for n in total)]), "|", flush=True)
            failed |= bool(total.lost or total.joined or total.missing or total.leftovers)
    return int(failed)


if __name__ == "__main__":
    if sys.argv[1:2] == ["agent"]:
        write_as_an_agent(sys.argv[2], Path(sys.argv[3]), int(sys.argv[4]))
    elif sys.argv[1:2] == ["cleaner"]:
        clean_until_told(Path(sys.argv[2]))
    else:
        sys.exit(main(*sys.argv[1:]))
