"""Names that differ only in spelling, files that others hold, and a desktop's short PATH."""

import errno
import os
import shutil
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memdesk.model.store import Spelling
from memdesk.storage import disk, folder, programs
from memdesk.text.phrases import matcher, one_by_one
from tests.support import Scratch, git, needs_sh, topic, windows_only
from tests.worklist.projects import RENAMED, commit, project


def test_a_rename_that_changes_only_case_is_made_and_undone(store):
    store.write("Style.md", topic("style")).write("MEMORY.md", "- [Style](Style.md)\n").add()
    before = store.files()
    store.do("rename", "Style.md", to="style.md")
    assert "style.md" in os.listdir(store.root) and "Style.md" not in os.listdir(store.root)
    assert "(style.md)" in store.read("MEMORY.md") and not store.inbox()
    store.ok("undo")
    assert store.files() == before and not store.inbox()


@pytest.mark.parametrize("spelled", ["Café.md", unicodedata.normalize("NFD", "café.md")])
def test_a_link_is_judged_as_its_file_system_does(store, monkeypatch, spelled):
    store.write("café.md", topic("café")).write("MEMORY.md", f"- [Café]({spelled})\n")
    opens = (store.root / spelled).exists()
    assert ("broken-link" in store.faults()) != opens
    monkeypatch.setattr(folder, "_spelling", lambda *_: Spelling(True, True))
    assert not store.faults() & {"broken-link", "orphan"}
    assert "breaks on Linux" in store.findings("link-spelling")[0]["message"]


@windows_only
def test_a_file_that_another_program_holds_stops_the_whole_change(hub, monkeypatch):
    monkeypatch.setattr("memdesk.service.store_service._BUSY_SECONDS", 0.2)
    item, before = hub.propose(), hub.files()
    with (hub.root / "MEMORY.md").open("rb"):
        ran = hub.run("promote", item)
    assert ran.code == 3 and "keeps MEMORY.md open" in ran.err and hub.files() == before
    assert [each["id"] for each in hub.inbox()] == [item]


@windows_only
def test_a_list_of_stores_that_is_held_is_named(hub, tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "_SHARING_SECONDS", 0.1)
    with (tmp_path / "memdesk/config/stores.json").open("rb"):
        ran = hub.run("forget")
    assert "Another program has" in ran.err and "stores.json open" in ran.err


def test_a_locked_file_leaves_only_its_own_claims_unassessed(tmp_path, monkeypatch):
    shop = project(tmp_path, "shop")
    Scratch(shop.root.parent).write("locked.py", "def count_stock():\n    pass\n")
    shop.write("stock.md", topic("stock", "Call `count_stock`."))
    git(shop.root.parent, "add", "-A")
    git(shop.root.parent, "commit", "-qm", "More", days_ago=40)
    commit(shop, RENAMED)
    read = disk.read_known

    def refusing(path, size):
        if path.endswith("locked.py"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return read(path, size)

    with monkeypatch.context() as patched:
        patched.setattr(disk, "read_known", refusing)
        patched.setattr(disk, "settled_before", lambda: float("inf"))
        status = {name: entry["status"] for name, entry in shop.entries().items()}
    assert [status[name] for name in ("devices.md", "stock.md", "ports.md")] == [
        *("check", "unassessed", "unchecked")
    ]
    assert shop.entries()["stock.md"]["status"] == "unchecked"


def test_a_path_of_over_260_characters_is_never_taken_for_missing(tmp_path):
    deep = Scratch(tmp_path / "shop").root / ("d" * 120) / ("e" * 120)
    os.makedirs(disk.native(str(deep)))
    with open(disk.native(str(deep / "note.md")), "w") as file:
        file.write(topic("note"))
    try:
        store = Scratch(tmp_path / "shop").write("MEMORY.md", "# Shop\n")
        # Wine cannot resolve such a path, and then it must not pass for an empty folder.
        unread = "unassessed" in store.faults() and sys.platform == "win32"
        assert f"{'d' * 120}/{'e' * 120}/note.md" in store.entries() or unread
    finally:
        shutil.rmtree(disk.native(str(deep)))


@needs_sh
def test_a_desktop_finds_programs_as_the_persons_terminal_does(tmp_path, monkeypatch):
    own = Scratch(tmp_path / "bin").write("an-agent", "#!/bin/sh\n")
    own.write("shell", f'#!/bin/sh\necho Welcome\nPATH="{own.root}:$PATH" exec /bin/sh -c "$2"\n')
    for name in ("an-agent", "shell"):
        (own.root / name).chmod(0o755)
    monkeypatch.setenv("SHELL", str(own.root / "shell"))
    monkeypatch.setenv("PATH", "/usr/bin:/bin:/usr/sbin:/sbin")
    assert programs.find_program("an-agent") == str(own.root / "an-agent")
    assert str(own.root) in os.environ["PATH"]  # An agent looks there for its own runtime.


def test_macos_is_asked_to_empty_the_drives_cache(tmp_path, monkeypatch):
    fcntl, asked = pytest.importorskip("fcntl", reason="Windows has no fcntl"), []
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda descriptor, command: asked.append(command))
    disk.write_new(tmp_path / "file", b"text")
    assert asked == [51]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_proposal_with_crlf_takes_the_stores_line_endings(store, ending):
    for name, data in store.tidy().files().items():
        store.write(name, data.replace(b"\n", ending.encode()))
    item = store.add().propose("Two lines", "One.\r\nTwo.\r\n")
    assert "U+000D" not in store.ok("show", item)
    store.ok("promote", item)
    text = store.read("two-lines.md")
    assert text.count("\r") in (0, text.count("\n")) and "One." in text


@given(st.lists(st.text("aé😀", min_size=1, max_size=3), min_size=1, unique=True), st.text("aé😀"))
def test_the_search_without_its_library_finds_the_same(phrases, text):
    assert sorted(one_by_one(phrases, text)) == sorted(matcher(phrases)(text))
