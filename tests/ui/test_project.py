"""The window and the project around a store."""

import threading
import time

import pytest

from memdesk.service.store_service import StoreService
from tests.support import Scratch


def test_the_project_check_can_be_stopped_and_started_again(hub, curator, monkeypatch):
    may_end, begun, check = threading.Event(), [], StoreService.check_project

    def slow(self, snapshot, progress, *more):
        begun.append(threading.current_thread())
        while not may_end.is_set():
            progress.report(1, 4)
            time.sleep(0.01)
        return check(self, snapshot, progress, *more)

    monkeypatch.setattr(StoreService, "check_project", slow)
    curator.press("Ctrl+2")
    hub.append("MEMORY.md", "- First.\n")
    curator.until(lambda: "Checking 1 store against the code" in curator.screen)
    hub.append("MEMORY.md", "- While it runs.\n")
    curator.until(lambda: "- While it runs." in curator.screen)
    curator.window.header.stop.click()
    curator.sees("Check stopped; F5 starts it again")

    may_end.set()
    hub.append("MEMORY.md", "- Once it has stopped.\n")
    curator.sees("- Once it has stopped.", "Check stopped")
    assert (len(begun), bool(curator.window.controller.scan.unchecked)) == (1, True)
    curator.press("F5")
    curator.until(lambda: not curator.window.controller.scan.unchecked)
    curator.settle()
    assert "Check" not in curator.window.header.checking.text()
    assert threading.main_thread() not in begun


@pytest.fixture
def imported(tmp_path):
    """A store of which the project's instructions import two topics, one not written yet."""
    project = Scratch(tmp_path / "shop")
    project.write("CLAUDE.md", "# Shop\n\n@memory/deploy.md\n@memory/zebra.md\n")
    return Scratch(project.root / "memory").tidy().add("--project", project.root)


def test_archiving_an_imported_topic_asks_first(imported, open_window):
    curator = open_window()
    curator.press("Ctrl+5", "/")
    curator.type("release branch")
    curator.press("Return", "A")
    curator.type("Retired")
    curator.press("Return")
    curator.sees("CLAUDE.md:3 imports deploy.md", "Go on")
    curator.press("Return")
    curator.sees("Archive", "Apply")
    assert "deploy.md" in imported.files()
    curator.click("Apply")
    curator.click("Go on")
    curator.until(lambda: curator.front is curator.window)
    assert "deploy.md" not in imported.files()


def test_rejecting_an_imported_topic_asks_first(imported, open_window):
    imported.agent_adds("zebra")
    curator = open_window()
    curator.sees("Something that an agent noticed.")
    for answer, stays in (("Cancel", True), ("Go on", False)):
        curator.press("R", "1", "Return")
        curator.sees("CLAUDE.md:4 imports zebra.md", "Go on")
        assert "zebra.md" in imported.files()
        curator.click(answer)
        assert ("zebra.md" in imported.files(), curator.front) == (stays, curator.window)
    curator.sees("Nothing is waiting")


def test_a_checks_result_is_drawn_when_it_meets_a_scan_that_finds_no_change(curator):
    controller = curator.window.controller
    found = controller.scan.checked._replace(failures=("The project went away",))
    controller.rescan(controller.key, in_any_case=False)
    controller.open(controller.key)  # A scan is now under way.
    controller.checks._found[controller.key] = found
    controller.checks.changed.emit(controller.key)
    drawn = []
    controller.scanned.connect(lambda: drawn.extend(f.message for f in controller.scan.findings))
    curator.settle()
    assert any("The project went away" in message for message in drawn)
