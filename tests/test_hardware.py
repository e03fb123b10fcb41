import pytest
import torch

from tenshot import TenshotError
from tenshot.hardware import Hardware


@pytest.mark.parametrize(("fast", "dtype"), [(True, torch.bfloat16), (False, torch.float32)])
def test_bfloat16_only_on_a_cpu_that_has_it(monkeypatch, fast, dtype):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": fast})
    assert Hardware.choose("cpu").dtype == dtype


@pytest.mark.parametrize(("generation", "dtype"), [(7, torch.float32), (8, torch.bfloat16)])
def test_a_gpu_is_preferred(monkeypatch, generation, dtype):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: (generation, 0))
    assert Hardware.choose() == Hardware(torch.device("cuda:0"), dtype)


def test_an_absent_device_is_named():
    with pytest.raises(TenshotError, match=r"no device 'cuda:99'.*cpu"):
        Hardware.choose("cuda:99")
