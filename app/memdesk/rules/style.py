"""Notes on wording that does not last, or that says more than it should."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from memdesk.markdown.document import parse
from memdesk.model.findings import MOST_PER_FILE, Finding, Rule, Severity
from memdesk.rules.checks import Passage, TextCheck
from memdesk.text.phrases import Phrases
from memdesk.text.secrets import lower_in_place

RELATIVE_DATE = Rule(
    "relative-date",
    Severity.NOTE,
    "Relative date",
    "“Next Friday” means something else every time that it is read.",
    when="The text has a date such as “next Friday”, “yesterday” or “two weeks ago”.",
    remedy="Write the date out.",
    style=True,
)
EPHEMERAL = Rule(
    "ephemeral",
    Severity.NOTE,
    "Passing detail",
    "A handoff, a bare hash or a transcript records a moment and teaches a later session nothing.",
    when="The text is a session handoff, a bare commit hash or a transcript.",
    remedy="Edit the text.",
    style=True,
)
PERSONAL_DATA = Rule(
    "personal-data",
    Severity.NOTE,
    "Personal data",
    "An address or a home path reaches everyone who can read this store.",
    when="The text holds an e-mail address or the path of a home folder.",
    remedy="Edit the text.",
    style=True,
)

_PERIOD = r"(?:week(?:end)?|month|quarter|sprint|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b"
# Each pattern opens with its literal, to which the engine can skip.
_RELATIVE = {
    **{w: re.compile(rf"{w}(?<!\w{w})(?<!the {w}) {_PERIOD}") for w in ("next", "last", "this")},
    "s ago": re.compile(r"s ago(?:(?<=\bdays ago)|(?<=\bweeks ago)|(?<=\bmonths ago))"),
    **{w: re.compile(rf"{w}(?<![\w./-]{w})(?![\w(])") for w in ("yesterday", "tomorrow")},
}
_CUES = Phrases(*_RELATIVE, "@", "home/", "users", "assistant", "session ", "handoff", "hand-off")
_A_DATE = re.compile(
    r"(?<!\d)20\d\d(?:[-/._年]\d|-?[wq]\d|[01]\d[0-3]\d(?!\d))|\d[-/.]\d\d?[-/.]20\d\d"
    r"|\b(?:q[1-4]|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
    r"(?: \d\d?(?:st|nd|rd|th)?)?),?[ -]20\d\d",
    re.IGNORECASE,
)
# The quotes around a description are only YAML's.
_OPEN_QUOTE = re.compile(r'(?:“|(?<=[\s(])(?<!description: )")[^"”]*+$')
_NEAR = 300  # Characters, on the same line.
_EMAIL_DOMAIN = re.compile(r"@(?<=\w@)(?<!git@)(?<!noreply@)([a-z][a-z0-9-]*+(?:\.[a-z]{2,}+)++)")
_USER_OF_URL = re.compile(
    r"(?:://[^\s/]*+|\$\{?\w++|\b(?:ssh|scp|rsync|sftp) (?:\S++ ){0,6}[\w.-]++)$"
)
_NOT_A_DOMAIN = re.compile(r"example|\.(?:invalid|test|local|internal|service|js|ts|md|png)$")
_HOME_PATH = re.compile(
    r"[/\\](?<![\w.][/\\])(?:home/|users[/\\])"
    r"(?!user|runner|you|name|(?:me|app|node|ubuntu|vscode|linuxbrew|shared|public)\b)[a-z][\w.-]"
)
_HANDOFF = re.compile(r"session (?:hand-?off|20\d\d-\d\d-\d\d\s*shipped)|hand-?off (?:note|for|to)")
_SPEAKER = re.compile(r"\n[>* ]{0,4}(user|human|assistant)\**:")
_BARE_HASH = re.compile(r"\W{0,5}(?:commit )?(?=\d*[a-f])[0-9a-f]{7,40}\W{0,5}")


@TextCheck
def wording(passage: Passage) -> Iterator[Finding]:
    """A note for each line, so that a change which adds one more can be told from the rest."""
    notes = ((rule, passage.line_at(offset), why) for rule, offset, why in _notes(passage))
    for rule, line, message in dict.fromkeys(notes):
        yield rule.at(passage.file, line, message, entry=passage.entry)


def _drifts(passage: Passage, offset: int) -> bool:
    """Whether the words are the writer's own, with no date near them to count from."""
    document = parse(passage.text)
    line = document.span_of(range(at := document.line_of(offset), at + 1))
    before = passage.text[max(line.start, offset - _NEAR) : offset]
    after = passage.text[offset : min(line.end, offset + _NEAR)]
    if document.code_at(offset) or _OPEN_QUOTE.search(before):
        return False
    keys = document.frontmatter.values()
    headings = (*document.headings_over(offset), *filter(None, [document.title]))
    near = (
        *(passage.file, keys.get("title", ""), keys.get("name", ""), before + after),
        *map(document.source, headings),
    )
    return not any(_A_DATE.search(text) for text in near)


def _notes(passage: Passage) -> Iterator[tuple[Rule, int, str]]:
    lowered, body = lower_in_place(passage.text), passage.body
    present = _CUES.found_in(lowered)

    def matches(pattern: re.Pattern[str], *cues: str) -> Iterable[re.Match[str]]:
        """A pattern can match only where the text has one of its cues."""
        return () if present.isdisjoint(cues) else islice(pattern.finditer(lowered), MOST_PER_FILE)

    dates = (m.start() for cue in present & _RELATIVE.keys() for m in matches(_RELATIVE[cue], cue))
    for offset in sorted(dates)[:MOST_PER_FILE]:
        if _drifts(passage, offset):
            yield RELATIVE_DATE, offset, "A date that depends on when it is read"
    for address in matches(_EMAIL_DOMAIN, "@"):
        in_url = _USER_OF_URL.search(lowered, max(address.start() - _NEAR, 0), address.start())
        if not in_url and not _NOT_A_DOMAIN.search(address[1]):
            yield PERSONAL_DATA, address.start(), "An e-mail address"
    for home in matches(_HOME_PATH, "home/", "users"):
        if not passage.text.startswith(("/users/", "/Home/"), home.start()):  # Those are routes.
            yield PERSONAL_DATA, home.start(), "A path in someone's home folder"
    turns = list(_SPEAKER.finditer(f"\n{lowered}")) if "assistant" in present else []
    if present & {"session ", "handoff", "hand-off"} and (
        handoff := _HANDOFF.search(lowered, 0, 400)
    ):
        yield EPHEMERAL, handoff.start(), "A session handoff"
    elif len(turns) > 1 and any(turn[1] == "assistant" for turn in turns):
        yield EPHEMERAL, turns[0].start(), "A transcript"
    elif len(body) < 80 and _BARE_HASH.fullmatch(body.strip().lower()):
        yield EPHEMERAL, 0, "Only a commit hash"
