import os
import stat
import sys

import pytest

from memdesk.records.app_dirs import AppDirs
from memdesk.service.stores import Stores
from memdesk.storage import cache
from memdesk.storage.cache import Cache


@pytest.fixture
def kept(tmp_path):
    made = Cache(tmp_path / "cache/one")
    made.write("key", {"lines": [1, 2]})
    return made


def test_a_value_comes_back_from_a_private_file(kept):
    assert Cache(kept.folder).read("key") == {"lines": [1, 2]}
    assert kept.read("../another") is None
    [file] = kept.folder.iterdir()
    assert sys.platform == "win32" or stat.S_IMODE(file.stat().st_mode) == 0o600


@pytest.mark.parametrize(("old", "new"), [(b"[1,2]", b"[1,3]"), (b"]}", b""), (b"\n", b"\xff")])
def test_a_damaged_file_is_a_miss(kept, old, new):
    [file] = kept.folder.iterdir()
    file.write_bytes(file.read_bytes().replace(old, new))
    assert kept.read("key") is None


def test_a_folder_that_cannot_be_made_costs_nothing(tmp_path):
    (tmp_path / "file").touch()
    for blocked in (Cache(tmp_path / "file/one"), Cache(None)):
        blocked.write("key", 1)
        assert blocked.read("key") is None
        blocked.clear()


def test_other_code_starts_again_even_under_the_same_version(kept, tmp_path, monkeypatch):
    (module := tmp_path / "code/rule.py").parent.mkdir()
    module.write_text("LIMIT = 1\n")
    monkeypatch.setattr(cache, "__file__", str(module.parent / "storage/cache.py"))
    monkeypatch.setattr(cache, "_installed_code", cache._installed_code.__wrapped__)
    kept.write("key", 1)
    assert kept.read("key") == 1
    module.write_text("LIMIT = 20\n")
    assert kept.read("key") is None


@pytest.mark.parametrize(("limit", "value"), [("MAX_FILES", 2), ("MAX_BYTES", 2500)])
def test_the_oldest_files_of_any_store_go_first(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(cache, limit, value)
    caches = [Cache(tmp_path / "cache" / name) for name in "cab"]
    for age, each in enumerate(caches):
        each.write("key", "x" * 1000)
        os.utime(next(each.folder.iterdir()), (age, age))
    assert [bool(each.read("key")) for each in caches] == [False, True, True]
    assert not caches[0].folder.exists()


def test_forgetting_a_store_clears_its_cache_and_no_other(hub):
    stores = Stores.default()
    [store] = stores.authorized()
    own, other = (AppDirs.default().cache_of(root) for root in (store.root, store.root.parent))
    own.write("key", 1)
    other.write("key", 2)
    stores.forget(store)
    assert (own.read("key"), other.read("key")) == (None, 2)


def test_a_large_table_comes_back_whole(tmp_path):
    table = {f"key {number}": [number, "é"] for number in range(1001)}
    Cache(tmp_path / "store").write("rows", table)
    assert Cache(tmp_path / "store").read("rows") == table
