import pytest
import torch

from tenshot import TenshotError, hardware
from tenshot.hardware import Hardware


@pytest.mark.parametrize(("fast", "dtype"), [(True, torch.bfloat16), (False, torch.float32)])
def test_bfloat16_only_on_a_cpu_that_has_it(monkeypatch, fast, dtype):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": fast})
    assert Hardware.choose("cpu").dtype == dtype


@pytest.fixture
def gpus(monkeypatch):
    """Pretends that there are GPUs. Each computes on the CPU, with the convolution given for it."""
    trial = hardware._trial

    def install(*convolutions):
        def pretended(device):
            with monkeypatch.context() as patch:
                if device.type == "cuda":
                    patch.setattr(torch.nn.functional, "conv2d", convolutions[device.index])
                return trial(torch.device("cpu"))

        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(convolutions))
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: (8, 0))
        monkeypatch.setattr(hardware, "_trial", pretended)

    hardware._fault.cache_clear()
    yield install
    hardware._fault.cache_clear()


def rounding(pictures, kernels):
    """As TensorFloat-32 does."""
    return torch.conv2d(pictures.half().float(), kernels.half().float())


def without_kernels(*_):
    raise RuntimeError("CUDA error: no kernel image is available\nFor debugging, consider...")


def wrong_gradient(pictures, kernels):
    return torch.conv2d(2 * pictures - pictures.detach(), kernels)


def not_a_number(pictures, kernels):
    return torch.conv2d(pictures, kernels) * torch.nan


@pytest.mark.parametrize(("generation", "dtype"), [(7, torch.float32), (8, torch.bfloat16)])
def test_a_gpu_is_preferred(gpus, monkeypatch, generation, dtype):
    gpus(rounding)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: (generation, 0))
    assert Hardware.choose() == Hardware(torch.device("cuda:0"), dtype)


def test_an_absent_device_is_named():
    with pytest.raises(TenshotError, match=r"no device 'cuda:99'.*cpu"):
        Hardware.choose("cuda:99")


@pytest.mark.parametrize(
    ("broken", "reason"),
    [
        (without_kernels, "no kernel image"),
        (wrong_gradient, "other results"),
        (not_a_number, "other results"),
    ],
)
def test_a_broken_gpu_is_passed_over_or_refused(gpus, caplog, broken, reason):
    gpus(broken)
    assert Hardware.choose().device.type == "cpu"
    assert "Not using cuda:0" in caplog.text and reason in caplog.text
    with pytest.raises(TenshotError, match=f"^The device cuda:0 .*{reason}.*--device cpu.$"):
        Hardware.choose("cuda")


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_the_next_gpu_is_taken_whatever_the_caller_has_set(gpus, mode):
    gpus(without_kernels, rounding)
    state = torch.get_rng_state()
    with mode():
        assert Hardware.choose().device == torch.device("cuda:1")
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a GPU that cannot start")
def test_a_listed_gpu_that_cannot_start_is_passed_over(gpus, monkeypatch, caplog):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    assert Hardware.choose().device.type == "cpu" and "cuda:0, which fails" in caplog.text
