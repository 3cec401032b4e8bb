"""Something that a curator can do: its values, its form and its effect on a draft."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, ClassVar, Self, dataclass_transform

from memdesk.editing.intents import Edit, Field, FixAll, Place, Promote, Reject, Undo, Values
from memdesk.errors import MemdeskError
from memdesk.model.entries import Entry, Snapshot, State

if TYPE_CHECKING:
    from memdesk.editing.draft import Draft


class Scope(Enum):
    """What an action works on."""

    STORE = auto()
    ENTRY = auto()
    LINE = auto()  # A line of a file, or the whole of it.


@dataclass_transform(kw_only_default=True)
class _Attributes:
    """Like a dataclass, which is slow to define. It also knows which values were given."""

    def __init__(self, **given: Any) -> None:
        vars(self).update(given)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash((type(self), frozenset(vars(self).items())))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"


class Action(_Attributes):
    """A subclass's text attributes are the values of its form, and what `--set` may name."""

    id: ClassVar[str]  # Its name on the command line.
    label: ClassVar[str]
    done: ClassVar[str] = ""  # For the history, where the label would read badly.
    scope: ClassVar[Scope] = Scope.STORE
    listed: ClassVar[bool] = True  # Otherwise only a finding or a dialog of its own offers it.
    in_bulk: ClassVar[bool] = True  # Whether `fix --rule` may apply it.
    batches: ClassVar[bool] = True  # Whether `plan_all` may be given several.
    reverses: ClassVar[bool] = False  # Like undo, it restores the reviewed text itself.

    entry: str = ""
    revision: str = ""  # The entry's revision that the curator saw.
    place: Place = Place("")

    @classmethod
    def applies_to(cls, entry: Entry) -> bool:
        return entry.state is State.ACTIVE

    @property
    def subject(self) -> str:
        """What the history calls the thing that it works on, where that is no entry."""
        return self.values.get("title") or self.place.file

    def form(self, snapshot: Snapshot) -> Iterable[Field]:
        return ()

    def plan(self, draft: Draft) -> None:
        raise NotImplementedError

    @classmethod
    def plan_all(cls, draft: Draft, actions: Sequence[Self]) -> None:
        """Override this where many actions edit one file, so that it is parsed only once."""
        for action in actions:
            action.plan(draft)

    @classmethod
    def value_names(cls) -> list[str]:
        own = (base for base in reversed(cls.__mro__) if base is not Action)
        annotated = (item for base in own for item in vars(base).get("__annotations__", {}).items())
        return list(dict.fromkeys(_field_name(n) for n, type in annotated if type in ("str", str)))

    @property
    def values(self) -> dict[str, str]:
        """Those that were given, by the names of their fields."""
        given = {_field_name(name): value for name, value in vars(self).items()}
        return {name: given[name] for name in self.value_names() if name in given}

    def with_values(self, values: Values) -> Self:
        known = self.value_names()
        for name in values:
            if _field_name(name) not in known:
                advice = f"It has: {', '.join(known)}." if known else "It takes no --set."
                raise MemdeskError(f"{self.id} has no field {name!r}.", advice)
        given = {_attribute(name): text.replace("\r\n", "\n") for name, text in values.items()}
        return type(self)(**vars(self) | given)  # type: ignore[arg-type]

    def among(self, available: Iterable[type[Action]]) -> Action | None:
        """The same request, as the one of these classes that carries it out."""
        found = next((each for each in available if issubclass(each, type(self))), None)
        return found(**vars(self)) if found else None


def _field_name(name: str) -> str:
    return name.rstrip("_").replace("-", "_")


def _attribute(name: str) -> str:
    """A keyword, or a name that every action has, gets an underscore."""
    return f"{name}_" if name in ("from", "scope", "label") else _field_name(name)


Intent = Promote | Reject | Action | Edit | FixAll | Undo
