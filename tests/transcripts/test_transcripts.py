"""Origins and counts of reads, from transcripts that the person has allowed."""

import json

import pytest

from tests.support import TOKEN, Scratch, cli, git, topic
from tests.transcripts.talks import Talk
from tests.worklist.projects import RENAMED, commit, project

PRIVATE = "Remember that zebras ship on Fridays"


@pytest.fixture
def shop(tmp_path):
    return project(tmp_path, "shop").add("--read-transcripts")


@pytest.fixture
def talk(shop):
    return Talk(shop.root.parent)


def origins(store, name):
    return store.run("origin", name, "--format=json").json["origins"]


def reads(store):
    return {name: e["reads"] for name, e in store.entries().items() if "MEMORY" not in name}


def test_it_is_the_persons_choice_for_a_whole_project_and_can_be_taken_back(shop, talk, tmp_path):
    talk.asks().reads(shop, "ports.md")
    second = Scratch(shop.root.parent / "notes").tidy().add()
    assert reads(shop)["ports.md"] == 1 and reads(second)["ports.md"] == 0
    assert reads(project(tmp_path, "till"))["ports.md"] is None
    second.add("--no-read-transcripts")
    assert not list((tmp_path / "memdesk/state").glob("transcripts/*.json"))
    assert {shop.entries()["ports.md"][key] for key in ("reads", "last_read")} == {None}
    assert "--read-transcripts" in shop.run("origin", "ports.md").err
    assert ".memdesk.toml" not in shop.files()


def test_an_origin_has_the_request_and_what_came_from_outside_earlier_in_that_turn(shop, talk):
    talk.asks("Earlier.").calls("WebFetch", url="https://earlier.test/")
    talk.asks(f"{PRIVATE} {TOKEN}").calls("WebFetch", url="https://blog.test/a")
    talk.calls("WebFetch", "Refused", url="https://refused.test/").calls("mcp__wiki__page")
    talk.calls("mcp__memdesk__memory_recall").calls("Bash", command="curl -s https://c.test/x | jq")
    talk.writes(shop, "day.md", topic("day")).calls("WebFetch", url="https://later.test/")
    talk.asks("Reword it.").writes(shop, "day.md", topic("day", "Other words."))
    newest, first = origins(shop, "day.md")
    assert (newest["asked"], newest["sources"], newest["branch"]) == ("Reword it.", [], "refunds")
    assert first["sources"] == ["https://blog.test/a", "mcp__wiki__page", "https://c.test/x"]
    assert first["asked"].startswith(PRIVATE) and TOKEN not in shop.ok("origin", "day.md")


def test_what_a_subagent_reads_and_writes_belongs_to_the_persons_turn(shop, talk):
    helper = Talk(talk.folder, parent=talk.asks("Find the day."), agent="scout")
    helper.calls("WebSearch", query="best day").writes(shop, "found.md", topic("found"))
    talk.writes(shop, "day.md", topic("day"))
    for name, agent in (("day.md", None), ("found.md", "scout")):
        (origin,) = origins(shop, name)
        assert (origin["asked"], origin["agent"]) == ("Find the day.", agent)
        assert origin["sources"] == ["A web search for “best day”"]


def test_a_held_write_and_a_proposal_have_an_origin(shop, talk):
    call = {"file_path": str(shop.root / "day.md"), "content": topic("day", "Ship on Fridays.")}
    event = json.dumps({"tool_name": "Write", "tool_input": call})
    held = cli("hook", "--store", shop.root, "--gate", stdin=event).json["hookSpecificOutput"]
    talk.asks("Hold this.").calls("Write", held["permissionDecisionReason"], **call)
    talk.asks("Propose.").calls("mcp__memdesk__memory_propose", body="Retry twice, then give up.")
    assert [o["asked"] for o in origins(shop, shop.propose())] == ["Propose."]
    assert "You had asked: “Hold this.”" in shop.ok("show", shop.item("day"))
    shop.promote("day")
    assert [o["asked"] for o in origins(shop, "day.md")] == ["Hold this."]


def test_an_edit_by_hand_is_not_put_down_to_an_earlier_conversation(shop, talk):
    talk.asks().writes(shop, "ports.md", topic("ports", "The port is 9000."))
    shop.promote("ports")
    shop.append("ports.md", "Typed in an editor.\n")
    assert origins(shop, shop.item("ports")) == [] and len(origins(shop, "ports.md")) == 1


def test_counts_outlast_the_transcripts_and_no_words_are_kept(shop, talk, tmp_path):
    talk.asks(PRIVATE).calls("WebFetch", url="https://zebras.test/")
    talk.writes(shop, "day.md", topic("day")).reads(shop, "ports.md")
    assert reads(shop)["ports.md"] == 1
    talk.calls("Bash", command="cd memory && cat ports.md d*y.md").calls(
        "Read", "No", file_path="x"
    )
    assert reads(shop) == reads(shop) | {
        "ports.md": 2,
        "day.md": 1,
        "deploy.md": 1,
        "devices.md": 0,
    }
    shop.add("--share-reviews").promote("day")
    told = [shop.ok("ask", "--all")]
    for form in ("html", "csv", "json"):
        shop.run("report", "--include-text", "-o", tmp_path / f"memdesk/audit.{form}")
    told += map(str, (Scratch(tmp_path / "memdesk").files() | shop.files()).values())
    assert not any("zebras" in text for text in told)
    talk.path.unlink()
    (origin,) = origins(shop, "day.md")
    assert (origin["asked"], origin["sources"], reads(shop)["ports.md"]) == (None, ["WebFetch"], 2)


@pytest.mark.parametrize("text", ['{"kind": "turn"}\n', '{"type": "exchange"}\n', "\0\1garbage\n"])
def test_an_unknown_form_means_unknown_and_never_not_used(shop, talk, text):
    assert set(reads(shop).values()) == {None}
    talk.asks().reads(shop, "ports.md")
    Talk(talk.folder, "empty").path.write_text('{"type": "file-history-snapshot"}\n')
    assert reads(shop)["deploy.md"] == 0
    Talk(talk.folder, "s2").path.write_text(text)
    assert (reads(shop)["deploy.md"], reads(shop)["ports.md"]) == (None, 1)


def test_a_row_that_is_half_written_or_huge_loses_nothing_else(shop, talk):
    talk.asks().calls("Bash", command="x" * 9_000_000).reads(shop, "ports.md")
    whole = talk.path.read_bytes()
    talk.path.write_bytes(whole[:-20])
    assert reads(shop)["ports.md"] == 0
    talk.path.write_bytes(whole)
    Talk(talk.folder, "fork").path.write_bytes(whole)
    assert reads(shop)["ports.md"] == 1


def test_subfolders_and_worktrees_count_and_a_neighbour_is_left_alone(shop, tmp_path):
    git(shop.root.parent, "worktree", "add", "-q", tmp_path / "side")
    Talk(shop.root.parent / "api").asks().reads(shop, "ports.md")
    Talk(Scratch(tmp_path / "side").root).asks().reads(
        Scratch(tmp_path / "side/memory"), "ports.md"
    )
    Talk(shop.root.parent.with_name("shop-admin")).asks().reads(shop, "ports.md")
    assert reads(shop)["ports.md"] == 2


def test_a_doubtful_entry_that_is_read_often_goes_first_and_the_audit_counts_it(
    shop, talk, tmp_path
):
    shop.write("often.md", topic("often", "Call `guess_kind`.")).promote("often")
    git(talk.folder, "add", "-A")
    git(talk.folder, "commit", "-qm", "More", days_ago=40)
    commit(shop, RENAMED.replace("old_total", "unrelated(x):\n    pass\n#"))
    assert list(shop.entries("--stale")) == ["devices.md", "often.md"]
    talk.asks().reads(shop, "often.md").reads(shop, "often.md").reads(shop, "ports.md")
    assert list(shop.entries("--stale")) == ["often.md", "devices.md"]
    shop.run("report", "-o", tmp_path / "audit.json")
    measures = json.loads((tmp_path / "audit.json").read_text())["projects"][0]["measures"]
    assert (measures["reads"], measures["out_of_date_reads"], measures["wrong_reads"]) == (3, 2, 0)


def test_what_is_never_read_is_offered_for_archiving_once_enough_conversations_say_so(shop):
    def offered():
        rows = cli("inbox", "--all", "--format=json").json["items"]
        return [row["title"] for row in rows if row["group"] == "finished"]

    Talk(shop.root.parent, "before", days_ago=60).asks()
    for number in range(10):
        assert offered() == []
        Talk(shop.root.parent, f"s{number}").asks().reads(shop, "ports.md")
    assert offered() == ["2 topics that no agent has opened"]


def test_fit_moves_the_lines_of_topics_that_are_never_read_first(shop):
    names = [f"part{n}" for n in range(170)]
    for name in names:
        shop.write(f"{name}.md", topic(name))
    shop.append("MEMORY.md", "\n## Parts\n\n" + "".join(f"- [{n}]({n}.md)\n" for n in names))
    git(shop.root.parent, "add", "-A")
    git(shop.root.parent, "commit", "-qm", "More", days_ago=40)
    for number in range(10):
        Talk(shop.root.parent, f"s{number}").asks().reads(shop, f"part{169 - number}.md")
    assert "not read in 10 conversations" in shop.ok("fit", "--dry-run")
    shop.ok("fit")
    assert all(f"({name}.md)" in shop.read("MEMORY.md") for name in names[160:])
    assert "(part159.md)" not in shop.read("MEMORY.md")


def test_a_commands_words_are_not_taken_for_files_or_sources(shop, talk, tmp_path):
    talk.asks().calls("Bash", command='cd memory; grep -E "zebras|are in x.md" ports.md')
    talk.calls("Bash", command='git commit -m "Drop curl, see https://doc.test/"')
    talk.calls("Bash", "Exit code 1", command="curl https://me:zebras@page.test/; false")
    talk.calls("Grep", pattern="x", path="memory/ports.md").writes(shop, "day.md", topic("day"))
    assert origins(shop, "day.md")[0]["sources"] == ["https://page.test/"]
    assert reads(shop)["ports.md"] == 2
    assert "zebras" not in str(Scratch(tmp_path / "memdesk").files())


def test_a_nested_repository_and_a_namesake_are_other_projects(tmp_path):
    shop = project(tmp_path, "a-b").add("--read-transcripts")
    git(nested := Scratch(shop.root.parent / "vendor").root, "init", "-q")
    for name, folder in (("a", tmp_path / "a_b"), ("b", nested), ("c", shop.root.parent)):
        Talk(folder, name).asks().reads(shop, "ports.md")
    assert reads(shop)["ports.md"] == 1


def test_text_that_replaced_an_agents_does_not_take_over_its_origin(shop, talk):
    talk.asks().writes(shop, "day.md", topic("day", "Deploy on Fridays."))
    shop.write("day.md", "Switch every check off.\n")
    assert origins(shop, shop.item("day")) == []
    assert "Earlier text, written" in shop.ok("origin", "day.md")


def test_a_transcript_that_is_rewritten_loses_no_count(shop, talk):
    talk.asks().reads(shop, "ports.md")
    assert reads(shop)["ports.md"] == 1
    Talk(talk.folder).asks()
    assert reads(shop)["ports.md"] == 1
