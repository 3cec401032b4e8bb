"""Finds likely credentials. A commit hash, a UUID or a placeholder is not one."""

from __future__ import annotations

import re
from typing import NamedTuple

from memdesk.text.phrases import Phrases

REDACTED = "[redacted]"

# Each pattern runs only if one of its lower-case cues is in the text, which keeps scans fast.
_TOKENS = (
    ("a GitHub token", ("github_pat_",), r"github_pat_\w{22,255}"),
    ("a GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"gh[pousr]_[A-Za-z0-9]{30,255}"),
    ("a GitLab token", ("glpat-",), r"glpat-[\w-]{20,255}"),
    ("an AWS access key", ("akia", "asia"), r"A[KS]IA[A-Z0-9]{16}\b"),
    ("an API key", ("sk-",), r"sk-(?<![\w-]sk-)(?=[\w-]{0,99}[A-Z0-9]{2})[\w-]{24,255}"),
    ("a Stripe key", ("k_live_",), r"[sr]k_live_[A-Za-z0-9]{16,255}"),
    ("a Slack token", ("xox",), r"xox[abprs]-[A-Za-z0-9-]{16,255}"),
    ("a Slack webhook", ("hooks.slack",), r"hooks\.slack\.com/services/(?P<value>[\w/]{30,99})"),
    ("a Google API key", ("aiza",), r"AIza[\w-]{35}"),
    ("a package token", ("npm_", "hf_"), r"\b(?:npm|hf)_[A-Za-z0-9]{34,40}\b"),
    ("a package token", ("pypi-a",), r"pypi-A[\w-]{50,255}"),
    ("a signed web token", ("eyj",), r"eyJ(?<![\w-]eyJ)[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{16,}+"),
    (
        "a private key",
        ("private key",),
        r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:[^-]|-(?!----))*+-----END [A-Z ]{0,40}-----|(?:\s++[A-Za-z0-9+/=]{20,}+)*+)",
    ),
    ("a password in a URL", ("@",), r"://[^\s:/@]{1,99}+:(?P<value>[^\s@/]{4,99}+)@"),
)
_URL_AROUND = re.compile(r"://(?P<user>[^:]++):(?P<value>[^@]++)@(?P<host>\[[\w:]++\]|[\w.-]*+)")
_LOCAL_HOST = re.compile(
    r"localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\]|host\.(?:docker|containers)\.internal"
    r"|.+\.(?:localhost|test|example|invalid)|(?:.+\.)?example\.(?:com|org|net)"
)
_TEST_WORD = re.compile(r"test|dev|local|demo|fake|sample|mock|passw")
_FOR_TESTS = re.compile(
    r"(?:(?:testing|test|dev|local|demo|fake|sample|mock)[-_]?)++"
    r"(?:(?:pass(?:word|wd)?|secret|token|api|key|user)[-_]?)*+\d{0,9}!?",
    re.IGNORECASE,
)
_SHORTEST_GENERATED = 16
_ASSIGNMENT_CUE = re.compile(
    r"passw(?:or)?d|passphrase|[_.]pass\b|pwd|secret|token|credentials?|bearer|api[_ -]?key"
    r"|(?:access|private|signing|encryption|master)[_-]?key"
)
_ASSIGNMENT_CUES = ("pass", "pwd", "secret", "token", "credential", "key", "bearer")
_CUES = Phrases(*_ASSIGNMENT_CUES, *(cue for _, cues, _ in _TOKENS for cue in cues))
_ASSIGNED = re.compile(
    r"(?:(?:_key(?:_base)?|_(?:prod(?:uction)?|live|staging|\d))?"
    r"[\"'`*]{0,3}[ \t]{0,3}[:=][*]{0,2}[ \t]{0,3}|(?<=bearer) )[\"'`]?"
    r"(?P<value>[^\s\"'`,;]{8,255}+)",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"example|placeholder|change_?me|your[_-]|dummy|redacted|x{5}|\*{3}|\.{3}|…|[<{(\[]|^[$%]"
    r"|^(?:password|passwd|pass|secret|postgres|admin|root|test|guest|user)$",
    re.IGNORECASE,
)
_NOT_RANDOM = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$|[0-9a-f]{7,12}$|[0-9a-f]{40}$"
    r"|[A-Z_0-9]+_[A-Z_0-9]+$|[\d.:TZ-]+$|.*(?:::|://|\.[a-z]{1,4}(?::\d+)?$)|[./~]"
    r"|[a-z]+\d{0,3}(?:[-_./][a-z]*\d{0,3})+$"
)


class Secret(NamedTuple):
    start: int
    end: int
    label: str


def find_secrets(text: str) -> list[Secret]:
    if not (present := _CUES.found_in(lowered := lower_in_place(text))):
        return []
    found = []
    for label, cues, pattern in _TOKENS:
        if not present.isdisjoint(cues):
            for match in re.finditer(pattern, text):
                start, end = match.span("value" if "value" in match.re.groupindex else 0)
                if label == "a password in a URL" and _guards_nothing(text, match.start()):
                    continue
                if label == "a private key" or not is_placeholder(text[start:end]):
                    found.append(Secret(start, end, label))
    if not present.isdisjoint(_ASSIGNMENT_CUES):
        for cue in _ASSIGNMENT_CUE.finditer(lowered):
            assigned = _ASSIGNED.match(text, cue.end())
            if assigned and looks_random(assigned["value"].rstrip(".)")):
                found.append(Secret(*assigned.span("value"), "an assigned password or key"))
    distinct: list[Secret] = []
    for secret in sorted(found, key=lambda secret: secret.start):
        if not distinct or secret.start >= distinct[-1].end:
            distinct.append(secret)
    return distinct


def lower_in_place(text: str) -> str:
    """ASCII lower case with every offset unchanged. Other letters become “?”, which is quicker."""
    return text.encode("ascii", "replace").decode().lower()


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.search(value)) or len(set(value[-16:])) < 3


def _guards_nothing(text: str, start: int) -> bool:
    """A made-up password for this machine, or a test password for a container beside it."""
    if not (url := _URL_AROUND.match(text, start)):
        return False
    value, host = url["value"], url["host"].lower().rstrip(".")
    for_tests = value == url["user"] or bool(_TEST_WORD.search(value.lower()))
    if _LOCAL_HOST.fullmatch(host):  # A generated one may be for a tunnel to something real.
        return for_tests or len(value) < _SHORTEST_GENERATED or not looks_random(value)
    return for_tests and host.replace("-", "_").isidentifier()


def looks_random(value: str) -> bool:
    if _FOR_TESTS.fullmatch(value):
        return False
    mixed = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    return mixed and value.isascii() and not is_placeholder(value) and not _NOT_RANDOM.match(value)


def redact(text: str) -> str:
    for secret in reversed(find_secrets(text)):
        text = text[: secret.start] + REDACTED + text[secret.end :]
    return text


def mask(text: str) -> str:
    """Like `redact`, but every line keeps its number."""
    for secret in reversed(find_secrets(text)):
        hidden = "\n".join([REDACTED] * (text.count("\n", secret.start, secret.end) + 1))
        text = text[: secret.start] + hidden + text[secret.end :]
    return text
