import json

import pytest

from memdesk.editing.line_deletion import line_deletion
from memdesk.errors import Refused
from memdesk.kinds.registry import all_rules
from memdesk.model.harm import RULE_HARMS
from memdesk.review.hub_leads import HUB_LINE
from memdesk.review.run_rules import Fingerprints
from tests.support import TOKEN, Scratch, ago, cli, topic
from tests.worklist.projects import CODE, RENAMED, commit, project


def listed():
    return cli("inbox", "--all", "--format=json").json["items"]


def test_every_store_is_listed_by_harm_with_like_things_folded(tmp_path):
    shop, till = project(tmp_path, "shop"), Scratch(tmp_path / "till").tidy()
    till.append("MEMORY.md", "".join(f"- {n} {'word ' * 60}\n" for n in range(50)))
    till.write("lost.md", topic("lost")).append("ports.md", f"{TOKEN}\n")
    till.add()
    commit(shop, RENAMED)
    proposal = till.propose()
    shop.append("deploy.md", "More.\n")
    rows = listed()
    assert [(row["group"], row["store"], row["count"]) for row in rows] == [
        ("secret", str(till.root), 1),
        ("change", str(shop.root), 1),
        ("proposal", str(till.root), 1),
        ("not-loaded", str(till.root), 1),
        ("lead", str(shop.root), 1),
        ("form", str(till.root), 50),
    ]
    assert (rows[2]["id"], rows[4]["entry"]) == (proposal, "devices.md")
    text = cli("inbox", "--all").out
    assert "6 to decide" in text and TOKEN not in text + str(rows)


def test_a_secret_in_a_new_entry_is_one_row(hub):
    hub.agent_adds("key", TOKEN)
    assert [(row["group"], row["file"]) for row in listed()] == [("secret", "key.md")]


def test_all_that_a_cut_causes_is_one_row(store):
    store.write("MEMORY.md", "## All\n" + "".join(f"- Fact {n}.\n" for n in range(228))).add()
    assert [row["title"] for row in listed()] == ["29 lines are past the limit"]


def test_a_missing_store_is_a_row_and_never_an_empty_inbox(hub):
    hub.root.rename(hub.root.with_name("moved"))
    ran = cli("inbox", "--all")
    assert (ran.code, "Nothing is waiting" in ran.out, "is missing" in ran.out) == (2, False, True)


@pytest.mark.parametrize("arguments", [[], ["--all", "."]])
def test_the_command_takes_a_store_or_all(hub, arguments):
    assert "or --all" in cli("inbox", *arguments).err


def test_every_rule_that_has_a_harm_exists():
    assert RULE_HARMS.keys() <= {*all_rules(), HUB_LINE.id}


def dismiss(store, fingerprint):
    store.do("dismiss", rule="out-of-date", file="devices.md", fingerprint=fingerprint, reason="No")


@pytest.mark.parametrize(("released", "later"), [(False, ["lead"]), (True, [])])
def test_a_lead_is_silent_until_the_code_changes_again(tmp_path, released, later):
    """A dismissal that 1.1.0 wrote has no answer of the project in it, and goes on holding."""
    store = project(tmp_path, "shop", "`devices.py` sets `LIMIT = 30`.")
    commit(store, CODE.replace("30", "40"))
    scan = store.service.scan()
    [lead] = scan.findings
    dismiss(
        store, Fingerprints(scan.snapshot).excuse(lead._replace(answer="") if released else lead)
    )
    commit(store, CODE.replace("30", "40") + "# Unrelated\n")
    assert listed() == []
    commit(store, CODE.replace("30", "50"))
    assert [row["group"] for row in listed()] == later


def test_a_rename_is_not_offered_where_the_line_explains_the_old_name(tmp_path):
    store = project(tmp_path, "shop", "`guess_kind` only makes a guess.")
    commit(store, RENAMED)
    assert "no claim" in store.run("do", "update-claim", "devices.md").err


def health(tmp_path, *stores):
    cli("report", *(store.root for store in stores), "-o", tmp_path / "audit.json")
    return json.loads((tmp_path / "audit.json").read_text("utf-8"))["projects"]


def test_long_bullets_do_not_outshout_one_doubtful_entry(tmp_path):
    noisy, shop = Scratch(tmp_path / "noisy").tidy(), project(tmp_path, "shop")
    noisy.append("MEMORY.md", "".join(f"- {n} {'word ' * 60}\n" for n in range(50)))
    commit(shop, RENAMED)
    found = [(each["name"], each["health"]["label"]) for each in health(tmp_path, noisy, shop)]
    assert found == [("shop", "Look soon"), ("noisy", "Can wait")]
    assert (noisy.run("check").code, shop.run("check").code) == (1, 0)


def test_a_repair_shows_in_the_trend_on_its_day(tmp_path):
    shop = project(tmp_path, "shop")
    commit(shop, RENAMED)
    shop.inbox()
    shop.do("update-claim", "devices.md")
    [found] = health(tmp_path, shop)
    assert found["direction"]["word"] == "Better"
    assert found["direction"]["detail"].startswith("in doubt 20% → 0% today")
    assert [each["day"] for each in found["trend"][-2:]] == [str(ago(1)), str(ago(0))]


@pytest.mark.parametrize(
    ("text", "line", "left"),
    [
        ("- One\n- Two\n- Three\n", 2, "- One\n- Three\n"),
        ("\ufeffOne.\r\n\r\nTwo.\r\n\r\nThree.\r\n", 3, "\ufeffOne.\r\n\r\nThree.\r\n"),
        ("One.\nTwo.\nThree.", 2, "One.\nThree."),
        ("| A |\n|---|\n| 1 |\n| 2 |\n", 3, "| A |\n|---|\n| 2 |\n"),
        ("```\none\ntwo\n```\n", 2, "```\ntwo\n```\n"),
    ],
)
def test_a_line_that_stands_alone_is_deleted(text, line, left):
    assert line_deletion("a.md", text.encode(), line).after == left.encode()


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Never deploy\non a Friday.\n", 1),
        ("Never deploy\non a Friday.\n", 2),
        ("- Never:\n  - deploy\n", 1),
        ("- Deploy,\n  unless it is Friday.\n", 2),
        ("---\nname: a\n---\nText.\n", 2),
        ("# Never\n\nDeploy.\n", 1),
        ("```\none\n```\n", 3),
        ("| A |\n|---|\n| 1 |\n", 1),
    ],
)
def test_a_line_that_others_depend_on_is_not(text, line):
    with pytest.raises(Refused, match="cannot go alone"):
        line_deletion("a.md", text.encode(), line)
