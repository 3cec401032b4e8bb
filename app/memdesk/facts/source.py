"""Reads a project's files as code: what each is for, and what a line declares or assigns."""

from __future__ import annotations

import re
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise

from memdesk.text.credentials import mask_settings
from memdesk.text.encoding import text_of

_BINARY = (
    r"\.(?:png|jpe?g|gif|webp|ico|icns|pdf|zip|gz|tgz|xz|jar|dll|so|a|exe|bin|wasm|mp[34]|wav"
    r"|ogg|mov|webm|[ot]tf|woff2?|psd|fbx|glb|db|sqlite3?)$"
)
_NOT_SEARCHED = re.compile(
    rf"{_BINARY}|\.(?:svg|map|min\.js|min\.css|log|jsonl|csv|tsv|lock|sum|snap|patch|diff)$"
    r"|-lock\.(?:json|yaml)$"
    r"|(?:^|/)(?:node_modules/|\.beads/|\.memdesk|[\w.-]*memor[\w-]*/.*\.md$)",
    re.IGNORECASE,
)
_DOCUMENT = re.compile(r"\.(?:md|mdx|mdc|markdown|rst|adoc|org|txt)$", re.IGNORECASE)
_BUILD_TEXT = re.compile(r"(?:CMakeLists|requirements[\w-]*)\.txt$")
_TEST = re.compile(r"(?:^|[/._-])(?:tests?|specs?|__tests__|fixtures|testdata|e2e)[/._]|Tests?[/.]")
_PROGRAM = re.compile(
    r"\.(?:pyi?|[cm]?[jt]sx?|vue|svelte|go|rs|java|kts?|scala|swift|dart|rb|php|cs|[ch]|[ch]pp|cc"
    r"|exs?|lua)$"
)
_SETTINGS = re.compile(r"\.(?:ya?ml|toml|json|ini|properties|tf|prisma)$|(?:^|/)\.env[\w.]*$")
_COMMENT = re.compile(r"\s*(?://|/\*|\* |\*$|#(?!\[|define|if|include)|-- |<!--|% |;;)")
_WORD = re.compile(r"\w", re.ASCII)
_LONGEST_LEXED = 200_000

# Each of these is matched against what stands before a name, or after it.
_KEYWORD = re.compile(
    r"\b(?:def|class|fn|func|fun|function|interface|type|enum|struct|trait|record|object|module|mod"
    r"|model|message|rpc|protocol|typealias|define|macro_rules!|(?i:table|exists|function))"
    r"[\s*]+(?:\([^()]*\)\s*|<[^<>]*>\s*|\w+\.)?[\"`]?$"
)
_BINDING = re.compile(
    r"(?:\s*(?:export|pub(?:\(\w+\))?|public|private|protected|internal|static|readonly|override"
    r"|abstract|final)\s[^=(]*|(?:const|let|var|val)\s+(?:mut\s+)?|\s*(?:self\.|this\.)|)"
)
_BOUND = re.compile(r"\s*(?:[({;:<?]|=(?!=))")
_TYPE_FIRST = re.compile(
    r"\s*(?!return|await|new|else|throw|yield)[\w.<>\[\],?*& ]*[\w>\]?*&][ *&]"
)
# No string or function is among its parameters, or it would be a call that is given one.
_BODY = re.compile(
    r"""(?:<[^<>]*>)?\((?![("'`]|async |function\b)(?:[^;()]|\([^;()]*\))*\)"""
    r"(?:: [^={]+| async| const| throws [\w, ]+)?\s*(?:\{|=>)"
)
_TYPED = re.compile(
    r"[?!]?: (?:[A-Z][a-z]|(?:str(?:ing)?|number|bool(?:ean)?|int|float|[uif]\d+)\b)"
)
_ENVIRONMENT = re.compile(
    r"(?i:env)\w*[.:(\[!]\W{0,3}(?:(?:get|var)\W{1,3})?$|\$\{?$|add_argument\(.*"
)

_LITERAL = r"""(-?\d[\d_]*(?:\.\d+)?|"[^"]*"|'[^']*'|(?i:true|false))[fFuUlL]?"""
_TYPE = r"(?:\s*:\s*[\w.\[\]<>&| ]+?|\s+[\w.]+)?"
_END = r"\s*(?:$|[,;)}#]|//|/\*|as const)"
_SETTING = re.compile(rf"""["']?(?:{_TYPE}\s*[:?]?=|\s*:)\s*{_LITERAL}{_END}""")
_DEFINED = re.compile(rf"\s+{_LITERAL}{_END}")


class Purpose(Enum):
    CODE = auto()
    TEST = auto()
    DOCUMENT = auto()  # These go out of date as memory does, so they cannot vouch for it.
    OTHER = auto()  # Data, pictures and other memory, none of which is searched.


@lru_cache(maxsize=1 << 17)  # It is asked for every line that is found.
def purpose_of(file: str) -> Purpose:
    if _NOT_SEARCHED.search(file):
        return Purpose.OTHER
    if _DOCUMENT.search(file) and not _BUILD_TEXT.search(file):
        return Purpose.DOCUMENT
    return Purpose.TEST if _TEST.search(file) else Purpose.CODE


def is_binary(file: str) -> bool:
    return bool(re.search(_BINARY, file, re.IGNORECASE))


def is_program(file: str) -> bool:
    return bool(_PROGRAM.search(file))


def is_comment(line: str) -> bool:
    """By its first mark alone. `uses_in_code` is exact, and far slower."""
    return bool(_COMMENT.match(line))


def uses_in_code(name: str, file: str, text: str) -> bool:
    """Whether the file has the name outside its comments and its documentation strings."""
    from pygments.lexers import find_lexer_class_for_filename
    from pygments.token import Comment, String
    from pygments.token import is_token_subtype as within

    lexer = find_lexer_class_for_filename(file) if len(text) <= _LONGEST_LEXED else None
    return not lexer or any(
        name in word
        and not within(kind, String.Doc)
        and (not within(kind, Comment) or within(kind, Comment.Preproc))
        for _, kind, word in lexer().get_tokens_unprocessed(text)
    )


def _around(name: str, line: str) -> list[tuple[str, str]]:
    """What stands before and after each whole occurrence."""
    parts = line.split(name)
    sides = ((name.join(parts[:n]), name.join(parts[n:])) for n in range(1, len(parts)))
    return [(before, after) for before, after in sides if not _WORD.search(before[-1:] + after[:1])]


def uses(name: str, text: str) -> bool:
    """As a whole word."""
    return any(not _WORD.search(a[-1:] + b[:1]) for a, b in pairwise(text.split(name)))


def defines(name: str, line: str) -> bool:
    """With a keyword such as `class`, which leaves no doubt."""
    return any(_KEYWORD.search(before) for before, _ in _around(name, line))


def declares(name: str, file: str, line: str) -> bool:
    """Whether the line gives the project this name, as opposed to using another's."""
    for before, after in _around(name, line):
        first = not before.strip(" \t\"'-")
        if (
            _KEYWORD.search(before)
            or (_BINDING.fullmatch(before) and _BOUND.match(after) and (before or after[0] != "("))
            or (_BODY.match(after) and (first or _TYPE_FIRST.fullmatch(before)))
            or (first and _TYPED.match(after))
            or (first and (name.isupper() or _SETTINGS.search(file)) and _is_key(after))
            or (not name[0].islower() and _ENVIRONMENT.search(before))
        ):
            return True
    return False


def _is_key(after: str) -> bool:
    return after.lstrip("\"' ").startswith((":", "="))


def assigned(name: str, line: str) -> tuple[str, str]:
    """The plain value that a line gives to a name, and the line without that value."""
    for before, after in _around(name, line):
        pattern = _DEFINED if before.rstrip().endswith("#define") else _SETTING
        if setting := pattern.match(after):
            rest = after[: setting.start(1)] + after[setting.end(1) :].partition(" #")[0]
            return setting[1], (before + rest.partition(" //")[0]).strip(" \t,;")
    return "", ""


def shown_text(file: str, data: bytes) -> str:
    """The only form in which a project's file may be shown or passed on."""
    return mask_settings(text_of(data), in_program=is_program(file))
