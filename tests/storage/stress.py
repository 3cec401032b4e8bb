"""Races a curator against an agent that takes no lock: `make stress`.

The agent is a separate process that makes numbered writes 0 to 1 ms apart. A write is lost if it
is neither in the live file nor, for an agent that rewrites the file, in a conflict item.
"""

import os
import random
import re
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

WRITERS = ("append", "held-open", "rename", "in-place")


def write_as_an_agent(style, path, count):
    rng = random.Random(1)
    for number in range(count):
        line = b"- agent %d.\n" % number
        if style in ("append", "held-open"):
            with path.open("ab") as file:
                if style == "held-open":
                    time.sleep(0.02 if number % 100 == 99 else rng.random() / 1000)
                file.write(line)
        else:
            target = path.with_suffix(".tmp") if style == "rename" else path
            target.write_bytes(_read_when_there(path) + line)
            if style == "rename":
                target.replace(path)
        time.sleep(rng.random() / 1000)


def _read_when_there(path):
    while True:
        try:
            return path.read_bytes()
        except FileNotFoundError:
            continue


class Outcome(NamedTuple):
    lost: int
    in_conflicts: int
    decisions: int
    refused: int
    leftovers: list[str]


def race(style, count, folder):
    from memdesk.errors import Refused
    from memdesk.model.inbox import Change, Proposal
    from memdesk.model.intents import Promote
    from memdesk.model.store import Store
    from memdesk.workspace.folders import Folders
    from memdesk.workspace.home import Home

    hub = folder / "memory" / "MEMORY.md"
    hub.parent.mkdir(parents=True)
    hub.write_bytes(b"# Hub\n\n## References\n\n## Upcoming\n")
    workspace = Home(Folders.under(folder)).authorize(Store(hub.parent.resolve(), "hub"))
    decisions = refused = 0
    with subprocess.Popen(
        [sys.executable, __file__, "agent", style, str(hub), str(count)]
    ) as agent:
        while agent.poll() is None:
            item = workspace.propose(Proposal(f"Decision {decisions + refused}", body="A fact."))
            try:
                workspace.apply(Promote(item, allow_over_budget=True))
                decisions += 1
            except Refused:
                refused += 1
    assert agent.returncode == 0

    def numbers(text):
        return set(map(int, re.findall(r"(?m)^- agent (\d+)\.$", text)))

    conflicts = [item.text for item in workspace.scan().items if item.change is Change.CONFLICT]
    missing = set(range(count)) - numbers(hub.read_text("utf-8"))
    kept = missing & numbers("\n".join(conflicts)) if style in ("rename", "in-place") else set()
    leftovers = [path.name for path in hub.parent.glob(".memdesk*")]
    return Outcome(len(missing - kept), len(kept), decisions, refused, leftovers)


def main(runs=12, count=500):
    print(
        "| Writes | Agent | Lost of",
        f"{runs * count:,} | Only in a conflict item | Curator's commits | Refused |",
    )
    lost = 0
    for portable in ("0", "1"):
        os.environ["MEMDESK_PORTABLE_WRITES"] = portable
        for style in WRITERS:
            with TemporaryDirectory() as scratch:
                outcomes = [race(style, count, Path(scratch, str(run))) for run in range(runs)]
            totals = [sum(column) for column in list(zip(*outcomes, strict=True))[:4]]
            lost += totals[0]
            print(
                "|",
                " | ".join(["portable" if portable == "1" else "Linux", style, *map(str, totals)]),
                "|",
                flush=True,
            )
    return int(lost > 0)


if __name__ == "__main__":
    if sys.argv[1:2] == ["agent"]:
        write_as_an_agent(sys.argv[2], Path(sys.argv[3]), int(sys.argv[4]))
    else:
        sys.exit(main())
