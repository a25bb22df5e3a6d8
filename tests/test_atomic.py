import os

import pytest

from nbhelpers.atomic import write_atomically


def test_failure_keeps_previous_file(tmp_path):
    (path := tmp_path / "kept").write_text("old")
    with pytest.raises(KeyboardInterrupt), write_atomically(path) as temporary_path:
        temporary_path.write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
def test_existing_permissions_are_kept(tmp_path):
    (path := tmp_path / "private").touch(0o600)
    with write_atomically(path) as temporary_path:
        temporary_path.write_text("new")
    assert path.read_text() == "new" and path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("path, cause", [("nowhere/file", "no directory"), (".", "is a directory")])
def test_invalid_target_is_named(path, cause):
    with pytest.raises(OSError, match=cause), write_atomically(path):
        pass


def test_temporary_file_exists_on_entry_beside_target(tmp_path):
    with write_atomically(tmp_path / "new") as temporary_path:
        assert list(tmp_path.iterdir()) == [temporary_path]
    assert list(tmp_path.iterdir()) == [tmp_path / "new"]
