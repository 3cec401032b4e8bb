"""Builds the demo: invented stores, and the weeks of work that fill every view."""

from __future__ import annotations

import os
import time
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from jinja2 import Template

from memdesk.agent_check.answers import version_of
from memdesk.assets import asset
from memdesk.editing.intents import Reject
from memdesk.errors import MemdeskError
from memdesk.model.inbox import Proposal
from memdesk.model.store import Store
from memdesk.records.app_dirs import AppDirs
from memdesk.service.store_service import StoreService
from memdesk.service.stores import Stores
from memdesk.setup.demo_conversations import converse
from memdesk.storage.git import ProjectUnreadable, git

_STORES = ("billing-api", "storefront", "ferry-app", "pump-station", "orchard")
_ACTOR = "curator"
_DAY_SECONDS = 86400
_FIRST_COMMIT = {"days_ago": 400, "commit": "Start", "write": {".gitignore": "build/\n"}}


def build_demo(scratch: Path, today: date | None = None) -> Stores:
    """Everything lives under `scratch`, Memdesk's own records included."""
    folders, day = AppDirs.under(scratch / "memdesk"), today or date.today()
    for name in _STORES:
        source = Template(asset(f"demo/{name}.toml.jinja").read_text("utf-8"), trim_blocks=True)
        project = scratch / name
        script = tomllib.loads(
            source.render(
                ago=lambda days: day - timedelta(days), now=int(time.time()), project=project
            )
        )
        store = Store(project / script["root"], script["kind"], project)
        if not any("commit" in step for step in script["steps"]):
            _play(_FIRST_COMMIT, store, Stores(folders))
        for step in script["steps"]:
            _play(step, store, Stores(folders, day - timedelta(step["days_ago"]), _ACTOR))
    return Stores(folders, today, _ACTOR)


def _play(step: Mapping[str, Any], store: Store, stores: Stores) -> None:
    project = store.project or store.root
    seconds = int(time.time() - step["days_ago"] * _DAY_SECONDS - step.get("hours_ago", 0) * 3600)
    for file, text in step.get("write", {}).items():
        (project / file).parent.mkdir(parents=True, exist_ok=True)
        (project / file).write_bytes(text.encode())
        os.utime(project / file, (seconds, seconds))
    for file, old, new in step.get("edit", ()):
        (project / file).write_bytes(
            (project / file).read_bytes().replace(old.encode(), new.encode())
        )
        os.utime(project / file, (seconds, seconds))
    for file in step.get("delete", ()):
        (project / file).unlink()
    if "commit" in step:
        with suppress(ProjectUnreadable):  # With no git, the demo's sources are not followed.
            _commit(project, step["commit"], step["write"], step.get("delete", ()), seconds)
    if step.get("authorize"):
        stores.authorize(store)
    if acts := step.get("acts"):
        service = stores.open(store.root, store.kind)
        named = service.actions.named
        service.apply(
            *(named(a.pop("action"))(entry=a.pop("entry", "")).with_values(a) for a in acts)
        )
    for proposal in step.get("proposals", ()):
        service, reason = stores.open(store.root, store.kind), proposal.pop("rejected", "")
        item = service.propose(Proposal(**proposal))
        if reason:
            service.apply(Reject(item, reason))
    if talk := step.get("conversation"):
        converse(talk, store, stores, seconds)
    if answers := step.get("answers"):
        with suppress(MemdeskError):  # With no git, no evidence can be checked.
            _answer(stores.open(store.root, store.kind), answers)
    if step.get("authorize") or acts:
        stores.open(store.root, store.kind).scan()  # Leaves that day's point on the charts.


def _answer(service: StoreService, answers: Iterable[Mapping[str, Any]]) -> None:
    by_id = service.snapshot().by_id
    given = [{**each, "version": version_of(by_id[each["entry"]])} for each in answers]
    service.agent_checks.take(given, "Claude Code")


def _commit(
    project: Path, message: str, files: Mapping[str, str], deleted: Iterable[str], seconds: int
) -> None:
    """fast-import needs no identity and runs no hook."""

    def data(text: str) -> bytes:
        return b"data %d\n%b\n" % (len(text.encode()), text.encode())

    first = not (project / ".git").exists()
    if first:
        git(project, "init", "--quiet", "--initial-branch=main", "--template=")
    stream = b"commit refs/heads/main\ncommitter Demo <demo@example.invalid> %d +0000\n" % seconds
    stream += data(message) + (b"from refs/heads/main^0\n" if not first else b"")
    for file, text in files.items():
        stream += b"M 644 inline %b\n%b" % (file.encode(), data(text))
    stream += b"".join(b"D %b\n" % file.encode() for file in deleted)
    git(project, "fast-import", "--quiet", stdin=stream)
