"""Fixes, editing actions and the catalogue."""

import pytest

from tests.support import TIDY_HUB, TOKEN, ago, cli, topic


def test_unsafe_values_are_read_whole_and_quoted(hub):
    for name, value in {"deploy": "fixed in PR #456", "ports": "Note: use tabs"}.items():
        hub.replace(f"{name}.md", f"About {name}", value)
    expected = hub.read("deploy.md").replace("fixed in PR #456", '"fixed in PR #456"')
    assert hub.lines("frontmatter-unsafe") == [3, 3]
    assert hub.entries()["ports.md"]["description"] == "Note: use tabs"
    hub.ok("fix")
    assert [finding["file"] for finding in hub.findings("frontmatter-unsafe")] == ["deploy.md"]
    hub.ok("fix", "--rule", "frontmatter-unsafe")
    assert (hub.read("deploy.md"), hub.faults()) == (expected, set())


def test_fix_leaves_what_needs_judgement_until_its_rule_is_named(store):
    store.tidy().write("stray.md", topic("stray", f"a\u200bb {TOKEN}")).write(
        "bare.md", "# Bare\n\nNo frontmatter.\n"
    )
    store.append("MEMORY.md", "- See [the plan](gone.md) and [ports](port.md), then ask.\n")
    store.add().ok("fix")
    assert store.faults() == {"secret", "orphan", "broken-link"}
    for rule in ("secret", "orphan", "broken-link", "frontmatter-incomplete"):
        store.ok("fix", "--rule", rule)
    assert store.findings() == []
    assert store.read("MEMORY.md").endswith("- See the plan and [ports](ports.md), then ask.\n")
    assert store.read("stray.md").endswith("ab [redacted]\n")
    assert store.read("bare.md").endswith("---\n# Bare\n\nNo frontmatter.\n")


def test_a_missing_hub_is_created_from_the_topics(store):
    store.write("alpha.md", topic("alpha")).add().ok("fix", "--rule", "hub-missing")
    assert "- [alpha](alpha.md) — About alpha\n" in store.read("MEMORY.md")


def test_a_journal_moves_out_and_its_latest_lines_stay(store):
    store.write("MEMORY.md", "# Log\n" + "".join(f"- {ago(30 - n)} step {n}\n" for n in range(20)))
    store.add().ok("fix", "--rule", "journal-hub")
    assert store.faults() == set() and "step 19" in store.read("MEMORY.md")


@pytest.mark.parametrize("type", ["user", "feedback", "project", "reference"])
def test_a_new_entry_follows_the_template(hub, type):
    hub.do(
        "new",
        type=type,
        title="Cold starts",
        text="They take a minute.",
        scope="CI",
        source="The logs",
        why="Timeouts",
        how="Wait",
    )
    text = hub.read("cold-starts.md")
    assert all(
        f"**{label}:**" in text
        for label in ("Scope", "Source", "Observed", "Status", "Why", "How to apply")
    )
    assert (hub.entries()["cold-starts.md"]["type"], hub.findings(), hub.inbox()) == (type, [], [])


def test_rename_updates_every_kind_of_link(store):
    store.tidy().write(
        "ports.md",
        topic("ports", "[how](deploy.md#steps), [[deploy]], deploy.md, and redeploy.md."),
    )
    store.write("deploy.md", topic("shipping", "See [ports](ports.md).")).add()
    store.do("rename", "deploy.md", to="ops/releases.md")
    assert (
        "[how](ops/releases.md#steps), [[releases]], ops/releases.md, and redeploy.md."
        in store.read("ports.md")
    )
    assert "[ports](../ports.md)" in store.read("ops/releases.md")
    assert (store.faults(), store.inbox()) == (set(), [])


@pytest.mark.parametrize("name", ["../out.md", "ports.md", "PORTS.md", "MEMORY.md", ".git/x.md"])
def test_rename_refuses_an_unsafe_or_taken_name(hub, name):
    before = hub.files()
    assert hub.run("do", "rename", "deploy.md", f"--set=to={name}").code in (2, 3)
    assert hub.files() == before


def test_merge_keeps_both_texts_and_one_hub_line(hub):
    hub.do("merge", "ports.md", into="deploy.md")
    assert "never from main" in hub.read("deploy.md") and "port 8000" in hub.read("deploy.md")
    assert hub.read("MEMORY.md").count("deploy.md") == 1
    assert (hub.entries()["ports.md"]["state"], hub.faults()) == ("archived", set())


def test_moving_a_bullet_and_a_section(hub):
    hub.do("move", "MEMORY.md:8", to="User Preferences")
    hub.do("move", "MEMORY.md:7", to="User Preferences")
    assert hub.read("MEMORY.md") == (
        "# Shop\n\n## Detailed References\n- [Deploy](deploy.md) — from the release branch\n\n"
        "## User Preferences\n- [Short answers](short-answers.md) — lead with the result\n"
        "- [Ports](ports.md) — the API is on 8000\n\n## Upcoming Tasks\n- Finish the refund "
        "queue.\n"
    )


def test_correct_and_supersede_are_dated_and_keep_the_old_text(hub):
    hub.do("correct", "ports.md", text="It is 8002.", reason="The proxy took 8000")
    assert hub.read("ports.md").endswith(
        f"---\n\nIt is 8002.\n\n**Corrected {ago(0)}:** The proxy took 8000\n"
    )
    assert b"port 8000" in hub.service.edits_of(1)[0].before
    hub.do("supersede", "ports.md", by="deploy.md", reason="Merged there")
    assert (hub.entries()["ports.md"]["state"], hub.faults()) == ("superseded", set())
    assert "ports.md" not in hub.read("MEMORY.md")


def test_archive_puts_an_entry_out_of_reach_and_restore_brings_it_back(hub):
    before = hub.files()
    hub.ok("archive", "deploy.md", "--reason", "Retired", "--restore-when", "We self-host again")
    assert not any(b"release branch" in data for data in hub.files().values())
    assert hub.entries()["deploy.md"]["state"] == "archived"
    hub.append("MEMORY.md", "- An agent's line.\n")
    hub.ok("restore", "deploy.md")
    assert hub.files() == before | {"MEMORY.md": (TIDY_HUB + "- An agent's line.\n").encode()}
    assert hub.changes() == [("added", "MEMORY.md")]


def test_a_section_with_its_own_content_is_an_entry(hub):
    assert [name for name in hub.entries() if "#" in name] == ["MEMORY.md#upcoming-tasks"]
    hub.ok("verify", "MEMORY.md#upcoming-tasks", "--evidence", "The plan")
    assert (hub.state("MEMORY.md#upcoming-tasks"), hub.read("MEMORY.md")) == ("verified", TIDY_HUB)
    hub.ok("archive", "MEMORY.md#upcoming-tasks", "--reason", "Done")
    hub.ok("restore", "MEMORY.md#upcoming-tasks")
    hub.replace("MEMORY.md", "refund queue", "audit")
    assert hub.state("MEMORY.md#upcoming-tasks") == "edited-since"


def test_the_catalogue_is_sorted_repeatable_and_checked_without_writing(hub, monkeypatch):
    assert hub.run("index", "--check").code == 1 and "index_all_topics.md" not in hub.files()
    hub.ok("index")
    written = hub.read("index_all_topics.md")
    assert (
        written.index("deploy.md") < written.index("ports.md") < written.index("short-answers.md")
    )
    assert hub.ok("index") == "Nothing to change.\n"
    monkeypatch.setenv("S4U_MEMORY_PATH", str(hub.root / "MEMORY.md"))
    assert (cli("index", "--check").code, hub.faults()) == (0, set())
    hub.replace("ports.md", "About ports", "Private words")
    stale = hub.run("index", "--check")
    assert (stale.code, "Private" in stale.out + stale.err, hub.faults()) == (
        1,
        False,
        {"catalogue-stale"},
    )
    assert hub.write("bad.md", b"\x00\xff\x01").run("index", "--check").code == 2


def test_another_tools_catalogue_is_replaced_only_by_migrating(hub):
    hub.write("index_all_topics.md", "# Written by hand\n")
    assert (hub.run("index").code, hub.ok("fix") and hub.read("index_all_topics.md")) == (
        3,
        "# Written by hand\n",
    )
    hub.ok("index", "--migrate")
    assert hub.read("earlier-catalogue.md") == "# Written by hand\n"
    assert hub.run("index", "--check").code == 0


def test_the_generated_part_of_a_hub_is_never_edited(store):
    text = (
        "# Agent\n<!-- folio:memory:begin -->\n- " + "long " * 60 + "\n<!-- folio:memory:end -->\n"
    )
    store.write("MEMORY.md", text).add()
    shorten = "do", "shorten", "MEMORY.md:3", "--set=wording=Short"
    assert [store.run("fit").code, store.run(*shorten).code] == [3, 3]
    assert "memory nodes" in store.checked()["notices"][0]


def test_a_merge_keeps_what_only_the_hub_said_and_repoints_links_in_passing(store):
    shared = "Deploy from the release branch, never from main."
    store.tidy().write(
        "friday.md", topic("friday", f"{shared}\n\nNot on Fridays.\n\n[Up](deploy.md)")
    )
    store.append("MEMORY.md", "- [Friday](friday.md) — ask first\n- Pay, see [it](friday.md#a)\n")
    store.add().do("merge", "friday.md", into="deploy.md")
    assert store.read("MEMORY.md") == TIDY_HUB + "- Pay, see [it](deploy.md#a)\n"
    assert store.read("deploy.md").endswith(
        f"{shared}\n\n**Merged in:** Friday — ask first\n\nNot on Fridays.\n\nUp\n"
    )


def test_a_reference_link_names_its_topic_and_leaves_with_it(store):
    store.tidy().write("cache.md", topic("cache"))
    store.append(
        "MEMORY.md", "- [Warm cache][c] — first\n- Ask, or see [c] or a[c].\n[c]: cache.md\n"
    )
    before = store.add().files()
    assert "“Warm cache”" in store.ok("archive", "cache.md", "--reason=Old")
    assert store.read("MEMORY.md") == TIDY_HUB + "- Ask, or see c or a[c].\n"
    store.ok("restore", "cache.md")
    assert store.files() == before


def test_restoring_relinks_every_line_that_has_not_changed_since(store):
    store.tidy().replace("MEMORY.md", "on 8000", "on 8000, see [how](deploy.md)")
    store.add().ok("archive", "deploy.md", "--reason=Old")
    store.replace("MEMORY.md", "8000", "9000")
    assert "Not relinked" in store.ok("restore", "deploy.md")
    assert store.read("MEMORY.md") == TIDY_HUB.replace("on 8000", "on 9000, see how")


def test_a_rename_says_what_it_does_and_a_mistyped_field_stops_it(hub):
    hub.append("ports.md", "See `deploy.md`.\n")
    hub.ok("verify", "ports.md", "--evidence=Read it")
    mistyped = hub.run("do", "rename", "deploy.md", "--set=name=x")
    assert (mistyped.code, "It has: to." in mistyped.err) == (2, True)
    said = hub.do("rename", "deploy.md", to="Ship it")
    assert "becomes Ship it.md" in said and "ports.md, which will need verifying" in said
    assert hub.read("ports.md").endswith("See `Ship it.md`.\n")


def test_assembling_a_folder_without_nodes_is_a_wrong_call(hub):
    ran = hub.run("assemble", "--check")
    assert (ran.code, "holds no memory nodes" in ran.err) == (2, True)


def test_merged_text_and_its_hub_line_keep_their_own_link_targets(store):
    store.tidy().append("deploy.md", "\n[Ours][1]\n\n[1]: https://example.org/ours\n")
    store.write("db.md", topic("db", "[Theirs][1]\n\n[1]: https://example.org/theirs"))
    store.append("MEMORY.md", "- [DB](db.md) — see [wiki][w]\n\n[w]: https://example.org/w\n")
    store.add().do("merge", "db.md", into="deploy.md")
    assert store.read("deploy.md").endswith(
        "DB — see [wiki](https://example.org/w)\n\n[Theirs](https://example.org/theirs)\n"
    )


@pytest.mark.parametrize("target", ["gone.md", "<gone.md>", "gone.md#top", 'gone.md "Title"'])
def test_every_form_of_definition_is_a_link(store, target):
    store.tidy().append("MEMORY.md", f"- [Gone][g]\n\n[g]: {target}\n[note]: unrelated\n")
    assert [finding["message"] for finding in store.findings("broken-link")] == [
        "gone.md does not exist"
    ]


def test_a_line_that_also_refers_to_another_topic_outlives_an_archived_one(store):
    store.tidy().write("old.md", topic("old"))
    store.append("MEMORY.md", "- [Old](old.md), and [ports][p]\n\n[p]: ports.md\n")
    store.add().ok("archive", "old.md", "--reason=Old")
    assert store.read("MEMORY.md") == TIDY_HUB + "- [ports][p]\n\n[p]: ports.md\n"
