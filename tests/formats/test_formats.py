"""What a released Memdesk stored must open whole in every later one. Never regenerate a sample."""

import json
import shutil
import sqlite3
import sys
from contextlib import closing
from datetime import date
from pathlib import Path, PurePosixPath

from memdesk.agent_check.own_agent import OwnAgent
from memdesk.hosts.registry import USUAL
from memdesk.model.progress import Progress
from memdesk.model.store import Store
from memdesk.records.app_dirs import AppDirs
from memdesk.records.recalls import RecallLog
from memdesk.records.registry import Registry
from memdesk.transcripts.conversations import Conversations
from memdesk.transcripts.tally import Tally
from memdesk.ui.preferences import Preferences
from tests.support import TIDY_HUB, Scratch, git

V1, V2, V3 = (Path(__file__).parent / name for name in ("v1", "v2", "v3"))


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
    tally = AppDirs.under(Path("home")).tally_of(PurePosixPath("/srv"))
    assert tally.as_posix() == "home/state/transcripts/4e3b0328ec441e1b.json"


def test_a_version_1_history_is_migrated_with_its_interrupted_commit_and_every_undo(tmp_path):
    """The first release made these: eight operations, and a kill in the middle of the last."""
    store = released_store(V1 / "history", tmp_path)
    assert store.inbox() == []
    watched = set() if sys.platform == "linux" else {".memdesk-5390e33933fc3538-0"}  # No leases.
    assert store.files().keys() - watched == {"MEMORY.md", "release.md", "retry-policy.md"}
    assert "short-answers" not in store.read("MEMORY.md")
    store.ok("restore", "guess.md")
    for operation in store.log():
        store.ok("undo", operation["id"])
    assert store.files().items() >= Scratch(tmp_path / "tidy").tidy().files().items() - {
        ("MEMORY.md", TIDY_HUB.encode())
    }
    assert set(TIDY_HUB.splitlines()) <= set(store.read("MEMORY.md").splitlines())


def test_a_version_1_policy_and_baseline_excuse_what_they_did(tmp_path):
    store = Scratch(shutil.copytree(V1 / "settings/store", tmp_path / "memory"))
    policy = store.service.assess().snapshot.policy
    assert (policy.readers, policy.review_days, policy.retention_days) == ("Web team", 400, 30)
    assert [finding["file"] for finding in store.findings("orphan")] == ["stray.md"]
    flags = ("--today=2026-01-06", "--fail-on=warning")
    assert store.run("check", *flags).code == 1
    assert store.run("check", *flags, "--baseline", V1 / "settings/baseline.json").code == 0


def test_version_1_settings(tmp_path):
    folder = shutil.copytree(V1 / "settings", tmp_path / "config")
    [store] = Registry(folder).stores()
    assert (store.root, store.kind, store.trusted_ref) == (Path("/srv/memory"), "hub", "")
    window = Preferences(folder)
    assert list(map(window.get, ("scheme", "notify", "store"))) == ["dark", "on", "hub:/srv/memory"]


def test_version_2_settings_and_recalls():
    [store] = Registry(V2).stores()
    assert (store.trusted_ref, store.shares_reviews) == ("refs/heads/main", True)
    choice, agreed = OwnAgent(V2).read()
    assert (choice.command, choice.seconds, agreed) == (
        ("helper", "--json"),
        60,
        (choice.identity,),
    )
    assert list(RecallLog(V2).recent(date(2026, 1, 6))) == [("5f3a", 2, 1)]


def test_a_version_2_history_with_an_answer_and_lines_that_left_with_a_branch(tmp_path):
    store = released_store(V2, tmp_path)
    git(store.root, "init", "-q")
    git(store.root, "commit", "--allow-empty", "-qm", "Start")
    store.agent_adds("queue")
    assert store.changes() == [("checked", "ports.md")]
    assert [operation["op"] for operation in store.log()] == ["promote", "verify", "promote"]


def test_the_first_receipts_and_stamp_files_still_vouch_for_their_text(store):
    store.tidy()
    git(store.root, "init", "-q")
    store.add("--kind", "hub")
    shutil.copytree(V2 / "store", store.root, dirs_exist_ok=True)
    git(store.root, "add", "-A")
    git(store.root, "commit", "-qm", "Work")
    assert [item["reviewed_by"] for item in store.inbox()] == ["First", "First"]
    assert store.state("MEMORY.md#upcoming-tasks", "--today=2026-01-06") == "verified"


def test_version_3_settings_and_the_reads_and_origins_that_outlast_their_transcript(tmp_path):
    [store] = Registry(V3).stores()
    assert store.reads_transcripts
    host, tally = USUAL.transcripts(), Tally(Path(shutil.copy(V3 / "tally.json", tmp_path)))
    logs = tally.logs(host, [store], Progress())
    known = Conversations(store._replace(root=PurePosixPath("/srv/memory")), host, logs)
    assert known.usage(["ports.md"]).of("ports.md").times == 2
    [origin] = known.origins("day.md", "", whole_file=True)
    assert (origin.session, origin.branch, origin.sources) == ("s1", "refunds", ("WebFetch",))
