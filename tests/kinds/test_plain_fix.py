"""Plain `fix` never guesses, so it cannot change a meaning."""

import pytest

from tests.kinds.stores import Hoangsa, Nodes, node
from tests.support import topic

ENCODED = {
    "one stray byte": ("- Grüße\n".encode() + b"- caf\xe9\n", "latin-1", "- Grüße\n- café\n"),
    "windows-1251": ("- a\n- Привет\n".encode("cp1251"), "windows-1251", "- a\n- Привет\n"),
    "euc-jp": ("- a\n- 日本語の記憶\n".encode("euc-jp"), "euc-jp", "- a\n- 日本語の記憶\n"),
    "windows-1252": ("- a\n- café\n".encode("cp1252"), "windows-1252", "- a\n- café\n"),
}


@pytest.mark.parametrize("case", ENCODED)
def test_another_encoding_is_converted_only_when_it_is_named(store, case):
    data, encoding, text = ENCODED[case]
    store.write("MEMORY.md", data).add()
    assert store.lines("not-utf8") == [2]
    store.ok("fix")
    assert store.run("fix", "--rule", "not-utf8").code == 2
    assert store.run("promote", store.propose()).code == 3
    assert store.files() == {"MEMORY.md": data}
    store.do("convert", "MEMORY.md", encoding=encoding)
    assert store.read("MEMORY.md") == text
    store.ok("undo")
    assert store.files() == {"MEMORY.md": data}


def test_a_file_cut_inside_a_character_is_never_copied_from(hub):
    hub.write("deploy.md", topic("deploy", "Über\u200b").encode() + "é".encode()[:1]).promote()
    before = hub.files()
    assert hub.lines("not-utf8") == [8]
    hub.ok("fix")
    assert hub.run("do", "merge", "deploy.md", "--set=into=ports.md").code == 3
    assert hub.files() == before


def test_utf16_with_no_mark_is_unassessed_until_it_is_converted(hub):
    hub.write("deploy.md", topic("deploy").encode("utf-16-be"))
    assert hub.faults() == {"unassessed"}
    hub.do("convert", "deploy.md", encoding="utf-16-be")
    assert (hub.read("deploy.md"), hub.changes()) == (topic("deploy"), [("changed", "deploy.md")])


@pytest.mark.parametrize(
    "text",
    [
        topic("a", type="user # who they are"),
        topic("a").replace("About a", "Two words # and perhaps a comment"),
        topic("a").replace("About a", "Note: one\n  kind: indented by mistake"),
        topic("a", more="tags: [one, two\n"),
        topic("a", more="other: &anchor value\n"),
        topic("a", more="type: project # said twice, with a reason\n"),
        topic("a", "API\u200cها و `git`\u200cها"),
        topic("a", "The parser chokes on `\ufeff`."),
        topic("a", "```\nprintf '\x1b[31m'\n```"),
        topic("a", "Write `\u200b`` to show a fence."),
        topic("a", "\u200b# is no heading"),
        topic("a", "2\u20623 is a product"),
    ],
)
def test_what_has_two_readings_is_left_alone(store, text):
    store.write("MEMORY.md", "- [A](a.md)\n").write("a.md", text).add().ok("fix")
    assert store.read("a.md") == text


def test_a_comment_after_a_word_and_a_persian_joiner_are_no_faults(store):
    text = topic("a", "API\u200cها و `git`\u200cها", type="user # who they are")
    store.write("MEMORY.md", "- [A](a.md)\n").write("a.md", text)
    assert (store.faults(), store.entries()["a.md"]["type"]) == (set(), "user")


@pytest.mark.parametrize("gap", ["\u2028", "\x0c", "\x0b\x85", "\u2029 ", "\u3164"])
def test_words_that_a_hidden_character_kept_apart_stay_apart(store, gap):
    store.write("MEMORY.md", f"- never{gap}deploy so\u200bon\n").add().ok("fix")
    assert store.read("MEMORY.md") == "- never deploy soon\n"


def test_a_stub_above_the_real_frontmatter_is_named_and_not_filled_in(hub):
    text = '---\nname: ""\n---\n\n' + topic("deploy", type="feedback")
    [finding] = hub.write("deploy.md", text).findings("frontmatter-unsafe")
    assert (finding["line"], "second frontmatter block" in finding["message"]) == (5, True)
    hub.ok("fix", "--rule", "frontmatter-incomplete")
    assert (hub.run("do", "describe", "deploy.md").code, hub.read("deploy.md")) == (3, text)


def test_a_note_in_the_catalogue_is_not_erased(hub):
    hub.ok("index")
    hub.append("index_all_topics.md", "\nRead deploy first.\n")
    hub.ok("fix")
    assert "Read deploy first." in hub.read("index_all_topics.md")


def test_a_hash_sign_in_a_node_is_left_for_a_person(tmp_path):
    text = node("x").replace('"about x"', "see issue # 12")
    repo = Nodes(tmp_path / "repo").build().write("memory/x.md", text).add()
    repo.ok("fix")
    assert repo.read("memory/x.md") == text and repo.findings("node-misread")


CONFLICT = "<<<<<<< HEAD\n- Port 80.\n=======\n- Port 81.\n>>>>>>> main\n"


def test_a_merge_conflict_is_one_item_however_many_places_it_has(hub):
    hub.replace("MEMORY.md", "# Shop\n", "# Shop\n" + CONFLICT)
    hub.append("MEMORY.md", CONFLICT)
    [item] = hub.inbox()
    assert len(hub.lines("conflict-markers")) == 2 and "conflict-markers" in item["warnings"]


def test_an_entry_with_a_merge_conflict_is_not_verified(hub):
    hub.ok("verify", "ports.md", "--evidence", "Looked")
    hub.replace("ports.md", "type: reference\n", "type: reference\n" + CONFLICT)
    assert hub.state("ports.md") == "edited-since"
    assert hub.run("verify", "ports.md", "--evidence", "Looked").code == 3


def test_conflict_markers_are_found_in_the_other_kinds(tmp_path):
    hoangsa, nodes = Hoangsa(tmp_path / "a").build(), Nodes(tmp_path / "b").build()
    hoangsa.append("config.toml", CONFLICT)
    nodes.append("memory/units.md", CONFLICT)
    assert hoangsa.findings("conflict-markers") and nodes.findings("conflict-markers")
