import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QTableView,
    QWidget,
)

from memdesk.setup.demo import build_demo
from memdesk.ui import theme
from memdesk.ui.commands import COMMANDS, VIEWS
from memdesk.ui.dialogs.messages import tell
from tests.support import HUB_SAMPLES, TOKEN, Scratch, ago, git, needs_sh, topic
from tests.ui.curator import rows

FULL = "## Recent work\n" + "".join(
    f"- {ago(300 - n)} step {n} {'word ' * 60 * (n in (4, 149))}\n" for n in range(237)
)


@needs_sh
def test_a_violation_opens_at_its_line_in_the_curators_own_editor(
    store, open_window, tmp_path, monkeypatch
):
    editor, asked = tmp_path / "code", tmp_path / "asked"
    editor.write_text(f'#!/bin/sh\necho "$@" > "{asked}"\n')
    editor.chmod(0o755)
    monkeypatch.setenv("VISUAL", str(editor))
    store.write("MEMORY.md", FULL).add()
    curator = open_window()
    curator.press("Ctrl+2")
    curator.sees("Line 6 | Bullet too long")
    curator.press("J", "J", "O")
    curator.until(lambda: asked.exists() and asked.read_text())
    assert asked.read_text() == f"--goto {store.root / 'MEMORY.md'}:151\n"


def test_the_hub_marks_the_cut_jumps_to_violations_and_fits(store, open_window):
    store.write("MEMORY.md", FULL).add()
    curator = open_window()
    curator.press("Ctrl+2")
    curator.sees(
        "38 over, from line 201",
        "The agent stops reading here. 38 lines below are not loaded.",
        "Line 6 | Bullet too long",
    )
    curator.press("J", "J")
    assert curator.view.source.textCursor().block().text() == FULL.splitlines()[150]
    assert curator.view.source.line_number == 151
    curator.click("Fit to budget")
    curator.sees("line limit: 238 → ", "at most two links")
    assert store.read("MEMORY.md") == FULL
    curator.confirm()
    assert not store.faults() & {"over-budget", "near-budget"}
    curator.press("U")
    assert store.files() == {"MEMORY.md": FULL.encode()}


def test_findings_are_fixed_and_dismissed(store, open_window):
    store.tidy().write("stray.md", topic("stray")).append(
        "MEMORY.md", "- See [this](gone.md) too.\n"
    )
    store.add()
    curator = open_window()
    curator.sees("Broken link", "sent to a file", "gone.md does not exist")
    curator.press("F")
    curator.confirm()
    assert store.read("MEMORY.md").endswith("- See this too.\n")
    curator.press("D")
    curator.sees("Nothing is waiting")
    assert store.findings() == []


def test_a_stale_lock_is_removed_and_a_secret_purged_after_asking(hub, curator):
    hub.write(".memdesk.lock", "999999999")
    curator.sees("process 999999999, which is gone")
    curator.press("F")
    curator.click("Remove the lock")
    assert ".memdesk.lock" not in hub.files()
    hub.propose("Key", TOKEN)
    curator.sees("Likely secret")
    curator.command("purge")
    curator.click("Purge")
    assert TOKEN.encode() not in (hub.service.records_folder / "ledger.sqlite").read_bytes()


def test_the_staleness_queue_is_worked_by_keyboard(tmp_path, open_window):
    project = Scratch(tmp_path / "project").write("app/limits.py", "LIMIT = 300\n")
    git(project.root, "init", "-q")
    git(project.root, "add", "-A")
    git(project.root, "commit", "-qm", "Start", days_ago=50)
    store = Scratch(project.root / "memory").tidy()
    claims = "`app/limits.py` sets `LIMIT = 300`."
    store.write("ports.md", topic("ports", claims, more=f"last_verified: {ago(20)}\n"))
    store.write("deploy.md", topic("deploy", more=f"last_verified: {ago(200)}\n")).add()
    git(project.root, "add", "-A")
    git(project.root, "commit", "-qm", "Remember", days_ago=20)
    git(project.write("app/limits.py", "LIMIT = 60\n").root, "commit", "-qam", "Lower the limit")
    curator = open_window()
    curator.press("Ctrl+4")
    curator.sees("Check: 2", "Lower the limit", "Use “60”")
    assert (
        curator.view.chart.accessibleDescription()
        == "this week: 0, to 30 days: 3, to 90 days: 0, to 180 days: 0, older: 1"
    )
    assert curator.view.pane.spots.current.name == "LIMIT = 300"
    curator.press("L", "H", "F")
    assert b"LIMIT = 60" in (store.root / "ports.md").read_bytes()
    curator.sees("Ports · app/limits.py changed after")
    assert curator.view.list.current.entry.id == "ports.md"
    assert [each.entry.id for each in curator.view.list.values[:2]] == ["ports.md", "deploy.md"]
    curator.press("V", "Return")
    curator.sees("not evidence")
    curator.type("Read the module")
    curator.press("Return")
    assert (store.state("ports.md"), curator.view.list.current.entry.id) == (
        "verified",
        "deploy.md",
    )
    curator.press("A", "Ctrl+A")
    curator.type("Retired")
    curator.confirm("Return")
    assert "deploy.md" not in store.files()
    curator.click("Confirmed: 1")
    assert [each.entry.title for each in curator.view.list.values] == ["Ports"]
    curator.click("Confirmed: 1")
    curator.view.list.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    assert [each.entry.title for each in curator.view.list.values] == [
        "Upcoming Tasks",
        "Short answers",
        "Ports",
    ]


def test_the_editor_keeps_untouched_bytes_and_an_agents_append(store, open_window):
    original = "\ufeff" + topic("ports", "No\xa0break, zero\u200bwidth.\nSecond line.").replace(
        "\n", "\r\n"
    )
    store.tidy().write("ports.md", original).add()
    curator = open_window()
    curator.press("Ctrl+5", "/")
    curator.type("second LINE")
    curator.press("Return", "E")
    curator.sees("zero⟦U+200B⟧width", "Hidden characters")
    store.append("ports.md", "From an agent.\r\n")
    curator.sees("changed on disk")
    curator.front.form.inputs["description"].setFocus()
    curator.press("Ctrl+A")
    curator.type("Ports: all")
    curator.confirm()
    assert (
        store.read("ports.md")
        == original.replace("About ports", '"Ports: all"') + "From an agent.\r\n"
    )


def test_the_hubs_editor_has_live_gauges_and_violations(hub, curator):
    curator.press("Ctrl+2", "E", "Ctrl+End")
    curator.type("- " + "x" * 251)
    curator.sees("Line 12 · 251 of 250", "12 of 200 lines")
    curator.press("Escape")
    curator.click("Discard them")
    assert hub.log() == []


def test_a_new_entry_is_made_and_undone_from_history_after_a_restart(hub, curator, open_window):
    before = hub.files()
    curator.press("N")
    curator.type("Cold starts")
    curator.press("Tab")
    curator.type("They take a minute.")
    curator.confirm()
    assert "They take a minute." in hub.read("cold-starts.md")
    curator.window.close()
    restarted = open_window()
    restarted.press("Ctrl+6")
    restarted.sees("Added Cold starts", "They take a minute.")
    restarted.press("U")
    restarted.confirm("Return")
    assert hub.files() == before


def test_a_copy_arrives_as_a_proposal_once_the_audience_is_confirmed(hub, tmp_path, open_window):
    hub.write(
        "deploy.md", topic("deploy", "Ask the Payments Team before editing `ops/prod.yml`.")
    ).promote()
    shared = Scratch(tmp_path / "global").write("MEMORY.md", "# Global\n").add()
    curator = open_window()
    curator.press("Ctrl+5")
    curator.command("copy to")
    curator.sees("Names\nPayments Team", "Paths\nops/prod.yml")
    curator.press("Ctrl+Return")
    assert shared.inbox() == []
    curator.click("Everyone who reads")
    curator.confirm()
    assert (shared.changes(), list(shared.files())) == ([("proposed", "deploy.md")], ["MEMORY.md"])


@pytest.mark.exhaustive
def test_the_overview_of_fifty_stores_stays_live_and_each_number_opens_its_list(
    tmp_path, open_window
):
    stores = [
        Scratch(tmp_path / f"project-{n:02d}").write("MEMORY.md", f"# P\n- Fact {n}.\n").add()
        for n in range(50)
    ]
    stores[2].root.rename(tmp_path / "elsewhere")
    curator = open_window()
    curator.press("Ctrl+0")
    curator.until(lambda: len(curator.view.stores.values) == 50)
    assert "1 store cannot be read | –" in rows(curator.view.stores)[0]
    stores[1].agent_adds("zebra")
    stores[49].agent_adds("quagga")
    curator.until(
        lambda: sum("1 change is unreviewed" in row for row in rows(curator.view.stores)) == 2
    )
    curator.click_cell(curator.view.stores, 1, 3)
    assert (curator.window.view_name, curator.title) == ("inbox", "zebra")
    curator.press("Ctrl+0", "/")
    curator.type("quagga")
    curator.sees("name: quagga · project-49")
    curator.press("Return", "Return")
    assert (curator.window.view_name, curator.title) == ("entries", "quagga")
    curator.press("Ctrl+0", "Ctrl+E")
    curator.front.form.inputs["file"].setText(str(tmp_path / "audit.json"))
    curator.confirm()
    assert len(json.loads((tmp_path / "audit.json").read_text("utf-8"))["stores"]) == 50


def tour(curator):
    for key in curator.window.controller.services:
        curator.window.open_store(key)
        curator.until(lambda: curator.window.controller.scan)
        for name in VIEWS:
            curator.window.open_store(key, "hub")
            curator.press(COMMANDS[name].keys[0], "J")
            assert (curator.window.view_name, curator.view.isVisible()) == (name, True)


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "name",
    [
        *(f"hub/{name}" for name in HUB_SAMPLES),
        "hoangsa/invented",
        "nodes/real",
        "beads/real",
        "beads/invented",
    ],
)
def test_every_sample_opens_in_every_view(sample, open_window, name):
    sample(name).add()
    curator = open_window()
    tour(curator)
    assert curator.window.controller.scan.snapshot.active


@pytest.mark.exhaustive
def test_the_demo_has_sound_models_named_controls_and_plain_labels(
    tmp_path, open_window, qtmodeltester
):
    curator = open_window(None, build_demo(tmp_path / "demo"))
    tour(curator)
    for table in curator.window.findChildren(QTableView):
        qtmodeltester.check(table.model())
    controls = [
        w
        for w in curator.window.findChildren(QWidget)
        if isinstance(w, QLineEdit | QComboBox | QPlainTextEdit | QTableView)
    ]
    assert [control for control in controls if not control.accessibleName()] == []
    assert {label.textFormat() for label in curator.window.findChildren(QLabel)} == {
        Qt.TextFormat.PlainText
    }
    assert not [
        button for button in curator.window.findChildren(QAbstractButton) if button.toolTip()
    ]
    assert (
        curator.window.minimumSizeHint().width() <= 1100
        and curator.window.minimumSizeHint().height() <= 700
    )


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_enough_contrast(scheme):
    def luminance(name):
        channels = (
            int(theme.named_colours(scheme)[name][at : at + 2], 16) / 255 for at in (1, 3, 5)
        )
        return 0.05 + sum(
            weight * ((c + 0.055) / 1.055) ** 2.4
            for weight, c in zip((0.2126, 0.7152, 0.0722), channels, strict=True)
        )

    pairs = [(tone, f"{tone}_back") for tone in ("good", "info", "quiet", "warning", "bad")] + [
        ("faint", "band")
    ]
    pairs += [
        (ink, back)
        for ink in ("text", "muted", "link")
        for back in ("page", "panel", "selected", "added", "removed")
    ]
    assert [
        pair for pair in pairs if max(map(luminance, pair)) / min(map(luminance, pair)) < 4.5
    ] == []


def test_the_store_and_the_colours_are_remembered(hub, tmp_path, open_window):
    Scratch(tmp_path / "second").tidy().add()
    curator = open_window()
    curator.press("Ctrl+2", "]")
    curator.command("dark")
    curator.window.close()
    again = open_window()
    assert (
        again.window.controller.service.store.name,
        again.window.palette().window().color().lightness() < 128,
    ) == ("second", True)


def test_a_long_message_is_shown_whole(curator):
    tell(curator.window, "That did not work", "A sentence of some length. " * 30)
    curator.settle()
    label = next(each for each in curator.front.findChildren(QLabel) if "length" in each.text())
    assert label.height() >= label.heightForWidth(label.width())
    curator.press("Escape")
