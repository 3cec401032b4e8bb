import pytest

from tests.branches.team import Team


@pytest.fixture
def team(tmp_path, monkeypatch):
    return Team(tmp_path, monkeypatch)


@pytest.fixture
def first(team):
    return team.member("First")
