"""Ignore patterns mean what they mean to git, and none of them takes long."""

import random
import subprocess
from itertools import product

import pytest

from memdesk.hosts.denied import Denied
from memdesk.text.globs import IgnoreList
from tests.support import git

NAMES = ("a", "b", "ab", "[a]", "!a")
PARTS = (*NAMES, "*", "**", "a*", "?", "[ab]", "[^a]", "[!b]*", r"\[a\]", r"\!a")


def test_an_ignore_list_agrees_with_git(tmp_path):
    git(tmp_path, "init")
    rng = random.Random(0)
    folders = [names for depth in (0, 1, 2, 3) for names in product(NAMES[:3], repeat=depth)]
    files = ["/".join((*folder, name)) for folder in folders for name in NAMES]
    asked, expected = [], set()
    for number in range(300):
        lines = [
            rng.choice(("", "", "!"))
            + rng.choice(("", "/"))
            + "/".join(rng.choices(PARTS, k=rng.randint(1, 3)))
            + rng.choice(("", "", "/"))
            for _ in range(rng.randint(1, 4))
        ]
        (tmp_path / str(number)).mkdir()
        (tmp_path / f"{number}/.gitignore").write_text("\n".join(lines))
        asked += (f"{number}/{file}" for file in files)
        expected |= {f"{number}/{file}" for file in filter(IgnoreList(lines).match, files)}
    answer = subprocess.check_output(
        ["git", "check-ignore", "--stdin"], input="\n".join(asked).encode(), cwd=tmp_path
    )
    assert expected and set(answer.decode().split()) == expected


@pytest.mark.parametrize(
    ("line", "denied", "allowed"),
    [
        ("*a" * 40 + "b", "a" * 99 + "b", "a" * 100),
        ("**/a/" * 40 + "b", "a/" * 99 + "b", "a/" * 99 + "c"),
        ("notes[1", "notes[1", "notes1"),
        ("{a,b}", "{a,b}", "a"),
        ("!", "!", "a"),
        ("keys/\n!keys/open", "keys/open", "keys"),
        ("[[:upper:]][[:digit:]].key", "K1.key", "Kk.key"),
    ],
    ids=["stars", "folders", "unclosed", "braces", "no-pattern", "exception", "classes"],
)
def test_an_awkward_pattern_is_answered(tmp_path, line, denied, allowed):
    (tmp_path / ".geminiignore").write_text(line)
    assert denied in Denied(tmp_path) and allowed not in Denied(tmp_path)
