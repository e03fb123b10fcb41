import os
from pathlib import Path

import pytest
from hypothesis import settings
from pictures import random_painter, scene, striped, tinted, write_folder

import tenshot
from tenshot.hardware import Hardware
from tenshot.storage.card import Training
from tenshot.storage.model_file import describe

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # before any test imports ONNX Runtime

settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    if "TENSHOT_DATA" not in os.environ:
        pytest.skip("TENSHOT_DATA is not set")
    return Path(os.environ["TENSHOT_DATA"])


@pytest.fixture(scope="session")
def sides(tmp_path_factory):
    """Two unpaired folders: plain scenes, and other scenes with stripes."""
    root = tmp_path_factory.mktemp("sides")
    return (
        write_folder(root / "plain", [scene(seed, 64, 64 + 8 * seed) for seed in range(3)]),
        write_folder(root / "striped", [striped(scene(seed)) for seed in range(3, 6)]),
    )


@pytest.fixture(scope="session")
def tasks(tmp_path_factory):
    """A family of tasks in CycleGAN's layout. Each adds a tint of its own."""
    root = tmp_path_factory.mktemp("tasks")
    for index, (name, tint) in enumerate(
        {"red": (30, 0, 0), "green": (0, 30, 0), "dim": -25}.items()
    ):
        scenes = [scene(100 + 12 * index + each, 34, 34) for each in range(12)]
        write_folder(root / name / "trainA", scenes[:6])
        write_folder(root / name / "trainB", [tinted(each, tint) for each in scenes[6:]])
    return root


@pytest.fixture(scope="session")
def model():
    forward, reverse = random_painter(0), random_painter(1)
    reverse.region_head.backbone = forward.region_head.backbone
    training = Training(
        command="learn",
        recipe="fast",
        settings={},
        seed=0,
        steps=0,
        seconds=0,
        finished=True,
        hardware="cpu in float32",
        pictures={},
    )
    card = describe(forward, reverse, training)
    return tenshot.Model(card, forward, reverse, Hardware.choose("cpu", "float32"))


@pytest.fixture(scope="session")
def model_file(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.safetensors"
    model.save(path)
    return path
