import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from memdesk.editing.common import Archive
from memdesk.editing.intents import Promote, Reject, Undo
from memdesk.errors import Refused
from memdesk.model.inbox import Proposal
from tests.support import TIDY_HUB, TOKEN, Scratch, ago, topic


def test_any_operation_can_be_undone_and_later_writes_stay(hub):
    hub.ok("promote", hub.propose("First", type="reference"))
    hub.ok("promote", hub.propose("Second", "Another thing.", "reference"))
    hub.append("MEMORY.md", "- An agent's line.\n")
    hub.ok("undo", "1")
    assert (
        hub.read("MEMORY.md")
        == TIDY_HUB.replace("8000\n", "8000\n- [Second](second.md) — Another thing.\n")
        + "- An agent's line.\n"
    )
    assert hub.changes() == [("added", "MEMORY.md"), ("proposed", "first.md")]
    assert hub.run("undo", "1").code == 3
    hub.ok("undo", "3")
    assert "first.md" in hub.files()


def test_undo_refuses_where_the_same_lines_changed_and_shows_the_old_text(hub):
    hub.do("correct", "ports.md", text="It is 8002.", reason="Moved")
    hub.replace("ports.md", "8002", "8003")
    before, refused = hub.files(), hub.run("undo")
    assert (refused.code, hub.files()) == (3, before)
    assert "listens on port 8000" in refused.err


def state_bytes():
    return b"".join(
        path.read_bytes() for path in Path(os.environ["MEMDESK_HOME"]).rglob("*") if path.is_file()
    )


def test_a_secret_stays_out_of_every_report_and_can_be_purged(hub, tmp_path):
    hub.write(
        "leak.md",
        topic(
            "leak",
            f"Private sentence one. {TOKEN}\n123e4567-e89b-42d3-a456-426614174000 and 9be41c7d0a3f",
        ),
    )
    hub.append("MEMORY.md", f"- [Leak](leak.md) — {TOKEN}\n")
    assert [(f["file"], f["line"]) for f in hub.findings("secret")] == [
        ("MEMORY.md", 12),
        ("leak.md", 7),
    ]
    hub.promote()
    hub.ok("promote", hub.propose())
    hub.ok("archive", "leak.md", "--reason", f"It has {TOKEN}")
    for suffix in ("html", "csv", "json"):
        hub.ok("report", "--include-text", "-o", tmp_path / f"audit.{suffix}")
        assert TOKEN not in (tmp_path / f"audit.{suffix}").read_text("utf-8")
    assert TOKEN not in hub.ok("log") + hub.ok("log", "--format=json") + hub.ok("check")

    assert TOKEN.encode() in state_bytes()
    assert hub.run("purge", "leak.md", stdin="n\n").code == 3
    hub.ok("purge", "leak.md", "--yes")
    assert TOKEN[12:].encode() not in state_bytes() and b"Private sentence" not in state_bytes()
    assert (hub.inbox(), "leak.md" in hub.entries()) == ([], False)
    assert "purged" in hub.run("undo", "3").err
    hub.ok("undo", "2")
    assert hub.read("MEMORY.md") == TIDY_HUB


def test_a_purge_takes_the_entrys_hub_line_and_evidence_too(hub):
    hub.write("pw.md", topic("pw")).append("MEMORY.md", "- [Pw](pw.md) — it is hunter3zebra\n")
    hub.promote()
    hub.ok("verify", "pw.md", "--evidence=Tried hunter2zebra")
    hub.ok("archive", "pw.md", "--reason=Leaked")
    hub.ok("purge", "pw.md", "--yes")
    assert b"zebra" not in state_bytes() and "Leaked" in hub.ok("log")


def test_purging_a_rejected_proposal_and_a_redacted_live_entry(store):
    store.tidy().append("ports.md", f"Use {TOKEN}\n")
    store.add().ok(
        "reject",
        store.propose("Key", f"Another private sentence, {TOKEN[::-1]}"),
        "--reason",
        "Secret",
    )
    assert "may still be in ports.md" in store.ok("purge", "ports.md", "--yes")
    store.ok("fix", "--rule", "secret")
    for entry in ("ports.md", "key.md"):
        store.ok("purge", entry, "--yes")
    assert not any(
        text.encode() in state_bytes() for text in (TOKEN, TOKEN[::-1], "Another private")
    )
    assert store.inbox() == []
    store.append("ports.md", "Later.\n")
    store.reject()
    assert store.read("ports.md").endswith("Use [redacted]\n")


def test_retention_lists_old_rejected_text(store):
    store.tidy().add("--retention-days", "30").ok("reject", store.propose(), "--reason", "No")
    due = [
        [f["rule"] for f in store.checked("--today", ago(-days))["findings"]] for days in (20, 40)
    ]
    assert due == [[], ["retention-due"]]


class NothingIsLost(RuleBasedStateMachine):
    """Agents edit, a curator decides and undoes, and Memdesk restarts, in any order."""

    def __init__(self):
        super().__init__()
        self.folder = TemporaryDirectory()
        self.store = Scratch(Path(self.folder.name)).tidy().add()
        self.service, self.count = self.store.service, 0
        self.texts = {"release branch", "port 8000"}

    def teardown(self):
        shutil.rmtree(os.environ["MEMDESK_HOME"])
        self.folder.cleanup()

    def fresh(self):
        self.count += 1
        self.texts.add(text := f"unique{self.count}x")
        return text

    def attempt(self, intent):
        before = self.store.files()
        try:
            self.service.apply(intent)
        except Refused:
            assert self.store.files() == before

    def pick(self, data, values):
        return values[data % len(values)]

    @rule()
    def agent_adds_a_topic(self):
        self.store.agent_adds(f"t{self.count}", self.fresh())

    @rule(n=st.integers(0, 99))
    def agent_appends(self, n):
        self.store.append(self.pick(n, sorted(self.store.files())), f"- {self.fresh()}\n")

    @rule(n=st.integers(0, 99))
    def agent_deletes_a_line(self, n):
        lines = self.store.read("MEMORY.md").splitlines(keepends=True) or [""]
        gone = lines.pop(n % len(lines))
        # What an agent wrote and removed between two reviews was never ours to keep.
        self.texts -= {text for text in self.texts if text in gone and "unique" in text}
        self.store.write("MEMORY.md", "".join(lines))

    @rule()
    def agent_proposes(self):
        self.service.propose(Proposal(f"Idea {self.count}", body=self.fresh()))

    @precondition(lambda self: self.service.scan().items)
    @rule(n=st.integers(0, 99), keep=st.booleans())
    def curator_decides(self, n, keep):
        item = self.pick(n, self.service.scan().items)
        self.attempt(Promote(item.id) if keep else Reject(item.id, "No"))
        assert item.id not in [each.id for each in self.service.scan().items]

    @precondition(lambda self: self.service.scan().snapshot.active)
    @rule(n=st.integers(0, 99))
    def curator_archives(self, n):
        self.attempt(
            Archive(entry=self.pick(n, self.service.scan().snapshot.active).id, reason="Old")
        )

    @precondition(lambda self: self.service.scan().history)
    @rule(n=st.integers(0, 99))
    def curator_undoes(self, n):
        self.attempt(Undo(self.pick(n, self.service.scan().history).id))

    @rule()
    def restart(self):
        self.service = self.store.service

    @invariant()
    def every_text_can_be_reached(self):
        scan = self.service.scan()
        edits = [edit for operation in scan.history for edit in self.service.edits_of(operation.id)]
        reachable = [
            *self.store.files().values(),
            *(side or b"" for edit in edits for side in (edit.before, edit.after)),
        ]
        reachable += [p.old or b"" for item in scan.items for p in item.patches] + [
            item.text.encode() for item in scan.items
        ]
        assert [
            text for text in self.texts if not any(text.encode() in data for data in reachable)
        ] == []


TestNothingIsLost = pytest.mark.exhaustive(NothingIsLost.TestCase)
TestNothingIsLost.settings = settings(max_examples=20, stateful_step_count=20)
