import pytest

from tests.support import Scratch, git, topic


class Repo(Scratch):
    """A project whose memory is committed, on a branch off `main`."""

    def __init__(self, root):
        super().__init__(root)
        self.memory = Scratch(root / ".claude/memory")

    def git(self, *arguments):
        return git(self.root, *arguments)

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "Work", "--allow-empty")

    def merge_into_main(self):
        self.commit()
        self.git("branch", "-f", "main")

    def diff(self, *flags):
        return self.memory.run("diff", "--base", "main", *flags)

    def check(self, *flags):
        return self.memory.run("check", "--base", "main", *flags)

    def new_findings(self):
        found = self.memory.checked("--base", "main")["findings"]
        return [(each["rule"], each["file"]) for each in found if each["severity"] != "note"]


@pytest.fixture
def repo(tmp_path):
    repo = Repo(tmp_path / "shop")
    repo.git("init", "-qb", "main")
    repo.write("CLAUDE.md", "@.claude/memory/MEMORY.md\n")
    repo.write("shop/retry.py", "MAX_ATTEMPTS = 3\n").write("shop/ledger.py", "ROWS = []\n")
    repo.memory.tidy().agent_adds("retries", "`MAX_ATTEMPTS = 3`, in `shop/retry.py`.")
    repo.memory.write("ports.md", topic("ports", "Totals come from `shop/ledger.py`."))
    repo.git("add", "-A")
    git(repo.root, "commit", "-qm", "Start", days_ago=10)
    repo.git("checkout", "-qb", "work")
    return repo
