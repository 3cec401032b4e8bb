"""Hides the credentials that a project's files give as settings.

This is stricter than `secrets`. There a false alarm is an error that a person must answer, and
here it only hides a value. So a name that speaks of a credential is enough, whatever its value.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from memdesk.text.secrets import REDACTED, find_secrets, is_placeholder, looks_random, mask

_CUE = re.compile(
    r"(?i)pass|pw|secret|token|cred|key|auth|salt|pepper|pin|dsn|cookie|webhook|bearer"
)
_NAME = re.compile(r"(?<![\w.-])[\w.-]{2,80}+")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_CREDENTIAL = re.compile(
    r"\w*(?:passw(?:or)?d|passphrase|passcode|secret|token|apikey)|passwords|secrets|credentials?"
    r"|pass|pwd?|creds?|auth|authorization|bearer|salt|pepper|pin|dsn|cookie|webhook"
)
# As the last word, each of these says something about a credential, and is not one.
_ABOUT_ONE = frozenset(
    "type kind name label field header prefix param env var file path dir uri endpoint scheme "
    "method mode provider backend algorithm format pattern regex ttl timeout expiry lifetime "
    "seconds minutes hours days ms length len size bytes count limit budget rounds attempts "
    "retries enabled required domain model".split()
)
_KEY_OF_DATA = frozenset(
    "sort cache primary foreign partition group lookup storage state query row hot index".split()
)
_BETWEEN = r"""["'`\]*]{0,3}(?:[ \t]*+:[ \t]*+[\w&<>\[\]| ]{1,30}?(?==))?[ \t]*+"""
_QUOTED = re.compile(
    rf"""{_BETWEEN}(?:[:?]?=>?|===?|[:,(]|is|value=)?[ \t`]*+[A-Za-z@]{{0,2}}"""
    r"""(?:"(?P<double>(?:\\.|[^"\n])++)"|'(?P<single>[^'\n]++)')"""
)
_BARE = re.compile(rf"""{_BETWEEN}(?:[:?]?=|:|>)[ \t`*]*+(?P<bare>[^\s"'`<,;]++)""")
_LABEL_ALONE = re.compile(r"""[-*"'`\s]*+([\w.-]{2,80}+)["'`*]*+:[*|> \t\r-]*+""")
_VALUE_ALONE = re.compile(r"""\s++["'`]?((?=\S*\d)[^\s"'`:,()]{6,255}+)["'`]?\s*+""")
_LONG_STRING = re.compile(r"""["'=]([\w+/=-]{16,255}+)(?=["']|\s*$)""", re.MULTILINE)
_SWITCH = re.compile(r"(?i)true|false|null|none|nil|yes|no|on|off")
_FEWEST_CHARACTERS = 4
_SHORTEST_GENERATED = 16


def is_credential(name: str, value: str) -> bool:
    """Whether the value of a setting must not be kept or shown."""
    value = value.strip("\"'")
    if find_secrets(f'{name} = "{value}"'):
        return True
    if len(value) < _FEWEST_CHARACTERS or _SWITCH.fullmatch(value) or _stands_for_one(value):
        return False
    return _names_one(name) or _is_generated(value)


def _stands_for_one(value: str) -> bool:
    """A generated password can hold a bracket too, but not as the whole of it."""
    wrapped = value[0] in "<{$%" and (value[-1] in ">}%)" or value[1:].isupper())
    return wrapped or (is_placeholder(value) and value.replace("-", "_").isidentifier())


def _is_generated(value: str) -> bool:
    cases = value not in (value.lower(), value.upper())
    digits = len(re.findall(r"\d+", value))
    return len(value) >= _SHORTEST_GENERATED and cases and digits > 2 and looks_random(value)


def _names_one(name: str) -> bool:
    words = [word.lower() for word in _WORD.findall(name)]
    if not words or words[-1] in _ABOUT_ONE:
        return False
    keys = (before for before, word in pairwise(words) if word == "key")
    return any(map(_CREDENTIAL.fullmatch, words)) or not _KEY_OF_DATA.issuperset(keys)


def mask_settings(text: str, *, in_program: bool = False) -> str:
    """Like `mask`. In a program's source, a value without quotes is another name, and stays."""
    lines = mask(text).split("\n")
    for index, line in enumerate(lines):
        for start, end in sorted(set(_values_in(line, in_program)), reverse=True):
            line = line[:start] + REDACTED + line[end:]
        label = _LABEL_ALONE.fullmatch(lines[index - 1]) if index else None
        if label and (value := _VALUE_ALONE.fullmatch(line)) and is_credential(label[1], value[1]):
            line = line.replace(value[1], REDACTED)
        lines[index] = line
    return "\n".join(lines)


def _values_in(line: str, in_program: bool) -> Iterator[tuple[int, int]]:
    taken = 0
    for name in _NAME.finditer(line) if _CUE.search(line) else ():
        if name.start() < taken or not _names_one(name[0]):
            continue
        match = _QUOTED.match(line, name.end()) or _BARE.match(line, name.end())
        if match and match.lastgroup and match[match.lastgroup] != REDACTED:
            value = match[match.lastgroup]
            is_a_name = in_program and match.lastgroup == "bare" and not value.isdecimal()
            if not is_a_name and is_credential(name[0], value):
                yield (span := match.span(match.lastgroup))
                taken = span[1]
    for string in _LONG_STRING.finditer(line, taken):
        if _is_generated(string[1]):
            yield string.span(1)
