"""The installed command, in a real X server, driven by real key events."""

import os
import shutil
import subprocess

import pytest

from tests.support import MEMDESK, topic

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)


@pytest.fixture
def display(monkeypatch):
    reader, writer = os.pipe()
    command = [
        "Xvfb",
        "-displayfd",
        str(writer),
        "-screen",
        "0",
        "1400x900x24",
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with subprocess.Popen(command, pass_fds=[writer], stderr=subprocess.DEVNULL) as server:
        os.close(writer)
        with open(reader) as number:
            monkeypatch.setenv("DISPLAY", f":{number.readline().strip()}")
        monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
        yield
        server.terminate()


def xdotool(*arguments):
    return subprocess.run(
        ["xdotool", *arguments], check=True, capture_output=True, text=True, timeout=60
    ).stdout.strip()


@pytest.fixture
def program(display):
    started = []

    def start(store, title):
        started.append(subprocess.Popen([*MEMDESK, store.root], stderr=subprocess.PIPE, text=True))
        window = xdotool("search", "--sync", "--onlyvisible", "--name", title)
        xdotool("windowfocus", "--sync", window)
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def test_a_promotion_by_a_real_key_press(hub, program, qtbot):
    hub.propose()
    process = program(hub, r"^\(1\) .*Memdesk")
    # A press counts only once the diff is on screen, so keep pressing until one does.
    qtbot.waitUntil(
        lambda: xdotool("key", "p") == "" and (hub.root / "retry-policy.md").exists(),
        timeout=60_000,
    )
    xdotool("key", "ctrl+q")
    assert (process.wait(60), "Traceback" in process.stderr.read()) == (0, False)
    assert (hub.inbox(), len(hub.log())) == ([], 1)


def test_closing_in_the_middle_of_a_scan_exits_cleanly(hub, program):
    for number in range(3000):
        hub.write(f"topic-{number}.md", topic(f"topic-{number}", f"Fact {number}. " * 100))
    process = program(hub, "Memdesk")
    process.terminate()
    assert (process.wait(60), "Traceback" in process.stderr.read()) == (0, False)
