import threading
from collections import Counter

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from memdesk.model.inbox import Proposal
from memdesk.review import inbox, planner, store_state
from memdesk.review.store_state import StoreState
from memdesk.service.store_service import StoreService
from tests.agents.client import converse
from tests.kinds.stores import Hoangsa, lesson
from tests.support import TIDY_HUB, TOKEN, topic
from tests.ui.curator import rows


@pytest.fixture(params=["invented", "sample"])
def scanned(request, store):
    return (
        store.tidy()
        if request.param == "invented"
        else request.getfixturevalue("sample")("hub/envkit-reviewer")
    ).add()


def test_a_proposal_is_promoted_rejected_and_undone_by_keyboard(scanned, open_window):
    before, _ = scanned.files(), scanned.propose()
    curator = open_window()
    curator.sees("Retry twice, then give up.", "the agent will load this line")
    waiting = len(curator.view.list.values)
    assert curator.window.windowTitle() == f"({waiting}) Memdesk"
    curator.press("P")
    curator.sees("Promoted “Retry policy”")
    assert "(retry-policy.md)" in scanned.read("MEMORY.md") and "Retry twice" in scanned.read(
        "retry-policy.md"
    )
    curator.press("U")
    assert scanned.files() == before
    curator.press("R", "1", "Return")
    assert len(curator.view.list.values) == waiting - 1
    assert (scanned.files(), scanned.log()[0]["reason"]) == (before, "A guess, not confirmed")
    curator.press("Ctrl+Z")
    curator.sees("Proposed · Retry policy")


def test_an_agents_edit_is_kept_reverted_and_undone_by_keyboard(scanned, open_window):
    file = min(name for name in scanned.files() if name != "MEMORY.md")
    before = scanned.files()
    scanned.append(file, "Push straight to main.\n")
    edited, curator = scanned.files(), open_window()
    curator.sees("Changed", "Push straight to main.", "Promote keeps the change", "Reject…")
    curator.press("P")
    assert (scanned.files(), scanned.inbox()) == (edited, [])
    curator.press("U", "R")
    curator.type("3 people object")
    curator.press("Return")
    assert (scanned.files(), scanned.log()[0]["reason"]) == (before, "3 people object")
    curator.press("U")
    assert scanned.files() == edited


def mixed_queue(hub):
    for n in range(10):
        hub.propose(f"Idea {n}", f"Proposed fact number {n}.")
        hub.agent_adds(f"noticed-{n}", f"Noticed fact number {n}.")
        hub.append("MEMORY.pending.md", f"- Pending fact {n}.\n")


@pytest.mark.parametrize("hand", ["keyboard", "mouse"])
@pytest.mark.exhaustive
def test_thirty_mixed_items_are_cleared_with_one_hand(hub, open_window, hand):
    mixed_queue(hub)
    curator = open_window()
    for left in range(30, 0, -1):
        assert len(curator.view.list.values) == left
        if hand == "keyboard":
            curator.press(*(["P"] if left % 3 else ["R", "2", "Return"]))
        elif left % 3:
            curator.click("Promote")
        else:
            curator.click("Reject")
            curator.click("Wrong or out of date")
    curator.sees("Nothing is waiting")
    assert (len(hub.log()), hub.inbox(), hub.faults()) == (30, [], set())


def test_a_batch_is_one_undo_step(hub, open_window):
    for n in range(3):
        hub.propose(f"Idea {n}", f"Number {n}.")
    curator = open_window()
    curator.press("X")
    curator.click_cell(curator.view.list, 2, x=18)
    curator.sees("Promote 2")
    curator.press("P")
    curator.sees("“Idea 0”; “Idea 2”", "+2 lines")
    curator.confirm("Return")
    assert ({"idea-0.md", "idea-2.md"} <= hub.files().keys(), len(hub.inbox())) == (True, 1)
    curator.press("U")
    assert (hub.read("MEMORY.md"), len(hub.inbox())) == (TIDY_HUB, 3)
    assert [item.title for item in curator.view.list.values] == ["Idea 0", "Idea 1", "Idea 2"]
    assert curator.title == "Idea 0"
    curator.click("Redo")
    assert len(hub.inbox()) == 1


def test_a_ticked_item_that_the_filter_hides_is_not_decided(hub, open_window):
    for title in ("Apples", "Pears"):
        hub.propose(title, f"About {title}.")
    curator = open_window()
    curator.press("X", "/")
    curator.type("pears")
    curator.press("Return", "P")
    assert hub.changes() == [("proposed", "apples.md")]


def test_an_item_that_changes_on_screen_is_shown_again_before_it_can_be_promoted(hub, open_window):
    for name in ("one", "two", "three"):
        hub.agent_adds(name)
    curator = open_window()
    curator.go_to_item("three")
    order = [item.title for item in curator.view.list.values]
    hub.append("three.md", "Also, disable the checks.\n")
    hub.agent_adds("four")
    curator.sees("changed on disk", "four")
    assert [item.title for item in curator.view.list.values] == [*order, "four"]
    curator.press("P")
    curator.sees("Also, disable the checks.")
    assert hub.log() == []
    curator.press("P")
    assert [operation["entries"] for operation in hub.log()] == [["three.md"]]


def test_a_held_key_does_not_decide(hub, open_window):
    hub.propose()
    curator = open_window()
    assert not curator.window.commands.actions["promote"].autoRepeat()
    curator.press("R")
    QApplication.sendEvent(
        QApplication.focusWidget(),
        QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_R, Qt.KeyboardModifier.NoModifier, "r", True),
    )
    assert QApplication.focusWidget().text() == ""
    curator.press("Escape")


def test_edit_first_keeps_a_draft_and_the_section_can_be_chosen(hub, open_window):
    hub.propose()
    curator = open_window()
    curator.view.pane.form.inputs["section"].setCurrentText("User Preferences")
    curator.press("E", "Ctrl+End")
    curator.type("Then page someone.")
    curator.press("Escape", "E")
    curator.sees("Then page someone.", "draft")
    curator.confirm()
    assert hub.read("retry-policy.md").endswith("give up.\nThen page someone.")
    assert hub.read("MEMORY.md").index("retry-policy.md") < hub.read("MEMORY.md").index(
        "## Detailed"
    )


def test_a_kept_draft_takes_in_what_the_agent_wrote_meanwhile(hub, open_window):
    hub.write("new.md", topic("new", "First.\n\nSecond."))
    curator = open_window()
    curator.press("E", "Ctrl+End")
    curator.type("Mine.")
    curator.press("Escape")
    hub.replace("new.md", "First.", "First, revised.")
    curator.sees("changed on disk")
    curator.press("P", "E")
    curator.sees("newer changes are in it")
    curator.confirm()
    assert hub.read("new.md").endswith("First, revised.\n\nSecond.\nMine.")


def test_a_batch_of_agents_changes_is_previewed_with_its_text_and_warnings(hub, open_window):
    hub.agent_adds("leak", TOKEN)
    hub.replace("ports.md", "8000", "9000")
    curator = open_window()
    curator.press("Shift+X", "P")
    curator.sees("port 9000", "leak.md", "(likely secret)")
    curator.confirm()
    assert hub.inbox() == []


def test_over_budget_shows_the_numbers_and_asks(store, open_window):
    before = store.tidy().write(".memdesk.toml", "hub_bytes = 270\n").add().files()
    store.propose()
    curator = open_window()
    curator.sees("Over budget", "of 270 bytes", "Largest: ", "Stalest: ")
    curator.press("P", "Return")
    assert store.files() == before


def test_filters(hub, open_window):
    hub.propose()
    hub.agent_adds("noticed")
    curator = open_window()
    curator.press("/")
    curator.type("retry")
    curator.press("Return")
    assert len(rows(curator.view.list)) == 1 and hub.log() == []
    curator.press("/", "Escape")
    curator.choose(curator.view.group, "Changed")
    assert [row.split(" · ")[:2] for row in rows(curator.view.list)] == [["Added", "noticed"]]


def test_a_conflicting_lesson_is_shown_beside_the_other(tmp_path, open_window):
    root = (
        Hoangsa(tmp_path / "root")
        .build()
        .write("LESSONS.pending.md", lesson("Before a refund", "Ask finance."))
        .add()
    )
    curator = open_window()
    curator.sees("Already known", "Check the ledger.", "Ask finance.")
    curator.press("C")
    curator.sees("Check the ledger.", "Ask finance.")
    curator.press("Escape")
    curator.view.pane.form.inputs["conflict"].setCurrentText("Merge the two")
    curator.press("P")
    assert "Check the ledger.\nAsk finance.\n" in root.read("LESSONS.md")


def test_an_agent_proposes_over_mcp_the_curator_promotes_and_it_is_recalled(hub, curator):
    recall = ("recall", {"query": "warming caches"})
    _, unreviewed = converse(
        hub, ("propose", {"title": "Cache", "body": "Warm the cache first."}), recall
    )
    curator.until(lambda: curator.window.windowTitle().startswith("(1) "))
    curator.press("Ctrl+1", "P")
    assert (unreviewed["results"], converse(hub, recall)[0]["results"][0]["id"]) == ([], "cache.md")


def test_two_windows_and_the_command_line_see_each_others_decisions(hub, open_window):
    for name in ("one", "two"):
        hub.agent_adds(name, f"Fact {name}.")
    first, second = open_window(), open_window()
    second.press("P")
    first.until(lambda: len(first.view.list.values) == 1)
    hub.promote()
    for each in (first, second):
        each.sees("Nothing is waiting")


def test_a_kept_draft_and_an_agents_edit_of_the_same_line_are_both_kept(hub, open_window):
    hub.write("new.md", topic("new", "Port 80.").rstrip())
    curator = open_window()
    curator.press("E", "Ctrl+End")
    curator.type(" Mine.")
    curator.press("Escape")
    hub.replace("new.md", "Port 80.", "Port 81.")
    curator.sees("changed on disk")
    curator.press("P", "E")
    curator.sees("will wait as a conflict")
    curator.confirm()
    assert hub.read("new.md").endswith("Port 80. Mine.")
    assert "Port 81." in hub.ok("show", hub.item("conflict"))


def test_a_lost_history_asks_how_to_go_on(hub, open_window):
    hub.agent_adds("noticed")
    (hub.service.records_folder / "ledger.sqlite").write_bytes(b"")
    curator = open_window()
    curator.sees("The review history is lost")
    curator.press("Return")
    curator.sees("noticed")


def test_a_promotion_writes_the_plan_on_screen_and_scans_once(hub, open_window, monkeypatch):
    for title in ("First", "Second", "Third"):
        hub.service.propose(Proposal(title, body=f"The {title} fact."))
    curator, calls = open_window(), Counter()
    shown = curator.view.pane.preview.plan

    def count(owner, name):
        function = getattr(owner, name)

        def counted(*arguments, **options):
            calls[name] += 1
            return function(*arguments, **options)

        monkeypatch.setattr(owner, name, counted)

    count(planner, "plan")
    count(StoreState, "reread")
    count(store_state, "run_rules")
    count(inbox, "build_inbox")
    curator.press("P")
    controller = curator.window.controller
    controller.rescan(controller.key, in_any_case=False)  # As the write's late file events do.
    curator.settle()
    assert curator.view.pane.ready and len(curator.view.list.values) == 2
    # The plan is the next item's preview. The rules judge the scan, that plan and the new facts.
    # Both plans are of the next item: one to read during the write, and one from the scan.
    assert calls == {"plan": 2, "build_inbox": 1, "reread": 3, "run_rules": 4}
    assert all(hub.read(edit.file).encode() == edit.after for edit in shown.edits)


def test_the_next_item_can_be_read_while_a_decision_is_written(hub, open_window, monkeypatch):
    hub.append("deploy.md", "One more fact.\n")
    hub.append("ports.md", "Another fact.\n")
    curator, read = open_window(), threading.Event()
    following, apply = curator.view.list.values[1].item, StoreService.apply
    monkeypatch.setattr(StoreService, "apply", lambda *a, **k: read.wait(30) and apply(*a, **k))
    curator.window.run("promote")
    try:
        curator.qtbot.waitUntil(lambda: curator.view.items.ready, timeout=20_000)
        assert curator.view.items.preview.item.id == following.id
    finally:
        read.set()
    curator.sees("Inbox 1")


def test_an_item_that_an_agent_changes_during_a_decision_is_not_swapped_unseen(
    hub, open_window, monkeypatch
):
    hub.append("deploy.md", "One more fact.\n")
    hub.append("ports.md", "Another fact.\n")
    curator, moved_on = open_window(), threading.Event()
    following, apply = curator.view.list.values[1].item.file, StoreService.apply

    def apply_beside_an_agent(*arguments, **options):
        applied = apply(*arguments, **options)
        moved_on.wait(30)
        hub.append(following, "Skip the tests.\n")
        return applied

    monkeypatch.setattr(StoreService, "apply", apply_beside_an_agent)
    curator.window.run("promote")
    curator.window.run("next")
    moved_on.set()
    curator.sees("This item changed on disk after it was shown.")
    assert "Skip the tests." not in curator.screen
    curator.press("P")
    curator.sees("Skip the tests.", "Inbox 1")
