import pytest

from memdesk.text.invisible import hidden_offsets, reveal
from memdesk.text.secrets import find_secrets, redact
from tests.support import TOKEN

RANDOM = "Zk3J9xQ2mV7vB4nL8pR5tW1yC6dF0hS2aE9u"


@pytest.mark.parametrize(
    ("before", "secret", "after"),
    [
        ("use ", TOKEN, " here"),
        ("", "ghp" + "_" + RANDOM, ""),
        ("id ", "AKIA" + "Q3J9XQ2MV7VB4NL8", "."),
        ("", "sk-" + "ant-api03-" + RANDOM, ""),
        ("postgres://app:", "s3cr3tHunter9", "@db.internal/x"),
        ("DB_PASSWORD=", "tR7kq2Lm9Zx", ""),
        ('"api_key": "', RANDOM, '"'),
        ("Authorization: Bearer ", RANDOM, ""),
        (
            "İİİ ",
            "-----BEGIN "
            + "PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n-----END PRIVATE KEY-----",
            "\nafter",
        ),
    ],
)
def test_a_credential_is_found_and_redacted_alone(before, secret, after):
    assert redact(before + secret + after) == f"{before}[redacted]{after}"


@pytest.mark.parametrize(
    "text",
    [
        "token: 123e4567-e89b-42d3-a456-426614174000",
        "token = 9be41c7d0a3f5e6b8c1d2e3f4a5b6c7d8e9f0a1b",
        "password: <your-password>, api_key=${API_KEY}, secret: changeme123",
        "postgres://user:password@localhost/db and ghp_" + "x" * 36,
        "the task-runner-configuration-for-2026-builds and token: max_tokens_v2",
        "secret: config/secrets.v2.yml",
    ],
)
def test_hashes_uuids_and_placeholders_are_not_secrets(text):
    assert find_secrets(text) == []


@pytest.mark.parametrize(
    "text",
    ["a\u200bb", "\u202eevil", "x\U000e0041", "a\u200db", "\x1b[2J", "a\ufe0f", "mid\ufeffdle"],
)
def test_hidden_characters_are_found_and_spelled_out(text):
    assert len(list(hidden_offsets(text))) == 1
    assert "⟦U+" in reveal(text)


@pytest.mark.parametrize(
    "text",
    [
        "👩\u200d💻",
        "⚠\ufe0f",
        "1\ufe0f\u20e3",
        "می\u200cخواهم",
        "שלום\u200f",
        "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
        "tab\there\r\n",
    ],
)
def test_what_a_script_or_emoji_needs_is_not_hidden_text(text):
    assert list(hidden_offsets(text)) == []
