"""The fit's promises, checked by a reader that shares no code with it."""

import random
import re
from itertools import islice
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memdesk.errors import Stale
from memdesk.kinds.hub.fit.actions import Fit
from memdesk.model.fitting import Fate, FitChoice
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


def assert_fits(store, *, stays_half_full=True):
    def complaints():
        return {
            (f["rule"], f["file"] if f["rule"] == "orphan" else f["message"])
            for f in store.findings()
            if f["rule"] in ("orphan", "broken-link", "frontmatter-unsafe")
        }

    original, known = store.files(), complaints()
    was_cut = any(b["used"] > b["limit"] for id, b in store.budgets().items() if id != "hub-bytes")
    fit = store.add().run("fit", "--format", "json").json
    shares = [budget["used"] / budget["limit"] for budget in store.budgets().values()]
    assert max(shares) <= 0.8 or "Still full" in [note["badge"] for note in fit["notes"]]
    assert not store.faults() & {"not-loaded", "half-loaded", "section-order"}
    assert max(shares) > 0.5 or not was_cut or not stays_half_full
    assert set(store.lines("bullet-too-long")) <= set(fit["reword"])
    assert store.read("MEMORY.md").count("…") <= original["MEMORY.md"].decode().count("…")
    assert len(store.files().keys() - original.keys()) <= 8
    assert set(re.findall(r"\w+", original["MEMORY.md"].decode())) <= within_two_links(store)
    assert complaints() <= known
    assert store.inbox() == []
    fitted = store.files()
    store.ok("fit")
    assert store.files() == fitted
    if fitted != original:
        store.ok("undo")
    assert store.files() == original


@pytest.mark.parametrize("shape", SHAPES)
@settings(max_examples=3)
@given(seed=st.integers(0, 10_000), ending=st.sampled_from(["\n", "\r\n"]))
@pytest.mark.exhaustive
def test_every_shape_fits_and_loses_nothing(tmp_path_factory, shape, seed, ending):
    store = Scratch(tmp_path_factory.mktemp("fit"))
    store.write("MEMORY.md", ending.join(shape(random.Random(seed), store)) + ending)
    assert_fits(store, stays_half_full=shape is not few_huge_paragraphs)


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


def test_only_durable_sections_are_lifted_above_the_current_work(store):
    titles = ["Ports", "Current work", "Earlier", "Rules", "Shipped"]
    sections = "\n".join(f"## {title}\n- About {title}.\n" for title in titles)
    store.write("MEMORY.md", f"# Shop\n\n{sections}").add().ok("fit")
    order = [line[3:] for line in store.read("MEMORY.md").split("\n") if line.startswith("## ")]
    assert order == ["Ports", "Rules", "Current work", "Earlier", "Shipped"]


def test_a_new_topics_description_names_the_section_that_it_came_from(store):
    lines = "".join(f"- Part {n} is in src/part{n}.py\n" for n in range(250))
    store.write("MEMORY.md", f"# Shop\n\n## File Locations\n{lines}").add().ok("fit")
    [topic] = store.files().keys() - {"MEMORY.md"}
    assert "from the hub; read them as part of its section “File Locations”" in store.read(topic)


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
    store.do("shorten", "MEMORY.md:3", wording="Start")
    store.do("shorten", "MEMORY.md:2", wording="Words")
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


FILLER = " ".join(["and so on"] * 25)


LONG_RULES = (
    f"[A](a.md) — Backup rule: {FILLER}, so copy the database first.",
    f"The staging data may be dropped. It is {FILLER}. Ask Mia beforehand.",
    f"**Deploys**: run from any branch; {FILLER} außer freitags",
    f"Use [A](a.md) {FILLER[:130]} or [B](b.md) {FILLER[:130]} unless the queue is full",
    f"Restart the worker\n  {FILLER}\n  once it has drained",
)


@pytest.mark.parametrize("bullet", LONG_RULES)
@pytest.mark.parametrize(
    "command", [("fit",), ("fix", "--rule", "bullet-too-long"), ("do", "shorten", "MEMORY.md:2")]
)
def test_a_long_rule_stays_whole_and_is_listed(store, bullet, command):
    store.write("a.md", topic("a")).write("b.md", topic("b"))
    before = store.write("MEMORY.md", f"# Shop\n- {bullet}\n").add().files()
    said = store.ok(*command)
    assert store.files() == before
    assert "Reword: Line 2 " in said or not store.lines("bullet-too-long")


def test_lines_to_reword_are_numbered_as_in_the_fitted_hub(store):
    store.write("MEMORY.md", f"- One\n  two\n- {LONG_RULES[1]}\n").add()
    assert store.run("fit", "--format", "json").json["reword"] == [2]


def rules(count):
    return "".join(f"- Rule {n} holds {FILLER}, except on day {n}.\n" for n in range(count))


def test_a_full_hub_that_loads_keeps_its_long_rules_and_the_short_lines_beside_them(store):
    text = rules(80) + "".join(f"- Fact {n}\n" for n in range(30))
    assert "Still full" in store.write("MEMORY.md", text).add().ok("fit")
    assert store.files() == {"MEMORY.md": text.encode()}


def test_a_hub_that_is_cut_moves_whole_rules_and_keeps_its_short_lasting_lines(store):
    opening = "# Shop\n\n## Stack\n- Tickets, in Go\n\n## The user\n- New to CSS\n\n"
    store.write("MEMORY.md", f"{opening}## Rules\n{rules(120)}").add().ok("fit")
    hub, moved = store.read("MEMORY.md"), store.read("rules-continued.md")
    assert hub.startswith(opening) and hub.count("](") == 1 and len(hub) > 18_500
    assert all(line in hub + moved for line in rules(120).splitlines())


@pytest.mark.parametrize("title", [f"Progress ({ago(1)})", f"{ago(1)}", "Status", "Notes"])
def test_old_records_leave_as_one_run_and_no_more_than_is_needed(store, title):
    log = [f"- **{ago(300 - n)}:** built part {n}, {FILLER}, and tested it\n" for n in range(150)]
    tools = "## Tools\n- Use pnpm\n"
    store.write("MEMORY.md", f"# Shop\n\n## {title}\n{''.join(log)}\n{tools}").add().ok("fit")
    hub = store.read("MEMORY.md")
    kept = [line for line in log if line in hub]
    assert kept == log[-len(kept) :] and tools in hub
    assert hub.count("](") == 1 and 18_500 < len(hub) <= 19_200


def test_a_wrapped_sentence_never_leaves_in_part(store):
    pairs = [f"Table {n} may be dropped\nunless it is number {n}.\n" for n in range(130)]
    store.write("MEMORY.md", f"## Notes\n{''.join(pairs)}").add().ok("fit")
    hub = store.read("MEMORY.md")
    assert 50 < hub.count("dropped") == hub.count("unless") < 130


def test_a_wrapped_bullet_is_joined_and_needs_no_file(store):
    store.write("MEMORY.md", "- Deploy from\n  the main branch\n").add().ok("fit")
    assert store.files() == {"MEMORY.md": b"- Deploy from the main branch\n"}


def long_notes(name, count):
    return "".join(f"- {name} {n} is in place now. It goes on {FILLER}\n" for n in range(count))


def test_earlier_days_share_one_journal_and_one_line(store):
    days = "".join(f"## {ago(n)}\n{long_notes(f'Day{n}', 70 // n**2)}\n" for n in (1, 2, 3))
    store.write("MEMORY.md", f"# Shop\n\n{days}").add().ok("fit")
    hub = store.read("MEMORY.md")
    assert set(re.findall(r"Day\d", hub)) == {"Day1"} and hub.count("\n## ") == 2
    assert store.files().keys() == {"MEMORY.md", f"journal-{ago(3)}-to-{ago(1)}.md"}


def test_an_index_loses_finished_and_project_lines_before_feedback(store):
    kinds = ["project"] * 100 + ["feedback"] * 80
    for n, kind in enumerate(kinds):
        store.write(f"t{n}.md", f"---\nname: t{n}\ndescription: d\ntype: {kind}\n---\nText {n}.\n")
    lines = [f"- [Topic {n}](t{n}.md){' — RESOLVED' * (n == 0)}\n" for n in range(180)]
    store.write("MEMORY.md", "".join(lines)).add().ok("fit")
    assert [n for n in range(180) if lines[n] not in store.read("MEMORY.md")] == [
        0,
        *range(80, 100),
    ]


class TestChoices:
    HUB = (
        f"# Shop\n\n## Rules\n- Be brief\n{long_notes('Rule', 1)}\n"
        f"## Status\n{long_notes('Step', 76)}"
    )

    def fit(self, store, *wishes):
        """Each wish is some words of a part, its fate and perhaps a wording."""
        service = store.write("MEMORY.md", self.HUB).add().service
        parts = service.preview(Fit()).hub_parts
        choices = tuple(
            FitChoice(next(p.key for p in parts if words in (p.before or "pointer")), *rest)
            for words, *rest in wishes
        )
        plan = service.apply(Fit(choices=choices)).plan
        hub = store.read("MEMORY.md")
        assert set(re.findall(r"\w+", self.HUB)) <= within_two_links(store)
        return hub, plan

    def test_parts_know_their_lines(self, store):
        hub, plan = self.fit(store)
        shown = {hub.splitlines()[p.lines[0] - 1][:8]: p.fate for p in plan.hub_parts if p.lines}
        assert shown["- Be bri"] is Fate.STAYS and "- Step 0" not in shown
        assert [p.too_long for p in plan.hub_parts if "Rule 0" in p.before] == [(5,)]

    def test_lines_are_kept_and_moved(self, store):
        wishes = ("Step 0", Fate.SHORTENED), ("Rule 0", Fate.STAYS), ("Be brief", Fate.MOVES)
        hub, plan = self.fit(store, *wishes)
        assert long_notes("Step", 1) in hub and long_notes("Rule", 1) in hub
        assert "Be brief" not in hub and "Reword" in [note.badge for note in plan.notes]

    def test_a_line_a_pointer_and_a_heading_are_reworded(self, store):
        hub, _ = self.fit(
            store,
            ("Step 75", Fate.SHORTENED, "Refunds\nwork"),
            ("pointer", Fate.SHORTENED, "read before a release"),
            ("## Status", Fate.SHORTENED, "Where we are"),
        )
        link = "[Status details](status-details.md)"
        assert hub.endswith(
            f"- Refunds work ({link})\n- {link} — read before a release (11 entries)\n"
        )
        assert "\n## Where we are\n" in hub

    def test_a_choice_about_a_line_that_has_changed_is_refused(self, store):
        service = store.write("MEMORY.md", self.HUB).add().service
        key = next(p.key for p in service.preview(Fit()).hub_parts if "Be brief" in p.before)
        store.replace("MEMORY.md", "Be brief", "Be thorough")
        with pytest.raises(Stale, match="has changed"):
            service.preview(Fit(choices=(FitChoice(key, Fate.MOVES),)))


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
    assert store.read("MEMORY.md").endswith("read when working on Setup and Rollback (4 entries)\n")


def test_a_shortened_bullet_goes_to_the_topic_of_its_reference_link(store):
    store.write("a.md", topic("a", "[w]: https://example.org/other"))
    bullet = f"- [A][a] — {'word ' * 60}[wiki][w]"
    store.write("MEMORY.md", f"{bullet}\n\n[a]: a.md\n[w]: https://example.org/w\n").add()
    store.do("shorten", "MEMORY.md:1", wording="Words")
    assert store.read("MEMORY.md").startswith("- Words ([A](a.md))\n")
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
