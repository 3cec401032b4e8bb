"""Judges names, quotations, values, tasks and versions by the lines that hold them.

Absence alone proves nothing, since sound entries name libraries and examples. A claim is refuted
only by a change that took it out of the project after it was written.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection

from memdesk.facts import file_roles as roles
from memdesk.facts.code_search import CodeSearch, Line
from memdesk.facts.mentions import Mention
from memdesk.facts.verdicts import changed, found, gone, lacking, unknown
from memdesk.model.claims import NOT_THERE, Claim
from memdesk.text.credentials import is_credential
from memdesk.text.secrets import REDACTED

Counts = Callable[[str, Line], bool]  # Whether a line of a file is evidence.
Values = Callable[[str, Line], str]  # The value that it gives, if any.

_LITERAL = r"""(-?\d[\d_]*(?:\.\d+)?|"[^"]*"|'[^']*'|(?i:true|false))[fFuUlL]?"""
_TYPE = r"(?:\s*:\s*[\w.\[\]<>&| ]+?|\s+[\w.]+)?"
_END = r"\s*(?:$|[,;)}#]|//|/\*|as const)"
# What follows the name. A pattern of each name's own would take longer to compile than to run.
_SETTING = re.compile(rf"""["']?(?:{_TYPE}\s*[:?]?=|\s*:)\s*{_LITERAL}{_END}""")
_DEFINED = re.compile(rf"#define\s+(\w+)\s+{_LITERAL}")
_WORD = re.compile(r"\w")
_ANOTHER = "another value, which may be a secret"


def _in_code(file: str, line: Line) -> bool:
    return not roles.is_prose(file) and not roles.is_comment(line.text)


def _presence(mention: Mention, search: CodeSearch, since: int, counts: Counts) -> Claim:
    present = search.now.get(mention.key, {})
    for file in sorted(present, key=roles.is_test):
        if line := next((each for each in present[file] if counts(file, each)), None):
            return found(mention, file, line.number)
    for change in search.changes.get(mention.key, ()):
        if line := next((each for each in change.before if counts(change.file, each)), None):
            if change.commit.position >= since:
                break
            return gone(mention, change.commit, change.file, line.number)
    return lacking(mention, "only documents or comments have it" if present else NOT_THERE)


def judge_name(mention: Mention, search: CodeSearch, since: int) -> Claim:
    return _presence(mention, search, since, _in_code)


def judge_quote(mention: Mention, search: CodeSearch, since: int, named: Collection[str]) -> Claim:
    """A document counts only if the entry names it, and so quotes from it."""
    return _presence(mention, search, since, lambda f, _: f in named or not roles.is_prose(f))


def judge_task(mention: Mention, search: CodeSearch, since: int) -> Claim:
    task = re.escape(mention.key)
    target = re.compile(rf"(?:[\w./-]+ +)*@?{task}(?: +[^:]*)?:(?!=)")
    script = re.compile(rf'"{task}"\s*:')

    def defines(file: str, line: Line) -> bool:
        if mention.value:
            return roles.defines_tasks(file) and bool(target.match(line.text))
        return file.endswith(".json") and bool(script.search(line.text))

    return _presence(mention, search, since, defines)


def judge_value(mention: Mention, search: CodeSearch, since: int) -> Claim:
    def value(file: str, line: Line) -> str:
        given = _value_of(mention.key, line.text)
        return given if given and _in_code(file, line) and not roles.is_test(file) else ""

    said = _plain(mention.value)
    return _valued(mention, search, since, value, lambda each: _plain(each) == said)


def _value_of(name: str, line: str) -> str:
    end = 0
    while (start := line.find(name, end)) >= 0:
        end = start + len(name)
        inside_a_word = _WORD.search(line[max(start - 1, 0) : start] + line[end : end + 1])
        if not inside_a_word and (setting := _SETTING.match(line, end)):
            return setting[1]
    return defined[2] if (defined := _DEFINED.match(line)) and defined[1] == name else ""


def judge_version(mention: Mention, search: CodeSearch, since: int) -> Claim:
    if mention.key not in search.now and mention.key not in search.changes:
        return lacking(mention)  # Most are an ordinary word before a number.
    pinned = re.compile(
        rf"(?<![\w@/.-]){re.escape(mention.key)}(?:\[[\w,-]+\])?(?![\w/.-])"
        r"(?:[\W_]|version){1,20}?v?(\d+(?:\.\d+){0,3})",
        re.IGNORECASE,
    )
    parts = mention.value.count(".") + 1

    def version(file: str, line: Line) -> str:
        match = pinned.search(line.text) if roles.is_manifest(file) else None
        return ".".join(match[1].split(".")[:parts]) if match and _in_code(file, line) else ""

    return _valued(mention, search, since, version, mention.value.__eq__)


def _plain(value: str) -> str | float:
    text = value.strip("\"'").lower()
    try:
        return float(text.replace(",", ""))
    except ValueError:
        return text


def _valued(
    mention: Mention, search: CodeSearch, since: int, value: Values, same: Callable[[str], bool]
) -> Claim:
    def values(file: str, lines: list[Line]) -> dict[str, int]:
        return {each: line.number for line in lines if (each := value(file, line))}

    present = {file: values(file, lines) for file, lines in search.now.get(mention.key, {}).items()}
    for file, given in present.items():
        if match := next(filter(same, given), None):
            return found(mention, file, given[match])
    changes = [
        (change, values(change.file, change.before), values(change.file, change.after))
        for change in search.changes.get(mention.key, ())
        if change.commit.position < since
    ]
    lost = next((change for change, old, _ in changes if any(map(same, old))), None)
    if lost is None or mention.key in search.common:
        others = {each for given in present.values() for each in given}
        if len(others) == 1:
            hidden = is_credential(mention.key, min(others))
            return lacking(mention, f"the project has {_ANOTHER if hidden else min(others)}")
        return unknown(mention, "it has no one plain value") if present else lacking(mention)
    holders = {file: given for file, given in present.items() if given}
    holders = {lost.file: holders[lost.file]} if lost.file in holders else holders
    if not holders and not search.now.get(mention.key):
        return gone(mention, lost.commit, lost.file, lost.before[0].number)
    if len({each for given in holders.values() for each in given}) != 1:
        return unknown(mention, "it has no one plain value now")
    file, given = next(iter(holders.items()))
    [(now, line)] = given.items()
    edits = (c.commit for c, old, new in changes if old and now in new and now not in old)
    commit = next(edits, lost.commit)
    if is_credential(mention.key, now):
        return changed(mention, commit, file, line, REDACTED, said=f"now {_ANOTHER}")
    update = mention.claim.text.removesuffix(mention.value) + now
    return changed(mention, commit, file, line, now, update=update)
