"""Text and files from outside get no power, and Memdesk agrees with the programs around it."""

import json
import os
import sys
import unicodedata
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import pytest

from memdesk.hosts.claude_code.folders import folder_name, host_slug
from memdesk.storage import disk, watcher
from memdesk.storage.programs import find_program
from memdesk.storage.watcher import Interest, Watcher
from tests.kinds.stores import Hoangsa
from tests.support import TOKEN, Scratch, cli, git, needs_sh, not_on_windows, topic


@pytest.fixture
def project(tmp_path):
    project = Scratch(tmp_path / "project")
    git(project.root, "init", "-q")
    return project


def test_a_secret_is_masked_on_the_terminal_unless_it_is_asked_for(hub):
    key = (
        "-----BEGIN PRIVATE KEY-----\n"
        + "MIIEvQIBADANBgkqhkiG9w0B" * 2
        + "\n-----END PRIVATE KEY-----"
    )
    hub.agent_adds("leak", f"Use {TOKEN}.\n{key}")
    item = hub.item()
    printed = hub.ok("show", item) + hub.ok("show", item, "--format=json")
    printed += hub.ok("reject", item, "--reason=No", "--dry-run")
    assert "[redacted]" in printed and TOKEN not in printed and "MIIEvQ" not in printed
    assert TOKEN in hub.ok("show", item, "--show-secrets")


def test_sarif_is_plain_text_with_all_that_github_needs(store):
    store.write("MEMORY.md", "- [A](%5Bx%5D%28y%29{0}.md)\n").write("lost.md", topic("lost"))
    [run] = store.run("check", "--format", "sarif").json["runs"]
    assert "\\[x\\](y){{0}}.md" in run["results"][0]["message"]["text"]
    assert all(rule["help"]["text"] for rule in run["tool"]["driver"]["rules"])
    for result in run["results"]:
        assert result["locations"][0]["physicalLocation"]["region"]["startLine"] == 1
        assert result["partialFingerprints"]["primaryLocationLineHash"]


@pytest.mark.parametrize("name", ["audit.json", "audit.csv", "audit.html"])
def test_a_report_without_text_has_no_heading_in_an_id(tmp_path, name):
    root = Hoangsa(tmp_path / "root").build().add()
    root.agent_writes("Said twice over, so that the two entries are found to be the same.")
    root.ok("archive", "MEMORY.md#times-are-utc", "--reason", "Old")
    root.ok("report", "-o", tmp_path / name)
    report = (tmp_path / name).read_text("utf-8").lower()
    assert "lessons.md#" in report
    assert [word for word in ("times-are", "refund", "noticed") if word in report] == []


def program(path, script="#!/bin/sh\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(script)
    path.chmod(0o755)
    return str(path)


@needs_sh
def test_bd_is_told_to_send_no_usage_data(tmp_path, monkeypatch):
    program(tmp_path / "bin/bd", '#!/bin/sh\necho "$BD_DISABLE_METRICS" > seen\n')
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert Scratch(tmp_path / "repo").write(".beads/issues.jsonl", "").add().read("seen") == "1\n"


@needs_sh
def test_a_program_in_the_working_folder_is_never_started(monkeypatch):
    program(Path("git"))
    monkeypatch.setenv("PATH", ":.")
    assert find_program("git") is None


def test_on_windows_the_real_program_is_started_and_never_its_script(tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "on_windows", lambda: True)
    monkeypatch.setenv("PATH", str(tmp_path))
    program(tmp_path / "bd.cmd")
    assert find_program("bd", "node_modules/bd.exe") is None
    real = program(tmp_path / "node_modules/bd.exe")
    assert find_program("bd", "node_modules/bd.exe") == real


def test_on_windows_a_commit_waits_for_a_reader_to_let_go(hub, monkeypatch):
    replace, refusals = os.replace, [PermissionError(13, "The file is in use")] * 3

    def held(old, new):
        if Path(new).name == "MEMORY.md" and refusals:
            raise refusals.pop()
        replace(old, new)

    monkeypatch.setenv("MEMDESK_PORTABLE_WRITES", "1")
    monkeypatch.setattr(disk, "on_windows", lambda: True)
    monkeypatch.setattr(os, "replace", held)
    hub.ok("promote", hub.propose())
    assert refusals == [] and "retry-policy.md" in hub.read("MEMORY.md")


def test_on_windows_an_edit_is_seen_although_ctime_stands_still(tmp_path):
    now = (tmp_path.stat().st_mtime, tmp_path.stat().st_mtime_ns)
    old, new = (
        SimpleNamespace(st_ctime=1, st_ctime_ns=1, st_size=9, st_ino=1, st_mtime=s, st_mtime_ns=ns)
        for s, ns in ((2, 2), now)
    )
    assert disk.signature(old) != disk.signature(new)
    assert (disk.just_changed(old), disk.just_changed(new)) == (False, True)


@pytest.mark.parametrize("content", [str(os.getpid()), ""], ids=["running", "unknown"])
def test_a_fresh_lock_of_the_host_is_stale_only_if_its_process_is_gone(hub, content):
    assert hub.write(".consolidate-lock", content).findings("stale-lock") == []


@pytest.mark.parametrize(
    ("folder", "remote"),
    [("Z:/memory", True), ("//server/share/memory", True), ("C:/memory", False)],
)
def test_windows_network_drives_are_recognised(monkeypatch, folder, remote):
    drives = [
        SimpleNamespace(mountpoint="C:\\", fstype="NTFS", opts="rw,fixed"),
        SimpleNamespace(mountpoint="Z:\\", fstype="NTFS", opts="rw,remote"),
    ]
    monkeypatch.setattr("psutil.disk_partitions", lambda all: drives)
    assert watcher.is_remote(PureWindowsPath(folder)) is remote


def test_a_network_folder_is_polled(tmp_path, monkeypatch, qtbot):
    mount = SimpleNamespace(mountpoint=str(tmp_path), fstype="nfs4", opts="rw")
    monkeypatch.setattr("psutil.disk_partitions", lambda all: [mount])
    monkeypatch.setattr("memdesk.storage.watcher._CHECK_SECONDS", 0.01)
    told = []
    watcher = Watcher(told.append)
    watcher.watch("store", Interest({tmp_path: True}))
    qtbot.waitUntil(lambda: len(told) > 2)
    watcher.stop()


def host_store(user_home, slug, cwd=None):
    folder = Scratch(user_home / ".claude/projects" / slug).write("memory/MEMORY.md", "- A.\n")
    if cwd:
        folder.write("session.jsonl", json.dumps({"cwd": str(cwd)}))
    return str(folder.root / "memory")


def store_of(project):
    found = cli("discover", "--project", project, "--format=json").json["stores"]
    return [each["path"] for each in found if each["project"] == str(project)]


@pytest.mark.skipif(sys.platform != "linux", reason="needs names to be kept as given")
def test_a_decomposed_accent_is_not_composed_for_the_slug(tmp_path, user_home):
    project = Scratch(tmp_path / unicodedata.normalize("NFD", "café")).root
    expected = host_store(user_home, host_slug(tmp_path.resolve()) + "-cafe-")
    assert store_of(project) == [expected]


@not_on_windows("its folders pass the limit of 260 characters")
def test_long_paths_that_begin_alike_each_get_their_own_store(tmp_path, user_home):
    one, other = (Scratch(tmp_path / ("x" * 200) / name).root for name in ("one", "other"))
    stores = [host_store(user_home, folder_name(each)) for each in (one, other)]
    assert store_of(one) + store_of(other) == stores


def test_the_last_managed_drop_in_wins(tmp_path, project, monkeypatch):
    managed = Scratch(tmp_path / "managed")
    monkeypatch.setattr("memdesk.hosts.claude_code.folders.MANAGED", managed.root)
    for file in (
        "managed-settings.json",
        "managed-settings.d/10.json",
        "managed-settings.d/20.json",
    ):
        chosen = Scratch(tmp_path / Path(file).stem).root
        managed.write(file, json.dumps({"autoMemoryDirectory": str(chosen)}))
    assert store_of(project.root) == [str(chosen)]
