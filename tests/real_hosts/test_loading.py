"""`loaded` and `context` say what each host's model really gets."""

import json
import random
import re
from pathlib import Path

import pytest

from tests.real_hosts.model import Call

PIECES = [
    *("---\n", "---\nname: shop\n---\n", "...\n", "a --- b {n}\n", "\n", "\n\n", "  \n"),
    *("<!-- note {n} -->\n", "<!-- a\n\nb {n} -->\n", "<!-- x --> after {n}\n"),
    *("- item {n}\n  <!-- inside -->\n", "> <!-- quoted {n} -->\n", "text <!-- inline {n} -->\n"),
    *("```\n<!-- code {n} -->\n```\n", "## Part {n}\n", "- [T{n}](t{n}.md) — ünï 😀\n"),
]
AGENT = "---\nname: helper\ndescription: Helps\nmemory: project\n---\nYou help.\n"


def generated_hub(seed):
    chance = random.Random(seed)
    pieces = [each.format(n=n) for n, each in enumerate(chance.choices(PIECES, k=12))]
    width = chance.choice([5, 5, 130, 400])
    filler = [f"- fact {n} {'é' * width}\n" for n in range(chance.choice([2, 195, 230]))]
    text = "\ufeff" * (seed % 4 == 0) + "".join(
        pieces + ["<!-- never closed\n"] * (seed % 5 == 0) + filler
    )
    return text.replace("\n", "\r\n" if seed % 3 == 0 else "\n").encode()


def listed(machine, folder, host, *flags):
    words = ("context", "--host", host, "--include-outside-text", "--format=json", *flags)
    files = json.loads(machine.run(folder, "memdesk", *words).out)["files"]
    return {
        Path(f["path"]): f["text"].strip().replace("\r\n", "\n") for f in files if f["loaded_bytes"]
    }


def loaded(machine, store):
    return machine.run(machine.folder, "memdesk", "loaded", store).out.strip()


def without_warning(text):
    return re.sub(r"\n\n(> )?WARNING: .*", "", text, flags=re.DOTALL).strip()


def given(machine, folder):
    return {
        path: without_warning(text).replace("\r\n", "\n")
        for path, text in machine.given(folder).items()
    }


@pytest.mark.parametrize("seed", range(40))
def test_a_generated_hub_is_stripped_and_cut_as_the_host_does_it(machine, shop, seed):
    shop.write(".claude/settings.json", json.dumps({"autoMemoryDirectory": f"{shop.root}/notes"}))
    shop.write("notes/MEMORY.md", generated_hub(seed))
    hub = shop.root / "notes/MEMORY.md"
    got = given(machine, shop.root)[hub]
    assert listed(machine, shop.root, "claude-code")[hub] == got
    assert loaded(machine, hub.parent).split() == got.split()
    assert all(f"> {line}" in machine.requests[0] for line in got.splitlines() if "fact" in line)


@pytest.mark.parametrize("seed", range(20))
def test_comments_among_titles_are_stripped_as_the_host_does_it(machine, shop, seed):
    pieces = ["A\n", "\n", "---\n", "<!-- open\n", "A\n<!-- open\n---\n", "<!-- c -->\n", "b -->\n"]
    text = "Start\n" + "".join(random.Random(seed).choices(pieces, k=14))
    shop.write("CLAUDE.md", text)
    assert listed(machine, shop.root, "claude-code") == given(machine, shop.root)


@pytest.mark.parametrize("seed", range(6))
def test_a_subagent_gets_its_hub_as_written(machine, shop, seed):
    shop.write("CLAUDE.md", "Tests come first.\n")
    shop.write(".claude/agents/helper.md", AGENT)
    shop.write(".claude/agent-memory/helper/MEMORY.md", generated_hub(seed))
    task = {"subagent_type": "helper", "description": "d", "prompt": "Go."}
    request = machine.talk(
        "claude-code", shop.root, Call("Agent", task | {"run_in_background": False})
    )[1]
    *others, hub = listed(machine, shop.root, "claude-code", "--subagent", "helper").values()
    assert len(others) == 2 and all(text in request for text in others)
    assert f"## MEMORY.md\n\n{hub}".replace("\r", "") in request.replace("\r", "")
    facts = re.compile(r"^- fact \d+", re.MULTILINE)
    assert facts.findall(request) == facts.findall(hub)


@pytest.mark.parametrize("name", ["café 😀", "cafe\u0301", "x" * 210, "long/" * 45 + "é😀"])
def test_the_memory_folder_has_the_hosts_name(machine, name):
    (folder := machine.folder / name).mkdir(parents=True)
    machine.talk("claude-code", folder)
    (own,) = machine.home.root.glob(".claude/projects/*")
    machine.home.write(f".claude/projects/{own.name}/memory/MEMORY.md", "- Fridays\n")
    assert listed(machine, folder, "claude-code") == given(machine, folder) != {}


RULES = [
    *('paths: "**"', "paths: **/*.py", "paths:\n  - **/*.py", 'paths:\n  - "src/**"'),
    *("description: a: b\npaths: src/**", "globs: src/**", "paths: src/a.py, b.py", "paths: **"),
]
IMPORTS = [
    *("@{}.", "@{},", "@{}#part", "[@{}](u)", "(@{})", "**@{}**", "`@{}`", "see @{} too"),
    *("- @{}", "x@{}", "<!-- @{} -->", "@./{}"),
]
TYPES = ["md", "md", "md", "py", "yaml", "png", "xyz", "txt", "json", "rs", "toml"]


def generate_project(project, seed):
    chance = random.Random(seed)
    for folder in ("", "api/"):
        for name in ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md"):
            if chance.random() < 0.6:
                head = chance.choice(["", "", "---\ntitle: x\n---\n", "<!-- why -->\n\n"])
                lines = [f"{head}Rule of {folder}{name}."]
                for n, form in enumerate(chance.sample(IMPORTS, 3 * ("CLAUDE" in name))):
                    target = f"{len(name)}-{n}.{chance.choice(TYPES)}"
                    project.write(Path(folder, name).with_name(target), f"Text {folder}{target}\n")
                    lines.append(form.format(target))
                project.write(folder + name, "\n\n".join(lines) + "\n")
    for n, head in enumerate(chance.sample(RULES, 3)):
        project.write(f".claude/rules/r{n}.md", f"---\n{head}\n---\nRule {n}.\n")
    project.write("api/main.py", "")
    return project.root / chance.choice(["", "api"])


@pytest.mark.parametrize("seed", range(25))
def test_claude_code_loads_a_generated_project(machine, shop, seed):
    folder = generate_project(shop, seed)
    ours, theirs = listed(machine, folder, "claude-code"), given(machine, folder)
    assert ours == theirs
    in_order = [[path for path in each if "rules" not in path.parts] for each in (ours, theirs)]
    assert in_order[0] == in_order[1]


@pytest.mark.parametrize("host", ["codex", "gemini"])
@pytest.mark.parametrize("seed", range(3))
def test_the_other_hosts_load_a_generated_project(machine, shop, host, seed):
    folder = generate_project(shop, seed)
    ours, (request,) = listed(machine, folder, host), machine.talk(host, folder)
    rules = re.compile(r"Rule of \S+")
    assert rules.findall(request) == rules.findall("\n".join(ours.values()))


@pytest.mark.parametrize("variable", ["AUTO_MEMORY", "CLAUDE_MDS"])
@pytest.mark.parametrize("value", ["1", "true", "0"])
def test_the_switches(machine, shop, variable, value):
    shop.write(".claude/settings.json", json.dumps({"autoMemoryDirectory": f"{shop.root}/notes"}))
    shop.write("notes/MEMORY.md", "- Fridays\n")
    shop.write("CLAUDE.md", "Tests come first.\n")
    machine.environment[f"CLAUDE_CODE_DISABLE_{variable}"] = value
    assert listed(machine, shop.root, "claude-code") == given(machine, shop.root)


@pytest.mark.parametrize("file", ["settings.json", "settings.local.json"])
def test_only_the_personal_settings_are_read_from_a_subfolder(machine, shop, file):
    shop.write(f".claude/{file}", json.dumps({"autoMemoryDirectory": f"{shop.root}/notes"}))
    shop.write("notes/MEMORY.md", "- Fridays\n")
    shop.write("api/main.py", "")
    assert listed(machine, shop.root / "api", "claude-code") == given(machine, shop.root / "api")


@pytest.mark.parametrize("trust", ["trusted", "untrusted"])
def test_codex_cuts_at_its_budget_and_skips_an_untrusted_project(machine, shop, trust):
    shop.write("AGENTS.md", "".join(f"Rule {n:05} of the shop.\n" for n in range(1500)))
    machine.home.append(
        ".codex/config.toml", f'[projects."{shop.root}"]\ntrust_level = "{trust}"\n'
    )
    ours, (request,) = listed(machine, shop.root, "codex"), machine.talk("codex", shop.root)
    rules = re.compile(r"Rule \d{5}")
    assert rules.findall(request) == rules.findall("".join(ours.values()))
    assert bool(ours) == (trust == "trusted")
