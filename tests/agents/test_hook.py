import json

import pytest

from tests.support import TIDY_HUB, Scratch, cli, process, topic

STOP = json.dumps({"hook_event_name": "Stop"})


def gate(hub, tool, **tool_input):
    event = {
        "hook_event_name": "PreToolUse",
        "tool_name": tool,
        "tool_input": tool_input | {"file_path": str(tool_input["file_path"])},
    }
    ran = cli("hook", "--store", hub.root, "--gate", stdin=json.dumps(event))
    assert ran.code == 0
    return ran.out and ran.json["hookSpecificOutput"]


def test_stop_gives_counts_and_line_numbers_only(store, monkeypatch):
    store.write("MEMORY.md", "- " + "private " * 40 + "\n- a\n  more\n" + "- x\n" * 200)
    monkeypatch.setenv("S4U_MEMORY_PATH", str(store.root / "MEMORY.md"))
    ran = process("hook", stdin=STOP)
    assert (ran.code, list(ran.json)) == (0, ["systemMessage"])
    assert (
        all(part in ran.out for part in ("203 of 200", "too long (line 1)", "continued (line 3)"))
        and "private" not in ran.out
    )


def test_stop_is_silent_on_a_good_hub_and_speaks_of_an_unreadable_one(hub):
    assert cli("hook", "--store", hub.root, stdin=STOP) == cli("hook", stdin=STOP) == (0, "", "")
    assert (
        "unassessed"
        in cli("hook", "--store", hub.write("MEMORY.md", b"\x00\xff\x01").root, stdin=STOP).out
    )


def test_stop_uses_the_reviewed_policy(store):
    store.write("MEMORY.md", "- " + "x" * 300).add().write(
        ".memdesk.toml", "bullet_codepoints = 999\n"
    )
    assert "too long" in cli("hook", "--store", store.root, stdin=STOP).out


@pytest.mark.parametrize(
    ("flags", "stdin"),
    [
        (["--store"], STOP),
        (["--bogus"], STOP),
        (["--store=.", "--gate"], "{oops"),
        (["--store=.", "--gate"], "[]"),
    ],
)
def test_a_usage_error_or_malformed_input_gets_no_decision(flags, stdin):
    assert process("hook", *flags, stdin=stdin)[:2] == (0, "")


@pytest.mark.parametrize("order", [1, -1])
def test_a_topic_and_its_hub_line_are_held_as_one_item(hub, order):
    before = hub.files()
    calls = [
        ("Write", {"file_path": hub.root / "cache.md", "content": topic("cache")}),
        (
            "Edit",
            {
                "file_path": hub.root / "MEMORY.md",
                "old_string": "on 8000\n",
                "new_string": "on 8000\n- [Cache](cache.md) — warm it\n",
            },
        ),
    ]
    for tool, tool_input in calls[::order]:
        decision = gate(hub, tool, **tool_input)
        assert (
            decision["permissionDecision"] == "deny"
            and "Do not retry" in decision["permissionDecisionReason"]
        )
    assert (hub.files(), hub.changes()) == (before, [("proposed", "cache.md")])
    hub.append("MEMORY.md", "- Meanwhile.\n")
    hub.promote("proposed")
    assert hub.read("cache.md") == topic("cache")
    assert (
        hub.read("MEMORY.md")
        == TIDY_HUB.replace("8000\n", "8000\n- [Cache](cache.md) — warm it\n") + "- Meanwhile.\n"
    )


def test_a_held_topic_with_no_hub_line_gets_one(hub):
    gate(hub, "Write", file_path=hub.root / "cache.md", content=topic("cache"))
    gate(hub, "Edit", file_path=hub.root / "cache.md", old_string="plain", new_string="better")
    hub.promote()
    assert "better" in hub.read("cache.md") and hub.faults() == set()


def test_a_write_to_a_sibling_folder_gets_no_decision(hub):
    assert not gate(hub, "Write", file_path=hub.root.with_name("memory-old") / "x.md", content="x")
    assert not gate(hub, "Write", file_path=hub.root / ".." / "x.md", content="x")
    assert hub.inbox() == []


def test_a_write_that_cannot_be_queued_goes_through(hub, tmp_path):
    assert not gate(
        hub, "Edit", file_path=hub.root / "ports.md", old_string="absent", new_string="x"
    )
    unknown = Scratch(tmp_path / "unknown").tidy()
    assert not gate(unknown, "Write", file_path=unknown.root / "x.md", content="x")
