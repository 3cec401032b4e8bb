import pytest
from PySide6.QtGui import QGuiApplication

from tests.agent_check.stand_in import StandIn, project_store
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


def test_a_selection_is_checked_after_the_notice_and_reviewed_in_the_inbox(curator, agent):
    curator.press("X", "X")
    fill_in(curator, agent.command("rambling"), "2 selected entries")
    choose(curator, "agent", "Codex")
    curator.sees("OpenAI", "read-only sandbox", "codex exec")
    choose(curator, "agent", "my own")
    curator.sees("whichever service it uses", "Agree and start")
    assert agent.starts == []
    curator.confirm()
    curator.sees("answered 2 of 2")
    assert [row.split(" | ")[0] for row in rows(curator.view.agent.table)] == ["Still true"] * 2
    curator.press("Shift+V")
    assert "Agree" not in curator.screen
    curator.confirm("Escape")
    curator.click("Review")
    curator.until(lambda: len(curator.view.list.values) == 2)


def test_the_window_works_during_a_run_and_cancel_keeps_the_answers(curator, store, agent):
    fill_in(curator, agent.command("good", "hanging"))
    curator.confirm()
    curator.until(lambda: len(agent.starts) == 2)
    curator.sees("is checking 2 of 4", "Checking…", "Waiting")
    assert not curator.window.commands.actions["ask-agent"].isEnabled()
    curator.press("Ctrl+1")
    curator.until(lambda: len(curator.view.list.values) == 1)
    curator.press("P")
    assert store.inbox() == []
    curator.press("Ctrl+4")
    curator.click("Cancel")
    curator.sees("Cancelled.", "answered 1 of 4", "Not checked")
    curator.until(lambda: not agent.running)
    curator.click("Close")
    assert curator.view.related.isVisible() and not curator.view.agent.isVisible()


def test_closing_the_window_ends_the_agent(curator, agent):
    fill_in(curator, agent.command("hanging"))
    curator.confirm()
    curator.until(lambda: agent.starts)
    curator.window.close()
    assert agent.starts[0]["pids"][0] not in agent.running
    curator.until(lambda: not agent.running)


def test_what_a_failing_agent_printed_is_shown_as_plain_text(curator, agent, monkeypatch):
    monkeypatch.setenv("SCRIPTED_KEY", TOKEN)
    fill_in(curator, agent.command("chatting", "chatting", "logged-out"))
    curator.confirm()
    curator.sees("Stopped.", "a <b>fine</b> question", "exit code 1")
    curator.click("What it printed")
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
    curator.command("Copy the request")
    curator.sees("Copied the request for 1 entry")
    assert curator.view.list.current.entry.id in QGuiApplication.clipboard().text()
    fill_in(curator, "")
    curator.click("Copy the request")
    curator.sees("Copied the request for 4 entries")
    command = QGuiApplication.clipboard().text().splitlines()[-1]
    assert command.startswith("| memdesk answer") and str(store.root) in command
