"""Sets a store up in one previewed step: authorize it, create or copy it, and connect agents."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from memdesk.editing.intents import Field, Input
from memdesk.errors import HistoryLost, MemdeskError, Refused
from memdesk.hosts.claude_code.memory_loading import Loads, loading_of
from memdesk.hosts.claude_code.settings import CONNECTIONS
from memdesk.model.notes import Note, Tone
from memdesk.model.plans import Plan
from memdesk.model.store import Store
from memdesk.review.review_history import Recovery
from memdesk.review.settings import Adopt, Configure, Create
from memdesk.service.store_service import StoreService
from memdesk.service.stores import Stores
from memdesk.storage import git

HOW_TO_CONFIRM = (
    "To confirm that it loads, start a new session in the project. In Claude Code, /memory shows "
    "the folder in use and /context lists what was loaded. A running session keeps its old copy."
)
READ_TRANSCRIPTS = Field(
    "transcripts",
    "Read my Claude Code conversations in this project",
    Input.SWITCH,
    "off",
    hint="Memdesk then shows which conversation wrote each memory, and how often each is read. "
    "It keeps counts and times, and none of the text.",
)


@dataclass(frozen=True)
class Setup:
    store: Store
    action: Configure  # Or `Create` for a new hub, or `Adopt` to copy another store.
    review_all: bool = False
    history_from: Path | None = None  # Where the store was before it moved.
    read_transcripts: bool | None = None  # For its whole project. None leaves that as it is.

    @property
    def makes_files(self) -> bool:
        return isinstance(self.action, Create | Adopt)

    def tied(self) -> Store:
        return self.store._replace(
            project=self.store.project or git.repository_around(self.store.root)
        )


def connected_once(setups: Sequence[Setup]) -> list[Setup]:
    """One hook and one server serve a project, so only its first store installs them."""
    asking = (s for s in reversed(setups) if any(s.action.values.get(c.name) for c in CONNECTIONS))
    firsts = {setup.tied().project: setup for setup in asking}
    unchanged = {each.name: "" for each in CONNECTIONS}
    return [
        setup
        if firsts.get(setup.tied().project, setup) is setup
        else replace(setup, action=setup.action.with_values(unchanged))
        for setup in setups
    ]


def preview(stores: Stores, setup: Setup) -> Plan:
    store = setup.tied()
    if not setup.makes_files and not store.root.is_dir():
        raise MemdeskError(f"{store.root} is missing.", "Use `memdesk init` to create a store.")
    if setup.makes_files and store.root.exists() and not store.root.is_dir():
        raise MemdeskError(f"{store.root} is not a folder.", "Choose another place.")
    if setup.read_transcripts and not store.project:
        raise MemdeskError("Transcripts belong to a project.", "Name its folder with --project.")
    try:
        plan = stores.service(store).preview(setup.action)
    except HistoryLost:
        if not (setup.review_all or setup.history_from):
            raise
        plan = stores.service(store._replace(authorized=False)).preview(setup.action)
    loading = loading_of(store)
    if setup.action.load == "on" or not loading.is_off:
        return plan
    if loading.state is Loads.NOT_NAMED and not setup.makes_files:
        return plan  # Whatever has loaded it so far still does.
    advice = " `memdesk add --load` changes the setting." if loading.can_be_set else ""
    warning = Note(
        "Not loaded",
        f"Claude Code will not load {store.name}: {loading.cause}.{advice}",
        Tone.WARNING,
    )
    # A “Fits” note would wrongly say that the agent gets these lines.
    return plan._replace(notes=(warning, *(n for n in plan.notes if n.tone is not Tone.GOOD)))


def links_out_of(root: Path, unread: Iterable[str]) -> list[Path]:
    """The files elsewhere to which a store's links lead, for a person to allow."""
    targets = (Path(os.path.realpath(root / f)) for f in unread if os.path.islink(root / f))
    return [target for target in targets if target.is_file() and not target.is_relative_to(root)]


def with_links(store: Store, files: Iterable[Path]) -> Store:
    """Each may be named by its link. The permission is for the file that this leads to now."""
    targets = [Path(os.path.realpath(file.expanduser())) for file in files]
    for target in targets:
        if not target.is_file():
            raise MemdeskError(f"{target} is not a file.", "Name the file that the link leads to.")
    return store._replace(links=tuple(dict.fromkeys([*store.links, *targets])))


def set_up(stores: Stores, setup: Setup) -> StoreService:
    """If any part fails, the store is left as it was: not created, and not authorized."""
    plan, store = preview(stores, setup), setup.tied()
    missing = [folder for folder in (store.root, *store.root.parents) if not folder.exists()]
    try:
        try:
            store.root.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise Refused(
                f"{store.root} cannot be created: {error.strerror}.", "Choose another place."
            ) from None
        if store.authorized and setup.review_all and stores.service(store).scan().lost_history:
            stores.service(store).history.recover(Recovery.REVIEW_ALL)
        service = stores.authorize(
            store, review_all=setup.review_all, history_from=setup.history_from
        )
        if plan.edits:
            service.apply(setup.action)
        if store.project and setup.read_transcripts is not None:
            stores.allow_transcripts(store.project, setup.read_transcripts)
    except MemdeskError:
        with suppress(OSError, MemdeskError):
            if not store.authorized:
                stores.forget(store._replace(authorized=True))
            for folder in missing:
                folder.rmdir()
        raise
    return service


def audience(root: Path) -> str:
    """Who can read a folder, as far as git tells."""
    existing = next(folder for folder in (root, *root.parents) if folder.exists())
    if git.repository_around(existing) is None:
        return "It is outside any git repository, so git will not share it."
    try:
        if existing == root and git.tracks(root):
            return "Git tracks it, so everyone who can read the repository can read this memory."
        if git.ignored(existing, [(root / "MEMORY.md").relative_to(existing).as_posix()]):
            return "Git ignores it, so it stays on this machine."
    except git.ProjectUnreadable as error:
        return f"Whether git shares it is unknown: {error.cause}."
    return "It is in a repository and not ignored, so the next commit could share it."
