import itertools
import json
import os
import sqlite3
import sys
from contextlib import closing

import pytest

from memdesk.storage import commit
from tests.crashing import interrupted
from tests.support import Scratch, posix_only, topic


@posix_only
@pytest.mark.parametrize("how", ["kill", "ENOSPC", "EROFS"])
def test_an_interruption_at_any_step_leaves_the_operation_whole_or_absent(
    tmp_path, how, either_protocol
):
    """The promotion creates one file, changes another and removes a third."""
    if how == "EROFS" and either_protocol == "portable":
        pytest.skip("fails at the same steps as a full disk")
    outcomes = set()
    for step in itertools.count(1):
        store = Scratch(tmp_path / str(step)).tidy().write("cache.pending.md", topic("cache")).add()
        absent, item = store.files(), store.item()
        code = interrupted(step, how, "promote", store.root, item)
        assert code in (99, -9) if how == "kill" else code in (99, 0, 2, 3)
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
    assert outcomes == {0, 1}


@posix_only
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


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database" * 99,
        lambda data: data[:5000],
        lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
    ],
)
def test_a_damaged_database_is_set_aside_and_the_store_still_opens(hub, damage):
    hub.ok("promote", hub.propose())
    path = hub.workspace.records_folder / "ledger.sqlite"
    path.write_bytes(damaged := damage(path.read_bytes()))
    opened = hub.run("inbox")
    assert (opened.code, "damaged" in opened.err) == (0, True)
    assert [aside.read_bytes() for aside in path.parent.glob("ledger.damaged-*")] == [damaged]
    hub.ok("promote", hub.propose("Again"))


def test_records_are_private_and_those_of_a_newer_version_are_left_alone(hub):
    path = hub.workspace.records_folder / "ledger.sqlite"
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
    monkeypatch.setattr(commit, "_LOCK_PATIENCE", 0.05)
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
