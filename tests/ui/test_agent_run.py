import json

import pytest
from PySide6.QtGui import QGuiApplication

from tests.agent_check.stand_in import StandIn, disagreeing, project_store
from tests.support import TOKEN
from tests.ui.curator import rows


@pytest.fixture
def store(tmp_path):
    return project_store(tmp_path)


@pytest.fixture
def agent(tmp_path):
    return StandIn(tmp_path)


@pytest.fixture
def curator(store, open_window):
    curator = open_window()
    curator.press("Ctrl+4")
    return curator


def choose(curator, field, words):
    box = curator.front.form.inputs[field]
    box.setCurrentIndex(next(at for at in range(box.count()) if words in box.itemText(at)))


def fill_in(curator, command, scope="most doubtful"):
    curator.press("Shift+V")
    choose(curator, "scope", scope)
    choose(curator, "agent", "my own")
    curator.front.custom.inputs["command"].setText(command)
    curator.sees("characters, or about")


def test_a_selection_is_checked_after_the_notice_and_reviewed_in_the_inbox(curator, store, agent):
    curator.press("X", "X")
    fill_in(curator, agent.command("with-cost"), "2 selected")
    choose(curator, "agent", "Codex")
    curator.sees("OpenAI", "read-only sandbox", "codex exec")
    choose(curator, "agent", "my own")
    curator.sees("whichever service it uses", "Agree and start")
    assert agent.starts == []
    curator.confirm()
    curator.sees("answered 2 of 2, for $0.25", "Confirmed 2")
    curator.press("Shift+V")
    assert "Agree" not in curator.screen
    curator.confirm("Escape")
    curator.click("Review")
    curator.sees("2 entries hold", "LIMIT = 60", "Promote all 2")
    assert len(rows(curator.view.repair.spots)) == 2
    curator.press("P")
    curator.sees("Nothing is waiting")
    assert len(store.service.scan().history) == 1


def test_a_run_is_stopped_with_its_answers_kept_and_carried_on(curator, store, agent):
    fill_in(curator, agent.command("one-only", "hanging", "good"), "All of")
    curator.sees("4 entries in 1 request")
    curator.confirm()
    curator.until(lambda: len(agent.starts) == 2)
    curator.sees("has answered 1 of 4")
    curator.press("Shift+C")
    curator.sees("still checking")
    curator.press("Ctrl+1")
    curator.until(lambda: len(curator.view.list.values) == 1)
    curator.press("P")
    assert store.inbox() == []
    curator.click("Stop")
    curator.sees("Stopped.", "answered 1 of 4")
    curator.until(lambda: not agent.running)
    curator.click("Carry on")
    curator.sees("3 entries in 1 request")
    curator.confirm()
    curator.sees("answered 3 of 3")
    curator.press("Shift+C")
    curator.sees("Every entry is answered")
    curator.confirm("Escape")
    curator.click("Close")
    assert not curator.window.agent_bar.isVisible()


@pytest.mark.parametrize("key", ["1", "2", "R"])
def test_two_that_disagree_are_settled_side_by_side(store, open_window, key):
    store.ok("answer", "--file", "-", stdin=json.dumps(disagreeing(store)))
    curator = open_window()
    curator.press("Ctrl+1")
    curator.sees(
        "Always squash a branch.", "Never squash a branch.", "lets both stand", "written 2"
    )
    curator.press(key)
    if key != "R":
        curator.sees("Keep squash.md" if key == "1" else "Keep history.md")
        curator.confirm()
    assert store.inbox() == []
    assert ("Never" in store.read("history.md"), "squash.md" in store.files()) == (
        key != "1",
        key != "2",
    )


def test_closing_the_window_ends_the_agent(curator, agent):
    fill_in(curator, agent.command("hanging"))
    curator.confirm()
    curator.until(lambda: agent.starts)
    curator.window.close()
    assert agent.starts[0]["pids"][0] not in agent.running
    curator.until(lambda: not agent.running)


def test_what_a_failing_agent_printed_is_shown_as_plain_text(curator, agent, monkeypatch):
    monkeypatch.setenv("SCRIPTED_KEY", TOKEN)
    fill_in(curator, agent.command("logged-out"))
    curator.confirm()
    curator.sees("Stopped.", "exit code 1")
    curator.click("Details")
    curator.sees("Not logged in. <b>Bad</b>")
    assert TOKEN not in curator.screen
    curator.confirm("Escape")


def test_a_missing_agent_or_a_bad_limit_is_explained_in_the_dialog(curator):
    fill_in(curator, "no-such-agent")
    curator.press("Ctrl+Return")
    curator.sees("no-such-agent was not found")
    curator.front.form.inputs["seconds"].setText("soon")
    curator.press("Ctrl+Return")
    curator.sees("from 1 to 3600 seconds")
    curator.confirm("Escape")


def test_the_request_is_copied_for_any_agent(curator, store):
    fill_in(curator, "")
    curator.click("Copy the request")
    curator.sees("Copied the request for 4 entries")
    command = QGuiApplication.clipboard().text().splitlines()[-1]
    assert command.startswith("| memdesk answer") and str(store.root) in command
