"""Completes and checks the values of an action's form."""

from __future__ import annotations

from collections.abc import Iterable

from memdesk.editing.intents import Field, Input, Values
from memdesk.errors import MemdeskError
from memdesk.text.encoding import well_formed
from memdesk.text.names import one_line


class Incomplete(MemdeskError):
    """A required field is still empty."""


def filled(fields: Iterable[Field], given: Values) -> dict[str, str]:
    values = dict(given)
    for field in fields:
        value = well_formed(values.get(field.name, field.default)).replace("\0", "")
        value = one_line(value) if field.input is Input.LINE else value
        if field.required and not value.strip():
            raise Incomplete(f"Fill in “{field.label}” ({field.name}).")
        allowed = [option for option, _ in field.options]
        for chosen in value.split("\n") if field.input in (Input.CHOICE, Input.CHOICES) else ():
            if chosen and chosen not in allowed:
                some = ", ".join(map(repr, allowed[:12])) + (", …" if len(allowed) > 12 else "")
                raise MemdeskError(f"{chosen!r} is not a choice for {field.name}.", f"Use {some}.")
        values[field.name] = value
    return values
