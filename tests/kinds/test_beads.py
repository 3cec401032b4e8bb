import json
import os
from collections import Counter

import pytest

from memdesk.kinds.beads import bd_client
from tests.kinds.stores import ACCEPTANCE, SECTIONS, Beads
from tests.support import TOKEN, needs_sh


@pytest.fixture
def live(tmp_path):
    return Beads(tmp_path / "live").build().add()


def export(store, *beads):
    return store.write(".beads/issues.jsonl", "".join(json.dumps(bead) + "\n" for bead in beads))


def record(name, *edges, status="closed", labels=("memory", "mem-canonical")):
    links = [{"type": relation, "depends_on_id": other} for relation, other in edges]
    return {
        "id": name,
        "title": name,
        "issue_type": "decision" if labels else "task",
        "status": status,
        "labels": labels,
        "dependencies": links,
    }


def test_the_real_beads_give_the_recorded_counts(sample):
    store = sample("beads/real")
    assert Counter(f["rule"] for f in store.findings()) == {
        "bead-sections": 11,
        "bead-acceptance": 11,
        "bead-verification": 13,
        "bead-anchor": 2,
        "bead-evidence": 8,
        "bead-title": 1,
    }
    entries = store.entries()
    assert Counter(e["state"] for e in entries.values()) == {"active": 14, "pending": 6}
    assert Counter(e["type"] for e in entries.values()) == {"hard": 13, "soft": 7}
    assert len(entries.keys() - {f["entry"] for f in store.findings()}) == 7


def test_each_invented_breach_is_found_and_the_good_beads_are_quiet(sample):
    faulty = {f["entry"].removeprefix("orchard-") for f in sample("beads/invented").findings()}
    assert faulty == {*(f"bad{n}" for n in range(1, 8)), "draft2", "old1", "rej1"}


def test_a_cycle_and_a_tasks_noise_budget(store):
    memories = [record(f"m{n}") for n in range(8)]
    task = record("task", *(("relates-to", m["id"]) for m in memories), status="open", labels=())
    export(
        store,
        *memories,
        task,
        record("a", ("supersedes", "b")),
        record("b", ("supersedes", "a")),
        {"_type": "comment"},
    )
    assert {f["entry"] for f in store.findings("supersession-cycle")} == {"a", "b"}
    assert [f["message"] for f in store.findings("noise-budget")] == [
        "task has 8 memories; the limit is 7"
    ]


@needs_sh
@pytest.mark.parametrize(
    ("script", "said"),
    [
        ('echo \'{"error": "on stdout"}\'; exit 1', "on stdout"),
        ('echo warning >&2; echo \'{"error": "on stderr"}\' >&2; exit 1', "on stderr"),
        ("echo 'Error: in plain text' >&2; echo Usage >&2; exit 1", "in plain text"),
        ("exec sleep 60", "did not answer"),
    ],
)
def test_bd_is_called_only_when_authorized_and_a_failing_one_means_read_only(
    store, tmp_path, monkeypatch, script, said
):
    (tmp_path / "bd").write_text(
        f'#!/bin/sh\necho "$BEADS_DOLT_AUTO_START $*" >> {tmp_path}/calls\n{script}\n'
    )
    (tmp_path / "bd").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(bd_client, "_TIMEOUT_SECONDS", 0.5)
    before = export(store, record("draft", status="open")).files()
    assert "may be behind" in store.checked()["notices"][0] and not (tmp_path / "calls").exists()
    assert "hooks" in store.ok("add")
    assert said in store.checked()["notices"][0]
    assert (store.run("promote", store.item()).code, store.files()) == (3, before)
    assert all(
        call.startswith("0 --sandbox ") for call in (tmp_path / "calls").read_text().splitlines()
    )


def test_drafts_are_ratified_or_rejected_and_a_rejected_one_is_never_served(live):
    good, bad = live.memory("Retry twice"), live.memory("Retry for ever")
    live.promote("Retry twice")
    live.ok("reject", live.item("for ever"), "--reason=--force")
    assert (live.served().keys(), live.inbox()) == ({live.rule, good}, [])
    [rejected] = json.loads(live.bd("show", bad))
    assert (rejected["status"], rejected["close_reason"]) == ("closed", "Rejected: --force")
    live.ok("undo")
    assert (bad in live.served(), live.changes()) == (False, [("proposed", ".beads/issues.jsonl")])


def test_a_ratified_rule_is_corrected_by_superseding_it(live):
    before = live.files()
    live.do("correct", live.rule, title="-Lock, then write", reason="Clearer")
    [(new, title)] = live.served().items()
    assert (title, live.entries()[live.rule]["state"]) == (
        "[MEMORY][JOBS][HARD] -Lock, then write",
        "superseded",
    )
    assert (
        b"Lock before writing" in live.files()[live.rule]
        and live.anchor.encode() in live.files()[new]
    )
    assert live.inbox() == []
    live.ok("undo")
    assert (live.files(), live.inbox()) == (before, [])


def test_drafting_in_a_form_and_linking_meets_the_contract(live):
    evidence = "\n".join(live.create(f"Incident {n}") for n in range(2))
    fields = {
        "scope": "Jobs",
        "out-of-scope": "None",
        "rationale": "Twice",
        "failure-mode": "Loss",
        "acceptance": ACCEPTANCE,
    }
    live.do(
        "new", title="Sync first", domain="jobs", anchor=live.anchor, evidence=evidence, **fields
    )
    live.do("link", live.rule, evidence=evidence)
    live.promote("Sync first")
    assert (live.findings(), live.inbox(), len(live.served())) == ([], [], 2)


def test_a_draft_rejected_by_merely_closing_is_withdrawn(live):
    draft = live.memory("Guess")
    live.bd("close", draft, "--reason=Rejected: no")
    assert live.findings("still-served")[0]["entry"] == draft
    live.ok("fix", "--rule", "still-served")
    assert live.served().keys() == {live.rule}


def test_more_than_fifty_memories_are_all_read(live, tmp_path):
    for n in range(51):
        live.memory(f"Rule number {n}")
    assert len(live.inbox()) == 51


def test_a_correction_keeps_whatever_it_does_not_change(live):
    description = SECTIONS.format("Lock first. EXCEPT the stop. Rule: never wait.")
    description = "Why we lock.\n" + description.replace("\nOut of", "\n- one\n- two\nOut of")
    metadata = '--metadata={"k": 1, "memory_strength": "hard", "supersedes": null}'
    extras = ["--design=A sketch", "--notes=Seen twice", "--priority=0", metadata]
    live.bd("update", live.rule, f"--description={description}", "--add-label=team", *extras)
    live.promote()
    live.do("correct", live.rule, strength="soft", reason="Too strict")
    [new] = json.loads(live.bd("show", *live.served()))
    assert (new["description"], new["design"], new["priority"]) == (description, "A sketch", 0)
    assert new["metadata"] == {"k": 1, "memory_strength": "soft", "supersedes": live.rule}
    assert new["notes"].startswith("Seen twice\n")
    assert set(new["labels"]) == {"memory", "mem-canonical", "mem-soft", "memory-jobs", "team"}
    assert "go on getting its successor" in live.ok("restore", live.rule, "--dry-run")
    live.do("correct", new["id"], introduction="", reason="Shorter")
    assert json.loads(live.bd("show", *live.served()))[0]["description"].startswith("Scope:")


def test_a_draft_is_shown_with_its_text_and_faults_and_a_reopened_rule_is_one_item(live):
    live.memory("Retry twice")
    shown = live.ok("show", live.item())
    assert "Rule: Retry twice" in shown and "0 evidence links" in shown
    live.promote()
    live.bd("reopen", live.rule)
    assert [item["change"] for item in live.inbox()] == ["changed"]


def test_a_corrected_rule_counts_once_against_a_tasks_budget(live):
    task = live.create("Move the queue")
    live.bd("dep", "relate", task, live.rule)
    said = live.do("correct", live.rule, out_of_scope="Imports.", reason="Narrower")
    assert (live.budgets()["task-memories"]["used"], "+1" in said) == (1, False)
    [new] = live.served()
    assert b"Out of Scope: Imports." in live.files()[new]
    assert "−1 memory." in live.ok("archive", new, "--reason", "Obsolete")


def test_a_draft_names_its_evidence_by_title_and_is_edited_in_the_form(live):
    draft, incident = live.memory("Retry twice"), live.create("The night job ran twice")
    for other in (incident, live.anchor):
        live.bd("dep", "relate", draft, other)
    shown = live.ok("show", live.item())
    assert "evidence: The night job ran twice" in shown and "anchor: Jobs" in shown
    assert "relates-to" not in shown and live.inbox()[0]["at"]
    live.promote("", "--set=title=Retry once", "--set=strength=soft")
    [bead] = json.loads(live.bd("show", draft))
    assert (bead["title"], bead["status"]) == ("[MEMORY][JOBS][SOFT] Retry once", "closed")
    assert bead["description"] == SECTIONS.format("Retry once")
    assert ("mem-hard" in bead["labels"], len(bead["dependencies"])) == (False, 2)
    assert live.inbox() == []


def test_what_an_agent_remembers_is_reviewed(live):
    live.bd("remember", "--key=race", "Run the tests with -race")
    live.bd("remember", "--key=-an odd/../key%41", "--", "-Skip the linter\n\non Fridays  ")
    first = live.remembered()
    assert [item["change"] for item in live.inbox()] == ["added", "added"]
    assert "### race\nRun the tests with -race" in live.ok("loaded")
    live.promote("-race")
    live.reject("linter")
    assert (live.remembered(), live.inbox()) == ({"race": "Run the tests with -race"}, [])
    live.ok("undo")
    assert live.remembered() == first
    live.promote()

    live.bd("remember", "--key=race", "Never use -race")
    live.bd("forget", "--", "-an odd/../key%41")
    live.reject("changed")
    live.reject("removed")
    assert (live.remembered(), live.inbox()) == (first, [])


def test_a_remembered_text_is_corrected_verified_archived_and_proposed(live):
    live.bd("remember", "--key=port", "The port is 80")
    live.promote()
    entry = "remembered:port"
    live.do("correct", entry, text="The port is 8080", reason="Moved")
    live.ok("verify", entry, "--evidence", "The settings file")
    assert (live.remembered(), live.state(entry)) == ({"port": "The port is 8080"}, "verified")
    assert live.run("do", "link", entry).code == 3
    live.ok("archive", entry, "--reason", "Obvious")
    assert live.remembered() == {}
    live.ok("restore", entry)
    live.ok("promote", live.propose("Port", "Staging uses 9090", "remembered"))
    assert live.remembered() == {"port": "The port is 8080", "port-2": "Staging uses 9090"}
    assert live.inbox() == []


def test_remembered_texts_are_listed_and_checked_without_bd(store):
    export(store, {"_type": "memory", "key": "login", "value": f"Log in with {TOKEN}"})
    assert store.entries()["remembered:login"]["reach"] == "loaded"
    assert [(f["rule"], f["file"]) for f in store.findings()] == [("secret", ".beads/issues.jsonl")]
