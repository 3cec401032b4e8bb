import json

import pytest

from tests.kinds.stores import AGENT_FILE, Nodes, node
from tests.support import ago

ALPHA = AGENT_FILE.format("alpha")
MEASURED_ON = ago(120)
MEASURED = f'measuredCommand: "make bench"\nmeasuredDate: {MEASURED_ON}\nmeasuredResult: "41 s"\n'


@pytest.fixture
def repo(tmp_path):
    repo = Nodes(tmp_path / "repo").build().add()
    repo.ok("assemble")
    return repo


def loaded_texts(repo):
    return {
        loaded_text.file.split("/")[2]: loaded_text.text
        for loaded_text in repo.service.assess().snapshot.loaded_texts
    }


def test_the_real_nodes_reassemble_but_for_one_word(sample):
    store, file = sample("nodes/real").add(), AGENT_FILE.format("ci-health-watcher")
    before = store.files()
    store.ok("assemble")
    pairs = enumerate(
        zip(before[file].decode().split("\n"), store.read(file).split("\n"), strict=True), 1
    )
    [(number, old, new)] = [(number, old, new) for number, (old, new) in pairs if old != new]
    assert (number, new.replace("cat-bootstrap.md", "bootstrap.md")) == (162, old)
    assert [name for name, data in before.items() if store.files()[name] != data] == [file]


def test_assembly_order_measurement_and_detail(repo):
    repo.write(
        "memory/a.md",
        node(
            "a:time", "Measure again.\n\n<!-- detail -->\n\nThree runs.", "baseline", more=MEASURED
        ),
    )
    repo.write("memory/b.md", node("b", "It broke once.", "trap"))
    repo.write(".claude/agent-memory/alpha/detail/mine.md", "By hand.").write(
        ".claude/agent-memory/alpha/detail/old.md", "<!-- Generated from memory/old.md -->"
    )
    assert repo.run("assemble", "--check").code == 1
    repo.ok("assemble")
    assert repo.read(ALPHA) == (
        "# alpha\n<!-- folio:memory:begin -->\n\n## STABLE — about units\n\nPressure is in "
        "kilopascals.\n\n"
        "## TRAP — about b\n\nIt broke once.\n\n## BASELINE — about a:time\n\nMeasure again.\n\n"
        f"> Measured `make bench` on {MEASURED_ON}: 41 s\n\nMore: "
        "`detail/a%3Atime.md`\n\n<!-- folio:memory:end -->\nNotes.\n"
    )
    assert {name.rpartition("/")[2] for name in repo.files() if "/detail/" in name} == {
        "mine.md",
        "a%3Atime.md",
    }
    assert (repo.run("assemble", "--check").code, repo.state("a:time")) == (0, "overdue")


def test_archived_is_decided_before_untagged(repo):
    repo.write("memory/all.md", node("all", "For all.", readers=())).write(
        "memory/old.md", node("old", "Retired.", readers=(), more="archived: Yes\n")
    )
    assert "For all." in loaded_texts(repo)["beta"] and "Retired." not in str(loaded_texts(repo))
    assert [finding["entry"] for finding in repo.findings("untagged-node")] == ["all"]


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        ("bad-label", node("x", label="STABLE")),
        ("baseline-unmeasured", node("x", label="baseline")),
        ("repeated-id", node("units")),
        ("invalid-node", node("x", more="archived: maybe\n")),
        ("unknown-agent", node("x", readers=("alhpa",))),
        ("trap-without-incident", node("x", "Always lock.", "trap")),
        ("retired-agents-key", node("x", readers=(), more="agents:\n  - alpha\n")),
        ("generated-stale", node("x")),
        ("detail-stale", node("x", "A.\n<!-- detail -->\nB.")),
    ],
)
def test_rule(repo, rule, text):
    assert repo.findings() == []
    assert repo.write("memory/x.md", text).findings(rule)


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        ("node-dropped", node("x").replace("\n", "\r\n")),
        ("node-dropped", "\ufeff" + node("x")),
        ("node-misread", node("x", readers=(), more="references: [{kind: agent, id: alpha}]\n")),
        ("node-misread", node("x").replace('"about x"', "'about x'")),
        ("node-misread", node("x").replace('"about x"', "about\n  x")),
    ],
)
def test_forms_that_upstream_drops_or_misreads_are_mended(repo, rule, text):
    assert repo.write("memory/x.md", text).findings(rule)
    repo.ok("fix")
    assert repo.read("memory/x.md") == node("x")


@pytest.mark.parametrize(
    ("lines", "cut"), [(189, []), (190, ["half-loaded"]), (200, ["half-loaded"])]
)
def test_an_end_past_the_cut(repo, lines, cut):
    repo.write("memory/z.md", node("z", "\n".join(["line"] * lines)))
    assert [f["rule"] for f in repo.findings() if f["rule"].endswith("loaded")] == cut


def test_both_budget_checks_and_splitting_to_make_room(repo):
    repo.write("memory/long.md", node("long", "The point.\n\n" + "evidence\n" * 200))
    assert {(f["rule"], f["entry"]) for f in repo.findings() if f["rule"].endswith("loaded")} == {
        ("half-loaded", "long"),
        ("not-loaded", "units"),
    }
    generated = repo.read(ALPHA)
    assert f"{ALPHA} will be at" in repo.do("split", "long")
    assert (repo.faults(), repo.read(ALPHA)) == ({"generated-stale", "detail-stale"}, generated)


def test_editing_actions(repo):
    assembled = loaded_texts(repo)
    repo.do("readers", "units", roles="build, release")
    assert loaded_texts(repo) == assembled and "roles:\n  - build\n  - release\n" in repo.read(
        "memory/units.md"
    )
    repo.do("readers", "units", readers="beta")
    assert (
        "kilopascals" in loaded_texts(repo)["beta"]
        and "kilopascals" not in loaded_texts(repo)["alpha"]
    )
    assert repo.run("do", "relabel", "units", "--set=label=baseline").code == 2
    repo.do(
        "relabel",
        "units",
        label="baseline",
        measuredCommand="make",
        measuredResult="1",
        measuredDate=ago(100),
    )
    assert (repo.state("units"), repo.run("verify", "units", "--evidence=x").code) == ("overdue", 3)
    repo.do("remeasure", "units", measuredResult='2 "s"')
    assert (
        repo.state("units") == "date-only"
        and f'`make` on {ago(0)}: 2 "s"' in loaded_texts(repo)["beta"]
    )
    assert repo.run("do", "new", "--set=title=T", "--set=text=<!-- folio:memory:end -->").code == 3
    repo.do("new", title="Use `make`", readers="alpha")
    assert "id: use-make\n" in repo.read("memory/use-make.md") and repo.inbox() == []


def test_an_invalid_node_stops_assembly_and_an_unmarked_file_is_left_alone(repo):
    repo.write(AGENT_FILE.format("gamma"), "By hand.\n").write(
        "memory/all.md", node("all", readers=())
    ).ok("assemble")
    assert repo.read(AGENT_FILE.format("gamma")) == "By hand.\n" and repo.findings("not-opted-in")
    assert repo.write("memory/x.md", node("x", label="odd")).run("assemble").code == 3


def test_declarations_choose_the_folders_and_their_assets_are_checked(store):
    assets = [{"id": "r", "src": "README.md", "role": "instance-readme", "layer": "context"}]
    store.write(
        "core/core.json",
        json.dumps(
            {
                "name": "core",
                "directories": [{"path": "facts", "graphTypologies": ["memory"]}],
                "assets": assets,
            }
        ),
    )
    store.write("core/README.md", "x").write("core/facts/a.md", node("a")).write(
        "memory/b.md", node("b")
    )
    assert list(store.entries()) == ["a"]
    assert [
        f["file"] for f in store.findings("missing-asset") + store.findings("asset-restates-role")
    ] == ["core/AGENTS.md", "core/core.json"]


def test_retiring_an_agent_archives_only_what_nobody_else_reads(tmp_path):
    store = Nodes(tmp_path / "retiring").build()
    store.write("memory/both.md", node("both", readers=("alpha", "beta")))
    store.write("memory/all.md", node("all", readers=()))
    store.write("memory/old-key.md", node("old-key", more="agents:\n  - beta\n"))
    before, beta = store.add().files(), store.service.assess().snapshot.loaded_texts[1].text
    said = store.do("retire-agent", agent="alpha", reason="Unused", restore_when="It returns")
    assert "Retired the agent alpha" in said and "1 node that no other agent reads" in said
    states = {name: entry["state"] for name, entry in store.entries().items()}
    assert states == {"units": "archived", "both": "active", "all": "active", "old-key": "active"}
    assert 'archivedReason: "alpha was retired: Unused"' in store.read("memory/units.md")
    assert "alpha" not in store.read("memory/both.md") + store.read("memory/old-key.md")
    assert store.service.assess().snapshot.loaded_texts[1].text == beta
    assert store.inbox() == []
    store.ok("undo")
    assert store.files() == before

    store.do("retire-agent", "alpha", reason="Unused")
    store.do("restore", "units", readers="beta")
    assert store.read("memory/units.md") == node(
        "units", "Pressure is in kilopascals.", readers=("beta",)
    )
