from memdesk.review import proposals
from tests.agents.client import converse
from tests.kinds.stores import Hoangsa
from tests.support import TOKEN, ago, topic


def test_no_tool_decides(hub):
    names = ("recall", "propose", "status", "request_review", "lesson_outcome", "skill_propose")
    names += ("check_next", "check_answer")
    assert list(converse(hub)) == [f"memory_{name}" for name in names]


def test_recall_ranks_live_entries_and_marks_stale_ones(hub):
    hub.write(
        "retries.md",
        topic("retries", "A failed deploy is retried once.", more=f"last_verified: {ago(200)}\n"),
    )
    hub.write("cjk.md", topic("cjk", "本番環境の設定は変更しない。")).write(
        "x.pending.md", topic("x", "zebra")
    )
    hub.ok("reject", hub.propose("Rejected", "zebra"), "--reason", "No")
    hub.propose("Waiting", "zebra")
    hub.ok("archive", "ports.md", "--reason", "Old")
    queries = ("retrying deploys", "設定", "zebra port", '" OR *')
    forms, cjk, withheld, odd = (
        reply["results"] for reply in converse(hub, *(("recall", {"query": q}) for q in queries))
    )
    assert [(r["location"], r["verification"], r["stale"]) for r in forms] == [
        ("retries.md:1", "overdue", True),
        ("deploy.md:1", "never", False),
    ]
    assert ([r["id"] for r in cjk], withheld, odd) == (["cjk.md"], [], [])


def test_proposals_are_warned_about_or_refused(store):
    before = store.tidy().write(".memdesk.toml", "hub_bytes = 280\n").add().files()
    copy, handoff, secret, huge = converse(
        store,
        (
            "propose",
            {"title": "Releasing", "body": "Deploy from the release branch, never from main."},
        ),
        ("propose", {"title": "Today", "body": "Session handoff: carry on with the parser."}),
        ("propose", {"title": "Key", "body": TOKEN}),
        ("propose", {"title": "Big", "body": "x " * 40_000}),
    )
    assert all(
        words in str(copy["warnings"]) for words in ("Duplicate", "of 280 bytes", "Largest: ")
    )
    assert "Passing detail" in str(handoff["warnings"])
    assert "secret" in secret and TOKEN not in secret and "limit is 65,536" in huge
    assert (len(store.inbox()), store.files()) == (2, before)


def test_a_looping_agent_is_refused(hub, monkeypatch):
    monkeypatch.setattr(proposals, "MAX_WAITING", 2)
    assert hub.propose("A") == hub.propose("A") != hub.propose("B")
    refused = hub.run("propose", "--title=C", "--body-file=-", stdin="x")
    assert (refused.code, "Do not retry" in refused.err) == (3, True)


def test_a_replacement_is_bound_to_the_text_that_it_replaces(hub):
    [reply] = converse(
        hub, ("propose", {"title": "Ports", "body": "It is 8002.", "replaces": "ports.md"})
    )
    hub.append("ports.md", "More.\n")
    assert hub.run("promote", reply["id"]).code == 3
    hub.promote("proposed")
    assert (
        hub.read("ports.md").endswith("It is 8002.\n")
        and hub.read("MEMORY.md").count("ports.md") == 1
    )


def test_reviews_outcomes_skills_and_status(tmp_path):
    root, entry = Hoangsa(tmp_path / "root").build().add(), "LESSONS.md#before-a-refund"
    before = root.files()
    *_, counts, status = converse(
        root,
        ("request_review", {"entry": entry, "reason": "The ledger is gone."}),
        ("skill_propose", {"name": "Refunds", "body": "Steps."}),
        *[("lesson_outcome", {"entry": entry, "outcome": "failure"})] * 6,
        ("status", {}),
    )
    assert (counts["success"], counts["failure"], status["waiting"], root.files()) == (
        3,
        6,
        2,
        before,
    )
    assert root.findings("failing-lesson")[0]["entry"] == entry
    root.promote("Review")
    root.promote("Refunds")
    assert (root.read("skills/refunds/SKILL.md"), root.inbox()) == ("Steps.", [])


def test_each_tool_says_whether_it_only_reads(hub):
    tools = converse(hub)
    reading = {name for name, hints in tools.items() if hints.read_only_hint}
    assert reading == {"memory_recall", "memory_status", "memory_check_next"}
    assert all(tools[name].destructive_hint is False for name in tools.keys() - reading)
