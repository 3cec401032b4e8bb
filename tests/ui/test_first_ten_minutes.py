"""Follows the manual's walk through the demo, so that each of its steps stays true."""

from memdesk.setup.demo import build_demo


def test_the_walk_through_the_demo(open_window, tmp_path):
    curator = open_window(None, build_demo(tmp_path))
    memory = tmp_path / "billing-api/memory"

    def read(name):
        return (memory / name).read_text("utf-8")

    def apply():
        curator.click("Apply")
        curator.until(lambda: curator.front is curator.window)

    curator.sees("likely secret")
    curator.press("R", "5", "Return")
    assert not (memory / "staging-deploy-notes.md").exists()
    curator.go_to_item("Database migrations")
    curator.sees("on the branch tax-column", "from outside: https://blog.example")
    curator.press("R")
    curator.type("Unsafe")
    curator.confirm("Return")
    assert "straight to production" not in read("database-migrations.md")
    curator.press("U")
    curator.sees("Changed · Database migrations")
    curator.go_to_item("One place for retries")
    curator.press("P")
    assert (memory / "one-place-for-retries.md").exists()

    curator.go_to_item("Retry policy")
    curator.press("F")
    curator.sees("MAX_ATTEMPTS = 5", "Try a charge five times")
    curator.press("F", "F")
    assert all(new in read("card-retries.md") for new in ("ATTEMPTS = 5", "`delay_for()`", "0.28"))

    curator.go_to_item("Webhook signatures")
    curator.press("P")
    assert "one minute" in read("webhook-signatures.md")
    curator.go_to_item("Refund window")
    curator.press("1")
    apply()
    assert "14 days" not in "".join(file.read_text("utf-8") for file in memory.glob("*.md"))
    curator.go_to_item("29 lines are past the limit")
    curator.press("F")
    curator.sees("Every word is in the hub")
    apply()

    curator.press("Ctrl+0")
    curator.sees("billing-api · Payments team")
    curator.click("billing-api")
    curator.press("Ctrl+7")
    curator.sees("2 statements to check", "| Missing", "AGENTS.md · Not read")
