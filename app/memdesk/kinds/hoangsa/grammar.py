"""hoangsa's entry grammar: a `### ` heading and the lines under it."""

from __future__ import annotations

import re
from typing import NamedTuple

from memdesk.errors import MemdeskError
from memdesk.model.entries import Outcomes
from memdesk.text.lines import split_lines

FACTS, LESSONS, PREFERENCES = "MEMORY.md", "LESSONS.md", "USER.md"
QUARANTINE = "LESSONS.quarantined.md"
HOMES = {"fact": FACTS, "lesson": LESSONS, "preference": PREFERENCES}
PENDING = {"MEMORY.pending.md": "fact", "LESSONS.pending.md": "lesson"}
TYPES = {file: name for name, file in HOMES.items()} | PENDING | {QUARANTINE: "lesson"}

_HEADINGS = ("### ", "## ", "# ")
_FOOTER = re.compile(r"\s*<!--\s*(enforcement|suggested_enforcement|block_message):(.*)-->\s*$")
_COUNTER = re.compile(
    r"\s*<!--\s*(success|failure):\s*(\d+)\s*/\s*(?!\1)(success|failure):\s*(\d+)\s*-->\s*$"
)
_ASCII_LOWER = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz")
_PREFERENCE_CUES = ("user prefers", "user wants", "user's style", "user style", "thích", "ghét")


class EntryLines(NamedTuple):
    start: int
    lines: list[str]

    @property
    def end(self) -> int:
        return self.start + len(self.lines)

    @property
    def is_entry(self) -> bool:
        return self.lines[0].startswith("### ")

    @property
    def heading(self) -> str:
        return self.lines[0].lstrip("#").strip() if self.lines[0].startswith(_HEADINGS) else ""


class Fields(NamedTuple):
    heading: str
    body: str
    extras: dict[str, str]  # Tags and scope, or a lesson's footers.
    outcomes: Outcomes

    @property
    def text(self) -> str:
        return f"{self.heading}\n{self.body}".strip()


def blocks(text: str) -> list[EntryLines]:
    """Every line belongs to one block. Code fences get no special treatment, as upstream."""
    found: list[EntryLines] = []
    for index, line in enumerate(split_lines(text)):
        if not found or line.startswith(_HEADINGS):
            found.append(EntryLines(index, []))
        found[-1].lines.append(line)
    return found


def is_counter(line: str) -> bool:
    return bool(_COUNTER.match(line))


def is_field(line: str, entry_type: str) -> bool:
    if entry_type == "lesson":
        return bool(_FOOTER.match(line)) or is_counter(line)
    return line.startswith("tags:") or (entry_type == "fact" and line.startswith("scope:"))


def fields(block: EntryLines, entry_type: str) -> Fields:
    body, extras, outcomes = [], {}, Outcomes()
    for line in block.lines[1:]:
        if not is_field(line, entry_type):
            body.append(line.rstrip("\r\n"))
        elif counter := _COUNTER.match(line):
            outcomes = Outcomes(
                **{counter[1]: int(counter[2][:20]), counter[3]: int(counter[4][:20])}
            )
        elif footer := _FOOTER.match(line):
            extras[footer[1]] = footer[2].strip()
        else:
            extras[line.partition(":")[0]] = line.partition(":")[2].strip()
    return Fields(block.heading, "\n".join(body).strip(), extras, outcomes)


def render(entry_type: str, heading: str, body: str, kept_lines: list[str] | None = None) -> str:
    """An entry as the server writes it. It escapes nothing, so what would misread is refused."""
    for line in body.split("\n"):
        if line.startswith(_HEADINGS) or is_field(line, entry_type):
            raise MemdeskError(
                f"hoangsa would read the line that starts “{line[:12]}” as a heading or a field.",
                "Indent that line or reword it.",
            )
    footers = kept_lines or (["<!-- enforcement: Advise -->"] if entry_type == "lesson" else [])
    lines = [f"### {heading}", *filter(None, [body.strip("\n").rstrip()]), *footers]
    return "".join(line.rstrip("\r\n") + "\n" for line in lines) + "\n"


def only_entry(text: str) -> EntryLines:
    found = blocks(text.strip() + "\n")
    if len(found) != 1 or not found[0].is_entry or not found[0].heading:
        raise MemdeskError(
            "A hoangsa entry is one “### ” heading and its lines, "
            "none starting with “# ” or “## ”.",
            "Edit it into that form.",
        )
    return found[0]


def case_blind(text: str) -> str:
    return text.strip().translate(_ASCII_LOWER)


def policy_breach(text: str) -> str:
    """Upstream's content policy: the first reason that matches, or nothing."""
    text = case_blind(text)
    if re.match(r"session 20\d\d-\d\d-\d\d\s*shipped", text, re.ASCII):
        return "session_handoff"
    if not text or any(word in text for word in ("always", "must", "never", "because", "so that")):
        return ""
    squeezed = re.sub(r"[\s.,:]", "", text)
    if re.fullmatch(r"[0-9a-f]{7,40}", squeezed) and not squeezed.isdigit():
        return "commit_sha_only"
    short = len(text.encode()) <= 32 and len(re.findall("[0-9]", text)) == 8
    if short and re.search(r"20\d\d-\d\d-\d\d", text):
        return "date_only"
    return "path_only" if " " not in text and "/" in text and "." in text else ""


def reads_like_preference(text: str) -> bool:
    return any(cue in case_blind(text) for cue in _PREFERENCE_CUES)
