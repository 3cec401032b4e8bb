"""Random git steps, writes and decisions, checked against what the person has let in."""

import os
import random
import re
import subprocess

import pytest

from memdesk.editing.intents import Promote
from memdesk.model.plans import Area
from memdesk.records.database import Database
from tests.support import topic

pytestmark = pytest.mark.exhaustive

RUNS = range(*map(int, os.environ.get("MEMDESK_RANDOM_RUNS", "0,3").split(",")))
FILES = ("a.md", "b.md")


def facts(text):
    return set(re.findall(r"Fact \d+", text))


class Play:
    """Each line that is written has a number of its own."""

    def __init__(self, member, run):
        self.member, self.random, self.story = member, random.Random(run), []
        self.written, self.branches = 0, ["main"]
        for file in FILES:
            member.write(file, topic(file, "\n\n".join(self.new_line() for _ in range(6))))
        self.service = member.service
        self.accepted, self.wanted = set(), set()
        self.accept()
        member.push()

    def new_line(self):
        self.written += 1
        return f"Fact {self.written} holds."

    def git(self, *arguments):
        self.story.append(" ".join(arguments))
        try:
            self.member.git(*arguments)
        except subprocess.CalledProcessError:
            self.story[-1] += " (failed)"
            return False
        return True

    def live(self):
        return facts("".join(map(self.member.read, FILES)))

    def reviewed(self):
        texts = Database(self.service.records_folder).texts(Area.REVIEWED)[Area.REVIEWED]
        return facts(b"".join(texts.values()).decode())

    def look(self):
        self.story.append("look")
        return self.service.scan(with_project=False).items

    def accept(self):
        if items := self.look():
            self.wanted -= self.reviewed() - self.live()
            self.wanted |= self.live() - self.reviewed()
            self.service.apply(*(Promote(item.id) for item in items))
            self.story.append("accept")
            self.accepted |= self.live()

    def write(self):
        file = self.random.choice(FILES)
        text = self.member.read(file)
        old = self.random.choice(re.findall(r"Fact \d+ holds\.", text) or ["\n\n"])
        new = self.random.choice([self.new_line(), f"{old}\n\n{self.new_line()}", None])
        self.story.append(f"write {file}: {old!r} to {new!r}")
        self.member.write(file, text.replace(old, new) if new else text.replace(f"\n{old}\n", ""))

    def commit(self):
        return self.git("commit", "--allow-empty", "-am", f"Step {len(self.story)}")

    def amend(self):
        self.commit()
        self.git("commit", "--allow-empty", "--amend", "-m", f"Again {len(self.story)}")

    def join(self, command, *flags):
        self.commit()
        if not self.git(command, *flags, self.random.choice(self.branches)):
            self.git(command, "--abort")

    def pop(self):
        self.commit()
        if not self.git("stash", "pop"):
            self.git("reset", "--hard")

    def branch(self):
        self.branches.append(f"b{len(self.branches)}")
        self.git("checkout", "-b", self.branches[-1])

    def switch(self):
        self.commit() if self.random.random() < 0.7 else self.git("stash")
        self.git("checkout", self.random.choice(self.branches))

    def harmless_step(self):
        steps = [self.commit, self.branch, self.pop, *[self.switch] * 3]
        steps += [lambda: self.git("stash"), self.amend]
        steps += [lambda: self.join("merge", "--no-edit"), lambda: self.join("rebase")]
        self.random.choice(steps)()

    def harmful_step(self):
        other = self.random.choice(self.branches)
        choices = (
            *("reset --hard", "stash drop", f"branch -D {other}", f"merge -s ours {other}"),
            f"checkout {other} -- a.md",
        )
        self.git(*self.random.choice(choices).split())

    def in_git(self):
        tips = self.member.git("for-each-ref", "--format=%(objectname)", "refs/heads").split()
        tips += self.member.git("stash", "list", "--format=%H").split()
        return facts(self.member.git("log", "-p", "-m", *tips))


@pytest.mark.parametrize("run", RUNS)
def test_text_that_was_reviewed_is_never_queued_again(first, run):
    play = Play(first, run)
    for _ in range(25):
        if play.random.random() < 0.35:
            assert not play.look(), "\n".join(play.story)
            play.write()
            play.accept()
        else:
            play.harmless_step()
    assert not play.look(), "\n".join(play.story)


@pytest.mark.parametrize("run", RUNS)
def test_nothing_enters_unreviewed_and_nothing_is_lost_in_silence(first, run):
    play = Play(first, run)
    steps = [play.harmful_step, *[play.write, play.accept, play.harmless_step] * 2, play.switch]
    for _ in range(40):
        play.random.choice(steps)()
        if play.random.random() < 0.3:
            play.look()
            assert play.reviewed() <= play.accepted, "\n".join(play.story)
            assert play.wanted <= play.reviewed() | play.in_git(), "\n".join(play.story)


@pytest.mark.parametrize("run", RUNS)
def test_no_earlier_step_excuses_a_line_that_is_deleted(first, run):
    play = Play(first, run)
    for _ in range(8):
        for _ in range(3):
            play.random.choice([play.write, play.accept, play.harmless_step, play.switch])()
        play.accept()
        file = play.random.choice(FILES)
        text = first.read(file)
        away = facts(first.git("log", "-p", "--all", "--not", "HEAD"))
        if lines := sorted(facts(text) - away):
            first.write(file, text.replace(f"{play.random.choice(lines)} holds.\n", ""))
            play.random.choice([play.commit, play.branch, play.look])()
            assert play.look(), "\n".join(play.story)
            first.write(file, text)
