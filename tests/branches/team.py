"""People with a clone and a Memdesk each, around one real repository."""

from tests.support import Scratch, git


class Member(Scratch):
    """Using one makes it the person at the keyboard."""

    def __init__(self, clone, name, monkeypatch):
        super().__init__(clone / "memory")
        self.clone, self.name, self._monkeypatch = clone, name, monkeypatch

    def sit_down(self):
        self._monkeypatch.setenv("MEMDESK_HOME", str(self.clone.parent / f"state-{self.name}"))

    def run(self, *arguments, **settings):
        self.sit_down()
        return super().run(*arguments, **settings)

    def git(self, *arguments):
        return git(self.root, *arguments)

    def commit(self, subject="A change"):
        self.git("add", "-A", ":/")
        self.git("commit", "-qm", subject, f"--author={self.name} <{self.name}@example.invalid>")
        return self.git("rev-parse", "HEAD")

    def push(self, subject="A change"):
        commit = self.commit(subject)
        self.git("push", "-q")
        return commit

    def pull(self):
        self.git("pull", "-q", "--no-rebase", "--no-edit")

    def worktree(self, name):
        self.git("worktree", "add", "-q", "-b", name, self.clone.parent / name)
        return Member(self.clone.parent / name, self.name, self._monkeypatch)


class Team:
    def __init__(self, folder, monkeypatch):
        self._folder, self._monkeypatch = folder, monkeypatch
        start = Scratch(folder / "start").write("app.py", "RETRY_LIMIT = 3\n")
        Scratch(start.root / "memory").tidy()
        git(start.root, "init", "-q", "-b", "main")
        git(start.root, "add", "-A")
        git(start.root, "commit", "-qm", "Start", days_ago=9)
        git(folder, "clone", "-q", "--bare", "start", "origin.git")

    def member(self, name, *flags):
        git(self._folder, "clone", "-q", "-c", f"user.name={name}", "origin.git", name)
        return Member(self._folder / name, name, self._monkeypatch).add(*flags)
