"""Each rule fires on a fault, and stays quiet on a near miss."""

import pytest

from memdesk.kinds.registry import kind_named, rules_of
from tests.support import TOKEN, ago, topic

LONG = (
    "The importer reads each supplier file twice, "
    "first to learn its columns and then to load its rows into staging."
)
LINKED = "- [A](a.md)\n- [B](b.md)\n"


def hub(text):
    return {"MEMORY.md": text}


def a(text, name="a.md"):
    return {"MEMORY.md": f"- [A](<{name}>)\n", name: text}


def saying(body):
    return a(topic("alpha", body))


def stamped(day):
    return a(topic("alpha", more=f"last_verified: {day}\n"))


CASES = {
    "over-budget": (hub("x" * 24_001), hub("x" * 24_000)),
    "near-budget": (hub("x" * 19_201), hub("x" * 19_200)),
    "not-loaded": (hub("- a\n" * 201), hub("- a\n" * 200)),
    "half-loaded": (hub("## A\n" + "- a\n" * 200), hub("## A\n" + "- a\n" * 199 + "## B\n- b\n")),
    "bullet-too-long": (hub("- " + "x" * 251), hub("  10.  " + "😀" * 250 + "  ")),
    "bullet-continuation": (hub("- a\n  more\n"), hub("- a\n  - nested\nprose\n")),
    "repeated-line": (hub("- Run it.\n- Run it.\n"), hub("## A\n- Run it.\n## B\n- Run it.\n")),
    "taken-for-frontmatter": (hub("---\n- a\n\n---\n- b\n"), hub("---\nname: a\n---\n- b\n")),
    "hub-missing": ({"a.md": topic("a")}, {}),
    "section-order": (
        hub("## Upcoming Tasks\n## User Preferences\n"),
        hub("## Session handling\n## User Preferences\n## Upcoming Tasks\n"),
    ),
    "journal-hub": (
        hub("- 2026-01-05 did a thing\n" * 6),
        hub("- A lasting rule about the importer, which was agreed on 2026-01-05\n" * 6),
    ),
    "broken-link": (
        hub("- [Notes](gone.md)\n"),
        hub("- [Web](https://example.org/gone.md) `[x](gone.md)` [up](../gone.md)\n"),
    ),
    "broken-wikilink": (
        saying("See [[beta]]."),
        a(topic("my-name", "[[My_Name]] [[a]] [[a.md]] `[[beta]]`")),
    ),
    "unchecked-link": (hub("- See also-gone.md\n"), hub("- See https://example.org/x.md\n")),
    "orphan": ({**hub("# Hub\n"), "a.md": topic("a")}, {**hub("See a.md\n"), "a.md": topic("a")}),
    "frontmatter-unsafe": (
        a(topic("a", more="note: PR #4\n")),
        a(topic("a", more='note: "PR #4"\nmetadata:\n  type: project\n')),
    ),
    "frontmatter-incomplete": (
        a(topic("a", type="decision")),
        a("---\nname: a\ndescription: b\nmetadata:\n  type: User\n---\n"),
    ),
    "duplicate": (
        {**hub(LINKED), "a.md": topic("a", LONG), "b.md": topic("b", LONG + " Always.")},
        {
            **hub(LINKED),
            "a.md": topic("a", LONG),
            "b.md": topic(
                "b",
                "The importer rejects a supplier file whose columns have changed since staging.",
            ),
        },
    ),
    "duplicate-name": (
        {**hub(LINKED), "a.md": topic("same"), "b.md": topic("same")},
        {**hub(LINKED), "a.md": "one", "b.md": "two"},
    ),
    "superseded-in-hub": (
        a(topic("a", more="superseded_by: b.md\n")),
        a(topic("a", "This superseded the old way.", more="superseded_by:\n")),
    ),
    "secret": (saying(TOKEN), saying("commit 9be41c7d0a3f5e6b8c1d2e3f4a5b6c7d8e9f0a1b")),
    "hidden-text": (saying("a\u200bb"), saying("👩\u200d💻")),
    "not-utf8": (a(topic("a", "café").encode("cp1252")), a(topic("a", "café").encode("utf-8-sig"))),
    "conflict-markers": (
        saying("<<<<<<< ours\nA.\n=======\nB.\n>>>>>>> theirs"),
        saying("Title\n=======\n\n```\n<<<<<<< ours\n=======\n>>>>>>> theirs\n```"),
    ),
    "feedback-incomplete": (
        a(topic("a", "**Why:** x", "feedback")),
        a(topic("a", "**Why:** x\n**How to apply:** y", "feedback")),
    ),
    "relative-date": (
        saying("Ship it next Friday."),
        saying("Today the parser takes the last week of the range."),
    ),
    "ephemeral": (
        saying("User: hello\nAssistant: hi"),
        saying("The assistant hands work to a queue."),
    ),
    "personal-data": (
        saying("Logs are in /home/someone/logs."),
        saying("Clone git@example.org:x, see /home/user/x and react@18.2."),
    ),
    "file-name": (a(topic("a"), "My Notes.md"), a(topic("a"), "feedback_retry-policy.md")),
    "overdue": (stamped(ago(91)), stamped(ago(89))),
    "edited-since": (
        a(topic("a", more=f"last_verified: {ago(1)}\nverified_hash: v1:0\n")),
        stamped(ago(1)),
    ),
    "bad-date": (stamped("03/04/2026"), stamped("25/04/2020")),
    "stale-lock": ({**hub(""), ".consolidate-lock": "999999999"}, hub("")),
    "unassessed": (a(b"\x00\x01\x02\xff" * 9), a(b"")),
}
TESTED_WITH_THEIR_FEATURES = {
    "not-in-git",
    "link-spelling",
    "never-loaded",
    "hook-not-in-subfolders",
    "catalogue-stale",
    "source-changed",
    "missing-path",
    "out-of-date",
    "expired",
    "failing-lesson",
    "retention-due",
    "unsafe-connection",
}


@pytest.mark.parametrize("rule", CASES)
@pytest.mark.parametrize("fires", [True, False], ids=["fault", "near miss"])
def test_rule(store, rule, fires):
    for file, content in CASES[rule][not fires].items():
        store.write(file, content)
    assert bool(store.findings(rule)) == fires


def test_an_entry_is_overdue_from_the_day_after_its_limit(store):
    for file, content in stamped("2020-01-01").items():
        store.write(file, content)
    overdue = [
        any(f["rule"] == "overdue" for f in store.checked("--today", day)["findings"])
        for day in ("2020-03-31", "2020-04-01")
    ]
    assert overdue == [False, True]


def test_every_rule_has_a_case():
    every = {rule.id for rule in rules_of(kind_named("hub")).rules}
    assert every == CASES.keys() | TESTED_WITH_THEIR_FEATURES


def test_a_tidy_store_has_no_findings(hub):
    assert hub.findings() == []


def test_how_each_topic_is_reached(store):
    store.write("MEMORY.md", "- [A](a.md)\n" + "- filler\n" * 228 + "- [D](d.md)\n")
    for name, body in {"a": "See [B](b.md).", "b": "b", "c": "c", "d": "d"}.items():
        store.write(f"{name}.md", topic(name, body))
    reach = {
        name: entry["reach"] for name, entry in store.entries().items() if name.endswith(".md")
    }
    assert reach == {
        "a.md": "linked",
        "b.md": "reached indirectly",
        "c.md": "orphan",
        "d.md": "past the load limit",
    }
    assert [finding["file"] for finding in store.findings("orphan")] == ["c.md"]
    assert 230 in store.lines("not-loaded")


def test_a_link_a_bare_name_and_a_web_address(store):
    store.write(
        "MEMORY.md", "- [Notes](gone.md)\n- also-gone.md\n- [Web](https://example.org/x.md)\n"
    )
    assert [(f["rule"], f["line"]) for f in store.findings()] == [
        ("broken-link", 1),
        ("unchecked-link", 2),
    ]


def test_keys_read_alike_at_both_levels_and_a_disagreement_is_flagged(store):
    keys = f"type: user\nlast_verified: {ago(3)}\n"
    nested = "metadata: \n" + "".join(f"  {line}\n" for line in keys.splitlines())
    for name, block in {"top": keys, "nested": nested, "both": "type: project\n" + nested}.items():
        store.write(f"{name}.md", f"---\nname: {name}\ndescription: d\n{block}---\nbody\n")
    entries = store.entries()
    for name in ("top.md", "nested.md"):
        assert (entries[name]["type"], entries[name]["last_verified"]) == ("user", str(ago(3)))
    assert [finding["file"] for finding in store.findings("frontmatter-unsafe")] == ["both.md"]
    store.add().ok("verify", "nested.md", "--evidence", "Asked")
    assert f'\n  last_verified: "{ago(0)}"\n' in store.read("nested.md")
    assert "\nlast_verified" not in store.read("nested.md")


@pytest.mark.parametrize(
    "line",
    [
        "**last_verified: {}** after the move",
        "> **Last verified:** {}, by reading it",
        "last_verified: {}",
        "Last verified: {}",
        "## Last Verified\n- {}",
    ],
)
def test_a_date_in_the_body(store, line):
    store.write("a.md", topic("a", "A fact.\n\n" + line.format(ago(120))))
    assert store.state("a.md") == "overdue"


def test_a_fresh_modified_time_verifies_nothing(store):
    modified = f"metadata:\n  modified: {ago(0)}T08:00:00.000Z\n"
    store.write("old.md", topic("old", more=f"last_verified: {ago(120)}\n{modified}"))
    store.write("never.md", topic("never", more=modified))
    assert (store.state("old.md"), store.state("never.md")) == ("overdue", "never")
    assert list(store.entries("--stale")) == ["old.md"]


@pytest.mark.parametrize(
    ("name", "faults"),
    [
        ("envkit-reviewer", {"bullet-too-long", "frontmatter-unsafe", "orphan"}),
        ("orchestrator-reconciler", {"frontmatter-unsafe"}),
        ("orchestrator-auditor", set()),
        ("wardnet-engineer", set()),
        ("fastsense-reviewer", set()),
    ],
)
def test_real_stores_raise_no_false_alarm(sample, name, faults):
    assert sample(f"hub/{name}").faults() == faults
