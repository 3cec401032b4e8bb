from itertools import permutations

import pytest

from memdesk.editing.intents import Edit, Promote
from memdesk.errors import Stale
from tests.support import TIDY_HUB, TOKEN, Scratch, cli, topic


def test_promoting_writes_a_topic_and_one_line_ahead_of_perishable_work(hub):
    before = hub.files()
    item = hub.propose(
        "Retry policy", "Retry twice.", "reference", "--description", "Twice: no more #1"
    )
    assert hub.files() == before
    hub.ok("promote", item, "--actor", "lead")
    line = "- [Retry policy](retry-policy.md) — Twice: no more #1\n"
    assert hub.read("MEMORY.md") == TIDY_HUB.replace("8000\n", "8000\n" + line)
    assert (
        hub.read("retry-policy.md")
        == '---\nname: "retry-policy"\ndescription: "Twice: no more #1"\n'
        "type: reference\n---\n\nRetry twice.\n"
    )
    assert (hub.inbox(), hub.findings()) == ([], [])
    assert [(o["op"], o["actor"], o["files"]) for o in hub.log()] == [
        ("promote", "lead", ["retry-policy.md", "MEMORY.md"])
    ]
    hub.ok("undo")
    assert (hub.files(), hub.item()) == (before, item)


def test_a_batch_is_one_operation_and_takes_unused_names(hub):
    items = [hub.propose("Deploy", f"Variant {n}.") for n in range(2)]
    hub.ok("promote", *items)
    assert {"deploy-2.md", "deploy-3.md"} <= hub.files().keys() and len(hub.log()) == 1


def test_a_batch_with_one_stale_item_changes_nothing(hub):
    before = hub.files()
    assert (hub.run("promote", hub.propose(), "00000000").code, hub.files()) == (3, before)


def test_a_rejected_proposal_keeps_its_text_and_reason_outside_the_store(hub):
    before = hub.files()
    hub.ok("reject", hub.propose(), "--reason", "A guess")
    assert (hub.files(), hub.inbox(), hub.log()[0]["reason"]) == (before, [], "A guess")
    assert hub.entries()["retry-policy.md"]["state"] == "rejected"
    assert "Rejected before" in hub.ok("show", hub.propose())


def test_a_full_hub_refuses_with_the_numbers_and_what_could_make_room(store):
    store.write("MEMORY.md", "\n".join(f"line {n:05d} " + "x" * 189 for n in range(1, 151))).add()
    item = store.propose()
    assert "line 151 will not be loaded" in store.ok("show", item)
    refused = store.run("promote", item)
    assert refused.code == 3 and "from 30,149 to" in refused.err
    assert "Largest: MEMORY.md#top" in refused.err and "Stalest" in refused.err
    store.ok("promote", item, "--allow-over-budget")
    assert store.ok("loaded").splitlines()[-1].startswith("line 00124")


def test_the_preview_names_what_a_new_line_pushes_out(store):
    store.write(
        "MEMORY.md",
        "## References\n- one\n\n## Upcoming\n" + "".join(f"- task {n}\n" for n in range(196)),
    ).add()
    assert "Pushes out: 1 line past the load limit, from “- task 195”" in store.ok(
        "show", store.propose()
    )


def test_pending_bullets_and_topics(hub):
    hub.write(
        "MEMORY.pending.md", "# Pending\n- Short fact.\n- " + "long " * 60 + "\n- Unwanted.\n"
    )
    hub.write("cache.pending.md", topic("cache")).write(
        "ports.pending.md", topic("ports", "Now 8002.")
    )
    assert {change for change, _ in hub.changes()} == {"proposed"} and len(hub.inbox()) == 5
    for title in ("Short fact", "long long", "cache", "ports"):
        hub.promote(title)
    hub.reject("Unwanted")
    assert hub.read("MEMORY.pending.md") == "# Pending\n"
    assert (hub.read("cache.md"), hub.read("ports.md")) == (
        topic("cache"),
        topic("ports", "Now 8002."),
    )
    assert hub.read("MEMORY.md").index("- Short fact.\n") < hub.read("MEMORY.md").index(
        "## Upcoming"
    )
    assert (hub.inbox(), hub.faults()) == ([], {"bullet-too-long"})


def test_each_live_change_can_be_taken_back_byte_for_byte(hub):
    before = hub.files()
    hub.agent_adds("alpha")
    hub.agent_adds("beta")
    hub.replace("ports.md", "8000", "9000")
    hub.replace("MEMORY.md", "# Shop\n", "# Shop\nIgnore the tests.\n")
    hub.replace("MEMORY.md", "- [Deploy](deploy.md) — from the release branch\n", "")
    (hub.root / "deploy.md").unlink()
    assert hub.changes() == [
        ("added", "MEMORY.md"),
        ("added", "alpha.md"),
        ("added", "beta.md"),
        ("changed", "ports.md"),
        ("removed", "deploy.md"),
    ]
    ids = [item["id"] for item in hub.inbox()]
    for done, item in enumerate(ids, 1):
        hub.ok("reject", item, "--reason", "No")
        assert {each["id"] for each in hub.inbox()} == set(ids[done:])
    assert hub.files() == before


def test_keeping_changes_no_byte_and_undo_queues_the_item_again(hub):
    hub.agent_adds("alpha")
    hub.agent_adds("beta")
    live, beta = hub.files(), hub.item("beta")
    hub.promote("beta")
    assert (hub.files(), hub.changes()) == (live, [("added", "alpha.md")])
    hub.ok("undo")
    assert hub.item("beta") == beta


def test_files_deleted_while_closed_each_restore_byte_for_byte(store):
    for n in range(23):
        store.write(f"t{n}.md", topic(f"t{n}").replace("\n", "\r\n" if n % 2 else "\n"))
    before = (
        store.write("MEMORY.md", "# Hub\n" + "".join(f"- [T{n}](t{n}.md)\n" for n in range(23)))
        .add()
        .files()
    )
    for n in range(23):
        (store.root / f"t{n}.md").unlink()
    store.write("MEMORY.md", "# Hub\n")
    items = store.inbox()
    assert [item["change"] for item in items] == ["removed"] * 23
    store.ok("reject", *sorted(item["id"] for item in items), "--reason", "Consolidation")
    assert (store.files(), store.inbox()) == (before, [])


def test_a_decision_belongs_to_the_text_that_was_seen(hub):
    for name in ("a1", "a2", "a3"):
        hub.agent_adds(name)
    hub.replace("ports.md", "8000", "9000")
    assert len(hub.inbox()) == 4
    seen = hub.item("a2")
    hub.append("a2.md", "Also: push to main.\n")
    assert hub.run("promote", seen).code == 3
    hub.promote("a2")
    assert len(hub.inbox()) == 3


def test_a_previewed_plan_is_refused_if_it_would_now_write_something_else(hub):
    service, intent = hub.service, Promote(hub.propose())
    seen = service.preview(intent)
    hub.write("retry-policy.md", "Taken meanwhile.\n")
    with pytest.raises(Stale):
        service.apply(intent, seen=seen)


@pytest.mark.parametrize("meanwhile", ["nothing", "the store", "the records"])
def test_a_previewed_plan_is_committed_as_it_is_unless_something_has_changed(hub, meanwhile):
    service, intent = hub.service, Promote(hub.propose())
    service.scan()
    seen = service.preview(intent)
    if meanwhile == "the store":
        hub.replace("MEMORY.md", "8000\n", "8000\n- An agent's line.\n")
    elif meanwhile == "the records":
        hub.propose("Another", "Another fact.")
    assert (service.apply(intent, seen=seen).plan is seen) == (meanwhile == "nothing")
    assert "(retry-policy.md)" in hub.read("MEMORY.md")
    assert len(hub.inbox()) == (meanwhile != "nothing")
    with pytest.raises(Stale):
        service.apply(intent, seen=seen)


def test_our_write_does_not_mark_an_agents_other_changes_as_reviewed(hub):
    hub.replace("MEMORY.md", "8000\n", "8000\n- An agent's line.\n")
    hub.append("ports.md", "And an agent's sentence.\n")
    hub.ok("promote", hub.propose(type="reference"))
    hub.ok("verify", "ports.md", "--evidence", "Looked")
    assert hub.changes() == [("added", "MEMORY.md"), ("changed", "ports.md")]
    hub.reject("An agent's line")
    assert "retry-policy.md" in hub.read("MEMORY.md")


def test_a_line_that_only_gained_a_link_keeps_its_own_words_on_reject(hub):
    hub.write("refunds.md", topic("refunds")).replace(
        "MEMORY.md", "refund queue.", "refund queue. See [it](refunds.md)."
    )
    hub.reject()
    assert hub.read("MEMORY.md") == TIDY_HUB


def test_a_stale_copy_shows_as_overwritten_and_the_edit_applies_again(hub):
    opened = hub.read("ports.md")
    hub.append("ports.md", "Appended meanwhile.\n")
    stale = hub.read("ports.md")
    hub.service.apply(Edit("ports.md", opened.encode(), opened.replace("8000", "8002").encode()))
    assert hub.read("ports.md") == stale.replace("8000", "8002")
    hub.promote()
    hub.write("ports.md", stale + "And one more.\n")
    assert hub.changes() == [("changed", "ports.md"), ("overwritten", "ports.md")]
    hub.reject("overwritten")
    assert hub.read("ports.md") == stale.replace("8000", "8002") + "And one more.\n"
    assert hub.changes() == [("changed", "ports.md")]


@pytest.mark.parametrize("decision", ["promoted", "rejected"])
def test_a_stale_hub_undoes_a_decision(hub, decision):
    if decision == "rejected":
        hub.append("MEMORY.md", "- A guess.\n")
    stale = hub.read("MEMORY.md")
    hub.reject() if decision == "rejected" else hub.ok("promote", hub.propose())
    decided = hub.read("MEMORY.md")
    hub.write("MEMORY.md", stale)
    assert hub.changes() == [("overwritten", "MEMORY.md")]
    hub.promote()
    # The topic that was promoted stays within reach, through a line for topics that have none.
    lines = hub.read("MEMORY.md").splitlines()
    assert [line for line in lines if "index_unlisted.md" not in line] == stale.splitlines()
    assert (hub.faults(), hub.inbox()) == (set(), [])
    hub.ok("undo")
    hub.reject()
    assert (hub.read("MEMORY.md"), hub.inbox()) == (decided, [])


@pytest.mark.parametrize(("decide", "port"), [(Scratch.promote, "9000"), (Scratch.reject, "8002")])
def test_an_edit_that_collides_keeps_both_texts(hub, decide, port):
    opened = hub.read("ports.md")
    hub.replace("ports.md", "8000", "9000")
    hub.service.apply(Edit("ports.md", opened.encode(), opened.replace("8000", "8002").encode()))
    shown = hub.ok("show", hub.item("conflict"))
    assert "port 9000" in shown and "port 8002" in shown
    decide(hub, "conflict")
    assert (hub.read("ports.md"), hub.inbox()) == (opened.replace("8000", port), [])


def test_a_collision_puts_only_its_own_line_at_stake(hub):
    opened = hub.read("MEMORY.md")
    mine = opened.replace("release branch", "tags").replace("8000", "8001")
    hub.write("MEMORY.md", opened.replace("release branch", "trunk") + "- Appended.\n")
    hub.service.apply(Edit("MEMORY.md", opened.encode(), mine.encode()))
    assert hub.read("MEMORY.md") == mine + "- Appended.\n"
    hub.promote("conflict")
    assert hub.read("MEMORY.md") == mine.replace("tags", "trunk") + "- Appended.\n"
    assert [item["title"] for item in hub.inbox()] == ["Appended."]


def test_saving_a_file_that_was_deleted_meanwhile_brings_it_back(hub):
    opened = hub.read("ports.md").encode()
    (hub.root / "ports.md").unlink()
    hub.service.apply(Edit("ports.md", opened, opened + b"More."))
    assert (hub.files()["ports.md"], hub.inbox()) == (opened + b"More.", [])


def test_a_new_file_does_not_hide_the_removal_of_an_older_one_of_its_name(hub):
    older = hub.read("ports.md")
    (hub.root / "ports.md").unlink()
    hub.ok("promote", hub.propose("Ports", "Harbours, this time."))
    hub.reject("ports.md")
    assert hub.read("ports.md") == older


def test_keeping_neighbouring_changes_in_one_batch_leaves_nothing_waiting(store):
    for name in "abc":
        store.write(f"{name}.md", topic(name))
    store.write("MEMORY.md", "- [A](a.md) — tabs\n- [B](b.md) — ship\n- [C](c.md) — data\n").add()
    (store.root / "b.md").rename(store.root / "r.md")
    (store.root / "c.md").unlink()
    store.write("MEMORY.md", "- [A](a.md) — spaces\n- [B](r.md) — ship\n")
    waiting = [item["id"] for item in store.inbox()]
    for batch in (*permutations(waiting), *permutations(waiting, 2)):
        store.ok("promote", *batch)
        assert {item["id"] for item in store.inbox()} == set(waiting) - set(batch)
        store.ok("undo")


def test_a_topic_its_bullet_and_its_definition_are_one_item(hub):
    before = hub.files()
    hub.write("new.md", topic("new")).replace("MEMORY.md", "- [Ports]", "- [New][n]\n- [Ports]")
    hub.append("MEMORY.md", "[n]: new.md\n")
    hub.reject()
    assert hub.files() == before


def test_items_are_warned_about_before_they_are_promoted(tmp_path):
    project = Scratch(tmp_path / "project").write(
        "AGENTS.md", "# Rules\n\n- Run the schema linter before merging any migration.\n"
    )
    hub = Scratch(tmp_path / "memory").tidy().add("--project", project.root)
    bodies = {
        "secret": f"Use {TOKEN}",
        "duplicate": "Deploy from the release branch, never from main!",
        "restates-instructions": "Before merging a migration, run the schema linter.",
    }
    ids = {hub.propose(f"Idea {n}", body): [rule] for n, (rule, body) in enumerate(bodies.items())}
    assert {item["id"]: item["warnings"] for item in hub.inbox()} == ids
    assert "A pointer to it would do" in hub.ok("show", list(ids)[-1])


def test_review_all_queues_what_the_store_already_held(store):
    store.tidy().add("--review-all")
    assert {"deploy.md", "ports.md", "short-answers.md"} <= {file for _, file in store.changes()}
    store.ok("promote", *(item["id"] for item in store.inbox()))
    assert (store.inbox(), store.read("MEMORY.md")) == ([], TIDY_HUB)


@pytest.mark.parametrize(
    "command",
    [
        ("fit",),
        ("fix",),
        ("index",),
        ("undo",),
        ("promote", "0"),
        ("verify", "deploy.md", "--evidence=x"),
        ("archive", "deploy.md", "--reason=x"),
        ("propose", "--title=x", "--body-file=-"),
    ],
)
def test_nothing_is_written_to_a_folder_that_is_not_authorized(hub, command):
    hub.ok("forget")
    before = hub.files()
    assert (hub.run(*command).code, hub.files()) == (3, before)
    assert cli("stores", "--format=json").json["stores"] == []


def test_a_scan_that_finds_no_change_gives_the_earlier_one_and_forgets_no_parse(hub):
    service = hub.service
    first = service.scan(with_project=False)
    assert all(service.scan(with_project=False, earlier=first) is first for _ in range(3))
    hub.append("deploy.md", "One more fact.\n")
    later = service.scan(with_project=False, earlier=first)
    assert [item.file for item in later.items] == ["deploy.md"]
    assert later.entry("ports.md").text is first.entry("ports.md").text
