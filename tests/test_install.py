import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.build import build_wheel
from safetensors.torch import load_file

import tenshot
from tenshot import TenshotError, extras
from tenshot.extractors import downloads


def test_the_wheel_holds_the_start_the_templates_and_the_types(monkeypatch, tmp_path):
    monkeypatch.chdir(Path(__file__).parents[1])
    with zipfile.ZipFile(tmp_path / build_wheel(str(tmp_path))) as wheel:
        wheel.extractall(tmp_path)
    sources = (path for path in Path("src").rglob("*.*") if path.suffix != ".pyc")
    assert all((tmp_path / path.relative_to("src")).exists() for path in sources)
    assert (tmp_path / "tenshot/py.typed").exists()
    script = "from tenshot.api.start import *; print(SHIPPED, read_networks(SHIPPED)[0].size)"
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed == f"{tmp_path}/tenshot/start/fast.safetensors None\n"


def test_a_missing_extra_gives_its_install_line(monkeypatch, model, tmp_path):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(TenshotError, match=r'pip install "\.\[ui\]"'):
        tenshot.ui()
    with pytest.raises(TenshotError, match=r'pip install "\.\[export\]"'):
        tenshot.export(model, tmp_path / "model.onnx")
    for name in ("a.heic", "a.mp4"):
        (tmp_path / name).write_bytes(b"\0\0\0\x18ftypheic" + bytes(40))
    failed = tenshot.translate(model, tmp_path, tmp_path / "out").failed
    assert [reason.split()[-1] for reason in failed.values()] == [
        '".[heic]".',
        '".[video]".',
    ]


def test_extractors_come_from_a_folder_with_no_hub(monkeypatch, tmp_path):
    weights = downloads.MOBILENET
    cached = weights.fetch()
    monkeypatch.setenv("TENSHOT_EXTRACTORS", str(tmp_path))
    for hub in ("hf_hub_download", "try_to_load_from_cache"):
        monkeypatch.delattr(downloads, hub)
    with pytest.raises(TenshotError, match=r"lacks .*mobilenetv3_large_100\.ra_in1k\.safetensors"):
        weights.fetch()
    (tmp_path / "mobilenetv3_large_100.ra_in1k.safetensors").symlink_to(cached)
    with weights.opened() as tensors:
        assert tensors.keys() == load_file(cached).keys()
