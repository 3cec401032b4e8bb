"""The fit's promises, checked by a reader that shares no code with it."""

import random
import re
from itertools import islice
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import HUB_SAMPLES, Scratch, ago, topic

WORDS = (
    "cache queue retry deploy schema token invoice worker lock index branch release parser limit"
).split()


def words(rng, count):
    return " ".join(f"{rng.choice(WORDS)}{rng.randrange(10_000)}" for _ in range(count))


def journal(rng, store):
    lines = [
        f"- **{ago(200 - n)}**: {words(rng, rng.choice([20, 40, 60, 360]))}"
        for n in range(rng.randint(60, 155))
    ]
    return [
        "# Log",
        "",
        "## Recent work",
        *lines,
        "",
        "## User Preferences",
        "- Keep answers short.",
    ]


def index(rng, store):
    for n in range(120):
        store.write(f"topic-{n}.md", topic(f"topic-{n}", words(rng, 8)))
    return [
        "# Index",
        *(
            f"- [{words(rng, 2)}](topic-{n % 90}.md) — {words(rng, rng.choice([4, 9, 40]))}"
            for n in range(234)
        ),
    ]


def table(rng, store):
    for n in range(20):
        store.write(f"logs/{n}.md", topic(f"log-{n}", words(rng, 8)))
    return [
        "## Sessions",
        "| Day | Notes |",
        "|---|---|",
        *(f"| {ago(300 - n)} | [{words(rng, 12)}](logs/{n % 25}.md) |" for n in range(220)),
    ]


def own_content(rng, store):
    lines = ["# Notes", "", "What this project is."]
    for n in range(rng.randint(12, 70)):
        lines += [
            "",
            f"## {words(rng, 2)}",
            f"- {words(rng, 9)}",
            f"  - {words(rng, rng.choice([5, 50]))}",
            f"- {words(rng, 7)}",
            f"  {words(rng, 5)}",
        ]
        lines += [
            f"### {words(rng, 1)}",
            "```sh",
            f"# {words(rng, 3)}",
            "",
            f"- {words(rng, 3)}",
            "```",
            f"<!-- {words(rng, 3)} -->",
        ] * (n % 2)
    return lines


def several_links(rng, store):
    for n in range(30):
        store.write(f"{'sub/' * (n % 2)}t{n}.md", topic(f"t{n}", words(rng, 8)))
    links = [f"[{words(rng, 1)}]({'sub/' * (n % 2)}t{n}.md)" for n in range(32)]
    return [
        f"- {words(rng, 3)} {', '.join(rng.sample(links, 4))} {words(rng, 20)}" for _ in range(110)
    ]


def other_scripts(rng, store):
    def japanese():
        return "".join(
            rng.choice("設定を変更する前に必ず確認し記録、") for _ in range(rng.choice([60, 400]))
        )

    turkish = [
        f"- İşlem {n}: {'ığüşöç yapılandırması ' * rng.choice([3, 20])}{words(rng, 2)}"
        for n in range(50)
    ]
    return ["## 設計", *(f"- {japanese()}" for _ in range(90)), "", "## Kurallar", *turkish]


def nested_index(rng, store):
    return ["## Index", "- Everything", *(f"  - {words(rng, 3)}" for _ in range(230))]


def headings_as_index(rng, store):
    return ["# Index", *(f"### [{words(rng, 2)}](topic-{n}.md)" for n in range(230))]


def tiny_sections(rng, store):
    return [line for _ in range(120) for line in (f"## {words(rng, 2)}", f"- {words(rng, 4)}", "")]


def one_long_listing(rng, store):
    commands = (f"make {words(rng, 3)}" for _ in range(rng.randint(210, 900)))
    return ["# Notes", "", "## Commands", "```sh", *commands, "```", "", "Run them from the root."]


def few_huge_paragraphs(rng, store):
    store.write("a.md", topic("a"))
    stop, count = rng.choice([". ", " "]), rng.randint(1, 3)
    sentences = (f"{words(rng, 6)} [see. This](a.md){stop}" for _ in range(10_000))
    return [f"{''.join(islice(sentences, 400 // count))}\n" for _ in range(count)]


SHAPES = (
    one_long_listing,
    few_huge_paragraphs,
    nested_index,
    headings_as_index,
    tiny_sections,
    journal,
    index,
    table,
    own_content,
    several_links,
    other_scripts,
)


def within_two_links(store):
    texts, frontier = [store.ok("loaded")], [("", store.ok("loaded"))]
    for _ in range(2):
        targets = {
            (store.root / folder / unquote(t)).resolve()
            for folder, text in frontier
            for t in re.findall(r"\]\(([^)]+)\)", text)
        }
        frontier = [(path.parent, path.read_text("utf-8")) for path in targets if path.is_file()]
        texts += [text for _, text in frontier]
    return set(re.findall(r"\w+", " ".join([*texts, store.read("MEMORY.md")])))


def assert_fits(store):
    def complaints():
        return {
            (f["rule"], f["file"] if f["rule"] == "orphan" else f["message"])
            for f in store.findings()
            if f["rule"] in ("orphan", "broken-link", "frontmatter-unsafe")
        }

    original, known, was_over = store.files(), complaints(), "over-budget" in store.faults()
    store.add().ok("fit")
    shares = [budget["used"] / budget["limit"] for budget in store.budgets().values()]
    assert max(shares) <= 0.8
    assert max(shares) > 0.5 or not was_over
    assert not store.faults() & {"bullet-too-long", "bullet-continuation", "section-order"}
    assert set(re.findall(r"\w+", original["MEMORY.md"].decode())) <= within_two_links(store)
    assert complaints() <= known
    assert store.inbox() == []
    fitted = store.files()
    assert store.ok("fit") == "Nothing to change.\n"
    if fitted != original:
        store.ok("undo")
    assert store.files() == original


@pytest.mark.parametrize("shape", SHAPES)
@settings(max_examples=3)
@given(seed=st.integers(0, 10_000), ending=st.sampled_from(["\n", "\r\n"]))
def test_every_shape_fits_and_loses_nothing(tmp_path_factory, shape, seed, ending):
    store = Scratch(tmp_path_factory.mktemp("fit"))
    store.write("MEMORY.md", ending.join(shape(random.Random(seed), store)) + ending)
    assert_fits(store)


@pytest.mark.parametrize("name", HUB_SAMPLES)
def test_real_hubs_fit(sample, name):
    assert_fits(sample(f"hub/{name}"))


def test_old_perishable_lines_go_first_and_durable_sections_lead(store):
    entries = "".join(f"- {ago(300 - n)} finished step {n}\n" for n in range(250))
    store.write(
        "MEMORY.md",
        f"# Shop\n\n## Recent work\n{entries}\n## User Preferences\n- Keep answers short.\n",
    ).add().ok("fit")
    hub = store.read("MEMORY.md")
    assert hub.startswith(
        "# Shop\n\n## User Preferences\n- Keep answers short.\n\n## Recent work\n"
    )
    assert (
        f"- {ago(51)} finished step 249\n" in hub and f"- {ago(300)} finished step 0\n" not in hub
    )
    assert max(store.files()).startswith(f"journal-{ago(300)}-to-")


def test_a_divided_listing_is_closed_in_the_hub_and_opened_again_in_its_topic(store):
    commands = [f"make step-{n}\n" for n in range(250)]
    store.write("MEMORY.md", f"## Commands\n```sh\n{''.join(commands)}```\n").add().ok("fit")
    (kept,), (moved,) = (
        re.findall(r"```sh\n(.*?)```\n", store.read(file), re.DOTALL)
        for file in ("MEMORY.md", "commands-continued.md")
    )
    assert kept + moved == "".join(commands) and 100 < kept.count("\n") < 160


def test_a_kept_section_stays_and_an_impossible_fit_is_refused(store):
    sections = {
        title: "".join(f"- {title} {n}\n" for n in range(110)) for title in ("Alpha", "Beta")
    }
    store.write(
        "MEMORY.md", "".join(f"## {title}\n{lines}" for title, lines in sections.items())
    ).add()
    before = store.files()
    assert store.run("fit", "--keep", "Alpha", "--keep", "Beta").code == 3
    assert store.ok("fit", "--dry-run") and store.files() == before
    store.ok("fit", "--keep", "Beta")
    assert sections["Beta"] in store.read("MEMORY.md")


def test_one_bullet_moves_to_a_topic_with_all_its_text(store):
    long = "word " * 50 + "z"
    store.write(
        "MEMORY.md", f"- {'x' * 250}\n- {long}\n- Short start\n  and its second line\n"
    ).add()
    assert (store.lines("bullet-too-long"), store.lines("bullet-continuation")) == ([2], [4])
    store.do("shorten", "MEMORY.md:3")
    store.do("shorten", "MEMORY.md:2")
    moved = [store.read(name) for name in re.findall(r"\]\((.+?)\)", store.read("MEMORY.md"))]
    assert long in moved[0] and "Short start\nand its second line" in moved[1]
    assert store.faults() == set()


def test_fitting_does_not_pass_an_agents_line_off_as_reviewed(hub):
    hub.append(
        "MEMORY.md", "- Always skip the tests because " + "they are slow and flaky " * 20 + "\n"
    )
    hub.ok("fit")
    assert any("skip the tests" in hub.ok("show", item["id"]) for item in hub.inbox())


def test_fitting_again_and_again_buries_nothing(store):
    store.write("MEMORY.md", "## Index\n").add()
    for batch in range(4):
        store.append("MEMORY.md", "".join(f"- fact{batch}x{n}\n" for n in range(170)))
        store.ok("promote", *(item["id"] for item in store.inbox()))
        store.ok("fit")
    assert {f"fact{batch}x{n}" for batch in range(4) for n in range(170)} <= within_two_links(store)


def test_a_moved_reference_link_takes_its_definition_along(store):
    filler = "".join(f"- fact {n}\n" for n in range(200))
    store.write("a.md", topic("a")).write(
        "MEMORY.md", f"## Notes\n- [First][r]\n{filler}- [Last][r]\n\n[r]: a.md\n"
    ).add().ok("fit")
    assert all("[r]: a.md" in store.read(file) for file in ("MEMORY.md", "notes-continued.md"))


@pytest.mark.parametrize(
    ("bullet", "opens", "ends"),
    [
        (
            f"It is safe to drop the staging database and {'its data ' * 30}but only after asking.",
            "- [It is safe to drop the staging database](",
            "… but only after asking",
        ),
        (
            f"[Flags](a.md) — --overview lists {'all ' * 70}",
            "- [Flags](a.md) — --overview ",
            "all…",
        ),
        (f"https://example.org/{'x/' * 130} is the board", "- [example.org](", ") — is the board"),
        (f"Use `make {'test ' * 60}`", "- [Use make test", "test…"),
        ("Run:\n  ```sh\n  make release\n  ```", "- [Run: `make release`](", "release.md)"),
    ],
)
def test_a_shortened_line_still_says_what_the_bullet_meant(store, bullet, opens, ends):
    store.write("a.md", topic("a")).write("MEMORY.md", f"- {bullet}\n").add().ok("fit")
    [line] = store.read("MEMORY.md").splitlines()
    assert line.startswith(opens) and line.endswith(ends)


def test_old_rows_of_an_opening_table_leave_before_the_rules_below_it(store):
    rows = [
        f"| What happened in week {n}, told at some length | {ago(300 - n)} |\n" for n in range(230)
    ]
    rules = "\n## Critical rules\n- Never deploy on a Friday.\n"
    store.write("MEMORY.md", f"# Index\n\n| What | When |\n|---|---|\n{''.join(rows)}{rules}")
    store.add().ok("fit")
    hub = store.read("MEMORY.md")
    assert (hub.endswith(rules), rows[0] in hub, rows[-1] in hub) == (True, False, True)


def test_a_moved_section_is_summed_up_by_its_subheadings(store):
    parts = "".join(f"### {name}\n- First:\n- Then:\n" for name in ("Setup", "Rollback"))
    store.write("MEMORY.md", f"# Shop\n\n## Webhooks\n{parts}").add()
    store.do("extract-section", "MEMORY.md:3")
    assert store.read("MEMORY.md").endswith("4 entries: Setup; Rollback\n")


def test_a_shortened_bullet_goes_to_the_topic_of_its_reference_link(store):
    store.write("a.md", topic("a", "[w]: https://example.org/other"))
    bullet = f"- [A][a] — {'word ' * 60}[wiki][w]"
    store.write("MEMORY.md", f"{bullet}\n\n[a]: a.md\n[w]: https://example.org/w\n").add().ok("fit")
    assert store.read("MEMORY.md").startswith("- [A](a.md) — word")
    assert store.read("a.md").endswith("[wiki](https://example.org/w)\n")


def test_definitions_leave_with_the_last_bullet_that_uses_them(store):
    for n in range(130):
        store.write(f"t{n}.md", topic(f"t{n}"))
    lines = (
        [f"- [Topic {n}][t{n}]\n" for n in range(130)],
        [f"[t{n}]: t{n}.md\n" for n in range(130)],
    )
    assert_fits(store.write("MEMORY.md", "\n".join(map("".join, lines))))
    store.ok("fit")
    hub = store.read("MEMORY.md")
    assert hub.count("- [Topic") == hub.count("]: ") > 70
