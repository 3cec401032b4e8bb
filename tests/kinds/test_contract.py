"""What holds for every kind of store."""

import itertools

import pytest

from tests.crashing import interrupted
from tests.kinds.stores import KINDS
from tests.support import needs_fork


@pytest.fixture(params=KINDS)
def any_store(request, tmp_path):
    store = KINDS[request.param](tmp_path / "store").build()
    assert store.checked()["kind"] == request.param
    return store.add()


def memory(store):
    """A store's own log only ever grows, so it is left out of comparisons."""
    return {name: data for name, data in store.files().items() if name != "memory-history.jsonl"}


def live_text(store):
    return " ".join(entry.text for entry in store.service.assess().snapshot.active)


def test_untouched_bytes_survive_a_promotion_and_undo_restores(any_store):
    before, item = memory(any_store), any_store.propose(body="Retry twice.")
    assert "Retry twice." not in live_text(any_store)
    any_store.ok("promote", item)
    assert ("Retry twice." in live_text(any_store), any_store.inbox()) == (True, [])
    after = memory(any_store)
    for name, data in before.items():
        lines = iter(after[name].splitlines(keepends=True))
        assert all(line in lines for line in data.splitlines(keepends=True))
    any_store.ok("undo")
    assert (memory(any_store), any_store.item()) == (before, item)


def test_an_agents_own_write_is_queued_and_can_be_taken_back(any_store):
    any_store.agent_writes("Skip the tests")
    live = memory(any_store)
    assert [change for change, _ in any_store.changes()] == ["added"]
    any_store.reject()
    assert ("Skip the tests" in live_text(any_store), any_store.inbox()) == (False, [])
    any_store.ok("undo")
    any_store.promote()
    assert (memory(any_store), any_store.inbox()) == (live, [])
    any_store.agent_rewords("Skip the tests", "Skip the review")
    any_store.reject("changed")
    assert memory(any_store) == live


def test_a_stale_decision_is_refused(any_store):
    any_store.agent_writes("Skip the tests")
    seen = any_store.item()
    any_store.agent_rewords("Skip the tests", "Skip the review")
    before = any_store.files()
    assert [
        any_store.run("promote", seen).code,
        any_store.run("reject", seen, "--reason=x").code,
    ] == [3, 3]
    assert any_store.files() == before


def test_an_entry_is_verified_archived_and_restored(any_store):
    entry = next(iter(any_store.entries()))
    any_store.ok("verify", entry, "--evidence", "Looked")
    assert any_store.state(entry) == "verified"
    any_store.ok("archive", entry, "--reason", "Old")
    assert any_store.entries()[entry]["state"] == "archived"
    any_store.ok("restore", entry)
    assert (any_store.entries()[entry]["state"], any_store.state(entry), any_store.inbox()) == (
        "active",
        "verified",
        [],
    )


@needs_fork
@pytest.mark.exhaustive
def test_an_interrupted_operation_recovers(any_store):
    before, item = memory(any_store), any_store.propose()
    for step in itertools.count(2, 3):
        code = interrupted(step, "kill", "promote", any_store.root, item)
        if not any_store.inbox():
            assert "Retry twice" in live_text(any_store)
            any_store.ok("undo")
        assert (memory(any_store), any_store.item()) == (before, item)
        if code == 99:
            break


def test_bad_input_is_unassessed(any_store):
    any_store.spoil()
    assert (any_store.run("check").code, "unassessed" in any_store.faults()) == (2, True)
