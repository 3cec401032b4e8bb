"""A credential in the project's files reaches no report, request, cache or screen."""

import json

import pytest

from memdesk.facts.source import shown_text
from memdesk.text.credentials import is_credential
from tests.support import Scratch, git, topic

GENERATED = "Hn4tW7qd2KxB9vRm"


@pytest.fixture
def shop(tmp_path):
    project = Scratch(tmp_path / "shop")
    git(project.root, "init")
    project.store = Scratch(project.root / "memory").write("MEMORY.md", "- [Db](db.md)\n")
    return project


def commit(project, days_ago):
    git(project.root, "add", "-A")
    git(project.root, "commit", "-m", "Change", days_ago=days_ago)


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize(
    ("name", "secret"),
    [
        ("DB_PASSWORD", GENERATED),
        ("DB_PASS", "winter-orchard"),
        ("smtpPwd", "correct horse battery"),
        ("SIGNING_KEY_PROD", "9be41c7d0a3f5e6b8c1d2e3f4a5b6c7d8e9f0a1b"),
        ("MAIL_ACCOUNT", GENERATED),
    ],
)
def test_a_changed_credential_is_reported_without_its_value(
    shop, tmp_path, name, secret, committed
):
    shop.write("settings.py", f'{name} = "changeme"\n')
    commit(shop, 60)
    store = shop.store.write("db.md", topic("db", f'`{name} = "changeme"` in settings.py.'))
    commit(shop, 50)
    base = git(shop.root, "rev-parse", "HEAD")
    shop.write("settings.py", f'{name} = "{secret}"\n')
    if committed:
        commit(shop, 5)
    store.add().run("report", "-o", tmp_path / "report.html")
    commands = [
        *(("check", "--format", form) for form in ("text", "json", "sarif")),
        *(("claims", "--format", "json"), ("list", "--format", "json"), ("ask",)),
        *(("diff", "--base", base, "--format", "markdown"), ("do", "update-claim", "db.md")),
    ]
    printed = ["".join(store.run(*command)[1:]) for command in commands]
    assert name in printed[0] and "another value" in printed[0]
    scan = store.service.scan()
    claim = next(c for c in scan.trust["db.md"].facts.claims if c.is_lead)
    kept = [path for path in (tmp_path / "memdesk").rglob("*") if path.is_file()]
    everything = [
        *printed,
        repr(store.service.evidence("db.md", claim, scan)),
        *(path.read_text("latin-1") for path in (*kept, tmp_path / "report.html")),
        store.read("db.md"),
    ]
    assert [text for text in everything if secret in text] == []


def test_a_credential_that_a_memory_never_had_right_is_not_told(shop):
    shop.write("settings.py", 'db_password = "winter-orchard"\n')
    commit(shop, 60)
    shop.store.write("db.md", topic("db", '`db_password = "changeme"`.'))
    claims = shop.store.ok("claims", "--format", "json")
    assert "another value" in claims and "orchard" not in claims


def test_an_answer_cannot_quote_a_credential_or_show_one_beside_its_quotation(shop):
    shop.write("settings.py", 'DB_PORT = 5432\nDB_PASSWORD = "winter-orchard"\n')
    store = shop.store.write("db.md", topic("db", "The port is 5432."))
    commit(shop, 5)
    version = store.add().run("ask", "db.md", "--format", "json").json["briefs"][0]["version"]

    def answer(text):
        quotes = [{"file": "settings.py", "text": text}]
        said = {"entry": "db.md", "version": version, "verdict": "holds", "quotes": quotes}
        return store.run("answer", "--file", "-", stdin=json.dumps(said)).code

    assert [answer(text) for text in ("winter-orchard", "DB_PORT = 5432")] == [3, 0]
    shown = store.ok("show", store.item())
    assert "DB_PASSWORD" in shown and "orchard" not in shown


@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("a.py", 'DB_PASSWORD: str = "{}"'),
        ("a.py", 'token = os.environ.get("API_TOKEN", "{}")'),
        ("a.py", "config['client_secret'] = b'{}'"),
        ("a.ts", "const login = {{ user: 'app', password: '{}' }}"),
        ("a.go", 'apiKey := "{}"'),
        ("a.java", 'source.setPassword("{}");'),
        ("a.h", '#define WIFI_PASS "{}"'),
        ("a.json", '  "secretAccessKey": "{}",'),
        ("a.xml", "<password>{}</password>"),
        ("compose.yml", "      - POSTGRES_PASSWORD={}"),
        ("a.yml", "  password: {}"),
        ("a.properties", "spring.datasource.password={}"),
        ("Makefile", "DEPLOY_TOKEN ?= {}"),
    ],
)
def test_a_setting_is_masked_however_it_is_written(file, line):
    text = f"before\n{line}\nafter\n"
    shown = shown_text(file, text.format("winter-orchard").encode())
    assert shown == text.format("[redacted]")


@pytest.mark.parametrize(
    "line",
    [
        "MAX_TOKENS = 4096",
        'TOKEN_TYPE = "bearer"',
        'SORT_KEY = "created_at"',
        "password = form.password",
        'PASSWORD = "${DB_PASSWORD}"',
        "AUTH_ENABLED = True",
        'keyboard = "dvorak"',
        'COMMIT = "9be41c7d0a3f5e6b8c1d2e3f4a5b6c7d8e9f0a1b"',
        'CLASS = "Base64UrlEncoderFactory2"',
    ],
)
def test_ordinary_settings_stay_readable(line):
    assert shown_text("a.py", line.encode()) == line
    name, _, value = line.partition(" = ")
    assert not is_credential(name, value) or "." in value
