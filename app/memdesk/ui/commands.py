"""Every command's label and keys. Menus, the palette, the footer and the help use them."""

from __future__ import annotations

from collections.abc import Callable
from typing import ClassVar, Literal, NamedTuple, get_args

from PySide6.QtGui import QKeySequence

ViewName = Literal["overview", "inbox", "hub", "staleness", "entries", "history", "context"]
CommandId = Literal[
    ViewName,
    "restore",
    "next-claim",
    "previous-claim",
    "next-host",
    "add-store",
    "settings",
    "project",
    "team",
    "transcripts",
    "host",
    "export",
    "rescan",
    "forget",
    "quit",
    "promote",
    "keep-part",
    "accept-reviewed",
    "back",
    "reject",
    "edit",
    "verify",
    "ask-agent",
    "check-all",
    "keep-left",
    "keep-right",
    "edit-right",
    "unfold",
    "fix",
    "fix-all",
    "delete-line",
    "dismiss",
    "dismiss-all",
    "archive",
    "compare",
    "select",
    "select-all",
    "new",
    "open",
    "undo",
    "next",
    "previous",
    "filter",
    "next-store",
    "previous-store",
    "palette",
    "scheme-system",
    "scheme-light",
    "scheme-dark",
    "notify",
    "keys",
    "about",
]
Handler = Callable[[], object]


class WhyNot(str):
    """Stands in for the handler of a command that cannot act just now, and says why."""

    BUSY: ClassVar[WhyNot]

    def __bool__(self) -> Literal[False]:
        return False


WhyNot.BUSY = WhyNot("The change is still being worked out. Press the key again")
Handlers = dict[CommandId, Handler | WhyNot | None]
Hints = tuple[tuple[CommandId, str], ...]


class Choice(NamedTuple):
    label: str
    run: Handler
    keys: str = ""


def native_keys(keys: str) -> str:
    """As this system's keyboard has them: Qt's Ctrl is ⌘ on a Mac."""
    return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)


class MenuCommand(NamedTuple):
    id: CommandId
    menu: str
    label: str
    keys: tuple[str, ...] = ()
    needs: str = ""  # What its key says when it cannot act.
    repeats: bool = False  # Holding a key down must never decide twice.

    @property
    def key_hint(self) -> str:
        return self.keys[0].lower() if len(self.keys[0]) == 1 else native_keys(self.keys[0])

    @property
    def why_not(self) -> str:
        return f"“{self.label.removesuffix('…')}” needs {self.needs or 'something else'}"


VIEWS: tuple[ViewName, ...] = get_args(ViewName)
EVERY_PROJECT = "*"  # What to show in the Inbox.
_VIEW_KEYS = zip(VIEWS, "0124567", strict=True)
_STORE, _ITEM = "a store that can be read", "a proposal, a change or an answer in the Inbox"
_ENTRY, _LINE = "an entry that can be changed", "a line of a file that Memdesk may edit"
_TWO, _LIST = "two memories that disagree", "a list with rows in it"
_DOUBT, _PLACES = "a lead or a finding", "a row with several places"


def _review(name: CommandId, label: str, keys: str, needs: str) -> MenuCommand:
    return MenuCommand(name, "&Review", label, tuple(keys.split()), needs)


# A command can act exactly when the window or the open view has a handler for it.
COMMANDS = {
    command.id: command
    for command in (
        MenuCommand("add-store", "&Store", "Add a project…", ("Ctrl+O",)),
        MenuCommand("check-all", "&Store", "Check them all with my agent…", ("Shift+C",), _STORE),
        MenuCommand("settings", "&Store", "Settings…", ("Ctrl+,",), _STORE),
        MenuCommand("project", "&Store", "Choose the project folder…"),
        MenuCommand("team", "&Store", "Review with a team…"),
        MenuCommand("transcripts", "&Store", "Origins and reads…"),
        MenuCommand("host", "&Store", "Choose the program that loads it…"),
        MenuCommand("export", "&Store", "Export an audit…", ("Ctrl+E",), _STORE),
        MenuCommand("rescan", "&Store", "Rescan", ("F5",), _STORE),
        MenuCommand("forget", "&Store", "Forget this store…"),
        MenuCommand("quit", "&Store", "Quit", ("Ctrl+Q",)),
        _review("promote", "Promote", "P", _ITEM),
        _review("keep-part", "Promote a part…", "Shift+P", "a change with several parts"),
        _review("accept-reviewed", "Promote all reviewed", "Shift+A", "a receipt"),
        _review("reject", "Reject…", "R", _ITEM),
        _review("fix", "Fix", "F", "a row for which Memdesk has a repair to offer"),
        _review("fix-all", "Fix all of this row…", "Shift+F", "a row with several fixes"),
        _review("edit", "Edit", "E", "a text that Memdesk may edit"),
        _review("delete-line", "Delete the line", "Del Backspace", _LINE),
        _review("dismiss", "Not a problem", "D", _DOUBT),
        _review("dismiss-all", "Not a problem, for all of this row", "Shift+D", _DOUBT),
        _review("verify", "Verify…", "V", "one entry, or selected preferences"),
        _review("ask-agent", "Ask my agent about this…", "Shift+V", "an entry"),
        _review("archive", "Archive…", "A", _ENTRY),
        _review("keep-left", "Of two that disagree, keep the left…", "1", _TWO),
        _review("keep-right", "Of two that disagree, keep the right…", "2", _TWO),
        _review("edit-right", "Of two that disagree, edit the right…", "Shift+E", _TWO),
        _review("unfold", "List or fold a commit's changes", "Z", "the row of a commit"),
        _review("compare", "Compare side by side", "C", "two texts that are alike"),
        _review("select", "Select for a batch", "X", _LIST),
        _review("select-all", "Select all or none", "Shift+X", _LIST),
        _review("new", "New entry…", "N", "a store that can be changed"),
        _review("open", "Open in my editor", "O", "a file on disk"),
        _review("undo", "Undo", "U Ctrl+Z", "a decision that is still in effect"),
        MenuCommand("next", "&Go", "Next", ("J",), _LIST, repeats=True),
        MenuCommand("previous", "&Go", "Previous", ("K",), _LIST, repeats=True),
        MenuCommand("next-claim", "&Go", "Next place", ("L",), _PLACES, repeats=True),
        MenuCommand("previous-claim", "&Go", "Previous place", ("H",), _PLACES, repeats=True),
        MenuCommand("next-host", "&Go", "Next agent", ("G",), "the Context view"),
        MenuCommand("filter", "&Go", "Search", ("/", "Ctrl+F"), _STORE),
        MenuCommand("back", "&Go", "Back", ("Alt+Left", "B"), "a link that you have followed"),
        *(MenuCommand(v, "&Go", v.capitalize(), (f"Ctrl+{n}",), _STORE) for v, n in _VIEW_KEYS),
        MenuCommand("next-store", "&Go", "Next store", ("]",), _STORE),
        MenuCommand("previous-store", "&Go", "Previous store", ("[",), _STORE),
        MenuCommand("palette", "&Go", "Command palette…", ("Ctrl+K",)),
        MenuCommand("scheme-system", "&View", "Colours of the system"),
        MenuCommand("scheme-light", "&View", "Light colours"),
        MenuCommand("scheme-dark", "&View", "Dark colours"),
        MenuCommand("notify", "&View", "Notify me of new rows"),
        MenuCommand("keys", "&Help", "All keys", ("?", "F1")),
        MenuCommand("about", "&Help", "About Memdesk"),
    )
}
