"""What the fact check refutes in memory, but cannot in an instruction file.

Memory reports what the code was. Instructions also give examples, commands to type, and the names
of products and tools, which stay right when the project's last use of them goes.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from memdesk.evidence.mentions import mentions_in
from memdesk.evidence.tense import Tense
from memdesk.markdown.document import parse
from memdesk.model.claims import Claim, ClaimKind, ClaimState

_HOST_FOLDERS = (".claude", ".codex", ".gemini")


def without_weak_evidence(claims: Iterable[Claim], text: str) -> Iterator[Claim]:
    history = {each.claim.line for each in mentions_in(text) if each.tense is not Tense.PRESENT}

    def weakness(claim: Claim) -> str:
        if claim.kind is ClaimKind.QUOTE:
            return "it may be an example, or a command to type"
        if claim.kind is not ClaimKind.NAME:
            return ""
        if not parse(text).code_at(claim.start):
            return "it is not marked as code"
        if claim.line in history:
            return "its line tells of the past"
        folder, _, name = claim.file.rpartition("/")
        in_settings = folder.endswith(_HOST_FOLDERS) and name.endswith((".json", ".toml"))
        return "only an agent's settings had it" if in_settings else ""

    for claim in claims:
        why = claim.refuted and weakness(claim)
        yield claim._replace(state=ClaimState.UNKNOWN, detail=why, commit="") if why else claim
