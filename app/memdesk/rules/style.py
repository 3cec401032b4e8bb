"""Notes on wording that does not last, or that says more than it should."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memdesk.model.findings import Finding, Rule, Severity
from memdesk.rules.checks import Passage, TextCheck
from memdesk.text.secrets import lower_in_place

RELATIVE_DATE = Rule(
    "relative-date",
    Severity.NOTE,
    "Relative date",
    "“Next Friday” means something else every time that it is read.",
)
EPHEMERAL = Rule(
    "ephemeral",
    Severity.NOTE,
    "Passing detail",
    "A handoff, a bare hash or a transcript records a moment and teaches a later session nothing.",
)
PERSONAL_DATA = Rule(
    "personal-data",
    Severity.NOTE,
    "Personal data",
    "An address or a home path reaches everyone who can read this store.",
)

# Each pattern opens with a literal, to which the engine can skip.
_PERIOD = r"(?:week(?:end)?|month|quarter|sprint|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b"
_RELATIVE = [
    *(
        re.compile(rf"{word}(?<!\w{word})(?<!the {word}) {_PERIOD}")
        for word in ("next", "last", "this")
    ),
    re.compile(r"s ago(?:(?<=\bdays ago)|(?<=\bweeks ago)|(?<=\bmonths ago))"),
    *map(re.compile, ("yesterday", "tomorrow")),
]
_EMAIL_DOMAIN = re.compile(r"@(?<=\w@)(?<!git@)(?<!noreply@)([a-z][a-z0-9-]*+(?:\.[a-z]{2,}+)++)")
_NOT_A_DOMAIN = re.compile(r"example|\.(?:invalid|test|local|internal|service|js|ts|md|png)$")
_HOME_PATH = re.compile(
    r"[/\\](?<![\w.][/\\])(?:home/|users[/\\])(?!user|runner|you|me\b|name)[a-z][\w.-]"
)
_HANDOFF = re.compile(r"session (?:hand-?off|20\d\d-\d\d-\d\d\s*shipped)|hand-?off (?:note|for|to)")
_SPEAKER = re.compile(r"\n[>* ]{0,4}(user|human|assistant)\**:")
_BARE_HASH = re.compile(r"\W{0,5}(?:commit )?(?=\d*[a-f])[0-9a-f]{7,40}\W{0,5}")


@TextCheck
def wording(passage: Passage) -> Iterator[Finding]:
    for rule, offset, message in _notes(lower_in_place(passage.text), passage.body):
        yield rule.at(passage.file, passage.line_at(offset), message, entry=passage.entry)


def _notes(lowered: str, body: str) -> Iterator[tuple[Rule, int, str]]:
    if dates := [match.start() for pattern in _RELATIVE if (match := pattern.search(lowered))]:
        yield RELATIVE_DATE, min(dates), "A date that depends on when it is read"
    addresses = _EMAIL_DOMAIN.finditer(lowered)
    if address := next((m for m in addresses if not _NOT_A_DOMAIN.search(m[1])), None):
        yield PERSONAL_DATA, address.start(), "An e-mail address"
    if home := _HOME_PATH.search(lowered):
        yield PERSONAL_DATA, home.start(), "A path in someone's home folder"
    turns = list(_SPEAKER.finditer(f"\n{lowered}"))
    if handoff := _HANDOFF.search(lowered, 0, 400):
        yield EPHEMERAL, handoff.start(), "A session handoff"
    elif len(turns) > 1 and any(turn[1] == "assistant" for turn in turns):
        yield EPHEMERAL, turns[0].start(), "A transcript"
    elif len(body) < 80 and _BARE_HASH.fullmatch(body.strip().lower()):
        yield EPHEMERAL, 0, "Only a commit hash"
