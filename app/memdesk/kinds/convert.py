"""Converts a file to UTF-8 from an encoding that a person names."""

from __future__ import annotations

import re
from collections.abc import Iterator

from memdesk.editing.draft import Draft
from memdesk.errors import MemdeskError, Refused, Stale
from memdesk.kinds.protocol import Action, Scope
from memdesk.model.entries import Snapshot
from memdesk.model.intents import Act, Field, Input
from memdesk.model.notes import Tone
from memdesk.text.encoding import decode

_BAD_BYTES = re.compile("[\udc80-\udcff]+")
_PARTS = (("whole", "The whole file"), ("stray", "Only the bytes that are not UTF-8"))


def _bytes_of(snapshot: Snapshot, act: Act) -> tuple[str, bytes]:
    file = act.place.file if act.place else ""
    if (data := snapshot.files.get(file, snapshot.sources.undecoded.get(file))) is None:
        raise Stale(f"There is no file {file!r} in this store.", "Rescan the store.")
    return file, data


def _form(snapshot: Snapshot, act: Act) -> Iterator[Field]:
    _, data = _bytes_of(snapshot, act)
    if decode(data).bad_line:
        hint = "windows-1252, windows-1251, shift_jis, euc-jp, utf-16-le…"
        yield Field("encoding", "It was saved as", required=True, hint=hint)
        text = data.decode(errors="surrogateescape")
        sound = sum(not each.isascii() for each in _BAD_BYTES.sub("", text))
        mostly_utf8 = sound >= sum(map(len, _BAD_BYTES.findall(text))) > 0
        yield Field("part", "Convert", Input.CHOICE, "stray" if mostly_utf8 else "whole", _PARTS)


def _convert(draft: Draft, act: Act) -> None:
    file, data = _bytes_of(draft.snapshot, act)
    decoded, encoding = decode(data), act.values.get("encoding", "")
    try:
        if not decoded.bad_line:
            text = decoded.text
        elif act.values["part"] == "whole":
            text = data.decode(encoding)
        else:
            text = _BAD_BYTES.sub(
                lambda bad: bad[0].encode(errors="surrogateescape").decode(encoding),
                data.decode(errors="surrogateescape"),
            )
        converted = text.encode()
    except LookupError:
        advice = "Use a name such as windows-1252, shift_jis or utf-16-le."
        raise MemdeskError(f"{encoding!r} is not an encoding.", advice) from None
    except UnicodeError:
        converted = b"\0"
    if b"\0" in converted:
        raise Refused(f"{file} is not valid {encoding}.", "Name another encoding.")
    draft.put(file, converted, was_unread=True)
    if decoded.bad_line:
        draft.note("Read it", "A wrong encoding gives wrong letters, not an error.", Tone.WARNING)


CONVERT = Action(
    "convert",
    "Convert to UTF-8",
    Scope.LINE,
    _convert,
    _form,
    listed=False,
    other_values=("encoding", "part"),
)
