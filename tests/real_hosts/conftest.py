import os
import shutil
import socket
from pathlib import Path

import pytest

from tests.real_hosts.machine import Machine
from tests.real_hosts.model import Model
from tests.support import Scratch, git


@pytest.fixture
def machine(tmp_path):
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.exit("These tests run only where there is no network. Use `make hosts`.", 2)
    programs = Path(os.environ["MEMDESK_HOSTS"]), Path(shutil.which("node")).parent
    with Model() as model:
        yield Machine(tmp_path, programs, model)
        model.shutdown()


@pytest.fixture
def shop(tmp_path):
    project = Scratch(tmp_path / "shop")
    git(project.root, "init", "-q")
    return project
