"""Which leads are strong, which are weak, and what is no lead at all."""

import pytest

from tests.support import topic

STRONG, WEAK, NONE = "strong", "weak", "none"
WAIT = {"mail/send.py": "def wait_between(tries):\n    pass\n"}
NO_WAIT = {"mail/send.py": ""}
LIMIT, NEW_LIMIT = {"mail/limits.py": "BATCH_SIZE = 20\n"}, {"mail/limits.py": "BATCH_SIZE = 50\n"}
GUIDE = {"docs/sending.md": "How mail is sent,\nat some length.\n"}
MOVED_GUIDE = {"docs/sending.md": None, "handbook/sending.md": GUIDE["docs/sending.md"]}
LONG = "Mail goes out in batches. " * 100 + "\n\n"
inside = pytest.mark.parametrize("project", ["inside"], indirect=True)


def change(project, files):
    for file, text in files.items():
        project.write(file, text) if text is not None else (project.root / file).unlink()
    return project


def after(project, said, then, now, name="note"):
    change(project, then).commit(days_ago=50)
    change(project.remember(said, name=name), now).commit(days_ago=10)
    return [claim for claim in project.claims().values() if claim["state"] in ("changed", "gone")]


def strength(leads):
    return STRONG if any(lead["strong"] for lead in leads) else WEAK if leads else NONE


@inside
@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("Each retry calls `wait_between`.", STRONG),
        ("## Log format\n\nAlways call `wait_between` first.", STRONG),
        ("`wait_between` handles old and new queues, as was agreed.", STRONG),
        ("`wait_between` is used to pause.", STRONG),
        ("Do not forget to call `wait_between`.", STRONG),
        ("`wait_between` must not be used here.", WEAK),
        ("Bad: `wait_between`", WEAK),
        ("- ✅ Call `wait_between`.", STRONG),
        ("## Fixes\n\n### Current design\n\n`wait_between` pauses.", STRONG),
        ("The worker's pause mirrors `wait_between`.", WEAK),
        ("Audited in March 2026.\n\n`wait_between` is slow.", WEAK),
        ("`wait_between` is slow.\n\nThis is FIXED.", WEAK),
        ("- [ ] `wait_between` testen", WEAK),
        ("Never call `wait_between` from a handler.", WEAK),
        ("Use the queue instead of `wait_between`.", WEAK),
        ("The library deprecated `Mail.wait_between` in its last release.", WEAK),
        ("Name helpers after what they do (e.g. `wait_between`).", WEAK),
        ("Consider moving `wait_between` into the worker.", WEAK),
        ("- [x] `wait_between` geschrieben", WEAK),
        ("Added `wait_between` to the sender.", WEAK),
        ("As of 2026-03-02 only `wait_between` is traced.", WEAK),
        ("## Files created\n\n- `wait_between`", WEAK),
        ("PR #12 put the pause into `wait_between`.", WEAK),
        ("~~Call `wait_between`.~~", WEAK),
        ("```python\n# wait_between\nsend()\n```", NONE),
        ("Each has a `wait_between…` helper.", NONE),
    ],
)
def test_wording_makes_a_lead_weak_and_never_hides_it(project, said, expected):
    assert strength(after(project, said, WAIT, NO_WAIT)) == expected


@inside
@pytest.mark.parametrize("name", ["2026_03_02_mail", "mail-review", "phase-2-mail"])
def test_a_file_that_is_named_for_one_occasion_is_a_record(project, name):
    assert strength(after(project, "`wait_between` pauses.", WAIT, NO_WAIT, name)) == WEAK


@inside
@pytest.mark.parametrize(
    ("said", "then", "now", "expected"),
    [
        ("`DeepSleep` pauses.", {"a.py": "lib.DeepSleep()\n"}, {"a.py": ""}, WEAK),
        ("`wait_between` pauses.", WAIT, {**NO_WAIT, "tests/t.py": "x('wait_between')\n"}, STRONG),
        ("`wait_between` pauses.", WAIT, {"mail/send.py": '"""\nSee wait_between.\n"""\n'}, STRONG),
        ("`wait_between` pauses.", WAIT, {**NO_WAIT, "b.py": WAIT["mail/send.py"]}, NONE),
        ("`wait_between` pauses.", WAIT, {"mail/send.py": None}, STRONG),
        pytest.param(LONG + "`wait_between` pauses.", WAIT, NO_WAIT, STRONG, id="long"),
        pytest.param(LONG + "`wait_between`", WAIT, {"mail/send.py": None}, WEAK, id="in-passing"),
        ("`wait_between` pauses.", WAIT, {**NO_WAIT, "agents/wait_between.md": "x"}, WEAK),
        ("`onIdle` waits.", {"a.js": "onIdle(() => {\n"}, {"a.js": ""}, WEAK),
        ("See `A.md`. Run `du -sh build`.", {"A.md": "du -sh build\n"}, {"A.md": "No.\n"}, NONE),
        ("In `a.py`: `size  = 2 * n`", {"a.py": "size  = 2 * n\n"}, {"a.py": "size = 2*n\n"}, NONE),
        ("In `a.py`: `fit(box(n))`", {"a.py": "fit(box(n))\n"}, {"a.py": "b=box(n)\nfit(b)"}, WEAK),
        ("In `a.py`: `fit(box(n))`", {"a.py": "fit(box(n))\n"}, {"a.py": "fit(n)\n"}, STRONG),
        ("It runs `fit(box(n))`", {"a.py": "fit(box(n))\n"}, {"a.py": "fit(n)\n"}, WEAK),
        ("`npm run lint`", {"ci.json": '["npm run lint"]'}, {"ci.json": "[]"}, NONE),
        ("`out/maps`", {"out/maps/a": "x"}, {"out/maps/a": None, ".gitignore": "maps/\n"}, NONE),
        ("`docs/sending.md`", GUIDE, {"docs/sending.md": None, ".gitignore": "a\r\n\r\n"}, STRONG),
        (
            "**Version 1.0.0**",
            {"package.json": '{"version": "1.0.0"}'},
            {"package.json": '{"version": "2.0.0"}'},
            NONE,
        ),
        ("If `BATCH_SIZE = 20`, mail is late.", LIMIT, NEW_LIMIT, WEAK),
        ("`BATCH_SIZE` defaults to 20 letters.", LIMIT, NEW_LIMIT, STRONG),
        ("Staging overrides it with `BATCH_SIZE = 20`.", LIMIT, NEW_LIMIT, WEAK),
        ("`BATCH_SIZE = 7`", LIMIT, {"other.py": ""}, WEAK),
    ],
)
def test_code_is_read_as_code(project, said, then, now, expected):
    assert strength(after(project, said, then, now)) == expected


@inside
@pytest.mark.parametrize(
    ("said", "file", "then", "now", "new"),
    [
        ("Python 3.9+", "pyproject.toml", 'requires-python = ">=3.9"', ">=3.9|>=3.12", "3.12"),
        ("**Go version:** 1.21", "go.mod", "go 1.21.4", "21|24", "1.24"),
        ("Node.js 18", ".nvmrc", "v18.19.0", "18|22", "22"),
        (".NET 6", "a.csproj", "<TargetFramework>net6.0</TargetFramework>", "6|8", "8"),
        ("Rust 1.75", "rust-toolchain.toml", 'channel = "1.75"', "75|82", "1.82"),
        ("Java 17", "pom.xml", "<maven.compiler.release>17<", "17|21", "21"),
        ("`mise run seed`", "mise.toml", "[tasks.seed]", "seed|fill", None),
        ("`just seed`", "justfile", "seed size='1':", "seed|fill", None),
        ("`task db:seed`", "Taskfile.yml", "tasks:\n  db:seed:", "seed|fill", None),
    ],
)
def test_runtimes_and_tasks(project, said, file, then, now, new):
    [lead] = after(project, said, {file: then}, {file: then.replace(*now.split("|"))})
    assert (lead["strong"], lead["now"]) == (True, new)


@inside
def test_a_module_and_a_package_manager_that_the_project_has_left(project):
    said = "Run `yarn install`, `python -m mail.send`, `python -m venv` and `npm install -g x`."
    then = {**WAIT, "yarn.lock": "", "package-lock.json": "{}"}
    now = {**dict.fromkeys(then), "pnpm-lock.yaml": "a: 1"}
    leads = after(project, said, then, now)
    assert [(lead["text"], lead["now"], lead["strong"]) for lead in leads] == [
        ("yarn install", "pnpm", True),
        ("python -m mail.send", None, True),
    ]


RENAMED = {"mail/send.py": "def pause_for(tries):\n    pass\n"}


@inside
@pytest.mark.parametrize(
    ("said", "then", "now", "updated"),
    [
        ("Call `wait_between()`.", WAIT, RENAMED, "Call `pause_for()`."),
        ("Call `wait_between`.", WAIT, {"mail/send.py": "def other(n):\n    go()\n"}, None),
        (
            "`BATCH_SIZE = 20`. See ticket 2043.",
            LIMIT,
            NEW_LIMIT,
            "`BATCH_SIZE = 50`. See ticket 2043.",
        ),
        (
            "[docs/sending.md](../docs/sending.md)",
            GUIDE,
            MOVED_GUIDE,
            "[handbook/sending.md](../handbook/sending.md)",
        ),
        ("`docs/sending.md`, or `handbook/sending.md`.", GUIDE, MOVED_GUIDE, None),
        ("```\n├── docs/sending.md\n```", GUIDE, MOVED_GUIDE, None),
        (
            "`docs/sending.md`",
            GUIDE,
            {"docs/sending.md": None, ".x": GUIDE["docs/sending.md"]},
            None,
        ),
        ("`BATCH_SIZE = 20` caused the outage.", LIMIT, NEW_LIMIT, None),
        ("`BATCH_SIZE = 20`, so a batch is twenty letters.", LIMIT, NEW_LIMIT, None),
        ("`BATCH_SIZE = 20` (a score).", LIMIT, NEW_LIMIT, None),
        ("`BATCH_SIZE = 20`; see http://localhost/20.", LIMIT, NEW_LIMIT, None),
        ("`Dev.BATCH_SIZE = 20`", LIMIT, NEW_LIMIT, None),
        (
            "`mail/send.py`",
            WAIT,
            {"mail/send.py": None, "tests/send.py": WAIT["mail/send.py"]},
            None,
        ),
        ("Keep `BATCH_SIZE = 20`.", LIMIT, NEW_LIMIT, None),
        ("Do not set `BATCH_SIZE = 20`.", LIMIT, NEW_LIMIT, None),
        ("BATCH_SIZE is 20 to 30.", LIMIT, NEW_LIMIT, None),
        ("`BATCH_SIZE = 20` gives 5 batches.", LIMIT, NEW_LIMIT, None),
        (
            "`BATCH_SIZE = 20`",
            {**LIMIT, "sms.py": "BATCH_SIZE = 99\n"},
            {"mail/limits.py": "BATCH_SIZE = best()\n"},
            None,
        ),
        (
            "With React 18 the picker renders twice on the first click.",
            {"x": ""},
            {"package.json": '{"react": "^19.0.1"}'},
            None,
        ),
    ],
)
def test_an_update_is_offered_only_where_it_cannot_be_false(project, said, then, now, updated):
    assert after(project, said, then, now)
    ran = project.store.run("do", "update-claim", "note.md")
    assert ran.code == (0 if updated else 3)
    assert project.store.read("note.md") == topic("note", updated or said)


def test_a_dismissed_lead_is_settled_everywhere(project):
    after(project, "Call `wait_between`.", WAIT, NO_WAIT)
    assert project.note["status"] == "check"
    [finding] = project.store.findings("out-of-date")
    values = {name: finding[name] for name in ("rule", "file", "fingerprint")}
    settings = (f"--set={name}={value}" for name, value in {**values, "reason": "Fine"}.items())
    project.store.ok("do", "dismiss", *settings, "--yes")
    assert (project.note["code"], project.note["status"]) == ("code-changed", "unchecked")
    assert project.store.entries("--stale") == {}


@inside
def test_a_history_too_large_for_a_pipe_is_read_whole(project):
    filler = {f"big/{n}.py": f"# {n}\n" + "x = 1\n" * 150_000 for n in range(6)}
    then, now = {**filler, **WAIT}, {**dict.fromkeys(filler), **NO_WAIT}
    assert strength(after(project, "Call `wait_between`.", then, now)) == STRONG
