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

    curator.press("Ctrl+4")
    curator.sees("Check: 8", "card-retries.md")
    curator.press("L")
    curator.sees("MAX_ATTEMPTS = 5", "Try a charge five times")
    curator.press("F")
    curator.sees("through httpx 0.28")
    apply()
    assert "MAX_ATTEMPTS = 5" in read("card-retries.md")
    assert "`delay_for()`" in read("card-retries.md")
    curator.sees("Check: 7")

    curator.press("Ctrl+1")
    curator.sees("one-place-for-retries.md")
    curator.press("P")
    curator.until((memory / "one-place-for-retries.md").exists)
    curator.go_to_item("Database migrations")
    curator.press("R")
    curator.type("Unsafe")
    curator.confirm("Return")
    assert "straight to production" not in read("database-migrations.md")
    curator.press("U")
    curator.sees("Changed · Database migrations")

    curator.press("Ctrl+7")
    curator.sees("2 statements to check", "| Missing", "AGENTS.md · Not read")

    curator.press("]", "Ctrl+2")
    curator.sees("229 of 200 lines")
    curator.click("Fit to budget")
    curator.sees("Every word is in the hub")
    apply()

    curator.press("Ctrl+0")
    curator.sees("billing-api · Payments team | Act now · 1 likely secret")
