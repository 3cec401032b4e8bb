"""What the hooks say, when they are run as the host would run them from the settings."""

import json
import os
import time

import pytest

from tests.support import TOKEN, Scratch, cli, git, topic
from tests.worklist.projects import CODE, RENAMED, commit, project


class Conversation:
    def __init__(self, store, name="one", folder=None):
        self.store, self.name, self.code = store, name, Scratch(folder or store.root.parent)

    def on(self, event, **fields):
        settings = json.loads((self.store.root.parent / ".claude/settings.json").read_text())
        given = {"hook_event_name": event, "session_id": self.name, "cwd": str(self.code.root)}
        hooks = [hook for group in settings["hooks"].get(event, ()) for hook in group["hooks"]]
        runs = [cli(*hook["args"], stdin=json.dumps(given | fields)) for hook in hooks]
        assert all(ran.code == 0 and not ran.err for ran in runs), runs
        return {key: value for ran in runs if ran.out for key, value in ran.json.items()}

    def told(self, event, **fields):
        return self.on(event, **fields).get("hookSpecificOutput", {}).get("additionalContext", "")

    def reads(self, file, **fields):
        call = {"file_path": str(self.store.root / file)}
        return self.told("PostToolUse", tool_name="Read", tool_input=call, **fields)

    def turn(self, code=None):
        self.on("UserPromptSubmit")
        if code is not None:
            self.code.write("devices.py", code)
        return self.on("Stop")


@pytest.fixture
def shop(tmp_path):
    return project(tmp_path, "shop").add("--advise")


def test_a_turn_that_breaks_a_memory_is_told_once(shop):
    talk = Conversation(shop)
    assert not talk.told("SessionStart") and not talk.turn(CODE + "\nMORE = 1\n")
    answer = talk.turn(RENAMED)
    assert answer["decision"] == "block" and "old_total" not in answer["reason"]
    assert f"{shop.root / 'devices.md'}:7 mentions `guess_kind`" in answer["reason"]
    assert "classify" in answer["reason"]
    assert not talk.on("Stop") and not talk.turn(RENAMED + "\n") and not talk.reads("devices.md")


def test_an_agent_that_goes_on_because_of_a_hook_is_not_held_again(shop):
    talk = Conversation(shop)
    talk.code.write("devices.py", RENAMED)
    assert not talk.on("Stop", stop_hook_active=True)


def test_what_the_turn_committed_or_deleted_counts(shop):
    talk = Conversation(shop)
    talk.on("UserPromptSubmit")
    (talk.code.root / "devices.py").unlink()
    now = f"{int(time.time())} +0000"
    git(talk.code.root, "commit", "-qam", "Drop the devices", f"--date={now}", days_ago=-1)
    assert talk.on("Stop")["reason"].count("devices.md:") == 2


def test_an_earlier_commit_with_a_date_in_the_future_is_not_put_down_to_the_turn(shop):
    talk = Conversation(shop)
    (talk.code.root / "devices.py").unlink()
    git(talk.code.root, "commit", "-qam", "Drop the devices", days_ago=-2)
    talk.on("UserPromptSubmit")
    assert not talk.on("Stop")


def test_what_changed_before_the_turn_is_not_put_down_to_it(shop):
    talk = Conversation(shop)
    talk.code.write("devices.py", RENAMED)
    time.sleep(0.2)
    assert not talk.turn()


def test_a_memory_that_the_turn_has_corrected_already_is_not_raised(shop):
    shop.replace("devices.md", "guess_kind", "classify")
    assert not Conversation(shop).turn(RENAMED)


def test_a_worktrees_own_code_and_copy_are_compared(shop, tmp_path):
    git(shop.root.parent, "worktree", "add", "-q", tmp_path / "side")
    talk = Conversation(shop, folder=tmp_path / "side")
    assert str(talk.code.root / "memory" / "devices.md") in talk.turn(RENAMED)["reason"]


def test_with_the_plain_hook_the_person_gets_the_count_and_the_places(shop):
    shop.add("--no-advise", "--hook")
    talk = Conversation(shop)
    (message,) = talk.turn(RENAMED).values()
    assert "1 line of memory mentions what has just changed (devices.md:7)" in message
    assert "guess_kind" not in message and not talk.turn()


def test_a_note_comes_with_a_doubtful_entry_until_it_is_settled(shop):
    talk = Conversation(shop)
    assert not talk.told("SessionStart") and not talk.reads("devices.md")
    commit(shop, RENAMED)
    assert "classify" in talk.reads("devices.md") and not talk.reads("devices.md")
    assert not talk.reads("ports.md") and not talk.reads("../devices.py")
    assert "classify" in talk.reads("devices.md", agent_id="a1")
    shop.ok("verify", "devices.md", "--evidence", "The old name is kept on purpose")
    assert not Conversation(shop, "two").reads("devices.md")


def test_an_entry_that_was_found_wrong_is_flagged_in_the_hub_and_when_read(shop):
    (brief,) = shop.run("ask", "devices.md", "--format=json").json["briefs"]
    answer = {key: brief[key] for key in ("entry", "version")} | {
        "verdict": "outdated",
        "summary": "It sorts makers, not devices.",
        "quotes": [{"file": "devices.py", "text": "def guess_kind(maker):"}],
    }
    shop.ok("answer", "--file", "-", stdin=json.dumps(answer))
    talk = Conversation(shop)
    assert "lists devices.md, which was found wrong" in talk.told("SessionStart")
    assert "It sorts makers" in talk.reads("devices.md")


def test_at_the_start_only_lines_of_the_hub_are_told(tmp_path):
    shop = project(tmp_path, "shop").add("--advise")
    shop.append("MEMORY.md", "\n## Code\n\n- Sort with `guess_kind`.\n")
    git(shop.root.parent, "commit", "-qam", "Note it", days_ago=40)
    commit(shop, RENAMED)
    told = Conversation(shop).told("SessionStart")
    assert "MEMORY.md:" in told and "classify" in told and "devices.md" not in told


def test_the_text_is_bounded_masked_and_keeps_out_of_denied_files(tmp_path):
    names = [f"step_number_{n}" for n in range(30)]
    shop = project(tmp_path, "shop", "\n".join(f"- Call `{name}`." for name in names))
    shop.write("key.md", topic("key", 'We have `API_HOST = "old.test"`.'))
    talk = Conversation(shop.add("--advise"))
    talk.code.write("devices.py", "".join(f"def {name}():\n    pass\n" for name in names))
    talk.code.write("private.py", 'API_HOST = "old.test"\n')
    git(talk.code.root, "add", "-A")
    git(talk.code.root, "commit", "-qm", "More", days_ago=45)
    talk.code.write("private.py", f'API_HOST = "{TOKEN}"\n')
    assert "API_HOST" in (note := talk.reads("key.md")) and TOKEN not in note
    rules = {"permissions": {"deny": ["Read(./private.py)"]}}
    talk.code.write(".claude/settings.local.json", json.dumps(rules))
    assert not Conversation(shop, "two").reads("key.md")
    reason = talk.turn("")["reason"]
    assert "And 24 more" in reason and len(reason) < 3500


@pytest.mark.parametrize("broken", ["sessions", "git"])
def test_a_failure_holds_nothing_up(shop, tmp_path, broken):
    Conversation(shop).code.write("devices.py", RENAMED)
    if broken == "git":
        Scratch(shop.root.parent).write(".git/HEAD", "nonsense")
    else:
        Scratch(tmp_path / "memdesk/state").write("sessions", "A file where the folder should be.")
    event = {"hook_event_name": "Stop", "session_id": "s", "cwd": str(shop.root.parent)}
    ran = cli("hook", "--project", ".", "--advise", stdin=json.dumps(event))
    assert (ran.code, ran.out) == (0, "")


def test_each_connection_comes_and_goes_by_itself(tmp_path):
    shop = project(tmp_path, "shop").add("--hook")
    settings = Scratch(shop.root.parent / ".claude")
    before = settings.files()
    shop.add("--advise").add("--advise")
    assert all(text.count(b'"--advise"') == 5 for text in settings.files().values())
    assert shop.add("--no-advise") and settings.files() == before
    shop.add("--advise", "--no-hook")
    assert len(json.loads(settings.read("settings.json"))["hooks"]["Stop"]) == 1
    shop.ok("forget", "--disconnect")
    assert not any(b"memdesk" in text for text in settings.files().values())


@pytest.mark.parametrize("way", ["restore", "undo"])
def test_a_topic_that_comes_back_is_as_old_as_it_was(hub, way):
    os.utime(path := hub.root / "ports.md", (1_700_000_000, 1_700_000_000))
    hub.do("archive", "ports.md", reason="Old")
    hub.ok(way, *["ports.md"] * (way == "restore"))
    assert path.stat().st_mtime == 1_700_000_000


@pytest.mark.parametrize(
    ("said", "file", "after", "told"),
    [
        ("We have `LIMIT = 30`.", "devices.py", CODE.replace("30", "45"), "45"),
        ("See `lib/tools.py`.", "lib/tools.py", None, "removed"),
        ("Run `npm run lint`.", "package.json", '{"scripts": {}}', "lint"),
        ("We use react 18.", "package.json", '{"dependencies": {"react": "19.0.1"}}', "19"),
        ("Call `old_total`.", "devices.py", CODE.partition("def old")[0], None),
        ("Never call `guess_kind`.", "devices.py", RENAMED, None),
    ],
)
def test_each_kind_of_claim_is_followed_through_a_turn(tmp_path, said, file, after, told):
    talk = Conversation(project(tmp_path, "shop", said).add("--advise"))
    manifest = {"scripts": {"lint": "x"}, "dependencies": {"react": "18.2.0"}}
    talk.code.write("package.json", json.dumps(manifest, indent=1))
    talk.code.write("lib/tools.py", "def old_total(rows):\n    pass\n").write("lib/more.py", "")
    git(talk.code.root, "add", "-A")
    git(talk.code.root, "commit", "-qm", "More", days_ago=45)
    time.sleep(0.1)
    talk.on("UserPromptSubmit")
    talk.code.write(file, after) if after else (talk.code.root / file).unlink()
    reason = talk.on("Stop").get("reason")
    assert told in reason if told else reason is None


def test_work_that_stays_uncommitted_is_followed_from_turn_to_turn(shop):
    talk = Conversation(shop)
    assert "classify" in talk.turn(RENAMED)["reason"]
    shop.replace("devices.md", "guess_kind", "classify")
    assert not talk.turn()
    assert "third_name" in talk.turn(CODE.replace("guess_kind", "third_name"))["reason"]


def test_what_was_uncommitted_at_the_start_is_the_baseline(shop):
    talk = Conversation(shop)
    talk.code.write("devices.py", RENAMED)
    shop.replace("devices.md", "guess_kind", "classify")
    talk.on("SessionStart")
    assert "`classify`" in talk.turn(CODE)["reason"]


def test_an_interrupted_turn_counts_with_the_next_and_a_read_does_not_excuse_it(shop):
    talk = Conversation(shop)
    talk.on("UserPromptSubmit")
    talk.code.write("devices.py", RENAMED)
    time.sleep(0.2)
    assert talk.reads("devices.md") and "Correct each line" in talk.turn()["reason"]


def test_every_line_is_named_and_what_did_not_fit_is_told_when_it_is_read(tmp_path):
    shop = project(tmp_path, "shop", "Call `guess_kind`.\n\nTest `guess_kind` too.")
    for number in range(7):
        shop.write(f"more{number}.md", topic(f"more{number}", "Use `guess_kind`."))
    talk = Conversation(shop.add("--advise"))
    reason = talk.turn(RENAMED)["reason"]
    assert "devices.md:7 mentions `guess_kind` (also on line 9)" in reason
    assert "more6.md" not in reason and "classify" in talk.reads("more6.md")


def test_a_file_that_was_moved_without_a_commit_is_given_its_new_place(tmp_path):
    talk = Conversation(project(tmp_path, "shop", "See `devices.py`.").add("--advise"))
    talk.on("UserPromptSubmit")
    git(talk.code.root, "mv", "devices.py", "kinds.py")
    assert "moved to kinds.py" in talk.on("Stop")["reason"]


def test_a_worktree_that_the_session_has_entered_is_the_one_compared(shop, tmp_path, monkeypatch):
    git(shop.root.parent, "worktree", "add", "-q", tmp_path / "side")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(shop.root.parent))
    assert "classify" in Conversation(shop, folder=tmp_path / "side").turn(RENAMED)["reason"]
