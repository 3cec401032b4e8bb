"""The MCP server. Agents may read and propose; no tool promotes, rejects or verifies."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from memdesk import __version__
from memdesk.errors import MemdeskError, Refused
from memdesk.model.entries import Entry, Outcomes
from memdesk.model.inbox import Proposal
from memdesk.model.notes import Tone
from memdesk.operations import proposals
from memdesk.reports.data import budget_json, claim_json
from memdesk.scan.result import ScanResult
from memdesk.service.ranking import recall
from memdesk.service.store_service import StoreService
from memdesk.text.secrets import find_secrets, redact

_MOST_RESULTS, _MOST_BRIEFS = 20, 3
_EXCERPT_CHARACTERS = 2000
_INSTRUCTIONS = (
    "This project's memory is reviewed by a person. Recall before you rely on it, and check any "
    "entry marked stale against its source. Propose instead of writing memory files."
)
Reply = dict[str, Any]


def build_server(service: StoreService) -> MCPServer[Any]:
    server: MCPServer[Any] = MCPServer(
        "memdesk", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING"
    )

    @server.tool()
    def memory_recall(query: str, limit: int = 5) -> Reply:
        """Search the live memory. A result lists what is out of date in it, and what is so now."""
        with _told_to_the_agent():
            scan = _readable(service.assess())
        found = recall(scan.snapshot.active, query, min(max(limit, 1), _MOST_RESULTS))
        return {
            "results": [_result(entry, scan) for entry in found],
            "unassessed": list(scan.snapshot.sources.unread),
        }

    @server.tool()
    def memory_propose(
        title: str, body: str, type: str = "", description: str = "", replaces: str = ""
    ) -> Reply:
        """Propose a lasting memory, or a replacement for the entry whose id is `replaces`.

        It is not live until a person promotes it. `type` is user, feedback, project or reference.
        """
        return _propose(service, Proposal(title, type, body, description, replaces))

    @server.tool()
    def memory_status() -> Reply:
        """Budgets, what waits for review, and how much of the memory is verified."""
        with _told_to_the_agent():
            scan = _readable(service.scan(recover=False))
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

    @server.tool()
    def memory_request_review(entry: str, reason: str) -> Reply:
        """Ask a person to look at an existing entry that seems wrong or out of date."""
        return _propose(service, Proposal(f"Review {entry}"[:200], body=reason, about=entry))

    @server.tool()
    def memory_lesson_outcome(entry: str, outcome: Literal["success", "failure"]) -> Reply:
        """Report whether following an entry worked. One that keeps failing is shown to a person."""
        with _told_to_the_agent():
            service.record_outcome(entry, success=outcome == "success")
            totals = service.assess().snapshot.by_id[entry].outcomes or Outcomes()
        return {"entry": entry, **totals._asdict()}

    @server.tool()
    def memory_skill_propose(name: str, body: str) -> Reply:
        """Propose a skill, giving the whole text of its SKILL.md."""
        if "skill" in service.kind.entry_types:
            return _propose(service, Proposal(name, "skill", body))
        return _propose(service, Proposal(f"Skill: {name}", "reference", body))

    @server.tool()
    def memory_check_next(entry: str = "", limit: int = 1) -> Reply:
        """Get briefs for checking the most doubtful entries, or one entry, against the project."""
        with _told_to_the_agent():
            count = min(max(limit, 1), _MOST_BRIEFS)
            briefs = service.agent_checks.briefs([entry] if entry else [], count)
        return {"briefs": [brief._asdict() for brief in briefs]}

    @server.tool()
    def memory_check_answer(
        entry: str,
        version: str,
        verdict: Literal["holds", "outdated", "finished", "cannot-tell"],
        summary: str = "",
        quotes: list[Reply] | None = None,
        absent: list[Reply] | None = None,
        replace: list[Reply] | None = None,
    ) -> Reply:
        """Answer a brief, in the form that it gives. A person decides what is done with it."""
        answer = {"entry": entry, "version": version, "verdict": verdict, "summary": summary}
        evidence = {"quotes": quotes, "absent": absent, "replace": replace}
        with _told_to_the_agent():
            return service.agent_checks.answer({**answer, **evidence}, service.actor)._asdict()

    @server.prompt()
    def check_memory(entries: str = "10") -> str:
        """Check the most doubtful memories against the project."""
        count = entries if entries.isdecimal() else "10"
        return (
            f"Check up to {count} of this project's memories. For each, call memory_check_next, "
            "follow its brief, and give the answer to memory_check_answer. If an answer is "
            "refused, correct it. Stop when no brief is left. Change no file. At the end, list "
            "the verdicts, which wait for me in Memdesk's Inbox."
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


def _result(entry: Entry, scan: ScanResult) -> Reply:
    trust = scan.trust[entry.id]
    claims = trust.facts.claims if trust.facts else ()
    return {
        "id": entry.id,
        "location": f"{scan.disk_file(entry.file)}:{entry.line}",
        "title": redact(entry.title),
        "verification": trust.state,
        "stale": trust.needs_look,
        "why": redact(trust.reason) if trust.needs_look else trust.why,
        "code": trust.facts and trust.facts.code,
        "out_of_date": [claim_json(c, entry, scan) for c in claims if c.out_of_date],
        "text": redact(entry.body.strip())[:_EXCERPT_CHARACTERS],
    }


def _propose(service: StoreService, proposal: Proposal) -> Reply:
    with _told_to_the_agent():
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
