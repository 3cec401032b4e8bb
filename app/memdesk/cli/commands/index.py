"""`memdesk index`."""

from __future__ import annotations

import os
from argparse import Namespace
from pathlib import Path

from memdesk.cli.arguments import (
    WRITING,
    Command,
    argument,
    switch,
)
from memdesk.cli.context import carry_out, open_store
from memdesk.cli.generated import check_current
from memdesk.errors import MemdeskError
from memdesk.kinds.hub.rules.catalogue import Index


def run(options: Namespace) -> int:
    if not (folder := options.folder or os.environ.get("S4U_MEMORY_PATH")):
        raise MemdeskError("No store was named.", "Give DIR, or set S4U_MEMORY_PATH.")
    service = open_store(options, Path(folder))
    act = Index(migrate="yes" if options.migrate else "")
    return (
        check_current(options, service, act)
        if options.check
        else carry_out(options, act, service=service)
    )


COMMAND = Command(
    run,
    "write a catalogue of the topics to index_all_topics.md",
    "memory --check",
    (
        argument(
            "folder",
            metavar="DIR",
            type=Path,
            nargs="?",
            help="a hub store; by default, $S4U_MEMORY_PATH",
        ),
        switch("--check", "exit 0 if current, 1 if stale or absent, 2 if unassessed"),
        switch("--migrate", "keep another tool's catalogue as a topic, and replace it"),
        *WRITING,
    ),
)
