"""Plans a store's set-up: its first hub, its policy and its connections to agents."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path

from memdesk.assets import asset
from memdesk.config.policy import edit_policy
from memdesk.errors import MemdeskError, Refused
from memdesk.hosts.claude_code import settings as host_settings
from memdesk.kinds.hub.outline import HUB
from memdesk.markdown.links import plain
from memdesk.model.entries import Snapshot
from memdesk.model.intents import Act, Field
from memdesk.model.notes import Tone
from memdesk.model.store import POLICY_FILE, Dismissal
from memdesk.operations.transaction import Transaction
from memdesk.storage.disk import Disk
from memdesk.storage.folder import Folder
from memdesk.text.names import counted, one_line

OTHER_VALUES = ("hook", "gate", "mcp", "name", "mission", "preferences", "from")
_NUMBERS = ("review_days", "retention_days")


def form(snapshot: Snapshot, act: Act) -> Iterator[Field]:
    policy = snapshot.policy
    yield Field("owner", "Owner", default=policy.owner, hint="Who answers for this memory")
    yield Field("readers", "Readers", default=policy.readers, hint="Who may read it")
    yield Field("review_days", "Review every (days)", default=str(policy.review_days))
    retention = str(policy.retention_days or "")
    yield Field("retention_days", "Keep rejected text (days)", default=retention, hint="For ever")


def configure(transaction: Transaction, act: Act) -> None:
    """Write only what differs from the policy in force, so that defaults leave no file."""
    wanted: dict[str, str | int] = {key: act.values[key] for key in ("owner", "readers")}
    for key in _NUMBERS:
        text, least = act.values[key] or "0", key == "review_days"
        if not text.isdecimal() or int(text) < least:
            raise MemdeskError(f"{key} must be a whole number of days, {int(least)} or more.")
        wanted[key] = int(text)
    if changed := {
        key: value for key, value in wanted.items() if getattr(transaction.policy, key) != value
    }:
        change_policy(transaction, changed)
    host_settings.connect(transaction, act.values)


def change_policy(
    transaction: Transaction,
    settings: Mapping[str, str | int],
    dismiss: Dismissal | None = None,
    recall: str = "",
) -> None:
    if transaction.state.policy_waits:
        raise Refused("A change to the policy is waiting in the Inbox.", "Decide on that first.")
    if mistake := transaction.state.policy_mistake:
        raise Refused(mistake.problem, mistake.advice)
    transaction.write(
        POLICY_FILE, edit_policy(transaction.text(POLICY_FILE), settings, dismiss, recall)
    )


def create(transaction: Transaction, act: Act) -> None:
    """A hub with the lasting sections first, holding only what the person typed."""
    from jinja2 import Template

    if HUB in transaction.taken:
        raise Refused(f"{HUB} exists already, and is left alone.", "Use `memdesk add` for it.")

    def facts(key: str) -> list[str]:
        # A link would lead nowhere in a new store, so only its words are kept.
        lines = (
            plain(line).replace("[[", "").replace("]]", "")
            for line in act.values.get(key, "").split("\n")
        )
        return [line.lstrip("-*# ") for line in lines if line.strip("-*# ")]

    if any(len(line) > transaction.policy.bullet_codepoints for line in facts("preferences")):
        raise MemdeskError(
            "A preference is longer than a hub bullet may be.", "Shorten it or split it."
        )
    template = Template(
        asset("templates/MEMORY.md.jinja").read_text("utf-8"),
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    name = one_line(plain(act.values.get("name", ""))) or transaction.state.store.plain_name
    transaction.write(
        HUB, template.render(name=name, mission=facts("mission"), preferences=facts("preferences"))
    )
    configure(transaction, act)


def adopt(transaction: Transaction, act: Act) -> None:
    """Copy a stranded store's files in. The old folder stays, and nothing here is overwritten."""
    if not act.values.get("from"):
        raise MemdeskError("Name the folder to copy from.", "Use `memdesk add --copy-from`.")
    reading = Folder(Path(act.values["from"]).resolve(), Disk()).reading()
    transaction.kind.gather(reading)
    for file, data in reading.files.items():
        if file not in transaction.taken:
            transaction.put(file, data)
            transaction.modes[file] = reading.modes[file]
    skipped = [file for file, data in reading.files.items() if transaction.files.get(file) != data]
    if left := [*skipped, *reading.unread]:
        text = (
            f"{counted(len(left), 'file')} not copied, being here already or unreadable: "
            f"{', '.join(left[:5])}."
        )
        transaction.note("Left alone", text, Tone.WARNING)
    configure(transaction, act)
