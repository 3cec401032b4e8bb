import gc
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support import Scratch

os.environ["QT_QPA_PLATFORM"] = "offscreen"
settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

_SLOW = ("ui", "branches", "agents", "facts", "storage", "cli")
_HOST_VARIABLES = (
    *(
        "CLAUDE_CONFIG_DIR",
        "CLAUDE_CODE_PROJECT_DIR_NAME",
        "HOANGSA_MEMORY_ROOT",
        "S4U_MEMORY_PATH",
        "CLAUDE_PROJECT_DIR",
    ),
    *("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "CLAUDE_CODE_DISABLE_CLAUDE_MDS", "CODEX_HOME"),
    *("GEMINI_CLI_HOME", "GEMINI_CLI_TRUST_WORKSPACE", "GEMINI_CLI_TRUSTED_FOLDERS_PATH"),
    *("OH_PERSISTENCE_DIR", "SERENA_HOME", "OPENCLAW_PROFILE", "OPENCLAW_STATE_DIR"),
    *("OPENCLAW_WORKSPACE_DIR", "OPENCLAW_CONFIG_PATH"),
    *(
        "XDG_CONFIG_HOME",
        "XDG_STATE_HOME",
        "XDG_CACHE_HOME",
        "MEMDESK_PORTABLE_WRITES",
        "VISUAL",
        "EDITOR",
    ),
)


def pytest_addoption(parser):
    parser.addoption("--exhaustive", action="store_true", help="also run the slow sweeps")


def pytest_collection_modifyitems(config, items):
    # As in the command line. Collections would otherwise walk every imported module again.
    gc.freeze()
    gc.set_threshold(100_000)
    if not config.getoption("exhaustive"):
        sweeps = set(_sweeps(items))
        config.hook.pytest_deselected(items=list(sweeps))
        items[:] = [item for item in items if item not in sweeps]


def _sweeps(items):
    """Those so marked, and each further case of a test that needs a window or other processes."""
    seen = set()
    for item in items:
        test = item.nodeid.partition("[")[0]
        if "exhaustive" in item.keywords or (test in seen and item.path.parent.name in _SLOW):
            yield item
        seen.add(test)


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
