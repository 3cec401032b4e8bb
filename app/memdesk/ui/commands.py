"""Every command's label and keys. Menus, the palette, the footer and the help use them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple, get_args

ViewName = Literal[
    "overview", "inbox", "hub", "findings", "staleness", "entries", "history", "context"
]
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
    "host",
    "export",
    "rescan",
    "forget",
    "quit",
    "promote",
    "keep-part",
    "accept-reviewed",
    "still-preferred",
    "first-review",
    "next-step",
    "back",
    "reject",
    "edit",
    "verify",
    "ask-agent",
    "copy-request",
    "fix",
    "fix-all",
    "dismiss",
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
Handlers = dict[CommandId, Handler | None]
Hints = tuple[tuple[CommandId, str], ...]


class Command(NamedTuple):
    id: CommandId
    menu: str
    label: str
    keys: tuple[str, ...] = ()
    repeats: bool = False  # Holding a key down must never decide twice.

    @property
    def key_hint(self) -> str:
        return self.keys[0].lower() if len(self.keys[0]) == 1 else self.keys[0]


VIEWS: tuple[ViewName, ...] = get_args(ViewName)

# A command is enabled exactly when the window or the open view has a handler for it.
COMMANDS = {
    command.id: command
    for command in (
        Command("add-store", "&Store", "Add a store…", ("Ctrl+O",)),
        Command("first-review", "&Store", "Start or leave the first review", ("Ctrl+R",)),
        Command("settings", "&Store", "Settings…", ("Ctrl+,",)),
        Command("project", "&Store", "Choose the project folder…"),
        Command("team", "&Store", "Review with a team…"),
        Command("host", "&Store", "Choose the program that loads it…"),
        Command("export", "&Store", "Export an audit…", ("Ctrl+E",)),
        Command("rescan", "&Store", "Rescan", ("F5",)),
        Command("forget", "&Store", "Forget this store…"),
        Command("quit", "&Store", "Quit", ("Ctrl+Q",)),
        Command("promote", "&Review", "Promote or keep", ("P",)),
        Command("keep-part", "&Review", "Keep a part…", ("Shift+P",)),
        Command("accept-reviewed", "&Review", "Accept all that teammates reviewed", ("Shift+A",)),
        Command("reject", "&Review", "Reject or take back…", ("R",)),
        Command("edit", "&Review", "Edit…", ("E",)),
        Command("verify", "&Review", "Verify…", ("V",)),
        Command("still-preferred", "&Review", "Still my preference", ("Y",)),
        Command("ask-agent", "&Review", "Ask my agent to check…", ("Shift+V",)),
        Command("copy-request", "&Review", "Copy the request for my agent"),
        Command("fix", "&Review", "Fix…", ("F",)),
        Command("fix-all", "&Review", "Fix all that need no judgement…", ("Shift+F",)),
        Command("dismiss", "&Review", "Dismiss the finding…", ("D",)),
        Command("archive", "&Review", "Archive…", ("A",)),
        Command("compare", "&Review", "Compare side by side", ("C",)),
        Command("select", "&Review", "Select for a batch", ("X",)),
        Command("select-all", "&Review", "Select all or none", ("Shift+X",)),
        Command("new", "&Review", "New entry…", ("N",)),
        Command("open", "&Review", "Open in my editor", ("O",)),
        Command("undo", "&Review", "Undo", ("U", "Ctrl+Z")),
        Command("next", "&Go", "Next", ("J",), repeats=True),
        Command("previous", "&Go", "Previous", ("K",), repeats=True),
        Command("next-claim", "&Go", "Next claim or note", ("L",), repeats=True),
        Command("previous-claim", "&Go", "Previous claim or note", ("H",), repeats=True),
        Command("next-host", "&Go", "Next agent, in Context", ("G",)),
        Command("next-step", "&Go", "Next step of the first review", ("S",)),
        Command("filter", "&Go", "Search", ("/", "Ctrl+F")),
        Command("back", "&Go", "Back", ("Alt+Left", "B")),
        *(Command(name, "&Go", name.capitalize(), (f"Ctrl+{n}",)) for n, name in enumerate(VIEWS)),
        Command("next-store", "&Go", "Next store", ("]",)),
        Command("previous-store", "&Go", "Previous store", ("[",)),
        Command("palette", "&Go", "Command palette…", ("Ctrl+K",)),
        Command("scheme-system", "&View", "Colours of the system"),
        Command("scheme-light", "&View", "Light colours"),
        Command("scheme-dark", "&View", "Dark colours"),
        Command("notify", "&View", "Notify me of new items"),
        Command("keys", "&Help", "All keys", ("?", "F1")),
        Command("about", "&Help", "About Memdesk"),
    )
}
