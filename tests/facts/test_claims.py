"""Claims are judged by what the project had when they were written, and has now."""

import shutil

import pytest

from tests.facts.conftest import RETRY
from tests.support import Scratch, ago, git, topic

EVERY_KIND = """\
`MAX_ATTEMPTS = 3`, and `backoff_for()` runs `FIRST_DELAY_S * 2**attempt` (`retry.py:6`).
It needs React 18. Before a release, `npm run lint` and:

```sh
make publish
python billing/retry.py
```
"""


def test_every_kind_is_found_and_then_a_lead_with_its_commit(project):
    project.remember(EVERY_KIND)
    assert set(project.states().values()) == {"found"}
    assert project.note["code"] == "unchanged"
    project.write("billing/retry.py", "MAX_ATTEMPTS = 5\nFIRST_DELAY_S = 0.5\n")
    project.write("Makefile", "all:\n").write("package.json", '{"react": "^19.0.1"}')
    commit = project.commit(days_ago=10)
    leads = {
        (claim["kind"], text, claim["state"], claim["now"])
        for text, claim in project.claims().items()
        if claim["commit"] == commit
    }
    assert leads == {
        ("value", "MAX_ATTEMPTS = 3", "changed", "5"),
        ("name", "backoff_for", "gone", None),
        ("quote", "FIRST_DELAY_S * 2**attempt", "gone", None),
        ("line", "retry.py:6", "gone", None),
        ("version", "React 18", "changed", "19"),
        ("command", "npm run lint", "gone", None),
        ("command", "make publish", "gone", None),
    }
    assert (project.note["code"], project.note["written"]) == ("out-of-date", str(ago(40)))
    assert project.note["written_from"] == ("git" if project.inside else "file")


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_one_update_changes_values_and_paths_and_nothing_else(project, ending):
    said = "`MAX_ATTEMPTS = 3` in `billing/retry.py`; see `backoff_for`.\n\n"
    said += "```\ncat billing/retry.py\n```"
    project.store.write("MEMORY.md", "- [Note](note.md) — `MAX_ATTEMPTS = 3`\n")
    project.remember(said.replace("\n", ending))
    shutil.move(project.root / "billing", project.root / "pay")
    project.commit(days_ago=20)
    project.write("pay/retry.py", "MAX_ATTEMPTS = 5\n").commit(days_ago=10)
    assert project.store.faults() == {"missing-path", "out-of-date"}
    before = project.store.files()
    project.store.do("update-claim", "note.md")
    updated = said.replace("= 3", "= 5").replace("billing/", "pay/").replace("\n", ending)
    assert project.store.read("note.md") == topic("note", updated)
    assert project.store.files()["MEMORY.md"] == before["MEMORY.md"]
    assert project.states()["backoff_for"] == "gone"  # Our own write does not make it new.
    assert project.store.run("do", "update-claim", "note.md").code == 3
    project.store.ok("undo")
    assert project.store.files() == before


@pytest.mark.parametrize("space", ["\xa0", "\u202f"])
def test_a_no_break_space_reads_as_a_space_and_survives_an_update(project, space):
    said = "`MAX_ATTEMPTS = 3`; React 18. Run `make publish`.\n\nWe no longer call `backoff_for`."
    project.remember(said.replace(" ", space))
    project.write("billing/retry.py", "MAX_ATTEMPTS = 5\n").write("Makefile", "all:\n")
    project.write("package.json", '{"react": "^19.0.1"}').commit(days_ago=10)
    assert project.strong() == {
        f"MAX_ATTEMPTS{space}={space}3",
        f"React{space}18",
        f"make{space}publish",
    }
    project.store.do("update-claim", "note.md")
    updated = said.replace("= 3", "= 5").replace("18", "19").replace(" ", space)
    assert project.store.read("note.md") == topic("note", updated)


def test_still_true_holds_until_the_code_changes_again(project):
    project.remember("`MAX_ATTEMPTS = 3`").write("billing/retry.py", "MAX_ATTEMPTS = 5\n")
    assert project.claims()["MAX_ATTEMPTS = 3"]["commit"] is None
    assert project.note["code"] == "out-of-date"
    git(project.root, "config", "user.name", "Release Team")
    project.store.ok("verify", "note.md", "--evidence", "Three in production")
    assert '"Release Team"' in project.store.read("note.md")
    project.commit()
    assert (project.note["code"], project.store.faults()) == ("unchanged", set())
    project.write("billing/retry.py", "MAX_ATTEMPTS = 7\n").commit()
    assert project.note["code"] == "out-of-date"


@pytest.mark.parametrize(
    "said",
    [
        "Use `requests_cache` and `docs/never/had.md`.",
        "`billing/retry.py` was deleted; use the daemon.",
        "## Change log\n\n- `backoff_for` in `billing/retry.py`",
        "- 2026-01-05: tuned `backoff_for`",
        "See `./retry.md`.",
    ],
)
def test_absence_alone_and_history_are_no_finding(project, said):
    project.write("docs/retry.md", "A document.\n").commit(days_ago=50)
    project.remember("A neighbour.", name="retry").remember(said)
    git(project.root, "rm", "-qr", "billing", "docs")
    project.commit(days_ago=10)
    assert (project.strong(), project.store.faults() - {"orphan"}) == (set(), set())


def test_what_had_gone_before_a_line_was_written_is_only_a_weak_lead(project):
    project.write("billing/retry.py", "").commit(days_ago=50)
    assert project.remember("`backoff_for` 负责等待。").states() == {"backoff_for": "gone"}
    assert (project.strong(), project.note["code"]) == (set(), "code-changed")


def test_comments_and_documents_do_not_vouch_for_a_name(project):
    project.remember("Call `backoff_for`.").write("README.md", "backoff_for\n")
    project.write("billing/retry.py", "# backoff_for\n").commit()
    assert project.states() == {"backoff_for": "gone"}


def test_a_file_that_git_now_ignores_is_not_missing(project):
    project.remember("See `billing/retry.py`.").write(".gitignore", "retry.py\n")
    git(project.root, "rm", "-q", "billing/retry.py")
    project.commit()
    assert project.states() == {"billing/retry.py": "unknown"}


def test_a_path_that_did_not_exist_yet_has_arrived(project):
    project.remember("`billing/refund.py` does not exist yet.")
    project.write("billing/refund.py", "pass\n").commit()
    assert project.states() == {"billing/refund.py": "changed"}


def test_doubt_puts_firm_signs_before_changed_code_and_counts_only_later_commits(project):
    project.write("billing/retry.py", RETRY + "# One.\n").commit(days_ago=50)
    project.remember("See `billing/retry.py`.").remember("Run `make publish`.", name="wrong")
    project.remember("Be brief.", name="plain")
    project.write("billing/retry.py", RETRY).write("Makefile", "").commit(days_ago=5)
    entries = sorted(project.store.entries().values(), key=lambda entry: -entry["doubt"])
    assert [e["code"] for e in entries] == ["out-of-date", "code-changed", "nothing-to-check"]
    assert entries[1]["code_why"] == "billing/retry.py changed in 1 commit since"


def test_an_inbox_item_names_what_the_project_does_not_have(project):
    item = project.store.propose("Retries", "`retry_forever` calls `backoff_for`.")
    shown = project.store.ok("show", item)
    assert "Not in the project: retry_forever" in shown
    assert "In the project: backoff_for" in shown


@pytest.mark.parametrize("project", ["inside"], indirect=True)
def test_a_shallow_clone_and_a_project_with_no_git_say_what_was_not_checked(project, tmp_path):
    project.remember("Call `backoff_for`.").write("billing/retry.py", "").commit()
    git(tmp_path, "clone", "-q", "--depth=1", project.root.as_uri(), "clone")
    store = Scratch(tmp_path / "clone/memory")
    assert store.entries()["note.md"]["code"] == "unassessed"
    assert store.run("check").code == 2
    assert "shallow" in store.findings("unassessed")[0]["message"]
    assert "because of --no-facts" in store.ok("check", "--no-facts")
    shutil.rmtree(tmp_path / "clone/.git")
    assert store.entries("--project", tmp_path / "clone")["note.md"]["code"] == "unassessed"
    assert store.entries()["note.md"]["code"] == "nothing-to-check"
    assert "Nothing was compared" in store.ok("check")
    assert "Nothing was compared" in store.ok("check", "--project", tmp_path / "clone")


@pytest.mark.parametrize("project", ["inside"], indirect=True)
def test_a_date_in_the_commit_that_also_changed_the_source_is_not_outrun(project):
    project.write("billing/retry.py", RETRY + "# Changed.\n")
    project.store.write(
        "note.md", topic("note", "`billing/retry.py`", more=f"last_verified: {ago(11)}\n")
    )
    project.commit(days_ago=10)
    assert project.note["verification"] == "date-only"
    project.write("billing/retry.py", RETRY).commit(days_ago=5)
    assert project.note["verification"] == "source-changed"


@pytest.mark.parametrize("key", ["expires_at", "expires"])
def test_an_entry_expires(store, key):
    store.write("MEMORY.md", "- [A](a.md)\n").write("a.md", topic("a", more=f"{key}: {ago(0)}\n"))
    assert store.faults() == set()
    store.write("a.md", topic("a", more=f"{key}: {ago(1)}T09:00:00Z\n"))
    assert (store.faults(), list(store.entries("--stale"))) == ({"expired"}, ["a.md"])


def test_an_archived_neighbour_does_not_put_an_entry_out_of_date(tmp_path):
    project = Scratch(tmp_path / "apart").write("app.py", "")
    store = Scratch(project.root / "memory").tidy()
    store.append("ports.md", "See also `deploy.md`.\n")
    git(project.root, "init", "-q")
    git(project.root, "add", "-A")
    git(project.root, "commit", "-qm", "Start", days_ago=5)
    store.add().ok("archive", "deploy.md", "--reason", "Old")
    assert store.entries()["ports.md"]["code"] == "nothing-to-check"


def test_only_a_new_value_casts_doubt_on_a_hub_line_that_stays(project):
    project.store.write("MEMORY.md", "- [Note](note.md) — three attempts\n")
    project.remember("`MAX_ATTEMPTS = 3` in `billing/retry.py`.")
    shutil.move(project.root / "billing", project.root / "pay")
    project.commit(days_ago=20)
    assert "stays as it is" not in project.store.ok("do", "update-claim", "note.md", "--dry-run")
    project.write("pay/retry.py", "MAX_ATTEMPTS = 5\n").commit(days_ago=10)
    assert "stays as it is" in project.store.ok("do", "update-claim", "note.md", "--dry-run")
