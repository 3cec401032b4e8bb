"""Claims that the fact check would flag in memory, but not in an instruction file.

Memory reports what the code was. Instructions also give examples, commands to type, and the names
of products and tools, which stay right when the project's last use of them goes.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from memdesk.facts.mentions import mentions_in
from memdesk.facts.tense import Tense
from memdesk.markdown.document import Document, parse
from memdesk.markdown.nodes import BlockType
from memdesk.model.claims import Claim, ClaimKind, ClaimState

_HOST_FOLDERS = (".claude", ".codex", ".gemini")
_MARKDOWN_FENCE = re.compile(r"[`~]{3,}\s*(?:markdown|md)\b", re.IGNORECASE)


def without_weak_evidence(claims: Iterable[Claim], text: str) -> Iterator[Claim]:
    document = parse(text)
    history = {each.claim.line for each in mentions_in(text) if each.tense is not Tense.PRESENT}

    def weakness(claim: Claim) -> str:
        if claim.kind is ClaimKind.QUOTE:
            return "it may be an example, or a command to type"
        if _is_sample(document, claim):
            return "it is part of an example"
        if claim.kind is not ClaimKind.NAME:
            return ""
        if not document.code_at(claim.start):
            return "it is not marked as code"
        if claim.line in history:
            return "its line tells of the past"
        folder, _, name = claim.file.rpartition("/")
        in_settings = folder.endswith(_HOST_FOLDERS) and name.endswith((".json", ".toml"))
        return "only an agent's settings had it" if in_settings else ""

    for claim in claims:
        why = claim.refuted and weakness(claim)
        yield claim._replace(state=ClaimState.UNKNOWN, detail=why, commit="") if why else claim


def _is_sample(document: Document, claim: Claim) -> bool:
    """A block of Markdown shows what to write, and a value in any block is only one choice."""
    block = document.leaf_on(claim.line)
    if not block or block.type is not BlockType.CODE:
        return False
    opening = document.lines[block.lines.start]
    return claim.kind is ClaimKind.VALUE or bool(_MARKDOWN_FENCE.search(opening))
