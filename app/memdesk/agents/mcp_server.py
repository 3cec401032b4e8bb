"""The MCP server. Agents may read and propose; no tool promotes, rejects or verifies."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, Literal

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from memdesk.agent_check.answers import Taken
from memdesk.agent_check.checks import Wanted, take_in_any
from memdesk.agent_check.requests import MOST_ENTRIES
from memdesk.agent_check.withheld import WITHHELD, told_of
from memdesk.errors import MemdeskError, Refused
from memdesk.facts.doubt import reason_for
from memdesk.hosts.denied import Denied
from memdesk.model.entries import Entry, Outcomes
from memdesk.model.inbox import Proposal
from memdesk.model.notes import Tone
from memdesk.reports.data import budget_json, claim_json
from memdesk.review import proposals
from memdesk.review.result import ScanResult
from memdesk.service.asking import askings_for
from memdesk.service.store_service import StoreService
from memdesk.text.ranking import recall
from memdesk.text.secrets import find_secrets, redact
from memdesk.version import __version__

_MOST_RESULTS, _MOST_ANSWERS = 20, 200
_EXCERPT_CHARACTERS = 2000
_INSTRUCTIONS = (
    "This project's memory is reviewed by a person. Recall before you rely on it, and check any "
    "entry marked stale against its source. Propose instead of writing memory files."
)
_SEVERAL_STORES = (
    " It has several stores: {}. Pass your own as `store` when you propose, and otherwise the "
    "`store` that a result or a brief gives."
)
Reply = dict[str, Any]
# A tool that says nothing counts as destructive, and some hosts then ask before each call.
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)


class Served:
    def __init__(self, services: Sequence[StoreService]) -> None:
        self._by_name = {service.store.name_in_project: service for service in services}
        if len(self._by_name) < len(services):
            self._by_name = {service.store.key: service for service in services}

    def name_of(self, service: StoreService) -> str:
        return next(name for name, each in self._by_name.items() if each is service)

    def named(self, store: str) -> list[StoreService]:
        """That one, or with no name all of them."""
        if not self._by_name:
            raise MemdeskError(
                "This project has no memory store yet.", "A person can add one with `memdesk add`."
            )
        if store and store not in self._by_name:
            raise self._choose(f"There is no store {store!r}.", list(self._by_name.values()))
        return [self._by_name[store]] if store else list(self._by_name.values())

    def one(self, store: str, entry: str = "") -> StoreService:
        """The store that is named, or that alone has the entry, or else the main session's."""
        services = self.named(store)
        if len(services) > 1 and entry:
            services = [each for each in services if entry in each.assess().snapshot.by_id]
            if not services:
                raise MemdeskError(f"There is no entry {entry!r}.", "Use an id from a recall.")
        elif len(services) > 1:
            services = [each for each in services if not each.store.is_an_agents] or services
        if len(services) > 1:
            raise self._choose("Several stores could be meant.", services)
        return services[0]

    def _choose(self, problem: str, services: Sequence[StoreService]) -> MemdeskError:
        names = ", ".join(map(self.name_of, services))
        return MemdeskError(problem, f"Pass one of these as `store`: {names}.")


def build_server(services: Sequence[StoreService]) -> MCPServer[Any]:
    served = Served(services)
    instructions = _INSTRUCTIONS
    if len(services) > 1:
        instructions += _SEVERAL_STORES.format(", ".join(map(served.name_of, services)))
    server: MCPServer[Any] = MCPServer(
        "memdesk", instructions=instructions, version=__version__, log_level="WARNING"
    )

    @server.tool(annotations=_READS)
    def memory_recall(query: str, limit: int = 5, store: str = "") -> Reply:
        """Search the live memory. A result lists what it mentions that has since changed."""
        with _told_to_the_agent():
            return _recall(served, store, query, min(max(limit, 1), _MOST_RESULTS))

    @server.tool(annotations=_ADDS)
    def memory_propose(
        title: str,
        body: str,
        type: str = "",
        description: str = "",
        replaces: str = "",
        store: str = "",
    ) -> Reply:
        """Propose a lasting memory, or a replacement for the entry whose id is `replaces`.

        It is not live until a person promotes it. `type` is user, feedback, project or reference.
        """
        with _told_to_the_agent():
            proposal = Proposal(title, type, body, description, replaces)
            return _propose(served.one(store, replaces), proposal)

    @server.tool(annotations=_READS)
    def memory_status(store: str = "") -> Reply:
        """Budgets, what waits for review, and how much of the memory is verified."""
        with _told_to_the_agent():
            named = served.named(store)
            if len(named) == 1:
                return _status(named[0], _readable(named[0].scan(recover=False)))
            return {"stores": {served.name_of(s): _status(s, s.scan(recover=False)) for s in named}}

    @server.tool(annotations=_ADDS)
    def memory_request_review(entry: str, reason: str, store: str = "") -> Reply:
        """Ask a person to look at an existing entry that seems wrong or out of date."""
        with _told_to_the_agent():
            proposal = Proposal(f"Review {entry}"[:200], body=reason, about=entry)
            return _propose(served.one(store, entry), proposal)

    @server.tool(annotations=_ADDS)
    def memory_lesson_outcome(
        entry: str, outcome: Literal["success", "failure"], store: str = ""
    ) -> Reply:
        """Report whether following an entry worked. One that keeps failing is shown to a person."""
        with _told_to_the_agent():
            service = served.one(store, entry)
            service.record_outcome(entry, success=outcome == "success")
            totals = service.assess().snapshot.by_id[entry].outcomes or Outcomes()
        return {"entry": entry, **totals._asdict()}

    @server.tool(annotations=_ADDS)
    def memory_skill_propose(name: str, body: str, store: str = "") -> Reply:
        """Propose a skill, giving the whole text of its SKILL.md."""
        with _told_to_the_agent():
            service = served.one(store)
            if "skill" in service.kind.entry_types:
                return _propose(service, Proposal(name, "skill", body))
            return _propose(service, Proposal(f"Skill: {name}", "reference", body))

    @server.tool(annotations=_READS)
    def memory_check_next(entry: str = "", limit: int = 1, store: str = "") -> Reply:
        """Get briefs for checking up to 10 of the most doubtful entries, or one that you name.

        The first brief has the instructions for them all.
        """
        with _told_to_the_agent():
            return {"briefs": _briefs(served, store, entry, min(max(limit, 1), MOST_ENTRIES))}

    @server.tool(annotations=_ADDS)
    def memory_check_answer(
        entry: str = "",
        version: str = "",
        verdict: Literal["holds", "outdated", "contradicts", "finished", "cannot-tell", ""] = "",
        summary: str = "",
        quotes: list[Reply] | None = None,
        absent: list[Reply] | None = None,
        counts: list[Reply] | None = None,
        replace: list[Reply] | None = None,
        own: str = "",
        other: Reply | None = None,
        answers: list[Reply] | None = None,
        store: str = "",
    ) -> Reply:
        """Give one answer, or a list of them as `answers`. A person decides what is done."""
        one: Reply = {"entry": entry, "version": version, "verdict": verdict, "summary": summary}
        one |= {"quotes": quotes, "absent": absent, "counts": counts, "replace": replace}
        with _told_to_the_agent():
            services = served.named(store)
            if len(answers or ()) > _MOST_ANSWERS:
                raise Refused(f"There are over {_MOST_ANSWERS} answers.", "Send fewer at a time.")
            given = answers or [one | {"own": own, "other": other}]
            results = take_in_any([s.agent_checks for s in services], given, services[0].actor)
            if not answers and isinstance(results[0], Refused):
                raise results[0]
        rows = [
            each._asdict() if isinstance(each, Taken) else {"refused": str(each)}
            for each in results
        ]
        return {"answers": rows} if answers else rows[0]

    @server.prompt()
    def check_memory(entries: str = "10") -> str:
        """Check the most doubtful memories against the project. `entries` is a number, or all."""
        count = "all" if entries == "all" else f"up to {entries if entries.isdecimal() else 10}"
        return (
            f"Check {count} of this project's memories. Call memory_check_next with a limit of up "
            "to 10, follow the first brief's instructions for every entry, and give the list of "
            "answers to memory_check_answer. If one is refused, correct it. Repeat until no brief "
            "is left. Change no file. At the end, list the verdicts, which wait for me in "
            "Memdesk's Inbox."
        )

    return server


@contextmanager
def _told_to_the_agent() -> Iterator[None]:
    try:
        yield
    except MemdeskError as error:
        raise ToolError(str(error)) from error


def _readable(scan: ScanResult) -> ScanResult:
    if scan.problem:
        raise MemdeskError(scan.problem)
    return scan


def _recall(served: Served, store: str, query: str, limit: int) -> Reply:
    scans = {service: service.assess() for service in served.named(store)}
    if all(scan.problem for scan in scans.values()):
        raise MemdeskError(next(iter(scans.values())).problem)
    homes = {id(e): service for service, scan in scans.items() for e in scan.snapshot.active}
    entries = [entry for scan in scans.values() for entry in scan.snapshot.active]
    found = [(homes[id(entry)], entry) for entry in recall(entries, query, limit)]
    recall_id, unassessed = os.urandom(8).hex(), list[str]()
    for service, scan in scans.items():
        own = (scan.trust[entry.id].in_doubt for home, entry in found if home is service)
        service.count_recall(recall_id, len(found), sum(own))
        prefix = f"{served.name_of(service)}/" if len(scans) > 1 else ""
        unassessed += (
            [prefix] if scan.problem else (prefix + f for f in scan.snapshot.sources.unread)
        )
    denied = cache(lambda service: service.agent_checks.denied())
    results = [
        _result(entry, scans[home], denied(home)) | {"store": served.name_of(home)}
        for home, entry in found
    ]
    return {"results": results, "unassessed": unassessed}


def _status(service: StoreService, scan: ScanResult) -> Reply:
    return {
        "kind": scan.store.kind,
        "types": list(service.kind.entry_types),
        "budgets": [budget_json(budget, scan) for budget in scan.snapshot.budgets],
        "entries": len(scan.snapshot.active),
        "waiting": len(scan.items),
        "verification": dict(scan.states),
        "findings": dict(scan.severities),
        "limits": {
            "proposal_bytes": proposals.MAX_BYTES,
            "waiting_proposals": proposals.MAX_WAITING,
        },
    }


def _briefs(served: Served, store: str, entry: str, limit: int) -> list[Reply]:
    services = [served.one(store, entry)] if entry else served.named(store)
    readable = [each for each in services if len(services) == 1 or not each.assess().problem]
    names = {service.agent_checks: served.name_of(service) for service in readable}
    rows: list[Reply] = []
    for checks, request, _ in askings_for(readable, Wanted([entry] if entry else [], limit)):
        for brief, alone in zip(request.briefs, request.one_by_one(), strict=True):
            text = brief.beside(()) if rows else alone.text
            rows.append(
                {
                    "entry": brief.entry,
                    "version": brief.version,
                    "text": text,
                    "store": names[checks],
                }
            )
    return rows


def _result(entry: Entry, scan: ScanResult, denied: Denied) -> Reply:
    trust = scan.trust[entry.id]
    claims = trust.facts.claims if trust.facts else ()
    why = redact(reason_for(trust)) if trust.needs_look else trust.why
    stale = [claim for claim in claims if claim.needs_look]
    told = [told_of(claim, denied) for claim in stale]
    return {
        "id": entry.id,
        "location": f"{scan.disk_file(entry.file)}:{entry.line}",
        "path": str(scan.store.root / scan.disk_file(entry.file)),
        "title": redact(entry.title),
        "verification": trust.state,
        "status": trust.status,
        "stale": trust.needs_look,
        "why": why if told == stale else WITHHELD,
        "code": trust.facts and trust.facts.code,
        "out_of_date": [claim_json(c, entry, scan) for c in told],
        "text": redact(entry.body.strip())[:_EXCERPT_CHARACTERS],
    }


def _propose(service: StoreService, proposal: Proposal) -> Reply:
    if secrets := find_secrets(f"{proposal.title}\n{proposal.description}\n{proposal.body}"):
        raise Refused(
            f"The text holds what looks like a secret: {secrets[0].label}.",
            "Nothing was stored. Leave it out.",
        )
    item = service.propose(proposal)
    notes = service.preview_item(item).notes
    return {
        "id": item,
        "status": "queued for a person to review; do not propose it again",
        "warnings": [
            redact(f"{n.badge}: {n.text}") for n in notes if n.tone not in (Tone.GOOD, Tone.INFO)
        ],
    }
