"""What a released Memdesk stored must open whole in every later one. Never regenerate `v1`."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path, PurePosixPath

from memdesk.model.store import Store
from memdesk.workspace.folders import Folders
from tests.support import Scratch

V1 = Path(__file__).parent / "v1"


def test_version_1(tmp_path):
    store, folders = Scratch(shutil.copytree(V1 / "store", tmp_path / "memory")), Folders.default()
    registry = {"version": 1, "stores": [{"path": str(store.root), "kind": "hub", "project": None}]}
    Scratch(folders.config).write("stores.json", json.dumps(registry))
    records = Scratch(folders.records_of(Store(store.root, "hub"))).root
    with closing(sqlite3.connect(records / "ledger.sqlite")) as db:
        db.executescript((V1 / "ledger.sql").read_text("utf-8"))

    states = {
        name: entry["verification"] for name, entry in store.entries("--today=2026-01-06").items()
    }
    assert (states["deploy.md"], states["MEMORY.md#upcoming-tasks"]) == ("verified", "verified")
    assert store.workspace.assess().snapshot.policy.owner == "Web"
    assert [operation["op"] for operation in store.log()] == [
        "edit",
        "archive",
        "verify",
        "verify",
        "settings",
    ]
    assert store.changes() == [("conflict", "ports.md"), ("proposed", "retry-policy.md")]
    store.promote("conflict")
    store.promote("proposed")
    store.ok("restore", "short-answers.md")
    store.ok("undo", "2")
    assert "9000" in store.read("ports.md") and "verified" not in store.read("deploy.md")
    assert store.inbox() == []


def test_a_stores_records_stay_where_they_were():
    folder = Folders.under(Path("home")).records_of(Store(PurePosixPath("/srv/memory"), "hub"))
    assert folder.as_posix() == "home/state/stores/6f58e4b77d518375"
