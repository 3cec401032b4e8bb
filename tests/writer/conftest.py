import errno
import os

import pytest

from tests.writer.stress import PROTOCOLS


@pytest.fixture(params=PROTOCOLS)
def any_protocol(request, monkeypatch):
    """Runs a test with exchange and leases, with exchange alone, and with neither."""
    monkeypatch.setenv("MEMDESK_PORTABLE_WRITES", PROTOCOLS[request.param])
    return request.param


@pytest.fixture
def state_elsewhere(monkeypatch):
    """As if Memdesk's own folder were on another file system than the store."""
    rename = os.rename

    def within_one_folder(old, new):
        if os.path.basename(os.path.dirname(new)) == "commit":
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        rename(old, new)

    monkeypatch.setattr(os, "rename", within_one_folder)
