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
    "check-all",
    "keep-left",
    "keep-right",
    "edit-right",
    "unfold",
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


class Choice(NamedTuple):
    label: str
    run: Handler
    keys: str = ""


class MenuCommand(NamedTuple):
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
        MenuCommand("add-store", "&Store", "Add a store…", ("Ctrl+O",)),
        MenuCommand("first-review", "&Store", "Start or leave the first review", ("Ctrl+R",)),
        MenuCommand("check-all", "&Store", "Check them all with my agent…", ("Shift+C",)),
        MenuCommand("settings", "&Store", "Settings…", ("Ctrl+,",)),
        MenuCommand("project", "&Store", "Choose the project folder…"),
        MenuCommand("team", "&Store", "Review with a team…"),
        MenuCommand("host", "&Store", "Choose the program that loads it…"),
        MenuCommand("export", "&Store", "Export an audit…", ("Ctrl+E",)),
        MenuCommand("rescan", "&Store", "Rescan", ("F5",)),
        MenuCommand("forget", "&Store", "Forget this store…"),
        MenuCommand("quit", "&Store", "Quit", ("Ctrl+Q",)),
        MenuCommand("promote", "&Review", "Promote or keep", ("P",)),
        MenuCommand("keep-part", "&Review", "Keep a part…", ("Shift+P",)),
        MenuCommand(
            "accept-reviewed", "&Review", "Accept all that teammates reviewed", ("Shift+A",)
        ),
        MenuCommand("reject", "&Review", "Reject or take back…", ("R",)),
        MenuCommand("edit", "&Review", "Edit…", ("E",)),
        MenuCommand("verify", "&Review", "Verify…", ("V",)),
        MenuCommand("still-preferred", "&Review", "Still my preference", ("Y",)),
        MenuCommand("ask-agent", "&Review", "Ask my agent about this…", ("Shift+V",)),
        MenuCommand("keep-left", "&Review", "Of two that disagree, keep the left…", ("1",)),
        MenuCommand("keep-right", "&Review", "Of two that disagree, keep the right…", ("2",)),
        MenuCommand("edit-right", "&Review", "Of two that disagree, edit the right…", ("Shift+E",)),
        MenuCommand("unfold", "&Review", "List or fold what this row stands for", ("Z",)),
        MenuCommand("fix", "&Review", "Fix…", ("F",)),
        MenuCommand("fix-all", "&Review", "Fix all that need no judgement…", ("Shift+F",)),
        MenuCommand("dismiss", "&Review", "Dismiss the finding…", ("D",)),
        MenuCommand("archive", "&Review", "Archive…", ("A",)),
        MenuCommand("compare", "&Review", "Compare side by side", ("C",)),
        MenuCommand("select", "&Review", "Select for a batch", ("X",)),
        MenuCommand("select-all", "&Review", "Select all or none", ("Shift+X",)),
        MenuCommand("new", "&Review", "New entry…", ("N",)),
        MenuCommand("open", "&Review", "Open in my editor", ("O",)),
        MenuCommand("undo", "&Review", "Undo", ("U", "Ctrl+Z")),
        MenuCommand("next", "&Go", "Next", ("J",), repeats=True),
        MenuCommand("previous", "&Go", "Previous", ("K",), repeats=True),
        MenuCommand("next-claim", "&Go", "Next claim or note", ("L",), repeats=True),
        MenuCommand("previous-claim", "&Go", "Previous claim or note", ("H",), repeats=True),
        MenuCommand("next-host", "&Go", "Next agent, in Context", ("G",)),
        MenuCommand("next-step", "&Go", "Next step of the first review", ("S",)),
        MenuCommand("filter", "&Go", "Search", ("/", "Ctrl+F")),
        MenuCommand("back", "&Go", "Back", ("Alt+Left", "B")),
        *(
            MenuCommand(name, "&Go", name.capitalize(), (f"Ctrl+{n}",))
            for n, name in enumerate(VIEWS)
        ),
        MenuCommand("next-store", "&Go", "Next store", ("]",)),
        MenuCommand("previous-store", "&Go", "Previous store", ("[",)),
        MenuCommand("palette", "&Go", "Command palette…", ("Ctrl+K",)),
        MenuCommand("scheme-system", "&View", "Colours of the system"),
        MenuCommand("scheme-light", "&View", "Light colours"),
        MenuCommand("scheme-dark", "&View", "Dark colours"),
        MenuCommand("notify", "&View", "Notify me of new items"),
        MenuCommand("keys", "&Help", "All keys", ("?", "F1")),
        MenuCommand("about", "&Help", "About Memdesk"),
    )
}
