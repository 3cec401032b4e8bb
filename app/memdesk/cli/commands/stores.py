"""`memdesk stores`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli.arguments import (
    Command,
)
from memdesk.cli.context import stores_of
from memdesk.cli.store_setup import list_stores
from memdesk.reports import data


def run(options: Namespace) -> int:
    rows = [
        data.place_json(s, () if s.root.is_dir() else ("missing",))
        for s in stores_of(options).authorized()
    ]
    return list_stores(
        options, rows, "No store is authorized. `memdesk discover` finds likely ones."
    )


COMMAND = Command(run, "list the authorized stores", "--format json")
