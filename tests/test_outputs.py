import errno
import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from tenshot import TenshotError, outputs
from tenshot.outputs import check_outputs, write_atomically


def denied(*_, **__):
    raise PermissionError(errno.EACCES, "Access is denied")


@pytest.mark.parametrize("name", ["{}", "absent/{}", "absent/{}/a.png"])
def test_a_name_that_the_system_refuses_is_refused(tmp_path, name):
    check_outputs([tmp_path / name.format("a" * 255)], overwrite=False)
    with pytest.raises(TenshotError, match="choose a shorter name"):
        check_outputs([tmp_path / name.format("a" * 256)], overwrite=False)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("target", ["link", "unplugged/drive"])
def test_a_link_that_leads_nowhere_is_not_taken_for_a_free_name(tmp_path, target):
    (link := tmp_path / "link").symlink_to(target)
    with pytest.raises(TenshotError, match="--overwrite"):
        check_outputs([link], overwrite=False)
    with pytest.raises(TenshotError, match="Cannot write"):
        check_outputs([link / "a.png"], overwrite=False)


def test_a_forbidden_folder_on_windows_is_tried_once(monkeypatch, tmp_path):
    tries = []

    def forbidden(*_):
        tries.append(True)
        assert len(tries) < 5
        denied()

    monkeypatch.setattr(os, "open", forbidden)
    monkeypatch.setattr("tempfile._os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    with pytest.raises(TenshotError, match="Access is denied"):
        check_outputs([tmp_path / "a.png"], overwrite=False)
    assert len(tries) == 1


def test_a_rename_that_is_briefly_blocked_is_tried_again(monkeypatch, tmp_path):
    outcomes = iter([denied, denied, os.replace])
    monkeypatch.setattr(Path, "replace", lambda *paths: next(outcomes)(*paths))
    write_atomically(tmp_path / "a", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]


def test_a_rename_that_stays_blocked_keeps_the_old_file(monkeypatch, tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    monkeypatch.setattr(outputs, "sleep", lambda _: None)
    monkeypatch.setattr(Path, "replace", denied)
    with pytest.raises(TenshotError, match="close any program that has it open"):
        write_atomically(tmp_path / "a", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
