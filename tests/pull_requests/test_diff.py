import shutil

from markdown_it import MarkdownIt

from tests.kinds.stores import Hoangsa, Nodes, node
from tests.support import TOKEN, Scratch, needs_any_name, topic


def changes(ran):
    return sorted((c["change"], c["file"], *c["warnings"]) for c in ran.json["changes"])


def test_a_branch_that_leaves_memory_alone_is_one_line(repo):
    repo.write("README.md", "Hello.\n").commit()
    assert repo.diff().out.partition(": ")[2] == "no change to memory, no new error or warning.\n"


def test_entries_are_listed_with_their_cost_and_their_new_faults(repo):
    repo.memory.agent_adds("cache", "See [the notes](notes.md).")
    repo.memory.write("deploy.md", topic("deploy", "Deploy from main.", "reference"))
    repo.memory.replace("MEMORY.md", "- [Ports](ports.md) — the API is on 8000\n", "")
    repo.git("rm", "-q", ".claude/memory/ports.md")
    repo.commit()
    ran = repo.diff("--format", "json")
    assert (ran.code, changes(ran)) == (
        0,
        [("added", "cache.md", "broken-link"), ("changed", "deploy.md"), ("removed", "ports.md")],
    )
    budget = ran.json["stores"][0]["budgets"][0]
    costs = [each["loaded_bytes"] for each in ran.json["changes"]]
    assert costs == [28, 0, -43] and sum(costs) == budget["used"] - budget["before"]
    assert "Added cache.md (+28 bytes at every start; broken-link)" in repo.diff().out


def test_code_alone_makes_a_memory_out_of_date(repo):
    repo.git("mv", "shop/ledger.py", "shop/books.py")
    repo.merge_into_main()
    repo.write("shop/retry.py", "MAX_ATTEMPTS = 5\n").commit()
    assert changes(repo.diff("--format", "json")) == [("out-of-date", "retries.md", "out-of-date")]
    assert "now 5 at shop/retry.py:1" in repo.diff("--format", "markdown").out
    repo.memory.replace("retries.md", "= 3", "= 5")
    assert changes(repo.diff("--format", "json")) == [("changed", "retries.md")]


def test_lines_that_are_pushed_past_the_limit_are_quoted(repo):
    repo.memory.write("MEMORY.md", "".join(f"- Fact {n}\n" for n in range(199)) + f"- {TOKEN}\n")
    repo.merge_into_main()
    repo.memory.replace("MEMORY.md", "- Fact 0\n", "- New\n- Newer\n- Fact 0\n")
    pushed = repo.diff("--format", "json").json["stores"][0]["pushed_out"]
    assert [each["text"] for each in pushed] == ["- Fact 198", "- [redacted]"]
    assert "2 lines pushed past the load limit" in repo.diff().out


@needs_any_name
def test_memory_text_stays_text_in_the_markdown(repo):
    bait = "@octocat #1 <img src=x> https://example.com | ``a` \\| **b** :tada: \u202e"
    repo.memory.write("@octocat `x`\n# y.md", f"---\nname: '{bait} [a](b)'\n---\n[c](<@d|.md>)\n")
    repo.memory.replace("MEMORY.md", "# Shop\n", f"# Shop\n- {bait}\n")
    repo.memory.append("MEMORY.md", f"- {'x' * 60}={TOKEN}\n")
    text = repo.diff("--format", "markdown", "--show-secrets").out
    blocks = MarkdownIt().enable("table").parse(text)
    inline = [token for block in blocks for token in block.children or ()]
    sorts = {token.type.removesuffix("_open").removesuffix("_close") for token in blocks + inline}
    assert sorts <= {
        *("heading", "paragraph", "bullet_list", "list_item", "inline"),
        *("text", "code_inline", "strong", "em"),
    }
    prose = "".join(token.content for token in inline if token.type == "text")
    assert "@octocat" in text and not set(prose) & set("@#<|\\") and "http" not in prose
    assert TOKEN[:16] not in text and "\u202e" not in text


def test_the_markdown_fits_in_a_comment(repo):
    for number in range(150):
        name = f"{number}{'記' * 70}"
        repo.memory.write(f"{name}.md", topic(name, f"[Gone]({'憶' * 80}.md)"))
    text = repo.diff("--format", "markdown").out
    assert len(text.encode()) < 65_536 and "150 changes to memory" in text
    assert "more; `memdesk diff` lists them all" in text


def test_a_removed_store_and_an_unreadable_file_are_said(repo):
    repo.memory.write("deploy.md", b"\0\xff")
    assert (repo.diff().code, "1 unassessed" in repo.diff().out) == (2, True)
    shutil.rmtree(repo.memory.root)
    assert "The branch removes this store" in repo.diff().out
    assert ("removed", "deploy.md") in changes(repo.diff("--format", "json"))


def test_a_project_is_its_shared_stores_with_those_that_the_branch_adds_or_removes(repo):
    agents = repo.root / ".claude/agent-memory"
    Scratch(agents / "old").write("MEMORY.md", "- Be brief.\n")
    repo.write(".gitignore", "agent-memory-local/\n").merge_into_main()
    private = Scratch(repo.root / ".claude/agent-memory-local/mine")
    private.write("MEMORY.md", "- My own `shop/retry.py`.\n")
    repo.git("rm", "-rq", agents, "shop/retry.py")
    Scratch(agents / "new").write("MEMORY.md", "- Be kind.\n")
    ran = repo.run("diff", "--base", "main", "--format", "json")
    assert [change[:2] for change in changes(ran)] == [
        ("added", ".claude/agent-memory/new/MEMORY.md"),
        ("out-of-date", ".claude/memory/retries.md"),
        ("removed", ".claude/agent-memory/old/MEMORY.md"),
    ]
    assert "mine" not in ran.out.replace(str(repo.root), "")
    assert repo.run("check", "--base", "main", "--fail-on", "warning").code == 1


def test_other_kinds_are_compared_entry_by_entry(repo):
    facts, nodes = Hoangsa(repo.root / "facts").build(), Nodes(repo.root / "nodes").build()
    repo.merge_into_main()
    facts.agent_writes("Piers are numbered.")
    nodes.write("memory/valves.md", node("valves"))
    found = [
        (each["change"], each["entry"])
        for store in (facts, nodes)
        for each in store.run("diff", "--base", "main", "--format", "json").json["changes"]
    ]
    assert found == [("added", "MEMORY.md#noticed"), ("added", "valves")]
