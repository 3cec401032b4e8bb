import itertools
import json
import os
import sqlite3
import sys
from contextlib import closing

import pytest

from memdesk.records.database import Database
from memdesk.storage import disk
from memdesk.writer import displaced, writer
from tests.crashing import interrupted
from tests.support import Scratch, needs_fork, topic
from tests.writer.stress import remove_ours


@pytest.fixture(autouse=True)
def no_agent_to_wait_for(monkeypatch):
    monkeypatch.setattr(writer, "_GRACE_SECONDS", 0)
    monkeypatch.setattr(displaced, "KEPT_SECONDS", 0)
    monkeypatch.setattr(disk, "_STILL_SECONDS", 0)


@needs_fork
@pytest.mark.parametrize(
    ("how", "apart"),
    [
        *((how, False) for how in ("kill", "ENOSPC", "clean")),
        *((how, True) for how in ("kill", "EROFS", "clean", "kill and clean")),
    ],
)
@pytest.mark.parametrize("any_protocol", ["Linux", "fallback"], indirect=True)
@pytest.mark.exhaustive
def test_an_interruption_at_any_step_leaves_the_operation_whole_or_absent(
    tmp_path, how, apart, any_protocol, request
):
    """The promotion creates one file, changes another and removes a third."""
    if apart:
        request.getfixturevalue("state_elsewhere")
    outcomes = set()
    for step in itertools.count(1):
        store = Scratch(tmp_path / str(step)).tidy().write("cache.pending.md", topic("cache")).add()
        absent, item = store.files(), store.item()
        code = interrupted(step, how.split()[0], "promote", store.root, item)
        assert code in {"kill": (99, -9), "clean": (99, 0)}.get(how.split()[0], (99, 0, 2, 3))
        assert "# Shop" in store.read("MEMORY.md")  # An agent may start before any recovery.
        if how == "kill and clean":
            remove_ours(store.root)
        waiting, done = store.changes(), len(store.log())
        if done:
            assert store.files().keys() == absent.keys() - {"cache.pending.md"} | {"cache.md"}
            assert (
                waiting,
                store.read("MEMORY.md").count("(cache.md)"),
                store.read("cache.md"),
            ) == ([], 1, topic("cache"))
            assert code != 3
            store.ok("undo")
        assert (store.files(), store.item()) == (absent, item)
        outcomes.add(done)
        if code == 99:
            break
    assert outcomes == ({1} if how == "clean" else {0, 1})


@needs_fork
def test_a_staged_file_that_is_emptied_never_becomes_the_live_file(
    tmp_path, monkeypatch, state_elsewhere
):
    hub = Scratch(tmp_path / "memory").tidy().add()
    item, advance = hub.propose(), Database.advance

    def spoil(database, *arguments):
        for path in hub.root.glob(".memdesk-*"):
            path.write_bytes(b"")
        advance(database, *arguments)

    monkeypatch.setattr(Database, "advance", spoil)
    hub.ok("promote", item)
    assert "Retry twice" in hub.read("retry-policy.md") and hub.inbox() == []


@needs_fork
def test_what_git_stash_brings_back_after_a_crash_is_cleared(tmp_path, state_elsewhere):
    for step in itertools.count(1, 3):
        store = Scratch(tmp_path / str(step)).tidy().add()
        code = interrupted(step, "kill", "archive", store.root, "deploy.md", "--reason=Old")
        stashed = {name: data for name, data in store.files().items() if ".memdesk" in name}
        remove_ours(store.root)
        assert store.inbox() == []
        for name, data in stashed.items():
            store.write(name, data)
        store.ok("promote", store.propose())
        assert not [name for name in store.files() if ".memdesk" in name]
        if code == 99:
            break


@needs_fork
def test_the_next_write_recovers_by_itself_and_keeps_an_append_made_meanwhile(tmp_path):
    for step in itertools.count(1, 2):
        store = Scratch(tmp_path / str(step)).tidy().add()
        first, second = store.propose("First"), store.propose("Second", "Another.")
        code = interrupted(step, "kill", "promote", store.root, first)
        store.append("MEMORY.md", "- Meanwhile.\n")
        store.ok("promote", second)
        hub = store.read("MEMORY.md")
        assert (hub.count("- Meanwhile.\n"), hub.count("(first.md)")) == (
            1,
            int("first.md" in store.files()),
        )
        assert not [name for name in store.files() if name.startswith(".memdesk")]
        if code == 99:
            break


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() == 0, reason="root can write anywhere")
def test_a_folder_that_is_really_read_only(hub):
    item, before = hub.propose(), hub.files()
    hub.root.chmod(0o555)
    refused = hub.run("promote", item)
    hub.root.chmod(0o755)
    assert (refused.code, "writable" in refused.err, hub.files()) == (3, True, before)


def test_records_are_private_and_those_of_a_newer_version_are_left_alone(hub):
    path = hub.service.records_folder / "ledger.sqlite"
    assert sys.platform == "win32" or path.stat().st_mode & 0o777 == 0o600
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    before, refused = path.read_bytes(), hub.run("inbox")
    assert (refused.code, "newer Memdesk" in refused.err, path.read_bytes()) == (2, True, before)


@pytest.mark.parametrize(
    "content",
    ["", "999999999", json.dumps({"pid": 999_999_999, "token": "another", "user": "other"})],
)
def test_a_lock_that_is_not_provably_ours_is_removed_only_by_a_person(hub, content, monkeypatch):
    monkeypatch.setattr(writer, "_LOCK_TIMEOUT", 0.05)
    item = hub.write(".memdesk.lock", content).propose()
    os.utime(hub.root / ".memdesk.lock", (0, os.path.getmtime(hub.root) - 7200))
    assert (hub.run("promote", item).code, hub.read(".memdesk.lock")) == (3, content)
    assert "2 h ago" in hub.findings("stale-lock")[0]["message"]
    assert hub.run("unlock").code == 3
    hub.ok("unlock", stdin="y\n")
    hub.ok("promote", item)


def test_the_hosts_lock_is_reported_and_never_touched(hub):
    lock = hub.write(".consolidate-lock", "999999999\n").root / ".consolidate-lock"
    before = lock.stat()
    assert "just now by process 999999999" in hub.findings("stale-lock")[0]["message"]
    hub.ok("promote", hub.propose())
    hub.ok("unlock", "--yes")
    assert (lock.stat().st_mtime_ns, lock.stat().st_ino) == (before.st_mtime_ns, before.st_ino)
