import csv
import json
import os
import subprocess
import sys

import pytest

import memdesk
from memdesk.cli import display
from memdesk.cli.commands import NAMES
from tests.support import Scratch, cli, linux_only, process, topic

LONG = "- " + "private " * 40 + "\n"


def test_the_json_has_the_agreed_keys(store):
    checked = store.write("MEMORY.md", "# Hub\n" + LONG).run("check", "--format", "json")
    [result] = checked.json["stores"]
    assert (checked.code, checked.json["schema"], result["path"], result["kind"]) == (
        1,
        1,
        str(store.root),
        "hub",
    )
    assert result["budgets"][0] == {
        "id": "hub-bytes",
        "file": "MEMORY.md",
        "unit": "bytes",
        "used": 329,
        "limit": 24000,
        "first_line_over": None,
    }
    expected = {
        "rule": "bullet-too-long",
        "severity": "error",
        "file": "MEMORY.md",
        "line": 2,
        "entry": None,
        "message": "319 of 250 code points",
    }
    assert expected.items() <= result["findings"][0].items()
    assert "private" not in checked.out + store.run("check").out
    assert memdesk.check(store.root / "MEMORY.md") == result


def test_exit_codes(store, tmp_path):
    store.tidy().write("stray.md", topic("stray"))
    assert [
        store.run("check", *flags).code for flags in ([], ["--fail-on=warning"], ["--today=soon"])
    ] == [0, 1, 2]
    both = cli("check", store.write("MEMORY.md", LONG).root, tmp_path / "absent", "--format=json")
    assert (both.code, [s["findings"][0]["rule"] for s in both.json["stores"]]) == (
        2,
        ["bullet-too-long", "unassessed"],
    )


def test_reading_commands_need_no_set_up_and_write_only_the_cache(store, tmp_path):
    before = store.tidy().files()
    for command in (["check"], ["list"], ["loaded"], ["report", "-o", tmp_path / "audit.json"]):
        store.ok(*command)
    assert store.files() == before
    assert [each.name for each in (tmp_path / "memdesk").iterdir()] == ["cache"]


def test_copies_in_two_stores_are_noted(hub, tmp_path):
    other = (
        Scratch(tmp_path / "other")
        .tidy()
        .write("ports.md", topic("ports", "Nothing like the first one at all."))
    )
    other.add()
    notes = {
        f["entry"]: f["message"].rpartition(": ")[2]
        for f in cli("check", "--format=json").json["stores"][1]["findings"]
    }
    assert (notes["deploy.md"], notes["ports.md"]) == ("100% the same", "same name, different text")


def test_a_baseline_survives_moved_lines_and_fails_only_on_new_faults(store, tmp_path):
    baseline = tmp_path / "baseline.json"
    store.write("MEMORY.md", LONG + "- [Gone](gone.md)\n").ok("check", "--write-baseline", baseline)
    assert "private" not in baseline.read_text()
    store.write("MEMORY.md", "# Title\n\n- [Gone](gone.md)\n" + LONG).ok(
        "check", "--baseline", baseline
    )
    store.append("MEMORY.md", LONG)
    new = store.checked("--baseline", baseline)["findings"]
    assert [(f["rule"], f["line"]) for f in new] == [("bullet-too-long", 5), ("repeated-line", 5)]
    assert store.run("check", "--baseline", tmp_path / "absent").code == 2


def test_sarif(store, monkeypatch):
    monkeypatch.chdir(store.root.parent)
    sarif = store.write("MEMORY.md", LONG).run("check", "--format=sarif").json
    [run] = sarif["runs"]
    [result] = run["results"]
    assert (sarif["version"], result["ruleId"], result["level"]) == (
        "2.1.0",
        run["tool"]["driver"]["rules"][0]["id"],
        "error",
    )
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "memory/MEMORY.md"},
        "region": {"startLine": 1},
    }


def test_the_audit_has_the_measures_and_keeps_names_as_text(hub, tmp_path):
    hub.ok("reject", hub.propose(), "--reason", "<script>alert(1)</script>", "--actor", "=cmd()")
    hub.agent_adds("+sum", "Private words.")
    hub.append("MEMORY.md", "- [Gone](gone.md)\n" + "- filler\n" * 200)
    written = {}
    for suffix in ("html", "csv", "json"):
        hub.ok("report", "-o", tmp_path / f"audit.{suffix}")
        written[suffix] = (tmp_path / f"audit.{suffix}").read_text("utf-8")
    assert not any("Private words" in text or "filler" in text for text in written.values())
    loaded_text = written["html"]
    assert "&lt;script&gt;" in loaded_text and "<script" not in loaded_text
    assert '<td class="number fault">' in loaded_text and "&lt;td" not in loaded_text
    assert "http" not in loaded_text.replace("http-equiv", "")
    cells = [cell for row in csv.reader(written["csv"].splitlines()) for cell in row]
    assert {"'=cmd()", "'+sum.md"} <= set(cells) and not any(
        cell.startswith(("=", "+", "-", "@")) for cell in cells
    )
    measures = json.loads(written["json"])["stores"][0]["measures"]
    assert (
        measures["lines_cut"],
        measures["broken_references"],
        measures["waiting"],
        measures["unverified"],
    ) == (13, 1, 2, 5)
    hub.ok("report", "--include-text", "-o", tmp_path / "audit.html")
    assert "Private words" in (tmp_path / "audit.html").read_text("utf-8")


def test_the_command_line_runs_without_qt(hub):
    script = "import sys; sys.modules['PySide6'] = None; from memdesk.cli.main import run; run()"
    for command in (["check"], ["inbox"], ["promote", hub.propose()]):
        subprocess.run(
            [sys.executable, "-c", script, command[0], hub.root, *command[1:]],
            check=True,
            capture_output=True,
        )
    assert "retry-policy.md" in hub.files()


@linux_only
def test_with_no_display_the_demo_prints_its_review(tmp_path):
    bare = {
        k: v
        for k, v in os.environ.items()
        if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    demo, window = process("demo", env=bare), process(env=bare)
    assert (demo.code, window.code, "no display" in window.err) == (0, 2, True)
    assert all(
        word in demo.out
        for word in (
            "no display",
            "source-changed",
            "over-budget",
            "(hoangsa)",
            "(nodes)",
            "(beads)",
        )
    )
    assert not (tmp_path / "memdesk").exists()


@linux_only
def test_missing_libraries_are_named_by_package(monkeypatch):
    monkeypatch.setitem(display._ALWAYS, "libabsent.so.9", "libabsent9")
    assert str(display.obstacle()).endswith("apt install libabsent9")


@pytest.mark.parametrize("command", NAMES)
def test_every_command_has_help_with_an_example(command):
    helped = cli(command, "--help")
    assert (helped.code, f"example:\n  memdesk {command}" in helped.out) == (0, True)


def test_version_and_a_mistyped_command():
    assert cli("--version").out == f"memdesk {memdesk.__version__}\n"
    assert "memdesk check" in cli("chek").err
