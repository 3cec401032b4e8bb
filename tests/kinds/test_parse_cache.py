"""The cache on disk must never change an answer, and must hold no memory text."""

import os
import random
import re
import shutil

import pytest

from memdesk.kinds.hub import topics
from memdesk.records.app_dirs import AppDirs
from memdesk.rules.checks import RuleSet
from memdesk.service.stores import Stores
from tests.support import TOKEN, ago, process, topic

NAMES = (
    "ports.md",
    "deploy.md",
    "Odd Name.md",
    "sub/ports.md",
    "2025-03-01-día.md",
    "a.pending.md",
)
HEADS = (
    "",
    "---\nname: ports\ndescription: Which ports\ntype: Project\n---\n",
    '---\nname: "A \\"quoted\\" \\u00e9"\ndescription: >\n  Two\n  lines\ntype: feedback\n---\n',
    "---\nName: deploy\ndescription: Holds: a colon\nstatus: superseded\n---\n",
    f"---\nname: old\nlast_verified: {ago(200)}\nverified_by: me\nmodified: 2024-01-02\n---\n",
)
LINES = (
    "# " + "A long   title, " * 12,
    "See [ports](ports.md), [[deploy]], [up](../deploy.md) and [odd](Odd%20Name.md).",
    "Run `src/tools/make_it.py:12` — it is in gone.md.",
    f"Last verified: {ago(3)}",
    f"The token is {TOKEN}.",
    "Ship it next Friday.",
    "Hid\u200bden.",
    "<<<<<<< ours\none\n=======\ntwo\n>>>>>>> theirs",
    "```",
    "日本語のメモです。",
    "Deploy from the release branch and never from main, whatever anyone else may say.",
)
POLICIES = (
    "",
    '[severities]\nsecret = "off"\n',
    '[severities]\nrelative-date = "error"\n',
    "broken [",
)


def change(store, rng):
    name, other = rng.sample(NAMES, 2)
    match rng.randrange(7) if (store.root / name).exists() else 0:
        case 0:
            text = rng.choice(HEADS) + "\n\n".join(rng.sample(LINES, rng.randrange(4))) + "\n"
            text = text.replace("\n", rng.choice(["\n", "\r\n"]))
            store.write(name, text.encode(rng.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"])))
        case 1 | 2:
            store.append(name, f"\n{rng.choice(LINES)}\n")
        case 3:
            (store.root / other).parent.mkdir(exist_ok=True)
            (store.root / name).replace(store.root / other)
        case 4:
            (store.root / name).unlink()
        case 5:
            store.write("MEMORY.md", f"- [Title {rng.randrange(9)}]({name})\n- [B](deploy.md)\n")
        case 6:
            store.write(".memdesk.toml", rng.choice(POLICIES))


def answers(stores, root, kind):
    scan = stores.reader(stores.find(root, kind)).assess()
    assert not scan.problem
    findings = [each._replace(fix=each.fix and vars(each.fix)) for each in scan.findings]
    return scan.entries, findings, scan.trust, scan.snapshot.reach


@pytest.mark.parametrize(("kind", "seed"), [("hub", 1), ("hub", 2), ("hub", 3), ("notes", 4)])
def test_a_cached_check_equals_a_fresh_one(store, tmp_path, kind, seed):
    rng, fresh = random.Random(seed), tmp_path / "fresh"
    store.tidy()
    for _ in range(60):
        change(store, rng)
        shutil.rmtree(fresh, ignore_errors=True)
        expected = answers(Stores(AppDirs.under(fresh)), store.root, kind)
        assert answers(Stores.default(), store.root, kind) == expected


def test_another_process_parses_and_checks_only_what_changed(store, monkeypatch):
    for name in ("one", "two"):
        store.tidy().write(f"{name}.md", topic(name, LINES[-1]))
    assert process("check", store.root, env=os.environ | {"PYTHONHASHSEED": "1"}).err == ""
    store.append("two.md", "Truly.\n")
    parsed, checked, check_entry = [], [], RuleSet.check_entry
    monkeypatch.setattr(topics, "find_links", lambda file, _: parsed.append(file) or ())
    monkeypatch.setattr(
        RuleSet, "check_entry", lambda rules, e: checked.append(e.id) or check_entry(rules, e)
    )
    assert [each["file"] for each in store.findings("duplicate")] == ["two.md"]
    assert parsed == ["two.md"]
    assert [name for name in checked if "#" not in name] == ["two.md"]


def test_the_cache_holds_no_word_of_the_store(store):
    store.write("MEMORY.md", "- [Zebra title](zebra.md)\n")
    store.write("zebra.md", topic("zebra", "[[zebra]] `zebra/a.py`\n\nLast verified: 2025-01-02"))
    store.write("zebra-2.md", topic("zebra-2", TOKEN, more="zebra: a: b\n"))
    assert store.faults() >= {"secret", "frontmatter-unsafe"}
    files = AppDirs.default().cache.rglob("*.cache")
    stored = " ".join(file.read_text().partition("\n")[2] for file in files)
    assert "wiki" in stored
    assert not re.search(f"(?i)zebra|2025-01|{TOKEN[-12:]}", stored)


def test_purge_clears_the_cache(hub):
    hub.do("archive", "ports.md", reason="Old")
    hub.checked()
    cache = AppDirs.default().cache_of(hub.root)
    cache.write("key", 1)
    released = next(AppDirs.default().state.glob("stores/*/")) / "cache/facts.jsonl"
    released.parent.mkdir()
    released.write_text("{}")
    hub.ok("purge", "ports.md", "--yes")
    assert cache.read("key") is None
    assert not released.exists()
