import pytest
from torch import nn

from tenshot import TenshotError
from tenshot.training.checkpoint import Checkpoint, Position


def test_damage_within_a_tensor_is_refused(tmp_path):
    path = tmp_path / "state"
    Checkpoint(path, {}, resume=False).save({"layer": nn.Linear(100, 100)}, Position(7))
    assert Checkpoint(path, {}, resume=True).start.step == 7
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    with pytest.raises(TenshotError, match="is damaged"):
        Checkpoint(path, {}, resume=True)


def test_one_that_cannot_be_reached_does_not_start_the_run_afresh(tmp_path):
    (tmp_path / "state").symlink_to(tmp_path / "state")
    with pytest.raises(TenshotError, match=r"Cannot read .* symbolic links"):
        Checkpoint(tmp_path / "state", {}, resume=True)
