"""Copies an entry to another store, where it arrives as a proposal."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from memdesk import rules
from memdesk.errors import Refused
from memdesk.facts.mentions import document_of, mentions_in
from memdesk.model.entries import Entry
from memdesk.model.harm import harm_of
from memdesk.model.inbox import Proposal
from memdesk.model.notes import Note, Tone
from memdesk.model.store import Store
from memdesk.rules.checks import Passage, RuleSet
from memdesk.text.secrets import find_secrets

if TYPE_CHECKING:
    from memdesk.service.store_service import StoreService

# A capital letter inside a sentence, or inside a word, usually starts a name.
_NAME = re.compile(
    r"(?<=[a-z,] )[A-Z][\w-]+(?: [A-Z][\w-]+){0,3}|\b[A-Z][a-z]+[A-Z]\w+|(?<!\w)@\w[\w-]+"
)
_ADDRESS = re.compile(r"https?://[^\s/)>]{1,200}")


def exposures(text: str, source: Store) -> list[Note]:
    """What in this text a wider audience perhaps should not see."""
    notes = [
        Note(f.rule.title, f"{f.message}, line {f.line}.", harm_of(f).tone)
        for f in RuleSet(rules).check_text(Passage("", text))
    ]
    names = _NAME.findall(text)
    if re.search(rf"(?i)(?<![a-z]){re.escape(source.plain_name)}(?![a-z])", text):
        names.append(source.plain_name)
    for badge, found in (
        ("Names", names),
        (
            "Paths",
            [
                *(m.key for m in mentions_in(text, document_of(text)) if m.is_path and m.in_code),
                *_ADDRESS.findall(text),
            ],
        ),
    ):
        if found:
            notes.append(Note(badge, ", ".join(list(dict.fromkeys(found))[:20]), Tone.WARNING))
    return notes or [
        Note("Nothing found", "No names, paths or secrets were recognised.", Tone.QUIET)
    ]


def proposal_for(target: StoreService, entry: Entry, title: str, text: str) -> Proposal:
    if find_secrets(f"{title}\n{text}"):
        raise Refused("The text holds a likely secret.", "Take it out before copying.")
    known = (*target.kind.entry_types, *target.kind.type_aliases)
    # The description is left behind: the curator confirmed only the title and the text.
    return Proposal(title, entry.type if entry.type in known else "", text)


def copy_to(target: StoreService, entry: Entry, title: str, text: str) -> str:
    return target.propose(proposal_for(target, entry, title, text))
