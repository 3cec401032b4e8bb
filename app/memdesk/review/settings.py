"""Plans a store's set-up: its first hub, its policy and its connections to agents."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from memdesk.assets import asset
from memdesk.config.policy import edit_policy
from memdesk.editing.action import Action
from memdesk.editing.draft import Draft
from memdesk.editing.intents import Field
from memdesk.errors import MemdeskError, Refused
from memdesk.hosts.claude_code import settings as host_settings
from memdesk.hosts.claude_code.memory_loading import make_it_load
from memdesk.hosts.claude_code.project_files import Earlier
from memdesk.hosts.memory import HUB
from memdesk.kinds.hub.joining import join_hubs
from memdesk.markdown.inline import plain, without_marker
from memdesk.model.entries import Snapshot
from memdesk.model.notes import Tone
from memdesk.model.store import POLICY_FILE, Dismissal
from memdesk.records.database import Database
from memdesk.review.transaction import Transaction, transaction_of
from memdesk.storage.disk import Disk
from memdesk.storage.folder import Folder
from memdesk.text.names import counted

_MOST_VERSIONS = 50


def change_policy(
    transaction: Transaction,
    settings: Mapping[str, str | int],
    dismiss: Sequence[Dismissal] = (),
    undismiss: Collection[str] = (),
) -> None:
    if transaction.state.policy_waits:
        raise Refused("A change to the policy is waiting in the Inbox.", "Decide on that first.")
    if mistake := transaction.state.policy_mistake:
        raise Refused(mistake.problem, mistake.advice)
    transaction.write(
        POLICY_FILE, edit_policy(transaction.text(POLICY_FILE), settings, dismiss, undismiss)
    )


class Configure(Action):
    id = "settings"
    label = "Settings"
    done = "Changed the settings"
    listed = False
    owner: str = ""
    readers: str = ""
    review_days: str = ""
    retention_days: str = ""
    hook: str = ""  # Each of these four is "on", "off", or empty to leave it as it is.
    advise: str = ""
    gate: str = ""
    mcp: str = ""
    load: str = ""  # "on" names the store in Claude Code's settings.

    def form(self, snapshot: Snapshot) -> Iterator[Field]:
        policy = snapshot.policy
        yield Field("owner", "Owner", default=policy.owner, hint="Who answers for this memory")
        yield Field("readers", "Readers", default=policy.readers, hint="Who may read it")
        yield Field("review_days", "Review every (days)", default=str(policy.review_days))
        retention = str(policy.retention_days or "")
        yield Field(
            "retention_days", "Keep rejected text (days)", default=retention, hint="For ever"
        )

    def plan(self, draft: Draft) -> None:
        """Write only what differs from the policy in force, so that defaults leave no file."""
        wanted: dict[str, str | int] = {
            "owner": self.owner,
            "readers": self.readers,
            "review_days": _days("review_days", self.review_days, least=1),
            "retention_days": _days("retention_days", self.retention_days, least=0),
        }
        if changed := {
            key: value for key, value in wanted.items() if getattr(draft.policy, key) != value
        }:
            change_policy(transaction_of(draft), changed)
        given = {name: value for name, value in self.values.items() if value}
        earlier = partial(earlier_versions, transaction_of(draft).state.database)
        host_settings.connect(draft, given, earlier)
        if self.load == "on":
            make_it_load(draft)


class Disconnect(Action):
    id = "disconnect"
    label = "Remove the hook and the server"
    done = "Removed the hook and the server"
    listed = False
    earlier: Earlier | None = None  # Any store of the project may have installed them.

    def plan(self, draft: Draft) -> None:
        off = {each.name: "off" for each in host_settings.CONNECTIONS}
        own = partial(earlier_versions, transaction_of(draft).state.database)
        host_settings.connect(draft, off, self.earlier or own, every_store=True)


def earlier_versions(database: Database | None, path: Path) -> list[bytes | None]:
    writes = database.writes_to([str(path)], _MOST_VERSIONS)[str(path)] if database else []
    return [step.before for _, step in writes]


def _days(name: str, text: str, *, least: int) -> int:
    if not (text or "0").isdecimal() or int(text or "0") < least:
        raise MemdeskError(f"{name} must be a whole number of days, {least} or more.")
    return int(text or "0")


class Create(Configure):
    """A hub with the lasting sections first, holding only what the person typed."""

    id = "init"
    label = "Create the store"
    done = "Created the store"
    name: str = ""
    mission: str = ""
    preferences: str = ""

    def plan(self, draft: Draft) -> None:
        from jinja2 import Template

        if HUB in draft.taken:
            raise Refused(f"{HUB} exists already, and is left alone.", "Use `memdesk add` for it.")
        mission, preferences = _facts(self.mission), _facts(self.preferences)
        if any(len(line) > draft.policy.bullet_codepoints for line in preferences):
            raise MemdeskError(
                "A preference is longer than a hub bullet may be.", "Shorten it or split it."
            )
        source = asset("templates/MEMORY.md.jinja").read_text("utf-8")
        template = Template(source, trim_blocks=True, keep_trailing_newline=True)
        name = plain(self.name) or draft.store.plain_name
        draft.create(HUB, template.render(name=name, mission=mission, preferences=preferences))
        super().plan(draft)


def _facts(typed: str) -> list[str]:
    """A link would lead nowhere in a new store, so only its words are kept."""
    lines = (
        plain(without_marker(line)).replace("[[", "").replace("]]", "")
        for line in typed.split("\n")
    )
    return [line for line in lines if line.strip("-*# ")]


class Adopt(Configure):
    """Copies in the files of a store that a moved project left behind, overwriting nothing."""

    id = "adopt"
    label = "Copy another store here"
    done = ""
    from_: str = ""

    def plan(self, draft: Draft) -> None:
        if not self.from_:
            raise MemdeskError("Name the folder to copy from.", "Use `memdesk add --copy-from`.")
        reader = Folder(Path(self.from_).resolve(), Disk()).reading()
        transaction_of(draft).kind.gather(reader)
        two_hubs = draft.store.kind == "hub" and HUB in draft.files.keys() & reader.files.keys()
        arrived = join_hubs(draft, reader.files, reader.modes) if two_hubs else set()
        for file in reader.files.keys() - draft.taken - arrived:
            draft.put(file, reader.files[file])
            draft.modes[file] = reader.modes[file]
        skipped = [
            file
            for file, data in reader.files.items()
            if draft.files.get(file) != data and file not in arrived
        ]
        if left := [*skipped, *reader.unread]:
            text = f"{counted(len(left), 'file')} not copied, being here already or unreadable"
            draft.note("Left alone", f"{text}: {', '.join(left[:5])}.", Tone.WARNING)
        super().plan(draft)
