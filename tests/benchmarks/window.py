"""One measurement of the real window, in a process of its own. It prints JSON."""

import json
import os
import statistics
import sys
import time
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication


def until(condition):
    loop, timer = QEventLoop(), QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()


def pause(seconds):
    loop = QEventLoop()
    QTimer.singleShot(int(seconds * 1000), loop.quit)
    loop.exec()


def timed(action, done):
    started = time.perf_counter()
    action()
    until(done)
    QApplication.processEvents()  # Whatever is still to be drawn.
    return time.perf_counter() - started


def opened():
    from memdesk.service.stores import Stores
    from memdesk.ui.app import open_window

    window = open_window(Stores.default())
    window.activateWindow()  # Xvfb has no window manager to do it.
    return window


def promote(root):
    from memdesk.model.inbox import Proposal
    from memdesk.service.stores import Stores

    service = Stores.default().open(root)
    for number in range(16):
        service.propose(Proposal(f"Idea {number}", body=f"A new fact, number {number}."))
    window = opened()
    until(lambda: window.view and window.view.items.ready)
    pane, times = window.view.items, []
    for _ in range(15):
        pause(0.7)  # The last write's late file events have been dealt with by then.
        shown = pane.item.id
        times.append(
            timed(
                lambda: window.run("promote"),
                lambda shown=shown: pane.ready and pane.item.id != shown,
            )
        )
    return statistics.median(times)


class Stalls:
    """The longest gap between the ticks of a 5 ms timer."""

    def __init__(self):
        self.longest, self._last = 0, time.perf_counter()
        self.timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        self.timer.timeout.connect(self._tick)
        self.timer.start()

    def _tick(self):
        now = time.perf_counter()
        self.longest, self._last = max(self.longest, now - self._last), now

    def during(self, steps):
        for step in steps:
            step()
            pause(0.03)


def checking(root):
    window = opened()
    until(lambda: window.view)
    window.show_view("staleness")
    pause(0.3)
    stalls = Stalls()
    while window.controller.scan.unchecked or window.controller.jobs.busy:
        stalls.during([lambda: window.run("next")])
    return stalls.longest


def many(root):
    """Every store is read and checked while a person moves down the Inbox."""
    window = opened()
    first = timed(lambda: None, lambda: window.view and window.view.list.values)
    stalls = Stalls()
    while window.controller.unread or not window.controller.idle:
        stalls.during([lambda: window.run("next")])
        pause(0.1)
    stalls.during([lambda: window.run("next")] * 20)
    return {"first": first, "stall": stalls.longest, "rows": len(window.view.list.values)}


def large(root):
    time.sleep(2.5)  # Files written moments ago are read again at every scan.
    window = opened()
    scan = timed(lambda: None, lambda: window.controller.scan)
    for view in ("staleness", "entries"):
        window.show_view(view)
        pause(1)
    topic, saves = root / window.view.list.current.file, []
    for number in range(7):
        words = f"Saved {number} in process {os.getpid()}."

        def save(words=words):
            topic.write_text(topic.read_text("utf-8") + words + "\n", "utf-8")

        saves.append(timed(save, lambda words=words: words in window.view.list.current.text))
        pause(1)

    stalls, bar, search = Stalls(), window.view.list.verticalScrollBar(), window.view.search
    window.controller.stores.folders.cache_of(root).clear()
    window.controller.services[window.controller.key] = window.controller.stores.open(
        root
    )  # Nothing is cached.
    window.run("rescan")
    stalls.during([lambda: bar.setValue(bar.value() + 300)] * 100)
    until(lambda: not window.controller.jobs.busy)
    stalls.during([lambda n=n: search.setText("conver sen"[:n]) for n in (*range(1, 11), 0)])
    stalls.during([lambda: window.show_view("staleness")])
    table = window.view.list
    stalls.during(
        [lambda c=c, o=o: table.sortByColumn(c, o) for c in range(4) for o in Qt.SortOrder],
    )
    stalls.timer.stop()

    pause(3)
    before = time.process_time()
    pause(15)
    idle = (time.process_time() - before) / 15
    megabytes = (
        int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
    )
    return {
        "scan": scan,
        "save": statistics.median(saves),
        "stall": stalls.longest,
        "idle": idle,
        "megabytes": megabytes,
    }


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](Path(sys.argv[2]))), flush=True)
    os._exit(0)
