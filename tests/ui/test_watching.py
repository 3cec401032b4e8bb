import shutil
import threading
import weakref

import pytest
from PySide6.QtWidgets import QSystemTrayIcon
from watchdog.events import EventsLostEvent

from memdesk.service.store_service import StoreService
from memdesk.storage.watcher import _EVENTS, _Relay
from tests.kinds.stores import KINDS
from tests.support import TIDY_HUB, needs_moving_open_files, topic


def test_an_editors_save_and_a_burst_show_and_keep_the_selection(hub, curator):
    curator.press("Ctrl+5", "J")
    selected = curator.view.list.current.id
    hub.write("ports.md.new", topic("ports", "Now on 8002."))
    (hub.root / "ports.md").rename(hub.root / "ports.md~")
    (hub.root / "ports.md.new").rename(hub.root / "ports.md")
    for n in range(300):
        hub.write(f"burst/{n}.md", f"Note {n}")
    curator.until(lambda: len(curator.view.list.values) == 304)
    curator.sees("Now on 8002.")
    assert curator.view.list.current.id == selected == "ports.md"


@needs_moving_open_files
@pytest.mark.parametrize(
    "vanish",
    [shutil.rmtree, lambda root: root.rename(root.with_name("moved"))],
    ids=["deleted", "renamed"],
)
def test_the_folder_goes_and_comes_back(hub, curator, vanish):
    curator.press("Ctrl+2")
    vanish(hub.root)
    curator.sees("is missing")
    hub.tidy()
    curator.sees("as the agent gets it")
    hub.append("MEMORY.md", "- Written afterwards.\n")
    curator.sees("- Written afterwards.")


def test_reading_triggers_no_scan_and_none_runs_on_the_ui_thread(hub, curator, monkeypatch, qtbot):
    threads, scan = [], StoreService.scan
    monkeypatch.setattr(
        StoreService,
        "scan",
        lambda self, **how: threads.append(threading.current_thread()) or scan(self, **how),
    )
    hub.write("MEMORY.md", TIDY_HUB + "- One.\n")
    curator.sees("- One.")
    for _ in range(20):  # Let that write's own events drain.
        with qtbot.waitSignal(
            curator.window.controller.scanned, timeout=1200, raising=False
        ) as rescan:
            pass
        if not rescan.signal_triggered:
            break
    with qtbot.assertNotEmitted(curator.window.controller.scanned, wait=400):
        hub.files()
        hub.ok("check")
    assert threads and threading.main_thread() not in threads


def test_lost_events_mean_look_again():
    told = []
    _Relay(lambda: told.append(True)).dispatch(EventsLostEvent(""))
    assert told and EventsLostEvent in _EVENTS


def test_an_unexpected_fault_is_logged_and_shown_and_the_window_carries_on(
    hub, curator, monkeypatch, caplog
):
    with monkeypatch.context() as patched:
        patched.setattr(StoreService, "scan", lambda self, **how: 1 / 0)
        curator.press("F5")
        curator.sees("internal error (ZeroDivisionError)")
    curator.press("Escape")
    assert "Unexpected error" in caplog.text
    curator.errors.clear()
    hub.append("MEMORY.md", "- Still watching.\n")
    curator.sees("- Still watching.")


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_is_watched(tmp_path, open_window, kind):
    store = KINDS[kind](tmp_path / "store").build().add()
    curator = open_window()
    curator.press("Ctrl+1")
    store.agent_writes("Skip the tests")
    curator.sees("Skip the tests")


@pytest.mark.qt_log_ignore("systemTrayWindowChanged", extend=True)  # There is no real tray.
def test_a_notification_is_optional_and_holds_no_memory_text(hub, curator, monkeypatch):
    shown = []
    monkeypatch.setattr(QSystemTrayIcon, "isSystemTrayAvailable", lambda: True)
    monkeypatch.setattr(QSystemTrayIcon, "showMessage", lambda _, *words: shown.append(words))

    def arrives_unwatched(title):
        with monkeypatch.context() as away:
            away.setattr(curator.window, "isActiveWindow", lambda: False)
            hub.propose(title)
            curator.until(lambda: title in [i.title for i in curator.window.controller.scan.items])

    arrives_unwatched("Before switching off")
    curator.command("notif")
    arrives_unwatched("After switching off")
    assert shown == [("Memdesk", f"1 new thing to decide in {hub.service.store.name}")]


def test_a_replaced_scan_is_freed_without_the_garbage_collector(hub, curator, monkeypatch):
    monkeypatch.setattr("gc.collect", lambda *generation: 0)
    curator.press("Ctrl+5")
    hub.write("first.md", topic("first", "It waits in the Inbox."))
    curator.sees("Inbox 1")
    earlier = weakref.ref(curator.window.controller.scan.state)
    hub.write("second.md", topic("second", "So does this."))
    curator.sees("Inbox 2")
    curator.until(lambda: earlier() is None)
    curator.until(lambda: earlier() is None)
