import json

import pytest

from memdesk.hosts.loading import context_of
from memdesk.hosts.registry import HOSTS
from memdesk.hosts.start import Start
from tests.support import Scratch, git


class Project(Scratch):
    def json(self, file, content):
        return self.write(file, json.dumps(content))

    def context(self, host, folder=""):
        return context_of(HOSTS[host], Start(self.root / folder))

    def order(self, host, folder=""):
        name = Start(self.root).name
        return [(name(file.path), file.state) for file in self.context(host, folder).files]

    def faults(self, host, folder=""):
        return [(each.rule.id, each.line) for each in self.context(host, folder).findings]


@pytest.fixture
def project(tmp_path):
    made = Project(tmp_path / "work" / "shop")
    git(made.root, "init", "-qb", "main")
    return made


@pytest.fixture
def home(user_home):
    return Project(user_home)
