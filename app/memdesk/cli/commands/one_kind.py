"""Commands that exist for one kind of store."""

from __future__ import annotations

import os
from argparse import Namespace
from pathlib import Path

from memdesk.cli import output
from memdesk.cli.applying import carry_out
from memdesk.cli.arguments import DIR, WRITING, argument, command, switch
from memdesk.cli.opening import open_store, readable
from memdesk.editing.action import Action
from memdesk.errors import MemdeskError, Refused
from memdesk.kinds.hub.fit.actions import Fit
from memdesk.kinds.hub.rules.catalogue import Index
from memdesk.kinds.nodes.rules.generated import Assemble
from memdesk.model.findings import Severity
from memdesk.reports.data import document
from memdesk.review.never_read import never_read
from memdesk.service.store_service import StoreService
from memdesk.service.stores import kinds_in, root_of


@command(
    "memory --dry-run",
    DIR,
    argument(
        "--keep",
        metavar="SECTION",
        action="append",
        default=[],
        help="leave this section in the hub",
    ),
    *WRITING,
)
def run_fit(options: Namespace) -> int:
    """Bring the hub within its budgets, losing no text."""
    service = open_store(options)
    unread = never_read(service.assess()) if service.store.reads_transcripts else {}
    return carry_out(options, Fit(keep="\n".join(options.keep)).knowing(unread))


@command(
    "memory --check",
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
)
def run_index(options: Namespace) -> int:
    """Write a catalogue of the topics to index_all_topics.md."""
    if not (folder := options.folder or os.environ.get("S4U_MEMORY_PATH")):
        raise MemdeskError("No store was named.", "Give DIR, or set S4U_MEMORY_PATH.")
    service = open_store(options, Path(folder))
    act = Index(migrate="yes" if options.migrate else "")
    return (
        _check_current(options, service, act)
        if options.check
        else carry_out(options, act, service=service)
    )


@command(
    ". --check",
    DIR,
    switch("--check", "write nothing; exit 1 if stale, invalid or over budget"),
    *WRITING,
)
def run_assemble(options: Namespace) -> int:
    """Write the agents' files from memory nodes.

    It does not write or check the outputs under .agents/.
    """
    if not options.kind and "nodes" not in kinds_in(root_of(options.folder)):
        raise MemdeskError(
            f"{options.folder} holds no memory nodes.", "Name the repository that declares them."
        )
    options.kind = options.kind or "nodes"
    service = open_store(options)
    if not options.check:
        return carry_out(options, Assemble(), service=service)
    stale = _check_current(options, service, Assemble())
    findings = service.assess().findings
    cut = [
        f
        for f in findings
        if f.rule.id in ("not-loaded", "half-loaded") and f.severity is Severity.ERROR
    ]
    for finding in cut:
        output.warn(f"{finding.place}: {finding.message}.")
    output.warn("The outputs under .agents/ are not checked.")
    return int(bool(stale or cut))


def _check_current(options: Namespace, service: StoreService, act: Action) -> int:
    """Generated files are current when generating them again would change nothing."""
    readable(service.assess())
    try:
        faults = [
            f"{e.file} is {'absent' if e.before is None else 'stale'}."
            for e in service.preview(act).edits
        ]
    except Refused as refusal:
        faults = [refusal.problem]
    if options.format == "json":
        output.say_json(document(current=not faults, faults=faults))
    else:
        output.say("\n".join(faults) or "Current.")
    return int(bool(faults))
