"""What a released Memdesk stored must open whole in every later one. Never regenerate `v1`."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path, PurePosixPath

from memdesk.model.store import Store
from memdesk.records.app_dirs import AppDirs
from tests.support import TIDY_HUB, Scratch

V1 = Path(__file__).parent / "v1"


def released_store(source, tmp_path):
    store = Scratch(shutil.copytree(source / "store", tmp_path / "memory"))
    folders = AppDirs.default()
    registry = {"version": 1, "stores": [{"path": str(store.root), "kind": "hub", "project": None}]}
    Scratch(folders.config).write("stores.json", json.dumps(registry))
    records = Scratch(folders.records_of(Store(store.root, "hub"))).root
    with closing(sqlite3.connect(records / "ledger.sqlite")) as db:
        db.executescript((source / "ledger.sql").read_text("utf-8"))
    return store


def test_version_1(tmp_path):
    store = released_store(V1, tmp_path)

    states = {
        name: entry["verification"] for name, entry in store.entries("--today=2026-01-06").items()
    }
    assert (states["deploy.md"], states["MEMORY.md#upcoming-tasks"]) == ("verified", "verified")
    assert store.service.assess().snapshot.policy.owner == "Web"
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
    folder = AppDirs.under(Path("home")).records_of(Store(PurePosixPath("/srv/memory"), "hub"))
    assert folder.as_posix() == "home/state/stores/6f58e4b77d518375"


def test_a_version_1_history_is_migrated_with_its_interrupted_commit_and_every_undo(tmp_path):
    """The first release made these: eight operations, and a kill in the middle of the last."""
    store = released_store(V1 / "history", tmp_path)
    assert store.inbox() == []
    assert store.files().keys() == {"MEMORY.md", "release.md", "retry-policy.md"}
    assert "short-answers" not in store.read("MEMORY.md")
    store.ok("restore", "guess.md")
    for operation in store.log():
        store.ok("undo", operation["id"])
    assert store.files().items() >= Scratch(tmp_path / "tidy").tidy().files().items() - {
        ("MEMORY.md", TIDY_HUB.encode())
    }
    assert set(TIDY_HUB.splitlines()) <= set(store.read("MEMORY.md").splitlines())
