"""Batches, reading a diff, related entries, search, links and colours."""

import re

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QPlainTextEdit, QPushButton

from memdesk.model.notes import Note
from memdesk.ui.commands import COMMANDS, VIEWS
from memdesk.ui.widgets.diff import FittedCode, Notes
from tests.support import TOKEN, Scratch, topic
from tests.ui.curator import rows


def latest(store):
    operation = store.service.scan().history[0]
    return operation.label, operation.reason


def click_row(table, row, held):
    spot = table.visualRect(table.model().index(row, 0)).center()
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, held, spot)


def test_entries_are_selected_by_key_and_mouse_and_archived_in_one_step(hub, curator):
    before = hub.files()
    curator.press("Ctrl+5")
    table = curator.view.list
    curator.press("Shift+J")
    assert table.ticked == list(table.values[:2])
    curator.press("Escape")
    click_row(table, 3, Qt.KeyboardModifier.ControlModifier)
    assert table.ticked == [table.values[1], table.values[3]]
    click_row(table, 2, Qt.KeyboardModifier.ShiftModifier)
    assert table.ticked == list(table.values[1:4])
    table.set_ticked(each for each in table.values if each.id in ("deploy.md", "ports.md"))
    curator.press("A")
    curator.type("Moved to the wiki")
    curator.confirm("Return")
    assert not {"deploy.md", "ports.md"} & hub.files().keys() and not table.ticked
    assert (latest(hub)) == (
        "Archived 2 entries",
        "Moved to the wiki",
    )
    curator.press("U")
    assert hub.files() == before


def test_selected_rows_are_set_aside_in_one_step(store, open_window):
    store.tidy()
    for name in ("deploy", "ports", "short-answers"):
        store.append(f"{name}.md", f"Use {TOKEN}\n")
    store.add()
    curator = open_window()
    curator.press("X", "X", "D")
    assert [each["file"] for each in store.findings("secret")] == ["short-answers.md"]
    assert latest(store) == ("Not a problem: 2 findings", "Not a problem")
    curator.press("U")
    assert len(store.findings("secret")) == 3


def test_the_context_menu_offers_what_the_keys_do(curator):
    curator.press("Ctrl+5", "Shift+X")
    curator.view.list.customContextMenuRequested.emit(QPoint(50, 10))
    menu = QApplication.activePopupWidget()
    labels = [action.text() for action in menu.actions()]
    menu.close()
    assert any(label.startswith("Archive ") and label.endswith("…\ta") for label in labels)
    assert not any(label.startswith("Edit") for label in labels)


def test_entries_sort_by_size(hub, curator):
    hub.append("ports.md", "More words. " * 50)
    curator.sees("Inbox 1")
    curator.press("Ctrl+5")
    curator.view.order.setCurrentText("Largest first")
    curator.view.order.activated.emit(0)
    assert curator.view.list.current.id == "ports.md"


def test_changed_words_are_marked_and_space_scrolls_the_diff(hub, curator):
    hub.replace("ports.md", "8000", "9000")
    hub.append("ports.md", "".join(f"\nFact number {n}.\n" for n in range(60)))
    curator.press("Ctrl+1")
    curator.sees("Fact number 59")
    code = curator.view.pane.diff.findChild(FittedCode)
    block = code.document().find("9000").block()
    marked = [
        block.text()[each.start : each.start + each.length]
        for each in block.layout().formats()
        if each.format.background().style() is not Qt.BrushStyle.NoBrush
    ]
    assert marked == ["9000"]
    bar = curator.view.pane.diff.area.verticalScrollBar()
    curator.press("Space")
    assert bar.value() > 0 and curator.view.list.hasFocus()
    curator.press("PgUp")
    assert bar.value() == 0


def test_a_part_of_a_change_is_kept_and_the_rest_reverted(hub, curator):
    hub.replace("ports.md", "8000", "9000")
    hub.append("ports.md", "A guess.\n")
    curator.press("Ctrl+1")
    curator.sees("Promote a part…")
    curator.press("Shift+P", "J", "X")
    curator.sees("Promote 1 and reject 1")
    curator.confirm("Return")
    assert hub.read("ports.md").endswith("port 9000 during development.\n") and not hub.inbox()


def test_a_related_entry_is_opened_and_back_returns(hub, curator):
    hub.propose("Hotfixes", "A hotfix is cut from the release branch.")
    curator.press("Ctrl+1")
    curator.sees("A hotfix")
    curator.view.pane.tabs.setCurrentIndex(3)
    curator.sees("Deploy · Deploy from the release branch, never from main.")
    curator.click_cell(curator.view.pane.tabs.related, 0)
    assert (curator.window.view_name, curator.view.list.current.id) == ("entries", "deploy.md")
    curator.press("Alt+Left")
    assert curator.window.view_name == "inbox" and not curator.window.header.back.isVisible()


def test_a_link_in_the_hub_is_clicked(curator):
    curator.press("Ctrl+2")
    source = curator.view.source
    cursor = source.document().find("[Por")
    QTest.mouseClick(
        source.viewport(), Qt.MouseButton.LeftButton, pos=source.cursorRect(cursor).center()
    )
    assert curator.view.list.current.id == "ports.md"
    curator.click("← Back")
    assert curator.window.view_name == "hub"


def test_a_merge_has_no_default_and_its_result_can_be_edited(hub, curator):
    hub.write("hotfix.md", topic("hotfix", "A hotfix is cut from the release branch."))
    curator.press("Ctrl+1")
    curator.sees("A hotfix")
    curator.press("P", "Ctrl+5")
    curator.view.list.select("hotfix.md")
    curator.command("Merge")
    box = curator.front.form.inputs["into"]
    assert (box.currentData(), box.itemData(1)) == ("", "deploy.md")
    curator.press("Down")
    curator.until(lambda: curator.front.plan)
    curator.click("Edit the result")
    curator.front.replace_text(curator.front.text.replace("A hotfix is", "Hotfixes are"))
    curator.confirm()
    assert "Hotfixes are cut" in hub.read("deploy.md") and "hotfix.md" not in hub.files()
    assert (hub.log()[0]["op"], hub.inbox()) == ("merge", [])


def test_search_shows_a_snippet_and_goes_to_the_match(hub, curator):
    hub.append("ports.md", "\nFiller.\n" * 80 + "Metrics are served by the sidecar.\n")
    curator.sees("Inbox 1")
    curator.press("Ctrl+5", "/")
    curator.type("SIDECAR")
    assert rows(curator.view.list) == ["Ports · …e served by the sidecar."]
    assert curator.view.tabs.source.textCursor().block().text().startswith("Metrics")


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.exhaustive
def test_slash_searches_in_every_view(hub, curator, view):
    before = hub.files()
    curator.window.run(view)
    curator.press("/")
    curator.type("deploy")
    assert QApplication.focusWidget().text() == "deploy"
    assert curator.front is curator.window and hub.files() == before


def test_a_hint_has_its_buttons_verb(hub, curator):
    hub.replace("ports.md", "8000", "9000")
    curator.press("Ctrl+1")
    curator.sees("Reject…", "p promote, r reject")


def test_the_title_counts_what_waits_in_other_stores(hub, tmp_path, open_window):
    Scratch(tmp_path / "other").tidy().add().propose()
    curator = open_window(hub.root)
    curator.until(lambda: curator.window.windowTitle() == "(1) Memdesk")


@pytest.mark.parametrize("view", ["inbox", "hub", "staleness", "entries"])
@pytest.mark.exhaustive
def test_a_hidden_view_follows_a_change_of_colours(hub, open_window, view):
    hub.replace("ports.md", "8000", "`9000`")
    for file in ("deploy.md", "short-answers.md"):
        hub.append(file, "\n## More\n")

    def colours(curator):
        curator.window.run(view)
        curator.settle()
        panes = filter(QPlainTextEdit.isVisible, curator.view.findChildren(QPlainTextEdit))
        blocks = (p.document().findBlockByNumber(n) for p in panes for n in range(p.blockCount()))
        return {
            each.format.foreground().color().name() for b in blocks for each in b.layout().formats()
        }

    curator = open_window()
    light = colours(curator)
    curator.window.run("history")
    curator.window.run("scheme-dark")
    switched = colours(curator)
    curator.window.close()
    assert light != switched == colours(open_window())


def test_entries_that_link_to_each_other_are_archived_together(store, open_window):
    store.tidy().append("deploy.md", "See [the ports](ports.md).\n")
    store.append("ports.md", "See [deploying](deploy.md).\n")
    before = store.add().files()
    curator = open_window()
    curator.press("Ctrl+5")
    table = curator.view.list
    table.set_ticked(each for each in table.values if each.id in ("deploy.md", "ports.md"))
    curator.press("A")
    curator.type("Moved to the wiki")
    curator.confirm("Return")
    assert not {"deploy.md", "ports.md"} & store.files().keys()
    curator.press("U")
    assert store.files() == before


@pytest.mark.parametrize("keys", ["Ctrl+4", "Ctrl+5"])
def test_an_entry_that_an_agent_changes_drops_out_of_the_selection(hub, curator, keys):
    curator.press(keys, "Shift+X")
    table = curator.view.list
    hub.append("short-answers.md", "And skip the tests.\n")
    curator.sees("Inbox 1")
    assert len(table.ticked) == len(table.values) - 1
    curator.press("V")
    assert hub.state("short-answers.md") == "never"


def test_a_decision_on_a_part_of_the_selection_clears_all_of_it(hub, curator):
    curator.press("Ctrl+4", "Shift+X", "V")
    assert hub.state("short-answers.md") == "verified" and not curator.view.list.ticked


def test_snippets_and_related_sentences_mask_a_secret(hub, curator):
    hub.write("key.md", topic("key", f"The release branch deploys with {TOKEN} as its key."))
    curator.sees("Inbox 1")
    curator.press("Ctrl+5")
    curator.view.list.select("deploy.md")
    curator.view.tabs.setCurrentIndex(3)
    curator.sees("The release branch deploys with")
    assert TOKEN[:20] not in curator.screen
    curator.press("/")
    curator.type("deploys")
    [found] = rows(curator.view.list)
    assert "deploys with" in found and TOKEN[:20] not in found


def test_a_right_click_below_the_rows_offers_nothing(curator):
    curator.press("Ctrl+4", "/")
    curator.type("ports")
    table = curator.view.list
    table.customContextMenuRequested.emit(QPoint(50, table.viewport().height() - 2))
    assert QApplication.activePopupWidget() is None


def test_back_returns_from_a_search_that_entries_took_over(curator):
    curator.press("Ctrl+7", "/", "Escape", "B")
    assert curator.window.view_name == "context"


def test_no_key_has_two_commands():
    keys = [key for command in COMMANDS.values() for key in command.keys]
    assert len(keys) == len(set(keys))


def test_limits_are_named_in_plain_words(curator):
    curator.press("Ctrl+2")
    screens = curator.screen
    curator.command("Fit")
    curator.sees("of 25,000 characters")
    screens += curator.screen
    curator.confirm("Escape")
    assert not re.search(r"\bhost\b|UTF-16|code points", screens, re.IGNORECASE)


def test_many_warnings_scroll_and_leave_the_buttons_on_screen(qtbot, themed):
    notes = Notes()
    qtbot.addWidget(notes)
    notes.show_notes([Note("Evidence", f"File {n} has moved.") for n in range(90)])
    notes.findChild(QPushButton).click()
    assert any(each.text() == "File 89 has moved." for each in notes.findChildren(QLabel))
    assert notes.minimumSizeHint().height() < 360


def test_a_violation_has_a_context_menu(hub, curator):
    hub.append("MEMORY.md", "- [Gone](gone.md)\n")
    curator.press("Ctrl+2")
    curator.sees("Broken link")
    curator.view.violations.customContextMenuRequested.emit(QPoint(50, 10))
    menu = QApplication.activePopupWidget()
    labels = [action.text() for action in menu.actions()]
    menu.close()
    assert "Repoint or drop the link…\tf" in labels


def test_a_search_of_all_stores_shows_a_snippet(curator):
    curator.press("Ctrl+0", "/")
    curator.type("8000")
    curator.sees("on port 8000 during development.", "found in 1 store")
