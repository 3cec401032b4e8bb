import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support import Scratch

os.environ["QT_QPA_PLATFORM"] = "offscreen"
if windows := os.environ.get("WINDIR"):  # There, Qt finds no font by itself without a screen.
    os.environ.setdefault("QT_QPA_FONTDIR", f"{windows}\\Fonts")
settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

_HOST_VARIABLES = """
    CLAUDE_CONFIG_DIR CLAUDE_CODE_PROJECT_DIR_NAME CLAUDE_PROJECT_DIR
    CLAUDE_CODE_DISABLE_AUTO_MEMORY CLAUDE_CODE_DISABLE_CLAUDE_MDS
    HOANGSA_MEMORY_ROOT S4U_MEMORY_PATH CODEX_HOME OH_PERSISTENCE_DIR SERENA_HOME
    GEMINI_CLI_HOME GEMINI_CLI_TRUST_WORKSPACE GEMINI_CLI_TRUSTED_FOLDERS_PATH
    OPENCLAW_PROFILE OPENCLAW_STATE_DIR OPENCLAW_WORKSPACE_DIR OPENCLAW_CONFIG_PATH
    HERMES_HOME LOCALAPPDATA XDG_CONFIG_HOME XDG_STATE_HOME XDG_CACHE_HOME MEMDESK_PORTABLE_WRITES
    VISUAL EDITOR
""".split()


def pytest_addoption(parser):
    parser.addoption("--exhaustive", action="store_true", help="also run the slow sweeps")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("exhaustive"):
        config.hook.pytest_deselected(items=list(filter(_is_sweep, items)))
        items[:] = [item for item in items if not _is_sweep(item)]


def _is_sweep(item):
    return item.get_closest_marker("exhaustive")


@pytest.fixture(autouse=True, scope="session")
def shared_bytecode(tmp_path_factory):
    """Where Python may not write bytecode, each child process would compile Memdesk again."""
    if os.environ.pop("PYTHONDONTWRITEBYTECODE", None):
        own = tmp_path_factory.getbasetemp()
        shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
        os.environ.setdefault("PYTHONPYCACHEPREFIX", str(shared / "pycache"))


@pytest.fixture(autouse=True)
def user_home(tmp_path, monkeypatch):
    """No test sees the real home folder or the real Memdesk state."""
    home = tmp_path / "home"
    home.mkdir()
    for name in _HOST_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("MEMDESK_HOME", str(tmp_path / "memdesk"))
    monkeypatch.setenv("MEMDESK_DEBUG", "1")
    monkeypatch.chdir(home)
    return home


@pytest.fixture
def store(tmp_path):
    """An empty folder."""
    return Scratch(tmp_path / "memory")


@pytest.fixture
def hub(store):
    """A small, tidy, authorized hub store."""
    return store.tidy().add()


@pytest.fixture
def sample(tmp_path):
    if not (samples := os.environ.get("MEMDESK_SAMPLES")):
        pytest.skip("MEMDESK_SAMPLES is not set")

    def copy(name):
        root = shutil.copytree(
            Path(samples, name), tmp_path / Path(name).name, copy_function=shutil.copyfile
        )
        for folder in (root, *filter(Path.is_dir, root.rglob("*"))):
            folder.chmod(0o755)
        return Scratch(root)

    return copy
