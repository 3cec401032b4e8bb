"""What a call of one of Claude Code's tools does to memory, or brings in from outside."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from memdesk.hosts.transcripts import Deed

_EDITORS = ("Write", "Edit", "MultiEdit")
_OWN_SERVER = re.compile(r"mcp__.*memdesk.*__(memory_\w+)")
_ADDRESS = re.compile(r"\bhttps?://[^\s'\"`<>|;)]+")
_DOWNLOAD = re.compile(r"(?:^|\$\()\s*(curl|wget|Invoke-WebRequest|gh (?:api|\w+ (?:view|list)))\b")
_PASSWORD = re.compile(r"//[^/]*@")
_PART = re.compile(r"""(?:"[^"]*+"|'[^']*+'|[^;&|\n])++""")
_WORD = re.compile(r"""(>)?\s*+("[^"]*+"|'[^']*+'|[^\s>]++)""")
_READER = re.compile(r"\s*(?:cat|head|tail|sed|less|more|bat|grep|rg|awk|Get-Content)\b")
_WRITER = re.compile(r"\s*(?:tee|sed -i|Set-Content|Add-Content)\b")
_PATTERN = re.compile(r"[\w.-]*\*[\w.*-]*")


def deeds_of(tool: str, given: Mapping[str, Any], folder: str) -> Iterator[tuple[Deed, str]]:
    if tool == "Read" or tool in _EDITORS:
        yield Deed.READ if tool == "Read" else Deed.WROTE, _path(given["file_path"], folder)
    elif tool == "Grep" and str(given.get("path")).endswith(".md"):
        yield Deed.READ, _path(given["path"], folder)
    elif own := _OWN_SERVER.fullmatch(tool):
        if own[1].endswith("propose"):
            yield Deed.PROPOSED, ""
        elif own[1] == "memory_recall":
            yield Deed.READ, ""  # Its result says what.
    elif tool in ("WebFetch", "WebSearch", "ReadMcpResourceTool") or tool.startswith("mcp__"):
        yield Deed.FETCHED, tool
    elif tool in ("Bash", "PowerShell"):
        yield from _of_a_command(given["command"], folder)


def _of_a_command(command: str, folder: str) -> Iterator[tuple[Deed, str]]:
    """The plain ways to read or write a file. A script can do either unseen."""
    for part in _PART.findall(command[:20_000]):
        if download := _DOWNLOAD.search(part):
            yield Deed.FETCHED, download[1].split()[0]
        words = [(redirected, word.strip("'\"")) for redirected, word in _WORD.findall(part)]
        if len(words) == 2 and words[0][1] == "cd":
            folder = _path(words[1][1], folder)
        for redirected, word in (each for each in words if each[1].endswith(".md")):
            path = _path(re.sub(r"^\$\{?HOME\}?", "~", word), folder)
            # Any other word is the conversation's own text, and must not be kept.
            if os.path.isfile(path) or _PATTERN.fullmatch(os.path.basename(path)):
                if redirected or _WRITER.match(part):
                    yield Deed.WROTE, path
                elif _READER.match(part):
                    yield Deed.READ, path


def _path(named: str, folder: str) -> str:
    return os.path.normpath(os.path.join(folder, os.path.expanduser(named)))


def words_of(deed: Deed, tool: str, given: Mapping[str, Any]) -> str:
    """What was fetched; or the text that was written, with any that it took out."""
    if deed is Deed.FETCHED:
        if "query" in given and tool == "WebSearch":
            return f"A web search for “{given['query']}”"
        address = _ADDRESS.search(f"{given.get('url', '')} {given.get('command', '')}")
        return (
            _PASSWORD.sub("//", address[0]) if address else tool if "command" not in given else ""
        )
    edits = given.get("edits", [given])
    keys = ("content", "new_string", "body", "command")
    written = "\n".join(edit[key] for edit in edits for key in keys if key in edit)
    return written.strip() or "\n".join(edit.get("old_string", "") for edit in edits)
