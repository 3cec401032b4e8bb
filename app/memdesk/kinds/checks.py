"""Checks that apply to any memory text or budget, whatever the kind of store."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from memdesk.kinds import rules
from memdesk.kinds.hidden_text import harmless_lines, hidden_by_line
from memdesk.markdown.conflict_markers import conflict_lines
from memdesk.model.budgets import Budget
from memdesk.model.entries import Entry
from memdesk.model.findings import Finding, Rule
from memdesk.model.intents import Act, Place
from memdesk.model.store import Policy
from memdesk.text.encoding import decode
from memdesk.text.lines import LineCounter
from memdesk.text.names import counted
from memdesk.text.secrets import find_secrets, lower_in_place
from memdesk.text.similarity import FEWEST_CHARACTERS, NEARLY_SAME, candidate_pairs, likeness

_PERIOD = r"(?:week(?:end)?|month|quarter|sprint|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b"
_RELATIVE = (
    rf"\b(?:(?<!the )(?:next|last|this) {_PERIOD}|(?:day|week|month)s ago|yesterday|tomorrow)"
)
_RELATIVE_CUES = ("day", "week", "month", "quarter", "sprint", "tomorrow")
_EMAIL_DOMAIN = re.compile(r"@(?<=\w@)(?<!git@)(?<!noreply@)([a-z][a-z0-9-]*+(?:\.[a-z]{2,}+)++)")
_NOT_A_DOMAIN = re.compile(r"example|\.(?:invalid|test|local|internal|service|js|ts|md|png)$")
_HOME_PATH = r"(?<![\w.])(?:/home/|/users/|\\users\\)(?!user|runner|you|me\b|name)[a-z][\w.-]+"
_HANDOFF = re.compile(r"session (?:hand-?off|20\d\d-\d\d-\d\d\s*shipped)|hand-?off (?:note|for|to)")
_SPEAKER = re.compile(r"^[>* ]{0,4}(?:user|human|assistant)\**:", re.MULTILINE)
_BARE_HASH = re.compile(r"\W{0,5}(?:commit )?(?=\d*[a-f])[0-9a-f]{7,40}\W{0,5}")
_MOST_PER_FILE = 200
HARMLESS = {"only": "harmless"}  # Tells a fix to leave whatever needs judgement.


def text_findings(
    file: str, text: str, first_line: int = 1, entry: str | None = None, body: str = ""
) -> list[Finding]:
    """Secrets, hidden characters and the notes that need only the text itself."""
    lowered, found = lower_in_place(text), []
    counter = LineCounter(text, first_line)
    for secret in find_secrets(text, lowered)[:_MOST_PER_FILE]:
        fix = Act("redact", place=Place(file))
        line = counter.at(secret.start)
        found.append(
            rules.SECRET.at(file, line, f"Looks like {secret.label}", entry=entry, fix=fix)
        )

    hidden = hidden_by_line(text, first_line)
    harmless = harmless_lines(text, first_line) if hidden else set()
    for line, offsets in list(hidden.items())[:_MOST_PER_FILE]:
        characters = list(dict.fromkeys(text[offset] for offset in offsets))
        codes = ", ".join(f"U+{ord(character):04X}" for character in characters[:4])
        message = f"{counted(len(offsets), 'invisible character')}: {codes}"
        fix = Act("strip-hidden", place=Place(file), values=HARMLESS if line in harmless else {})
        found.append(
            rules.HIDDEN_TEXT.at(
                file, line, message, entry=entry, fix=fix, needs_judgement=line not in harmless
            )
        )
    for rule, offset, message in _notes(lowered, body):
        line = first_line + text.count("\n", 0, offset)
        found.append(rule.at(file, line, message, entry=entry))
    return found


def _notes(lowered: str, body: str) -> Iterator[tuple[Rule, int, str]]:
    # Plain searches for a cue come first, since they are many times quicker than a pattern.
    cues = [at for cue in _RELATIVE_CUES if (at := lowered.find(cue)) >= 0]
    if cues and (relative := re.compile(_RELATIVE).search(lowered, max(min(cues) - 16, 0))):
        yield rules.RELATIVE_DATE, relative.start(), "A date that depends on when it is read"
    addresses = _EMAIL_DOMAIN.finditer(lowered) if "@" in lowered else ()
    if address := next((m for m in addresses if not _NOT_A_DOMAIN.search(m[1])), None):
        yield rules.PERSONAL_DATA, address.start(), "An e-mail address"
    if ("/home/" in lowered or "users" in lowered) and (stores := re.search(_HOME_PATH, lowered)):
        yield rules.PERSONAL_DATA, stores.start(), "A path in someone's home folder"
    opening = lowered[:400]
    if ("hand" in opening or "shipped" in opening) and (handoff := _HANDOFF.search(opening)):
        yield rules.EPHEMERAL, handoff.start(), "A session handoff"
    elif "assistant" in lowered and len(turns := list(_SPEAKER.finditer(lowered))) > 1:
        yield rules.EPHEMERAL, turns[0].start(), "A transcript"
    elif len(body) < 80 and _BARE_HASH.fullmatch(body.strip().lower()):
        yield rules.EPHEMERAL, 0, "Only a commit hash"


def file_findings(file: str, data: bytes, entry: str | None) -> Iterator[Finding]:
    """What can be wrong with the bytes of any file."""
    for line in conflict_lines(data)[:_MOST_PER_FILE]:
        yield rules.CONFLICT_MARKERS.at(file, line, "An unfinished merge", entry=entry)
    if file.lower().endswith(".md") and (not data.isascii() or b"\0" in data):
        decoded = decode(data)
        if decoded.bad_line or decoded.codec != "utf-8":
            saved = f"Saved as {decoded.codec_name}"
            message = f"Line {decoded.bad_line} is not UTF-8" if decoded.bad_line else saved
            fix = Act("convert", place=Place(file))
            yield rules.NOT_UTF8.at(file, decoded.bad_line, message, entry=entry, fix=fix)


def budget_findings(
    budgets: Iterable[Budget], policy: Policy, fix: Act | None = None
) -> Iterator[Finding]:
    for budget in budgets:
        if budget.above(policy.near_percent) or budget.over:
            rule = rules.OVER_BUDGET if budget.over else rules.NEAR_BUDGET
            message = f"{budget.id}: {budget}"
            line = budget.first_line_over
            yield rule.at(
                budget.file, line, message, fix=fix, subject=budget.id, amount=budget.used
            )


def duplicate_findings(entries: Iterable[Entry], fix_action: str = "") -> Iterator[Finding]:
    """One finding for each entry that repeats an earlier one."""
    compared = [e for e in entries if e.sketch and len(e.body) >= FEWEST_CHARACTERS]
    reported: set[int] = set()
    for first, second in candidate_pairs([entry.sketch for entry in compared]):
        if second in reported:
            continue
        original, copy = compared[first], compared[second]
        share = likeness(original.body, copy.body)
        if share >= NEARLY_SAME:
            reported.add(second)
            whole_files = copy.end_line is None and original.end_line is None
            merge = Act(fix_action, copy.id, values={"into": original.id})
            yield rules.DUPLICATE.at(
                copy.file,
                copy.line if copy.end_line else None,
                f"{share:.0%} the same as {original.id}",
                entry=copy.id,
                fix=merge if fix_action and whole_files else None,
                subject=original.id,
                related=original.id,
            )
