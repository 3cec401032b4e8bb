"""Gathers the requests for the person's agent from several stores."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from memdesk.agent_check.checks import Wanted
from memdesk.agent_check.run import Asking
from memdesk.model.progress import Progress
from memdesk.service.store_reader import prepare_facts
from memdesk.service.store_service import StoreService


def askings_for(
    services: Sequence[StoreService], wanted: Wanted, *, together: bool = True
) -> list[Asking]:
    """The most doubtful first, of whichever store. The limit counts for them all."""
    if len(services) > 1:
        prepare_facts(services, Progress())
    askings = [
        Asking(checks, each)
        for checks in (service.agent_checks for service in services)
        for request in checks.requests(wanted)
        for each in ([request] if together else request.one_by_one())
    ]
    if wanted.entries:
        return askings
    askings.sort(key=lambda each: -each.request.briefs[0].doubt)
    return list(_within(askings, wanted.limit)) if wanted.limit else askings


def _within(askings: Sequence[Asking], room: int) -> Iterator[Asking]:
    for checks, request, _ in askings:
        if briefs := request.briefs[:room]:
            yield Asking(checks, request._replace(briefs=briefs))
        room -= len(briefs)
