"""`memdesk assemble`."""

from __future__ import annotations

from argparse import Namespace

from memdesk.cli import output
from memdesk.cli.arguments import (
    DIR,
    WRITING,
    Command,
    switch,
)
from memdesk.cli.context import carry_out, open_store
from memdesk.cli.generated import check_current
from memdesk.errors import MemdeskError
from memdesk.kinds.nodes.rules.generated import Assemble
from memdesk.model.findings import Severity
from memdesk.service.stores import kinds_in, root_of


def run(options: Namespace) -> int:
    if not options.kind and "nodes" not in kinds_in(root_of(options.folder)):
        raise MemdeskError(
            f"{options.folder} holds no memory nodes.", "Name the repository that declares them."
        )
    options.kind = options.kind or "nodes"
    service = open_store(options)
    if not options.check:
        return carry_out(options, Assemble(), service=service)
    stale = check_current(options, service, Assemble())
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


COMMAND = Command(
    run,
    "write the agents' files from memory nodes",
    ". --check",
    (
        DIR,
        switch("--check", "write nothing; exit 1 if stale, invalid or over budget"),
        *WRITING,
    ),
    details="It does not write or check the outputs under .agents/.",
)
