"""The Context view, by keyboard."""

import threading

import pytest

from memdesk.context.reader import ContextReader
from tests.support import Scratch, git
from tests.ui.curator import rows

RULE = "Run the linter and the type checker before every commit."


@pytest.fixture
def project(tmp_path):
    made = Scratch(tmp_path / "shop").write("tools/export.py", "").write("web/CLAUDE.md", "Web.")
    made.write("CLAUDE.md", f"# Shop\n\nSee `tools/export.py`.\n\n{RULE}\n\n@docs/gone.md\n")
    made.write("AGENTS.md", "A line of text.\n" * 2050).write("memory/MEMORY.md", f"- {RULE}\n")
    git(made.root, "init", "-qb", "main")
    git(made.root, "add", "-A")
    git(made.root, "commit", "-qm", "Start", days_ago=9)
    (made.root / "tools/export.py").unlink()
    Scratch(made.root / "memory").add()
    return made


@pytest.fixture
def curator(project, open_window):
    opened = open_window()
    opened.press("Ctrl+7")
    opened.sees("1 statement to check")
    return opened


def test_each_host_with_what_it_misses(curator):
    states = [row.rpartition(" | ")[2] for row in rows(curator.view.table)]
    assert states == ["Loaded", "Missing", "Hidden", "On demand"]
    curator.sees("(an estimate)", "1 hidden", "memory/MEMORY.md:1 says this too", f"“{RULE}”")
    curator.press("J", "J")
    curator.sees("Add the line @AGENTS.md", "the agent does not get it")
    curator.press("G")
    curator.sees("About 8,192 tokens", "Cut on line 2049", "The agent stops reading here.")
    curator.press("G")
    curator.sees("Gemini CLI loads no file here", "context.fileName")


def test_the_editor_opens_at_the_line(curator, project, monkeypatch):
    opened = []
    monkeypatch.setattr("memdesk.ui.context.view.open_outside", lambda *at: opened.append(at))
    curator.press("O", "L", "L", "O", "J", "O")
    assert opened == [(project.root / "CLAUDE.md", line) for line in (3, 5, 7)]


def test_another_starting_folder(curator):
    curator.view.folders.setFocus()
    curator.press("Down")
    assert curator.view.folders.currentText() == "shop/web/"
    curator.until(lambda: "On demand" not in curator.screen and "from 2 files" in curator.screen)


def test_a_rescan_reads_the_files_again_off_the_ui_thread(curator, project, monkeypatch):
    threads = set()

    def watch(name):
        method = getattr(ContextReader, name)

        def watched(*arguments):
            threads.add((name, threading.current_thread().name))
            return method(*arguments)

        monkeypatch.setattr(ContextReader, name, watched)

    watch("listed")
    watch("checked")
    project.write("docs/gone.md", "Back.")
    curator.press("F5")
    curator.sees("from 2 files")
    assert threads == {("listed", "memdesk-worker"), ("checked", "memdesk-worker")}


def test_a_store_without_a_project(hub, open_window):
    curator = open_window()
    curator.press("Ctrl+7")
    curator.sees("This store has no project")
