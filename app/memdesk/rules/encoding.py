"""Files that are not UTF-8, and their conversion from an encoding that a person names."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memdesk.editing.action import Action, Scope
from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field, Input, Place
from memdesk.errors import MemdeskError, Refused, Stale
from memdesk.model.entries import Snapshot
from memdesk.model.findings import Finding, Rule, Severity
from memdesk.model.notes import Tone
from memdesk.rules.checks import FileCheck
from memdesk.text.encoding import decode

NOT_UTF8 = Rule(
    "not-utf8",
    Severity.ERROR,
    "Not UTF-8",
    "Agents read memory as UTF-8, so this file reaches them garbled or not at all.",
    when="A file is not valid UTF-8. The finding names its first bad line.",
    remedy="Convert the file, naming its encoding.",
)
_BAD_BYTES = re.compile("[\udc80-\udcff]+")
_PARTS = (("whole", "The whole file"), ("stray", "Only the bytes that are not UTF-8"))


@FileCheck
def encodings(file: str, data: bytes) -> Iterator[Finding]:
    if file.lower().endswith(".md"):
        decoded = decode(data)
        if (line := decoded.bad_line) or decoded.codec != "utf-8":
            message = f"Line {line} is not UTF-8" if line else f"Saved as {decoded.codec_name}"
            yield NOT_UTF8.at(file, line, message, fix=Convert(place=Place(file)))


class Convert(Action):
    id = "convert"
    label = "Convert to UTF-8"
    scope = Scope.LINE
    listed = False
    encoding: str = ""
    part: str = ""

    def _bytes(self, snapshot: Snapshot) -> bytes:
        file = self.place.file
        if (data := snapshot.files.get(file, snapshot.sources.undecoded.get(file))) is None:
            raise Stale(f"There is no file {file!r} in this store.", "Rescan the store.")
        return data

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        if decode(data := self._bytes(snapshot)).bad_line:
            hint = "windows-1252, windows-1251, shift_jis, euc-jp, utf-16-le…"
            yield Field("encoding", "It was saved as", required=True, hint=hint)
            text = data.decode(errors="surrogateescape")
            sound = sum(not each.isascii() for each in _BAD_BYTES.sub("", text))
            mostly_utf8 = sound >= sum(map(len, _BAD_BYTES.findall(text))) > 0
            yield Field(
                "part", "Convert", Input.CHOICE, "stray" if mostly_utf8 else "whole", _PARTS
            )

    def plan(self, draft: Draft) -> None:
        file, data = self.place.file, self._bytes(draft.original)
        try:
            converted = self._text(data).encode()
        except LookupError:
            advice = "Use a name such as windows-1252, shift_jis or utf-16-le."
            raise MemdeskError(f"{self.encoding!r} is not an encoding.", advice) from None
        except UnicodeError:
            converted = None
        if converted is None or b"\0" in converted:
            raise Refused(f"{file} is not valid {self.encoding}.", "Name another encoding.")
        draft.put(file, converted, was_unread=True)
        if decode(data).bad_line:
            draft.note(
                "Read it", "A wrong encoding gives wrong letters, not an error.", Tone.WARNING
            )

    def _text(self, data: bytes) -> str:
        if not (decoded := decode(data)).bad_line:
            return decoded.text
        if self.part == "whole":
            return data.decode(self.encoding)
        return _BAD_BYTES.sub(
            lambda bad: bad[0].encode(errors="surrogateescape").decode(self.encoding),
            data.decode(errors="surrogateescape"),
        )
